// Returns the energy that a microfacet lobe loses by scattering only once.
// Kulla and Conty 2017, "Revisiting Physically Based Shading at Imageworks".
#pragma once

#include "lobes/lobe.h"
#include "terms/ggx_albedo.h"

STRUCT(MultipleScattering) {
    real3 reflectance;
    real3 transmittance;
    real normalization;
};

// A Fresnel term with this average, summed over the bounces. `mean` is the lobe's mean albedo.
FUNCTION real3 summed_bounces(real3 average, Dfg mean) {
    real3 sum = over(scaled(times(average, average), 1.0 - mean.energy_loss),
                     complement(scaled(average, mean.energy_loss)));
    return min3(sum, grey(1.0)); // in GLSL even x / x can exceed 1
}

// Of Schlick's.
FUNCTION real3 multiple_scattering_fresnel(real3 f0, real f90, Dfg mean) {
    return summed_bounces(mix3(f0, grey(f90), 1.0 / 21.0), mean);
}

FUNCTION MultipleScattering multiple_scattering_prepare(real3 reflectance, real3 transmittance,
                                                        Dfg mean) {
    MultipleScattering m;
    m.reflectance = reflectance;
    m.transmittance = transmittance;
    m.normalization = INV_PI / max(mean.energy_loss, 1e-9);
    return m;
}

// `view` and `light` are the microfacet lobe's albedos toward each.
FUNCTION real3 multiple_scattering_eval(Options o, MultipleScattering m, Dfg view, Dfg light,
                                        Geometry g) {
    real3 color = m.reflectance;
    if (o.transmission != 0) {
        color = select3(g.transmitted, m.transmittance, color);
    }
    real f = m.normalization * view.energy_loss * light.energy_loss;
    return scaled(color, select(is_lit(o, g), f, 0.0));
}

// Of its reflection.
FUNCTION real3 multiple_scattering_albedo(MultipleScattering m, Dfg view) {
    return scaled(m.reflectance, view.energy_loss);
}
