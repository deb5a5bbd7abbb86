// Environment light by multiple importance sampling of the true BRDF, where nothing is in the way.
// Include a file of models/ first.
//
// Every pixel uses the same low-discrepancy points, so the error is smooth rather than grainy, and
// the same on both backends. A pair of samples is three rows: a light's direction and pdf, its
// radiance over that pdf, and a RandomSample for the model's sampler.
#pragma once

#include "integrators/mis.h"
#include "integrators/shading_point.h"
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

// The sum over pairs from `first` to `end`. Draw 0 is the model's, and the rest the light's.
FUNCTION real3 sampled_light(Options o, Settings settings, Bsdf b, ShadingPoint at, Table panorama,
                             Table samples, Lighting lighting, int first, int end) {
    View view = view_at(o, b, at);
    // The pixels share their random numbers, so probabilities that varied would draw contours.
    Probabilities probabilities = constant_probabilities(o, b, view);
    real3 sum = grey(0.0);
    for (int pair = first; pair < end; pair++) {
        for (int draw = 0; draw < 2 + o.volume; draw++) {
            real4 light = fetch_uniform(samples, 3 * pair);
            real3 radiance = xyz_of(fetch_uniform(samples, 3 * pair + 1));
            Geometry g;
            if (draw == 0) {
                RandomSample u = random_in(fetch_uniform(samples, 3 * pair + 2));
                real3 l = bsdf_sample(o, b, view, probabilities, u).l;
                g = geometry_of(o, at.frame, at.view, to_world(at.frame, l));
            } else {
                g = geometry_toward(o, at, from_environment(lighting.rotation, xyz_of(light)),
                                    draw - 1);
            }
            if (any(is_lit(o, g))) {
                real pdf = bsdf_pdf(o, b, probabilities, g);
                real weight = power_heuristic(light.w, pdf);
                if (draw == 0) {
                    real3 d = select3(g.transmitted, bent(o, at, g.world_l), g.world_l);
                    radiance = read_panorama(panorama, to_environment(lighting.rotation, d));
                    real light_pdf =
                        without_texel_gradient(channel_sum(radiance)) * lighting.light_pdf_scale;
                    weight = select(pdf > TINY, power_heuristic(pdf, light_pdf) / pdf, 0.0);
                }
                real3 reflected =
                    times(scaled(scattered(o, settings, b, view, at, g), weight), radiance);
                sum = plus(sum, select3(is_lit(o, g), reflected, grey(0.0)));
            }
            LEAVE_IF(draw == 1 + o.volume);
        }
    }
    return sum;
}
