// A thin film between the coat or the air and the base. Belcour and Barla 2017, "A Practical
// Extension to Microfacet Theory for the Modeling of Varying Iridescence", to the second order.
#pragma once

#include "terms/f82_tint.h"
#include "terms/thin_film.h"

STRUCT(ThinFilm) {
    real weight;
    real thickness; // in nanometres
    real3 ior2;     // the squared indices above it, within it and of the dielectric
    real3 metal;    // the amplitude that a metal under it reflects head on
};

// A metal counts as the dielectric that has its reflectance.
FUNCTION real metal_amplitude(real f0, real film_ior) {
    real root = sqrt(f0);
    return (film_ior * (1.0 - root) - (1.0 + root)) / (film_ior * (1.0 - root) + (1.0 + root));
}

FUNCTION ThinFilm thin_film_prepare(real weight, real thickness, real3 ior, real3 metal_f0) {
    ThinFilm film;
    film.weight = select(thickness > 0.0, weight, 0.0);
    film.thickness = thickness;
    film.ior2 = times(ior, ior);
    film.metal = real3(metal_amplitude(metal_f0.x, ior.y), metal_amplitude(metal_f0.y, ior.y),
                       metal_amplitude(metal_f0.z, ior.y));
    return film;
}

// What a ray meets, by its cosine in the air.
STRUCT(Fringes) {
    real3 s; // each medium's admittance, in the two polarisations
    real3 p;
    real upper_s; // the amplitudes that the film's outer face reflects
    real upper_p;
    real3 first; // the cosines of one and two round trips' phases, averaged over each channel
    real3 second;
};

FUNCTION real face_amplitude(real above, real below) { return (above - below) / (above + below); }

FUNCTION real3 mean_fringe(real path) {
    return over(film_sensitivity(path, grey(1.0)), real3(1.20537, 0.94832, 0.91001));
}

FUNCTION Fringes fringes_at(ThinFilm film, real cosine) {
    real3 squares = max3(plus(minus(film.ior2, grey(1.0)), grey(cosine * cosine)), grey(1e-12));
    Fringes f;
    // The phase, of many radians, magnifies the error of the film's.
    f.s = real3(sqrt(squares.x), squares.y * refined_inversesqrt(squares.y), sqrt(squares.z));
    f.p = over(f.s, film.ior2);
    f.upper_s = face_amplitude(f.s.x, f.s.y);
    f.upper_p = face_amplitude(f.p.x, f.p.y);
    f.first = mean_fringe(2.0 * film.thickness * f.s.y);
    f.second = mean_fringe(4.0 * film.thickness * f.s.y);
    return f;
}

// Airy's sum as a Fourier series, from the amplitudes that the two faces reflect.
FUNCTION real3 airy_transmittance(Fringes f, real upper, real3 lower) {
    real3 k = scaled(lower, upper);
    real3 mean = over(scaled(complement(times(lower, lower)), 1.0 - upper * upper),
                      max3(complement(times(k, k)), grey(1e-6)));
    return times(mean, add_scaled(grey(1.0), times(k, minus(times(k, f.second), f.first)), 2.0));
}

// Saturated colours lie outside the gamut.
FUNCTION real3 unit_range(real3 color) { return min3(max3(color, grey(0.0)), grey(1.0)); }

FUNCTION real3 filmed_dielectric(Fringes f) {
    real3 s = airy_transmittance(f, f.upper_s, grey(face_amplitude(f.s.y, f.s.z)));
    real3 p = airy_transmittance(f, f.upper_p, grey(face_amplitude(f.p.y, f.p.z)));
    return unit_range(add_scaled(grey(1.0), plus(s, p), -0.5));
}

FUNCTION real3 filmed_metal(ThinFilm film, Fringes f, F82Tint metal, real cosine) {
    real upper = sqrt(0.5 * (square(f.upper_s) + square(f.upper_p)));
    real3 passed = airy_transmittance(f, select(f.upper_s < 0.0, -upper, upper), film.metal);
    return unit_range(minus(complement(passed), f82_dip(metal, cosine)));
}

// A reflectance as a function of a plain Fresnel term F: mix(at_0, at_1, F).
STRUCT(Ramp) {
    real3 at_0;
    real3 at_1;
};

// The one that stays within 0 and 1, and gives `target` where F is `plain`.
FUNCTION Ramp ramp_through(real plain, real3 target) {
    Ramp ramp;
    ramp.at_0 = max3(scaled(minus(target, grey(plain)), 1.0 / max(1.0 - plain, 1e-6)), grey(0.0));
    ramp.at_1 =
        add_scaled(grey(1.0), min3(minus(target, grey(plain)), grey(0.0)), 1.0 / max(plain, 1e-9));
    ramp.at_1 = max3(ramp.at_1, grey(0.0));
    return ramp;
}
