// The albedo of a GGX reflection with exact Fresnel, for any index and anisotropy. It is that of a
// white lobe, times Fresnel at one fitted cosine. So it is exact for a mirror and for an index
// of 1.
#pragma once

#include "lobes/microfacet_reflection.h"
#include "terms/facet_fits.h"
#include "terms/fresnel.h"

// The range of facet_cosine_fit ends at this index, and that of facet_low_ior_fit starts at that.
#define FACET_HIGH_IOR 3.5
#define FACET_LOW_IOR 0.3

// A view of a lobe whose `roughness` is the fourth root of the mean of its squared alphas.
STRUCT(FacetView) {
    real energy_loss;
    real isotropic_cosine; // at which an isotropic lobe of that roughness is as much masked
    real cosine;
    real area;
    real alignment; // of the stretched view with the axis, from -1 to 1
};

FUNCTION FacetView facet_view(Options o, Microfacet m, real3 v) {
    FacetView view;
    view.cosine = min(abs_cos_theta(v), 1.0);
    view.isotropic_cosine = view.cosine;
    view.area = real(1.0);
    view.alignment = real(0.0);
    real more = real(0.0);
    if (o.anisotropy != 0) {
        real3 turned = to_axis(m.axis, v);
        real x2 = square(m.alpha_x * turned.x);
        real y2 = square(m.alpha_y * turned.y);
        real rise = view.cosine * alpha_of(m.roughness);
        real matched = min(rise * inversesqrt(x2 + y2 + rise * rise), 1.0);
        view.isotropic_cosine = select(m.alpha_x > m.alpha_y, matched, view.cosine);
        real inverse_area = inversesqrt(x2 + y2 + square(view.cosine));
        view.area = 1.0 / inverse_area;
        view.alignment = (x2 - y2) * square(inverse_area);
        // anisotropic_albedo ends at an alpha of 1, and these lobes reach the root of 2.
        more = (m.alpha_x - m.alpha_y)
               * anisotropic_loss_fit(view.cosine * inverse_area, view.alignment, m.alpha_x,
                                      m.alpha_y);
    }
    view.energy_loss = max(ggx_albedo(m.albedo, view.isotropic_cosine).energy_loss + more, 0.0);
    return view;
}

STRUCT(FacetCosine) {
    FacetCosineFit isotropic;
    AnisotropicCosineFit anisotropic;
    real aspect;
};

FUNCTION FacetCosine facet_cosine_prepare(Options o, Microfacet m, real root_f0) {
    real index = sqrt(min(abs(root_f0), (FACET_HIGH_IOR - 1.0) / (FACET_HIGH_IOR + 1.0)));
    FacetCosine fit;
    fit.isotropic = facet_cosine_fit_prepare(m.roughness, index);
    if (o.anisotropy != 0) {
        fit.aspect = m.alpha_y / m.alpha_x;
        fit.anisotropic = anisotropic_cosine_fit_prepare(m.roughness, fit.aspect, index);
    }
    return fit;
}

// The v.h at which the Fresnel term has its mean over the lobe.
FUNCTION real facet_cosine(Options o, Microfacet m, FacetCosine fit, FacetView view) {
    real alpha = square(m.roughness);
    real mu = view.isotropic_cosine;
    real cosine = mu + alpha * facet_cosine_fit_value(fit.isotropic, alpha / (alpha + mu), mu);
    if (o.anisotropy != 0) {
        real more = anisotropic_cosine_fit_value(fit.anisotropic, view.cosine / view.area,
                                                 view.alignment, view.area);
        cosine = select(m.alpha_x > m.alpha_y,
                        cosine * view.cosine / mu + view.area * (1.0 - fit.aspect) * more, cosine);
    }
    return clamp(cosine, MIN_COSINE, 1.0);
}

// Roughness blurs the critical angle. The reflectance is the same from the other side, at the
// refracted angle.
FUNCTION real mean_internal_fresnel(real roughness, real mu, real ior) {
    real alpha = alpha_of(roughness);
    real eta = clamp(ior, FACET_LOW_IOR, 1.0);
    real critical = sqrt(sine_squared(eta));
    real width = alpha * eta / (1.0 + alpha);
    real above = mu - critical;
    real reach = sqrt(above * above + width * width);
    real cosine =
        clamp(sqrt(0.5 * max(above + reach, 0.0) * (mu + critical)) / eta, MIN_COSINE, 1.0);
    real w = width / reach;
    cosine *= 1.0
              + sqrt(w)
                    * facet_low_ior_fit(above / reach, w, roughness,
                                        f_dielectric(cosine, 1.0 / eta).reflected, critical);
    real entering = f_dielectric(clamp(cosine, MIN_COSINE, 1.0), 1.0 / eta).transmitted;
    // Below the fit's range, the cone that lets light in keeps shrinking.
    real shrunk = 1.0 - entering * square(ior / eta) * (ior / eta);
    return select(ior < eta,
                  mix(f_dielectric(mu, ior).reflected, shrunk, alpha / (alpha + 0.1 * ior)),
                  shrunk);
}

// The mean of f_dielectric over the lobe. `cosine` is facet_cosine. An index outside 1 to
// FACET_HIGH_IOR needs the `extreme_ior` option.
FUNCTION real mean_dielectric_fresnel(Options o, Microfacet m, FacetView view, real cosine,
                                      real ior) {
    real f = f_dielectric(cosine, ior).reflected;
    if (o.extreme_ior != 0) {
        real q = square(m.roughness) / (square(m.roughness) + view.isotropic_cosine);
        real t = min(FACET_HIGH_IOR / ior, 1.0);
        f = select(ior < 1.0, mean_internal_fresnel(m.roughness, view.cosine, ior),
                   clamp01(f + q * t * (1.0 - t) * facet_high_ior_fit(q, m.roughness, t, f)));
    }
    return f;
}

// The cosine-weighted mean of f_dielectric, from the less dense side.
FUNCTION real hemispherical_fresnel(real root_f0) {
    real e = abs(root_f0);
    return e + e * (1.0 - e) * hemispherical_fresnel_fit(e);
}
