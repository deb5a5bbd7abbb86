// What the path tracer's driver knows of its kernels.
#pragma once

#include <stdint.h>

#include "cpu/bvh.h"
#include "cpu/kernel.h"
#include "path_codes.h"

// Kernels take up to RUN_PIXELS paths, by their places in a wave. A list of places is padded to
// whole vectors with valid ones, and a kernel may write a whole vector.
#define MAX_LANES (MAX_REGISTER_BYTES / 4)
#define WAVE_PATHS 2048
// The survivors lie among the last step's paths, and new ones follow those.
#define WAVE_PLACES (2 * WAVE_PATHS + 2 * MAX_LANES)

typedef float Row[4];

typedef struct {
    _Alignas(MAX_REGISTER_BYTES) Row rows[PATH_ROWS][WAVE_PLACES];
    Row found[WAVE_PLACES]; // by its last ray: the triangle or -1, and the distance
} Wave;

// All that the kernels read but a material's own.
typedef struct {
    PathSettings settings;
    const float *tracing;
#define DECLARE_LIGHT_TABLE(name) Table name;
    LIGHT_TABLES(DECLARE_LIGHT_TABLE)
} TraceParameters;

// The floats for each path that the stages of a surface pass to each other.
#define STAGE_FLOATS 128

// Some paths of a wave, all at one material if they are at a surface.
typedef struct {
    const RenderParameters *render;
    const TraceParameters *trace;
    const Wave *from;
    const int32_t *places;
    int vectors;
    Wave *to;
    int first; // the place there of the first path
    // Between `meet` and `leave`.
    void *hits, *queries, *answers, *visits;
} PathRun;

// Of each ray, the origin's row, the direction's with `far`, and the row that ends with `near`.
typedef struct {
    const Row *origins, *directions, *nears;
    Row *found;
    const int32_t *places;
    int count;
    bool takes_any; // triangle, rather than the nearest
} RayList;

typedef struct {
    int lanes;
    void (*intersect)(const Bvh *bvh, const RayList *rays);
} TraversalKernels;

typedef struct {
    // `pixels` holds x, y and the first sample's index. Path k is a sample of pixel k / samples.
    void (*start)(const PathRun *run, Table pixels, int first_path, int samples);
    void (*miss)(const PathRun *run);
    void (*ground)(const PathRun *run);
    void (*meet)(const PathRun *run);
    void (*leave)(const PathRun *run);
    void (*meet_shadows)(const PathRun *run);
    void (*leave_shadows)(const PathRun *run);
    // From each sample's last PATH_RADIANCE row to two rows for each pixel: its Tally.
    void (*tally)(Table samples, int pixels, int samples_each, Row *out);
} PathKernels;

typedef struct {
    void (*scatter)(const PathRun *run, const void *const *texels);
} ScatterKernels;
