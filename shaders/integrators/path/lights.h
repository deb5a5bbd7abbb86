// One sample of all the lights, for a surface point: the environment, an emitter or a lamp.
#pragma once

#include "integrators/path/contact.h"
#include "math/quadtree.h"
#include "math/sampling.h"
#include "scene/environment.h"
#include "scene/lights.h"

// How much further than an emitter its shadow ray goes.
#define OVERSHOOT 2e-4

STRUCT(LightSample) {
    real3 direction;
    real far;
    real3 radiance; // over the sample's pdf; for an emitter, without its emission
    real pdf;       // for the MIS weight; 0 for a lamp, which no other sample can find
    mask is_emitter;
};

FUNCTION LightSample select_light(mask condition, LightSample a, LightSample b) {
    a.direction = select3(condition, a.direction, b.direction);
    a.far = select(condition, a.far, b.far);
    a.radiance = select3(condition, a.radiance, b.radiance);
    a.pdf = select(condition, a.pdf, b.pdf);
    a.is_emitter = either(both(condition, a.is_emitter), both(negation(condition), b.is_emitter));
    return a;
}

FUNCTION LightSample no_light(real3 direction) {
    LightSample light;
    light.direction = direction;
    light.far = real(FAR_AWAY);
    light.radiance = grey(0.0);
    light.pdf = real(0.0);
    light.is_emitter = MASK_FALSE;
    return light;
}

// Its samples go only where it is brighter than a threshold, and leave the rest to the BSDF's.
// Karlik et al. 2019, "MIS Compensation". The weights need no exact pdf, as long as they sum to 1.
FUNCTION LightSample environment_toward(World w, real3 direction) {
    LightSample light = no_light(direction);
    if (w.path.has_environment != 0) {
        real3 d = to_environment(w.lighting.rotation, direction);
        real3 radiance = read_panorama(table_of(w, panorama), d);
        light.radiance = scaled(radiance, w.lighting.intensity);
        light.pdf = max(channel_sum(radiance) - w.tracing.threshold, 0.0) * w.tracing.pdf_scale
                    * w.tracing.shares.x;
    }
    return light;
}

FUNCTION LightSample environment_sample(World w, real3 u) {
    GridSample s = sample_grid(table_of(w, environment_grid), w.path.environment_levels, u);
    real side = to_real(1 << w.path.environment_levels);
    real x = (s.column + s.within.x) / side;
    real y = (s.row + s.within.y) / side;
    real3 d = panorama_direction(centred(x), centred(y));
    real3 radiance = xyz_of(read_level(table_of(w, panorama), 0, x, y));
    real cell = 2.0 * PI * PI * sqrt(d.x * d.x + d.z * d.z) / (side * side);
    LightSample light = no_light(from_environment(w.lighting.rotation, d));
    light.pdf = max(channel_sum(radiance) - w.tracing.threshold, 0.0) * w.tracing.pdf_scale
                * w.tracing.shares.x;
    real inverse_pdf = cell / max(s.probability * w.tracing.shares.x, TINY);
    light.radiance =
        scaled(radiance, select(light.pdf > 0.0, w.lighting.intensity * inverse_pdf, 0.0));
    return light;
}

// Per solid angle, from the pdf per area.
FUNCTION real emitter_pdf(World w, real per_area, real along, real cosine) {
    return w.tracing.shares.y * per_area * along * along / max(abs(cosine), 1e-9);
}

FUNCTION LightSample emitter_sample(World w, real3 position, real3 u) {
    GridSample s = sample_grid(table_of(w, emitter_grid), w.path.emitter_levels, u);
    integer cell = to_integer(s.row * to_real(1 << w.path.emitter_levels) + s.column);
    Facet f = facet_of(w, fetch(table_of(w, emitters), cell).x);
    real root = sqrt(s.within.x);
    real3 weights = real3(root * s.within.y, root * (1.0 - s.within.y), 0.0);
    real3 offset = minus(xyz_of(value_of(f.positions, weights)), position);
    real along = sqrt(max(dot(offset, offset), 1e-20));
    LightSample light = no_light(scaled(offset, 1.0 / along));
    light.far = along * (1.0 + OVERSHOOT) + 8.0 * RAY_OFFSET;
    light.pdf = emitter_pdf(w, f.group.w, along, dot(f.face, light.direction));
    light.radiance = grey(select(light.pdf > TINY, 1.0 / light.pdf, 0.0));
    light.is_emitter = along > 0.0;
    return light;
}

// Whether a shadow ray that seeks an emitter has reached it.
FUNCTION mask has_arrived(Shadow shadow, real along) {
    return both(shadow.seeks_emitter,
                along > shadow.far * (1.0 - 2.0 * OVERSHOOT) - 16.0 * RAY_OFFSET);
}

// Chooses each lamp about as often as it lights the point, in one pass.
FUNCTION LightSample lamp_sample(World w, Contact c, real u) {
    real3 position = c.hit.surface.position;
    LightSample chosen = no_light(c.face);
    real total = real(0.0);
    for (int index = 0; index < w.settings.lights; index++) {
        Incident incident = incident_light(w.settings, w.lights, index, position);
        real cosine = max(dot(c.hit.surface.normal, incident.direction), 0.0) + 0.1;
        cosine = select(dot(c.face, incident.direction) > 0.0, cosine, 0.0);
        real weight = channel_sum(incident.irradiance)
                      * select(has_flag(c.flags, TRACED_TRANSMITS), 1.0, cosine);
        total += weight;
        real split = weight / max(total, TINY);
        LightSample light = no_light(incident.direction);
        light.radiance = scaled(incident.irradiance, 1.0 / max(weight, TINY));
        if (index >= w.settings.directional_lights) {
            light.far = length(minus(read_light(w.lights, index * LIGHT_ROWS).position, position));
        }
        chosen = select_light(u < split, light, chosen);
        u = place_in_side(u, split);
    }
    chosen.radiance = scaled(chosen.radiance, total / max(w.tracing.shares.z, TINY));
    return chosen;
}

FUNCTION LightSample light_sample(World w, Contact c, real3 u) {
    real3 shares = w.tracing.shares;
    LightSample light = no_light(c.face);
    if (w.path.environment_levels > 0) {
        light = environment_sample(w, u);
    }
    if (w.path.emitter_levels > 0) {
        light = select_light(u.z >= shares.x, emitter_sample(w, c.hit.surface.position, u), light);
    }
    if (w.settings.lights > 0) {
        light = select_light(u.z >= shares.x + shares.y, lamp_sample(w, c, u.x), light);
    }
    return light;
}
