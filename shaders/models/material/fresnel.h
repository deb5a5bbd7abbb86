// The Fresnel term of a Material's base: a mix of dielectric and metal, under a thin film.
#pragma once

#include "terms/thin_film.h"

STRUCT(BaseFresnel) {
    real3 dielectric_f0;
    real dielectric_f90;
    real3 metal_f0;
    real metallic;
    real3 f0; // of the two together
    real f90;
    real grey_f0; // these two decide how much light the dielectric lets in
    real grey_f90;
    real film_weight;
    real film_peak;
    Film film;
    FilmBase on_dielectric;
    FilmBase on_metal;
};

FUNCTION BaseFresnel base_fresnel_prepare(Options o, Parameters p, real metallic, real specular) {
    BaseFresnel f;
    // An ior of 0, which glTF reads as infinite, gives 1 here too.
    real3 tinted = min3(scaled(p.specular_color, f0_from_ior(p.ior)), grey(1.0));
    f.dielectric_f0 = scaled(tinted, specular);
    f.dielectric_f90 = specular;
    f.metal_f0 = p.base_color;
    f.metallic = metallic;
    f.f0 = mix3(f.dielectric_f0, p.base_color, metallic);
    f.f90 = mix(specular, 1.0, metallic);
    f.grey_f0 = max_component(f.dielectric_f0);
    f.grey_f90 = specular;
    f.film_weight = select(p.iridescence_thickness > 0.0, p.iridescence, 0.0);
    if (o.iridescence != 0) {
        f.film = film_prepare(p.iridescence_ior, p.iridescence_thickness);
        f.on_dielectric = film_base(f.dielectric_f0, p.iridescence_ior);
        f.on_metal = film_base(f.metal_f0, p.iridescence_ior);
        f.film_peak = film_peak(f.film, f.on_dielectric);
        if (o.layering == LAYERING_GLTF) {
            // For the albedos. There the film's largest channel decides how much light enters.
            f.grey_f0 = mix(f.grey_f0, f.film_peak, f.film_weight);
            f.grey_f90 = mix(f.grey_f90, 1.0, f.film_weight);
        }
    }
    return f;
}

STRUCT(Fresnel) {
    real3 reflected;
    real3 transmitted; // into the dielectric
};

FUNCTION Fresnel schlick_fresnel(BaseFresnel base, real weight) {
    Fresnel f;
    f.reflected = plus(scaled(base.f0, 1.0 - weight), grey(base.f90 * weight));
    f.transmitted = grey(mix(1.0 - base.grey_f0, 1.0 - base.grey_f90, weight));
    return f;
}

STRUCT(FilmFresnel) {
    real3 dielectric;
    real3 metal;
    real3 film; // on the dielectric, at a weight of 1
};

FUNCTION FilmFresnel film_fresnel(BaseFresnel base, real cosine) {
    real weight = schlick_weight(cosine);
    FilmAngle at = film_at(base.film, cosine);
    FilmFresnel f;
    f.dielectric = mix3(base.dielectric_f0, grey(base.dielectric_f90), weight);
    f.metal = mix3(base.metal_f0, grey(1.0), weight);
    f.film = grey(0.0);
    if (any(base.metallic < 1.0)) {
        f.film = f_thin_film(at, base.on_dielectric);
        f.dielectric = mix3(f.dielectric, f.film, base.film_weight);
    }
    if (any(base.metallic > 0.0)) {
        f.metal = mix3(f.metal, f_thin_film(at, base.on_metal), base.film_weight);
    }
    return f;
}
