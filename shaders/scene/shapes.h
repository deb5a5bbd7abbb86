// The built-in shapes, each within [-1, 1] on every axis: their signed distance functions and UV
// mappings.
#pragma once

#include "math/geometry.h"

#define CUBE_BEVEL 0.14
#define CYLINDER_BEVEL 0.08
#define TORUS_RING 0.66
#define TORUS_TUBE 0.34

// Exact outside the shape, and as far inside as its rounding goes.
STRUCT(Sdf) {
    real gap;
    real3 normal;
    real curvature;
};

// Everything within `radius` of a core, given the offset from the core's nearest point.
FUNCTION Sdf rounded(real3 offset, real radius) {
    real length2 = max(dot(offset, offset), 1e-20);
    real inverse = inversesqrt(length2);
    Sdf sdf;
    sdf.gap = length2 * inverse - radius;
    sdf.normal = scaled(offset, inverse);
    sdf.curvature = 1.0 / radius;
    return sdf;
}

FUNCTION real beyond(real x, real limit) { return x - clamp(x, -limit, limit); }
FUNCTION real axis_distance(real3 p) { return sqrt(max(p.x * p.x + p.z * p.z, 1e-20)); }

FUNCTION Sdf shape_sdf(Settings settings, real3 p) {
    Sdf sdf;
    if (settings.shape == SHAPE_CUBE) {
        real core = real(1.0 - CUBE_BEVEL);
        sdf = rounded(real3(beyond(p.x, core), beyond(p.y, core), beyond(p.z, core)),
                      real(CUBE_BEVEL));
        sdf.curvature =
            select(max_component(times(sdf.normal, sdf.normal)) > 0.99999, 0.0, sdf.curvature);
    } else if (settings.shape == SHAPE_CYLINDER) {
        real core = real(1.0 - CYLINDER_BEVEL);
        real outward = max(1.0 - core / axis_distance(p), 0.0);
        sdf = rounded(real3(p.x * outward, beyond(p.y, core), p.z * outward), real(CYLINDER_BEVEL));
        real level = abs(sdf.normal.y);
        sdf.curvature = select(level > 0.99999, 0.0, select(level > 0.0, sdf.curvature, 1.0));
    } else if (settings.shape == SHAPE_TORUS) {
        // On the axis the whole ring is equally near, so any side will do.
        p.x = select(axis_distance(p) < 1e-9, 1e-9, p.x);
        real outward = 1.0 - TORUS_RING / axis_distance(p);
        sdf = rounded(real3(p.x * outward, p.y, p.z * outward), real(TORUS_TUBE));
    } else if (settings.shape == SHAPE_MESH) {
        // For its shadow alone: a post under its middle.
        sdf = rounded(real3(p.x, 0.0, p.z), real(0.25));
    } else if (settings.shape == SHAPE_PLANE) {
        sdf = rounded(real3(beyond(p.x, real(1.0)), beyond(p.y, real(1.0)), p.z), real(1e-3));
    } else {
        sdf = rounded(p, real(1.0));
    }
    return sdf;
}

// As in glTF, u runs right and v down. The gradients are per unit of length on the surface.
STRUCT(UvMapping) {
    real u;
    real v;
    real3 u_gradient;
    real3 v_gradient;
};

// A square from -1 to 1 on the two axes.
FUNCTION UvMapping planar_mapping(real right, real up, real3 right_axis, real3 up_axis) {
    UvMapping uv;
    uv.u = 0.5 + 0.5 * right;
    uv.v = 0.5 - 0.5 * up;
    uv.u_gradient = scaled(right_axis, 0.5);
    uv.v_gradient = scaled(up_axis, -0.5);
    return uv;
}

// A whole number of repeats around Y, so that a tiling texture has no seam. One is centred on +Z.
FUNCTION UvMapping cylindrical_mapping(real3 p, real repeats) {
    real rate = 0.5 * INV_PI * repeats;
    UvMapping uv;
    uv.u = 0.5 + rate * arctan2(p.x, p.z);
    uv.u_gradient = scaled(real3(p.z, 0.0, -p.x), rate / max(p.x * p.x + p.z * p.z, 1e-12));
    uv.v = real(0.0);
    uv.v_gradient = grey(0.0);
    return uv;
}

// Mercator's projection: the texture keeps its proportions everywhere.
FUNCTION UvMapping sphere_mapping(real3 p) {
    UvMapping uv = cylindrical_mapping(p, real(2.0));
    real stretch = INV_PI * log((1.0 + abs(p.y)) / axis_distance(p));
    uv.v = 0.5 - select(p.y < 0.0, -stretch, stretch);
    uv.v_gradient = cross(uv.u_gradient, p);
    return uv;
}

FUNCTION UvMapping torus_mapping(real3 p, real3 n) {
    UvMapping uv = cylindrical_mapping(p, real(5.0));
    uv.v = 0.5 - INV_PI * arctan2(p.y, axis_distance(p) - TORUS_RING);
    uv.v_gradient = scaled(normalize(cross(uv.u_gradient, n)), INV_PI / TORUS_TUBE);
    return uv;
}

// Unrolls half a bevel into the face, so that a face and its half bevels span -1 to 1.
FUNCTION real unrolled(real place, real slope, real bevel) {
    real core = 1.0 - bevel;
    real angle = slope / (1.0 + 0.2732395 * slope * slope); // atan, exact at 45 degrees
    return (clamp(place, -core, core) + bevel * angle) / (core + 0.25 * PI * bevel);
}

// One tile a face. It runs on around the four sides, and over the top from front to back.
FUNCTION UvMapping cube_mapping(real3 p, real3 n) {
    real3 size = real3(abs(n.x), abs(n.y), abs(n.z));
    mask is_cap = size.y > max(size.x, size.z);
    real3 side = select3(size.x > size.z, real3(select(n.x < 0.0, -1.0, 1.0), 0.0, 0.0),
                         real3(0.0, 0.0, select(n.z < 0.0, -1.0, 1.0)));
    real3 face = select3(is_cap, real3(0.0, select(n.y < 0.0, -1.0, 1.0), 0.0), side);
    real3 right = select3(is_cap, real3(1.0, 0.0, 0.0), real3(side.z, 0.0, -side.x));
    real3 up = cross(face, right);
    real tilt = 1.0 / max(max_component(size), 0.5);
    return planar_mapping(unrolled(dot(p, right), dot(n, right) * tilt, real(CUBE_BEVEL)),
                          unrolled(dot(p, up), dot(n, up) * tilt, real(CUBE_BEVEL)), right, up);
}

FUNCTION UvMapping cylinder_mapping(real3 p, real3 n) {
    real sideways = axis_distance(n);
    mask is_cap = abs(n.y) > sideways;
    real3 up = real3(0.0, 0.0, select(n.y < 0.0, 1.0, -1.0));
    UvMapping cap = planar_mapping(p.x, dot(p, up), real3(1.0, 0.0, 0.0), up);
    UvMapping uv = cylindrical_mapping(p, real(3.0));
    real height = unrolled(p.y, n.y / max(sideways, 0.5), real(CYLINDER_BEVEL));
    uv.u = select(is_cap, cap.u, uv.u);
    uv.v = select(is_cap, cap.v, 0.5 - 0.5 * height);
    uv.u_gradient = select3(is_cap, cap.u_gradient, uv.u_gradient);
    uv.v_gradient = select3(is_cap, cap.v_gradient, real3(0.0, -0.5, 0.0));
    return uv;
}

FUNCTION UvMapping shape_mapping(Settings settings, real3 p, real3 n) {
    if (settings.shape == SHAPE_CUBE) {
        return cube_mapping(p, n);
    } else if (settings.shape == SHAPE_CYLINDER) {
        return cylinder_mapping(p, n);
    } else if (settings.shape == SHAPE_TORUS) {
        return torus_mapping(p, n);
    } else if (settings.shape == SHAPE_PLANE) {
        // The back reads the right way round too.
        return planar_mapping(p.x * n.z, p.y, real3(n.z, 0.0, 0.0), real3(0.0, 1.0, 0.0));
    } else {
        return sphere_mapping(p);
    }
}
