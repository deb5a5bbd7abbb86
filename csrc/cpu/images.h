// Jobs that make one image from another.
#pragma once

#include "cpu/kernel.h"
#include "cpu/pool.h"

// From linear pixels to display ones.
typedef struct {
    Job job;
    const ImageKernels *image_kernels;
    Settings settings;
    const float *linear;
    ptrdiff_t pixels;
    unsigned char *out;
} ToneMapJob;

typedef struct {
    Job job;
    const ImageKernels *image_kernels;
    Filtering filtering;
    ptrdiff_t height, width;
    float *out;
} FilterJob;

// These make `job` ready to run, once the caller has filled the rest.
void tone_map_prepare(ToneMapJob *tone_map);
void filter_prepare(FilterJob *filter);
