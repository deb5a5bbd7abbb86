// The stages of a render that follow geometry, the same for shapes and for meshes.
#pragma once

#include "cpu/catalogue.h"

// NOLINTNEXTLINE(bugprone-macro-parentheses): `name` is a declarator.
#define PIXELS_BUFFER(name) _Alignas(MAX_REGISTER_BYTES) float name[RUN_PIXELS * PIXEL_FLOATS]

// Materials that differ only in their parameters.
typedef struct {
    const ImageKernels *image_kernels;
    const ModelKernels *model_kernels;
    const ScatterKernels *scatter_kernels;
    RenderParameters first; // of the first material
    int materials;
    int fields; // rows of parameters for each
    int texture_count;
    BoundTexture *textures;
} MaterialBinding;

static inline RenderParameters bind_material(const MaterialBinding *binding, ptrdiff_t material) {
    RenderParameters render = binding->first;
    render.parameters += material * binding->fields * 4;
    return render;
}

typedef struct {
    PIXELS_BUFFER(values[MAX_PARAMETERS]);
    const void *by_parameter[MAX_PARAMETERS];
} RunTexels;

// Returns what `Run.texels` should be.
const void *const *stages_read_textures(const MaterialBinding *binding,
                                        const RenderParameters *render, const Run *run,
                                        RunTexels *texels);

// From the run's hits to linear, premultiplied pixels.
void stages_shade(const MaterialBinding *binding, const RenderParameters *render, Run run,
                  float *pixels);

// Puts the backdrop behind the pixels, and writes them.
void stages_finish(const MaterialBinding *binding, const Run *run, float *pixels, char *out,
                   int count);

static inline bool has_backdrop(const Settings *settings) {
    return settings->shadow || settings->background;
}

static inline ptrdiff_t pixel_bytes(const Settings *settings) {
    return settings->display ? 4 : PIXEL_FLOATS * (ptrdiff_t)sizeof(float);
}

// Roughly, as a multiple of that of a pixel under a few lights.
static inline ptrdiff_t pixel_cost(const Settings *settings) {
    return 1 + settings->lights / 8 + settings->pairs / 16;
}

static inline ptrdiff_t pieces(ptrdiff_t total, ptrdiff_t size) {
    return (total + size - 1) / size;
}

static inline int run_length(ptrdiff_t start, ptrdiff_t end) {
    return (int)(end - start < RUN_PIXELS ? end - start : RUN_PIXELS);
}

// A pixel's centre, from the centre of `count` pixels.
static inline float centred(ptrdiff_t index, ptrdiff_t count) {
    return (float)(2 * index + 1 - count) / 2;
}
