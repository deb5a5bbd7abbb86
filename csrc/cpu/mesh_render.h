// Renders a window of a picture of triangles, tile by tile.
#pragma once

#include "cpu/fragments.h"
#include "cpu/pool.h"
#include "cpu/stages.h"

typedef enum {
    MESH_PROJECT, // the vertices
    MESH_BOUND,   // the triangles
    MESH_DRAW,    // each tile, from its samples to its pixels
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

    int columns;      // of tiles
    int strip_pixels; // the height of the part of a tile that one task draws
    _Atomic RasterStatus status;
} MeshRender;

// After the caller has filled the rest. False means out of memory. Release it either way.
bool mesh_render_open(MeshRender *render);

// Makes `job` ready to run one phase.
void mesh_render_prepare(MeshRender *render, MeshPhase phase);
void mesh_render_release(MeshRender *render);
