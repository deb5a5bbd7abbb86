// The layering that conserves energy. Its base is reciprocal.
#pragma once

#include "models/material/layers.h"

// A film's saturated colours can overshoot 1 a little.
FUNCTION Fresnel true_fresnel(Options o, BaseFresnel base, real cosine) {
    Fresnel f = schlick_fresnel(base, schlick_weight(cosine));
    if (o.iridescence != 0) {
        FilmFresnel film = film_fresnel(base, cosine);
        f.reflected =
            mix3(min3(film.dielectric, grey(1.0)), min3(film.metal, grey(1.0)), base.metallic);
        f.transmitted =
            mix3(f.transmitted, max3(complement(film.film), grey(0.0)), base.film_weight);
    }
    return f;
}

// See models/material/film.h.
FUNCTION Fresnel balanced_fresnel(Options o, Bsdf b, real cosine) {
    Fresnel f = true_fresnel(o, b.fresnel, cosine);
    if (o.iridescence != 0 && any(b.fresnel.metallic < 1.0)) {
        real3 excess =
            minus(curve_value(b.film.curve, moments_at(cosine)), complement(f.transmitted));
        f.reflected = max3(plus(f.reflected, times(b.film.albedo, excess)), grey(0.0));
    }
    return f;
}

// The diffuse base without its colour, on either side.
FUNCTION real3 substrate_eval(Options o, Bsdf b, View view, Dfg light, Geometry g) {
    if (o.iridescence != 0 && any(b.fresnel.metallic < 1.0)) {
        FacetMoments moments = facet_moments(o, b.specular, b.film.moments, g.l, light);
        return times(times(b.film.normalization, film_transmittance(b.film, view.moments)),
                     film_transmittance(b.film, moments));
    } else {
        return grey(coupled_diffuse_eval(b.diffuse, view.dfg, light));
    }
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
    Fresnel fresnel = balanced_fresnel(o, b, g.v_dot_h);
    Dfg light = microfacet_albedo(o, b.specular, g.l);
    Layers f;
    real3 substrate = substrate_eval(o, b, view, light, g);
    f.diffuse = select3(g.reflected, times(b.diffuse.color, substrate), grey(0.0));
    f.microfacet = scaled(fresnel.reflected, microfacet_eval(o, b.specular, g));
    f.other = multiple_scattering_eval(o, b.multiple, view.dfg, light, g);
    if (o.transmission != 0) {
        f.microfacet = add_scaled(f.microfacet, times(b.transmission_color, fresnel.transmitted),
                                  thin_transmission_eval(o, b.specular, g));
    }
    if (o.diffuse_transmission != 0) {
        real3 through = times(b.diffuse_transmission_color, substrate);
        f.other = plus(f.other, select3(g.transmitted, through, grey(0.0)));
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
FUNCTION Albedos balanced_albedos(Options o, Bsdf b, View view, Albedos a) {
    real3 entering = grey(dielectric_transmittance(b.diffuse, view.dfg));
    if (o.iridescence != 0) {
        entering = film_transmittance(b.film, view.moments);
        real3 excess = minus(curve_value(b.film.curve, view.moments),
                             dfg_albedo(view.dfg, grey(b.diffuse.f0), b.diffuse.f90));
        a.specular = max3(plus(a.specular, times(b.film.albedo, excess)), grey(0.0));
    }
    a.diffuse = times(b.diffuse.color, entering);
    a.multiple_scattering = multiple_scattering_albedo(b.multiple, view.dfg);
    if (o.transmission != 0) {
        a.diffuse_transmission = scaled(b.multiple.transmittance, view.dfg.energy_loss);
    }
    if (o.diffuse_transmission != 0) {
        a.diffuse_transmission =
            plus(a.diffuse_transmission, times(b.diffuse_transmission_color, entering));
    }
    return a;
}
