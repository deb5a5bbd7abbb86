// One level of a texture's table, as pbrpy/_base/levels.py lays it out, filled a row at a time.
#pragma once

#include <stdbool.h>
#include <stddef.h>

typedef struct {
    float (*texels)[4]; // (height + 2) x (width + 2), with the border
    ptrdiff_t width, height;
    bool repeats_across, repeats_down;
    bool gathered; // Each texel holds one channel of a 2 x 2 footprint, as textureGather gives.
} MipBlock;

// Along an axis, the texel that stands at a place up to one outside the image.
static inline ptrdiff_t neighbour(ptrdiff_t at, ptrdiff_t size, bool repeats) {
    return at < 0 ? (repeats ? size - 1 : 0) : at < size ? at : (repeats ? 0 : size - 1);
}

static inline ptrdiff_t mip_block_size(const MipBlock *block) {
    return (block->width + 2) * (block->height + 2);
}

// The first texel of the image's row y, which may be -1 or `height`.
static inline float *mip_block_row(const MipBlock *block, ptrdiff_t y) {
    return block->texels[(y + 1) * (block->width + 2) + 1];
}

// Different rows write different floats, so threads may call these side by side.
void mip_block_copy_to_border(const MipBlock *block, ptrdiff_t y);
void mip_block_put_gathered(const MipBlock *block, ptrdiff_t y, const float *values);
