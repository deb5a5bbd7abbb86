#include "cpu/stages.h"

#include <string.h>

const void *const *stages_read_textures(const MaterialBinding *binding,
                                        const RenderParameters *render, const Run *run,
                                        RunTexels *texels) {
    if (binding->texture_count == 0 && !render->settings.material.vertex_colors) {
        return NULL;
    }
    memset((void *)texels->by_parameter, 0, sizeof texels->by_parameter);
    binding->image_kernels->read_textures(render, run, binding->textures, binding->texture_count,
                                          texels->values);
    for (int k = 0; k < binding->texture_count; k++) {
        texels->by_parameter[binding->textures[k].settings.field] = texels->values[k];
    }
    return texels->by_parameter;
}

void stages_shade(const MaterialBinding *binding, const RenderParameters *render, Run run,
                  float *pixels) {
    const Settings *settings = &render->settings;
    RunTexels texels;
    run.texels = stages_read_textures(binding, render, &run, &texels);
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
