// The debug outputs: what a render can show in place of all the light.
#pragma once

#include "models/model.h"
#include "scene/camera.h"
#include "scene/surface_point.h"

FUNCTION real4 premultiplied(real3 color, real alpha) {
    color = select3(alpha > 0.0, scaled(color, alpha), grey(0.0));
    return real4(color.x, color.y, color.z, alpha);
}

FUNCTION real3 output_lobes(Settings settings, Scattering f) {
    if (settings.aov == AOV_DIFFUSE) {
        return f.diffuse;
    } else if (settings.aov == AOV_SPECULAR) {
        return f.specular;
    } else {
        return total_scattering(f);
    }
}

FUNCTION bool outputs_term(Settings settings) {
    return settings.aov == AOV_D || settings.aov == AOV_G || settings.aov == AOV_F;
}

FUNCTION real3 output_term(Settings settings, MicrofacetTerms terms) {
    if (settings.aov == AOV_D) {
        return grey(terms.d);
    } else if (settings.aov == AOV_G) {
        return grey(terms.g);
    } else {
        return terms.f;
    }
}

// For AOV_DEPTH and those after it, which need no shading.
FUNCTION real4 output_data(Settings settings, Camera camera, Parameters p, Hit hit) {
    real3 value = parameter_value(p, settings.material.aov_field);
    if (settings.aov == AOV_DEPTH) {
        real depth = dot(minus(hit.surface.position, camera.position), camera.direction);
        value = grey(depth * camera.pixel_size.z);
    } else if (settings.aov == AOV_UV) {
        value = hit.uv.at;
    }
    return premultiplied(value, hit.surface.coverage);
}
