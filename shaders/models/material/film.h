// Couples the diffuse base to a film, reciprocally and without a loss.
//
// A film's albedo has no closed form, so the base is charged for a smooth curve through the film's
// reflectance at three angles, whose albedo is known. The microfacets reflect the curve in place of
// the film in proportion to the base's albedo. The sum is then what the true film would give.
#pragma once

#include "lobes/coupled_diffuse.h"
#include "lobes/facet_moments.h"
#include "lobes/multiple_scattering.h"
#include "models/material/fresnel.h"

// The coefficients of FacetMoments.
STRUCT(FilmCurve) {
    real3 one;
    real3 schlick;
    real3 grazing;
    real3 head_on;
};

FUNCTION real3 curve_value(FilmCurve c, FacetMoments m) {
    real3 sum = add_scaled(scaled(c.one, m.one), c.schlick, m.schlick);
    return add_scaled(add_scaled(sum, c.grazing, m.grazing), c.head_on, m.head_on);
}

FUNCTION real3 above_schlick(BaseFresnel base, real cosine) {
    real3 film = f_thin_film(film_at(base.film, cosine), base.on_dielectric);
    return minus(min3(film, grey(1.0)), grey(schlick_weight(cosine)));
}

FUNCTION real3 control_point(real3 low, real3 middle, real3 high, real3 weights) {
    return bounded(
        add_scaled(add_scaled(scaled(low, weights.x), middle, weights.y), high, weights.z));
}

// A quadratic Bezier curve that rises to 1 at grazing. Its control points keep it within [0, 1].
FUNCTION FilmCurve film_curve(BaseFresnel base) {
    real3 low = above_schlick(base, real(0.3));
    real3 middle = above_schlick(base, real(0.65));
    real3 high = above_schlick(base, real(0.95));
    real3 first = control_point(low, middle, high, real3(4.863739, -4.863739, 1.791904));
    real3 second = control_point(low, middle, high, real3(-1.375237, 3.811135, -1.647017));
    real3 third = control_point(low, middle, high, real3(0.1312906, -0.3877008, 1.27644));
    FilmCurve c;
    c.one = second;
    c.schlick = complement(first);
    c.grazing = minus(first, second);
    c.head_on = minus(third, second);
    return c;
}

// As CoupledDiffuse, in each channel, with the film at its weight.
STRUCT(FilmCoupling) {
    FilmCurve curve;
    MomentFit moments;
    real3 albedo;        // of the diffuse base, on both its sides
    real3 film_multiple; // see multiple_scattering_fresnel
    real3 multiple_fresnel;
    real3 normalization;
};

FUNCTION real3 film_transmittance(FilmCoupling c, FacetMoments m) {
    real3 left = add_scaled(complement(curve_value(c.curve, m)), c.multiple_fresnel, m.one - 1.0);
    return max3(left, grey(0.0));
}

// `bare` is the coupling without the film, and `mean` the microfacet lobe's mean albedo.
FUNCTION FilmCoupling film_coupling(BaseFresnel base, CoupledDiffuse bare, real3 albedo,
                                    Microfacet m, Dfg mean) {
    FilmCurve film;
    film.one = grey(0.0);
    film.schlick = grey(0.0);
    film.grazing = grey(0.0);
    film.head_on = grey(0.0);
    if (any(base.metallic < 1.0)) {
        film = film_curve(base);
    }
    FacetMoments hemisphere = moments_of(real(1.0), real(1.0 / 21.0), real(1.0 / 6.0), real(0.5));
    real weight = base.film_weight;
    FilmCoupling c;
    c.curve.one = mix3(grey(bare.f0), film.one, weight);
    c.curve.schlick = mix3(grey(bare.f90 - bare.f0), film.schlick, weight);
    c.curve.grazing = scaled(film.grazing, weight);
    c.curve.head_on = scaled(film.head_on, weight);
    c.moments = facet_moments_prepare(m);
    c.albedo = albedo;
    c.film_multiple = summed_bounces(curve_value(film, hemisphere), mean);
    c.multiple_fresnel = mix3(grey(bare.multiple_fresnel), c.film_multiple, weight);
    c.normalization = grey(1.0);
    real3 entering = film_transmittance(c, mean_facet_moments(m, mean));
    c.normalization = over(grey(INV_PI), max3(entering, grey(1e-4)));
    return c;
}
