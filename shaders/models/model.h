// What the models have in common. A model weights and layers lobes, as these types and functions:
//
//   Bsdf           bsdf_prepare: what follows from the Parameters alone
//   View           bsdf_view: what follows from the view too, which is in the local frame
//   Scattering     bsdf_eval
//   Probabilities  bsdf_probabilities: how often to sample each lobe
//                  bsdf_sample and bsdf_pdf, which take them
//
// Integrators ask it for the rest, which models/classic.h and models/quadrature.h list and answer
// for a simple model.
#pragma once

#include "lobes/microfacet_reflection.h"
#include "models/scattering.h"

// The probability of the first of two lobes with these albedos.
FUNCTION real first_probability(real first, real second) {
    return select(second > 0.0, first / (first + second), 1.0);
}

// One half, unless either lobe has nothing.
FUNCTION real even_probability(real probability) {
    return select(probability > 0.0, select(probability < 1.0, 0.5, 1.0), 0.0);
}

// A driver's mix() may subtract the two, and lose a small pdf beside a large one.
FUNCTION real pdf_with_diffuse(real pdf, real probability, Geometry g) {
    return probability * pdf + (1.0 - probability) * cosine_pdf(g.reflected, g);
}

// Each lobe's albedo, as it is seen through the layers above it.
STRUCT(Albedos) {
    real3 specular;
    real3 diffuse;
    real3 multiple_scattering;
    real3 transmission;
    real3 diffuse_transmission;
    real3 sheen;
    real coat;
};

FUNCTION Albedos base_albedos(real3 diffuse, real3 specular) {
    Albedos a;
    a.specular = specular;
    a.diffuse = diffuse;
    a.multiple_scattering = grey(0.0);
    a.transmission = grey(0.0);
    a.diffuse_transmission = grey(0.0);
    a.sheen = grey(0.0);
    a.coat = real(0.0);
    return a;
}

FUNCTION real3 total_albedo(Albedos a) {
    real3 base = plus(plus(a.specular, a.diffuse), plus(a.transmission, a.diffuse_transmission));
    return plus(plus(base, a.multiple_scattering), plus(a.sheen, grey(a.coat)));
}

// The glossy lobes, each of which is GGX's D V times the model's `facet_weight`.
#define GLOSSY_SPECULAR 0
#define GLOSSY_TRANSMISSION 1
#define GLOSSY_COAT 2

STRUCT(MicrofacetTerms) {
    real d;
    real g;
    real3 f;
};

FUNCTION MicrofacetTerms microfacet_terms(Options o, Microfacet m, Geometry g, real3 fresnel) {
    MicrofacetTerms terms;
    terms.d = distribution_term(o, m, g);
    terms.g = visibility_term(o, m, g) / v_unmasked(g.n_dot_v, g.n_dot_l);
    terms.f = fresnel;
    return terms;
}

// What a render needs besides the BSDF. The normals are in the geometry's tangent frame.
STRUCT(Surface) {
    real3 normal;
    real3 coat_normal;
    real diffuse_roughness;
    real sheen_roughness;
    int is_fuzz; // whether the sheen is that of lobes/fuzz.h
    real occlusion;
    real opacity;
    real ior;
    real3 dispersed_ior; // for each channel, with the `dispersion` option
    real thickness;
    real3 absorption; // per unit of length inside a solid
};

FUNCTION Surface opaque_surface(real one) {
    Surface s;
    s.normal = real3(0.0, 0.0, one);
    s.coat_normal = s.normal;
    s.diffuse_roughness = real(0.0);
    s.sheen_roughness = one;
    s.is_fuzz = 0;
    s.occlusion = one;
    s.opacity = one;
    s.ior = one;
    s.dispersed_ior = grey(one);
    s.thickness = real(0.0);
    s.absorption = grey(0.0);
    return s;
}

// Slopes that a mip level averaged away widen the lobe instead. Toksvig 2005, "Mipmapping Normal
// Maps".
FUNCTION real roughened(real roughness, real variance) {
    return min(sqrt(sqrt(square(roughness * roughness) + variance)), 1.0);
}

// The same for an anisotropic lobe, and slopes that vary more in one direction. The matrix of the
// squared alphas grows by twice that of the `covariances`: xx, yy and xy. `variance` is their
// trace.
FUNCTION Microfacet stretched(Microfacet m, real variance, real3 covariances) {
    real3 excess = real3(covariances.x - covariances.y, 2.0 * covariances.z, 0.0);
    excess = scaled(excess, min(variance * inversesqrt(max(dot(excess, excess), TINY)), 1.0));
    excess =
        add_scaled(excess, doubled_angle(m.axis), 0.5 * (square(m.alpha_x) - square(m.alpha_y)));
    real size = length(excess);
    real long2 = 0.5 * (square(m.alpha_x) + square(m.alpha_y)) + variance + size;
    m.alpha_x = sqrt(long2);
    m.alpha_y = sqrt(max(long2 - 2.0 * size, square(m.alpha_y)));
    m.axis = unit_circle(0.25 * INV_PI * arctan2(excess.y, excess.x));
    return m;
}
