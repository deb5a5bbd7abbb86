#include "cpu/path_tracer.h"

#include <stdlib.h>
#include <string.h>

#define TASK_PATHS 16384

// NOLINTNEXTLINE(bugprone-macro-parentheses): `name` is a declarator.
#define STAGE_BUFFER(name, floats) _Alignas(MAX_REGISTER_BYTES) float name[RUN_PIXELS * (floats)]

// Places in a wave, with room to pad them.
typedef struct {
    int32_t places[WAVE_PATHS + MAX_LANES];
    int count;
} List;

struct Workspace {
    Wave waves[2];
    int32_t samples[2][WAVE_PLACES]; // which of the task's each path is
    STAGE_BUFFER(hits, HIT_FLOATS);
    STAGE_BUFFER(queries, HIT_FLOATS);
    STAGE_BUFFER(answers, STAGE_FLOATS);
    STAGE_BUFFER(visits, STAGE_FLOATS);
    Row results[TASK_PATHS];
    List live, missed, grounded, met, sorted, shadows;
    int side;    // the wave that holds the paths
    int written; // places of that wave
    // For sorting by group.
    int32_t groups[WAVE_PATHS], present[WAVE_PATHS];
    int32_t ends[];
};

typedef void (*Stage)(const PathRun *run);

static void append_if(List *list, int place, bool condition) {
    list->places[list->count] = place;
    list->count += condition;
}

static const int32_t *padded(List *list) {
    for (int k = 0; k < MAX_LANES; k++) {
        list->places[list->count + k] = list->count > 0 ? list->places[list->count - 1] : 0;
    }
    return list->places;
}

static int flags_at(const Wave *wave, int place) {
    return (int)wave->rows[PATH_RADIANCE][place][3];
}

static const float *group_row(const PathTracer *tracer, int group) {
    return tracer->bindings->first.materials.rows + 4L * group;
}

static int group_at(const PathTracer *tracer, const Wave *wave, int place) {
    const RenderParameters *frame = &tracer->bindings->first;
    if (frame->materials.count == 1) {
        return 0;
    }
    const float *triangle = frame->triangles.rows + 4L * (int)wave->found[place][0];
    return index_below(triangle[3], frame->materials.count);
}

// From `met` into `sorted`. Returns how many groups are `present`; each one's run has its `ends`.
static int sort_by_group(const PathTracer *tracer, Workspace *work) {
    const List *met = &work->met;
    int groups = 0;
    for (int k = 0; k < met->count; k++) {
        work->groups[k] = group_at(tracer, &work->waves[work->side], met->places[k]);
    }
    for (int k = 0; k < met->count; k++) {
        work->present[groups] = work->groups[k];
        groups += work->ends[work->groups[k]]++ == 0;
    }
    for (int k = 0, start = 0; k < groups; k++) {
        int count = work->ends[work->present[k]];
        work->ends[work->present[k]] = start;
        start += count;
    }
    for (int k = 0; k < met->count; k++) {
        work->sorted.places[work->ends[work->groups[k]]++] = met->places[k];
    }
    work->sorted.count = met->count;
    padded(&work->sorted);
    return groups;
}

static PathRun run_of(const PathTracer *tracer, Workspace *work, const int32_t *places, int count,
                      int first) {
    return (PathRun){&tracer->bindings->first,
                     &tracer->trace,
                     &work->waves[work->side],
                     places,
                     (int)pieces(count, tracer->set->traversal->lanes),
                     &work->waves[!work->side],
                     first,
                     work->hits,
                     work->queries,
                     work->answers,
                     work->visits};
}

// The material of `group` answers the run's queries.
static void ask_material(PathTracer *tracer, PathRun *run, int group, Stage meet) {
    const float *row = group_row(tracer, group);
    const MaterialBinding *binding = &tracer->bindings[index_below(row[0], tracer->binding_count)];
    RenderParameters render = bind_material(binding, index_below(row[1], binding->materials));
    run->render = &render;
    meet(run);
    RunTexels texels;
    Run hits = {.vectors = run->vectors, .hits = run->hits};
    const void *const *values = stages_read_textures(binding, &render, &hits, &texels);
    Tape *tape = render.options.tape = tracer->tape;
    if (tape != NULL) {
        tape->answers = NULL;
        tape->position = tape->recorded = 0;
        binding->scatter_kernels->scatter(run, values);
        tracer->has_failed = tracer->has_failed || !tracer->answer(tracer);
    }
    binding->scatter_kernels->scatter(run, values);
    run->render = &tracer->bindings->first;
}

// Writes the paths that `met` a surface from place `first` of the other wave on, in `sorted` order.
static void visit_surfaces(PathTracer *tracer, Workspace *work, int first, Stage meet,
                           Stage leave) {
    int groups = sort_by_group(tracer, work);
    for (int k = 0, start = 0; k < groups; k++) {
        int group = work->present[k];
        for (int end = work->ends[group]; start < end;) {
            int count = run_length(start, end);
            PathRun run = run_of(tracer, work, work->sorted.places + start, count, first + start);
            ask_material(tracer, &run, group, meet);
            leave(&run);
            start += count;
        }
        work->ends[group] = 0;
    }
}

static void intersect(const PathTracer *tracer, Workspace *work, List *list, bool is_shadow) {
    Wave *wave = &work->waves[work->side];
    RayList rays = {wave->rows[PATH_ORIGIN],
                    wave->rows[is_shadow ? PATH_SHADOW_DIRECTION : PATH_DIRECTION],
                    wave->rows[is_shadow ? PATH_SHADOW_LIGHT : PATH_ORIGIN],
                    wave->found,
                    padded(list),
                    list->count,
                    is_shadow && !tracer->trace.settings.shadows_ask_materials};
    tracer->set->traversal->intersect(tracer->bvh, &rays);
}

// A camera's ray that meets nothing is finished at once, unless there is a ground.
static void classify(const PathTracer *tracer, Workspace *work) {
    const Wave *wave = &work->waves[work->side];
    bool has_ground = tracer->trace.settings.has_ground;
    work->met.count = work->missed.count = work->grounded.count = 0;
    for (int k = 0; k < work->live.count; k++) {
        int place = work->live.places[k];
        bool is_hit = wave->found[place][0] >= 0;
        bool is_primary = flags_at(wave, place) & PATH_IS_PRIMARY;
        append_if(&work->met, place, is_hit);
        append_if(&work->missed, place, !is_hit & !is_primary);
        append_if(&work->grounded, place, !is_hit & is_primary & has_ground);
    }
}

// Returns the place after theirs.
static int carry_samples(Workspace *work, const List *list, int first) {
    for (int k = 0; k < list->count; k++) {
        work->samples[!work->side][first + k] = work->samples[work->side][list->places[k]];
    }
    return first + list->count;
}

static int run_stage(const PathTracer *tracer, Workspace *work, List *list, int first,
                     Stage stage) {
    PathRun run = run_of(tracer, work, padded(list), list->count, first);
    if (list->count > 0) {
        stage(&run);
    }
    return carry_samples(work, list, first);
}

// As after_clear_shadow does, and the rest that `met` something goes on to its material.
static void receive_light(const PathTracer *tracer, Workspace *work) {
    Wave *wave = &work->waves[work->side];
    work->met.count = 0;
    for (int k = 0; k < work->shadows.count; k++) {
        int place = work->shadows.places[k];
        bool is_hit = wave->found[place][0] >= 0;
        uint32_t kept = -(uint32_t)(!is_hit & !(flags_at(wave, place) & PATH_SEEKS_EMITTER));
        for (int channel = 0; channel < 3; channel++) {
            union {
                float value;
                uint32_t bits;
            } light = {wave->rows[PATH_SHADOW_LIGHT][place][channel]};
            light.bits &= kept;
            wave->rows[PATH_RADIANCE][place][channel] += light.value;
        }
        if (tracer->trace.settings.shadows_ask_materials && is_hit) {
            int flags = (int)group_row(tracer, group_at(tracer, wave, place))[2];
            append_if(&work->met, place, flags & TRACED_ASKS_MATERIAL);
        }
    }
}

// Of the paths from place 0 to `end`.
static void trace_shadows(PathTracer *tracer, Workspace *work, int end) {
    const PathKernels *kernels = tracer->set->paths;
    Wave *wave = &work->waves[work->side];
    const Wave *spare = &work->waves[!work->side];
    List *shadows = &work->shadows;
    shadows->count = 0;
    for (int place = 0; place < end; place++) {
        append_if(shadows, place, wave->rows[PATH_SHADOW_DIRECTION][place][3] > 0);
    }
    while (shadows->count > 0) {
        intersect(tracer, work, shadows, true);
        receive_light(tracer, work);
        visit_surfaces(tracer, work, 0, kernels->meet_shadows, kernels->leave_shadows);
        shadows->count = 0;
        for (int k = 0; k < work->sorted.count; k++) {
            int place = work->sorted.places[k];
            for (int row = PATH_RADIANCE; row <= PATH_SHADOW_LIGHT; row++) {
                memcpy(wave->rows[row][place], spare->rows[row][k], sizeof(Row));
            }
            append_if(shadows, place, spare->rows[PATH_SHADOW_DIRECTION][k][3] > 0);
        }
    }
}

// Every path's radiance is noted, and the last note stands.
static void retire(Workspace *work) {
    const Wave *wave = &work->waves[work->side];
    work->live.count = 0;
    for (int place = 0; place < work->written; place++) {
        const float *throughput = wave->rows[PATH_THROUGHPUT][place];
        memcpy(work->results[work->samples[work->side][place]], wave->rows[PATH_RADIANCE][place],
               sizeof(Row));
        append_if(&work->live, place,
                  (throughput[0] > 0) | (throughput[1] > 0) | (throughput[2] > 0));
    }
}

static void take_step(PathTracer *tracer, Workspace *work) {
    const PathKernels *kernels = tracer->set->paths;
    intersect(tracer, work, &work->live, false);
    classify(tracer, work);
    visit_surfaces(tracer, work, 0, kernels->meet, kernels->leave);
    int at_surfaces = carry_samples(work, &work->sorted, 0);
    at_surfaces = run_stage(tracer, work, &work->grounded, at_surfaces, kernels->ground);
    work->written = run_stage(tracer, work, &work->missed, at_surfaces, kernels->miss);
    work->side = !work->side;
    trace_shadows(tracer, work, at_surfaces);
    retire(work);
}

// Fills the wave with the task's next paths. Returns how many have now been started.
static int start_paths(const PathTracer *tracer, Workspace *work, Table pixels, int started) {
    int count = pixels.count * tracer->samples - started;
    count = count < WAVE_PATHS - work->live.count ? count : WAVE_PATHS - work->live.count;
    PathRun run = run_of(tracer, work, NULL, count, work->written);
    run.to = &work->waves[work->side];
    if (count > 0) {
        tracer->set->paths->start(&run, pixels, started, tracer->samples);
    }
    for (int k = 0; k < count; k++) {
        work->samples[work->side][work->written + k] = started + k;
        work->live.places[work->live.count + k] = work->written + k;
        memcpy(work->results[started + k], (Row){0, 0, 0, PATH_IS_PRIMARY}, sizeof(Row));
    }
    work->live.count += count;
    return started + count;
}

static Workspace *new_workspace(const PathTracer *tracer) {
    size_t groups = (size_t)tracer->bindings->first.materials.count;
    size_t bytes = (sizeof(Workspace) + groups * sizeof(int32_t)) / 64 * 64 + 64;
    Workspace *work = aligned_alloc(64, bytes);
    return work ? memset(work, 0, bytes) : NULL;
}

static void trace_task(const Job *job, ptrdiff_t task, int seat) {
    PathTracer *tracer = (PathTracer *)job;
    if (tracer->workspaces[seat] == NULL) {
        tracer->workspaces[seat] = new_workspace(tracer);
    }
    Workspace *work = tracer->workspaces[seat];
    if (work == NULL) {
        tracer->has_failed = true;
        return;
    }
    ptrdiff_t first = task * tracer->task_pixels;
    Table pixels = {tracer->pixels.rows + 4 * first, (int)(tracer->pixels.count - first)};
    pixels.count = pixels.count < tracer->task_pixels ? pixels.count : tracer->task_pixels;
    work->live.count = work->written = 0;
    int started = start_paths(tracer, work, pixels, 0);
    while (work->live.count > 0 && !tracer->has_failed) {
        take_step(tracer, work);
        started = start_paths(tracer, work, pixels, started);
    }
    tracer->set->paths->tally((Table){*work->results, TASK_PATHS}, pixels.count, tracer->samples,
                              tracer->out + 2 * first);
}

bool path_tracer_open(PathTracer *tracer) {
    ptrdiff_t cost = 1 + tracer->bindings->first.settings.lights / 64;
    tracer->task_pixels = (int)pieces(TASK_PATHS / tracer->samples, cost);
    job_init(&tracer->job, trace_task, pieces(tracer->pixels.count, tracer->task_pixels));
    atomic_init(&tracer->has_failed, false);
    tracer->workspaces = (Workspace **)calloc((size_t)tracer->job.threads, sizeof(Workspace *));
    return tracer->workspaces != NULL;
}

void path_tracer_release(PathTracer *tracer) {
    for (int seat = 0; tracer->workspaces != NULL && seat < tracer->job.threads; seat++) {
        free(tracer->workspaces[seat]);
    }
    free((void *)tracer->workspaces);
}
