// A BRDF that is looked up in measured data, which pbrpy/measured_files/ lays out.
//
// `values`, `ndf`, `sigma` and `vndf` are grids in the table: each is (first row, width, height).
// A MERL table has only `values`. An RGL table has a slice of `values` and of `vndf` for each of
// several tilts of the view, and `slices` is (first row, bins, slices) of their index. An
// anisotropic one repeats those for each of its `azimuths`, which have an index of the same kind.
#pragma once

#include "models/fitted_sampler.h"

#define PEAK_RADIUS 1e-4

// The cell that holds `position`, of `count` cells a unit wide.
FUNCTION real bin_at(real position, real count) { return clamp(floor(position), 0.0, count - 1.0); }

// Both formats space tilts by their square root, from 0 at the normal to 1 at the horizon.
FUNCTION real root_of_tilt(real tilt) { return sqrt(2.0 * INV_PI * tilt); }

FUNCTION real wrapped_revolutions(real revolutions) { return revolutions - floor(revolutions); }

// Matusik et al. 2003, "A Data-Driven Reflectance Model": the cell of the half and difference
// angles. The table is as deep as it is high.
FUNCTION real3 merl_brdf(Options o, real3 grid, Geometry g, real half_tilt) {
    real3 apart = minus(upper_hemisphere(g.l), upper_hemisphere(g.v));
    real around = g.h.x * apart.y - g.h.y * apart.x;
    real phi_d = arctan2(abs(around), select(around < 0.0, apart.z, -apart.z));
    real theta_d = arctan2(0.5 * length(apart), g.v_dot_h);
    real plane = bin_at(half_tilt * grid.z, grid.z);
    real row = bin_at(2.0 * INV_PI * theta_d * grid.z, grid.z);
    real column = bin_at(wrapped_revolutions(INV_PI * phi_d) * grid.y, grid.y);
    real index = grid.x + (plane * grid.z + row) * grid.y + column;
    return xyz_of(fetch(model_table(o), to_integer(index)));
}

// A place between two nodes of an axis.
STRUCT(Between) {
    real node;
    real fraction;
};

FUNCTION Between between_nodes(real position, real nodes) {
    Between place;
    place.node = bin_at(position, nodes - 1.0);
    place.fraction = position - place.node;
    return place;
}

FUNCTION Between along_axis(real u, real nodes) { return between_nodes(u * (nodes - 1.0), nodes); }

// A row holds a value and the next one along its line. Isotropic data has only one line.
FUNCTION real surface_at(Options o, real3 grid, real u, real revolutions) {
    Between x = along_axis(u, grid.y);
    if (o.anisotropy != 0) {
        Between y = along_axis(revolutions, grid.z);
        real first = grid.x + y.node * (grid.y - 1.0) + x.node;
        real4 near = fetch(model_table(o), to_integer(first));
        real4 far = fetch(model_table(o), to_integer(first + (grid.y - 1.0)));
        return mix(mix(near.x, near.y, x.fraction), mix(far.x, far.y, x.fraction), y.fraction);
    } else {
        real4 row = fetch(model_table(o), to_integer(grid.x + x.node));
        return mix(row.x, row.y, x.fraction);
    }
}

// A row for each of the equal bins of tilt holds the nearest slice's tilt and number, and the
// slices per radian below and above it. A search would exceed llvmpipe's cap on loop iterations.
FUNCTION Between slice_at(Options o, real3 bins, real tilt) {
    real bin = bin_at(2.0 * INV_PI * tilt * bins.y, bins.y);
    real4 nearest = fetch(model_table(o), to_integer(bins.x + bin));
    real offset = tilt - nearest.x;
    return between_nodes(nearest.y + offset * select(offset < 0.0, nearest.z, nearest.w), bins.z);
}

// The slices that surround a view.
STRUCT(Slices) {
    Between tilt;
    Between azimuth;
    real tilts;
};

// A pair of nodes along x. A point lies among two lines in each of two slices, or of four.
STRUCT(NodePair) {
    RowPair nodes;
    real slice_weight;
    real weight;
};

FUNCTION int pair_count(Options o) { return o.anisotropy != 0 ? 8 : 4; }

FUNCTION real weight_of(Between place, int next) { return abs(to_real(1 - next) - place.fraction); }

FUNCTION NodePair node_pair(Options o, real3 grid, Slices slices, Between y, Between x, int pair) {
    NodePair found;
    int next_tilt = pair / 2 % 2;
    real slice = slices.tilt.node + to_real(next_tilt);
    found.slice_weight = weight_of(slices.tilt, next_tilt);
    if (o.anisotropy != 0) {
        int next_azimuth = pair / 4;
        slice += (slices.azimuth.node + to_real(next_azimuth)) * slices.tilts;
        found.slice_weight *= weight_of(slices.azimuth, next_azimuth);
    }
    real line = slice * grid.z + y.node + to_real(pair % 2);
    found.nodes = fetch_pair(model_table(o), to_integer(grid.x + line * grid.y + x.node), 1);
    found.weight = found.slice_weight * weight_of(y, pair % 2);
    return found;
}

// The point of the unit square that sampling the visible normals maps to (u, revolutions). A node
// holds the density, its integral along the line so far, that over the whole line, and that over
// every earlier line.
FUNCTION real3 unwarped(Options o, real3 grid, Slices slices, real u, real revolutions) {
    Between x = along_axis(u, grid.y);
    Between y = along_axis(revolutions, grid.z);
    real far_x = 0.5 * square(x.fraction);
    real far_y = 0.5 * square(y.fraction);
    real partial = real(0.0);
    real total = real(0.0);
    real marginal = real(0.0);
    for (int index = 0; index < pair_count(o); index++) {
        NodePair pair = node_pair(o, grid, slices, y, x, index);
        real4 node = pair.nodes.first;
        real within = node.x * (x.fraction - far_x) + pair.nodes.second.x * far_x;
        partial += pair.weight * (node.y + within);
        total += pair.weight * node.z;
        if (index % 2 == 0) {
            marginal += pair.slice_weight * (node.w + node.z * (y.fraction - far_y));
        } else {
            marginal += pair.slice_weight * node.z * far_y;
        }
    }
    // A lobe's whole tail lies within the last few digits below 1.
    return real3(clamp01(refined_quotient(partial, max(total, TINY))), clamp01(marginal), 0.0);
}

FUNCTION real3 warped_color(Options o, real3 grid, Slices slices, real3 point) {
    Between x = along_axis(point.x, grid.y);
    Between y = along_axis(point.y, grid.z);
    real3 sum = grey(0.0);
    for (int index = 0; index < pair_count(o); index++) {
        NodePair pair = node_pair(o, grid, slices, y, x, index);
        real3 color = mix3(xyz_of(pair.nodes.first), xyz_of(pair.nodes.second), x.fraction);
        sum = plus(sum, scaled(color, pair.weight));
    }
    return max3(sum, grey(0.0));
}

// Signs that take the view to y <= 0 by a half turn, or to x, y <= 0 by mirroring. `symmetry` says
// in x whether the material allows either, and in y whether it allows the second.
FUNCTION real3 into_stored_azimuths(real3 symmetry, real3 v) {
    real y = select(both(symmetry.x > 0.0, v.y >= 0.0), -1.0, 1.0);
    return real3(select(symmetry.y > 0.0, select(v.x >= 0.0, -1.0, 1.0), y), y, 1.0);
}

// Dupuy and Jakob 2018, "An Adaptive Parameterization for Efficient Material Acquisition and
// Rendering". Their data includes the light's cosine.
FUNCTION real3 rgl_brdf(Options o, Parameters p, Geometry g, real half_tilt) {
    real sin_v = sqrt(g.v.x * g.v.x + g.v.y * g.v.y);
    real view_tilt = arctan2(sin_v, g.n_dot_v);
    // A view within rounding of the normal has the tangent's azimuth.
    real3 v = select3(sin_v > 1e-6, scaled(g.v, 1.0 / max(sin_v, 1e-6)), real3(1.0, 0.0, 0.0));
    real3 h = g.h;
    Slices slices;
    slices.tilt = slice_at(o, p.slices, view_tilt);
    slices.tilts = p.slices.z;
    real view_azimuth = real(0.0); // in revolutions
    if (o.anisotropy != 0) {
        real3 flip = into_stored_azimuths(p.symmetry, v);
        v = times(v, flip);
        h = times(h, flip);
        view_azimuth = 0.5 * INV_PI * arctan2(abs(v.y), v.x);
        view_azimuth = select(max(-v.y, p.symmetry.x) > 0.0, -view_azimuth, view_azimuth);
        slices.azimuth = slice_at(o, p.azimuths, 0.5 * PI * (view_azimuth + 0.5));
    } else {
        slices.azimuth = slices.tilt;
    }
    // The data depend on h's azimuth even at the peak, where rounding would decide it.
    real lean = 2.0 * max(PEAK_RADIUS - sqrt(g.sin2_h), 0.0);
    real azimuth = arctan2(v.x * h.y - v.y * h.x, v.x * h.x + v.y * h.y + lean);
    real revolutions = wrapped_revolutions(0.5 * INV_PI * azimuth + view_azimuth + 0.5);
    real3 point = unwarped(o, p.vndf, slices, half_tilt, revolutions);
    real area = surface_at(o, p.sigma, root_of_tilt(view_tilt), view_azimuth + 0.5);
    return scaled(warped_color(o, p.values, slices, point),
                  surface_at(o, p.ndf, half_tilt, revolutions) / (4.0 * area * g.n_dot_l));
}

FUNCTION Scattering bsdf_eval(Options o, Bsdf b, View v, Geometry g) {
    real half_tilt = root_of_tilt(arctan2(sqrt(g.sin2_h), g.n_dot_h));
    real3 f =
        any(b.slices.z > 0.0) ? rgl_brdf(o, b, g, half_tilt) : merl_brdf(o, b.values, g, half_tilt);
    return scattering(grey(0.0), select3(g.reflected, f, grey(0.0)));
}

#include "models/classic.h"
#include "models/quadrature.h"
