// One pixel of a built-in shape.
#include "entry/shade.glsl"
#include "scene/trace.h"

#define Rays Ray
#define Hits Hit
#define Pixels vec4

Hit trace_layer(Ray ray, int layer) {
    return trace(SETTINGS, read_camera(0, CAMERA_ROW), ray, layer);
}

vec4 shade_layer(Ray ray, Hit hit, int layer, vec4 pixel) {
    if (hit.surface.coverage > 0.0) {
        pixel = composite_over(pixel, shade_hit(read_camera(0, CAMERA_ROW), hit));
    }
    return pixel;
}

#include "integrators/layers.h"

void main() {
    vec2 at = gl_FragCoord.xy + pbr_corner;
    Ray ray = camera_ray(read_camera(0, CAMERA_ROW), at.x, at.y);
    vec4 pixel = composite_layers(SETTINGS, ray, vec4(0.0));
#if HAS_EARLIER_PASS
    pixel.rgb += texelFetch(pbr_earlier, ivec2(gl_FragCoord.xy), 0).rgb;
#endif
    pbr_pixel = IS_FINAL != 0 ? finish(ray, pixel) : pixel;
}
