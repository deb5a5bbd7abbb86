// OpenPBR's translucent base where it is no thin wall: glass that refracts, and can be seen from
// inside. A render clears the `two_sided` option, and bends a thin wall's light instead.
#pragma once

#include "lobes/glass.h"
#include "models/openpbr/base.h"

// Cauchy's formula at the Fraunhofer lines C, d and F, which stand for red, green and blue.
FUNCTION real3 cauchy_ior(real ior, real inverse_abbe) {
    real3 contrast =
        max3(add_scaled(grey(1.0), real3(-0.300792, 0.0, 0.699208), inverse_abbe), grey(0.0));
    real3 n = max3(add_scaled(grey(1.0), contrast, ior - 1.0), grey(1e-3));
    return real3(n.x, ior, n.z);
}

// A coat's two faces together bend light as much as the bare base does.
FUNCTION real bending_root_f0(Parameters p) {
    return modulated_root_f0(p.specular_ior, p.specular_weight);
}

FUNCTION GlassFresnel tinted_fresnel(real3 at_0, real3 at_1, real3 tint) {
    GlassFresnel f = lossless_fresnel(at_0, at_1);
    f.reflected_0 = times(at_0, tint);
    f.reflected_1 = times(at_1, tint);
    return f;
}

STRUCT(Solid) {
    Glass glass;
    mask is_covered; // so that it does not reflect as its own index would
};

FUNCTION Solid solid_prepare(Options o, Parameters p, Base b) {
    real root_f0 = bending_root_f0(p);
    real3 ior = grey(ior_of(root_f0));
    if (o.dispersion != 0) {
        ior = cauchy_ior(ior.y,
                         p.transmission_dispersion_scale / p.transmission_dispersion_abbe_number);
    }
    Solid solid;
    solid.is_covered = p.coat_weight > 0.0;
    real3 at_0 = grey(0.0);
    real3 at_1 = grey(1.0);
    if (o.clearcoat != 0) {
        // For the multiple scattering, the bare curve is moved until it has the right mean.
        real bare = hemispherical_fresnel(root_f0);
        real3 mean = grey(hemispherical_fresnel(b.root_f0));
        at_0 = select3(solid.is_covered,
                       max3(scaled(minus(mean, grey(bare)), 1.0 / (1.0 - bare)), at_0), at_0);
        at_1 = select3(solid.is_covered, min3(scaled(mean, 1.0 / max(bare, 1e-9)), at_1), at_1);
    }
    solid.glass =
        glass_prepare(o, b.lobe, ior, b.transmission_color, tinted_fresnel(at_0, at_1, b.tint));
    return solid;
}

// The single scattering at a microfacet whose cosine in the thinner medium is `cosine`. Only a
// reflection from outside is tinted.
FUNCTION Dielectric solid_facet(Options o, Solid solid, Base b, real3 v, real cosine) {
    real3 at_0 = grey(0.0);
    real3 at_1 = grey(1.0);
    if (o.clearcoat != 0) {
        real3 f = grey(f_dielectric(max(cosine, MIN_COSINE), max(b.ior, 1.0 / b.ior)).reflected);
        at_0 = select3(solid.is_covered, f, at_0);
        at_1 = select3(solid.is_covered, f, at_1);
    }
    Dielectric d = solid.glass.single;
    d.fresnel = tinted_fresnel(at_0, at_1, select3(v.z < 0.0, grey(1.0), b.tint));
    return d;
}

FUNCTION real3 solid_single_eval(Options o, Solid solid, Base b, Geometry g) {
    real cosine = dielectric_cosine(solid.glass.single, g);
    return dielectric_eval(o, solid_facet(o, solid, b, g.v, cosine), g);
}

FUNCTION real3 solid_facet_albedo(Options o, Solid solid, Base b, real3 v, real3 h) {
    real cosine = clamp01(dot(upper_hemisphere(v), h));
    cosine = thinner_cosine(media_of(solid.glass.single.ior.y, v.z), cosine);
    return dielectric_facet_albedo(o, solid_facet(o, solid, b, v, cosine), v, h);
}

// For sampling, which must find every direction that either side or any cover reflects into.
FUNCTION Glass sampled_glass(Solid solid) {
    Glass glass = solid.glass;
    GlassFresnel f = glass.single.fresnel;
    real3 at_1 = max3(complement(f.transmitted_1), grey(0.25));
    glass.single.fresnel = lossless_fresnel(complement(f.transmitted_0), at_1);
    return glass;
}
