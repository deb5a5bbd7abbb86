// What lies behind the shape: a soft shadow on the ground, then the background.
#pragma once

#include "scene/camera.h"
#include "scene/environment.h"
#include "scene/shapes.h"

// Porter and Duff 1984, "Compositing Digital Images". Both are premultiplied.
FUNCTION real4 composite_over(real4 front, real4 back) {
    return add_texel(front, back, 1.0 - front.w);
}

FUNCTION real4 opaque(real3 color) { return real4(color.x, color.y, color.z, 1.0); }

// A ball of radius r hides (r / distance)^3 of the sky from the ground that it rests on. Other
// shapes borrow that law, and it fades out at the edge of the frame that holds the shadow.
FUNCTION real ground_shadow(Settings settings, Backdrop backdrop, Ray ray) {
    real t = (backdrop.ground.x - ray.nearest.y) / min(ray.direction.y, -1e-6);
    real3 p = ray_point(ray, t);
    real nearness = backdrop.ground.y / (backdrop.ground.y + max(shape_sdf(settings, p).gap, 0.0));
    real fade = clamp01(2.0 - 2.0 * axis_distance(p) / backdrop.ground.z);
    real shadow = 0.75 * nearness * square(nearness) * fade * fade * (3.0 - 2.0 * fade);
    return select(both(0.0 > ray.direction.y, t > ray.start), shadow, 0.0);
}

// Linear. On a display image a plain colour goes on after the tone map instead, to stay as it is.
FUNCTION real4 with_backdrop(Settings settings, Backdrop backdrop, Table panorama, Ray ray,
                             real4 pixel) {
    if (settings.shadow != 0) {
        pixel = composite_over(pixel, real4(0.0, 0.0, 0.0, ground_shadow(settings, backdrop, ray)));
    }
    if (settings.background == BACKGROUND_PANORAMA) {
        real3 seen = read_panorama(panorama, to_environment(backdrop.rotation, ray.direction));
        pixel = composite_over(pixel, opaque(times(seen, backdrop.color)));
    } else if (settings.background == BACKGROUND_COLOR && settings.display == 0) {
        pixel = composite_over(pixel, opaque(backdrop.color));
    }
    return pixel;
}
