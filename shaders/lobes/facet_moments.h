// Means over the microfacets that a direction sees reflect, from fits that buildtools/film_fits.py
// makes. With them, a Fresnel term that is quadratic in v.h has a known albedo.
#pragma once

#include "lobes/microfacet_reflection.h"
#include "terms/film_fits.h"
#include "terms/fresnel.h"

// The means, or the values at one facet, of the functions that make up such a term.
STRUCT(FacetMoments) {
    real one;
    real schlick;
    real grazing; // (1 - v.h)^2
    real head_on; // (v.h)^2
};

FUNCTION FacetMoments moments_of(real one, real schlick, real grazing, real head_on) {
    FacetMoments m;
    m.one = one;
    m.schlick = schlick;
    m.grazing = one * grazing;
    m.head_on = one * head_on;
    return m;
}

FUNCTION FacetMoments moments_at(real cosine) {
    return moments_of(real(1.0), schlick_weight(cosine), square(1.0 - cosine), square(cosine));
}

FUNCTION real aspect_of(Microfacet m) { return m.alpha_y / m.alpha_x; }

FUNCTION MomentFit facet_moments_prepare(Microfacet m) {
    return moment_fit_prepare(m.albedo.alpha, aspect_of(m));
}

// Their albedos toward `d`, within 0.013. `dfg` is the lobe's own.
FUNCTION FacetMoments facet_moments(Options o, Microfacet m, MomentFit fit, real3 d, Dfg dfg) {
    real mu = abs_cos_theta(d);
    real seen = m.albedo.alpha;
    if (o.anisotropy != 0) {
        seen = sqrt(seen_alpha2(m.anisotropic, to_axis(m.axis, d).x, mu));
    }
    real x = mu / (mu + seen);
    return moments_of(1.0 - dfg.energy_loss, dfg.bias,
                      square(1.0 - mu) + seen * moment_fit_grazing(fit, x, seen, mu),
                      square(mu) + seen * moment_fit_head_on(fit, x, seen, mu));
}

// Over all directions, weighted by the cosine. `mean` is the lobe's own.
FUNCTION FacetMoments mean_facet_moments(Microfacet m, Dfg mean) {
    return moments_of(1.0 - mean.energy_loss, mean.bias,
                      mean_grazing_fit(m.albedo.alpha, aspect_of(m)),
                      mean_head_on_fit(m.albedo.alpha, aspect_of(m)));
}
