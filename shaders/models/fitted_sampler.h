// All but bsdf_eval, for a model that has no formula to sample.
//
// It mixes a cosine lobe, a GGX lobe as wide as pbrpy/models/fitted_sampler.py finds the BRDF to
// be, and a lobe with equal weight at every scale, which bounds the harm of a wrong guess. Light
// that is transmitted has such a mixture of its own, around the direction to which it is found to
// bend.
#pragma once

#include "lobes/thin_transmission.h"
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

// `p` is the probability of the GGX lobe `m`.
FUNCTION LobeSample mixture_sample(Options o, Microfacet m, real p, real3 v, RandomSample u) {
    real3 view = upper_hemisphere(v);
    real sin2 = min(MIN_SCALE2 * exp_minus_one(u.radial * ANY_SCALE_SPAN), 1.0);
    real3 h = select3(u.lobe < ANY_SCALE_PROBABILITY,
                      around_normal(u.azimuth, sqrt(sin2), sqrt(1.0 - sin2)),
                      sample_normal(o, m, view, u));
    LobeSample glossy = reflection_sample(o, v, reflect(negate(view), h), real(LOBE_GLOSSY));
    return select_sample(u.lobe < ANY_SCALE_PROBABILITY + p, glossy, cosine_sample(o, v, u));
}

FUNCTION real mixture_pdf(Options o, Microfacet m, real p, Geometry g) {
    real any_scale = pdf_reflected(INV_PI / (ANY_SCALE_SPAN * (g.sin2_h + MIN_SCALE2)), g);
    return select(g.reflected, ANY_SCALE_PROBABILITY * any_scale, 0.0) + p * microfacet_pdf(o, m, g)
           + (1.0 - ANY_SCALE_PROBABILITY - p) * cosine_pdf(g.reflected, g);
}

// The view from which a thin wall would send light the way that Snell's law does.
FUNCTION real3 unbent_view(Bsdf b, real3 v) {
    real3 across = scaled(real3(v.x, v.y, 0.0), select(v.z < 0.0, b.ior, 1.0 / b.ior));
    real height = sqrt(max(1.0 - dot(across, across), min(square(v.z), 0.01)));
    return normalize(real3(across.x, across.y, select(v.z < 0.0, -height, height)));
}

FUNCTION real transmitted_probability(Bsdf b) { return 0.0625 + 0.625 * b.transmitted_share; }

FUNCTION LobeSample transmitted_sample(Options o, Bsdf b, real3 v, RandomSample u) {
    Microfacet m = microfacet_prepare(b.transmitted_roughness);
    LobeSample s = mixture_sample(o, m, transmitted_probability(b), unbent_view(b, v), u);
    s.eta = select(v.z < 0.0, 1.0 / b.ior, b.ior);
    return thin_transmission_sample(s);
}

FUNCTION real transmitted_pdf(Options o, Bsdf b, Geometry g) {
    Frame local = frame_around(real3(0.0, 0.0, 1.0));
    Geometry mirrored = geometry_of(o, local, unbent_view(b, g.v), flip_z(g.l));
    mirrored.reflected = g.transmitted;
    Microfacet m = microfacet_prepare(b.transmitted_roughness);
    return mixture_pdf(o, m, transmitted_probability(b), mirrored);
}

// With transmission, half of the samples go to each side.
FUNCTION LobeSample bsdf_sample(Options o, Bsdf b, View v, Probabilities p, RandomSample u) {
    if (o.transmission != 0) {
        mask crosses = u.lobe >= 0.5;
        u.lobe = 2.0 * u.lobe - select(crosses, 1.0, 0.0);
        return select_sample(crosses, transmitted_sample(o, b, v, u),
                             mixture_sample(o, specular_lobe(o, b), p, v, u));
    } else {
        return mixture_sample(o, specular_lobe(o, b), p, v, u);
    }
}

FUNCTION real bsdf_pdf(Options o, Bsdf b, Probabilities p, Geometry g) {
    real pdf = mixture_pdf(o, specular_lobe(o, b), p, g);
    if (o.transmission != 0) {
        pdf = 0.5 * (pdf + transmitted_pdf(o, b, g));
    }
    return pdf;
}

FUNCTION Bsdf regularize(Options o, Bsdf b, real min_alpha, real light_alpha) { return b; }

FUNCTION Albedos lobe_albedos(Options o, Bsdf b, View v) {
    return base_albedos(b.base_color, grey(0.0));
}

FUNCTION real3 fresnel_at(Options o, Bsdf b, real cosine) { return grey(0.0); }
