// Reads an image's stored values as linear planes, and halves them by area.
#pragma once

#include <stdbool.h>

#include "codes.h"
#include "cpu/mip_block.h"
#include "cpu/pool.h"

#define MAX_CHANNELS 4
#define MAX_HALVINGS 30
#define MOMENT_PLANES 6
#define COVARIANCE_PLANES 5

// A value is bias + gain x what is stored, or x `decoded` at the stored integer.
typedef struct {
    const char *data;
    ptrdiff_t width, height;
    int channels;
    int size; // 1 or 2 for integers, and 4 for floats
    ptrdiff_t row_stride, texel_stride, channel_stride;
    const float *decoded;
    float gain[MOMENT_PLANES], bias[MOMENT_PLANES];
    int kind;    // of schema.TEXEL_KINDS; a sum and a height add their channels up
    float depth; // of heights from 0 to 1
    int repeats_across, repeats_down;
    int covariances; // whether normals and heights give those of their slopes, not their mean
} Texels;

// Of the values that were read. A NaN counts as infinite.
typedef struct {
    float low, high;
} Range;

// Level 0 is the image, and each later one is half of the one before, along one axis or both.
typedef struct Downsampler {
    Job job;

    // The caller fills these.
    const struct MipKernels *kernels;
    Texels texels;
    int halvings_across, halvings_down;
    MipBlock block; // If it has texels, it gets the level before the last.

    int planes;
    int last_level;
    ptrdiff_t width, height; // of that level
    ptrdiff_t widths[MAX_HALVINGS + 1], heights[MAX_HALVINGS + 1];
    ptrdiff_t rows_per_task;
    size_t floats_per_seat;
    float *scratch;
    Range *ranges; // for each seat
    float *out;    // the last level's planes, which the caller supplies after preparing
} Downsampler;

// A row's planes are `pitch` floats apart: whole vectors, and room for one more.
typedef struct MipKernels {
    void (*read_row)(const Texels *texels, ptrdiff_t y, float *planes, ptrdiff_t pitch,
                     Range *range);
    void (*add_row)(float *sum, const float *row, float weight, bool is_first, ptrdiff_t count);
    void (*halve_row)(float *half, const float *row, ptrdiff_t width);
    void (*clamp_row)(float *row, ptrdiff_t count, Range range);
    // One plane is grey, and five or six are a normal's moments. Missing channels are 0.
    void (*interleave_row)(float *texels, const float *planes, ptrdiff_t pitch, int count,
                           ptrdiff_t width);
} MipKernels;

// Of the `size` texels along an axis, texel i of the half takes three from 2i, in these shares.
// An odd size leaves each a whole texel and a part of its two neighbours.
static inline float share_in_half(ptrdiff_t size, int i, int k) {
    int half = (int)(size / 2);
    int parts = k == 0 ? half - i : k == 1 ? half : i + 1;
    return size % 2 ? (float)parts / (float)size : k < 2 ? 0.5F : 0.0F;
}

static inline ptrdiff_t halved_size(ptrdiff_t size, int halvings) {
    return size >> halvings > 0 ? size >> halvings : 1;
}

// Makes `job` ready to run. False means out of memory; release it either way.
bool downsampler_prepare(Downsampler *downsampler);
Range downsampler_range(const Downsampler *downsampler);
void downsampler_release(Downsampler *downsampler);

// Reads `out`, to halve it further.
Texels downsampler_result(const Downsampler *downsampler);
