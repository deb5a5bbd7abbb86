// The energy that lobes/dielectric.h loses by scattering only once, from the table that
// pbrpy/models/glass_table.py lays out. Each entry has two losses: x is that of microfacets that
// reflect nothing short of the critical angle, and y of ones that follow the model's Fresnel curve.
//
// A plane has `size` rows over the root of alpha. A row has `size` entries over the root of the
// cosine, then one with the mean over all directions. An entry also holds its steps to the next.
#pragma once

#include "math/common.h"

#define WIDEST_ALPHA 1.4142136 // of an anisotropic lobe, which is OpenPBR's

// `column` counts entries, and `height` runs from 0 to 1.
FUNCTION real3 loss_in_plane(Options o, real start, int size, real column, real height) {
    real y = height * to_real(size - 1);
    real row = min(floor(y), to_real(size - 2));
    integer left = to_integer(column);
    real fraction = column - integer_to_real(left);
    integer index = to_integer(start + row * to_real(size + 1)) + left;
    RowPair rows = fetch_pair(model_table(o), index, size + 1);
    real4 low = rows.first;
    real4 high = rows.second;
    return mix3(real3(low.x + low.z * fraction, low.y + low.w * fraction, 0.0),
                real3(high.x + high.z * fraction, high.y + high.w * fraction, 0.0), y - row);
}

// A negative cosine asks for the mean.
FUNCTION real loss_column(int size, real cosine) {
    return select(cosine < 0.0, to_real(size), sqrt(clamp01(cosine)) * to_real(size - 1));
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
    real column = loss_column(GLASS_SIZE, cosine);
    real3 near = loss_in_plane(o, start, GLASS_SIZE, column, sqrt(alpha));
    real3 far = loss_in_plane(o, start + to_real(GLASS_PLANE), GLASS_SIZE, column, sqrt(alpha));
    GlassLoss loss;
    loss.slope = minus(far, near);
    loss.value = add_scaled(near, loss.slope, plane - first);
    return loss;
}

// The plane for a direction whose azimuth from the lobe's axis has this squared cosine. Once its
// sine passes 1 / ratio, grooves let no grazing light out, so a plane lies on that edge.
FUNCTION real excess_view(real along, real ratio) {
    real ratio2 = ratio * ratio;
    real margin = 1.0 - (1.0 - along) * ratio2;
    real left = sqrt(sqrt(min(along * ratio2 / max(ratio2 - 1.0, TINY), 1.0)));
    return select(margin > 0.0, to_real(EXCESS_SPLIT) * (1.0 - sqrt(clamp01(margin))),
                  mix(to_real(EXCESS_VIEWS - 1), to_real(EXCESS_SPLIT), left));
}

// A place among planes that come in EXCESS_VIEWS for each of EXCESS_ASPECTS, for each contrast.
STRUCT(ExcessPlace) {
    real column;
    real height;
    real next_view; // these two are the shares of the next plane on each axis
    real next_aspect;
};

FUNCTION real3 excess_among_views(Options o, real plane, ExcessPlace at) {
    real start = to_real(EXCESS_TABLE) + plane * to_real(EXCESS_PLANE);
    return mix3(loss_in_plane(o, start, EXCESS_SIZE, at.column, at.height),
                loss_in_plane(o, start + to_real(EXCESS_PLANE), EXCESS_SIZE, at.column, at.height),
                at.next_view);
}

FUNCTION real3 excess_among_aspects(Options o, real plane, ExcessPlace at) {
    return mix3(excess_among_views(o, plane, at),
                excess_among_views(o, plane + to_real(EXCESS_VIEWS), at), at.next_aspect);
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
    at.column = loss_column(EXCESS_SIZE, cosine);
    at.height = sqrt(min(alpha_x / WIDEST_ALPHA, 1.0));
    at.next_view = view - first_view;
    at.next_aspect = aspect - first_aspect;
    real stride = to_real(EXCESS_ASPECTS * EXCESS_VIEWS);
    real near = first * stride + first_aspect * to_real(EXCESS_VIEWS) + first_view;
    return mix3(excess_among_aspects(o, near, at), excess_among_aspects(o, near + stride, at),
                plane - first);
}
