#include "cpu/stages.h"

void stages_shade(const MaterialBinding *binding, const RenderParameters *render, Run run,
                  float *pixels) {
    const Settings *settings = &render->settings;
    PIXELS_BUFFER(values[MAX_PARAMETERS]);
    const void *texels[MAX_PARAMETERS] = {0};
    for (int k = 0; k < binding->texture_count; k++) {
        binding->image_kernels->read_texture(render, &run, &binding->textures[k], values[k]);
        texels[binding->textures[k].settings.field] = values[k];
    }
    run.texels = binding->texture_count > 0 || settings->material.vertex_colors ? texels : NULL;
    if (settings->aov >= AOV_DEPTH) {
        binding->model_kernels->output_data(render, &run, pixels);
        return;
    }
    binding->model_kernels->shade(render, &run, pixels);
    if (settings->material.environment == ENVIRONMENT_SAMPLED) {
        binding->model_kernels->add_samples(render, &run, pixels);
    }
}

void stages_finish(const MaterialBinding *binding, const Run *run, float *pixels, char *out,
                   int count) {
    const RenderParameters *render = &binding->first;
    if (has_backdrop(&render->settings)) {
        binding->image_kernels->add_backdrop(render, run, pixels);
    }
    binding->image_kernels->store(&render->settings, render->scene, pixels, out, count);
}
