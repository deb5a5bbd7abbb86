// What a render asks of OpenPBR besides its BSDF. See models/classic.h.
#pragma once

#include "models/openpbr/medium.h"

// Without tracing, a solid is taken to be as deep as the built-in shapes.
#define SOLID_THICKNESS 2.0

FUNCTION real3 emission(Options o, Parameters p, View view) {
    return scaled(times(p.emission_color, view.under_coat), p.emission_luminance * view.under_fuzz);
}

FUNCTION real3 ambient_albedo(Options o, Parameters p, Bsdf b, View view) {
    return total_albedo(lobe_albedos(o, b, view));
}

FUNCTION real3 fresnel_at(Options o, Bsdf b, real cosine) {
    Reflectance r = reflectance_of(o, b.base, plain_fresnel(b.base, cosine), cosine,
                                   film_reflectance(o, b.base, cosine));
    return base_split(o, b.base, b.base.transmission_color, r).reflected;
}

FUNCTION Microfacet specular_lobe(Options o, Bsdf b) { return b.base.lobe; }

FUNCTION Microfacet glossy_lobe(Options o, Bsdf b, int lobe) {
    if (lobe == GLOSSY_COAT) {
        return b.coat.lobe;
    } else {
        return b.base.lobe;
    }
}

FUNCTION real3 facet_weight(Options o, Bsdf b, View view, int lobe, real cosine) {
    if (lobe == GLOSSY_COAT) {
        return grey(view.under_fuzz * coating_fresnel(o, b.coat, view.coat, cosine));
    }
    FacetSplit f = base_fresnel(o, b.base, view.base, cosine, film_reflectance(o, b.base, cosine));
    if (lobe == GLOSSY_SPECULAR) {
        return times(f.reflected, base_visibility(o, b, view, glossy_path(b, view)));
    } else {
        return times(f.transmitted, base_visibility(o, b, view, real(0.0)));
    }
}

FUNCTION Scattering broad_eval(Options o, Bsdf b, View view, Geometry g) {
    Layers f = layers_eval(o, b, view, g);
    if (o.sheen != 0) {
        f.base.multiple =
            add_scaled(f.base.multiple, b.fuzz_color, view.fuzz.albedo * fuzz_eval(view.fuzz, g));
    }
    return scattering(f.base.diffuse, f.base.multiple);
}

FUNCTION Bsdf regularize(Options o, Bsdf b, real min_alpha, real light_alpha) {
    b.base.lobe = microfacet_regularize(b.base.lobe, min_alpha, light_alpha);
    b.coat.lobe = microfacet_regularize(b.coat.lobe, min_alpha, light_alpha);
    return b;
}

// Sampled light shows the energy that a wider lobe loses, so the albedos must follow its width.
FUNCTION Parameters with_min_alpha(Options o, Parameters p, real min_alpha) {
    p.specular_roughness = max(p.specular_roughness, sqrt(min_alpha));
    p.coat_roughness = max(p.coat_roughness, sqrt(min_alpha));
    return p;
}

FUNCTION real least_roughness(Options o, Parameters p) {
    return o.clearcoat != 0 ? min(p.specular_roughness, p.coat_roughness) : p.specular_roughness;
}

FUNCTION Bsdf with_coat_normal(Options o, Bsdf b, real3 normal) {
    if (o.coat_normal != 0) {
        b.coat = with_normal(b.coat, normal);
    }
    return b;
}

FUNCTION Medium transmission_medium_of(Parameters p) {
    return transmission_medium(p.transmission_color, p.transmission_scatter, p.transmission_depth,
                               p.transmission_scatter_anisotropy, p.geometry_thin_walled);
}

FUNCTION real3 above_surface(real3 normal) {
    return real3(normal.x, normal.y, max(normal.z, 1e-4));
}

FUNCTION Surface surface_of(Options o, Parameters p) {
    Surface s = opaque_surface(real(1.0));
    s.normal = above_surface(p.geometry_normal);
    s.coat_normal = above_surface(p.geometry_coat_normal);
    s.diffuse_roughness = p.base_diffuse_roughness;
    s.sheen_roughness = p.fuzz_roughness;
    s.is_fuzz = 1;
    s.opacity = min(p.geometry_opacity, 1.0);
    s.ior = ior_of(modulated_root_f0(p.specular_ior, p.specular_weight));
    if (o.dispersion != 0) {
        s.dispersed_ior = cauchy_ior(s.ior, p.transmission_dispersion_scale
                                                / p.transmission_dispersion_abbe_number);
    }
    if (o.volume != 0) {
        s.thickness = select(is_thin_walled(p), 0.0, SOLID_THICKNESS);
        s.absorption = transmission_medium_of(p).absorption;
    }
    return s;
}

// Once the textures have been read into the parameters.
FUNCTION Parameters at_surface_point(Options o, MaterialSettings settings, Parameters p,
                                     real4 vertex_color) {
    if (settings.vertex_colors != VERTEX_COLORS_NONE) {
        p.base_color = times(p.base_color, xyz_of(vertex_color));
        p.geometry_opacity *= vertex_color.w;
    }
    if (settings.is_grooved != 0) {
        Microfacet base =
            stretched(microsurface(o, p.specular_roughness, p.specular_roughness_anisotropy,
                                   p.geometry_tangent),
                      p.geometry_normal_variance, p.geometry_normal_covariances);
        Microfacet coat = stretched(
            microsurface(o, p.coat_roughness, p.coat_roughness_anisotropy, p.geometry_coat_tangent),
            p.geometry_coat_normal_variance, p.geometry_coat_normal_covariances);
        p.specular_roughness_anisotropy = 1.0 - base.alpha_y / base.alpha_x;
        p.geometry_tangent = base.axis;
        p.coat_roughness_anisotropy = 1.0 - coat.alpha_y / coat.alpha_x;
        p.geometry_coat_tangent = coat.axis;
    }
    if (settings.normal_mapped != 0) {
        p.specular_roughness = roughened(p.specular_roughness, p.geometry_normal_variance);
        p.coat_roughness = roughened(p.coat_roughness, p.geometry_coat_normal_variance);
    }
    return p;
}
