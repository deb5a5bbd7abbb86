// Where a ray meets the triangle that was found for it.
#pragma once

#include "integrators/path/state.h"
#include "scene/mesh.h"
#include "scene/shapes.h"

// For a path that comes out from beneath a surface, "the ray's side" is the outside.
STRUCT(Contact) {
    Hit hit;
    real3 face;       // the triangle's normal, on the ray's side
    mask is_front;    // whether that is the triangle's front
    real along;       // the ray
    real flags;       // its group's schema.TRACED_FLAGS
    real emitter_pdf; // per area, of a light's sample that is one of the emitters'
};

// A triangle's corners, and its group's row.
STRUCT(Facet) {
    real4 indices;
    Corners positions;
    real3 face;
    real area;
    real4 group;
};

FUNCTION Facet facet_of(World w, real triangle) {
    Facet f;
    f.indices = fetch(table_of(w, triangles), to_integer(triangle));
    f.positions = corners_of(table_of(w, vertices), f.indices, VERTEX_POSITION_U);
    real3 corner = xyz_of(f.positions.a);
    real3 across =
        cross(minus(xyz_of(f.positions.b), corner), minus(xyz_of(f.positions.c), corner));
    real inverse = inversesqrt(max(dot(across, across), 1e-36));
    f.face = scaled(across, inverse);
    f.area = 0.5 / inverse;
    f.group = fetch(table_of(w, materials), to_integer(f.indices.w));
    return f;
}

// A built-in shape keeps its own mapping. The plane's reads the right way round from both sides.
FUNCTION Hit with_shape_mapping(Settings settings, Hit hit, real side) {
    if (settings.shape == SHAPE_PLANE) {
        side = real(1.0);
    }
    UvMapping uv = shape_mapping(settings, hit.surface.position, scaled(hit.surface.normal, side));
    hit.surface.tangent = scaled(unit(uv.u_gradient), side);
    hit.surface.handedness = side;
    hit.uv.at = real3(uv.u, uv.v, 0.0);
    return hit;
}

// `found` is the triangle and the distance. Textures are read at their finest level, because the
// samples filter them.
FUNCTION Contact contact_of(World w, real3 origin, real3 direction, real4 found, mask comes_out) {
    Facet f = facet_of(w, found.x);
    Crossing x = crossing_of(probe_of(origin, direction), xyz_of(f.positions.a),
                             xyz_of(f.positions.b), xyz_of(f.positions.c));
    real3 crossing = minus(x.ahead, x.behind);
    crossing = real3(abs(crossing.x), abs(crossing.y), abs(crossing.z));
    Barycentrics weights;
    weights.at = scaled(real3(crossing.y, crossing.z, 0.0), 1.0 / max(channel_sum(crossing), TINY));
    weights.dx = grey(0.0);
    weights.dy = grey(0.0);

    Contact c;
    real side = select(dot(f.face, direction) * select(comes_out, -1.0, 1.0) > 0.0, -1.0, 1.0);
    c.face = scaled(f.face, side);
    c.is_front = side > 0.0;
    c.along = found.y;
    c.flags = f.group.z;
    c.emitter_pdf = f.group.w;
    c.hit = empty_hit(xyz_of(value_of(f.positions, weights.at)), direction);
    c.hit.surface.coverage = real(1.0);
    Corners normals = corners_of(table_of(w, vertices), f.indices, VERTEX_NORMAL_V);
    real3 normal = smooth_normal(normals, weights, side, c.face);
    c.hit.surface.normal = normal;
    if (w.settings.shape == SHAPE_MESH) {
        c.hit = with_attributes(w.settings.material, c.hit, table_of(w, vertices), f.indices,
                                f.positions, normals, weights, side);
    } else if (w.settings.material.has_uvs != 0) {
        c.hit = with_shape_mapping(w.settings, c.hit, side);
    }
    c.hit.surface.view = select3(comes_out, normal, c.hit.surface.view);
    c.hit.surface.normal = facing_normal(normal, c.hit.surface.view);
    return c;
}
