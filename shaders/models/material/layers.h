// A Material's lobes, and what both of its layerings fill in.
#pragma once

#include "lobes/coat.h"
#include "lobes/coupled_diffuse.h"
#include "lobes/multiple_scattering.h"
#include "lobes/sheen.h"
#include "lobes/thin_transmission.h"
#include "models/material/film.h"
#include "models/material/solid.h"
#include "models/model.h"

STRUCT(Bsdf) {
    BaseFresnel fresnel;
    Microfacet specular;
    Dfg mean; // its albedo over all views
    MultipleScattering multiple;
    CoupledDiffuse diffuse;
    FilmCoupling film;
    real3 transmission_color;
    real3 diffuse_transmission_color;
    Solid solid;
    Sheen sheen;
    real3 sheen_color;
    Coat coat;
};

FUNCTION bool couples_film(Options o) {
    return o.iridescence != 0 && o.layering == LAYERING_BALANCED;
}

FUNCTION Bsdf bsdf_prepare(Options o, Parameters p) {
    Bsdf b;
    b.specular = microfacet_prepare(solid_roughness(o, p));
    if (o.anisotropy != 0) {
        b.specular = with_anisotropy(b.specular, p.anisotropy, p.anisotropy_rotation);
    }
    real metallic = p.metallic;
    real specular = p.specular;
    real transmission = p.transmission;
    if (o.volume != 0 && o.layering == LAYERING_BALANCED) {
        specular = solid_specular(p);
    }
    if (o.two_sided != 0) {
        // The other lobes make up the rest of the base.
        b.solid = solid_prepare(o, p, base_fresnel_prepare(o, p, metallic, specular), b.specular);
        metallic = min(metallic / max(1.0 - b.solid.weight, TINY), 1.0);
        transmission = select(is_solid(p), 0.0, transmission);
    }
    b.fresnel = base_fresnel_prepare(o, p, metallic, specular);
    real3 diffuse_color = scaled(p.base_color, 1.0 - metallic);
    b.transmission_color = scaled(diffuse_color, transmission);
    if (o.transmission != 0) {
        diffuse_color = scaled(diffuse_color, 1.0 - transmission);
    }
    real3 diffuse_albedo = diffuse_color;
    if (o.diffuse_transmission != 0) {
        real share = (1.0 - metallic) * (1.0 - transmission) * p.diffuse_transmission;
        b.diffuse_transmission_color = scaled(p.diffuse_transmission_color, share);
        diffuse_color = scaled(diffuse_color, 1.0 - p.diffuse_transmission);
        diffuse_albedo = plus(diffuse_color, b.diffuse_transmission_color);
    }

    BaseFresnel f = b.fresnel;
    Dfg mean = microfacet_mean_albedo(o, b.specular);
    b.mean = mean;
    real grey_multiple = multiple_scattering_fresnel(grey(f.grey_f0), f.grey_f90, mean).x;
    b.diffuse = coupled_diffuse_prepare(diffuse_color, f.grey_f0, f.grey_f90, grey_multiple, mean);
    real3 reflected = multiple_scattering_fresnel(f.dielectric_f0, f.dielectric_f90, mean);
    real3 withheld = grey(grey_multiple);
    if (couples_film(o)) {
        b.film = film_coupling(f, b.diffuse, diffuse_albedo, b.specular, mean);
        reflected = mix3(reflected, b.film.film_multiple, f.film_weight);
        withheld = b.film.multiple_fresnel;
    }
    b.multiple = multiple_scattering_prepare(
        mix3(reflected, multiple_scattering_fresnel(f.metal_f0, real(1.0), mean), metallic),
        times(b.transmission_color, max3(complement(withheld), grey(0.0))), mean);

    if (o.sheen != 0) {
        b.sheen = sheen_prepare(p.sheen_roughness);
    }
    b.sheen_color = p.sheen_color;
    b.coat = coat_prepare(p.clearcoat, p.clearcoat_roughness);
    return b;
}

// The coat and the sheen lie on a solid's outside. Of the diffuse light that would leave it, all
// but 1 / ior^2 turns back, as reciprocity demands.
FUNCTION Bsdf seen_from(Options o, Bsdf b, real3 v) {
    if (o.two_sided != 0) {
        mask inside = v.z < 0.0;
        b.coat.weight = select(inside, 0.0, b.coat.weight);
        b.sheen_color = select3(inside, grey(0.0), b.sheen_color);
        if (o.diffuse_transmission != 0) {
            real3 ior = select3(inside, b.solid.glass.single.ior, grey(1.0));
            real3 leaving = over(b.diffuse_transmission_color, times(ior, ior));
            b.diffuse.color = plus(b.diffuse.color, minus(b.diffuse_transmission_color, leaving));
            b.diffuse_transmission_color = leaving;
        }
    }
    return b;
}

// A stack may hold thin walls among its solids, and their backs stay black.
FUNCTION mask is_seen(Bsdf b, real3 v) { return max(v.z, b.solid.thickness) > 0.0; }

FUNCTION Geometry where_seen(Options o, Bsdf b, Geometry g) {
    if (o.two_sided != 0) {
        g.reflected = both(g.reflected, is_seen(b, g.v));
        g.transmitted = both(g.transmitted, is_seen(b, g.v));
    }
    return g;
}

// Each layer passes down what it does not reflect: albedo scaling, as in OpenPBR.
STRUCT(View) {
    real3 v;
    Dfg dfg; // the specular lobe's
    FacetMoments moments;
    real coat_albedo;
    real under_coat;
    real sheen_lambda;
    real sheen_weight;
    real sheen_albedo;
    real under_sheen;
    GlassView glass;
};

FUNCTION View base_view(Options o, Bsdf b, real3 v) {
    View view;
    view.v = v;
    view.dfg = microfacet_albedo(o, b.specular, v);
    if (couples_film(o)) {
        view.moments = facet_moments(o, b.specular, b.film.moments, v, view.dfg);
    }
    view.coat_albedo = real(0.0);
    view.under_coat = real(1.0);
    view.sheen_lambda = real(0.0);
    view.sheen_weight = real(0.0);
    view.sheen_albedo = real(0.0);
    view.under_sheen = real(1.0);
    if (o.two_sided != 0) {
        view.glass = glass_view(o, b.solid.glass, v, view.dfg);
    }
    return view;
}

// `albedo` is the lobe's own, which `weight` then scales.
FUNCTION View with_sheen(View view, Bsdf b, real albedo, real weight) {
    view.sheen_lambda = sheen_lambda(b.sheen, view.v);
    view.sheen_weight = weight;
    view.sheen_albedo = albedo * weight;
    view.under_sheen = max(1.0 - max_component(b.sheen_color) * view.sheen_albedo, 0.0);
    return view;
}

// f, by how it has to be integrated: anisotropy stretches the `microfacet` part alone.
STRUCT(Layers) {
    real3 diffuse;
    real3 microfacet;
    real3 other;
};

// Dims what lies beneath a layer, and adds the layer's own reflection.
FUNCTION Layers add_layer(Layers f, real transmittance, real3 reflection) {
    f.diffuse = scaled(f.diffuse, transmittance);
    f.microfacet = scaled(f.microfacet, transmittance);
    f.other = add_scaled(reflection, f.other, transmittance);
    return f;
}

FUNCTION real3 sheen_reflection(Bsdf b, View view, Geometry g) {
    return scaled(b.sheen_color, sheen_eval(b.sheen, view.sheen_lambda, g) * view.sheen_weight);
}
