// A model's directional albedo, by quadrature over the microfacet normal.
//
// The normals that reflect above the horizon form a region with a closed-form edge, so the
// integrand is smooth. Nodes crowd geometrically toward the lobe's peak and toward the azimuth
// at which that edge turns. Angles go by the tangent of their half, which needs no trigonometry.
#pragma once

#include "models/model.h"

// llvmpipe silently ends a shader's loops after 65535 rounds in all, so no model's eval has a loop.
#define TILT_NODES 96
#define AZIMUTH_NODES 32    // in each quadrant
#define LATTICE_POINTS 6765 // these two are neighbours in Fibonacci's sequence
#define LATTICE_STRIDE 4181

STRUCT(Node) {
    real at;
    real weight;
};

// Node `index` of a composite eight-point Gauss-Legendre rule on [0, 1].
FUNCTION Node gauss_node(int index, int count) {
    int panel = index / 8;
    int pair = index % 4;
    real offset = real(0.09171732124782489);
    real weight = real(0.18134189168918083);
    if (pair == 1) {
        offset = real(0.2627662049581645);
        weight = real(0.15685332293894344);
    } else if (pair == 2) {
        offset = real(0.39833323870681336);
        weight = real(0.11119051722668721);
    } else if (pair == 3) {
        offset = real(0.48014492824876809);
        weight = real(0.050614268145188532);
    }
    if (index % 8 < 4) {
        offset = -offset;
    }
    Node node;
    node.at = (to_real(panel) + 0.5 + offset) * 8.0 / to_real(count);
    node.weight = weight * 8.0 / to_real(count);
    return node;
}

// Spaces a node evenly in log(x + near), where `span` is that logarithm's range.
FUNCTION Node crowded(Node node, real near, real span) {
    node.at = near * exp_minus_one(node.at * span);
    node.weight *= (node.at + near) * span;
    return node;
}

// (sin, cos, d angle / d tangent) from the tangent of half the angle.
FUNCTION real3 from_half_tangent(real t) {
    return scaled(real3(2.0 * t, 1.0 - t * t, 2.0), 1.0 / (1.0 + t * t));
}

// Exact Fresnel has a kink at the critical angle, which takes more nodes unless the lattice has it.
FUNCTION int refinement(Options o) {
    return o.fresnel == FRESNEL_EXACT && o.two_sided == 0 ? 3 : 1;
}

// Mirrors the eye or the light below the surface, where its side is -1.
FUNCTION Geometry on_sides(Geometry g, real eye_side, real light_side) {
    g.v.z *= eye_side;
    g.l.z *= light_side;
    g.world_v = g.v;
    g.world_l = g.l;
    return g;
}

// Sums f |n.l| over the normals that tilt toward `toward`, per unit of azimuth.
FUNCTION real3 integrate_tilts(Options o, Bsdf b, View view, int part, real3 v, real3 toward,
                               real width) {
    real side = from_view_side(o, v.z, real(1.0));
    v.z *= side;
    real lean = dot(v, toward);
    real root = sqrt(lean * lean + v.z * v.z);
    real steepest = select(lean > 0.0, (lean + root) / v.z, v.z / max(root - lean, TINY));
    real near = 0.4 * width;
    real span = log_one_plus(steepest / (1.0 + sqrt(1.0 + steepest * steepest)) / near);
    real3 sum = grey(0.0);
    int nodes = refinement(o) * TILT_NODES;
    for (int index = 0; index < nodes; index++) {
        // Masking falls quickly at the horizon, so the last nodes draw together too.
        Node node = gauss_node(index, nodes);
        node.weight *= 1.98 - 1.96 * node.at;
        node.at *= 1.98 - 0.98 * node.at;
        node = crowded(node, near, span);
        real3 tilt = from_half_tangent(node.at);
        Geometry g = geometry_at(v, around_normal(toward, tilt.x, tilt.y));
        real3 f = quadrature_eval(o, b, view, on_sides(g, side, side), part);
        if (o.transmission != 0) {
            g.transmitted = g.reflected;
            g.reflected = MASK_FALSE;
            f = plus(f, quadrature_eval(o, b, view, on_sides(g, side, -side), part));
        }
        sum = plus(sum, scaled(f, 4.0 * g.n_dot_l * g.v_dot_h * tilt.x * tilt.z * node.weight));
    }
    return sum;
}

// Azimuths are spaced on the lobe with its anisotropy taken out.
FUNCTION real3 integrate_part(Options o, Bsdf b, View view, int part, real3 v) {
    Microfacet lobe = quadrature_lobe(o, b, part);
    real3 ahead = times(to_axis(lobe.axis, v), real3(lobe.alpha_x, lobe.alpha_y, 0.0));
    ahead = select3(dot(ahead, ahead) > 1e-20, normalize(ahead), real3(1.0, 0.0, 0.0));
    real near = max(abs(v.z), 2e-3);
    real span = log_one_plus(1.0 / near);
    // An isotropic lobe is symmetric about the plane of incidence.
    int nodes = refinement(o) * AZIMUTH_NODES;
    int quadrants = o.uses_tangent != 0 ? 4 : 2;
    real3 sum = grey(0.0);
    for (int index = 0; index < quadrants * nodes; index++) {
        int quadrant = index / nodes;
        // So do these, toward the plane of incidence, where a grazing view's diffuse light gathers.
        Node node = gauss_node(index % nodes, nodes);
        node.weight *= 1.7 - 1.4 * node.at;
        node.at *= 1.7 - 0.7 * node.at;
        node = crowded(node, near, span);
        real3 azimuth = from_half_tangent(node.at);
        real forward = azimuth.x * to_real(1 - 2 * (quadrant % 2));
        real sideways = azimuth.y * to_real(quadrant < 2 ? 1 : -1);
        real3 slope = real3(lobe.alpha_x * (forward * ahead.x - sideways * ahead.y),
                            lobe.alpha_y * (forward * ahead.y + sideways * ahead.x), 0.0);
        real width = length(slope);
        real3 toward = from_axis(lobe.axis, scaled(slope, 1.0 / width));
        real weight = node.weight * azimuth.z * lobe.alpha_x * lobe.alpha_y / (width * width);
        sum = plus(sum, scaled(integrate_tilts(o, b, view, part, v, toward, width), weight));
    }
    return scaled(sum, 4.0 / to_real(quadrants));
}

// Refraction has edges that the quadrature does not follow. What each microfacet scatters is
// bounded, so a lattice of them serves.
FUNCTION real3 integrate_facets(Options o, Bsdf b, View view) {
    real3 sum = grey(0.0);
    for (int index = 0; index < LATTICE_POINTS; index++) {
        real3 point =
            real3(to_real(index) + 0.5, to_real(index * LATTICE_STRIDE % LATTICE_POINTS), 0.0);
        RandomSample u = random_sample(scaled(point, 1.0 / to_real(LATTICE_POINTS)));
        sum = plus(sum, facet_albedo(o, b, view, u));
    }
    return scaled(sum, 1.0 / to_real(LATTICE_POINTS));
}

FUNCTION real3 integrate_albedo(Options o, Bsdf b, real3 v) {
    View view = bsdf_view(o, b, v);
    real3 sum = grey(0.0);
    for (int part = 0; part < quadrature_count(o); part++) {
        sum = plus(sum, integrate_part(o, b, view, part, v));
    }
    if (o.two_sided != 0) {
        sum = plus(sum, integrate_facets(o, b, view));
    }
    return sum;
}
