// Finds the visible triangles at each sample of a tile.
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "codes.h"

#define TILE_PIXELS 32
enum { TILE_STRIDE = TILE_PIXELS * SAMPLES_ACROSS };
#define TILE_SAMPLES (TILE_STRIDE * TILE_STRIDE)
#define MAX_WINDOW_PIXELS 4096 // so that a tile's place fits in a byte, and edges stay exact

#define CHUNK_TRIANGLES 64

// x and y are in 256ths of a sample. They hold only if `outside` is 0.
typedef struct {
    int32_t x, y;
    float depth;
    int32_t outside; // a bit for each clipping plane
} Projected;

// Inclusive, in tiles. Empty when left > right.
typedef struct {
    uint8_t left, top, right, bottom;
} TileRange;

typedef struct {
    const float *vertices;
    const float *triangles; // three vertices and a group each
    const uint8_t *group_flags;
    int vertex_count, triangle_count, group_count;
    double matrix[4][4]; // to GL's clip volume, with y down
    int width, height;   // in samples
    int tile_samples;    // across a tile

    Projected *projected;
    TileRange *ranges;       // by triangle
    TileRange *chunk_ranges; // by CHUNK_TRIANGLES
} Raster;

typedef struct {
    _Alignas(64) float depth[TILE_SAMPLES];
    int32_t triangle[TILE_SAMPLES]; // or -1
} Layer;

typedef enum { RASTER_OK, RASTER_OUT_OF_MEMORY, RASTER_TOO_MANY_LAYERS } RasterStatus;

// Each sample's triangles from front to back, as far as its first opaque one.
typedef struct {
    Layer opaque;
    Layer *items[MAX_LAYERS]; // just `opaque`, or else on the heap
    int count;
    RasterStatus status;
} Layers;

typedef struct {
    void (*project)(const Raster *raster, int first_vertex, int end);
    void (*bound)(const Raster *raster, int chunk);
    void (*draw)(const Raster *raster, int column, int row, Layers *layers);
} RasterKernels;

// Python has checked the tables. Even so, no number in them can lead outside an array.
static inline int index_below(float number, int count) {
    return number >= 0 && number < (float)count ? (int)number : 0;
}

static inline int corner_index(const Raster *raster, int triangle, int corner) {
    return index_below(raster->triangles[4L * triangle + corner], raster->vertex_count);
}

static inline const float *vertex_position(const Raster *raster, int vertex) {
    return raster->vertices + 4 * ((size_t)vertex * VERTEX_ROWS + VERTEX_POSITION_U);
}

static inline int group_index(const Raster *raster, int triangle) {
    return index_below(raster->triangles[4L * triangle + 3], raster->group_count);
}
