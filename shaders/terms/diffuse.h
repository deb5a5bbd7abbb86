// Diffuse BRDFs. Each takes the perceptual roughness.
#pragma once

#include "math/geometry.h"
#include "terms/fresnel.h"

FUNCTION real3 diffuse_lambert(real3 color) { return scaled(color, INV_PI); }

FUNCTION real retroreflection(Geometry g, real roughness, real bias) {
    real f90 = bias + 2.0 * roughness * square(g.v_dot_h);
    return mix(1.0, f90, schlick_weight(g.n_dot_v)) * mix(1.0, f90, schlick_weight(g.n_dot_l));
}

// Burley 2012, "Physically Based Shading at Disney", section 5.3.
FUNCTION real3 diffuse_burley(real3 color, real roughness, Geometry g) {
    return scaled(diffuse_lambert(color), retroreflection(g, roughness, real(0.5)));
}

// Lagarde and de Rousiers 2014, "Moving Frostbite to Physically Based Rendering", listing 1.
FUNCTION real3 diffuse_frostbite(real3 color, real roughness, Geometry g) {
    real weight = retroreflection(g, roughness, 0.5 * roughness) * mix(1.0, 1.0 / 1.51, roughness);
    return scaled(diffuse_lambert(color), weight);
}

// sin(theta_v) sin(theta_l) cos(phi_v - phi_l).
FUNCTION real azimuthal_overlap(Geometry g) { return v_dot_l(g) - g.n_dot_v * g.n_dot_l; }

// Oren and Nayar 1994, "Generalization of Lambert's Reflectance Model": the qualitative model.
FUNCTION real3 diffuse_oren_nayar(real3 color, real roughness, Geometry g) {
    real sigma2 = square(0.5 * PI * roughness);
    real a = 1.0 - 0.5 * sigma2 / (sigma2 + 0.33);
    real b = 0.45 * sigma2 / (sigma2 + 0.09);
    real backscatter = max(azimuthal_overlap(g), 0.0) / max(g.n_dot_v, g.n_dot_l);
    return scaled(diffuse_lambert(color), a + b * backscatter);
}

#define EON_K1 (0.5 - 2.0 / (3.0 * PI))
#define EON_K2 (2.0 / 3.0 - 28.0 / (15.0 * PI))

// What single scattering loses toward one direction, 1 - E, without its factor A r.
FUNCTION real eon_loss(real cosine) {
    real s = sqrt(sine_squared(cosine));
    real cubic = cosine * (1.0 + s + s * s) / (1.0 + s);
    real g = s * (arccos(min(cosine, 1.0)) - s * cosine + 2.0 / 3.0 * (cubic - 1.0));
    return max(EON_K1 - INV_PI * g, 0.0);
}

// Portsmouth, Kutz and Hill 2024, "EON: A Practical Energy-Preserving Rough Diffuse BRDF". Its two
// parts, single and multiple scattering, are given as multiples of Lambert's BRDF.
FUNCTION real eon_single(real roughness, Geometry g) {
    real s = azimuthal_overlap(g);
    real q = select(s > 0.0, s / max(g.n_dot_v, g.n_dot_l), s);
    return max(1.0 + roughness * q, 0.0) / (1.0 + EON_K1 * roughness);
}

FUNCTION real eon_loss_factor(real roughness) { return roughness / (1.0 + EON_K1 * roughness); }

// `lost` is 1 - E toward the view.
FUNCTION real eon_multiple(real lost, Geometry g) {
    return lost * eon_loss(g.n_dot_l) * (1.0 / (EON_K1 - EON_K2));
}

// What the later bounces leave of the multiple scattering.
FUNCTION real3 eon_bounced(real3 color, real roughness) {
    real mean_loss = eon_loss_factor(roughness) * (EON_K1 - EON_K2);
    return over(scaled(color, 1.0 - mean_loss), complement(scaled(color, mean_loss)));
}

FUNCTION real3 diffuse_eon(real3 color, real roughness, Geometry g) {
    real multiple = eon_multiple(eon_loss_factor(roughness) * eon_loss(g.n_dot_v), g);
    return times(diffuse_lambert(color), add_scaled(grey(eon_single(roughness, g)),
                                                    eon_bounced(color, roughness), multiple));
}
