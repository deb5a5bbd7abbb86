// What a render asks of a Material besides its BSDF. See models/classic.h.
#pragma once

FUNCTION Frame bsdf_frame(Options o, Bsdf b, real3 n, real3 tangent) {
    return shading_frame(o, n, tangent);
}

FUNCTION real3 emission(Options o, Parameters p, View view) {
    return scaled(p.emissive, p.emissive_strength * view.under_coat);
}

FUNCTION real3 ambient_albedo(Options o, Parameters p, Bsdf b, View view) {
    return total_albedo(tabulated_albedos(o, b, view));
}

// With a `share` of what the film changes on facets at this angle to the view.
FUNCTION Albedos with_film(Options o, Bsdf b, Albedos a, real cosine, real share) {
    Fresnel plain = schlick_fresnel(b.fresnel, schlick_weight(cosine));
    real3 change;
    if (o.layering == LAYERING_BALANCED) {
        Fresnel film = true_fresnel(o, b.fresnel, cosine);
        real3 passing = minus(film.transmitted, plain.transmitted);
        change = plus(minus(film.reflected, plain.reflected), times(b.film.albedo, passing));
        a.transmission = add_scaled(a.transmission, times(b.transmission_color, passing), share);
    } else {
        change = minus(fresnel_at(o, b, cosine), plain.reflected);
    }
    a.specular = add_scaled(a.specular, change, share);
    return a;
}

// A film's colour is averaged over two angles. They and their shares are a fit to the mean of
// interference fringes over the lobe's visible facets.
FUNCTION Albedos lobe_albedos(Options o, Bsdf b, View view) {
    Albedos a = tabulated_albedos(o, b, view);
    if (o.iridescence != 0) {
        real reaching = view.under_sheen * view.under_coat * (1.0 - view.dfg.energy_loss);
        real alpha = 0.5 * (b.specular.alpha_x + b.specular.alpha_y);
        real cosine = min(abs_cos_theta(view.v), 1.0);
        real g = 1.0 - cosine;
        real shift = g * (2.19 - 0.14 * g) - 0.07 + alpha * (0.2 * alpha - 1.17 * g - 0.18);
        real share = clamp01(0.89 + g * (0.68 * g - 1.02) + alpha * (0.28 * g - 0.12 * alpha));
        int angle = 0;
        do {
            a = with_film(o, b, a, clamp01(cosine + alpha * shift), reaching * share);
            shift = g * (1.25 - 0.15 * g) - 1.38 + alpha * (2.33 - 0.44 * g - 1.2 * alpha);
            share = 1.0 - share;
            angle++;
        } while (angle < 2);
        a.specular = max3(a.specular, grey(0.0));
        a.transmission = max3(a.transmission, grey(0.0));
    }
    return a;
}

FUNCTION Microfacet specular_lobe(Options o, Bsdf b) { return b.specular; }

FUNCTION Microfacet glossy_lobe(Options o, Bsdf b, int lobe) {
    if (lobe == GLOSSY_COAT) {
        return microfacet_prepare(sqrt(b.coat.alpha));
    } else if (lobe == GLOSSY_TRANSMISSION && o.layering == LAYERING_GLTF) {
        b.specular.alpha_x = b.specular.alpha_y;
    }
    return b.specular;
}

FUNCTION real3 facet_weight(Options o, Bsdf b, View view, int lobe, real cosine) {
    real reaching = view.under_sheen * view.under_coat;
    if (lobe == GLOSSY_SPECULAR) {
        return scaled(fresnel_at(o, b, cosine), reaching);
    } else if (lobe == GLOSSY_TRANSMISSION && o.layering == LAYERING_BALANCED) {
        real3 entering = true_fresnel(o, b.fresnel, cosine).transmitted;
        return scaled(times(b.transmission_color, entering), reaching);
    } else if (lobe == GLOSSY_TRANSMISSION) {
        real entering = gltf_fresnel(o, b.fresnel, cosine).transmitted.x;
        return scaled(b.transmission_color, entering * reaching);
    } else if (o.layering == LAYERING_BALANCED) {
        return grey(coat_fresnel(b.coat, cosine));
    } else {
        return grey(gltf_coat_fresnel(o, b.coat, view.v));
    }
}

FUNCTION Scattering broad_eval(Options o, Bsdf b, View view, Geometry g) {
    o.clearcoat = 0;
    if (o.layering == LAYERING_GLTF) {
        o.transmission = 0;
    }
    Layers f = layers_eval(o, b, view, g);
    return scattering(scaled(f.diffuse, view.under_coat), scaled(f.other, view.under_coat));
}

FUNCTION Bsdf regularize(Options o, Bsdf b, real min_alpha, real light_alpha) {
    b.specular = microfacet_regularize(b.specular, min_alpha, light_alpha);
    b.coat.alpha = regularize_alpha(b.coat.alpha, min_alpha, light_alpha);
    return b;
}

FUNCTION real anisotropy_between(real alpha_y, real alpha_x) {
    return sqrt(clamp01((alpha_x - alpha_y) / max(1.0 - alpha_y, 1e-6)));
}

// An environment shows the energy that a wider lobe loses, so the albedos must follow its width.
FUNCTION Parameters with_min_alpha(Options o, Parameters p, real min_alpha) {
    if (o.anisotropy != 0) {
        // The lobe grows no longer.
        real alpha_x = mix(square(p.roughness), 1.0, square(p.anisotropy));
        p.anisotropy = select(min_alpha > square(p.roughness),
                              anisotropy_between(min_alpha, alpha_x), p.anisotropy);
    }
    p.roughness = max(p.roughness, sqrt(min_alpha));
    p.clearcoat_roughness = max(p.clearcoat_roughness, sqrt(min_alpha));
    return p;
}

// Of those that with_min_alpha raises.
FUNCTION real least_roughness(Options o, Parameters p) {
    return o.clearcoat != 0 ? min(p.roughness, p.clearcoat_roughness) : p.roughness;
}

FUNCTION Bsdf with_coat_normal(Options o, Bsdf b, real3 normal) {
    if (o.coat_normal != 0) {
        b.coat.frame = frame_around(normal);
    }
    return b;
}

FUNCTION Surface surface_of(Options o, Parameters p) {
    Surface s = opaque_surface(real(1.0));
    // The two maps' slopes add.
    s.normal = real3(p.normal.x * p.height.z + p.height.x * p.normal.z,
                     p.normal.y * p.height.z + p.height.y * p.normal.z,
                     max(p.normal.z * p.height.z, 1e-4));
    s.coat_normal =
        real3(p.clearcoat_normal.x, p.clearcoat_normal.y, max(p.clearcoat_normal.z, 1e-4));
    s.sheen_roughness = p.sheen_roughness;
    s.ior = p.ior;
    s.occlusion = p.occlusion;
    s.opacity = select(p.opacity_cutoff > 0.0, select(p.opacity < p.opacity_cutoff, 0.0, 1.0),
                       min(p.opacity, 1.0));
    if (o.volume != 0) {
        // Diffuse transmission alone is absorbed, but not bent.
        s.ior = select(p.transmission > 0.0, p.ior, 1.0);
        s.dispersed_ior = dispersed_ior(select(s.ior > 0.0, s.ior, 1e6), p.dispersion);
        s.thickness = p.thickness;
        s.absorption = scaled(optical_depth(p.attenuation_color), 1.0 / p.attenuation_distance);
    }
    return s;
}

// Once the textures have been read into the parameters.
FUNCTION Parameters at_surface_point(Options o, MaterialSettings settings, Parameters p,
                                     real4 vertex_color) {
    if (settings.vertex_colors != VERTEX_COLORS_NONE) {
        p.base_color = times(p.base_color, xyz_of(vertex_color));
        if (settings.vertex_colors == VERTEX_COLORS_UNLIT) {
            p.emissive = times(p.emissive, xyz_of(vertex_color));
        }
        p.opacity *= vertex_color.w;
    }
    if (o.anisotropy != 0) {
        p.anisotropy_rotation += arctan2(p.anisotropy_direction.y, p.anisotropy_direction.x);
    }
    if (settings.normal_mapped != 0) {
        real variance = p.normal_variance + p.height_variance;
        if (settings.is_grooved != 0) {
            Microfacet m = stretched(with_anisotropy(microfacet_prepare(p.roughness), p.anisotropy,
                                                     p.anisotropy_rotation),
                                     variance, plus(p.normal_covariances, p.height_covariances));
            p.roughness = sqrt(min(m.alpha_y, 1.0));
            p.anisotropy = anisotropy_between(m.alpha_y, m.alpha_x);
            p.anisotropy_rotation = arctan2(m.axis.y, m.axis.x);
        } else {
            p.roughness = roughened(p.roughness, variance);
        }
        p.clearcoat_roughness = roughened(p.clearcoat_roughness, p.clearcoat_normal_variance);
    }
    return p;
}
