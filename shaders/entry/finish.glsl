// From a pixel's light to what the picture holds.
#include "integrators/display.h"
#include "scene/backdrop.h"

uniform samplerBuffer pbr_background;
uniform sampler2D pbr_earlier; // the sum of the earlier passes
layout(location = 0) out vec4 pbr_pixel;

vec4 finish(Ray ray, vec4 pixel) {
    Backdrop backdrop = read_backdrop(0, BACKDROP_ROW);
    pixel = with_backdrop(SETTINGS, backdrop, pbr_background, ray, pixel);
    return SETTINGS.display != 0 ? display(SETTINGS, backdrop.color, pixel) : pixel;
}

// Ninths do not add up to exactly 1.
vec4 finish_mesh(vec2 at, vec4 pixel) {
    pixel.w = pixel.w > 0.999999 ? 1.0 : pixel.w;
    return finish(camera_ray(read_camera(0, CAMERA_ROW), at.x, at.y), pixel);
}
