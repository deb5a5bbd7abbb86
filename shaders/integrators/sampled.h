// Paths of one vertex, which reach the environment with nothing in the way. Include a file of
// models/ first.
//
// Every pixel uses the same low-discrepancy points, so the error is smooth rather than grainy, and
// the same on both backends. A pair of samples is three rows: a light's direction and pdf, its
// radiance over that pdf, and a RandomSample for the model's sampler.
#pragma once

#include "integrators/vertex.h"
#include "records.h"
#include "scene/environment.h"

FUNCTION RandomSample random_in(real4 row) {
    RandomSample u;
    u.radial = row.x;
    u.azimuth = real3(row.y, row.z, 0.0);
    u.lobe = row.w;
    u.invalid = MASK_FALSE;
    return u;
}

// The sum over pairs from `first` to `end`.
FUNCTION real3 sampled_light(Options o, Settings settings, Bsdf b, ShadingPoint at, Table panorama,
                             Table samples, Lighting lighting, int first, int end) {
    View view = view_at(o, b, at);
    // The pixels share their random numbers, so probabilities that varied would draw contours.
    Probabilities probabilities = constant_probabilities(o, b, view);
    mask is_first = real(1.0) > 0.0;
    real3 sum = grey(0.0);
    for (int pair = first; pair < end; pair++) {
        real4 light = fetch_uniform(samples, 3 * pair);
        Vertex vertex =
            vertex_of(o, settings, b, view, at, probabilities,
                      from_environment(lighting.rotation, xyz_of(light)),
                      random_in(fetch_uniform(samples, 3 * pair + 2)), is_first, o.volume);
        real3 lit = light_share(vertex.lit.response, light.w);
        if (o.volume != 0) {
            lit = plus(lit, light_share(vertex.lit_through.response, light.w));
        }
        real3 d = select3(vertex.drawn.crosses, bent(o, at, vertex.direction), vertex.direction);
        real3 radiance = read_panorama(panorama, to_environment(lighting.rotation, d));
        real light_pdf = without_texel_gradient(channel_sum(radiance)) * lighting.light_pdf_scale;
        Response drawn = vertex.drawn.response;
        real3 found = scaled(times(drawn.value, radiance),
                             inverse_pdf_of(drawn) * power_heuristic(drawn.pdf, light_pdf));
        sum = plus(sum, plus(times(lit, xyz_of(fetch_uniform(samples, 3 * pair + 1))), found));
    }
    return sum;
}
