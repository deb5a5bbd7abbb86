// The GLSL side of integrators/path/state.h. Each pixel traces its samples one after the other.
// pbrpy/backends/gl/paths.py declares the settings, and keeps the state in planes of one buffer.
#include "integrators/path/ground.h"

uniform samplerBuffer pbr_state;
uniform ivec2 pbr_planes; // their width and their number of pixels

// After a path's rows: what its ray found, then the pixel's two rows of sums.
#define FOUND_PLANE PATH_ROWS
#define SUMS_PLANE (PATH_ROWS + 1)

// The third number of what was found.
#define FOUND_NOTHING 0.0
#define FOUND_GROUND 1.0
#define FOUND_SURFACE 2.0
#define FOUND_BY_SHADOW 3.0

int pixel_index() { return int(gl_FragCoord.y) * pbr_planes.x + int(gl_FragCoord.x); }
vec4 stored(int plane) { return texelFetch(pbr_state, plane * pbr_planes.y + pixel_index()); }

World the_world() {
    return World(SETTINGS, PATH_SETTINGS, read_tracing(TRACING_AT, 0), read_lighting(0, LIGHTING_ROW),
                 0, LIGHT_ROW, 0);
}

Path stored_path() {
    Path path = path_of(stored(PATH_ORIGIN), stored(PATH_DIRECTION), stored(PATH_THROUGHPUT),
                        stored(PATH_RADIANCE), stored(PATH_COUNTS));
    if (PATH_SETTINGS.has_interiors != 0) {
        path = with_medium_rows(path, stored(PATH_ABSORPTION), stored(PATH_SCATTERING));
    }
    return with_shadow_rows(path, stored(PATH_SHADOW_DIRECTION), stored(PATH_SHADOW_LIGHT));
}

vec4 group_of(float triangle) {
    return fetch(pbr_materials, int(fetch(pbr_triangles, int(triangle)).w));
}
