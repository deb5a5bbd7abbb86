// The stages of a render that no model affects. Compiled once per instruction set, in float32.
#include "cpu/kernels/streams.h"

#include "integrators/display.h"
#include "scene/backdrop.h"
#include "scene/convolution.h"
#include "scene/mesh.h"
#include "scene/textures.h"
#include "scene/trace.h"

_Static_assert(sizeof(Hit) == HIT_FLOATS * sizeof(real), "see kernel.h");

#define LANE_INDEX(unused, i) (scalar)(i)

FUNCTION real column_of(const Run *run, int i) {
    return (real){EACH_LANE(LANE_INDEX, 0)} + (run->x + (float)(i * LANES));
}

// Only what the later stages will read.
FUNCTION void keep_hit(Settings settings, Hit hit, Hit *restrict kept) {
    kept->surface.position = hit.surface.position;
    kept->surface.normal = hit.surface.normal;
    kept->surface.view = hit.surface.view;
    kept->surface.coverage = hit.surface.coverage;
    kept->surface.normal_derivative = hit.surface.normal_derivative;
    kept->surface.is_curved = hit.surface.is_curved;
    if (settings.material.has_uvs) {
        kept->surface.tangent = hit.surface.tangent;
        kept->surface.handedness = hit.surface.handedness;
        kept->uv = hit.uv;
    }
    if (settings.material.reads_opaque_pass) {
        kept->surface.pixel = hit.surface.pixel;
    }
    if (settings.material.has_second_uvs) {
        kept->second_uv = hit.second_uv;
    }
    if (settings.material.is_scaled) {
        kept->surface.scale = hit.surface.scale;
    }
    if (settings.material.vertex_colors) {
        kept->color = hit.color;
    }
}

KERNEL void kernel_trace_mesh(const RenderParameters *render, const Run *run,
                              const void *fragments) {
    Camera camera = read_camera(render->scene, CAMERA_ROW);
    Settings settings = render->settings;
    for (int i = 0; i < run->vectors; i++) {
        Hit hit = trace_mesh(settings, camera, render->vertices, render->triangles, render->scales,
                             ((const real4 *)fragments)[i]);
        keep_hit(settings, hit, (Hit *)run->hits + i);
    }
}

FUNCTION bool trace_run(Settings settings, const RenderParameters *render, const Run *run,
                        int layer) {
    Camera camera = read_camera(render->scene, CAMERA_ROW);
    Hit *restrict hits = run->hits;
    mask more = MASK_FALSE;
    for (int i = 0, vectors = run->vectors; i < vectors; i++) {
        Hit hit =
            trace(settings, camera, camera_ray(camera, column_of(run, i), real(run->y)), layer);
        keep_hit(settings, hit, &hits[i]);
        more = either(more, hit.has_next_layer);
    }
    return any(more);
}

KERNEL bool kernel_trace(const RenderParameters *render, const Run *run, int layer) {
    Settings settings = render->settings;
    if (settings.shape == SHAPE_SPHERE && !settings.material.has_uvs) {
        return trace_run((Settings){.antialias = settings.antialias}, render, run, 0);
    }
    if (settings.shape == SHAPE_SPHERE) {
        return trace_run((Settings){.antialias = settings.antialias, .material.has_uvs = 1}, render,
                         run, 0);
    }
    return trace_run(settings, render, run, layer);
}

// Whether every pixel reads the same rows of both.
FUNCTION bool lie_alike(const BoundTexture *a, const BoundTexture *b) {
    Sampler s = read_sampler(a->sampler, 0);
    Sampler t = read_sampler(b->sampler, 0);
    real3 across = minus(s.to_u, t.to_u);
    real3 down = minus(s.to_v, t.to_v);
    real3 size = minus(s.size, t.size);
    TextureSettings x = a->settings;
    TextureSettings y = b->settings;
    return !any(dot(across, across) + dot(down, down) + dot(size, size) > 0.0)
           && a->table.count == b->table.count && x.wrap_u == y.wrap_u && x.wrap_v == y.wrap_v
           && x.nearest == y.nearest && x.second_uv == y.second_uv;
}

FUNCTION void texture_run(TextureSettings settings, const RenderParameters *render, const Run *run,
                          const BoundTexture *texture, const TrilinearTaps *taps,
                          real4 *restrict values) {
    Sampler sampler = read_sampler(texture->sampler, 0);
    Table table = texture->table;
    for (int i = 0; i < run->vectors; i++) {
        values[i] = texture_value(table, settings, sampler, render->parameters, taps[i]);
    }
}

// Texels are rarely in cache, so a whole run's are asked for before any is read.
FUNCTION void prefetch_taps(const BoundTexture *texture, const TrilinearTaps *taps) {
    bool is_number = texture->settings.content == CONTENT_NUMBER;
    prefetch(texture->table, taps->finer.index);
    if (!is_number) {
        prefetch(texture->table, taps->finer.below);
    }
    prefetch(texture->table, is_number ? taps->coarser.index : taps->coarser.below);
}

KERNEL void kernel_read_textures(const RenderParameters *render, const Run *run,
                                 const BoundTexture *textures, int count, void *values) {
    const Hit *hits = run->hits;
    TrilinearTaps taps[RUN_PIXELS / LANES];
    int end = 0; // of the textures that share these taps
    for (int k = 0; k < count; k++) {
        const BoundTexture *texture = &textures[k];
        TextureSettings settings = texture->settings;
        if (k == end) {
            do {
                end++;
            } while (end < count && lie_alike(texture, &textures[end]));
            Sampler sampler = read_sampler(texture->sampler, 0);
            for (int i = 0; i < run->vectors; i++) {
                taps[i] = texture_taps(texture->table, settings, sampler, hits[i]);
                for (int other = k; other < end; other++) {
                    prefetch_taps(&textures[other], &taps[i]);
                }
            }
        }
        real4 *out = (real4 *)values + (ptrdiff_t)k * (RUN_PIXELS / LANES);
        // A copy of the loop for each, which reads only the channels that it needs.
#define TEXTURE_RUN_FOR(kind)                                                                      \
    if (texture->settings.content == (kind)) {                                                     \
        settings.content = kind;                                                                   \
        texture_run(settings, render, run, texture, taps, out);                                    \
    }
        TEXTURE_RUN_FOR(CONTENT_NUMBER)
        TEXTURE_RUN_FOR(CONTENT_COLOR)
        TEXTURE_RUN_FOR(CONTENT_VECTOR)
        TEXTURE_RUN_FOR(CONTENT_COVARIANCES)
    }
}

KERNEL void kernel_composite(void *front, const void *back, int vectors) {
    for (int i = 0; i < vectors; i++) {
        ((real4 *)front)[i] = composite_over(((real4 *)front)[i], ((const real4 *)back)[i]);
    }
}

KERNEL void kernel_add_backdrop(const RenderParameters *render, const Run *run, void *pixels) {
    Camera camera = read_camera(render->scene, CAMERA_ROW);
    Backdrop backdrop = read_backdrop(render->scene, BACKDROP_ROW);
    real4 *vectors = pixels;
    for (int i = 0; i < run->vectors; i++) {
        if (any(vectors[i].w < 1.0)) {
            Ray ray = camera_ray(camera, column_of(run, i), real(run->y));
            vectors[i] =
                with_backdrop(render->settings, backdrop, render->background, ray, vectors[i]);
        }
    }
}

FUNCTION real3 filtered(const Filtering *f, real3 d) {
    int lights = f->source.count / 2;
    switch (f->filter) {
    case FILTER_TAPS:
        return plus(convolve(f->source, f->taps, f->taps.count / 2, d),
                    scaled(read_one_level(f->wider, 0, d), real(f->wider_share)));
    case FILTER_GGX:
        return sum_point_lights(f->source, lights, FILTER_GGX, real(f->alpha), d);
    case FILTER_COSINE:
        return sum_point_lights(f->source, lights, FILTER_COSINE, real(1.0), d);
    case FILTER_RING:
        return sum_point_lights(f->source, lights, FILTER_RING, real(1.0), d);
    default:
        return read_panorama(f->source, d);
    }
}

KERNEL void kernel_filter(const Filtering *f, const Run *run, void *pixels) {
    for (int i = 0; i < run->vectors; i++) {
        real x = column_of(run, i) * (2.0 / f->width);
        real y = real(run->y * (2.0 / f->height));
        real3 point = f->to_panorama ? panorama_direction(x, y) : octahedral_point(x, y);
        real3 light = filtered(f, unit(point));
        // A resampled texel is weighted by its solid angle, for averaging.
        real nearness = f->filter == FILTER_RESAMPLE ? inversesqrt(dot(point, point)) : real(1.0);
        ((real4 *)pixels)[i] =
            add_texel(real4(0.0, 0.0, 0.0, 0.0), opaque(light), nearness * square(nearness));
    }
}

KERNEL void kernel_load(const float *image, void *pixels, int count) {
    real4 *vectors = pixels;
    vectors[(count - 1) / LANES] = (real4){0};
    memcpy(vectors, image, (size_t)count * PIXEL_FLOATS * sizeof(float));
    for (int i = 0; i * LANES < count; i++) {
        vectors[i] = unzip(unzip(vectors[i]));
    }
}

typedef uint32_t bytes4 __attribute__((vector_size(REGISTER_BYTES)));

FUNCTION bytes4 level(real x) { return (bytes4) __builtin_convertvector(x * 255.0 + 0.5, mask); }

FUNCTION bytes4 display_bytes(Settings settings, real3 background, real4 pixel) {
    if (settings.background != BACKGROUND_COLOR && !any(pixel.w > 0.0)) {
        return (bytes4){0};
    }
    pixel = display(settings, background, pixel);
    return level(pixel.x) | level(pixel.y) << 8 | level(pixel.z) << 16 | level(pixel.w) << 24;
}

// Writes vector i of a run of `count` pixels, whose last vector may be short.
FUNCTION void put(char *image, int i, int count, const void *value, size_t bytes) {
    int left = count - i * LANES;
    if (left >= LANES) {
        memcpy(image + i * bytes, value, bytes);
    } else {
        memcpy(image + i * bytes, value, bytes / LANES * (size_t)left);
    }
}

KERNEL void kernel_store(const Settings *settings, const float *scene, const void *pixels,
                         void *restrict image, int count) {
    real3 background = scene ? read_backdrop(scene, BACKDROP_ROW).color : grey(0.0);
    const real4 *vectors = pixels;
    for (int i = 0; i * LANES < count; i++) {
        if (settings->display) {
            bytes4 bytes = display_bytes(*settings, background, vectors[i]);
            put(image, i, count, &bytes, sizeof bytes);
        } else {
            real4 packed = zip(zip(vectors[i]));
            put(image, i, count, &packed, sizeof packed);
        }
    }
}

const ImageKernels KERNELS = {LANES,
                              kernel_trace,
                              kernel_trace_mesh,
                              kernel_read_textures,
                              kernel_composite,
                              kernel_add_backdrop,
                              kernel_load,
                              kernel_store,
                              kernel_filter};
