// Renders a window of a picture of triangles, tile by tile.
#pragma once

#include "cpu/fragments.h"
#include "cpu/pool.h"
#include "cpu/stages.h"

typedef enum {
    MESH_PROJECT, // the vertices
    MESH_BOUND,   // the triangles
    MESH_DRAW,    // each tile, from its samples to its pixels
    // Or, when GL finds the samples and shades the fragments:
    MESH_COLLECT,
    MESH_RESOLVE,
} MeshPhase;

typedef struct {
    Job job;
    const RasterKernels *raster_kernels;
    Raster raster;
    const MaterialBinding *bindings;
    int binding_count;
    TileView window;
    char *out;
    ptrdiff_t row_bytes;

    int given_layers;
    const int32_t *layers[MAX_LAYERS];
    Fragments *tiles; // kept from MESH_COLLECT to MESH_RESOLVE

    int columns, rows; // of tiles
    int strip_pixels;  // the height of the part of a tile that one task draws
    _Atomic RasterStatus status;
} MeshRender;

// A group's row of the scene's `materials` is its binding, and its material in that.
static inline int binding_of(const MeshRender *render, int group) {
    return index_below(render->bindings->first.materials.rows[4L * group], render->binding_count);
}

// After the caller has filled the rest. False means out of memory. Release it either way.
bool mesh_render_open(MeshRender *render);

// Makes `job` ready to run one phase.
void mesh_render_prepare(MeshRender *render, MeshPhase phase);
void mesh_render_release(MeshRender *render);
