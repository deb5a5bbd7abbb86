// Shades a block of the user's points with a render's own kernels. Include those first.
//
// The points take the place of hits, and parameters that vary take the place of texels.
#pragma once

#include "entry/points.h"

enum { POINT_N, POINT_V, POINT_POSITION, POINT_TANGENT, POINT_OPERANDS };

// Fewer than in a render's run, since every parameter may have texels.
#define POINT_VECTORS (RUN_PIXELS / 2 / LANES)

#define WIDTH_OF(width) width,
static const int parameter_widths[] = {PARAMETER_WIDTHS(WIDTH_OF)};
#define PARAMETER_COUNT (int)(sizeof parameter_widths / sizeof *parameter_widths)

FUNCTION real4 parameter_in(const Stream *parameters, int field, int i) {
    if (parameter_widths[field] == 1) {
        return real4(load1(&parameters[field], i), 0.0, 0.0, 0.0);
    }
    real3 value = load3(&parameters[field], i);
    return real4(value.x, value.y, value.z, 0.0);
}

KERNEL __attribute__((noinline)) void load_points(const Block *block, int first, int count,
                                                  Hit *restrict hits, real3 *restrict blanks) {
    const Stream *inputs = block->inputs;
    bool has_tangent = block->render->settings.material.has_uvs;
    for (int j = 0, i = first; j < count; j++, i++) {
        // The next run's points arrive while this one is shaded.
        for (int k = POINT_N; k <= POINT_POSITION; k++) {
            prefetch3(&inputs[k], i + POINT_VECTORS);
        }
        real3 n = unit(load3(&inputs[POINT_N], i));
        real3 v = unit(load3(&inputs[POINT_V], i));
        real3 position = load3(&inputs[POINT_POSITION], i);
        real3 tangent = has_tangent ? unit(load3(&inputs[POINT_TANGENT], i)) : grey(0.0);
        hits[j].surface = surface_point(n, v, position, tangent);
        blanks[j] = radiance_of(real4(0.0, 0.0, 0.0, 0.0), n, v, position, tangent);
    }
}

KERNEL __attribute__((noinline)) void load_texels(const Stream *parameters, int field, int first,
                                                  int count, real4 *restrict texels) {
    for (int j = 0; j < count; j++) {
        prefetch3(&parameters[field], first + j + POINT_VECTORS);
        texels[j] = parameter_in(parameters, field, first + j);
    }
}

// Not a KERNEL, which would hold a second copy of those that it calls.
static void kernel_shade_points(const Block *block) {
    const Stream *parameters = block->inputs + POINT_OPERANDS;
    float rows[PARAMETER_COUNT][4];
    real4 values[PARAMETER_COUNT][POINT_VECTORS];
    const void *texels[MAX_PARAMETERS] = {0};
    for (int k = 0; k < PARAMETER_COUNT; k++) {
        real4 first = parameter_in(parameters, k, 0);
        memcpy(rows[k], (float[]){first.x[0], first.y[0], first.z[0], 0}, sizeof rows[k]);
        texels[k] = parameters[k].step != 0 ? values[k] : NULL;
    }
    RenderParameters render = *block->render;
    render.options.tape = block->options.tape;
    render.parameters = rows[0];

    Hit hits[POINT_VECTORS];
    real3 blanks[POINT_VECTORS]; // 0, or NaN where a point is undefined
    real4 pixels[POINT_VECTORS];
    Run run = {.hits = hits, .texels = block->parameters_vary ? texels : NULL};
    for (int first = 0; first < block->vectors; first += run.vectors) {
        int left = block->vectors - first;
        run.vectors = left < POINT_VECTORS ? left : POINT_VECTORS;
        load_points(block, first, run.vectors, hits, blanks);
        for (int k = 0; k < PARAMETER_COUNT; k++) {
            if (texels[k] != NULL) {
                load_texels(parameters, k, first, run.vectors, values[k]);
            }
        }
        kernel_shade(&render, &run, pixels);
        if (render.settings.material.environment == ENVIRONMENT_SAMPLED) {
            kernel_add_samples(&render, &run, pixels);
        }
        for (int j = 0; j < run.vectors; j++) {
            store3(block->outputs[0], first + j, plus(xyz_of(pixels[j]), blanks[j]));
        }
    }
}
