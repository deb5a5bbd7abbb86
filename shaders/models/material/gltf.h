// The layering of glTF 2.0, appendix B, and of its KHR_materials extensions.
#pragma once

#include "models/material/layers.h"

FUNCTION Fresnel gltf_fresnel(Options o, BaseFresnel base, real cosine) {
    Fresnel f = schlick_fresnel(base, schlick_weight(cosine));
    if (o.iridescence != 0) {
        FilmFresnel film = film_fresnel(base, cosine);
        f.reflected = mix3(film.dielectric, film.metal, base.metallic);
        f.transmitted = grey(max(1.0 - max_component(film.dielectric), 0.0));
    }
    return f;
}

FUNCTION real gltf_coat_fresnel(Options o, Coat coat, real3 v) {
    return coat_fresnel(coat, min(abs_cos_theta(to_coat(o, coat, v)), 1.0));
}

FUNCTION View gltf_view(Options o, Bsdf b, View view) {
    if (o.sheen != 0) {
        view = with_sheen(view, b, sheen_albedo(o, b.sheen, view.v), real(1.0));
    }
    if (o.clearcoat != 0) {
        real fresnel = gltf_coat_fresnel(o, b.coat, view.v);
        view.coat_albedo = fresnel * (1.0 - coat_albedo(o, b.coat, view.v).energy_loss);
        view.under_coat = max(1.0 - fresnel, 0.0);
    }
    return view;
}

// KHR_materials_transmission, which is isotropic and has separable masking.
FUNCTION real gltf_btdf(real alpha, Geometry g) {
    real btdf = d_ggx(square(g.n_dot_h), g.sin2_h, alpha)
                * v_smith_separable(g.n_dot_v, g.n_dot_l, projected_area_ggx(g.n_dot_v, alpha),
                                    projected_area_ggx(g.n_dot_l, alpha));
    return select(g.transmitted, btdf, 0.0);
}

FUNCTION Layers gltf_eval(Options o, Bsdf b, View view, Geometry g) {
    Fresnel fresnel = gltf_fresnel(o, b.fresnel, g.v_dot_h);
    Layers f;
    f.diffuse = scaled(b.diffuse.color, select(g.reflected, INV_PI * fresnel.transmitted.x, 0.0));
    f.microfacet = scaled(fresnel.reflected, microfacet_eval(o, b.specular, g));
    f.other = grey(0.0);
    if (o.transmission != 0) {
        real btdf = fresnel.transmitted.x * gltf_btdf(b.specular.alpha_y, g);
        f.other = scaled(b.transmission_color, btdf);
    }
    if (o.diffuse_transmission != 0) {
        real btdf = select(g.transmitted, INV_PI * fresnel.transmitted.x, 0.0);
        f.other = add_scaled(f.other, b.diffuse_transmission_color, btdf);
    }
    if (o.two_sided != 0) {
        f = add_layer(f, 1.0 - b.solid.weight, grey(0.0));
    }
    if (o.sheen != 0) {
        real from_light = 1.0 - max_component(b.sheen_color) * sheen_albedo(o, b.sheen, g.l);
        f = add_layer(f, clamp(from_light, 0.0, view.under_sheen), sheen_reflection(b, view, g));
    }
    if (o.clearcoat != 0) {
        real coat = gltf_coat_fresnel(o, b.coat, view.v) * coat_eval(o, b.coat, g);
        f = add_layer(f, view.under_coat, grey(coat));
    }
    return f;
}

FUNCTION Albedos gltf_albedos(Options o, Bsdf b, View view, Albedos a) {
    Fresnel mean = schlick_fresnel(b.fresnel, mean_schlick_weight(abs_cos_theta(view.v)));
    a.diffuse = scaled(b.diffuse.color, mean.transmitted.x);
    if (o.diffuse_transmission != 0) {
        a.diffuse_transmission = scaled(b.diffuse_transmission_color, mean.transmitted.x);
    }
    return a;
}
