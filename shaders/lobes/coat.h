// An isotropic GGX reflection that may have a normal of its own: KHR_materials_clearcoat. The model
// multiplies by coat_fresnel, at the angle that its layering takes.
#pragma once

#include "lobes/microfacet_reflection.h"
#include "terms/fresnel.h"

#define COAT_F0 0.04

STRUCT(Coat) {
    real weight;
    real roughness;
    real alpha;
    Frame frame; // within the base's
    GgxAlbedo albedo;
};

FUNCTION Coat coat_prepare(real weight, real roughness) {
    Coat c;
    c.weight = weight;
    c.roughness = roughness;
    c.alpha = alpha_of(roughness);
    c.frame = frame_around(real3(0.0, 0.0, 1.0));
    c.albedo = ggx_albedo_prepare(c.alpha);
    return c;
}

FUNCTION real coat_fresnel(Coat c, real cosine) {
    return c.weight * mix(COAT_F0, 1.0, schlick_weight(cosine));
}

FUNCTION real3 to_coat(Options o, Coat c, real3 d) {
    if (o.coat_normal != 0) {
        return to_local(c.frame, d);
    } else {
        return d;
    }
}

FUNCTION Geometry coat_geometry(Options o, Coat c, Geometry g) {
    if (o.coat_normal != 0) {
        return geometry_of(o, c.frame, g.v, g.l);
    } else {
        return g;
    }
}

FUNCTION real coat_eval(Options o, Coat c, Geometry base) {
    Geometry g = coat_geometry(o, c, base);
    real f = d_ggx(square(g.n_dot_h), g.sin2_h, c.alpha)
             * v_smith_correlated(g.n_dot_v, g.n_dot_l, projected_area_ggx(g.n_dot_v, c.alpha),
                                  projected_area_ggx(g.n_dot_l, c.alpha));
    if (o.coat_normal != 0) {
        // The caller multiplies by the base's cosine.
        f = select(g.reflected, f * g.n_dot_l / base.n_dot_l, 0.0);
    }
    return select(base.reflected, f, 0.0);
}

// Samples the coat where it is `chosen` and the lobe beneath it elsewhere, for the price of one.
FUNCTION LobeSample coat_sample(Options o, Coat c, mask chosen, Microfacet m, real3 v,
                                RandomSample u) {
    m.alpha_x = select(chosen, c.alpha, m.alpha_x);
    m.alpha_y = select(chosen, c.alpha, m.alpha_y);
    real3 view = v;
    if (o.coat_normal != 0) {
        view = select3(chosen, to_local(c.frame, v), v);
    }
    real3 l = sample_reflection(o, m, view, u);
    if (o.coat_normal != 0) {
        l = select3(chosen, to_world(c.frame, l), l);
    }
    return reflection_sample(o, v, l, real(LOBE_GLOSSY));
}

FUNCTION real coat_pdf(Options o, Coat c, Geometry base) {
    Geometry g = coat_geometry(o, c, base);
    real d = d_ggx(square(g.n_dot_h), g.sin2_h, c.alpha);
    real pdf = pdf_visible(d, g.n_dot_v, projected_area_ggx(g.n_dot_v, c.alpha));
    return select(base.reflected, pdf, 0.0);
}

FUNCTION Dfg coat_albedo(Options o, Coat c, real3 v) {
    return ggx_albedo(c.albedo, abs_cos_theta(to_coat(o, c, v)));
}
