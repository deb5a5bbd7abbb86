// `pbrpy.shade` as one function, for GL and for array libraries. Include a file of models/ first.
#pragma once

#include "entry/points.h"
#include "integrators/shade.h"

// The pairs of the environment's samples from `first` to `end`, and if `first` is 0 all other
// light.
FUNCTION real3 run_shade(Options o, Settings settings, Parameters p, Constants scene,
                         Constants lights, Table prefiltered, Table panorama, Table samples,
                         int first, int end, real3 n, real3 v, real3 position, real3 tangent) {
    Lighting lighting = read_lighting(scene, LIGHTING_ROW);
    SurfacePoint hit = surface_point(n, v, position, tangent);
    real4 pixel = real4(0.0, 0.0, 0.0, 0.0);
    // There is no opaque pass, so any table can stand for it.
    if (first == 0) {
        Bsdf b = bsdf_prepare(o, widened(o, settings, p, lighting, hit));
        pixel = shade(o, settings, p, b, lighting, lights, prefiltered, samples, hit);
    }
    if (settings.material.environment == ENVIRONMENT_SAMPLED) {
        real4 light =
            shade_samples(o, settings, p, lighting, panorama, samples, samples, first, end, hit);
        pixel = add_texel(pixel, light, real(1.0));
    }
    return radiance_of(pixel, n, v, position, tangent);
}
