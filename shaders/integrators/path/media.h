// Flight through a homogeneous medium. A channel is chosen by its throughput, and the weights are
// those of all three. Chiang et al. 2016, "Practical and Controllable Subsurface Scattering for
// Production Path Tracing".
#pragma once

#include "integrators/path/state.h"
#include "math/sampling.h"

// After so many steps a medium scatters a path no more, so that it comes out with its energy.
#define MAX_WALK 1024.0

FUNCTION real3 channel_probabilities(real3 throughput) {
    throughput = max3(throughput, grey(0.0));
    return scaled(throughput, 1.0 / max(channel_sum(throughput), TINY));
}

// 1 in the channel that `u` falls on, and 0 in the others.
FUNCTION real3 chosen_channel(real3 probabilities, real u) {
    mask is_red = u < probabilities.x;
    mask is_blue = both(u >= probabilities.x + probabilities.y, probabilities.z > 0.0);
    return real3(select(is_red, 1.0, 0.0), select(either(is_red, is_blue), 0.0, 1.0),
                 select(is_blue, 1.0, 0.0));
}

FUNCTION real3 scattering_of(Path path) {
    return select3(path.steps < MAX_WALK, path.medium.scattering, grey(0.0));
}

// Ends a step: draws how far the next ray goes if it meets no surface.
FUNCTION Path with_flight(World w, Path path) {
    path.steps += 1.0;
    path.far = real(FAR_AWAY);
    if (w.path.has_interiors != 0 && any(max_component(path.medium.scattering) > 0.0)) {
        real3 u = random_point(path, real(USE_FLIGHT));
        real density =
            dot(chosen_channel(channel_probabilities(path.throughput), u.y), scattering_of(path));
        path.far =
            select(density > 1e-6, path.near + minus_log_complement(u.x) / density, path.far);
    }
    return path;
}

// Weights the flight as far as `along`, at which it `scatters` or else meets something.
FUNCTION Path after_flight(World w, Path path, real along, mask scatters) {
    if (w.path.has_interiors != 0 && any(path.is_inside)) {
        real flown = max(along - path.near, 0.0);
        real3 density = scattering_of(path);
        real3 chance =
            times(transmittance_of(scaled(density, flown)), select3(scatters, density, grey(1.0)));
        real pdf = dot(channel_probabilities(path.throughput), chance);
        real3 weight = times(scaled(chance, 1.0 / max(pdf, TINY)),
                             transmittance_of(scaled(path.medium.absorption, flown)));
        path.throughput = select3(path.is_inside, times(path.throughput, weight), path.throughput);
    }
    return path;
}

// Henyey and Greenstein 1941, "Diffuse Radiation in the Galaxy". This form of the inverse holds at
// g = 0 too.
FUNCTION real3 sample_phase(real3 direction, real g, real3 u) {
    g = clamp(g, -0.999, 0.999);
    real s = centred(u.x);
    real lean = (s + g) / (1.0 + g * s);
    real cosine = clamp(lean + 0.5 * g * (1.0 - lean * lean), -1.0, 1.0);
    real3 local = around_normal(unit_circle(u.y), sqrt(sine_squared(cosine)), cosine);
    return normalize(to_world(frame_around(direction), local));
}
