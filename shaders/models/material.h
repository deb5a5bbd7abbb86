// glTF's layered material: clearcoat over sheen over a mix of dielectric and metal.
#pragma once

#include "models/material/balanced.h"
#include "models/material/gltf.h"

FUNCTION View bsdf_view(Options o, Bsdf b, real3 v) {
    b = seen_from(o, b, v);
    if (o.layering == LAYERING_BALANCED) {
        return balanced_view(o, b, base_view(o, b, v));
    } else {
        return gltf_view(o, b, base_view(o, b, v));
    }
}

// All but a solid's glass.
FUNCTION Layers layers_eval(Options o, Bsdf b, View view, Geometry g) {
    b = seen_from(o, b, view.v);
    g = where_seen(o, b, g);
    if (o.layering == LAYERING_BALANCED) {
        return balanced_eval(o, b, view, g);
    } else {
        return gltf_eval(o, b, view, g);
    }
}

FUNCTION real glass_weight(Bsdf b, View view) {
    return b.solid.weight * view.under_sheen * view.under_coat;
}

FUNCTION Scattering bsdf_eval(Options o, Bsdf b, View view, Geometry g) {
    Layers f = layers_eval(o, b, view, g);
    if (o.two_sided != 0) {
        Glass glass = b.solid.glass;
        Dielectric single = under_film(o, b.solid, b.fresnel, dielectric_cosine(glass.single, g));
        real3 scattered =
            plus(dielectric_eval(o, single, g), glass_multiple_eval(o, glass, view.glass, g));
        f.other = add_scaled(f.other, scattered, glass_weight(b, view));
    }
    return scattering(f.diffuse, plus(f.microfacet, f.other));
}

FUNCTION real3 fresnel_at(Options o, Bsdf b, real cosine) {
    if (o.layering == LAYERING_BALANCED) {
        return balanced_fresnel(o, b, cosine).reflected;
    } else {
        return gltf_fresnel(o, b.fresnel, cosine).reflected;
    }
}

// These leave out a solid's glass, and what a film adds over any but a diffuse base.
FUNCTION Albedos tabulated_albedos(Options o, Bsdf b, View view) {
    Dfg single = view.dfg;
    if (o.long_fit != 0) {
        single = microfacet_albedo(o, b.specular, view.v);
    }
    Albedos a = base_albedos(grey(0.0), dfg_albedo(single, b.fresnel.f0, b.fresnel.f90));
    if (o.transmission != 0) {
        real3 passing = dfg_albedo(single, grey(1.0 - b.diffuse.f0), 1.0 - b.diffuse.f90);
        a.transmission = times(b.transmission_color, passing);
    }
    if (o.layering == LAYERING_BALANCED) {
        a = balanced_albedos(o, b, view, a);
    } else {
        a = gltf_albedos(o, b, view, a);
    }
    real reaching = view.under_sheen * view.under_coat;
    if (o.two_sided != 0) {
        reaching *= 1.0 - b.solid.weight;
    }
    a.specular = scaled(a.specular, reaching);
    a.diffuse = scaled(a.diffuse, reaching);
    a.multiple_scattering = scaled(a.multiple_scattering, reaching);
    if (o.transmission != 0) {
        a.transmission = scaled(a.transmission, reaching);
        a.diffuse_transmission = scaled(a.diffuse_transmission, reaching);
    }
    if (o.sheen != 0) {
        a.sheen = scaled(b.sheen_color, view.sheen_albedo * view.under_coat);
    }
    a.coat = view.coat_albedo;
    return a;
}

// An anisotropic lobe needs a quadrature of its own.
FUNCTION int quadrature_count(Options o) { return o.anisotropy != 0 ? 2 : 1; }

FUNCTION Microfacet quadrature_lobe(Options o, Bsdf b, int part) {
    if (part == 1) {
        return b.specular;
    } else if (o.clearcoat != 0) {
        return microfacet_prepare(min(b.specular.roughness, b.coat.roughness));
    } else {
        return microfacet_prepare(b.specular.roughness);
    }
}

FUNCTION real3 quadrature_eval(Options o, Bsdf b, View view, Geometry g, int part) {
    Layers f = layers_eval(o, b, view, g);
    if (o.two_sided != 0) {
        real3 multiple = glass_multiple_eval(o, b.solid.glass, view.glass, g);
        f.other = add_scaled(f.other, multiple, glass_weight(b, view));
    }
    if (o.anisotropy != 0) {
        return part == 1 ? f.microfacet : plus(f.diffuse, f.other);
    } else {
        return plus(plus(f.diffuse, f.other), f.microfacet);
    }
}

FUNCTION real3 facet_albedo(Options o, Bsdf b, View view, RandomSample u) {
    Dielectric d = b.solid.glass.single;
    real3 v = upper_hemisphere(view.v);
    real3 h = sample_normal(o, d.facets, v, u);
    real cosine = thinner_cosine(media_of(d.ior.y, view.v.z), clamp01(dot(v, h)));
    d = under_film(o, b.solid, b.fresnel, cosine);
    return scaled(dielectric_facet_albedo(o, d, view.v, h), glass_weight(b, view));
}

#include "models/material/sampling.h"
#include "models/material/surface.h"
