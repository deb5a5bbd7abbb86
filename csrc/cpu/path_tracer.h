// Traces samples of a list of pixels. Each task keeps a wave of paths in flight, and sorts them by
// material at every step. Laine et al. 2013, "Megakernels Considered Harmful".
#pragma once

#include "cpu/pool.h"
#include "cpu/stages.h"
#include "cpu/tape.h"

#define MAX_SAMPLES_AT_ONCE 256

typedef struct Workspace Workspace;

typedef struct PathTracer {
    Job job;
    const InstructionSet *set;
    const MaterialBinding *bindings;
    int binding_count;
    TraceParameters trace;
    const Bvh *bvh;
    Table pixels; // x and y from the image's centre, and the index of the first sample
    int samples;  // for each
    Row *out;     // two rows for each: see PathKernels.tally
    // For a BRDF outside C, whose job must run on one thread. It fills the tape's answers.
    Tape *tape;
    bool (*answer)(struct PathTracer *tracer);

    int task_pixels;
    Workspace **workspaces; // by seat
    _Atomic bool has_failed;
} PathTracer;

// After the caller has filled the rest. False means out of memory. Release it either way.
bool path_tracer_open(PathTracer *tracer);
void path_tracer_release(PathTracer *tracer);
