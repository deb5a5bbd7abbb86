// One model's part in paths. Compiled once per MODEL and instruction set, in float32.
#include "cpu/kernels/texels.h"
#include "cpu/kernels/world.h"

#include MODEL
#include INTERIOR
#include "integrators/path/scatter.h"

_Static_assert(sizeof(Query) <= HIT_FLOATS * sizeof(real), "see paths.h");

KERNEL void kernel_scatter(const PathRun *run, const void *const *texels) {
    const RenderParameters *render = run->render;
    Options o = MODEL_OPTIONS(render->options);
    const Hit *hits = run->hits;
    const Query *queries = run->queries;
    bool is_textured = texels != NULL;
    // With one material for the whole run, what follows from its parameters is worked out once.
    int alike = is_textured || o.dispersion ? 1 : run->vectors;
    for (int first = 0; first < run->vectors; first += alike) {
        Parameters p = read_parameters(render->parameters, 0);
        if (is_textured) {
            p = with_textures(p, (Texels){texels, first});
            p = at_surface_point(o, render->settings.material, p, hits[first].color);
        }
        p = along_path(o, p, queries[first]);
        Bsdf b = bsdf_prepare(undispersed(o), p);
        for (int i = first; i < first + alike; i++) {
            ((Answer *)run->answers)[i] =
                scatter(o, render->settings, p, b, hits[i].surface, queries[i]);
        }
    }
}

const ScatterKernels KERNELS = {kernel_scatter};
