// Rays through the image, for perspective and orthographic cameras alike.
//
// A ray is a direction and a moment, origin x direction (Pluecker coordinates). Both are linear
// in the pixel position, and neither loses digits when the camera is far away.
#pragma once

#include "math/geometry.h"
#include "records.h"

STRUCT(Ray) {
    real3 direction; // unit
    real3 nearest;   // its closest point to the world's origin
    real start;      // where the camera is, as a distance along the ray from `nearest`
    real inverse_length;
};

// x and y are in pixels, right and down from the image's centre.
FUNCTION Ray camera_ray(Camera c, real x, real y) {
    real3 direction = plus(plus(c.direction, scaled(c.direction_dy, y)), scaled(c.direction_dx, x));
    real3 moment = plus(plus(c.moment, scaled(c.moment_dy, y)), scaled(c.moment_dx, x));
    Ray ray;
    ray.inverse_length = inversesqrt(dot(direction, direction));
    ray.direction = scaled(direction, ray.inverse_length);
    ray.nearest = scaled(cross(ray.direction, moment), ray.inverse_length);
    ray.start = dot(c.position, ray.direction);
    return ray;
}

FUNCTION real3 ray_point(Ray ray, real t) { return plus(ray.nearest, scaled(ray.direction, t)); }

// How far the ray moves sideways at one of its points, for one pixel across and one down.
// Igehy 1999, "Tracing Ray Differentials".
STRUCT(RayDifferential) {
    real3 dx;
    real3 dy;
};

FUNCTION RayDifferential ray_differential(Camera c, Ray ray, real3 position) {
    real3 turned = scaled(ray.direction, ray.inverse_length);
    RayDifferential f;
    f.dx = cross(turned, minus(c.moment_dx, cross(position, c.direction_dx)));
    f.dy = cross(turned, minus(c.moment_dy, cross(position, c.direction_dy)));
    return f;
}

// The pixel's width along a unit vector across the ray.
FUNCTION real width_along(RayDifferential f, real3 outward) {
    return sqrt(max(square(dot(f.dx, outward)) + square(dot(f.dy, outward)), TINY));
}

// Slides a sideways step along the ray, onto the surface.
FUNCTION real3 on_surface(Ray ray, real3 normal, real3 sideways) {
    return minus(sideways, scaled(ray.direction,
                                  dot(normal, sideways) / min(dot(normal, ray.direction), -1e-3)));
}
