// Belcour and Barla 2017, "A Practical Extension to Microfacet Theory for the Modeling of Varying
// Iridescence", as KHR_materials_iridescence has it.
#pragma once

#include "terms/fresnel.h"

// The cosines and sines of the phases of one and of two round trips, as the eye sees them, in CIE
// XYZ.
STRUCT(Harmonics) {
    real3 first;
    real3 second;
    real3 first_sine;
    real3 second_sine;
};

// One Gaussian of the fit to the eye's response, in Fourier space, in the order of Harmonics.
FUNCTION real4 gaussian_harmonics(real path, real height, real frequency, real decay) {
    real envelope = exp2(path * path * (decay * -5.695531729995002e-17)); // (2 pi nm)^2 / ln 2
    real3 first = scaled(unit_circle(path * frequency), envelope);
    real again = height * square(envelope);
    return real4(height * first.x, again * (2.0 * first.x * first.x - square(envelope)),
                 height * first.y, again * (2.0 * first.x * first.y));
}

// For a path difference in nanometres.
FUNCTION Harmonics film_harmonics(real path) {
    real4 x = gaussian_harmonics(path, real(0.846590002304), real(1.6810e-3), real(4.3278e9));
    x = add_texel(x,
                  gaussian_harmonics(path, real(0.153868306513), real(2.2399e-3), real(4.5282e9)),
                  real(1.0));
    real4 y = gaussian_harmonics(path, real(1.000221893584), real(1.7953e-3), real(9.3046e9));
    real4 z = gaussian_harmonics(path, real(1.001122485722), real(2.2084e-3), real(6.6121e9));
    Harmonics h;
    h.first = real3(x.x, y.x, z.x);
    h.second = real3(x.y, y.y, z.y);
    h.first_sine = real3(x.z, y.z, z.z);
    h.second_sine = real3(x.w, y.w, z.w);
    return h;
}

FUNCTION real3 xyz_to_rec709(real3 xyz) {
    return real3(dot(xyz, real3(3.2404542, -1.5371385, -0.4985314)),
                 dot(xyz, real3(-0.9692660, 1.8760108, 0.0415560)),
                 dot(xyz, real3(0.0556434, -0.2040259, 1.0572252)));
}

// A film's saturated colours lie outside the gamut.
FUNCTION real3 bounded(real3 color) { return min3(max3(color, grey(0.0)), grey(1.0)); }

// The amplitude that the film's lower face reflects head on. It is negative for a half-turn shift.
FUNCTION real film_base_amplitude(real f0, real film_ior) {
    real root = sqrt(min(f0 + 0.0001, 0.9999));
    // (n3 - n2) / (n3 + n2), with the base's index n3 = (1 + root) / (1 - root) multiplied out.
    return (1.0 + root - film_ior * (1.0 - root)) / (1.0 + root + film_ior * (1.0 - root));
}

FUNCTION real film_channel(real upper, real lower, real first_order, real second_order) {
    real passed = 1.0 - upper;
    real round_trip = clamp(upper * lower, 1e-5, 0.9999);
    real from_below = passed * passed * lower / (1.0 - round_trip);
    real fringes = sqrt(round_trip) * first_order + round_trip * second_order;
    return max(upper + from_below + 2.0 * (from_below - passed) * fringes, 0.0);
}

// The film's lower face.
STRUCT(FilmBase) {
    real3 f0;
    real3 shift; // the cosine of each channel's phase shift, which is 0 or pi
};

FUNCTION FilmBase film_base(real3 f0, real film_ior) {
    real3 a = real3(film_base_amplitude(f0.x, film_ior), film_base_amplitude(f0.y, film_ior),
                    film_base_amplitude(f0.z, film_ior));
    FilmBase base;
    base.f0 = times(a, a);
    base.shift = real3(select(a.x < 0.0, 1.0, -1.0), select(a.y < 0.0, 1.0, -1.0),
                       select(a.z < 0.0, 1.0, -1.0));
    return base;
}

// An index of 1 or more lets all light in.
STRUCT(Film) {
    real contrast; // the squared index less 1
    real inverse_ior;
    real f0;
    real thickness;
};

FUNCTION Film film_prepare(real ior, real thickness) {
    Film film;
    film.contrast = (ior - 1.0) * (ior + 1.0);
    film.inverse_ior = 1.0 / ior;
    film.f0 = f0_from_ior(ior);
    film.thickness = thickness;
    return film;
}

// What the film's reflectance at one angle has in common over any base.
STRUCT(FilmAngle) {
    real upper;        // the reflectance of its outer face
    real lower_weight; // Schlick's weight at its inner face
    real3 first;       // in XYZ
    real3 second;      // in RGB
};

FUNCTION FilmAngle film_at(Film film, real cosine) {
    // The index times the cosine inside. The phase, of many radians, magnifies its error.
    real root2 = film.contrast + cosine * cosine;
    real root = root2 * refined_inversesqrt(max(root2, TINY));
    Harmonics h = film_harmonics(2.0 * film.thickness * root);
    FilmAngle at;
    at.upper = mix(film.f0, 1.0, schlick_weight(cosine));
    at.lower_weight = schlick_weight(min(root * film.inverse_ior, 1.0));
    at.first = h.first;
    at.second = xyz_to_rec709(h.second);
    return at;
}

FUNCTION real3 f_thin_film(FilmAngle at, FilmBase base) {
    real3 lower = mix3(base.f0, grey(1.0), at.lower_weight);
    real3 first = xyz_to_rec709(times(at.first, base.shift));
    return real3(film_channel(at.upper, lower.x, first.x, at.second.x),
                 film_channel(at.upper, lower.y, first.y, at.second.y),
                 film_channel(at.upper, lower.z, first.z, at.second.z));
}

// The most that the film reflects head on at any thickness: Airy's sum with both faces in phase.
FUNCTION real film_peak(Film film, FilmBase base) {
    real upper = sqrt(film.f0);
    real lower = sqrt(max_component(base.f0));
    return square((upper + lower) / (1.0 + upper * lower));
}
