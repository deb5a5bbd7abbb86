// Fresnel reflectance for unpolarised light, at a cosine in (0, 1].
#pragma once

#include "math/common.h"

// How far the reflectance has risen from f0 to f90. Schlick 1994.
FUNCTION real schlick_weight(real cosine) {
    real x = 1.0 - cosine;
    return square(x * x) * x;
}

// Its mean at v.h, over a cosine lobe of lights: a fit to the integral, good to 3e-5.
FUNCTION real mean_schlick_weight(real n_dot_v) {
    real x = 1.0 - n_dot_v;
    return 8.02e-5 + x * (2.1199e-3 + x * (8.7007e-3 + x * (8.9826e-3 + x * 8.2430e-3)));
}

// The mean of Schlick's weight over a lobe, roughly: a rough one meets the view less obliquely.
FUNCTION real estimated_weight(real roughness, real cosine) {
    return schlick_weight(cosine + 0.5 * roughness * (1.0 - cosine));
}

// Schlick's weight, as fitted in Karis 2013, "Real Shading in Unreal Engine 4", eq. 5.
FUNCTION real spherical_gaussian_weight(real cosine) {
    return exp2((-5.55473 * cosine - 6.98316) * cosine);
}

FUNCTION real f0_from_ior(real ior) { return square((ior - 1.0) / (ior + 1.0)); }

FUNCTION real ior_from_f0(real f0) { return square(1.0 + sqrt(f0)) / max(1.0 - f0, 1e-9); }

// The two add up to 1. Each is formed on its own, so that neither loses digits when it is small.
STRUCT(FresnelSplit) {
    real reflected;
    real transmitted;
};

// A complex index eta + ik, by what Fresnel's equations read of it.
STRUCT(ComplexIor) {
    real contrast; // the real part of (eta + ik)^2 - 1
    real eta_k;
};

FUNCTION ComplexIor complex_ior(real eta, real k) {
    ComplexIor ior;
    ior.contrast = (eta - 1.0) * (eta + 1.0) - k * k;
    ior.eta_k = eta * k;
    return ior;
}

// Gulbrandsen 2014, "Artist Friendly Metallic Fresnel", with the edge tint equal to the colour.
FUNCTION ComplexIor complex_ior_from_color(real color) {
    real r = min(color, 0.9999);
    real absorbed = max(1.0 - color, 0.0001);
    real eta = r * absorbed / (1.0 + r) + square(1.0 + sqrt(r));
    real k2 = (r * square(eta + 1.0) - square(eta - 1.0)) / absorbed;
    return complex_ior(eta, sqrt(max(k2, 0.0)));
}

// Born and Wolf, "Principles of Optics". With t the root of (eta + ik)^2 - sin^2, `a` is its real
// part, `modulus` is |t|^2 and `contrast2` is |(eta + ik)^2 - 1|^2. It is factored so that an
// index of 1 reflects exactly nothing.
FUNCTION FresnelSplit unpolarised(real cosine, real a, real modulus, real contrast2) {
    real sin2 = sine_squared(cosine);
    real crossed = a * (2.0 * cosine);
    real s_divisor = modulus + cosine * cosine + crossed;
    real p_even = modulus * (cosine * cosine) + sin2 * sin2;
    real p_divisor = p_even + crossed * sin2;
    real scale = 1.0 / (s_divisor * s_divisor * p_divisor);
    FresnelSplit light;
    light.reflected = min(contrast2 * p_even * scale, 1.0);
    light.transmitted = crossed * (2.0 * s_divisor * p_divisor + contrast2 * sin2) * scale;
    return light;
}

// Past the critical angle the root is imaginary, and the reflectance 1.
FUNCTION FresnelSplit f_dielectric(real cosine, real ior) {
    // Beyond 1e6 the divisors overflow float32, and less than 1e-5 of the light enters.
    real contrast = complex_ior(min(ior, 1e6), real(0.0)).contrast;
    real root2 = contrast + cosine * cosine;
    return unpolarised(cosine, sqrt(max(root2, 0.0)), abs(root2), contrast * contrast);
}

FUNCTION FresnelSplit f_conductor(real cosine, ComplexIor ior) {
    real real_part = ior.contrast + cosine * cosine;
    real imaginary2 = square(2.0 * ior.eta_k);
    real modulus = sqrt(square(real_part) + imaginary2);

    // The smaller part of the root comes from the product of the two, where a difference cancels.
    real larger2 = 0.5 * (modulus + abs(real_part)) + TINY;
    real a = select(real_part < 0.0, ior.eta_k, larger2) * inversesqrt(larger2);
    return unpolarised(cosine, a, modulus, square(ior.contrast) + imaginary2);
}
