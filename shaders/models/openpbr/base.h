// OpenPBR's base substrate: a mix of metal, opaque dielectric and translucent dielectric, which
// share one microsurface.
#pragma once

#include "lobes/dielectric.h"
#include "lobes/facet_mean.h"
#include "lobes/multiple_scattering.h"
#include "lobes/thin_transmission.h"
#include "models/model.h"
#include "models/openpbr/film.h"
#include "models/openpbr/substrate.h"

// The two alphas keep the mean of their squares. `tangent` is in the tangent plane.
FUNCTION Microfacet microsurface(Options o, real roughness, real anisotropy, real3 tangent) {
    Microfacet m = microfacet_prepare(roughness);
    if (o.anisotropy != 0) {
        real ratio = 1.0 - anisotropy;
        real along = square(roughness)
                     * select(anisotropy > 0.0, inversesqrt(0.5 + 0.5 * ratio * ratio), 1.0);
        m.alpha_x = floor_alpha(along);
        m.alpha_y = floor_alpha(along * ratio);
        real length2 = square(tangent.x) + square(tangent.y);
        real3 axis = scaled(real3(tangent.x, tangent.y, 0.0), inversesqrt(max(length2, 1e-20)));
        m.axis = select3(length2 > 1e-20, axis, m.axis);
    }
    return m;
}

FUNCTION real root_f0_of(real ior) { return (ior - 1.0) / (ior + 1.0); }

// specular_weight scales the reflectance at normal incidence, by way of the index.
FUNCTION real modulated_root_f0(real ior, real weight) {
    return clamp(root_f0_of(ior) * sqrt(weight), -0.9999, 0.9999);
}

FUNCTION real ior_of(real root_f0) { return (1.0 + root_f0) / (1.0 - root_f0); }

// The cosine of a ray that has entered a medium, floored so that it can be a divisor.
FUNCTION real inner_cosine2(real cosine, real inverse_ior2) {
    return max(1.0 - sine_squared(cosine) * inverse_ior2, 1e-8);
}

FUNCTION bool refracts(Options o) { return o.two_sided != 0 && o.volume != 0; }

STRUCT(Base) {
    Microfacet lobe;
    real metal; // these four shares add up to 1
    real opaque;
    real wall; // the translucent base, where it does not refract
    real solid;
    F82Tint metal_fresnel;
    real metal_gain;
    real root_f0; // of the dielectric; negative for an index below 1
    real ior;     // relative to what lies above
    FacetCosine cosine_fit;
    real bending_root_f0;
    real3 tint;
    ThinFilm film;
    Substrate substrate;
    MultipleScattering multiple;
    real mean_loss; // of the microfacets; arbitrary if the base is all opaque dielectric
    mask thin_walled;
    real3 transmission_color;
    real3 wall_depth; // optical
};

// A wall has two faces and all the bounces between them, and a solid in a render has only one.
// `left` is what one crossing leaves.
FUNCTION FacetSplit wall_of(Options o, Base b, real3 fresnel, real3 left) {
    FacetSplit w;
    w.reflected = fresnel;
    w.transmitted = times(left, complement(fresnel));
    if (o.thin_walled != 0) {
        real3 echo = times(left, fresnel);
        real3 passed = over(times(w.transmitted, complement(fresnel)),
                            max3(times(complement(echo), plus(grey(1.0), echo)), grey(1e-20)));
        w.reflected = select3(b.thin_walled, plus(w.reflected, times(passed, echo)), w.reflected);
        w.transmitted = select3(b.thin_walled, passed, w.transmitted);
    }
    return w;
}

FUNCTION real3 weighted_metal(Base b, real3 fresnel) {
    return min3(scaled(fresnel, b.metal_gain), grey(1.0));
}

// `ior` and `roughness` are as the coat leaves them.
FUNCTION Base base_prepare(Options o, Parameters p, real ior, real roughness) {
    Base b;
    b.lobe = microsurface(o, roughness, p.specular_roughness_anisotropy, p.geometry_tangent);
    b.metal = p.base_metalness;
    b.wall = real(0.0);
    if (o.transmission != 0) {
        b.wall = (1.0 - b.metal) * p.transmission_weight;
    }
    b.opaque = (1.0 - b.metal) - b.wall;
    b.solid = real(0.0);
    if (refracts(o)) {
        b.solid = select(is_thin_walled(p), 0.0, b.wall);
        b.wall -= b.solid;
    }
    b.metal_fresnel = f82_tint(scaled(p.base_color, p.base_weight), p.specular_color);
    b.metal_gain = p.specular_weight;
    b.root_f0 = modulated_root_f0(ior, p.specular_weight);
    b.ior = ior_of(b.root_f0);
    b.cosine_fit = facet_cosine_prepare(o, b.lobe, b.root_f0);
    // A coat's two faces together bend light as much as the bare base does.
    b.bending_root_f0 = modulated_root_f0(p.specular_ior, p.specular_weight);
    b.tint = p.specular_color;
    b.film.weight = real(0.0);
    if (o.iridescence != 0) {
        real above = mix(1.0, p.coat_ior, p.coat_weight);
        real below = above * ior_of(modulated_root_f0(p.specular_ior / above, p.specular_weight));
        b.film = thin_film_prepare(p.thin_film_weight, 1000.0 * p.thin_film_thickness,
                                   real3(above, p.thin_film_ior, below), b.metal_fresnel.f0,
                                   p.specular_color);
    }
    b.substrate = substrate_prepare(o, p, b.opaque);
    b.thin_walled = is_thin_walled(p);
    b.transmission_color = select3(both(p.transmission_depth > 0.0, p.geometry_thin_walled < 0.5),
                                   grey(1.0), p.transmission_color);
    b.wall_depth = grey(0.0);

    // The later bounces are tinted once more, as in Adobe's implementation.
    real3 mean = mean_f82_tint(b.metal_fresnel);
    real3 reflected = scaled(times(weighted_metal(b, mean), mean), b.metal);
    real3 transmitted = grey(0.0);
    if (o.transmission != 0) {
        FacetSplit wall =
            wall_of(o, b, grey(hemispherical_fresnel(b.root_f0)), b.transmission_color);
        reflected = add_scaled(reflected, times(wall.reflected, b.tint), b.wall);
        transmitted = scaled(wall.transmitted, b.wall);
        if (o.thin_walled != 0) {
            b.wall_depth = optical_depth(b.transmission_color);
        }
    }
    Dfg dfg;
    dfg.energy_loss = real(1.0);
    dfg.bias = real(0.0);
    if (any(b.metal + b.wall + b.solid > 0.0)) {
        dfg = ggx_mean_dfg(o, roughness);
    }
    b.mean_loss = dfg.energy_loss;
    b.multiple = multiple_scattering_prepare(reflected, transmitted, dfg);
    return b;
}

// Of a microfacet.
STRUCT(Reflectance) {
    real3 dielectric;
    real3 metal;
};

// Of the film alone, at a cosine in the air.
FUNCTION Reflectance film_reflectance(Options o, Base b, real cosine) {
    Reflectance r;
    r.dielectric = grey(0.0);
    r.metal = grey(0.0);
    if (o.iridescence != 0) {
        Fringes fringes = fringes_at(b.film, cosine);
        if (any(b.metal < 1.0)) {
            r.dielectric = filmed_dielectric(fringes);
        }
        if (any(b.metal > 0.0)) {
            r.metal = filmed_metal(b.film, fringes, b.metal_fresnel, cosine);
        }
    }
    return r;
}

// `fresnel` is the dielectric's without a film.
FUNCTION Reflectance reflectance_of(Options o, Base b, real fresnel, real cosine,
                                    Reflectance film) {
    Reflectance r;
    r.dielectric = grey(fresnel);
    r.metal = grey(0.0);
    if (any(b.metal > 0.0)) {
        r.metal = f_f82_tint(b.metal_fresnel, cosine);
    }
    if (o.iridescence != 0) {
        r.dielectric = mix3(r.dielectric, film.dielectric, b.film.weight);
        r.metal = mix3(r.metal, film.metal, b.film.weight);
    }
    return r;
}

// What a microfacet reflects, and what it passes straight through.
FUNCTION FacetSplit base_split(Options o, Base b, real3 wall_color, Reflectance r) {
    FacetSplit f;
    f.reflected = scaled(r.dielectric, b.opaque);
    f.transmitted = grey(0.0);
    if (o.transmission != 0) {
        FacetSplit wall = wall_of(o, b, r.dielectric, wall_color);
        f.reflected = add_scaled(f.reflected, wall.reflected, b.wall);
        f.transmitted = scaled(wall.transmitted, b.wall);
    }
    f.reflected = times(f.reflected, b.tint);
    if (any(b.metal > 0.0)) {
        f.reflected = add_scaled(f.reflected, weighted_metal(b, r.metal), b.metal);
    }
    return f;
}

STRUCT(BaseView) {
    Dfg dfg;
    real fresnel; // the mean of plain_fresnel
    Reflectance mean;
    real film_cosine; // at which that takes the film
    Ramp ramp;        // a reflectance whose mean is known to be that one
    real3 entering;   // what the dielectric's reflection leaves for the substrate
    real diffuse_loss;
    real3 wall_color;
};

FUNCTION BaseView base_view(Options o, Base b, real3 v) {
    FacetView facets = facet_view(o, b.lobe, v);
    BaseView view;
    view.dfg.energy_loss = facets.energy_loss;
    view.dfg.bias = real(0.0);
    real cosine = facet_cosine(o, b.lobe, b.cosine_fit, facets);
    real fresnel = real(0.0);
    view.diffuse_loss = real(0.0);
    if (any(b.metal < 1.0)) {
        fresnel = mean_dielectric_fresnel(o, b.lobe, facets, cosine, b.ior);
        view.diffuse_loss = substrate_view(o, b.substrate, v);
    }
    view.fresnel = fresnel;
    view.film_cosine = cosine;
    if (refracts(o)) {
        // From inside, the light that gets out is what counts.
        real outside2 = 1.0 - sine_squared(cosine) * square(ior_of(b.bending_root_f0));
        real lowest = mix(cosine, 0.5, b.lobe.roughness) * 0.5;
        view.film_cosine =
            select(both(v.z < 0.0, b.solid > 0.0), sqrt(max(outside2, square(lowest))), cosine);
    }
    view.mean = reflectance_of(o, b, fresnel, cosine, film_reflectance(o, b, view.film_cosine));
    view.ramp = ramp_through(fresnel, view.mean.dielectric);
    if (o.extreme_ior != 0) {
        view.ramp.at_0 = select3(b.ior < 1.0, view.mean.dielectric, view.ramp.at_0);
        view.ramp.at_1 = select3(b.ior < 1.0, view.mean.dielectric, view.ramp.at_1);
    }
    view.entering = add_scaled(grey(1.0), view.mean.dielectric, facets.energy_loss - 1.0);
    view.wall_color = b.transmission_color;
    if (o.transmission != 0 && o.thin_walled != 0) {
        real path = inversesqrt(inner_cosine2(facets.cosine, 1.0 / square(b.ior)));
        view.wall_color =
            select3(b.thin_walled, transmittance_of(scaled(b.wall_depth, path)), view.wall_color);
    }
    return view;
}

FUNCTION real plain_fresnel(Base b, real cosine) {
    if (any(b.metal < 1.0)) {
        return f_dielectric(cosine, b.ior).reflected;
    } else {
        return real(0.0);
    }
}

FUNCTION FacetSplit base_fresnel(Options o, Base b, BaseView view, real cosine, Reflectance film) {
    real fresnel = plain_fresnel(b, cosine);
    Reflectance r = reflectance_of(o, b, fresnel, cosine, film);
    FacetSplit f = base_split(o, b, view.wall_color, r);
    if (o.iridescence != 0 || o.extreme_ior != 0) {
        // The albedo of a film, or of total reflection, has no close fit. So the substrate was
        // charged for the ramp's, and whatever that took from it in error is reflected here.
        real3 error = minus(mix3(view.ramp.at_0, view.ramp.at_1, fresnel), r.dielectric);
        real3 albedo =
            plus(substrate_albedo(o, b.substrate, view.diffuse_loss), b.substrate.transmitted);
        f.reflected = max3(plus(f.reflected, times(times(error, albedo), b.tint)), grey(0.0));
    }
    return f;
}

// f, by how it has to be integrated.
STRUCT(BaseLobes) {
    real3 diffuse;
    real3 microfacet;
    real3 multiple;
};

FUNCTION BaseLobes base_eval(Options o, Base b, BaseView view, Geometry g, Reflectance film) {
    FacetSplit fresnel = base_fresnel(o, b, view, g.v_dot_h, film);
    BaseLobes f;
    f.diffuse = select3(is_lit(o, g),
                        times(substrate_eval(o, b.substrate, view.diffuse_loss, g), view.entering),
                        grey(0.0));
    f.microfacet = scaled(fresnel.reflected, microfacet_eval(o, b.lobe, g));
    if (o.transmission != 0) {
        f.microfacet =
            add_scaled(f.microfacet, fresnel.transmitted, thin_transmission_eval(o, b.lobe, g));
    }
    f.multiple = grey(0.0);
    if (any(b.metal + b.wall > 0.0)) {
        // An anisotropic lobe's lost light leaves as an isotropic one's does, whose mean is known.
        Dfg light = ggx_albedo(b.lobe.albedo, min(g.n_dot_l, 1.0));
        f.multiple = multiple_scattering_eval(o, b.multiple, view.dfg, light, g);
    }
    return f;
}

FUNCTION Albedos base_lobe_albedos(Options o, Base b, BaseView view) {
    FacetSplit mean = base_split(o, b, view.wall_color, view.mean);
    real single = 1.0 - view.dfg.energy_loss;
    Albedos a =
        base_albedos(times(substrate_albedo(o, b.substrate, view.diffuse_loss), view.entering),
                     scaled(mean.reflected, single));
    a.multiple_scattering = multiple_scattering_albedo(b.multiple, view.dfg);
    if (o.transmission != 0) {
        a.transmission = scaled(mean.transmitted, single);
        a.diffuse_transmission = add_scaled(times(b.substrate.transmitted, view.entering),
                                            b.multiple.transmittance, view.dfg.energy_loss);
    }
    return a;
}

// At normal incidence, roughly. Light that passes through counts as not absorbed.
FUNCTION real3 base_reflectance(Options o, Base b) {
    real3 beneath = plus(plus(b.substrate.single, b.substrate.lambert),
                         plus(b.substrate.transmitted, grey(b.wall + b.solid)));
    real3 dielectric = mix3(beneath, scaled(b.tint, 1.0 - b.metal), square(b.root_f0));
    return add_scaled(dielectric, weighted_metal(b, b.metal_fresnel.f0), b.metal);
}
