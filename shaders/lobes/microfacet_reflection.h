// Single scattering off microfacets, with the `distribution` and `masking` that the options name.
// The model multiplies by its own Fresnel term.
#pragma once

#include "lobes/lobe.h"
#include "terms/distribution.h"
#include "terms/ggx_albedo.h"
#include "terms/masking.h"

// Only GGX with Smith's masking can be anisotropic.
STRUCT(Microfacet) {
    real roughness;
    real alpha_x; // along the axis, and never less than alpha_y
    real alpha_y;
    real3 axis; // a unit vector in the tangent plane
    GgxAlbedo albedo;
    AnisotropicAlbedo anisotropic;
};

FUNCTION Microfacet microfacet_prepare(real roughness) {
    Microfacet m;
    m.roughness = roughness;
    m.alpha_y = alpha_of(roughness);
    m.alpha_x = m.alpha_y;
    m.axis = real3(1.0, 0.0, 0.0);
    m.albedo = ggx_albedo_prepare(m.alpha_y);
    return m;
}

// With the `anisotropy` option, a lobe whose albedo is wanted must pass through here.
FUNCTION Microfacet with_alphas(Microfacet m, real alpha_x, real alpha_y, real3 axis) {
    m.alpha_x = alpha_x;
    m.alpha_y = alpha_y;
    m.axis = axis;
    m.albedo = ggx_albedo_prepare(mean_alpha(alpha_x, alpha_y));
    m.anisotropic = anisotropic_albedo_prepare(alpha_x, alpha_y);
    return m;
}

// KHR_materials_anisotropy. The rotation is in radians.
FUNCTION Microfacet with_anisotropy(Microfacet m, real anisotropy, real rotation) {
    real alpha_x = floor_alpha(mix(square(m.roughness), 1.0, square(anisotropy)));
    return with_alphas(m, alpha_x, m.alpha_y, unit_circle(0.5 * INV_PI * rotation));
}

FUNCTION Microfacet microfacet_regularize(Microfacet m, real min_alpha, real light_alpha) {
    m.alpha_x = regularize_alpha(m.alpha_x, min_alpha, light_alpha);
    m.alpha_y = regularize_alpha(m.alpha_y, min_alpha, light_alpha);
    return m;
}

FUNCTION real distribution_term(Options o, Microfacet m, Geometry g) {
    if (o.anisotropy != 0) {
        return d_ggx_anisotropic(to_axis(m.axis, g.h), m.alpha_x, m.alpha_y);
    } else if (o.distribution == DISTRIBUTION_GGX) {
        return d_ggx(square(g.n_dot_h), g.sin2_h, m.alpha_y);
    } else if (o.distribution == DISTRIBUTION_BECKMANN) {
        return d_beckmann(square(g.n_dot_h), g.sin2_h, m.alpha_y);
    } else if (o.distribution == DISTRIBUTION_BLINN_PHONG) {
        return d_blinn_phong(square(g.n_dot_h), g.sin2_h, m.alpha_y);
    } else {
        return real(1.0);
    }
}

// Blinn-Phong has no closed form, and borrows Beckmann's.
FUNCTION real projected_area(Options o, Microfacet m, real3 d, real cosine) {
    if (o.anisotropy != 0) {
        return projected_area_ggx_anisotropic(to_axis(m.axis, d), m.alpha_x, m.alpha_y);
    } else if (o.distribution == DISTRIBUTION_BECKMANN
               || o.distribution == DISTRIBUTION_BLINN_PHONG) {
        return projected_area_beckmann(cosine, m.alpha_y);
    } else {
        return projected_area_ggx(cosine, m.alpha_y);
    }
}

FUNCTION real visibility_term(Options o, Microfacet m, Geometry g) {
    if (o.masking == MASKING_SMITH_CORRELATED || o.masking == MASKING_SMITH_SEPARABLE) {
        real area_v = projected_area(o, m, g.v, g.n_dot_v);
        real area_l = projected_area(o, m, g.l, g.n_dot_l);
        if (o.masking == MASKING_SMITH_CORRELATED) {
            return v_smith_correlated(g.n_dot_v, g.n_dot_l, area_v, area_l);
        } else {
            return v_smith_separable(g.n_dot_v, g.n_dot_l, area_v, area_l);
        }
    } else if (o.masking == MASKING_SCHLICK_DIRECT) {
        // Karis 2013, eq. 4.
        return v_schlick(g.n_dot_v, g.n_dot_l, square(m.roughness + 1.0) / 8.0);
    } else if (o.masking == MASKING_SCHLICK_IBL) {
        return v_schlick(g.n_dot_v, g.n_dot_l, m.alpha_y / 2.0);
    } else if (o.masking == MASKING_SCHLICK_ALPHA) {
        return v_schlick(g.n_dot_v, g.n_dot_l, square(m.alpha_y + 1.0) / 8.0);
    } else if (o.masking == MASKING_V_CAVITY) {
        return v_v_cavity(g.n_dot_v, g.n_dot_l, g.n_dot_h, g.v_dot_h);
    } else {
        return v_unmasked(g.n_dot_v, g.n_dot_l);
    }
}

FUNCTION real microfacet_eval(Options o, Microfacet m, Geometry g) {
    return select(g.reflected, distribution_term(o, m, g) * visibility_term(o, m, g), 0.0);
}

FUNCTION real3 sample_normal(Options o, Microfacet m, real3 v, RandomSample u) {
    if (o.anisotropy != 0) {
        return from_axis(m.axis, sample_visible_ggx(to_axis(m.axis, v), m.alpha_x, m.alpha_y, u));
    } else if (o.distribution == DISTRIBUTION_BECKMANN) {
        return sample_beckmann(m.alpha_y, u);
    } else if (o.distribution == DISTRIBUTION_BLINN_PHONG) {
        return sample_cosine_power(blinn_phong_exponent(m.alpha_y) + 1.0, u);
    } else {
        return sample_visible_ggx(v, m.alpha_y, m.alpha_y, u);
    }
}

// In the upper hemisphere, whichever side the view is on.
FUNCTION real3 sample_reflection(Options o, Microfacet m, real3 v, RandomSample u) {
    v = upper_hemisphere(v);
    return reflect(negate(v), sample_normal(o, m, v, u));
}

FUNCTION real pdf_reflection(Options o, Microfacet m, Geometry g) {
    real d = distribution_term(o, m, g);
    if (o.distribution == DISTRIBUTION_GGX) {
        return pdf_visible(d, g.n_dot_v, projected_area(o, m, g.v, g.n_dot_v));
    } else {
        return pdf_reflected(d, g);
    }
}

FUNCTION LobeSample microfacet_sample(Options o, Microfacet m, real3 v, RandomSample u) {
    return reflection_sample(o, v, sample_reflection(o, m, v, u), real(LOBE_GLOSSY));
}

FUNCTION real microfacet_pdf(Options o, Microfacet m, Geometry g) {
    return select(g.reflected, pdf_reflection(o, m, g), 0.0);
}

// Of GGX with height-correlated masking.
FUNCTION Dfg microfacet_albedo(Options o, Microfacet m, real3 d) {
    if (o.anisotropy != 0) {
        return anisotropic_albedo(o, m.albedo, m.anisotropic, to_axis(m.axis, d).x,
                                  abs_cos_theta(d));
    } else {
        return ggx_albedo(m.albedo, abs_cos_theta(d));
    }
}

// Over all directions, weighted by the cosine.
FUNCTION Dfg microfacet_mean_albedo(Options o, Microfacet m) {
    if (o.anisotropy != 0) {
        return anisotropic_mean_albedo(o, m.albedo, m.anisotropic);
    } else {
        return ggx_mean_dfg(o, m.roughness);
    }
}
