// Tone maps, and the sRGB curve.
#pragma once

#include "math/common.h"

// The Khronos PBR Neutral tone mapper.
FUNCTION real3 tonemap_neutral(real3 c) {
    real darkest = min(min_component(c), 0.08);
    c = minus(c, grey(darkest - 6.25 * darkest * darkest));
    real peak = max_component(c);
    if (any(peak > 0.76)) {
        real new_peak = 1.0 - 0.0576 / (peak - 0.52);
        real loss = 0.15 * (peak - new_peak);
        real3 compressed = scaled(plus(c, grey(loss * peak)), new_peak / (peak * (loss + 1.0)));
        c = select3(peak > 0.76, compressed, c);
    }
    return c;
}

FUNCTION real aces_curve(real x) {
    return (x * (x + 0.0245786) - 0.000090537) / (x * (0.983729 * x + 0.432951) + 0.238081);
}

// Stephen Hill's fit of the ACES reference rendering and sRGB output transforms.
FUNCTION real3 tonemap_aces(real3 c) {
    c = real3(aces_curve(dot(c, real3(0.59719, 0.35458, 0.04823))),
              aces_curve(dot(c, real3(0.07600, 0.90834, 0.01566))),
              aces_curve(dot(c, real3(0.02840, 0.13383, 0.83777))));
    return real3(dot(c, real3(1.60475, -0.53108, -0.07367)),
                 dot(c, real3(-0.10208, 1.10813, -0.00605)),
                 dot(c, real3(-0.00327, -0.07276, 1.07602)));
}

FUNCTION real agx_curve(real value) {
    real x = clamp01((log2(max(value, 1e-10)) + 12.47393) / (4.026069 + 12.47393));
    real tail = -6.868 + x * (31.96 + x * (-40.14 + x * 15.5));
    return -0.00232 + x * (0.1191 + x * (0.4298 + x * tail));
}

FUNCTION real agx_to_linear(real x) { return exp2(2.2 * log2(max(x, 1e-10))); }

// Troy Sobotka's AgX, as fitted in Wrensch 2023, "Minimal AgX Implementation".
FUNCTION real3 tonemap_agx(real3 c) {
    c = real3(agx_curve(dot(c, real3(0.8424790623, 0.0784336000, 0.0792237451))),
              agx_curve(dot(c, real3(0.0423282423, 0.8784686365, 0.0791661275))),
              agx_curve(dot(c, real3(0.0423756549, 0.0784336000, 0.8791429738))));
    return real3(agx_to_linear(dot(c, real3(1.1968790051, -0.0980208811, -0.0990297441))),
                 agx_to_linear(dot(c, real3(-0.0528968518, 1.1519031299, -0.0989611768))),
                 agx_to_linear(dot(c, real3(-0.0529716355, -0.0980434501, 1.1510736726))));
}

// Reinhard et al. 2002, "Photographic Tone Reproduction for Digital Images", eq. 3, per channel.
FUNCTION real3 tonemap_reinhard(real3 c) { return over(c, plus(c, grey(1.0))); }

FUNCTION real3 tonemap(Settings settings, real3 c) {
    if (settings.tonemap == TONEMAP_NEUTRAL) {
        return tonemap_neutral(c);
    } else if (settings.tonemap == TONEMAP_ACES) {
        return tonemap_aces(c);
    } else if (settings.tonemap == TONEMAP_AGX) {
        return tonemap_agx(c);
    } else if (settings.tonemap == TONEMAP_REINHARD) {
        return tonemap_reinhard(c);
    } else {
        return c;
    }
}

// IEC 61966-2-1. The polynomial in the fourth root is 1.055 x^(1/2.4) - 0.055 to within
// 5e-7, as close as a float32 pow, and several times faster.
FUNCTION real encode_srgb(real x) {
    x = clamp01(x);
    real q = sqrt(sqrt(x));
    real q2 = q * q;
    real low = (-0.0585816804 + 0.125506082 * q) + q2 * (1.4502421 - 1.12084929 * q);
    real high = (1.14651502 - 0.833786523 * q) + q2 * (0.358946374 - 0.0679922621 * q);
    real curve = low + q2 * q2 * high;
    return select(x <= 0.0031308, 12.92 * x, curve);
}

// Linear, with straight alpha.
FUNCTION real3 tone_mapped(Settings settings, real4 pixel) {
    real3 c = real3(pixel.x, pixel.y, pixel.z);
    if (any(pixel.w < 1.0)) {
        c = select3(pixel.w > 0.0, scaled(c, 1.0 / max(pixel.w, TINY)), grey(0.0));
    }
    // Every curve is flat long before 1e12, and its squares stay finite. NaN becomes black.
    return tonemap(settings, min3(max3(c, grey(0.0)), grey(1e12)));
}

// sRGB with straight alpha.
FUNCTION real4 display(Settings settings, real3 background, real4 pixel) {
    real3 c = tone_mapped(settings, pixel);
    real alpha = clamp01(pixel.w);
    if (settings.background == BACKGROUND_COLOR) {
        c = mix3(background, min3(max3(c, grey(0.0)), grey(1.0)), alpha);
        alpha = real(1.0);
    }
    return real4(encode_srgb(c.x), encode_srgb(c.y), encode_srgb(c.z), alpha);
}
