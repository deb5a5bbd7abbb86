// A metal's Fresnel term from its colours at normal incidence and at 82 degrees. Kutz, Hasan and
// Edmondson 2021, "Novel Aspects of the Adobe Standard Material".
#pragma once

#include "terms/fresnel.h"

// Schlick's weight at a cosine of 1/7, and mu (1 - mu)^6 there.
#define F82_WEIGHT (7776.0 / 16807.0)
#define F82_DIP (46656.0 / 823543.0)

STRUCT(F82Tint) {
    real3 f0;
    real3 dip;
};

FUNCTION F82Tint f82_tint(real3 f0, real3 tint) {
    F82Tint f;
    f.f0 = f0;
    f.dip = scaled(times(mix3(f0, grey(1.0), F82_WEIGHT), complement(tint)), 1.0 / F82_DIP);
    return f;
}

// How far it lies below Schlick's curve.
FUNCTION real3 f82_dip(F82Tint f, real cosine) {
    return scaled(f.dip, cosine * (1.0 - cosine) * schlick_weight(cosine));
}

// The dip can take a dark metal below 0.
FUNCTION real3 f_f82_tint(F82Tint f, real cosine) {
    real weight = schlick_weight(cosine);
    return max3(minus(add_scaled(grey(weight), f.f0, 1.0 - weight), f82_dip(f, cosine)), grey(0.0));
}

// Weighted by the cosine.
FUNCTION real3 mean_f82_tint(F82Tint f) {
    return max3(add_scaled(mix3(f.f0, grey(1.0), 1.0 / 21.0), f.dip, -1.0 / 126.0), grey(0.0));
}
