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

FUNCTION GlassFresnel tinted_fresnel(Ramp ramp, real3 tint) {
    GlassFresnel f = lossless_fresnel(ramp.at_0, ramp.at_1);
    f.reflected_0 = times(ramp.at_0, tint);
    f.reflected_1 = times(ramp.at_1, tint);
    return f;
}

STRUCT(Solid) {
    Glass glass;
    real cover; // above 0 under a coat or a film, where it does not reflect as its own index would
};

FUNCTION bool may_be_covered(Options o) { return o.clearcoat != 0 || o.iridescence != 0; }

FUNCTION Ramp if_covered(Options o, Solid solid, Ramp ramp) {
    Ramp bare;
    bare.at_0 = grey(0.0);
    bare.at_1 = grey(1.0);
    if (may_be_covered(o)) {
        bare.at_0 = select3(solid.cover > 0.0, ramp.at_0, bare.at_0);
        bare.at_1 = select3(solid.cover > 0.0, ramp.at_1, bare.at_1);
    }
    return bare;
}

FUNCTION Solid solid_prepare(Options o, Parameters p, Base b) {
    real3 ior = grey(ior_of(b.bending_root_f0));
    if (o.dispersion != 0) {
        ior = cauchy_ior(ior.y,
                         p.transmission_dispersion_scale / p.transmission_dispersion_abbe_number);
    }
    Solid solid;
    solid.cover = p.coat_weight + b.film.weight;
    // This shares the multiple scattering between the sides.
    Ramp ramp = ramp_through(hemispherical_fresnel(b.bending_root_f0),
                             grey(hemispherical_fresnel(b.root_f0)));
    Dielectric d = dielectric_prepare(b.lobe, ior, b.transmission_color,
                                      tinted_fresnel(if_covered(o, solid, ramp), b.tint));
    // As in the rest of the base, the lost light leaves as an isotropic lobe's does.
    solid.glass =
        glass_with_losses(o, d, glass_loss(o, d, MASK_FALSE, real(-1.0), grey(0.0), b.mean_loss),
                          glass_loss(o, d, ior.y > 0.0, real(-1.0), grey(0.0), b.mean_loss));
    return solid;
}

// At a cosine in the thinner medium.
FUNCTION real unsided_fresnel(real cosine, real ior) {
    return f_dielectric(max(cosine, MIN_COSINE), max(ior, 1.0 / ior)).reflected;
}

// A cover changes the energy that single scattering loses. That is known only for a ramp, which is
// made to have the cover's reflectance at this view. The more a lobe loses, the more it follows it.
STRUCT(SolidView) {
    GlassView glass;
    Ramp ramp;
    real ramp_share;
};

FUNCTION SolidView solid_view(Options o, Solid solid, Base b, BaseView base, real3 v) {
    Glass glass = solid.glass;
    real change = unsided_fresnel(base.film_cosine, b.ior) - base.fresnel;
    real3 target = add_scaled(base.mean.dielectric, grey(change), 1.0 - b.film.weight);
    SolidView view;
    view.ramp =
        ramp_through(unsided_fresnel(base.film_cosine, glass.single.ior.y), bounded(target));
    // Light that leaves the solid is masked even where a reflection is not.
    real refracted_loss = select(v.z < 0.0, 1.0, 0.1) * square(b.lobe.roughness);
    view.ramp_share = min(6.0 * (base.dfg.energy_loss + refracted_loss), 1.0);
    glass.single.fresnel = tinted_fresnel(if_covered(o, solid, view.ramp), b.tint);
    view.glass = glass_view(o, glass, v, base.dfg);
    return view;
}

// The cosine in the air, from that in the thinner medium.
FUNCTION real outer_cosine(Solid solid, real cosine) {
    real ior = solid.glass.single.ior.y;
    return select(ior < 1.0, sqrt(max(1.0 - sine_squared(cosine) * square(ior), 0.0)), cosine);
}

// The single scattering at a microfacet whose cosine in the thinner medium is `cosine`. Only a
// reflection from outside is tinted.
FUNCTION Dielectric solid_facet(Options o, Solid solid, Base b, SolidView view, real cosine,
                                Reflectance film) {
    Dielectric d = solid.glass.single;
    Ramp ramp = view.ramp;
    if (may_be_covered(o)) {
        real3 exact = reflectance_of(o, b, unsided_fresnel(cosine, b.ior), cosine, film).dielectric;
        ramp.at_0 = mix3(exact, ramp.at_0, view.ramp_share);
        ramp.at_1 = mix3(exact, ramp.at_1, view.ramp_share);
    }
    d.fresnel = tinted_fresnel(if_covered(o, solid, ramp),
                               select3(view.glass.v.z < 0.0, grey(1.0), b.tint));
    return d;
}

// Bare glass may lose nothing, so under a cover the lost light leaves diffusely.
FUNCTION real3 solid_multiple_eval(Options o, Solid solid, SolidView view, Geometry g) {
    real3 f = grey(0.0);
    if (!may_be_covered(o) || any(solid.cover <= 0.0)) {
        // Only a cover makes the mirror's loss count.
        real3 loss = glass_loss(o, solid.glass.single, is_in_denser(solid.glass, g.l.z), g.n_dot_l,
                                grey(0.0), real(0.0));
        f = restored_light(o, solid.glass, view.glass, g, loss);
    }
    if (may_be_covered(o)) {
        real shape = select(is_lit(o, g), INV_PI, 0.0);
        f = select3(
            solid.cover > 0.0,
            scaled(select3(g.reflected, view.glass.reflected, view.glass.transmitted), shape), f);
    }
    return f;
}

FUNCTION real3 solid_facet_albedo(Options o, Solid solid, Base b, SolidView view, real3 h) {
    real3 v = view.glass.v;
    real cosine = clamp01(dot(upper_hemisphere(v), h));
    cosine = thinner_cosine(media_of(solid.glass.single.ior.y, v.z), cosine);
    Reflectance film = film_reflectance(o, b, outer_cosine(solid, cosine));
    return dielectric_facet_albedo(o, solid_facet(o, solid, b, view, cosine, film), v, h);
}

// For sampling, which must find every direction that either side or any cover scatters into.
FUNCTION Glass sampled_glass(Options o, Solid solid, Base b) {
    Glass glass = solid.glass;
    GlassFresnel f = glass.single.fresnel;
    real3 at_0 = complement(f.transmitted_0);
    real3 at_1 = max3(complement(f.transmitted_1), grey(0.25));
    if (o.iridescence != 0) {
        at_0 = mix3(at_0, grey(b.film.estimate), b.film.weight);
        at_1 = mix3(at_1, grey(0.9), b.film.weight);
    }
    glass.single.fresnel = lossless_fresnel(at_0, at_1);
    return glass;
}
