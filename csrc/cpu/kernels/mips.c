// The loops over one row of cpu/mips.h. Compiled once per instruction set, in float32.
#include "cpu/kernels/streams.h"

#include "cpu/mips.h"
#include "math/normal_moments.h"

FUNCTION real load_at(const float *at) { return load_vector((const char *)at); }
FUNCTION void store_at(float *at, real value) { store1((char *)at, 0, value); }

FUNCTION void decode(const Texels *t, const char *from, int size, float *restrict to) {
    const float *decoded = t->decoded;
    ptrdiff_t stride = t->texel_stride;
    if (size == sizeof *to && stride == sizeof *to) {
        memcpy(to, from, (size_t)t->width * sizeof *to);
        return;
    }
#pragma GCC unroll 4
    for (ptrdiff_t x = 0, width = t->width; x < width; x++, from += stride) {
        uint16_t stored = 0;
        memcpy(size == sizeof *to ? (void *)&to[x] : (void *)&stored, from, (size_t)size);
        if (size != sizeof *to) {
            to[x] = decoded[stored];
        }
    }
}

// Fills whole vectors, by repeating the last value.
static void read_channel(const Texels *t, ptrdiff_t y, int channel, float *to) {
    const char *from = t->data + y * t->row_stride + channel * t->channel_stride;
    if (t->size == 1) {
        decode(t, from, 1, to);
    } else if (t->size == 2) {
        decode(t, from, 2, to);
    } else {
        decode(t, from, 4, to);
    }
    store_at(to + t->width, real(to[t->width - 1]));
    float gain = t->gain[channel];
    float bias = t->bias[channel];
    for (ptrdiff_t x = 0, width = t->width; (gain != 1 || bias != 0) && x < width; x += LANES) {
        store_at(to + x, load_at(to + x) * gain + bias);
    }
}

static void add_row(float *restrict sum, const float *restrict row, float weight, bool is_first,
                    ptrdiff_t count) {
    for (ptrdiff_t x = 0; x < count; x += LANES) {
        store_at(sum + x, load_at(row + x) * weight + (is_first ? real(0.0) : load_at(sum + x)));
    }
}

// Uses the plane that follows as room to work in.
static void read_sum(const Texels *t, ptrdiff_t y, float *to, ptrdiff_t pitch) {
    read_channel(t, y, 0, to);
    for (int channel = 1; channel < t->channels; channel++) {
        read_channel(t, y, channel, to + pitch);
        add_row(to, to + pitch, 1.0, false, t->width);
    }
}

FUNCTION void widen_range(const float *values, ptrdiff_t width, Range *range) {
    real low = real(range->low);
    real high = real(range->high);
    mask undefined = MASK_FALSE;
    for (ptrdiff_t x = 0; x < width; x += LANES) {
        real value = load_at(values + x);
        low = min(value, low);
        high = max(value, high);
        undefined = either(undefined, is_nan(value));
    }
    high = select(undefined, __builtin_inff(), high);
    for (int lane = 0; lane < LANES; lane++) {
        range->low = low[lane] < range->low ? low[lane] : range->low;
        range->high = high[lane] > range->high ? high[lane] : range->high;
    }
}

FUNCTION void store_planes(float *at, ptrdiff_t pitch, real3 values) {
    store_at(at, values.x);
    store_at(at + pitch, values.y);
    store_at(at + 2 * pitch, values.z);
}

FUNCTION void store_moments(const Texels *t, float *planes, ptrdiff_t pitch, real3 normal) {
    Moments m = moments_of(normal);
    store_planes(planes, pitch, t->covariances ? doubled_angle(m.slopes) : m.normal);
    store_planes(planes + (t->covariances ? 2 : 3) * pitch, pitch, m.slopes);
}

// Without a third channel, z completes a unit vector.
FUNCTION void normals_to_moments(const Texels *t, float *planes, ptrdiff_t pitch) {
    for (float *at = planes; at < planes + t->width; at += LANES) {
        real3 d = real3(load_at(at), load_at(at + pitch), 0.0);
        d.z = t->channels > 2 ? load_at(at + 2 * pitch) : sqrt(max(1.0 - dot(d, d), 0.0));
        store_moments(t, at, pitch, d);
    }
}

// By central differences, in UV units. The row's own heights are in the first plane.
FUNCTION void heights_to_moments(const Texels *t, ptrdiff_t y, float *planes, ptrdiff_t pitch) {
    float *left = planes + pitch;
    float *right = left + pitch;
    float *above = right + pitch;
    float *below = above + pitch;
    size_t inner_bytes = (size_t)(t->width - 1) * sizeof *planes;
    left[0] = planes[neighbour(-1, t->width, t->repeats_across)];
    memcpy(left + 1, planes, inner_bytes);
    memcpy(right, planes + 1, inner_bytes);
    right[t->width - 1] = planes[neighbour(t->width, t->width, t->repeats_across)];
    read_sum(t, neighbour(y - 1, t->height, t->repeats_down), above, pitch);
    read_sum(t, neighbour(y + 1, t->height, t->repeats_down), below, pitch);
    float across = 0.5 * t->depth * (float)t->width;
    float up = 0.5 * t->depth * (float)t->height;
    for (ptrdiff_t x = 0; x < t->width; x += LANES) {
        store_moments(t, planes + x, pitch,
                      real3((load_at(left + x) - load_at(right + x)) * across,
                            (load_at(below + x) - load_at(above + x)) * up, 1.0));
    }
}

static void read_row(const Texels *t, ptrdiff_t y, float *planes, ptrdiff_t pitch, Range *range) {
    bool is_sum = t->kind == TEXEL_KIND_SUM || t->kind == TEXEL_KIND_HEIGHTS;
    for (int plane = 0; plane < (is_sum ? 1 : t->channels); plane++) {
        if (is_sum) {
            read_sum(t, y, planes, pitch);
        } else {
            read_channel(t, y, plane, planes + plane * pitch);
        }
        widen_range(planes + plane * pitch, t->width, range);
    }
    if (t->kind == TEXEL_KIND_NORMALS) {
        normals_to_moments(t, planes, pitch);
    } else if (t->kind == TEXEL_KIND_HEIGHTS) {
        heights_to_moments(t, y, planes, pitch);
    }
}

static void halve_row(float *restrict half, const float *restrict row, ptrdiff_t width) {
    int count = (int)(width / 2);
    if (width % 2 == 0) {
        for (ptrdiff_t x = 0; x < count; x++) {
            half[x] = 0.5 * (row[2 * x] + row[2 * x + 1]);
        }
        return;
    }
    for (int x = 0; x < count; x++) {
        const float *three = row + 2 * (ptrdiff_t)x;
        half[x] = three[0] * share_in_half(width, x, 0) + three[1] * share_in_half(width, x, 1)
                  + three[2] * share_in_half(width, x, 2);
    }
}

static void clamp_row(float *row, ptrdiff_t count, Range range) {
    for (ptrdiff_t x = 0; x < count; x += LANES) {
        store_at(row + x, clamp(load_at(row + x), real(range.low), real(range.high)));
    }
}

FUNCTION real3 load_planes(const float *at, ptrdiff_t pitch) {
    return real3(load_at(at), load_at(at + pitch), load_at(at + 2 * pitch));
}

FUNCTION real4 texels_at(const float *at, ptrdiff_t pitch, int count) {
    if (count == MOMENT_PLANES) {
        return mean_normal((Moments){load_planes(at, pitch), load_planes(at + 3 * pitch, pitch)});
    }
    if (count == COVARIANCE_PLANES) {
        return slope_covariances(load_planes(at + 2 * pitch, pitch), load_planes(at, pitch));
    }
    real x = load_at(at);
    if (count == 1) {
        return real4(x, x, x, 0.0);
    }
    return real4(x, load_at(at + pitch), count > 2 ? load_at(at + 2 * pitch) : real(0.0),
                 count > 3 ? load_at(at + 3 * pitch) : real(0.0));
}

static void interleave_row(float *texels, const float *planes, ptrdiff_t pitch, int count,
                           ptrdiff_t width) {
    for (ptrdiff_t x = 0; x < width; x += LANES) {
        real4 last;
        bool fits = x + LANES <= width;
        store4(fits ? (char *)(texels + 4 * x) : (char *)&last, 0,
               texels_at(planes + x, pitch, count));
        if (!fits) {
            memcpy(texels + 4 * x, &last, (size_t)(width - x) * 4 * sizeof *texels);
        }
    }
}

const MipKernels KERNELS = {read_row, add_row, halve_row, clamp_row, interleave_row};
