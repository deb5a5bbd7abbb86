// OpenPBR Surface 1.1.1: fuzz over a coat over the base. Each layer passes down what it does not
// reflect toward the view, as in the specification's "Reduction to a mixture of lobes".
#pragma once

#include "lobes/fuzz.h"
#include "models/openpbr/coat.h"
#include "models/openpbr/solid.h"

STRUCT(Bsdf) {
    Frame frame; // the base's, within the geometry's
    Base base;
    Solid solid;
    Coating coat;
    Fuzz fuzz;
    real fuzz_weight;
    real3 fuzz_color;
};

FUNCTION Bsdf bsdf_prepare(Options o, Parameters p) {
    real ior = p.specular_ior;
    real roughness = p.specular_roughness;
    if (o.clearcoat != 0) {
        ior = ior_under_coat(p);
        roughness = roughness_under_coat(p);
    }
    Bsdf b;
    if (o.tilted != 0) {
        b.frame = frame_along(unit(p.geometry_normal), real3(1.0, 0.0, 0.0));
    }
    b.base = base_prepare(o, p, ior, roughness);
    if (refracts(o)) {
        b.solid = solid_prepare(o, p, b.base);
    }
    b.coat = coating_prepare(o, p, b.base);
    if (o.coat_normal != 0) {
        real3 normal = unit(p.geometry_coat_normal);
        if (o.tilted != 0) {
            normal = to_local(b.frame, normal);
        }
        b.coat = with_normal(b.coat, normal);
    }
    b.fuzz = fuzz_prepare(p.fuzz_roughness);
    b.fuzz_weight = p.fuzz_weight;
    b.fuzz_color = p.fuzz_color;
    return b;
}

FUNCTION Frame bsdf_frame(Options o, Bsdf b, real3 n, real3 tangent) {
    Frame frame = shading_frame(o, n, tangent);
    if (o.tilted != 0) {
        return frame_along(to_world(frame, b.frame.n), frame.t);
    } else {
        return frame;
    }
}

STRUCT(View) {
    real3 v;
    BaseView base;
    SolidView solid;
    CoatView coat;
    FuzzView fuzz;
    real coat_path;
    real under_fuzz;
    real3 under_coat; // of light that crosses it once, for the emission
};

// A thin wall is the same from both sides. Inside a solid, only the coat's absorption is left of
// the layers, and the back of an opaque solid is black.
FUNCTION View bsdf_view(Options o, Bsdf b, real3 v) {
    View view;
    view.v = v;
    view.base = base_view(o, b.base, v);
    if (refracts(o)) {
        view.solid = solid_view(o, b.solid, b.base, view.base, v);
    }
    view.coat.weight = real(0.0);
    view.coat.fresnel = real(0.0);
    view.coat.albedo = real(0.0);
    view.coat.darkening = grey(1.0);
    view.coat_path = real(0.0);
    view.under_coat = grey(1.0);
    view.fuzz.albedo = real(0.0);
    view.fuzz.scale = real(1.0);
    view.fuzz.shear = grey(0.0);
    if (o.clearcoat != 0) {
        view.coat = coat_view(o, b.coat, v);
        view.coat_path = coat_path_toward(o, b.coat, v);
        view.under_coat = through_coat(b.coat, view.coat, 2.0 * view.coat_path);
    }
    if (o.sheen != 0) {
        view.fuzz = fuzz_view(b.fuzz, v);
        view.fuzz.albedo *= b.fuzz_weight;
    }
    view.under_fuzz = 1.0 - view.fuzz.albedo;
    if (o.two_sided != 0) {
        mask inside = select(b.base.thin_walled, 1.0, v.z) < 0.0;
        view.coat.weight = select(inside, 0.0, view.coat.weight);
        view.coat.albedo = select(inside, 0.0, view.coat.albedo);
        view.coat.darkening = select3(inside, grey(1.0), view.coat.darkening);
        view.coat_path = select(inside, 0.0, view.coat_path);
        view.fuzz.albedo = select(inside, 0.0, view.fuzz.albedo);
        view.under_fuzz = select(inside, select(b.base.solid > 0.0, 1.0, 0.0), view.under_fuzz);
    }
    return view;
}

// What reaches the eye of the base's light, which has crossed the coat by these two paths.
FUNCTION real3 base_visibility(Options o, Bsdf b, View view, real light_path) {
    if (o.clearcoat != 0) {
        real3 left = through_coat(b.coat, view.coat, view.coat_path + light_path);
        return scaled(times(left, view.coat.darkening), view.under_fuzz);
    } else {
        return grey(view.under_fuzz);
    }
}

// Light crosses the coat if it comes from outside. A thin wall's far side has none.
FUNCTION real light_path(Options o, Bsdf b, View view, Geometry g) {
    real path = real(0.0);
    if (o.clearcoat != 0 && any(max_component(b.coat.depth) > 0.0)) {
        path = coat_path_toward(o, b.coat, g.l);
        if (o.transmission != 0) {
            path = select(view.coat_path > 0.0, select(g.reflected, path, 0.0),
                          select(g.reflected, 0.0, path));
        }
    }
    return path;
}

STRUCT(Layers) {
    BaseLobes base;
    real3 solid; // its single scattering
    real coat;
};

// All but the fuzz.
FUNCTION Layers layers_eval(Options o, Bsdf b, View view, Geometry g) {
    // The base and the solid share one evaluation of the film.
    real cosine = g.v_dot_h;
    real film_cosine = g.v_dot_h;
    if (refracts(o)) {
        cosine = dielectric_cosine(b.solid.glass.single, g);
        film_cosine = select(b.base.solid > 0.0, outer_cosine(b.solid, cosine), film_cosine);
    }
    Reflectance film = film_reflectance(o, b.base, film_cosine);
    Layers f;
    f.base = base_eval(o, b.base, view.base, g, film);
    f.solid = grey(0.0);
    f.coat = real(0.0);
    if (refracts(o) && any(b.base.solid > 0.0)) {
        Dielectric facet = solid_facet(o, b.solid, b.base, view.solid, cosine, film);
        f.solid = scaled(dielectric_eval(o, facet, g), b.base.solid);
        f.base.multiple = add_scaled(f.base.multiple,
                                     solid_multiple_eval(o, b.solid, view.solid, g), b.base.solid);
    }
    if (o.clearcoat != 0 || o.sheen != 0 || o.two_sided != 0) {
        real3 seen = base_visibility(o, b, view, light_path(o, b, view, g));
        f.base.diffuse = times(f.base.diffuse, seen);
        f.base.microfacet = times(f.base.microfacet, seen);
        f.base.multiple = times(f.base.multiple, seen);
        f.solid = times(f.solid, seen);
    }
    if (o.clearcoat != 0) {
        f.coat = view.under_fuzz * coating_eval(o, b.coat, view.coat, g);
    }
    return f;
}

FUNCTION Scattering bsdf_eval(Options o, Bsdf b, View view, Geometry g) {
    Layers layers = layers_eval(o, b, view, g);
    Scattering f =
        scattering(layers.base.diffuse, plus(layers.base.microfacet, layers.base.multiple));
    if (refracts(o)) {
        f.specular = plus(f.specular, layers.solid);
    }
    if (o.clearcoat != 0) {
        f.specular = plus(f.specular, grey(layers.coat));
    }
    if (o.sheen != 0) {
        f.specular =
            add_scaled(f.specular, b.fuzz_color, view.fuzz.albedo * fuzz_eval(view.fuzz, g));
    }
    return f;
}

// The cosine at which a path through the coat has about its mean transmittance, for diffuse light.
#define MEAN_COSINE 0.65

FUNCTION real diffuse_path(Bsdf b, View view) {
    return select(view.coat_path > 0.0, coat_path(b.coat, real(MEAN_COSINE)), 0.0);
}

FUNCTION real glossy_path(Bsdf b, View view) {
    return mix(view.coat_path, diffuse_path(b, view), b.base.lobe.roughness);
}

FUNCTION Albedos lobe_albedos(Options o, Bsdf b, View view) {
    Albedos a = base_lobe_albedos(o, b.base, view.base);
    real3 broad = base_visibility(o, b, view, diffuse_path(b, view));
    a.specular = times(a.specular, base_visibility(o, b, view, glossy_path(b, view)));
    a.diffuse = times(a.diffuse, broad);
    a.multiple_scattering = times(a.multiple_scattering, broad);
    if (o.transmission != 0) {
        real3 once = base_visibility(o, b, view, real(0.0));
        a.transmission = times(a.transmission, once);
        a.diffuse_transmission = times(a.diffuse_transmission, once);
    }
    a.sheen = scaled(b.fuzz_color, view.fuzz.albedo);
    a.coat = view.coat.albedo * view.under_fuzz;
    return a;
}

// Anisotropic lobes need quadratures of their own: 1 for the base and 2 for the coat.
FUNCTION int quadrature_count(Options o) { return o.anisotropy != 0 ? 2 + o.clearcoat : 1; }

FUNCTION Microfacet quadrature_lobe(Options o, Bsdf b, int part) {
    if (part == 1) {
        return b.base.lobe;
    } else if (part == 2) {
        return b.coat.lobe;
    } else if (o.clearcoat != 0) {
        return microfacet_prepare(min(b.base.lobe.roughness, b.coat.lobe.roughness));
    } else {
        return microfacet_prepare(b.base.lobe.roughness);
    }
}

// The nodes would miss the fuzz and a tilted coat, so diffuse lobes with their albedos stand in.
FUNCTION real3 quadrature_eval(Options o, Bsdf b, View view, Geometry g, int part) {
    Layers f = layers_eval(o, b, view, g);
    real diffuse = select(g.reflected, INV_PI, 0.0);
    real3 broad =
        add_scaled(plus(f.base.diffuse, f.base.multiple), b.fuzz_color, view.fuzz.albedo * diffuse);
    if (o.coat_normal != 0) {
        mask is_tilted = square(b.coat.coat.frame.n.x) + square(b.coat.coat.frame.n.y) > 1e-12;
        broad =
            plus(broad, grey(select(is_tilted, view.coat.albedo * view.under_fuzz * diffuse, 0.0)));
        f.coat = select(is_tilted, 0.0, f.coat);
    }
    if (o.anisotropy == 0) {
        return plus(plus(broad, f.base.microfacet), grey(f.coat));
    } else if (part == 0) {
        return broad;
    } else if (part == 1) {
        return f.base.microfacet;
    } else {
        return grey(f.coat);
    }
}

// The coat absorbs by the light's direction, which is a reflection or a refraction.
FUNCTION real3 facet_albedo(Options o, Bsdf b, View view, RandomSample u) {
    real3 albedo = grey(0.0);
    if (refracts(o)) {
        real3 v = upper_hemisphere(view.v);
        real3 h = sample_normal(o, b.solid.glass.single.facets, v, u);
        albedo = solid_facet_albedo(o, b.solid, b.base, view.solid, h);
        real3 seen = base_visibility(o, b, view, real(0.0));
        if (o.clearcoat != 0) {
            // One of the two ways leads outside, and crosses the coat.
            Solid mirror = b.solid;
            mirror.glass.single.color = grey(0.0);
            real3 reflected = solid_facet_albedo(o, mirror, b.base, view.solid, h);
            real3 refracted =
                refracted_direction(v, h, media_of(b.solid.glass.single.ior.y, view.v.z).eta);
            real3 l = select3(view.v.z < 0.0, negate(refracted), reflect(negate(v), h));
            real3 crossing = select3(view.v.z < 0.0, minus(albedo, reflected), reflected);
            real3 dimmed = base_visibility(o, b, view, coat_path(b.coat, abs_cos_theta(l)));
            albedo = plus(times(minus(albedo, crossing), seen), times(crossing, dimmed));
        } else {
            albedo = times(albedo, seen);
        }
    }
    return scaled(albedo, b.base.solid);
}

#include "models/openpbr/sampling.h"
#include "models/openpbr/surface.h"
