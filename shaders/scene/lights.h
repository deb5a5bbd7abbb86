// Punctual lights, as KHR_lights_punctual defines them.
#pragma once

#include "math/common.h"
#include "records.h"

STRUCT(Incident) {
    real3 direction;  // unit, toward the light
    real3 irradiance; // on a surface that faces the light
    real alpha;       // its angular size, as the alpha that would blur a point as much
};

FUNCTION Incident directional_light(Light light) {
    Incident incident;
    incident.direction = light.position;
    incident.irradiance = light.intensity;
    incident.alpha = light.alpha;
    return incident;
}

// A point light is a spot light whose cone term is always 1.
FUNCTION Incident spot_light(Light light, real3 position) {
    real3 offset = minus(light.position, position);
    real distance2 = max(dot(offset, offset), 1e-12);
    real inverse_distance = inversesqrt(distance2);
    Incident incident;
    incident.direction = scaled(offset, inverse_distance);

    real falloff = mix(1.0, square(inverse_distance), light.falloff);
    real window = max(1.0 - square(distance2 * light.inverse_range2), 0.0);
    // 1 - cos as half a squared chord, so that the edge of a narrow cone stays exact.
    real3 chord = plus(incident.direction, light.axis);
    real cone = clamp01(light.cone_offset - 0.5 * dot(chord, chord) * light.cone_scale);
    incident.irradiance = scaled(light.intensity, falloff * window * cone * cone);
    incident.alpha = real(0.0);
    return incident;
}

// The directional lights come first, and among them the environment's suns.
FUNCTION Incident incident_light(Settings settings, Constants lights, int index, real3 position) {
    Light light = read_light(lights, index * LIGHT_ROWS);
    if (index < settings.directional_lights) {
        return directional_light(light);
    } else {
        return spot_light(light, position);
    }
}
