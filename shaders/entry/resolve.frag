// Finishes a mesh's pixel that several passes have added up.
#define Constants int
uniform vec4 pbr_constant_rows[SCENE_ROWS];
uniform ivec2 pbr_origin;     // of the window in the target
uniform vec2 pbr_tile_corner; // of the window, in pixels from the image's centre

vec3 constant(Constants first, int row) { return pbr_constant_rows[first + row].xyz; }

#include "entry/finish.glsl"

void main() {
    ivec2 pixel = ivec2(gl_FragCoord.xy) - pbr_origin;
    pbr_pixel = finish_mesh(vec2(pixel) + 0.5 + pbr_tile_corner, texelFetch(pbr_earlier, pixel, 0));
}
