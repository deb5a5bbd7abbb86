// Many small least-squares fits of one model, each in a lane. See kernels/fitting.c.
#pragma once

#include "cpu/kernel.h"
#include "cpu/pool.h"

#define MAX_UNKNOWNS 32
#define NORMAL_FIELD (-1)

// As in pbrpy/fitting/batched.py, which documents the members.
typedef struct {
    int field, channel, group, is_separate, implied_field, term;
    float low, high, span, scale;
} Unknown;

// Floats by item, sample and channel. The strides are in bytes.
typedef struct {
    const char *data;
    ptrdiff_t item_stride, sample_stride, channel_stride;
    int width;
} FitInput;

// The first four are in the order of eval's inputs. The model's parameters follow these.
enum { FIT_N, FIT_V, FIT_L, FIT_TANGENT, FIT_TARGET, FIT_WEIGHT, FIT_ARRAYS };

// What is reported of each item.
enum { FIT_COST, FIT_COUNT, FIT_CONVERGED, FIT_STATISTICS };

typedef struct {
    Job job;
    MapKernel eval;
    const TermKernels *terms;
    Options options;
    FitInput inputs[FIT_ARRAYS + MAX_PARAMETERS];
    int parameters;
    Unknown unknowns[MAX_UNKNOWNS];
    int size; // how many unknowns
    ptrdiff_t items, task_items;
    int samples;
    float floor; // 0 for the linear loss
    int tilts_cosine;
    int max_steps;

    float *x;          // (items, size): the starts, and then the solutions
    float *statistics; // (items, FIT_STATISTICS)
    float *residuals;  // (items, samples, 3), or null. It needs max_steps to be 0.
    float *inverse;    // (items, size, size) if there are residuals

    char *scratch;
    size_t scratch_per_seat;
} Fitting;

typedef struct {
    size_t (*scratch_bytes)(const Fitting *fitting);
    void (*run)(const Job *job, ptrdiff_t task, int seat);
} FitKernels;
