// The shadow on an unseen white ground, which only the camera's rays meet.
//
// A path goes on from there as from any surface, but starts with the negative of what its two rays
// would find in an empty scene. So it ends with what the shape changes, and is exactly 0 where that
// is nothing.
#pragma once

#include "integrators/path/steps.h"

// How far along a ray the ground lies, or FAR_AWAY.
FUNCTION real ground_distance(World w, Path path) {
    real height = read_backdrop(w.scene, BACKDROP_ROW).ground.x - 2.0 * RAY_OFFSET;
    real along = (height - path.origin.y) / min(path.direction.y, -1e-6);
    mask is_above = read_camera(w.scene, CAMERA_ROW).position.y > height;
    mask meets = both(both(path.is_primary, is_above), path.direction.y < 0.0);
    return select(both(meets, abs(along) < 100.0), along, FAR_AWAY);
}

// The sum of the channels of its irradiance, in an empty scene.
FUNCTION real ground_irradiance(World w, real3 position) {
    real sum = w.tracing.sky_irradiance;
    for (int index = 0; index < w.settings.lights; index++) {
        Incident incident = incident_light(w.settings, w.lights, index, position);
        sum += channel_sum(incident.irradiance) * max(incident.direction.y, 0.0);
    }
    return sum;
}

// For a camera's ray that met no surface. Such a path goes `onto_ground`, through `after_surface`
// with the `ground_answer`, and `off_ground`.
FUNCTION Contact ground_contact(World w, Path path) {
    Contact c;
    c.along = ground_distance(w, path);
    real3 position =
        add_scaled(path.origin, path.direction, select(c.along < FAR_AWAY, c.along, 0.0));
    c.hit = empty_hit(position, path.direction);
    c.face = real3(0.0, 1.0, 0.0);
    c.hit.surface.normal = c.face;
    c.is_front = c.face.y > 0.0;
    c.flags = real(0.0);
    c.emitter_pdf = real(0.0);
    return c;
}

// The shadow comes out in units of `tracing.irradiance`.
FUNCTION Path onto_ground(World w, Path path, Contact c) {
    real typical = w.tracing.irradiance;
    real here = max(ground_irradiance(w, c.hit.surface.position), 0.01 * typical + TINY);
    path.throughput = grey(select(c.along < FAR_AWAY, typical / here, 0.0));
    return path;
}

FUNCTION Answer ground_answer(Contact c, Query q) {
    return whitened(c.is_front, plain_answer(c.face), q);
}

FUNCTION Path off_ground(World w, Path path, Contact c) {
    path.is_from_ground = c.is_front;
    path.radiance = negate(plus(after_clear_shadow(path).radiance, escaping_light(w, path)));
    return path;
}
