#include "cpu/mip_block.h"

#include <string.h>

#define TEXEL_BYTES (4 * sizeof(float))

static bool stands_at(const MipBlock *block, ptrdiff_t y, ptrdiff_t place) {
    return neighbour(place, block->height, block->repeats_down) == y;
}

void mip_block_copy_to_border(const MipBlock *block, ptrdiff_t y) {
    ptrdiff_t width = block->width;
    float *row = mip_block_row(block, y);
    memcpy(row - 4, row + 4 * neighbour(-1, width, block->repeats_across), TEXEL_BYTES);
    memcpy(row + 4 * width, row + 4 * neighbour(width, width, block->repeats_across), TEXEL_BYTES);
    for (ptrdiff_t border = -1; border <= block->height; border += block->height + 1) {
        if (stands_at(block, y, border)) {
            memcpy(mip_block_row(block, border) - 4, row - 4, (size_t)(width + 2) * TEXEL_BYTES);
        }
    }
}

// Half of each 2 x 2 footprint of a row: a value, and the one to its right.
static void put_pairs(const MipBlock *block, float *restrict to, const float *restrict values) {
    ptrdiff_t last = block->width - 1;
    to[-4] = values[neighbour(-1, block->width, block->repeats_across)];
    to[-3] = values[0];
#pragma GCC unroll 4
    for (ptrdiff_t x = 0; x < last; x++) {
        memcpy(to + 4 * x, values + x, 2 * sizeof *to);
    }
    float *end = to + 4 * last;
    end[0] = values[last];
    end[1] = end[4] = end[5] = values[neighbour(last + 1, block->width, block->repeats_across)];
}

void mip_block_put_gathered(const MipBlock *block, ptrdiff_t y, const float *values) {
    ptrdiff_t height = block->height;
    put_pairs(block, mip_block_row(block, y), values);
    put_pairs(block, mip_block_row(block, y - 1) + 2, values);
    if (stands_at(block, y, -1)) {
        put_pairs(block, mip_block_row(block, -1), values);
    }
    if (stands_at(block, y, height)) {
        put_pairs(block, mip_block_row(block, height - 1) + 2, values);
        put_pairs(block, mip_block_row(block, height), values);
        put_pairs(block, mip_block_row(block, height) + 2, values);
    }
}
