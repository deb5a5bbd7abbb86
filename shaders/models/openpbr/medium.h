// The homogeneous media that fill an OpenPBR solid. A thin wall has none.
#pragma once

#include "math/common.h"

// Stands in for a length of 0.
#define MIN_LENGTH 1e-9

STRUCT(Medium) {
    real3 absorption; // these two are per unit of length
    real3 scattering;
    real anisotropy; // of Henyey and Greenstein's phase function
};

// White light has `color` after `depth`. At a depth of 0 there is no medium.
FUNCTION Medium transmission_medium(real3 color, real3 scatter, real depth, real anisotropy,
                                    real thin_walled) {
    real density = select(both(depth > 0.0, thin_walled < 0.5), 1.0 / max(depth, MIN_LENGTH), 0.0);
    real3 absorbed = minus(optical_depth(color), scatter);
    Medium m;
    m.absorption = scaled(minus(absorbed, grey(min(min_component(absorbed), 0.0))), density);
    m.scattering = scaled(scatter, density);
    m.anisotropy = anisotropy;
    return m;
}

// The share of the extinction that is absorption, in a medium that reflects `color` after every
// bounce. Van de Hulst's relation, C = (1 - s) (1 - 0.139 s) / (1 + 1.17 s), solved for s.
FUNCTION real absorbed_share(real color, real anisotropy) {
    real b = 1.139 + 1.17 * color;
    real s2 = square(2.0 * (1.0 - color) / (b + sqrt(b * b - 0.556 * (1.0 - color))));
    return min(s2 * (1.0 - anisotropy) / max(1.0 - anisotropy * s2, 1e-6), 1.0);
}

FUNCTION Medium subsurface_medium(real3 color, real3 scale, real radius, real anisotropy,
                                  real thin_walled) {
    real3 mean_free_path = max3(scaled(scale, radius), grey(MIN_LENGTH));
    real3 extinction = over(grey(select(thin_walled < 0.5, 1.0, 0.0)), mean_free_path);
    real3 absorbed = real3(absorbed_share(color.x, anisotropy), absorbed_share(color.y, anisotropy),
                           absorbed_share(color.z, anisotropy));
    Medium m;
    m.absorption = times(extinction, absorbed);
    m.scattering = times(extinction, complement(absorbed));
    m.anisotropy = anisotropy;
    return m;
}
