// Casts a pixel's ray at a built-in shape.
//
// With antialiasing, a silhouette crosses the pixel as a straight line. The ray's closest approach
// gives the coverage, and the pixel is shaded at the middle of what is covered.
#pragma once

#include "scene/camera.h"
#include "scene/shapes.h"
#include "scene/surface_point.h"

#define BOUNDING_RADIUS 1.75

STRUCT(Intersection) {
    real3 position;
    real3 normal;
    real curvature;
    real coverage;
    mask has_next_layer;
};

// `gap` is how far the ray passes outside the shape, and `width` is the pixel's.
FUNCTION real coverage_of(real gap, real width) { return clamp01(0.5 - gap / width); }

FUNCTION real pixel_width(Settings settings, Camera camera, Ray ray, real3 position,
                          real3 outward) {
    if (settings.antialias != 0) {
        return width_along(ray_differential(camera, ray, position), outward);
    } else {
        return real(1e-15);
    }
}

FUNCTION Intersection intersect_sphere(Settings settings, Camera camera, Ray ray) {
    real miss2 = dot(ray.nearest, ray.nearest);
    real coverage = select(miss2 < 1.0, 1.0, 0.0);
    mask near_edge = both(miss2 > square(max(1.0 - camera.pixel_radius, 0.0)),
                          miss2 < square(1.0 + camera.pixel_radius));
    if (settings.antialias != 0 && any(near_edge)) {
        real miss = sqrt(max(miss2, TINY));
        real3 outward = scaled(ray.nearest, 1.0 / miss);
        real width = pixel_width(settings, camera, ray, ray.nearest, outward);
        real middle = clamp(0.5 * (miss - 0.5 * width + 1.0), 0.0, miss);
        coverage = select(near_edge, coverage_of(miss - 1.0, width), coverage);
        ray.nearest = select3(near_edge, scaled(outward, middle), ray.nearest);
        miss2 = select(near_edge, middle * middle, miss2);
    }
    Intersection isect;
    isect.position = ray_point(ray, -sqrt(max(1.0 - miss2, 0.0)));
    isect.normal = isect.position;
    isect.curvature = real(1.0);
    isect.coverage = coverage;
    isect.has_next_layer = MASK_FALSE;
    return isect;
}

FUNCTION Intersection intersect_plane(Settings settings, Camera camera, Ray ray) {
    Intersection isect;
    isect.normal = real3(0.0, 0.0, select(ray.direction.z > 0.0, -1.0, 1.0));
    real3 p = ray_point(ray, ray.nearest.z * isect.normal.z / max(abs(ray.direction.z), 1e-9));
    real across = real(1e-15);
    real down = real(1e-15);
    if (settings.antialias != 0) {
        RayDifferential f = ray_differential(camera, ray, p);
        f.dx = on_surface(ray, isect.normal, f.dx);
        f.dy = on_surface(ray, isect.normal, f.dy);
        across = min(width_along(f, real3(1.0, 0.0, 0.0)), 2.0);
        down = min(width_along(f, real3(0.0, 1.0, 0.0)), 2.0);
    }
    isect.coverage = coverage_of(abs(p.x) - 1.0, across) * coverage_of(abs(p.y) - 1.0, down);
    isect.position = real3(clamp(p.x, -1.0, 1.0), clamp(p.y, -1.0, 1.0), 0.0);
    isect.curvature = real(0.0);
    isect.has_next_layer = MASK_FALSE;
    return isect;
}

STRUCT(Approach) {
    real t;
    real gap;
    real width;
};

// The ray's closest approach between two distances over which the SDF has one minimum, by
// bisection. It stops at any point that is clearly inside.
FUNCTION Approach closest_approach(Settings settings, Camera camera, Ray ray, real low, real high) {
    real depth = 1.5 * camera.pixel_radius;
    real t = 0.5 * (low + high);
    Sdf sdf = shape_sdf(settings, ray_point(ray, t));
    for (int halving = 0; halving < 16; halving++) {
        real slope = dot(sdf.normal, ray.direction);
        mask unsure = both(sdf.gap > -min(depth, 0.07), sdf.gap - 0.5 * (high - low) < depth);
        if (!any(unsure)) {
            break;
        }
        low = select(both(unsure, slope < 0.0), t, low);
        high = select(both(unsure, slope >= 0.0), t, high);
        t = 0.5 * (low + high);
        sdf = shape_sdf(settings, ray_point(ray, t));
    }
    // The pixel is round enough that any direction across the ray will do where the normal is not
    // one.
    real3 outward = minus(sdf.normal, scaled(ray.direction, dot(sdf.normal, ray.direction)));
    outward =
        select3(dot(outward, outward) > 0.01, normalize(outward), frame_around(ray.direction).t);
    Approach approach;
    approach.t = t;
    approach.gap = sdf.gap;
    approach.width = pixel_width(settings, camera, ray, ray_point(ray, t), outward);
    return approach;
}

// Newton's method from the near side, kept within a bracket.
FUNCTION Intersection first_intersection(Settings settings, Ray ray, real low, Approach approach) {
    real coverage = coverage_of(approach.gap, approach.width);
    real level = max(0.5 * approach.gap + 0.25 * approach.width, 0.0);
    real high = approach.t;
    real t = low;
    Sdf sdf = shape_sdf(settings, ray_point(ray, t));
    for (int attempt = 0; attempt < 24; attempt++) {
        real excess = sdf.gap - level;
        mask unsure = both(coverage > 0.0, both(abs(excess) > 3e-7, high - low > 1e-6));
        if (!any(unsure)) {
            break;
        }
        low = select(excess > 0.0, t, low);
        high = select(excess > 0.0, high, t);
        real next = t - excess / min(dot(sdf.normal, ray.direction), -1e-9);
        t = select(unsure, select(both(next >= low, next <= high), next, 0.5 * (low + high)), t);
        sdf = shape_sdf(settings, ray_point(ray, t));
    }
    Intersection isect;
    isect.position = minus(ray_point(ray, t), scaled(sdf.normal, sdf.gap));
    isect.normal = sdf.normal;
    isect.curvature = sdf.curvature;
    isect.coverage = coverage;
    isect.has_next_layer = MASK_FALSE;
    return isect;
}

FUNCTION Intersection intersect_convex(Settings settings, Camera camera, Ray ray) {
    real low = max(ray.start, -BOUNDING_RADIUS);
    return first_intersection(settings, ray, low,
                              closest_approach(settings, camera, ray, low, real(BOUNDING_RADIUS)));
}

// Along a ray, the squared distance to the ring is convex but for one stretch around the axis.
// So the ray makes at most two approaches, one on either side of that stretch.
FUNCTION Intersection intersect_torus(Settings settings, Camera camera, Ray ray, int layer) {
    real level2 = max(square(ray.direction.x) + square(ray.direction.z), 1e-9);
    real middle = -(ray.nearest.x * ray.direction.x + ray.nearest.z * ray.direction.z) / level2;
    real miss2 = square(axis_distance(ray_point(ray, middle)));
    real turning2 = exp(2.0 / 3.0 * log(max(TORUS_RING * level2 * miss2, TINY)));
    real reach = sqrt(max(turning2 - miss2, 0.0) / level2);
    real low = max(ray.start, -BOUNDING_RADIUS);
    real near_end = clamp(middle - reach, low, BOUNDING_RADIUS);
    real far_start = clamp(middle + reach, low, BOUNDING_RADIUS);

    Approach first = closest_approach(settings, camera, ray, low, near_end);
    Approach second = closest_approach(settings, camera, ray, far_start, real(BOUNDING_RADIUS));
    // A search that ran into the stretch's end found no approach of its own.
    mask has_first =
        either(first.t < near_end - 1e-3, first.gap < min(second.gap, -0.5 * first.width));
    mask has_second = second.t > far_start + 1e-3;
    mask use_first = both(either(has_first, first.gap < second.gap), first.gap < 0.5 * first.width);
    mask partly = both(both(use_first, has_first), first.gap > -0.5 * first.width);
    mask has_next_layer = both(both(partly, has_second), second.gap < 0.5 * second.width);
    if (layer > 0) {
        use_first = MASK_FALSE;
    }

    // A ray that grazes the near side starts its search for the far side between the two.
    real between = select(partly, 0.5 * (first.t + second.t), low);
    second.t = select(use_first, first.t, second.t);
    second.gap = select(use_first, first.gap, second.gap);
    second.width = select(use_first, first.width, second.width);
    Intersection isect = first_intersection(settings, ray, select(use_first, low, between), second);
    if (layer > 0) {
        isect.coverage = select(has_next_layer, isect.coverage, 0.0);
    } else {
        isect.has_next_layer = has_next_layer;
    }
    return isect;
}

FUNCTION Intersection intersect_shape(Settings settings, Camera camera, Ray ray, int layer) {
    if (settings.shape == SHAPE_SPHERE) {
        return intersect_sphere(settings, camera, ray);
    } else if (settings.shape == SHAPE_PLANE) {
        return intersect_plane(settings, camera, ray);
    } else if (settings.shape == SHAPE_TORUS) {
        return intersect_torus(settings, camera, ray, layer);
    } else {
        return intersect_convex(settings, camera, ray);
    }
}

FUNCTION real3 uv_derivative(UvMapping uv, real3 offset) {
    return real3(dot(uv.u_gradient, offset), dot(uv.v_gradient, offset), 0.0);
}

// Layer 1 is what lies behind a pixel that layer 0 covers in part.
FUNCTION Hit trace(Settings settings, Camera camera, Ray ray, int layer) {
    Intersection isect = intersect_shape(settings, camera, ray, layer);
    real depth = dot(isect.position, ray.direction) - ray.start;
    Hit hit = empty_hit(isect.position, ray.direction);
    hit.has_next_layer = isect.has_next_layer;
    hit.surface.normal = isect.normal;
    hit.surface.coverage = select(depth > 0.0, isect.coverage, 0.0);
    hit.surface.is_curved = min(isect.curvature, 1.0);
    if (settings.antialias != 0) {
        real size = camera.pixel_size.x + camera.pixel_size.y * depth;
        hit.surface.normal_derivative =
            isect.curvature * size * (2.0 + dot(isect.normal, ray.direction));
    }

    if (settings.material.has_uvs != 0 && any(isect.coverage > 0.0)) {
        UvMapping uv = shape_mapping(settings, isect.position, isect.normal);
        RayDifferential f = ray_differential(camera, ray, isect.position);
        hit.surface.tangent = unit(uv.u_gradient);
        hit.uv.at = real3(uv.u, uv.v, 0.0);
        hit.uv.dx = uv_derivative(uv, on_surface(ray, isect.normal, f.dx));
        hit.uv.dy = uv_derivative(uv, on_surface(ray, isect.normal, f.dy));
    }
    return hit;
}
