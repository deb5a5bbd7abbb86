// The steps of a path, which no model affects. See state.h.
//
// Throughput is that of importance, in which glass has an albedo of 1. So the light of anything
// inside a solid is divided by the square of its index.
#pragma once

#include "integrators/path/lights.h"
#include "integrators/path/media.h"
#include "integrators/path/query.h"
#include "scene/camera.h"

// Russian roulette starts below these throughputs: a path's, and a shadow ray's f |n.l|.
#define PATH_ROULETTE 0.25
#define SHADOW_ROULETTE 0.004

// `pixel` is its centre, from the image's.
FUNCTION Path camera_path(World w, real x, real y, real index) {
    real4 zero = real4(0.0, 0.0, 0.0, 0.0);
    word seed = to_word(w.tracing.seed.x) + (to_word(w.tracing.seed.y) << 16);
    word key = hashed(hashed(hashed(seed) + to_word(2.0 * y)) + to_word(2.0 * x));
    Path path =
        path_of(zero, zero, real4(1.0, 1.0, 1.0, 0.0), real4(0.0, 0.0, 0.0, PATH_IS_PRIMARY),
                real4(word_to_real(key >> 8), index, 0.0, 0.0));
    if (w.settings.antialias != 0) {
        real3 u = random_point(path, real(USE_PIXEL));
        x += u.x - 0.5;
        y += u.y - 0.5;
    }
    Ray ray = camera_ray(read_camera(w.scene, CAMERA_ROW), x, y);
    path.origin = ray_point(ray, max(ray.start, -SCENE_RADIUS));
    path.direction = ray.direction;
    path.far = real(FAR_AWAY);
    return path;
}

// 1 over the chance of going on, or 0.
FUNCTION real roulette(real chance, real u) {
    return select(u < chance, 1.0 / clamp(chance, TINY, 1.0), 0.0);
}

// What the environment and the ambient light add to a path that leaves the scene.
FUNCTION real3 escaping_light(World w, Path path) {
    LightSample sky = environment_toward(w, path.direction);
    real3 light = add_scaled(w.lighting.ambient, sky.radiance, mis_weight(path.pdf, sky.pdf));
    return times(path.throughput, light);
}

// Its ray met no surface: it scatters in a medium, or it leaves. An open solid's medium ends with
// the scene.
FUNCTION Path after_miss(World w, Path path) {
    mask scatters = MASK_FALSE;
    if (w.path.has_interiors != 0 && any(path.is_inside)) {
        real middle = -dot(path.origin, path.direction);
        real room = SCENE_RADIUS * SCENE_RADIUS - dot(path.origin, path.origin);
        real edge = middle + sqrt(max(middle * middle + room, 0.0));
        scatters = path.far < edge;
        path = after_flight(w, path, min(path.far, edge), scatters);
    }
    mask escapes = negation(either(scatters, path.is_primary));
    if (any(escapes)) {
        path.radiance = plus(path.radiance, select3(escapes, escaping_light(w, path), grey(0.0)));
    }
    path.throughput = select3(scatters, path.throughput, grey(0.0));
    if (any(scatters)) {
        real3 u = random_point(path, real(USE_BSDF));
        path.origin = add_scaled(path.origin, path.direction, path.far);
        path.direction = sample_phase(path.direction, path.medium.anisotropy, u);
        path.near = real(0.0);
        path.pdf = real(0.0);
        path.throughput =
            scaled(path.throughput, roulette(max_component(path.throughput) / PATH_ROULETTE, u.z));
        path = with_flight(w, path);
    }
    return path;
}

// A path at a surface, before its material has answered.
STRUCT(Visit) {
    Query query;
    LightSample light;
    real passing;  // random numbers: for the opacity,
    real survival; // and for both roulettes
};

FUNCTION Visit visit_of(World w, Path path, Contact c) {
    real3 u = random_point(path, real(USE_CHOICES));
    real3 for_light = random_point(path, real(USE_LIGHT));
    Visit v;
    v.light = light_sample(w, c, for_light);
    v.passing = u.z;
    v.survival = u.x;
    v.query.scatters = both(path.bounces <= w.tracing.bounces, negation(path.is_walking));
    v.query.is_front = c.is_front;
    v.query.is_first = path.is_primary;
    v.query.light = v.light.direction;
    v.query.u = random_point(path, real(USE_BSDF));
    v.query.dive = real(0.0);
    v.query.channel = grey(1.0);
    if (w.path.has_interiors != 0) {
        real3 chances = channel_probabilities(path.throughput);
        v.query.channel = over(chosen_channel(chances, u.y), max3(chances, grey(1e-20)));
        v.query.dive = random_point(path, real(USE_DIVE)).x;
    }
    return v;
}

// A shadow ray's, which wants no scattering.
FUNCTION Query passing_query(Contact c) {
    Query q;
    q.scatters = MASK_FALSE;
    q.is_front = c.is_front;
    q.is_first = MASK_FALSE;
    q.light = c.face;
    q.u = grey(0.0);
    q.dive = real(0.0);
    q.channel = real3(0.0, 1.0, 0.0);
    return q;
}

FUNCTION mask is_shown(Contact c, Answer a) {
    return either(c.is_front, both(has_flag(c.flags, TRACED_DOUBLE_SIDED), negation(a.is_solid)));
}

FUNCTION real beyond_contact(Contact c) { return c.along * 1.000001 + RAY_OFFSET; }

// Inside a solid only lamps are sampled, since its own surface hides nearly everything else.
FUNCTION Shadow shadow_of(Path path, Path lit_side, Contact c, Visit v, Answer a, mask turns) {
    LightSample light = v.light;
    real3 value = times(path.throughput, light_share(a.lit, light.pdf));
    value = scaled(value, roulette(max_component(value) / SHADOW_ROULETTE, v.survival));
    if (any(lit_side.is_inside)) {
        real3 extinction = plus(lit_side.medium.absorption, lit_side.medium.scattering);
        real3 left = scaled(transmittance_of(scaled(extinction, light.far)),
                            select(light.pdf > 0.0, 0.0, 1.0 / square(lit_side.ior)));
        value = select3(lit_side.is_inside, times(value, left), value);
    }
    Shadow shadow;
    shadow.direction = light.direction;
    shadow.light = times(value, light.radiance);
    shadow.seeks_emitter = light.is_emitter;
    real cosine = dot(c.face, light.direction) * select(a.light_crosses, -1.0, 1.0);
    // The ray starts beside the path's own, which may be on the other side of the surface.
    shadow.near = select(turns, 2.0 * RAY_OFFSET / max(cosine, 1e-3), 0.0);
    mask is_wanted = both(cosine > 0.0, max_component(shadow.light) > 0.0);
    shadow.far = select(is_wanted, light.far, 0.0);
    return shadow;
}

// The path's medium, if it `crosses` the surface.
FUNCTION Path across(World w, Path path, Contact c, Answer a, mask crosses) {
    mask changes = either(both(crosses, a.is_solid), either(a.dives, path.is_walking));
    mask enters = either(a.dives, both(c.is_front, negation(path.is_walking)));
    if (w.path.has_interiors != 0) {
        real world_scale = read_camera(w.scene, CAMERA_ROW).pixel_size.z;
        Medium entered = a.medium;
        entered.absorption = min3(scaled(entered.absorption, world_scale), grey(1e12));
        entered.scattering = min3(scaled(entered.scattering, world_scale), grey(1e12));
        entered = select_medium(enters, entered, absorbing_medium(grey(0.0)));
        path.medium = select_medium(changes, entered, path.medium);
        path.ior = select(changes, select(enters, a.ior, 1.0), path.ior);
        path.is_inside = either(both(changes, enters), both(negation(changes), path.is_inside));
    }
    return path;
}

// A direction that a shading normal sends into the surface meets it again at once, so no energy is
// lost.
FUNCTION Path after_surface(World w, Path path, Contact c, Visit v, Answer a) {
    path = after_flight(w, path, c.along, MASK_FALSE);
    if (w.path.has_interiors != 0 && any(path.is_walking)) {
        a = whitened(path.is_walking, a, v.query);
    }
    // The camera sees through the back of a single-sided surface, as a rasteriser does.
    mask is_culled = both(path.is_primary, negation(either(is_shown(c, a), a.is_solid)));
    mask passes = either(v.passing >= a.opacity, is_culled);
    mask stops = negation(passes);

    real light_pdf = emitter_pdf(w, c.emitter_pdf, c.along, dot(c.face, path.direction));
    real seen = mis_weight(path.pdf, light_pdf) / square(path.ior);
    if (w.settings.aov != AOV_NONE) {
        seen = select(path.is_primary, 0.0, seen);
    }
    real3 gained =
        select3(is_shown(c, a), times(path.throughput, scaled(a.emission, seen)), grey(0.0));
    // A BRDF's NaN must show in the picture.
    mask goes_on = both(stops, path.bounces <= w.tracing.bounces);
    mask is_undefined = both(goes_on, is_nan(channel_sum(plus(a.weight, a.lit.value))));
    gained = plus(gained, grey(or_nan(is_undefined, real(0.0))));
    if (w.path.guide == GUIDE_NORMAL) {
        gained = from_environment(w.lighting.object_rotation, a.normal);
    } else if (w.path.guide == GUIDE_ALBEDO) {
        gained = a.albedo;
    }
    if (w.path.guide != GUIDE_NONE) {
        goes_on = MASK_FALSE;
    }
    path.radiance = plus(path.radiance, select3(stops, gained, grey(0.0)));

    // The ground shows the light that passes through the shape. Its reflections would be speckles.
    mask is_outside = both(path.is_from_ground, negation(path.is_inside));
    a.weight = select3(both(is_outside, negation(a.crosses)), grey(0.0), a.weight);
    a.lit.value = select3(both(is_outside, negation(a.light_crosses)), grey(0.0), a.lit.value);

    mask goes_beyond = either(a.crosses, a.dives);
    Answer toward_light = a;
    toward_light.dives = MASK_FALSE;
    Path lit_side = across(w, path, c, toward_light, a.light_crosses);
    path.shadow = shadow_of(path, lit_side, c, v, a, differ(goes_beyond, a.light_crosses));
    path.shadow.far = select(goes_on, path.shadow.far, 0.0);

    a.dives = both(a.dives, stops);
    path = across(w, path, c, a, both(a.crosses, stops));
    real3 throughput = times(path.throughput, a.weight);
    // The first bounce is too prominent to leave to chance.
    real chance = select(path.is_primary, 1.0, max_component(throughput) / PATH_ROULETTE);
    throughput = scaled(throughput, roulette(chance, v.survival));
    path.throughput = select3(passes, path.throughput, select3(goes_on, throughput, grey(0.0)));
    real3 origin =
        add_scaled(c.hit.surface.position, c.face, select(goes_beyond, -RAY_OFFSET, RAY_OFFSET));
    path.origin = select3(stops, origin, path.origin);
    path.near = select(stops, 0.0, beyond_contact(c));
    path.direction = select3(stops, unit(a.direction), path.direction);
    path.pdf = select(stops, select(path.is_inside, 0.0, a.pdf), path.pdf);
    path.bounces += select(both(stops, negation(a.dives)), 1.0, 0.0);
    path.is_primary = both(path.is_primary, passes);
    path.is_walking = a.dives;
    return with_flight(w, path);
}

// Its shadow ray met nothing.
FUNCTION Path after_clear_shadow(Path path) {
    mask is_lit_up = both(path.shadow.far > 0.0, negation(path.shadow.seeks_emitter));
    path.radiance = plus(path.radiance, select3(is_lit_up, path.shadow.light, grey(0.0)));
    path.shadow.far = real(0.0);
    return path;
}

// Its shadow ray met a surface that may emit, or let some light through.
FUNCTION Path after_shadow_contact(Path path, Contact c, Answer a) {
    mask arrives = has_arrived(path.shadow, c.along);
    real3 gained = times(path.shadow.light, scaled(a.emission, a.opacity));
    path.radiance = plus(path.radiance, select3(both(arrives, is_shown(c, a)), gained, grey(0.0)));
    path.shadow.light = scaled(path.shadow.light, 1.0 - a.opacity);
    path.shadow.near = beyond_contact(c);
    mask is_spent = either(arrives, max_component(path.shadow.light) < TINY);
    path.shadow.far = select(is_spent, 0.0, path.shadow.far);
    return path;
}
