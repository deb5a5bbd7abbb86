// The energy that lobes/dielectric.h loses by scattering only once, from the table that
// pbrpy/models/glass_table.py computes. Its planes are laid out as terms/albedo_tables.h explains.
#pragma once

#include "terms/albedo_tables.h"

// Of microfacets that reflect nothing short of the critical angle, and of ones that reflect as the
// model's Fresnel curve does.
STRUCT(GlassLoss) {
    real clear;
    real on_curve;
};

// The planes run over the fourth root of (ratio - 1) / (ratio + 1), where `ratio` is the higher
// index over the lower: from 1 to 0 in the denser medium, and then back to 1 in the thinner one.
FUNCTION real glass_plane(real ratio, mask in_denser) {
    real contrast = sqrt(sqrt((ratio - 1.0) / (ratio + 1.0)));
    return to_real(GLASS_DENSER)
           + contrast * select(in_denser, -to_real(GLASS_DENSER), to_real(GLASS_THINNER));
}

FUNCTION GlassLoss glass_entry(Options o, real plane, real roughness, real column) {
    real first = min(floor(plane), to_real(GLASS_DENSER + GLASS_THINNER - 1));
    real start = to_real(GLASS_TABLE) + first * to_real(GLASS_PLANE);
    real next = start + to_real(GLASS_PLANE);
    Dfg pair = mix_dfg(table_plane(o, start, GLASS_SIZE, column, roughness),
                       table_plane(o, next, GLASS_SIZE, column, roughness), plane - first);
    GlassLoss loss;
    loss.clear = pair.energy_loss;
    loss.on_curve = pair.bias;
    return loss;
}
