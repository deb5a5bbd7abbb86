// The energy that lobes/dielectric.h loses by scattering only once, from the table that
// pbrpy/models/glass_table.py lays out. Each entry has two losses: x is that of microfacets that
// reflect nothing short of the critical angle, and y of ones that follow the model's Fresnel curve.
//
// A plane has `size` rows over the root of alpha. A row has `size` entries over the root of the
// cosine, then one with the mean over all directions. An entry also holds its steps to the next
// row.
#pragma once

#include "math/common.h"

#define WIDEST_ALPHA 1.4142136 // of an anisotropic lobe, which is OpenPBR's

// A place within any plane.
STRUCT(PlanePlace) {
    real entry;
    real next_column; // these two are the shares of the next entry on each axis
    real next_row;
};

// `height` runs from 0 to 1. A negative cosine asks for the mean.
FUNCTION PlanePlace plane_place(int size, real height, real cosine) {
    real x = select(cosine < 0.0, to_real(size), sqrt(clamp01(cosine)) * to_real(size - 1));
    real y = height * to_real(size - 1);
    real row = min(floor(y), to_real(size - 2));
    PlanePlace at;
    at.entry = row * to_real(size + 1) + floor(x);
    at.next_column = x - floor(x);
    at.next_row = y - row;
    return at;
}

FUNCTION Blend add_plane(Options o, Blend sum, real start, PlanePlace at, real weight) {
    real next = weight * at.next_column;
    return blend_pair(sum, model_table(o), to_integer(start + at.entry), weight - next, next);
}

FUNCTION real3 blended_loss(Blend sum, PlanePlace at) {
    real4 entry = blended(sum);
    return real3(entry.x + entry.z * at.next_row, entry.y + entry.w * at.next_row, 0.0);
}

// `ratio` is the higher index over the lower.
FUNCTION real root_contrast(real ratio) { return sqrt((ratio - 1.0) / (ratio + 1.0)); }

// Planes run over a contrast from 1 to 0 in the denser medium, then back to 1 in the thinner one.
FUNCTION real plane_at(real contrast, mask in_denser, int denser, int thinner) {
    return to_real(denser) + contrast * select(in_denser, -to_real(denser), to_real(thinner));
}

FUNCTION real isotropic_plane(real ratio, mask in_denser) {
    return plane_at(sqrt(root_contrast(ratio)), in_denser, GLASS_DENSER, GLASS_THINNER);
}

// The losses at a plane, and their change from one plane to the next.
STRUCT(GlassLoss) {
    real3 value;
    real3 slope;
};

FUNCTION GlassLoss isotropic_loss(Options o, real plane, real alpha, real cosine) {
    real first = min(floor(plane), to_real(GLASS_DENSER + GLASS_THINNER - 1));
    real start = first * to_real(GLASS_PLANE);
    PlanePlace at = plane_place(GLASS_SIZE, sqrt(alpha), cosine);
    real3 near = blended_loss(add_plane(o, EMPTY_BLEND, start, at, real(1.0)), at);
    real3 far =
        blended_loss(add_plane(o, EMPTY_BLEND, start + to_real(GLASS_PLANE), at, real(1.0)), at);
    GlassLoss loss;
    loss.slope = minus(far, near);
    loss.value = add_scaled(near, loss.slope, plane - first);
    return loss;
}

// The plane for a direction whose azimuth from the lobe's axis has this squared cosine. Once its
// sine passes 1 / ratio, grooves let no grazing light out, so the planes crowd about that edge.
FUNCTION real excess_view(real along, real ratio) {
    real ratio2 = ratio * ratio;
    real margin = 1.0 - (1.0 - along) * ratio2;
    real beyond = min(along * ratio2 / max(ratio2 - 1.0, TINY), 1.0);
    real left = sqrt(sqrt(beyond / (1.0 + sqrt(1.0 - beyond))));
    return select(margin > 0.0, to_real(EXCESS_SPLIT) * (1.0 - sqrt(clamp01(margin))),
                  mix(to_real(EXCESS_VIEWS - 1), to_real(EXCESS_SPLIT), left));
}

// A place among planes that come in EXCESS_VIEWS for each of EXCESS_ASPECTS, for each contrast.
STRUCT(ExcessPlace) {
    PlanePlace within;
    real next_view; // these two are the shares of the next plane on each axis
    real next_aspect;
};

FUNCTION Blend add_views(Options o, Blend sum, real plane, ExcessPlace at, real weight) {
    real start = to_real(EXCESS_TABLE) + plane * to_real(EXCESS_PLANE);
    real next = weight * at.next_view;
    sum = add_plane(o, sum, start, at.within, weight - next);
    return add_plane(o, sum, start + to_real(EXCESS_PLANE), at.within, next);
}

FUNCTION Blend add_aspects(Options o, Blend sum, real plane, ExcessPlace at, real weight) {
    real next = weight * at.next_aspect;
    sum = add_views(o, sum, plane, at, weight - next);
    return add_views(o, sum, plane + to_real(EXCESS_VIEWS), at, next);
}

// What anisotropy adds to the losses of the isotropic lobe that has the same mean squared alpha.
FUNCTION real3 anisotropic_excess(Options o, real ratio, mask in_denser, real alpha_x, real alpha_y,
                                  real cosine, real along) {
    real plane = plane_at(root_contrast(ratio), in_denser, EXCESS_DENSER, EXCESS_THINNER);
    real aspect = sqrt(min(alpha_y / alpha_x, 1.0)) * to_real(EXCESS_ASPECTS - 1);
    real view = excess_view(along, ratio);
    real first = min(floor(plane), to_real(EXCESS_DENSER + EXCESS_THINNER - 1));
    real first_aspect = min(floor(aspect), to_real(EXCESS_ASPECTS - 2));
    real first_view = clamp(floor(view), 0.0, to_real(EXCESS_VIEWS - 2));
    ExcessPlace at;
    at.within = plane_place(EXCESS_SIZE, sqrt(min(alpha_x / WIDEST_ALPHA, 1.0)), cosine);
    at.next_view = view - first_view;
    at.next_aspect = aspect - first_aspect;
    real stride = to_real(EXCESS_ASPECTS * EXCESS_VIEWS);
    real near = first * stride + first_aspect * to_real(EXCESS_VIEWS) + first_view;
    Blend sum = add_aspects(o, EMPTY_BLEND, near, at, 1.0 - (plane - first));
    return blended_loss(add_aspects(o, sum, near + stride, at, plane - first), at.within);
}
