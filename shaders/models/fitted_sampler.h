// All but bsdf_eval, for a model that has no formula to sample.
//
// It mixes a cosine lobe, a GGX lobe as wide as pbrpy/models/fitted_sampler.py finds the BRDF to
// be, and a lobe with equal weight at every scale, which bounds the harm of a wrong guess.
#pragma once

#include "models/model.h"
#include "terms/fresnel.h"

#define ANY_SCALE_PROBABILITY 0.125
#define MIN_SCALE2 1e-7
#define ANY_SCALE_SPAN 16.11809575095832 // log(1 + 1 / MIN_SCALE2)

#define Bsdf Parameters
#define View real3
#define Probabilities real // the GGX lobe's

FUNCTION Bsdf bsdf_prepare(Options o, Parameters p) { return p; }
FUNCTION View bsdf_view(Options o, Bsdf b, real3 v) { return v; }
FUNCTION Microfacet specular_lobe(Options o, Bsdf b) { return microfacet_prepare(b.roughness); }

FUNCTION Probabilities bsdf_probabilities(Options o, Bsdf b, View v) {
    real share = mix(b.specular_share, 1.0, 0.7 * schlick_weight(min(abs_cos_theta(v), 1.0)));
    return (1.0 - ANY_SCALE_PROBABILITY) * min(share, 0.95);
}

FUNCTION Probabilities constant_probabilities(Options o, Bsdf b, View v) {
    return select(b.specular_share > 0.7, 0.75, 0.5);
}

FUNCTION LobeSample bsdf_sample(Options o, Bsdf b, View v, Probabilities p, RandomSample u) {
    real3 view = upper_hemisphere(v);
    real sin2 = min(MIN_SCALE2 * exp_minus_one(u.radial * ANY_SCALE_SPAN), 1.0);
    real3 h = select3(u.lobe < ANY_SCALE_PROBABILITY,
                      around_normal(u.azimuth, sqrt(sin2), sqrt(1.0 - sin2)),
                      sample_normal(o, specular_lobe(o, b), view, u));
    LobeSample glossy = reflection_sample(o, v, reflect(negate(view), h), real(LOBE_GLOSSY));
    return select_sample(u.lobe < ANY_SCALE_PROBABILITY + p, glossy, cosine_sample(o, v, u));
}

FUNCTION real bsdf_pdf(Options o, Bsdf b, Probabilities p, Geometry g) {
    real any_scale = pdf_reflected(INV_PI / (ANY_SCALE_SPAN * (g.sin2_h + MIN_SCALE2)), g);
    return select(g.reflected, ANY_SCALE_PROBABILITY * any_scale, 0.0)
           + p * microfacet_pdf(o, specular_lobe(o, b), g)
           + (1.0 - ANY_SCALE_PROBABILITY - p) * cosine_pdf(g.reflected, g);
}

FUNCTION Bsdf regularize(Options o, Bsdf b, real min_alpha, real light_alpha) { return b; }

FUNCTION Albedos lobe_albedos(Options o, Bsdf b, View v) {
    return base_albedos(b.base_color, grey(0.0));
}

FUNCTION real3 fresnel_at(Options o, Bsdf b, real cosine) { return grey(0.0); }
