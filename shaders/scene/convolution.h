// Averages an environment over a lobe: by taps where that is narrow, and whole where it is wide.
// Only the CPU runs this. A `lobe` is one of schema.FILTERS.
#pragma once

#include "codes.h"
#include "scene/environment.h"
#include "terms/distribution.h"
#include "terms/masking.h"

// A weighted sum of reads around a direction, each from a level as coarse as the taps are sparse.
// A tap is two rows: its local direction and weight, then its level.
// Krivanek and Colbert 2008, "Real-time Shading with Filtered Importance Sampling".
FUNCTION real3 convolve(Table table, Table taps, int count, real3 d) {
    Frame frame = frame_around(d);
    Blend sum = EMPTY_BLEND;
    for (int tap = 0; tap < count; tap++) {
        real4 local = fetch_uniform(taps, 2 * tap);
        int level = first_lane(fetch_uniform(taps, 2 * tap + 1).x);
        real3 uv = octahedral_uv(to_world(frame, xyz_of(local)));
        sum = add_level(sum, table, level, uv.x, uv.y, local.w);
    }
    return xyz_of(blended(sum));
}

// f times the cosine, seen head on, up to a factor. The ring peaks 15 degrees above the horizon,
// and fades out just below it, since texels could not follow a sharp edge.
FUNCTION real lobe_weight(int lobe, real alpha, real height) {
    real cosine = max(height, 0.0);
    if (lobe == FILTER_GGX) {
        real d = d_ggx(0.5 + 0.5 * cosine, 0.5 - 0.5 * cosine, alpha);
        return cosine * d
               * v_smith_correlated(real(1.0), cosine, real(1.0),
                                    projected_area_ggx(cosine, alpha));
    } else if (lobe == FILTER_RING) {
        real rise = max(height + 0.1, 0.0) / 1.1;
        return square(rise * square(1.0 - rise));
    } else {
        return cosine;
    }
}

// Every light of pbrpy/environments/point_lights.py counts, so a small lamp leaves no pattern.
FUNCTION real3 sum_point_lights(Table lights, int count, int lobe, real alpha, real3 d) {
    real4 sum = real4(0.0, 0.0, 0.0, TINY);
    for (int light = 0; light < count; light++) {
        real height = dot(xyz_of(fetch_uniform(lights, 2 * light)), d);
        sum =
            add_texel(sum, fetch_uniform(lights, 2 * light + 1), lobe_weight(lobe, alpha, height));
    }
    return scaled(xyz_of(sum), 1.0 / sum.w);
}
