// A path between two of its steps, and the rows in which a backend keeps it.
//
// A backend takes many paths a step further at once. It traces each path's ray, and hands the path
// to `after_miss`, or by way of its material's `scatter` to `after_surface`. That may leave a
// shadow ray, which must be traced before the next step.
#pragma once

#include "math/sobol.h"
#include "models/interior/interior.h"
#include "path_codes.h"
#include "path_records.h"
#include "records.h"
#include "scene/intersect.h"

// Rays leave this far from a surface. Coordinates are below 2, so it is some thirty roundings.
#define RAY_OFFSET 4e-6
// Every mesh and shape lies within this radius.
#define SCENE_RADIUS 1.8

// All that paths share. A backend defines `Tables` and `table_of(world, name)`.
STRUCT(World) {
    Settings settings;
    PathSettings path;
    Tracing tracing;
    Lighting lighting;
    Constants scene;
    Constants lights;
    Tables tables;
};

// From the path's origin toward a light. `far` is 0 if there is none.
STRUCT(Shadow) {
    real3 direction;
    real near;
    real far;
    real3 light;        // what the path gains if nothing is in the way
    mask seeks_emitter; // then `light` has yet to be multiplied by the emission at the ray's end
};

STRUCT(Path) {
    real3 origin;
    real3 direction;
    real near;
    real far; // where the medium will scatter it, or FAR_AWAY
    real pdf; // of the direction; 0 if no light's sample could have found it
    real3 throughput;
    real3 radiance;
    real key;     // names the pixel's random numbers
    real index;   // of the sample
    real steps;   // so far, of every kind
    real bounces; // so far, at surfaces
    mask is_primary;
    mask is_from_ground; // then its radiance is what the shape changes in the ground's light
    mask is_walking;     // beneath a surface, from which it will come out diffusely
    mask is_inside;
    Medium medium;
    real ior;
    Shadow shadow;
};

// What each of a step's points of three random numbers decides.
#define USE_BSDF 0.0
#define USE_LIGHT 1.0
#define USE_CHOICES 2.0
#define USE_FLIGHT 3.0
#define USE_DIVE 4.0
#define USE_PIXEL 5.0

FUNCTION real3 random_point(Path path, real use) {
    return sobol_point(path.key, 6.0 * path.steps + use, path.index);
}

FUNCTION mask is_alive(Path path) { return max_component(path.throughput) > 0.0; }

FUNCTION real4 row_of(real3 first, real last) { return real4(first.x, first.y, first.z, last); }
FUNCTION real flag_if(mask condition, int flag) { return select(condition, to_real(flag), 0.0); }

FUNCTION mask has_flag(real flags, int flag) {
    return word_to_real(to_word(flags) & to_word(to_real(flag))) > 0.0;
}

// One of schema.PATH_ROWS.
FUNCTION real4 path_row(Path path, int row) {
    if (row == PATH_ORIGIN) {
        return row_of(path.origin, path.near);
    } else if (row == PATH_DIRECTION) {
        return row_of(path.direction, path.far);
    } else if (row == PATH_THROUGHPUT) {
        return row_of(path.throughput, path.pdf);
    } else if (row == PATH_RADIANCE) {
        return row_of(path.radiance, flag_if(path.is_primary, PATH_IS_PRIMARY)
                                         + flag_if(path.is_from_ground, PATH_IS_FROM_GROUND)
                                         + flag_if(path.is_walking, PATH_IS_WALKING)
                                         + flag_if(path.is_inside, PATH_IS_INSIDE)
                                         + flag_if(path.shadow.seeks_emitter, PATH_SEEKS_EMITTER));
    } else if (row == PATH_COUNTS) {
        return real4(path.key, path.index, path.steps, path.bounces);
    } else if (row == PATH_SHADOW_DIRECTION) {
        return row_of(path.shadow.direction, path.shadow.far);
    } else if (row == PATH_SHADOW_LIGHT) {
        return row_of(path.shadow.light, path.shadow.near);
    } else if (row == PATH_ABSORPTION) {
        return row_of(path.medium.absorption, path.medium.anisotropy);
    } else {
        return row_of(path.medium.scattering, path.ior);
    }
}

// From the rows that every step reads. It is outside, and has no shadow ray.
FUNCTION Path path_of(real4 origin, real4 direction, real4 throughput, real4 radiance,
                      real4 counts) {
    Path path;
    path.origin = xyz_of(origin);
    path.near = origin.w;
    path.direction = xyz_of(direction);
    path.far = direction.w;
    path.throughput = xyz_of(throughput);
    path.pdf = throughput.w;
    path.radiance = xyz_of(radiance);
    path.is_primary = has_flag(radiance.w, PATH_IS_PRIMARY);
    path.is_from_ground = has_flag(radiance.w, PATH_IS_FROM_GROUND);
    path.is_walking = has_flag(radiance.w, PATH_IS_WALKING);
    path.is_inside = has_flag(radiance.w, PATH_IS_INSIDE);
    path.key = counts.x;
    path.index = counts.y;
    path.steps = counts.z;
    path.bounces = counts.w;
    path.medium = absorbing_medium(grey(0.0));
    path.ior = real(1.0);
    path.shadow.direction = grey(0.0);
    path.shadow.near = real(0.0);
    path.shadow.far = real(0.0);
    path.shadow.light = grey(0.0);
    path.shadow.seeks_emitter = has_flag(radiance.w, PATH_SEEKS_EMITTER);
    return path;
}

FUNCTION Path with_shadow_rows(Path path, real4 direction, real4 light) {
    path.shadow.direction = xyz_of(direction);
    path.shadow.far = direction.w;
    path.shadow.light = xyz_of(light);
    path.shadow.near = light.w;
    return path;
}

// The rows count only while the path is inside something.
FUNCTION Path with_medium_rows(Path path, real4 absorption, real4 scattered) {
    Medium stored;
    stored.absorption = xyz_of(absorption);
    stored.scattering = xyz_of(scattered);
    stored.anisotropy = absorption.w;
    path.medium = select_medium(path.is_inside, stored, path.medium);
    path.ior = select(path.is_inside, scattered.w, path.ior);
    return path;
}

// What a finished path adds to its pixel.
STRUCT(Tally) {
    real4 light;  // premultiplied
    real squares; // of the sum of the channels
    real shadow;  // on the ground
};

FUNCTION Tally tally_of(real4 radiance) {
    mask is_ground = has_flag(radiance.w, PATH_IS_FROM_GROUND);
    mask is_clear = either(is_ground, has_flag(radiance.w, PATH_IS_PRIMARY));
    Tally tally;
    tally.light =
        row_of(select3(is_ground, grey(0.0), xyz_of(radiance)), select(is_clear, 0.0, 1.0));
    tally.squares = square(min(channel_sum(xyz_of(radiance)), 1e15));
    tally.shadow = select(is_ground, -channel_sum(xyz_of(radiance)), 0.0);
    return tally;
}
