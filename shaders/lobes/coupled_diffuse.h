// Diffuse reflection of what a rough dielectric lets in from both directions. Kelemen and
// Szirmay-Kalos 2001, "A Microfacet Based Coupled Specular-Matte BRDF Model".
#pragma once

#include "lobes/lobe.h"
#include "terms/ggx_albedo.h"

STRUCT(CoupledDiffuse) {
    real3 color;
    real f0; // these three are the dielectric's
    real f90;
    real multiple_fresnel;
    real normalization;
};

// 1 less all that the dielectric reflects, from its microfacet lobe's albedo.
FUNCTION real dielectric_transmittance(CoupledDiffuse d, Dfg dfg) {
    real with_loss = (1.0 - d.f0) + (d.f0 - d.multiple_fresnel) * dfg.energy_loss;
    return max(with_loss - (d.f90 - d.f0) * dfg.bias, 0.0);
}

FUNCTION CoupledDiffuse coupled_diffuse_prepare(real3 color, real f0, real f90,
                                                real multiple_fresnel, Dfg mean) {
    CoupledDiffuse d;
    d.color = color;
    d.f0 = f0;
    d.f90 = f90;
    d.multiple_fresnel = multiple_fresnel;
    d.normalization = real(1.0);
    d.normalization = INV_PI / max(dielectric_transmittance(d, mean), 1e-4);
    return d;
}

// Without its colour, and on either side.
FUNCTION real coupled_diffuse_eval(CoupledDiffuse d, Dfg view, Dfg light) {
    return d.normalization * dielectric_transmittance(d, view) * dielectric_transmittance(d, light);
}
