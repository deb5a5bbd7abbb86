// Renders a stack of images of a built-in shape, in runs of pixels.
#pragma once

#include "cpu/pool.h"
#include "cpu/stages.h"

typedef struct {
    Job job;
    const MaterialBinding *binding; // with a material for each image
    ptrdiff_t images, height, width;
    const float (*outline)[2]; // corners of a convex polygon; pixels outside it are empty
    char *out;
    ptrdiff_t piece_pixels, pieces_per_task;
} Render;

// Makes `job` ready to run, once the caller has filled the rest.
void render_prepare(Render *render);
