// Jobs that make one image from another.
#pragma once

#include "cpu/pool.h"
#include "cpu/stages.h"

// From linear pixels to display ones.
typedef struct {
    Job job;
    const ImageKernels *image_kernels;
    Settings settings;
    const float *linear;
    ptrdiff_t pixels;
    unsigned char *out;
} ToneMapJob;

// Puts a scene's backdrop behind linear pixels, and writes them as its settings say.
typedef struct {
    Job job;
    const MaterialBinding *binding;
    const float *linear;
    ptrdiff_t height, width;
    char *out;
} FinishJob;

typedef struct {
    Job job;
    const ImageKernels *image_kernels;
    Filtering filtering;
    ptrdiff_t height, width;
    float *out;
} FilterJob;

// These make `job` ready to run, once the caller has filled the rest.
void tone_map_prepare(ToneMapJob *tone_map);
void finish_prepare(FinishJob *finish);
void filter_prepare(FilterJob *filter);
