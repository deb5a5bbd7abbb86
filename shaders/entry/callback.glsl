// The GLSL side of models/external.h: the user's BRDF is in another shader object of the program.
#include "math/geometry.h"

vec3 pbr_user_brdf(vec3 L, vec3 V, vec3 N, vec3 X, vec3 Y);

vec3 callback_eval(Options o, float index, Geometry g) {
    return is_lit(o, g) ? pbr_user_brdf(g.world_l, g.world_v, g.frame.n, g.frame.t, g.frame.b)
                       : vec3(0.0);
}
