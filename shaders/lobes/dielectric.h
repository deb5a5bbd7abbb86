// Single scattering at the rough boundary of a clear solid, seen from either side: each microfacet
// reflects or refracts. With the `dispersion` option each channel has its own index.
#pragma once

#include "lobes/microfacet_transmission.h"
#include "terms/fresnel.h"

// What a microfacet reflects and transmits where the curve that the `fresnel` option names is 0,
// and where it is 1. The curve is the exact reflectance or Schlick's weight, at the cosine in the
// thinner medium. Past the critical angle all is reflected, whatever these are.
STRUCT(GlassFresnel) {
    real3 reflected_0;
    real3 reflected_1;
    real3 transmitted_0;
    real3 transmitted_1;
};

FUNCTION GlassFresnel lossless_fresnel(real3 reflected_0, real3 reflected_1) {
    GlassFresnel f;
    f.reflected_0 = reflected_0;
    f.reflected_1 = reflected_1;
    f.transmitted_0 = complement(reflected_0);
    f.transmitted_1 = complement(reflected_1);
    return f;
}

STRUCT(Dielectric) {
    Microfacet facets;
    real3 ior;   // below the surface over above it; without dispersion only y counts
    real3 color; // of transmitted light
    GlassFresnel fresnel;
};

FUNCTION Dielectric dielectric_prepare(Microfacet m, real3 ior, real3 color, GlassFresnel fresnel) {
    Dielectric d;
    d.facets = resolvable_microfacet(m, ior.y);
    d.ior = ior;
    d.color = color;
    d.fresnel = fresnel;
    return d;
}

// From the cosine on the eye's side. It is 0 past the critical angle.
FUNCTION real thinner_cosine(Media media, real cosine) {
    real beyond = sqrt(clamp01(refracted_cosine2(cosine, media.eta)));
    return select(media.eta < 1.0, beyond, cosine);
}

// What one microfacet does with light.
STRUCT(FacetSplit) {
    real3 reflected;
    real3 transmitted;
};

FUNCTION FacetSplit facet_split(Options o, Dielectric d, Media media, real thinner) {
    FresnelSplit curve;
    if (o.fresnel == FRESNEL_EXACT) {
        curve = f_dielectric(max(thinner, MIN_COSINE), media.ratio);
    } else {
        curve.reflected = schlick_weight(thinner);
        curve.transmitted = 1.0 - curve.reflected;
    }
    GlassFresnel f = d.fresnel;
    real3 reflected =
        add_scaled(scaled(f.reflected_0, curve.transmitted), f.reflected_1, curve.reflected);
    real3 transmitted =
        add_scaled(scaled(f.transmitted_0, curve.transmitted), f.transmitted_1, curve.reflected);
    FacetSplit split;
    split.reflected = select3(thinner > 0.0, reflected, grey(1.0));
    split.transmitted = select3(thinner > 0.0, times(transmitted, d.color), grey(0.0));
    return split;
}

// How often a microfacet is sampled for this `part` of its split.
FUNCTION real split_probability(FacetSplit split, real3 part) {
    return channel_sum(part) / max(channel_sum(plus(split.reflected, split.transmitted)), TINY);
}

// The cosine in the thinner medium, at the microfacet that joins the two directions.
FUNCTION real joining_cosine(Media media, Geometry g, Refraction r) {
    return select(g.transmitted, select(media.eta < 1.0, r.l_dot_h, r.g.v_dot_h),
                  thinner_cosine(media, g.v_dot_h));
}

// For a model that works out the reflectance itself, as under a film.
FUNCTION real dielectric_cosine(Dielectric d, Geometry g) {
    Media media = media_of(d.ior.y, g.v.z);
    return joining_cosine(media, g, refraction_of(g, media.eta));
}

// f in x, y and z, and the pdf in w.
FUNCTION real4 scattering_at_index(Options o, Dielectric d, real ior, Geometry g) {
    Media media = media_of(ior, g.v.z);
    Refraction r = refraction_of(g, media.eta);
    FacetSplit split = facet_split(o, d, media, joining_cosine(media, g, r));
    real3 part = select3(g.reflected, split.reflected, split.transmitted);
    real gain = select(g.reflected, 1.0, r.gain);
    real visibility = select(g.reflected, visibility_term(o, d.facets, g),
                             refraction_visibility(o, d.facets, g, media));
    g.h = select3(g.transmitted, r.g.h, g.h);
    g.n_dot_h = select(g.transmitted, r.g.n_dot_h, g.n_dot_h);
    g.sin2_h = select(g.transmitted, r.g.sin2_h, g.sin2_h);
    g.v_dot_h = select(g.transmitted, r.g.v_dot_h, g.v_dot_h);
    // A zero vector has no projected area, and 0 times its infinite visibility would be NaN.
    mask lit = either(g.reflected, g.transmitted);
    real3 f = scaled(part, select(lit, gain * visibility * distribution_term(o, d.facets, g), 0.0));
    real pdf = split_probability(split, part) * gain * pdf_reflection(o, d.facets, g);
    return real4(f.x, f.y, f.z, select(lit, pdf, 0.0));
}

FUNCTION real4 dielectric_scattering(Options o, Dielectric d, Geometry g) {
    real4 green = scattering_at_index(o, d, d.ior.y, g);
    if (o.dispersion != 0) {
        real4 red = scattering_at_index(o, d, d.ior.x, g);
        real4 blue = scattering_at_index(o, d, d.ior.z, g);
        return real4(red.x, green.y, blue.z, (red.w + green.w + blue.w) / 3.0);
    } else {
        return green;
    }
}

FUNCTION real3 dielectric_eval(Options o, Dielectric d, Geometry g) {
    return xyz_of(dielectric_scattering(o, d, g));
}

FUNCTION real dielectric_pdf(Options o, Dielectric d, Geometry g) {
    return dielectric_scattering(o, d, g).w;
}

// Draws a microfacet, and then whether it reflects. `u.lobe` is spread over [0, 1).
FUNCTION LobeSample dielectric_sample(Options o, Dielectric d, real3 v, RandomSample u) {
    real ior = d.ior.y;
    if (o.dispersion != 0) {
        real channel = min(floor(3.0 * u.lobe), 2.0);
        real dispersed = select(channel < 0.5, d.ior.x, select(channel < 1.5, d.ior.y, d.ior.z));
        u.lobe = select(abs(d.ior.z - d.ior.x) > 0.0, 3.0 * u.lobe - channel, u.lobe);
        ior = dispersed;
    }
    Media media = media_of(ior, v.z);
    real3 view = upper_hemisphere(v);
    real3 h = sample_normal(o, d.facets, view, u);
    FacetSplit split = facet_split(o, d, media, thinner_cosine(media, clamp01(dot(view, h))));
    return select_sample(u.lobe < split_probability(split, split.reflected),
                         reflection_sample(o, v, reflect(negate(view), h), real(LOBE_GLOSSY)),
                         refraction_sample(o, v, h, media.eta));
}

FUNCTION real3 facet_albedo_at_index(Options o, Dielectric d, real ior, real3 v, real3 h) {
    Media media = media_of(ior, v.z);
    Geometry g = geometry_at(upper_hemisphere(v), h);
    FacetSplit split = facet_split(o, d, media, thinner_cosine(media, g.v_dot_h));
    real reflected = select(g.reflected, visibility_term(o, d.facets, g) * g.n_dot_l, 0.0);
    g.l = refracted_direction(g.v, h, media.eta);
    g.n_dot_l = abs_cos_theta(g.l);
    real transmitted =
        select(g.l.z < 0.0, refraction_visibility(o, d.facets, g, media) * g.n_dot_l, 0.0);
    return scaled(add_scaled(scaled(split.reflected, reflected), split.transmitted, transmitted),
                  distribution_term(o, d.facets, g) / max(pdf_reflection(o, d.facets, g), TINY));
}

// The albedo is the mean of this over the normals that sample_normal draws.
FUNCTION real3 dielectric_facet_albedo(Options o, Dielectric d, real3 v, real3 h) {
    real3 albedo = facet_albedo_at_index(o, d, d.ior.y, v, h);
    if (o.dispersion != 0) {
        albedo.x = facet_albedo_at_index(o, d, d.ior.x, v, h).x;
        albedo.z = facet_albedo_at_index(o, d, d.ior.z, v, h).z;
    }
    return albedo;
}
