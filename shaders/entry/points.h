// Shades surface points that the user supplies.
#pragma once

#include "scene/surface_point.h"

// The directions are unit, zero or NaN. A point covers nothing unless the eye sees its front.
FUNCTION SurfacePoint surface_point(real3 n, real3 v, real3 position, real3 tangent) {
    SurfacePoint hit = empty_hit(position, negate(v)).surface;
    mask is_seen = dot(n, v) > 0.0;
    // The other lanes of a vector get a point that costs nothing to shade.
    hit.normal = select3(is_seen, n, real3(0.0, 0.0, 1.0));
    hit.view = select3(is_seen, v, hit.normal);
    hit.coverage = select(is_seen, 1.0, 0.0);
    hit.is_curved = real(1.0);
    hit.tangent = tangent;
    return hit;
}

FUNCTION real3 radiance_of(real4 pixel, real3 n, real3 v, real3 position, real3 tangent) {
    mask undefined = either(either_has_nan(n, v), is_nan(channel_sum(plus(position, tangent))));
    return real3(or_nan(undefined, pixel.x), or_nan(undefined, pixel.y),
                 or_nan(undefined, pixel.z));
}
