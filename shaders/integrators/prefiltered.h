// The light that a lobe gathers, from an environment that was averaged over round lobes of every
// width. Karis 2013, "Real Shading in Unreal Engine 4".
//
// Directions are in the environment's space. `first` is where the levels start in the table.
// `fresnel_rise` is the lobe's Fresnel term at grazing over that head on, less 1.
//
// The numbers are fitted to the lobes' shapes, and to no environment: they minimise the squared
// difference in spherical harmonics, with degree l weighted by l^-1.5.
#pragma once

#include "scene/environment.h"
#include "terms/fresnel.h"

#define MOST_TAPS 16.0

// MIN_ALPHA reads the sharp level alone.
FUNCTION TrilinearTaps lobe_taps(Table table, int first, real3 d, real alpha) {
    return blurred_taps(table, first, d, (sqrt(alpha) - 0.01) * (1.0 / 0.99));
}

FUNCTION Blend add_lobe(Blend sum, Table table, int first, real3 d, real alpha, real weight) {
    return add_trilinear(sum, table, lobe_taps(table, first, d, alpha), weight);
}

// How much of a lobe's albedo is owed to the change of its Fresnel term toward grazing.
FUNCTION real grazing_share(real fresnel_rise, real alpha, real cosine) {
    real grazing = 1.0 - cosine;
    real added = fresnel_rise
                 * (schlick_weight(1.0 - grazing * (1.0 - 0.36 * alpha)) + 0.04 * alpha * grazing);
    return added / max(1.0 + added, 0.4);
}

// A quadratic in the grazing g and alpha, whose constant and linear terms in alpha move with the
// grazing share s. The arguments hold the factors of (1, g, g^2), (alpha, g alpha, alpha^2) and
// (s, s alpha).
FUNCTION real tap_fit(real3 at, real3 of_grazing, real3 of_alpha, real3 of_share) {
    return of_grazing.x + at.x * (of_grazing.y + at.x * of_grazing.z) + at.z * of_share.x
           + at.y * (of_alpha.x + at.x * of_alpha.y + at.y * of_alpha.z + at.z * of_share.y);
}

// The levels hold round lobes, but at grazing angles a lobe is narrow across the plane of
// incidence, and the horizon cuts it. So it is read as two, one above the other.
OUT_OF_LINE real3 isotropic_light(Table table, int first, real3 n, real3 v, real alpha,
                                  real fresnel_rise) {
    real cosine = clamp01(dot(n, v));
    real grazing = 1.0 - cosine;
    real3 mirror = reflect(negate(v), n);
    real3 at = real3(grazing, alpha, grazing_share(fresnel_rise, alpha, cosine));
    // One is enough for a sharp lobe.
    real apart = clamp01(alpha * (1.0 / 0.015) - 1.6);
    real lift =
        tap_fit(at, real3(-1.05, -1.75, 3.47), real3(1.18, 6.56, -2.85), real3(-0.41, -3.16, 0.0));
    real growth =
        tap_fit(at, real3(-0.38, -0.72, 0.37), real3(-1.3, 1.36, 0.24), real3(-0.06, -0.2, 0.0));
    real3 lower = add_scaled(scaled(mirror, 1.0 + 5.0 * square(alpha)), n, alpha * lift * apart);
    real lower_alpha = alpha * max(1.0 + mix(-0.7 * grazing, sqrt(grazing) * growth, apart), 0.05);
    real share = apart
                 * clamp01(tap_fit(at, real3(0.4, -0.06, -0.02), real3(0.43, 0.02, 0.29),
                                   real3(0.06, -0.78, 0.0)));
    Blend sum = add_lobe(EMPTY_BLEND, table, first, lower, lower_alpha, 1.0 - share);
    if (any(share > 0.0)) {
        lift = tap_fit(at, real3(2.19, -3.22, 5.44), real3(-1.19, 7.1, 8.06),
                       real3(-1.43, -8.37, 0.0));
        growth =
            tap_fit(at, real3(-0.04, -1.81, 1.9), real3(1.04, 0.65, -0.85), real3(-0.8, 0.2, 0.0));
        real3 upper = add_scaled(scaled(mirror, 1.0 - 1.14 * square(alpha)), n, alpha * lift);
        sum = add_lobe(sum, table, first, upper, alpha * max(1.0 + grazing * growth, 0.05), share);
    }
    return xyz_of(blended(sum));
}

// The slope `rise / run` in units of `width`, as the tangent of half its angle.
FUNCTION real half_tangent(real rise, real run, real width) {
    real scaled_run = run * width;
    return rise / max(scaled_run + sqrt(scaled_run * scaled_run + rise * rise), TINY);
}

// An anisotropic lobe is a row of round ones along its axis, over the slopes that reflect the
// eye's ray above the horizon. Even steps in w leave the outer ones little weight, and so no ghost
// image. A longer lobe takes more taps, and the last may be a fraction of one.
STRUCT(TapRow) {
    real alpha_x;
    real alpha_y;
    real fresnel_rise;
    real excess; // of the lobe's length over a round one's
    real taps;
    real ahead; // the view along the axis
    real above; // and along the normal
    real start;
    real stride;
    real lift;
};

STRUCT(Tap) {
    real along; // the direction plus the view, along the axis
    real up;    // and along the normal
    real alpha;
    real weight;
};

// Every other tap is wider, for the lobe's stretch in the plane of incidence.
FUNCTION Tap tap_of(TapRow row, real index, int is_odd) {
    real part = clamp01(row.taps - index);
    real w = row.start + row.stride * (min(index, row.taps - 0.01) + 0.5 * part);
    // The facet's normal is (rise, run) over its length.
    real rise = 2.0 * row.excess * w;
    real run = max(1.0 - w * w, 1e-6);
    real inverse = 1.0 / (square(run) + square(rise));
    real facing = max(row.above * run + row.ahead * rise, 0.0);
    real doubled = 2.0 * facing * inverse;
    real height = max(doubled * run - row.above, 0.0);
    real cosine = min(facing * sqrt(inverse), 1.0);
    real spacing = (0.3 + 0.3 * height) * row.excess * row.stride * (1.0 + w * w) * inverse;
    real grazing = 1.0 - row.above;
    real width = max(0.45 - 0.49 * grazing + 0.8 * row.alpha_y, 0.05) + 1.16 * w * w;
    real lift = row.lift;
    if (is_odd != 0) {
        width += 0.47 * grazing;
        lift += 0.15 * grazing - 0.25;
    }
    Tap tap;
    tap.alpha = min(sqrt(square(row.alpha_y * width) + square(spacing)), 1.0);
    tap.along = doubled * rise;
    tap.up = doubled * run + row.alpha_y * lift + tap.alpha * (1.29 - 1.8 * height);
    tap.weight = part * facing * (1.0 + row.fresnel_rise * schlick_weight(cosine))
                 * (height + 0.5 * row.alpha_y + 1e-3)
                 / ((height + 1.07 * row.alpha_x + 0.01) * square(1.0 + w * w));
    return tap;
}

FUNCTION TrilinearTaps texels_of(Table table, int first, real3 n, real3 axis, real3 v, Tap tap) {
    return lobe_taps(table, first, minus(add_scaled(scaled(n, tap.up), axis, tap.along), v),
                     tap.alpha);
}

OUT_OF_LINE real3 anisotropic_light(Table table, int first, real3 n, real3 axis, real3 v,
                                    real alpha_x, real alpha_y, real fresnel_rise) {
    real excess = sqrt(max(square(alpha_x) - square(alpha_y), 1e-10));
    TapRow row;
    row.alpha_x = alpha_x;
    row.alpha_y = alpha_y;
    row.fresnel_rise = fresnel_rise;
    row.excess = excess * (0.93 + 0.37 * alpha_y);
    row.taps = min(3.0 + 0.28 * excess / alpha_y, MOST_TAPS);
    row.ahead = dot(axis, v);
    row.above = clamp(dot(n, v), 1e-3, 1.0);
    real reach = sqrt(square(row.ahead) + square(row.above));
    row.start = half_tangent(row.ahead - reach, row.above, row.excess);
    row.stride = (half_tangent(row.ahead + reach, row.above, row.excess) - row.start) / row.taps;
    row.lift = 0.09 + 2.08 * alpha_y - 0.78 * grazing_share(fresnel_rise, alpha_y, row.above);
    Blend sum = EMPTY_BLEND;
    real total = real(TINY);
    real done = real(0.0);
    // Two at a time, since each is a long chain of dependent steps.
    do {
        Tap even = tap_of(row, done, 0);
        Tap odd = tap_of(row, done + 1.0, 1);
        TrilinearTaps even_texels = texels_of(table, first, n, axis, v, even);
        TrilinearTaps odd_texels = texels_of(table, first, n, axis, v, odd);
        sum = add_trilinear(sum, table, even_texels, even.weight);
        sum = add_trilinear(sum, table, odd_texels, odd.weight);
        total += even.weight + odd.weight;
        done += 2.0;
    } while (any(done < row.taps));
    return scaled(xyz_of(blended(sum)), 1.0 / total);
}

// A rough diffuse surface sends light back toward its source.
FUNCTION real3 diffuse_direction(real3 n, real3 v, real roughness) {
    return add_scaled(n, minus(v, scaled(n, dot(n, v))), 0.38 * roughness);
}

// Each argument holds one term's factors for the three numbers that are fitted.
FUNCTION real3 sheen_shape(real roughness, real grazing, real3 one, real3 of_roughness,
                           real3 of_grazing, real3 of_square, real3 of_product) {
    real3 slope = add_scaled(add_scaled(of_roughness, of_square, roughness), of_product, grazing);
    return add_scaled(add_scaled(one, of_grazing, grazing), slope, roughness);
}

// Sheen gathers light from a ring over the horizon, and the rougher it is the more from above. Both
// tilt in the plane of incidence, and the ring is weighted toward the eye's side.
OUT_OF_LINE real3 sheen_light(Table table, int first, real3 n, real3 v, real r, int is_fuzz) {
    real cosine = dot(n, v);
    real g = 1.0 - clamp01(cosine);
    real3 shape; // the ring's tilt, the cap's tilt and the cap's share
    real weighting;
    if (is_fuzz != 0) {
        shape =
            sheen_shape(r, g, real3(-0.03, -2.96, 0.44), real3(-0.98, 6.64, -0.33),
                        real3(0.6, -2.06, 0.03), real3(0.45, -3.74, 0.94), real3(-0.31, 2.0, -0.4));
        weighting = 0.73 + 0.44 * g + r * (1.67 * r + 0.1 * g - 0.97);
    } else {
        shape = sheen_shape(r, g, real3(0.65, -1.88, -0.99), real3(-2.88, 4.45, 2.46),
                            real3(-0.33, 1.27, 0.64), real3(1.55, -2.06, -0.74),
                            real3(0.99, -1.75, -0.68));
        weighting = 2.32 - 1.63 * g + r * (1.04 * g - 1.1 * r - 0.47);
    }
    real3 eyeward = minus(v, scaled(n, cosine));
    real3 lean = scaled(eyeward, clamp01(weighting) * inversesqrt(dot(eyeward, eyeward) + 0.03));
    return max3(mix3(read_ring(table, first, add_scaled(n, eyeward, shape.x), lean),
                     read_diffuse(table, first, add_scaled(n, eyeward, shape.y)),
                     clamp(shape.z, -0.3, 1.0)),
                grey(0.0));
}
