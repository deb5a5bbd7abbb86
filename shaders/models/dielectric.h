// The rough boundary of a clear solid. Walter et al. 2007, "Microfacet Models for Refraction
// through Rough Surfaces".
//
// A render clears `two_sided`. It gets the same reflection, and a thin wall's transmission, which
// integrators/shading_point.h bends as a whole solid would.
#pragma once

#include "lobes/dielectric.h"
#include "lobes/thin_transmission.h"
#include "models/model.h"

#define Bsdf Dielectric
#define View real3
#define Probabilities real // in a render, the reflection's

FUNCTION Bsdf bsdf_prepare(Options o, Parameters p) {
    real roughness = p.roughness;
    if (o.two_sided == 0) {
        roughness *= contrast_fade(p.ior);
    }
    return dielectric_prepare(microfacet_prepare(roughness), grey(p.ior), grey(1.0),
                              lossless_fresnel(grey(0.0), grey(1.0)));
}

FUNCTION View bsdf_view(Options o, Bsdf b, real3 v) { return v; }

FUNCTION real3 fresnel_at(Options o, Bsdf b, real cosine) {
    return grey(f_dielectric(cosine, b.ior.y).reflected);
}

FUNCTION Scattering bsdf_eval(Options o, Bsdf b, View v, Geometry g) {
    if (o.two_sided != 0) {
        return scattering(grey(0.0), dielectric_eval(o, b, g));
    } else {
        FresnelSplit f = f_dielectric(g.v_dot_h, b.ior.y);
        return scattering(grey(0.0),
                          grey(f.reflected * microfacet_eval(o, b.facets, g)
                               + f.transmitted * thin_transmission_eval(o, b.facets, g)));
    }
}

FUNCTION Probabilities constant_probabilities(Options o, Bsdf b, View v) { return real(0.375); }

FUNCTION Probabilities bsdf_probabilities(Options o, Bsdf b, View v) {
    return constant_probabilities(o, b, v);
}

FUNCTION LobeSample bsdf_sample(Options o, Bsdf b, View v, Probabilities p, RandomSample u) {
    if (o.two_sided != 0) {
        return dielectric_sample(o, b, v, u);
    } else {
        LobeSample s = microfacet_sample(o, b.facets, v, u);
        return select_sample(u.lobe < p, s, thin_transmission_sample(s));
    }
}

FUNCTION real bsdf_pdf(Options o, Bsdf b, Probabilities p, Geometry g) {
    if (o.two_sided != 0) {
        return dielectric_pdf(o, b, g);
    } else {
        return p * microfacet_pdf(o, b.facets, g)
               + (1.0 - p) * thin_transmission_pdf(o, b.facets, g);
    }
}

// What integrators ask of it. See models/classic.h.

FUNCTION Microfacet specular_lobe(Options o, Bsdf b) { return b.facets; }

FUNCTION int quadrature_count(Options o) { return 0; }
FUNCTION Microfacet quadrature_lobe(Options o, Bsdf b, int part) { return b.facets; }

FUNCTION real3 quadrature_eval(Options o, Bsdf b, View v, Geometry g, int part) {
    return grey(0.0);
}

FUNCTION real3 facet_albedo(Options o, Bsdf b, View v, RandomSample u) {
    return dielectric_facet_albedo(o, b, v, sample_normal(o, b.facets, upper_hemisphere(v), u));
}

FUNCTION Bsdf regularize(Options o, Bsdf b, real min_alpha, real light_alpha) {
    b.facets = microfacet_regularize(b.facets, min_alpha, light_alpha);
    return b;
}

// The exact reflectance is taken at the angle at which the lobe mostly meets the view.
FUNCTION Albedos lobe_albedos(Options o, Bsdf b, View v) {
    real cosine = min(abs_cos_theta(v), 1.0);
    Dfg dfg = microfacet_albedo(o, b.facets, v);
    real escaping = 1.0 - dfg.energy_loss;
    real typical = 1.0 - exp(0.2 * log(clamp(dfg.bias / escaping, 1e-10, 0.999)));
    if (o.masking == MASKING_SMITH_SEPARABLE) {
        // It is the correlated term times 1 - (1 - G1(v)) (1 - G1(l)), here at a fitted l.
        real alpha = b.facets.alpha_y;
        real light = min(cosine * (1.0 - 0.89 * alpha) + 2.72 * alpha / (1.0 + 4.5 * alpha), 1.0);
        escaping *= 1.0
                    - (1.0 - g1_smith(cosine, projected_area_ggx(cosine, alpha)))
                          * (1.0 - g1_smith(light, projected_area_ggx(light, alpha)));
    }
    FresnelSplit f = f_dielectric(typical, b.ior.y);
    Albedos a = base_albedos(grey(0.0), grey(f.reflected * escaping));
    a.transmission = grey(f.transmitted * escaping);
    return a;
}

FUNCTION Microfacet glossy_lobe(Options o, Bsdf b, int lobe) { return b.facets; }

FUNCTION real3 facet_weight(Options o, Bsdf b, View v, int lobe, real cosine) {
    FresnelSplit f = f_dielectric(cosine, b.ior.y);
    return grey(lobe == GLOSSY_TRANSMISSION ? f.transmitted : f.reflected);
}

FUNCTION Scattering broad_eval(Options o, Bsdf b, View v, Geometry g) {
    return scattering(grey(0.0), grey(0.0));
}

FUNCTION real3 ambient_albedo(Options o, Parameters p, Bsdf b, View v) {
    Albedos a = lobe_albedos(o, b, v);
    return plus(a.specular, a.transmission);
}

// Any thickness serves, since nothing is absorbed.
FUNCTION Surface surface_of(Options o, Parameters p) {
    Surface s = opaque_surface(real(1.0));
    s.ior = p.ior;
    s.thickness = real(1.0);
    return s;
}

FUNCTION Frame bsdf_frame(Options o, Bsdf b, real3 n, real3 tangent) {
    return shading_frame(o, n, tangent);
}

FUNCTION real3 emission(Options o, Parameters p, View v) { return grey(0.0); }
FUNCTION Bsdf with_coat_normal(Options o, Bsdf b, real3 normal) { return b; }
FUNCTION Parameters with_min_alpha(Options o, Parameters p, real min_alpha) { return p; }
FUNCTION real least_roughness(Options o, Parameters p) { return real(1.0); }

FUNCTION Parameters at_surface_point(Options o, MaterialSettings settings, Parameters p,
                                     real4 vertex_color) {
    return p;
}
