// One model's kernels. Compiled once per MODEL, instruction set and precision.
#include "cpu/kernels/texels.h"

#include MODEL
#include "cpu/kernels/methods.h"

#if PBR_DOUBLE
#define kernel_shade NULL
#define kernel_add_samples NULL
#define kernel_output_data NULL
#define kernel_shade_points NULL
#else
#include "integrators/shade.h"

static inline bool is_default(Options o) {
    int codes[OPTION_BYTES / sizeof(int)];
    memcpy(codes, &o, sizeof codes);
    int set = 0;
    for (size_t k = 0; k < sizeof codes / sizeof *codes; k++) {
        set |= codes[k];
    }
    return set == 0;
}

FUNCTION Options render_options(const RenderParameters *render) {
    Options o = MODEL_OPTIONS(render->options);
    o.two_sided = 0;
    return o;
}

FUNCTION Parameters textured_parameters(const RenderParameters *render, const Run *run, int i) {
    return with_textures(read_parameters(render->parameters, 0), (Texels){run->texels, i});
}

FUNCTION Parameters varying_parameters(Options o, const RenderParameters *render, const Run *run,
                                       int i) {
    const Hit *hits = run->hits;
    return at_surface_point(o, render->settings.material, textured_parameters(render, run, i),
                            hits[i].color);
}

KERNEL inline void shade_run(Options o, Settings settings, const RenderParameters *render,
                             const Run *run, bool vary, real4 *restrict pixels) {
    const Hit *restrict hits = run->hits;
    Lighting lighting = read_lighting(render->scene, LIGHTING_ROW);
    Constants lights = render->scene + 4L * LIGHT_ROW;
    Parameters p = read_parameters(render->parameters, 0);
    Bsdf b;
    bool is_prepared = false;
    for (int i = 0, vectors = run->vectors; i < vectors; i++) {
        if (!any(hits[i].surface.coverage > 0.0)) {
            pixels[i] = real4(0.0, 0.0, 0.0, 0.0);
            continue;
        }
        if (vary) {
            p = varying_parameters(o, render, run, i);
        }
        bool widens =
            settings.material.environment == ENVIRONMENT_PREFILTERED
            && any(min_alpha_at(lighting, hits[i].surface) > square(least_roughness(o, p)));
        if (vary || widens || !is_prepared) {
            b = bsdf_prepare(o, widened(o, settings, p, lighting, hits[i].surface));
            is_prepared = !widens;
        }
        pixels[i] = shade(o, settings, p, b, lighting, lights, render->prefiltered,
                          render->opaque_pass, hits[i].surface);
    }
}

KERNEL void kernel_shade(const RenderParameters *render, const Run *run, void *pixels) {
    Options o = render_options(render);
    Settings settings = render->settings;
    bool vary = run->texels != NULL;
    if (SPECIALISE && settings.aov == AOV_NONE && !vary) {
        settings.material.normal_mapped = o.tilted | o.coat_normal;
        if (settings.material.environment == ENVIRONMENT_NONE && is_default(o)) {
            settings.suns = 0;
            shade_run((Options){.table = o.table}, settings, render, run, false, pixels);
            return;
        }
        if (is_default(o)) {
            shade_run((Options){.table = o.table}, settings, render, run, false, pixels);
            return;
        }
    } else if (SPECIALISE && settings.aov == AOV_NONE && is_default(o)) {
        shade_run((Options){.table = o.table}, settings, render, run, true, pixels);
        return;
    }
    shade_run(o, settings, render, run, vary, pixels);
}

KERNEL inline void sample_run(Options o, Settings settings, const RenderParameters *render,
                              const Run *run, real4 *restrict pixels) {
    const Hit *hits = run->hits;
    Lighting lighting = read_lighting(render->scene, LIGHTING_ROW);
    for (int i = 0; i < run->vectors; i++) {
        if (any(hits[i].surface.coverage > 0.0)) {
            Parameters p = run->texels ? varying_parameters(o, render, run, i)
                                       : read_parameters(render->parameters, 0);
            real4 light = shade_samples(o, settings, p, lighting, render->panorama, render->samples,
                                        render->opaque_pass, 0, settings.pairs, hits[i].surface);
            pixels[i] = add_texel(pixels[i], real4(light.x, light.y, light.z, 0.0), real(1.0));
        }
    }
}

KERNEL void kernel_add_samples(const RenderParameters *render, const Run *run, void *pixels) {
    Options o = render_options(render);
    Settings settings = render->settings;
    if (SPECIALISE && settings.aov == AOV_NONE && is_default(o)) {
        sample_run((Options){.table = o.table}, settings, render, run, pixels);
    } else {
        sample_run(o, settings, render, run, pixels);
    }
}

KERNEL void kernel_output_data(const RenderParameters *render, const Run *run, void *pixels) {
    Camera camera = read_camera(render->scene, CAMERA_ROW);
    for (int i = 0; i < run->vectors; i++) {
        Parameters p = run->texels ? textured_parameters(render, run, i)
                                   : read_parameters(render->parameters, 0);
        ((real4 *)pixels)[i] = output_data(render->settings, camera, p, ((Hit *)run->hits)[i]);
    }
}

#include "cpu/kernels/points.h"
#endif

#define LIST_KERNEL(name) kernel_##name,
const ModelKernels KERNELS = {LANES,
                              {OPERATIONS(LIST_KERNEL)},
                              kernel_shade,
                              kernel_add_samples,
                              kernel_output_data,
                              kernel_shade_points};
