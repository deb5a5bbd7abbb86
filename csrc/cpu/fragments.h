// Turns a tile's samples into fragments, each shaded once, and their colours back into pixels.
#pragma once

#include <stddef.h>

#include "cpu/raster.h"

// One surface within one pixel.
typedef struct {
    float values[4]; // what trace_mesh() takes, then the premultiplied colour
    int32_t group;
    int32_t next; // at the start of a run of one group: 1 + the start of its next run, or 0
    uint16_t pixel;
    uint16_t samples; // a bit for each that it covers
} Fragment;

// In order of layers, front to back.
typedef struct {
    Fragment *items;
    int count;
    int capacity;
    int layers;
} Fragments;

typedef struct {
    int width, height; // in pixels
    int across;        // samples across a pixel
    float left, top;   // the tile's corner, in pixels from the image's centre
    double pixel_size; // in the scene, for a clip w of 1
} TileView;

// `triangles` holds a layer's samples, TILE_STRIDE from one row to the next. False means out of
// memory.
bool fragments_add_layer(Fragments *fragments, const Raster *raster, const TileView *view,
                         const int32_t *triangles);

// Fills TILE_PIXELS rows of TILE_PIXELS premultiplied RGBA pixels.
void fragments_resolve(const Fragments *fragments, float *pixels);
