// The surface point where a pixel's ray meets a triangle that a rasteriser found for it.
// pbrpy/meshes/flat.py fills the tables.
#pragma once

#include "scene/camera.h"
#include "scene/surface_point.h"

// Three vertices' values of one row.
STRUCT(Corners) {
    real4 a;
    real4 b;
    real4 c;
};

FUNCTION Corners corners_of(Table vertices, real4 indices, int row) {
    Corners corners;
    corners.a = fetch(vertices, to_integer(indices.x) * VERTEX_ROWS + row);
    corners.b = fetch(vertices, to_integer(indices.y) * VERTEX_ROWS + row);
    corners.c = fetch(vertices, to_integer(indices.z) * VERTEX_ROWS + row);
    return corners;
}

// A value's change for a change of the second and third corners' weights.
FUNCTION real4 change_of(Corners v, real3 weights) {
    real x = weights.x;
    real y = weights.y;
    return real4(
        (v.b.x - v.a.x) * x + (v.c.x - v.a.x) * y, (v.b.y - v.a.y) * x + (v.c.y - v.a.y) * y,
        (v.b.z - v.a.z) * x + (v.c.z - v.a.z) * y, (v.b.w - v.a.w) * x + (v.c.w - v.a.w) * y);
}

FUNCTION real4 value_of(Corners v, real3 weights) {
    return add_texel(v.a, change_of(v, weights), real(1.0));
}

// Those two weights at the pixel, and their steps to the next pixel across and down.
STRUCT(Barycentrics) {
    real3 at;
    real3 dx;
    real3 dy;
};

FUNCTION TexturePoint texture_point(Corners uv, Barycentrics weights) {
    TexturePoint place;
    place.at = xyz_of(value_of(uv, weights.at));
    place.dx = xyz_of(change_of(uv, weights.dx));
    place.dy = xyz_of(change_of(uv, weights.dy));
    return place;
}

FUNCTION real4 first_uv(real4 position_row, real4 normal_row) {
    return real4(position_row.w, normal_row.w, 0.0, 0.0);
}

// `side` is -1 for a back face, and `face` is the triangle's normal on that side.
FUNCTION real3 smooth_normal(Corners normals, Barycentrics weights, real side, real3 face) {
    real3 normal = scaled(xyz_of(value_of(normals, weights.at)), side);
    return normalize(select3(dot(normal, normal) > 1e-12, normal, face));
}

// Near a silhouette an interpolated normal can face away from the eye.
FUNCTION real3 facing_normal(real3 normal, real3 view) {
    return normalize(plus(normal, scaled(view, max(0.01 - dot(normal, view), 0.0))));
}

// The tangent, the UVs and the colour, as far as the material reads them.
FUNCTION Hit with_attributes(MaterialSettings settings, Hit hit, Table vertices, real4 indices,
                             Corners positions, Corners normals, Barycentrics weights, real side) {
    if (settings.has_uvs != 0) {
        // A back face has its whole frame reversed, as glTF asks.
        real4 tangent = value_of(corners_of(vertices, indices, VERTEX_TANGENT), weights.at);
        hit.surface.tangent = unit(scaled(xyz_of(tangent), side));
        hit.surface.handedness = select(tangent.w < 0.0, -side, side);
        Corners uv;
        uv.a = first_uv(positions.a, normals.a);
        uv.b = first_uv(positions.b, normals.b);
        uv.c = first_uv(positions.c, normals.c);
        hit.uv = texture_point(uv, weights);
    }
    if (settings.has_second_uvs != 0) {
        hit.second_uv = texture_point(corners_of(vertices, indices, VERTEX_SECOND_UV), weights);
    }
    if (settings.vertex_colors != VERTEX_COLORS_NONE) {
        hit.color = value_of(corners_of(vertices, indices, VERTEX_COLOR), weights.at);
    }
    return hit;
}

// `fragment` is the place in pixels from the image's centre, the triangle, and the coverage.
FUNCTION Hit trace_mesh(Settings settings, Camera camera, Table vertices, Table triangles,
                        Table scales, real4 fragment) {
    Ray ray = camera_ray(camera, fragment.x, fragment.y);
    real4 indices = fetch(triangles, to_integer(fragment.z));
    Corners positions = corners_of(vertices, indices, VERTEX_POSITION_U);
    Corners normals = corners_of(vertices, indices, VERTEX_NORMAL_V);

    real3 corner = xyz_of(positions.a);
    real3 first_edge = minus(xyz_of(positions.b), corner);
    real3 second_edge = minus(xyz_of(positions.c), corner);
    real3 area = cross(first_edge, second_edge);
    real inverse_area = inversesqrt(max(dot(area, area), 1e-36));
    real3 face = scaled(area, inverse_area);
    real3 first_rate = scaled(cross(second_edge, face), inverse_area);
    real3 second_rate = scaled(cross(face, first_edge), inverse_area);
    real side = select(dot(face, ray.direction) > 0.0, -1.0, 1.0);
    face = scaled(face, side);

    // The ray may pass just outside the triangle, whose corners the rasteriser rounded.
    real3 offset = minus(ray.nearest, corner);
    offset = minus(offset,
                   scaled(ray.direction, dot(face, offset) / min(dot(face, ray.direction), -1e-9)));
    Barycentrics weights;
    weights.at.x = clamp01(dot(first_rate, offset));
    weights.at = real3(weights.at.x, clamp(dot(second_rate, offset), 0.0, 1.0 - weights.at.x), 0.0);
    real3 position = xyz_of(value_of(positions, weights.at));
    RayDifferential f = ray_differential(camera, ray, position);
    f.dx = on_surface(ray, face, f.dx);
    f.dy = on_surface(ray, face, f.dy);
    weights.dx = real3(dot(first_rate, f.dx), dot(second_rate, f.dx), 0.0);
    weights.dy = real3(dot(first_rate, f.dy), dot(second_rate, f.dy), 0.0);

    Hit hit = empty_hit(position, ray.direction);
    hit.surface.normal =
        facing_normal(smooth_normal(normals, weights, side, face), hit.surface.view);
    real3 dn_dx = xyz_of(change_of(normals, weights.dx));
    real3 dn_dy = xyz_of(change_of(normals, weights.dy));
    real dn = min(sqrt(0.5 * (dot(dn_dx, dn_dx) + dot(dn_dy, dn_dy))), 0.6);
    hit.surface.normal_derivative = dn * to_real(settings.antialias);
    hit.surface.is_curved = select(dn > 1e-5, 1.0, 0.0);
    hit.surface.coverage = fragment.w;
    hit.surface.pixel = real3(fragment.x, fragment.y, 0.0);

    hit = with_attributes(settings.material, hit, vertices, indices, positions, normals, weights,
                          side);
    if (settings.material.is_scaled != 0) {
        hit.surface.scale = fetch(scales, to_integer(fragment.z)).x;
    }
    return hit;
}
