// Directional albedos, from the tables that pbrpy/models/tables.py computes and lays out.
//
// A plane has `size` rows over roughness. A row has `size` entries over the root of the cosine,
// then one with the row's cosine-weighted mean. An entry holds two values and their steps to the
// next entry.
#pragma once

#include "math/common.h"

// With Schlick's Fresnel a GGX lobe's albedo is f0 scale + f90 bias. The table holds
// 1 - scale - bias in place of the scale, because multiple scattering needs all its digits.
STRUCT(Dfg) {
    real energy_loss;
    real bias;
};

FUNCTION real3 dfg_albedo(Dfg dfg, real3 f0, real f90) {
    return plus(scaled(f0, 1.0 - dfg.energy_loss - dfg.bias), grey(f90 * dfg.bias));
}

FUNCTION Dfg mix_dfg(Dfg a, Dfg b, real t) {
    a.energy_loss += (b.energy_loss - a.energy_loss) * t;
    a.bias += (b.bias - a.bias) * t;
    return a;
}

FUNCTION Dfg table_entry(real4 entry, real fraction) {
    Dfg dfg;
    dfg.energy_loss = entry.x + entry.z * fraction;
    dfg.bias = entry.y + entry.w * fraction;
    return dfg;
}

// `column` counts entries, and `height` runs from 0 to 1.
FUNCTION Dfg table_plane(Options o, real start, int size, real column, real height) {
    real y = height * to_real(size - 1);
    real row = min(floor(y), to_real(size - 2));
    integer left = to_integer(column);
    real fraction = column - integer_to_real(left);
    integer index = to_integer(start + row * to_real(size + 1)) + left;
    RowPair rows = fetch_pair(model_table(o), index, size + 1);
    return mix_dfg(table_entry(rows.first, fraction), table_entry(rows.second, fraction), y - row);
}

FUNCTION real table_column(int size, real cosine) { return sqrt(cosine) * to_real(size - 1); }

FUNCTION Dfg ggx_dfg(Options o, real roughness, real cosine) {
    return table_plane(o, real(0.0), TABLE_SIZE, table_column(TABLE_SIZE, cosine), roughness);
}

FUNCTION Dfg ggx_mean_dfg(Options o, real roughness) {
    return table_plane(o, real(0.0), TABLE_SIZE, to_real(TABLE_SIZE), roughness);
}

FUNCTION real charlie_albedo(Options o, real roughness, real cosine) {
    real column = table_column(TABLE_SIZE, cosine);
    // The rows start at the roughness where MIN_ALPHA takes over.
    real height = max(sqrt(roughness) - 0.1, 0.0) / 0.9;
    return table_plane(o, to_real(SHEEN_TABLE), TABLE_SIZE, column, min(height, 1.0)).energy_loss;
}

// Between a plane and the one for the next view.
FUNCTION Dfg anisotropic_pair(Options o, real plane, real next_share, real column, real roughness) {
    real start = to_real(ANISOTROPIC_TABLE) + plane * to_real(ANISOTROPIC_PLANE);
    real next = start + to_real(ANISOTROPIC_PLANE);
    return mix_dfg(table_plane(o, start, ANISOTROPIC_SIZE, column, roughness),
                   table_plane(o, next, ANISOTROPIC_SIZE, column, roughness), next_share);
}

// The planes come in ANISOTROPIC_VIEWS for each of ANISOTROPIC_STRENGTHS. `view` runs from 0,
// across the lobe's axis, to 1 along it.
FUNCTION Dfg anisotropic_dfg(Options o, real roughness, real anisotropy, real column, real view) {
    real z = sqrt(anisotropy) * to_real(ANISOTROPIC_STRENGTHS - 1);
    real w = view * to_real(ANISOTROPIC_VIEWS - 1);
    real strength = min(floor(z), to_real(ANISOTROPIC_STRENGTHS - 2));
    real side = min(floor(w), to_real(ANISOTROPIC_VIEWS - 2));
    real plane = strength * to_real(ANISOTROPIC_VIEWS) + side;
    return mix_dfg(
        anisotropic_pair(o, plane, w - side, column, roughness),
        anisotropic_pair(o, plane + to_real(ANISOTROPIC_VIEWS), w - side, column, roughness),
        z - strength);
}
