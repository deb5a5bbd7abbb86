// The light that a lobe gathers, from an environment that was averaged over round lobes of every
// width. Karis 2013, "Real Shading in Unreal Engine 4". Include a file of models/ first.
#pragma once

#include "integrators/shading_point.h"
#include "scene/environment.h"

#define ANISOTROPIC_TAPS 16

FUNCTION real3 read_lobe(Table table, int first_level, real3 rotation, real3 direction,
                         real alpha) {
    // MIN_ALPHA reads the sharp level alone.
    return read_blurred(table, first_level, to_environment(rotation, direction),
                        max(sqrt(alpha) - 0.01, 0.0) / 0.99);
}

// Where a lobe looks, on side 1 through the surface.
FUNCTION real3 toward_side(Options o, ShadingPoint at, real3 direction, int side) {
    if (side == 1) {
        return bent(o, at, reflect(direction, at.frame.n));
    } else {
        return direction;
    }
}

// A rough lobe leans from the mirror direction toward the normal.
FUNCTION real3 dominant_direction(real3 n, real3 v, real alpha) {
    return mix3(reflect(negate(v), n), n, alpha * alpha);
}

// The levels hold isotropic lobes, but at grazing angles a lobe is narrow across the plane of
// incidence. So it is read as two narrower ones, one above the other. Their places, widths and
// weights are a fit to integrated renders of rough metals under small, bright lamps.
FUNCTION real3 lobe_light(Options o, Table table, int first_level, real3 rotation, ShadingPoint at,
                          real3 n, real alpha, int side) {
    real cosine = clamp01(dot(n, at.view));
    real grazing = 1.0 - cosine;
    real smoothness = 1.0 - alpha;
    real3 middle = dominant_direction(n, at.view, alpha);
    real3 upward =
        scaled(minus(n, scaled(reflect(negate(at.view), n), cosine)), alpha * smoothness);
    real3 sum = grey(0.0);
    real total = real(0.0);
    for (int tap = 0; tap < 2; tap++) {
        real place = 0.98 + smoothness * (0.19 - 0.2 * grazing);
        real narrowing = smoothness * (0.76 - 0.03 * grazing);
        real weight = 0.25 + grazing * (0.26 + 0.08 * alpha);
        if (tap == 1) {
            place = -0.04 - smoothness * (1.14 - 0.33 * grazing);
            narrowing = 0.38 + smoothness * (0.79 - 0.1 * grazing);
            weight = 0.38 - grazing * (0.17 + 0.12 * alpha);
        }
        real3 direction = toward_side(o, at, plus(middle, scaled(upward, place)), side);
        real3 light = read_lobe(table, first_level, rotation, direction,
                                alpha * max(1.0 - grazing * narrowing, 0.05));
        sum = plus(sum, scaled(light, weight));
        total += weight;
    }
    return scaled(sum, 1.0 / total);
}

// The slope `rise / run` in units of `width`, as the tangent of half its angle.
FUNCTION real half_tangent(real rise, real run, real width) {
    real scaled_run = run * width;
    return rise / max(scaled_run + sqrt(scaled_run * scaled_run + rise * rise), TINY);
}

// An anisotropic lobe is a row of isotropic ones along its axis, over the slopes that reflect the
// eye's ray above the horizon. Even steps in w leave the outer ones little weight, and so no ghost
// image.
FUNCTION real3 anisotropic_light(Options o, Table table, int first_level, real3 rotation,
                                 ShadingPoint at, Frame frame, Microfacet lobe, int side) {
    real excess = sqrt(max(square(lobe.alpha_x) - square(lobe.alpha_y), 1e-10));
    real ahead = dot(frame.t, at.view);
    real above = max(dot(frame.n, at.view), 1e-3);
    real reach = sqrt(ahead * ahead + above * above);
    real first = half_tangent(ahead - reach, above, excess);
    real stride = (half_tangent(ahead + reach, above, excess) - first) / to_real(ANISOTROPIC_TAPS);
    real3 sum = grey(0.0);
    real total = real(TINY);
    for (int tap = 0; tap < ANISOTROPIC_TAPS; tap++) {
        real w = first + stride * (to_real(tap) + 0.5);
        real steepness = 1.0 / (1.0 - w * w);
        real slope = 2.0 * excess * w * steepness;
        real cosine = inversesqrt(1.0 + slope * slope);
        real3 h = scaled(plus(frame.n, scaled(frame.t, slope)), cosine);
        real visible = max(above + slope * ahead, 0.0);
        real height = 2.0 * visible * cosine * cosine - above;
        real weight =
            visible * clamp(2.0 * height, 1e-3, 1.0) * (1.0 - w * w) / square(1.0 + w * w);
        real spacing = 0.7 * excess * stride * (1.0 + w * w) * square(steepness * cosine);
        // At grazing angles a lobe covers less of the sky.
        real narrowed = 1.0 - 0.8 * (1.0 - lobe.alpha_y) * (1.0 - clamp01(visible * cosine));
        real alpha = sqrt(square(narrowed * lobe.alpha_y) + square(spacing));
        real3 direction = toward_side(o, at, dominant_direction(h, at.view, min(alpha, 1.0)), side);
        sum = plus(sum, scaled(read_lobe(table, first_level, rotation, direction, alpha), weight));
        total += weight;
    }
    return scaled(sum, 1.0 / total);
}

// Sheen gathers light from a ring over the horizon, mostly on the eye's side, and the rougher it is
// the more from above. The numbers are a fit to the lobe's shape, and to no environment.
FUNCTION real3 sheen_light(Table table, int first_level, real3 rotation, ShadingPoint at) {
    real roughness = at.surface.sheen_roughness;
    real cosine = dot(at.frame.n, at.view);
    real grazing = 1.0 - clamp01(cosine);
    real3 n = to_environment(rotation, at.frame.n);
    real3 eyeward = minus(to_environment(rotation, at.view), scaled(n, cosine));
    real3 lean = scaled(eyeward, inversesqrt(dot(eyeward, eyeward) + 0.03));
    real ring_tilt = 0.23 * grazing - 0.63 * roughness - 0.08;
    real cap_tilt = 0.7 - 0.15 * roughness - 0.77 * grazing;
    return mix3(read_ring(table, first_level, plus(n, scaled(eyeward, ring_tilt)), lean),
                read_diffuse(table, first_level, plus(n, scaled(eyeward, cap_tilt))),
                clamp01(0.91 * roughness + 0.05 * grazing - 0.22));
}
