// OpenPBR's coat: a dielectric that reflects, absorbs, and darkens and roughens the base.
#pragma once

#include "lobes/coat.h"
#include "models/openpbr/base.h"

// The base's index relative to what lies on it. A ratio below 1 is inverted, because light that has
// come through the coat is never totally reflected.
FUNCTION real ior_under_coat(Parameters p) {
    real ratio = max(p.specular_ior, p.coat_ior) / min(p.specular_ior, p.coat_ior);
    return mix(p.specular_ior, ratio, p.coat_weight);
}

FUNCTION real roughness_under_coat(Parameters p) {
    real variance = square(square(p.specular_roughness)) + 2.0 * square(square(p.coat_roughness));
    return mix(p.specular_roughness, sqrt(sqrt(min(variance, 1.0))), p.coat_weight);
}

STRUCT(Coating) {
    Coat coat; // its weight and its frame
    Microfacet lobe;
    real ior;
    real root_f0;
    real inverse_ior2;
    FacetCosine cosine_fit;
    real3 depth;    // optical, of one crossing at normal incidence
    real clearness; // its mean colour, to choose lobes by
    real darkening;
    real3 base_absorptance;
    real rough_return; // what it reflects back onto a rough base, times that base's roughness
    real base_smoothness;
};

FUNCTION Coating coating_prepare(Options o, Parameters p, Base base) {
    Coating c;
    c.coat = coat_prepare(p.coat_weight, p.coat_roughness);
    c.lobe =
        microsurface(o, p.coat_roughness, p.coat_roughness_anisotropy, p.geometry_coat_tangent);
    c.ior = p.coat_ior;
    c.inverse_ior2 = 1.0 / square(c.ior);
    c.root_f0 = root_f0_of(c.ior);
    c.cosine_fit = facet_cosine_prepare(o, c.lobe, c.root_f0);
    c.depth = grey(0.0);
    if (o.clearcoat != 0 && any(min_component(p.coat_color) < 1.0)) {
        c.depth = scaled(optical_depth(p.coat_color), 0.5);
    }
    c.clearness = max(channel_sum(p.coat_color) / 3.0, 0.01);
    c.darkening = p.coat_weight * p.coat_darkening;
    c.base_absorptance = max3(complement(base_reflectance(o, base)), grey(0.0));
    c.base_smoothness = (1.0 - p.specular_roughness) * mix(square(base.root_f0), 1.0, base.metal);
    real escaping = (1.0 - hemispherical_fresnel(c.root_f0)) * min(c.inverse_ior2, 1.0);
    c.rough_return = (1.0 - escaping) * (1.0 - c.base_smoothness);
    return c;
}

// `normal` is a unit vector in the base's frame.
FUNCTION Coating with_normal(Coating c, real3 normal) {
    c.coat.frame = frame_along(normal, real3(1.0, 0.0, 0.0));
    return c;
}

// The length of a path through the coat, over its thickness.
FUNCTION real coat_path(Coating c, real cosine) {
    return inversesqrt(inner_cosine2(cosine, c.inverse_ior2));
}

FUNCTION real coat_path_toward(Options o, Coating c, real3 d) {
    return coat_path(c, abs_cos_theta(to_coat(o, c.coat, d)));
}

STRUCT(CoatView) {
    real weight;
    real fresnel; // the mean
    real albedo;  // with the weight
    real3 darkening;
};

FUNCTION CoatView coat_view(Options o, Coating c, real3 v) {
    FacetView facets = facet_view(o, c.lobe, to_coat(o, c.coat, v));
    real cosine = facet_cosine(o, c.lobe, c.cosine_fit, facets);
    CoatView view;
    view.weight = c.coat.weight;
    view.fresnel = mean_dielectric_fresnel(o, c.lobe, facets, cosine, c.ior);
    view.albedo = c.coat.weight * (1.0 - facets.energy_loss) * view.fresnel;
    // (1 - K) / (1 - E K), where K is the share of the base's light that the coat sends back.
    real returned = c.rough_return + c.base_smoothness * view.fresnel;
    real escaping = max(1.0 - returned, 1e-4);
    real3 left = over(grey(escaping), add_scaled(grey(escaping), c.base_absorptance, returned));
    view.darkening = mix3(grey(1.0), left, c.darkening);
    return view;
}

// What is left of the base's light after a path of this length, with the bare part's.
FUNCTION real3 through_coat(Coating c, CoatView view, real path) {
    real3 left = grey(1.0);
    if (any(max_component(c.depth) > 0.0)) {
        left = transmittance_of(scaled(c.depth, path));
    }
    return add_scaled(grey(1.0 - c.coat.weight), left, c.coat.weight - view.albedo);
}

// With the weight. Below an index of 1 it makes up for the error in its albedo, as base_fresnel
// does.
FUNCTION real coating_fresnel(Options o, Coating c, CoatView view, real cosine) {
    real f = f_dielectric(cosine, c.ior).reflected;
    if (o.extreme_ior != 0) {
        f = mix(f, view.fresnel,
                select(c.ior < 1.0, 1.0 - channel_sum(c.base_absorptance) / 3.0, 0.0));
    }
    return view.weight * f;
}

// A tilted coat reflects on whichever side the view is, and what it would send into the base comes
// back out as the mirror image. So it loses nothing.
FUNCTION Geometry tilted_geometry(Options o, Coating c, real3 v, real3 l) {
    Frame frame = c.coat.frame;
    frame.n = select3(dot(frame.n, v) < 0.0, negate(frame.n), frame.n);
    return geometry_of(o, frame, v, l);
}

FUNCTION real coat_reflection(Options o, Coating c, CoatView view, Geometry g) {
    return coating_fresnel(o, c, view, g.v_dot_h) * microfacet_eval(o, c.lobe, g);
}

FUNCTION real coating_eval(Options o, Coating c, CoatView view, Geometry base) {
    if (o.coat_normal != 0) {
        Geometry direct = tilted_geometry(o, c, base.v, base.l);
        Geometry mirrored = tilted_geometry(o, c, base.v, flip_z(base.l));
        real light = coat_reflection(o, c, view, direct) * direct.n_dot_l
                     + coat_reflection(o, c, view, mirrored) * mirrored.n_dot_l;
        // The caller multiplies by the base's cosine.
        return select(base.reflected, light / base.n_dot_l, 0.0);
    } else {
        return coat_reflection(o, c, view, base);
    }
}

// Samples the coat where it is `chosen` and the lobe beneath it elsewhere, for the price of one.
FUNCTION LobeSample coating_sample(Options o, Coating c, mask chosen, Microfacet m, real3 v,
                                   RandomSample u) {
    m.alpha_x = select(chosen, c.lobe.alpha_x, m.alpha_x);
    m.alpha_y = select(chosen, c.lobe.alpha_y, m.alpha_y);
    m.axis = select3(chosen, c.lobe.axis, m.axis);
    if (o.coat_normal != 0) {
        real3 seen = select3(chosen, to_local(c.coat.frame, v), v);
        real3 l = sample_reflection(o, m, seen, u);
        real3 turned = to_world(c.coat.frame, real3(l.x, l.y, select(seen.z < 0.0, -l.z, l.z)));
        l = select3(chosen, select3(l.z > 0.0, upper_hemisphere(turned), grey(0.0)), l);
        return reflection_sample(o, v, l, real(LOBE_GLOSSY));
    } else {
        return microfacet_sample(o, m, v, u);
    }
}

FUNCTION real coating_pdf(Options o, Coating c, Geometry base) {
    if (o.coat_normal != 0) {
        real pdf = microfacet_pdf(o, c.lobe, tilted_geometry(o, c, base.v, base.l))
                   + microfacet_pdf(o, c.lobe, tilted_geometry(o, c, base.v, flip_z(base.l)));
        return select(base.reflected, pdf, 0.0);
    } else {
        return microfacet_pdf(o, c.lobe, base);
    }
}
