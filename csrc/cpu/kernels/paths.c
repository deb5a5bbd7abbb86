// The steps of paths that no model affects. Compiled once per instruction set, in float32.
#include "cpu/kernels/world.h"

#include "integrators/path/ground.h"

// What `leave` needs from `meet`.
STRUCT(Pending) {
    real3 position;
    real3 face;
    mask is_front;
    real along, flags, emitter_pdf;
    Visit visit;
};

_Static_assert(sizeof(Pending) <= STAGE_FLOATS * sizeof(real), "see paths.h");
_Static_assert(sizeof(Answer) <= STAGE_FLOATS * sizeof(real), "see paths.h");

#define LANE_INDEX(unused, i) (i)

FUNCTION World world_of(const PathRun *run) {
    const RenderParameters *render = run->render;
#define FROM_RENDER(name) .name = render->name,
#define FROM_TRACE(name) .name = run->trace->name,
    return (World){
        render->settings,
        run->trace->settings,
        read_tracing(run->trace->tracing, 0),
        read_lighting(render->scene, LIGHTING_ROW),
        render->scene,
        render->scene + 4L * LIGHT_ROW,
        {ENVIRONMENT_TABLES(FROM_RENDER) MESH_TABLES(FROM_RENDER) LIGHT_TABLES(FROM_TRACE)}};
}

FUNCTION real4 row_at(const PathRun *run, const Row *rows, int i) {
    integer places = (integer)load_vector((const char *)(run->places + (ptrdiff_t)i * LANES));
    return fetch((Table){*rows, WAVE_PLACES}, places);
}

#define ROW(name) row_at(run, run->from->rows[PATH_##name], i)

FUNCTION Path load_path(const PathRun *run, int i) {
    Path path = path_of(ROW(ORIGIN), ROW(DIRECTION), ROW(THROUGHPUT), ROW(RADIANCE), ROW(COUNTS));
    if (run->trace->settings.has_interiors && any(path.is_inside)) {
        path = with_medium_rows(path, ROW(ABSORPTION), ROW(SCATTERING));
    }
    return path;
}

FUNCTION Path load_shadow(const PathRun *run, int i) {
    return with_shadow_rows(load_path(run, i), ROW(SHADOW_DIRECTION), ROW(SHADOW_LIGHT));
}

FUNCTION void store_rows(const PathRun *run, int i, Path path, int first, int last) {
#pragma GCC unroll 9
    for (int row = first; row <= last; row++) {
        store4((char *)run->to->rows[row][run->first], i, path_row(path, row));
    }
}

FUNCTION void store_path(const PathRun *run, int i, Path path) {
    store_rows(run, i, path, PATH_ORIGIN, PATH_SHADOW_LIGHT);
    if (run->trace->settings.has_interiors && any(path.is_inside)) {
        store_rows(run, i, path, PATH_ABSORPTION, PATH_SCATTERING);
    }
}

KERNEL void kernel_start(const PathRun *run, Table pixels, int first_path, int samples) {
    World w = world_of(run);
    for (int i = 0; i < run->vectors; i++) {
        real number = integer_to_real((integer){EACH_LANE(LANE_INDEX, 0)} + first_path + i * LANES);
        real which = floor((number + 0.5) / to_real(samples));
        real4 pixel = fetch(pixels, to_integer(which));
        Path path = camera_path(w, pixel.x, pixel.y, pixel.z + (number - which * to_real(samples)));
        store_rows(run, i, path, PATH_ORIGIN, PATH_COUNTS);
    }
}

KERNEL void kernel_miss(const PathRun *run) {
    World w = world_of(run);
    for (int i = 0; i < run->vectors; i++) {
        Path path = after_miss(w, load_path(run, i));
        if (any(is_alive(path))) {
            store_path(run, i, path);
        } else {
            store_rows(run, i, path, PATH_THROUGHPUT, PATH_RADIANCE);
        }
    }
}

KERNEL void kernel_ground(const PathRun *run) {
    World w = world_of(run);
    for (int i = 0; i < run->vectors; i++) {
        Path path = load_path(run, i);
        Contact c = ground_contact(w, path);
        path = onto_ground(w, path, c);
        Visit visit = visit_of(w, path, c);
        path = after_surface(w, path, c, visit, ground_answer(c, visit.query));
        store_path(run, i, off_ground(w, path, c));
    }
}

FUNCTION void keep_contact(const PathRun *run, int i, Contact c) {
    Pending *pending = (Pending *)run->visits + i;
    Hit *hit = (Hit *)run->hits + i;
    hit->surface = c.hit.surface;
    MaterialSettings settings = run->render->settings.material;
    if (settings.has_uvs || settings.has_second_uvs) {
        hit->uv = c.hit.uv;
        hit->second_uv = c.hit.second_uv;
    }
    hit->color = c.hit.color;
    pending->position = c.hit.surface.position;
    pending->face = c.face;
    pending->is_front = c.is_front;
    pending->along = c.along;
    pending->flags = c.flags;
    pending->emitter_pdf = c.emitter_pdf;
}

FUNCTION Contact kept_contact(const PathRun *run, int i) {
    const Pending *p = (const Pending *)run->visits + i;
    return (Contact){
        empty_hit(p->position, p->face), p->face, p->is_front, p->along, p->flags, p->emitter_pdf};
}

KERNEL void kernel_meet(const PathRun *run) {
    World w = world_of(run);
    for (int i = 0; i < run->vectors; i++) {
        Path path =
            path_of(ROW(ORIGIN), ROW(DIRECTION), ROW(THROUGHPUT), ROW(RADIANCE), ROW(COUNTS));
        real4 found = row_at(run, run->from->found, i);
        Contact c = contact_of(w, path.origin, path.direction, found, path.is_walking);
        keep_contact(run, i, c);
        Visit visit = ((Pending *)run->visits)[i].visit = visit_of(w, path, c);
        ((Query *)run->queries)[i] = visit.query;
    }
}

KERNEL void kernel_leave(const PathRun *run) {
    World w = world_of(run);
    for (int i = 0; i < run->vectors; i++) {
        Visit visit = ((const Pending *)run->visits)[i].visit;
        Answer answer = ((const Answer *)run->answers)[i];
        store_path(run, i,
                   after_surface(w, load_path(run, i), kept_contact(run, i), visit, answer));
    }
}

KERNEL void kernel_meet_shadows(const PathRun *run) {
    World w = world_of(run);
    for (int i = 0; i < run->vectors; i++) {
        Contact c = contact_of(w, xyz_of(ROW(ORIGIN)), xyz_of(ROW(SHADOW_DIRECTION)),
                               row_at(run, run->from->found, i), MASK_FALSE);
        keep_contact(run, i, c);
        ((Query *)run->queries)[i] = passing_query(c);
    }
}

KERNEL void kernel_leave_shadows(const PathRun *run) {
    for (int i = 0; i < run->vectors; i++) {
        Answer answer = ((const Answer *)run->answers)[i];
        Path path = after_shadow_contact(load_shadow(run, i), kept_contact(run, i), answer);
        store_rows(run, i, path, PATH_RADIANCE, PATH_SHADOW_LIGHT);
    }
}

KERNEL void kernel_tally(Table samples, int pixels, int samples_each, Row *out) {
    for (int first = 0; first < pixels; first += LANES) {
        integer start = ((integer){EACH_LANE(LANE_INDEX, 0)} + first) * samples_each;
        real4 sums[2] = {0};
        for (int k = 0; k < samples_each; k++) {
            Tally tally = tally_of(fetch(samples, start + k));
            sums[0] = add_texel(sums[0], tally.light, real(1.0));
            sums[1].x += tally.squares;
            sums[1].y += tally.shadow;
        }
        for (int lane = 0; lane < LANES && first + lane < pixels; lane++) {
            for (int k = 0; k < 2; k++) {
                Row row = {sums[k].x[lane], sums[k].y[lane], sums[k].z[lane], sums[k].w[lane]};
                memcpy(out[2L * (first + lane) + k], row, sizeof row);
            }
        }
    }
}

const PathKernels KERNELS = {kernel_start, kernel_miss,         kernel_ground,        kernel_meet,
                             kernel_leave, kernel_meet_shadows, kernel_leave_shadows, kernel_tally};
