// Filtered reads from a chain of images in one table. pbrpy/_base/levels.py lays it out.
// Drivers' own filtering differs, so both backends use this.
#pragma once

#include "math/common.h"

// The four texels around a point: where the first is, and the point's place among them.
STRUCT(BilinearTaps) {
    integer index;
    integer below;
    real x;
    real y;
};

// `level` is a row of the table's header. u and v are in [0, 1].
FUNCTION BilinearTaps bilinear_taps(real4 level, real u, real v, int nearest) {
    real x = u * level.x + 0.5;
    real y = v * level.y + 0.5;
    if (nearest != 0) {
        x = min(floor(x + 0.5), level.x);
        y = min(floor(y + 0.5), level.y);
    }
    integer column = to_integer(x);
    integer row = to_integer(y);
    integer stride = to_integer(level.x) + 2;
    BilinearTaps taps;
    taps.index = to_integer(level.z) * 4096 + to_integer(level.w) + row * stride + column;
    taps.below = taps.index + stride;
    taps.x = x - integer_to_real(column);
    taps.y = y - integer_to_real(row);
    return taps;
}

// Adds a bilinear read.
FUNCTION Blend add_bilinear(Blend sum, Table table, BilinearTaps taps, real weight) {
    real lower = weight * taps.y;
    real upper = weight - lower;
    real left = 1.0 - taps.x;
    sum = blend_pair(sum, table, taps.index, upper * left, upper * taps.x);
    return blend_pair(sum, table, taps.below, lower * left, lower * taps.x);
}

// Bilinear, where a row holds all four texels of a single channel.
FUNCTION real read_gathered(Table table, BilinearTaps taps) {
    real4 four = fetch(table, taps.index);
    return mix(mix(four.x, four.y, taps.x), mix(four.z, four.w, taps.x), taps.y);
}

FUNCTION Blend add_level(Blend sum, Table table, int level, real u, real v, real weight) {
    return add_bilinear(sum, table, bilinear_taps(fetch_uniform(table, level), u, v, 0), weight);
}

// Bilinear, from one level.
FUNCTION real4 read_level(Table table, int level, real u, real v) {
    return blended(add_level(EMPTY_BLEND, table, level, u, v, real(1.0)));
}

// The cells of the two levels around `level`, which runs from 0 to the last.
STRUCT(TrilinearTaps) {
    BilinearTaps finer;
    BilinearTaps coarser;
    real coarser_share;
};

FUNCTION TrilinearTaps trilinear_taps(Table table, real level, real u, real v, int nearest) {
    integer finer = to_integer(level);
    RowPair headers = fetch_pair_coherent(table, finer);
    TrilinearTaps taps;
    taps.finer = bilinear_taps(headers.first, u, v, nearest);
    taps.coarser = bilinear_taps(headers.second, u, v, nearest);
    taps.coarser_share = level - integer_to_real(finer);
    return taps;
}

FUNCTION Blend add_trilinear(Blend sum, Table table, TrilinearTaps taps, real weight) {
    real coarser = weight * taps.coarser_share;
    sum = add_bilinear(sum, table, taps.finer, weight - coarser);
    return add_bilinear(sum, table, taps.coarser, coarser);
}

FUNCTION real4 read_trilinear(Table table, TrilinearTaps taps, int gathered) {
    if (gathered != 0) {
        real value = mix(read_gathered(table, taps.finer), read_gathered(table, taps.coarser),
                         taps.coarser_share);
        return real4(value, 0.0, 0.0, 0.0);
    }
    return blended(add_trilinear(EMPTY_BLEND, table, taps, real(1.0)));
}
