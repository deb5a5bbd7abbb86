// What a thickness adds to a Material that transmits: it refracts, and can be seen from inside.
// The share of the base that would be a thin wall is lobes/glass.h instead.
//
// All of this needs the `two_sided` option. A render clears that, and bends the thin wall's light
// as a whole solid would.
#pragma once

#include "lobes/glass.h"
#include "models/material/fresnel.h"

STRUCT(Solid) {
    Glass glass;
    real weight; // of the glass in the base
    real thickness;
};

FUNCTION mask is_solid(Parameters p) { return min(p.transmission, p.thickness) > 0.0; }

// Schlick's rise toward grazing fades, so that an index of 1 reflects nothing.
FUNCTION real solid_specular(Parameters p) {
    return p.specular * select(is_solid(p), contrast_fade(p.ior), 1.0);
}

// Nor does it blur, as the thin wall that a render puts in its place would.
FUNCTION real solid_roughness(Options o, Parameters p) {
    if (o.volume != 0 && o.two_sided == 0 && o.layering == LAYERING_BALANCED) {
        real glass = select(is_solid(p), (1.0 - p.metallic) * p.transmission, 0.0);
        return p.roughness * (1.0 - glass * (1.0 - contrast_fade(p.ior)));
    } else {
        return p.roughness;
    }
}

// KHR_materials_dispersion: `dispersion` is 20 over the Abbe number.
FUNCTION real3 dispersed_ior(real ior, real dispersion) {
    real spread = 0.025 * dispersion * (ior - 1.0);
    return real3(max(ior - spread, 1.0), ior, ior + spread);
}

// As on a thin wall, the largest channel of a tinted reflectance decides what passes. What a film
// does not reflect passes in every channel.
FUNCTION GlassFresnel glass_fresnel(Options o, BaseFresnel base, real3 at_0, real3 at_1) {
    GlassFresnel f = lossless_fresnel(at_0, at_1);
    real by_channel = real(0.0);
    if (o.iridescence != 0 && o.layering == LAYERING_BALANCED) {
        by_channel = base.film_weight;
    }
    f.transmitted_0 = mix3(grey(min_component(f.transmitted_0)), f.transmitted_0, by_channel);
    f.transmitted_1 = mix3(grey(min_component(f.transmitted_1)), f.transmitted_1, by_channel);
    return f;
}

FUNCTION real3 filmed_reflectance(BaseFresnel base, real cosine) {
    base.metallic = real(0.0);
    return min3(film_fresnel(base, cosine).dielectric, grey(1.0));
}

FUNCTION Solid solid_prepare(Options o, Parameters p, BaseFresnel base, Microfacet m) {
    real3 f0 = base.dielectric_f0;
    real f90 = base.dielectric_f90;
    if (o.iridescence != 0) {
        // The Schlick's curve that stands in for a film, in sampling and in multiple scattering.
        f0 = select3(base.film_weight > 0.0, filmed_reflectance(base, real(0.85)), f0);
        f90 = mix(f90, 1.0, base.film_weight);
    }
    real3 ior = grey(select(p.ior > 0.0, p.ior, 1e6));
    if (o.dispersion != 0) {
        ior = dispersed_ior(ior.y, p.dispersion);
    }
    Solid solid;
    solid.glass = glass_prepare(o, m, ior, p.base_color, glass_fresnel(o, base, f0, grey(f90)));
    solid.thickness = select(is_solid(p), p.thickness, 0.0);
    solid.weight = select(is_solid(p), (1.0 - p.metallic) * p.transmission, 0.0);
    return solid;
}

// The single scattering, with the true film at a microfacet whose cosine outside is `cosine`.
FUNCTION Dielectric under_film(Options o, Solid solid, BaseFresnel base, real cosine) {
    Dielectric d = solid.glass.single;
    if (o.iridescence != 0) {
        real3 reflectance = filmed_reflectance(base, max(cosine, MIN_COSINE));
        d.fresnel = glass_fresnel(o, base, reflectance, reflectance);
    }
    return d;
}
