// A thin film between the coat or the air and the base. Belcour and Barla 2017, "A Practical
// Extension to Microfacet Theory for the Modeling of Varying Iridescence", to the second order.
#pragma once

#include "terms/f82_tint.h"
#include "terms/thin_film.h"

STRUCT(ThinFilm) {
    real weight;
    real thickness; // in nanometres
    real3 ior2;     // the squared indices above it, within it and of the dielectric
    real3 inverse_ior2;
    real estimate; // of its reflectance head on, to choose lobes by
    real3 metal;   // the complex amplitude that a metal under it reflects head on
    real3 metal_imaginary;
};

// As x + iy, with the index that Gulbrandsen 2014, "Artist Friendly Metallic Fresnel", gives.
FUNCTION real3 metal_amplitude(real f0, real edge_tint, real film_ior) {
    real r = min(f0, 0.9999);
    real highest = ior_from_f0(r);
    real lowest = (1.0 - r) / (1.0 + r);
    real eta = mix(highest, lowest, edge_tint);
    // The paper's k^2, factored so that it keeps its digits.
    real k2 = edge_tint * (highest - lowest) * max(eta - 1.0 / highest, 0.0);
    return scaled(real3(square(film_ior) - eta * eta - k2, -2.0 * film_ior * sqrt(k2), 0.0),
                  1.0 / (square(film_ior + eta) + k2));
}

FUNCTION ThinFilm thin_film_prepare(real weight, real thickness, real3 ior, real3 metal_f0,
                                    real3 edge_tint) {
    real3 red = metal_amplitude(metal_f0.x, edge_tint.x, ior.y);
    real3 green = metal_amplitude(metal_f0.y, edge_tint.y, ior.y);
    real3 blue = metal_amplitude(metal_f0.z, edge_tint.z, ior.y);
    ThinFilm film;
    film.weight = select(thickness > 0.0, weight, 0.0);
    film.thickness = thickness;
    film.ior2 = times(ior, ior);
    film.inverse_ior2 = over(grey(1.0), film.ior2);
    film.estimate = clamp(2.0 * f0_from_ior(ior.y / ior.x), 0.02, 0.5);
    film.metal = real3(red.x, green.x, blue.x);
    film.metal_imaginary = real3(red.y, green.y, blue.y);
    return film;
}

// What a ray meets, by its cosine in the air.
STRUCT(Fringes) {
    real3 s; // each medium's admittance, in the two polarisations
    real3 p;
    real upper_s; // the amplitudes that the film's outer face reflects
    real upper_p;
    Harmonics xyz;
};

FUNCTION real face_amplitude(real above, real below) { return (above - below) / (above + below); }

// Balanced so that a flat spectrum is grey.
FUNCTION real3 mean_fringe(real3 xyz) {
    return times(xyz_to_rec709(xyz), real3(1.0 / 1.20537, 1.0 / 0.94832, 1.0 / 0.91001));
}

FUNCTION Fringes fringes_at(ThinFilm film, real cosine) {
    real3 squares = max3(plus(minus(film.ior2, grey(1.0)), grey(cosine * cosine)), grey(1e-12));
    Fringes f;
    // The phase, of many radians, magnifies the error of the film's.
    f.s = real3(sqrt(squares.x), squares.y * refined_inversesqrt(squares.y), sqrt(squares.z));
    f.p = times(f.s, film.inverse_ior2);
    f.upper_s = face_amplitude(f.s.x, f.s.y);
    f.upper_p = face_amplitude(f.p.x, f.p.y);
    f.xyz = film_harmonics(2.0 * film.thickness * f.s.y);
    return f;
}

// Airy's sum as a Fourier series, from the amplitudes that the two faces reflect. `lower2` is the
// lower one's squared modulus. `first` and `second` are the real parts of it times a round trip's
// phase factor, and of that squared.
FUNCTION real3 airy_transmittance(real upper, real3 lower2, real3 first, real3 second) {
    real3 mean = over(scaled(complement(lower2), 1.0 - upper * upper),
                      max3(complement(scaled(lower2, upper * upper)), grey(1e-6)));
    return times(mean, add_scaled(grey(1.0), minus(scaled(second, upper), first), 2.0 * upper));
}

FUNCTION real3 into_dielectric(Fringes f, real upper, real lower) {
    return airy_transmittance(upper, grey(lower * lower), scaled(mean_fringe(f.xyz.first), lower),
                              scaled(mean_fringe(f.xyz.second), lower * lower));
}

FUNCTION real3 filmed_dielectric(Fringes f) {
    real3 s = into_dielectric(f, f.upper_s, face_amplitude(f.s.y, f.s.z));
    real3 p = into_dielectric(f, f.upper_p, face_amplitude(f.p.y, f.p.z));
    return bounded(add_scaled(grey(1.0), plus(s, p), -0.5));
}

FUNCTION real3 filmed_metal(ThinFilm film, Fringes f, F82Tint metal, real cosine) {
    real3 x = film.metal;
    real3 y = film.metal_imaginary;
    real3 first =
        minus(times(x, mean_fringe(f.xyz.first)), times(y, mean_fringe(f.xyz.first_sine)));
    real3 second = add_scaled(times(minus(times(x, x), times(y, y)), mean_fringe(f.xyz.second)),
                              times(times(x, y), mean_fringe(f.xyz.second_sine)), -2.0);
    real upper = sqrt(0.5 * (square(f.upper_s) + square(f.upper_p)));
    real3 passed = airy_transmittance(select(f.upper_s < 0.0, -upper, upper),
                                      plus(times(x, x), times(y, y)), first, second);
    return bounded(minus(complement(passed), f82_dip(metal, cosine)));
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
