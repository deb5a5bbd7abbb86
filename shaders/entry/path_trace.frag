// Traces a pixel's rays, and starts its next sample, until it needs a material or has done enough.
#include "entry/paths.glsl"
#include "entry/traversal.glsl"

#define MOST_RAYS 6
#define MOST_VISITS 1024 // after which no further ray is started

uniform samplerBuffer pbr_pixels;
uniform ivec2 pbr_wanted; // pixels, and samples of each
layout(location = 0) out vec4 pbr_rows[8]; // to PATH_COUNTS, then from FOUND_PLANE

void main() {
    World w = the_world();
    Path path = stored_path();
    vec4 light = stored(SUMS_PLANE);
    vec4 rest = stored(SUMS_PLANE + 1); // the squares, the shadow, and the samples begun and ended
    float wanted = float(pbr_wanted.y);
    if (pixel_index() >= pbr_wanted.x) {
        rest.zw = vec2(wanted);
    }
    vec4 found = vec4(0.0, 0.0, FOUND_NOTHING, 0.0);
    int rays = 0;
    do {
        bool is_shadow = path.shadow.far > 0.0;
        if (!is_shadow && !is_alive(path) && rest.w < wanted) {
            if (rest.z > rest.w) {
                Tally tally = tally_of(path_row(path, PATH_RADIANCE));
                light += tally.light;
                rest += vec4(tally.squares, tally.shadow, 0.0, 1.0);
            }
            if (rest.z < wanted) {
                vec4 pixel = fetch(pbr_pixels, pixel_index());
                path = camera_path(w, pixel.x, pixel.y, pixel.z + rest.z);
                rest.z += 1.0;
            }
        }
        if (rest.w < wanted) {
            found.xy = intersect(path.origin, is_shadow ? path.shadow.direction : path.direction,
                                 is_shadow ? path.shadow.near : path.near,
                                 is_shadow ? path.shadow.far : path.far,
                                 is_shadow && PATH_SETTINGS.shadows_ask_materials == 0);
            if (found.x >= 0.0 && !is_shadow) {
                found.z = FOUND_SURFACE;
            } else if (found.x >= 0.0) {
                bool asks = PATH_SETTINGS.shadows_ask_materials != 0
                            && has_flag(group_of(found.x).z, TRACED_ASKS_MATERIAL);
                found.z = asks ? FOUND_BY_SHADOW : FOUND_NOTHING;
                path.shadow.far = 0.0;
            } else if (is_shadow) {
                path = after_clear_shadow(path);
            } else if (PATH_SETTINGS.has_ground != 0 && ground_distance(w, path) < FAR_AWAY) {
                found.z = FOUND_GROUND;
            } else {
                path = after_miss(w, path);
            }
        }
    } while (found.z == FOUND_NOTHING && rest.w < wanted && ++rays < MOST_RAYS
             && pbr_visits < MOST_VISITS);

    for (int row = 0; row <= PATH_COUNTS; row++) {
        pbr_rows[row] = path_row(path, row);
    }
    pbr_rows[5] = found;
    pbr_rows[6] = light;
    pbr_rows[7] = pbr_was_cut ? vec4(0.0, 0.0, -1.0, wanted) : rest;
}
