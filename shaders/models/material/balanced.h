// The layering that conserves energy. Its base is reciprocal.
#pragma once

#include "models/material/layers.h"

// How far a film may exceed the reflectance that the base was charged for. Its saturated colours
// overshoot the physical peak a little.
#define FILM_ALLOWANCE 0.012

FUNCTION real3 at_most(real3 color, real limit) {
    return scaled(color, limit / max(max_component(color), limit));
}

FUNCTION Fresnel balanced_fresnel(Options o, BaseFresnel base, real cosine) {
    Fresnel f = schlick_fresnel(base, schlick_weight(cosine));
    if (o.iridescence != 0) {
        FilmFresnel film = film_fresnel(base, cosine);
        f.reflected = mix3(at_most(film.dielectric, 1.0 - f.transmitted + FILM_ALLOWANCE),
                           at_most(film.metal, real(1.0)), base.metallic);
    }
    return f;
}

FUNCTION View balanced_view(Options o, Bsdf b, View view) {
    if (o.sheen != 0) {
        // The fitted masking lets the lobe reflect more than it receives at grazing views.
        real albedo = sheen_albedo(o, b.sheen, view.v);
        view = with_sheen(view, b, albedo, 1.0 / max(albedo, 1.0));
    }
    if (o.clearcoat != 0) {
        Dfg dfg = coat_albedo(o, b.coat, view.v);
        view.coat_albedo = b.coat.weight * dfg_albedo(dfg, grey(COAT_F0), real(1.0)).x;
        view.under_coat = max(1.0 - view.coat_albedo, 0.0);
    }
    return view;
}

FUNCTION Layers balanced_eval(Options o, Bsdf b, View view, Geometry g) {
    Fresnel fresnel = balanced_fresnel(o, b.fresnel, g.v_dot_h);
    Dfg light = microfacet_albedo(o, b.specular, g.l);
    Layers f;
    f.diffuse = coupled_diffuse_eval(b.diffuse, view.dfg, light, g);
    f.microfacet = scaled(fresnel.reflected, microfacet_eval(o, b.specular, g));
    f.other = multiple_scattering_eval(o, b.multiple, view.dfg, light, g);
    if (o.transmission != 0) {
        real btdf = fresnel.transmitted * thin_transmission_eval(o, b.specular, g);
        f.microfacet = add_scaled(f.microfacet, b.transmission_color, btdf);
    }
    if (o.diffuse_transmission != 0) {
        CoupledDiffuse through = b.diffuse;
        through.color = b.diffuse_transmission_color;
        Geometry across = g;
        across.reflected = g.transmitted;
        f.other = plus(f.other, coupled_diffuse_eval(through, view.dfg, light, across));
    }
    if (o.two_sided != 0) {
        f = add_layer(f, 1.0 - b.solid.weight, grey(0.0));
    }
    if (o.sheen != 0) {
        f = add_layer(f, view.under_sheen, sheen_reflection(b, view, g));
    }
    if (o.clearcoat != 0) {
        real coat = coat_fresnel(b.coat, g.v_dot_h) * coat_eval(o, b.coat, g);
        f = add_layer(f, view.under_coat, grey(coat));
    }
    return f;
}

// Fills in the base's albedos beside its single scattering, before the layers above dim them.
FUNCTION Albedos balanced_albedos(Options o, Bsdf b, View view, Albedos a,
                                  real multiple_transmittance) {
    a.diffuse = coupled_diffuse_albedo(b.diffuse, view.dfg);
    a.multiple_scattering = multiple_scattering_albedo(b.multiple, view.dfg);
    if (o.transmission != 0) {
        a.diffuse_transmission = scaled(b.transmission_color, multiple_transmittance);
    }
    if (o.diffuse_transmission != 0) {
        a.diffuse_transmission = add_scaled(a.diffuse_transmission, b.diffuse_transmission_color,
                                            dielectric_transmittance(b.diffuse, view.dfg));
    }
    return a;
}
