// Belcour and Barla 2017, "A Practical Extension to Microfacet Theory for the Modeling of Varying
// Iridescence", as KHR_materials_iridescence has it.
#pragma once

#include "terms/fresnel.h"

// The eye's response to a path difference in nanometres: Gaussians fitted to CIE XYZ, in Fourier
// space. Each `shift` is the cosine of that channel's phase shift, which is 0 or pi.
FUNCTION real3 film_sensitivity(real path, real3 shift) {
    real p2 = square(2.0 * PI * 1e-9 * path);
    real x = 0.846590002304 * unit_circle(path * 1.6810e-3).x * exp(-4.3278e9 * p2)
             + 0.153868306513 * unit_circle(path * 2.2399e-3).x * exp(-4.5282e9 * p2);
    real y = 1.000221893584 * unit_circle(path * 1.7953e-3).x * exp(-9.3046e9 * p2);
    real z = 1.001122485722 * unit_circle(path * 2.2084e-3).x * exp(-6.6121e9 * p2);
    real3 xyz = times(real3(x, y, z), shift);
    return real3(dot(xyz, real3(3.2404542, -1.5371385, -0.4985314)),
                 dot(xyz, real3(-0.9692660, 1.8760108, 0.0415560)),
                 dot(xyz, real3(0.0556434, -0.2040259, 1.0572252)));
}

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

// What the film's reflectance has in common over any base. An index of 1 or more lets all light in.
STRUCT(Film) {
    real ior;
    real upper;        // the reflectance of its outer face
    real lower_weight; // Schlick's weight at its inner face
    real path;
};

FUNCTION Film film_at(real cosine, real ior, real thickness) {
    // The index times the cosine inside. The phase, of many radians, magnifies its error.
    real root2 = (ior - 1.0) * (ior + 1.0) + cosine * cosine;
    real root = root2 * refined_inversesqrt(max(root2, TINY));
    Film film;
    film.ior = ior;
    film.upper = mix(f0_from_ior(ior), 1.0, schlick_weight(cosine));
    film.lower_weight = schlick_weight(min(root / ior, 1.0));
    film.path = 2.0 * thickness * root;
    return film;
}

FUNCTION real3 f_thin_film(Film film, real3 f0) {
    real3 base = real3(film_base_amplitude(f0.x, film.ior), film_base_amplitude(f0.y, film.ior),
                       film_base_amplitude(f0.z, film.ior));
    real3 lower = mix3(times(base, base), grey(1.0), film.lower_weight);
    real3 shift = real3(select(base.x < 0.0, 1.0, -1.0), select(base.y < 0.0, 1.0, -1.0),
                        select(base.z < 0.0, 1.0, -1.0));
    real3 first = film_sensitivity(film.path, shift);
    real3 second = film_sensitivity(2.0 * film.path, grey(1.0));
    return real3(film_channel(film.upper, lower.x, first.x, second.x),
                 film_channel(film.upper, lower.y, first.y, second.y),
                 film_channel(film.upper, lower.z, first.z, second.z));
}

// The most that the film reflects head on at any thickness: Airy's sum with both faces in phase.
FUNCTION real film_peak(real film_ior, real3 f0) {
    real upper = sqrt(f0_from_ior(film_ior));
    real lower = max(abs(film_base_amplitude(max_component(f0), film_ior)),
                     abs(film_base_amplitude(min_component(f0), film_ior)));
    return square((upper + lower) / (1.0 + upper * lower));
}
