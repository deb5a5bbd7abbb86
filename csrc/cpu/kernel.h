// What the drivers know of the kernels, whatever the instruction set and precision.
#pragma once

#include <stdbool.h>
#include <stddef.h>

#include "codes.h"

#define MAX_REGISTER_BYTES 64
#define MAX_INPUTS (MAX_ARGUMENTS + MAX_PARAMETERS)

// An input in the kernel's precision, at any alignment.
typedef struct {
    const char *data;
    ptrdiff_t step;  // bytes from one vector of items to the next; 0 repeats the first
    ptrdiff_t plane; // bytes from one channel to the next; 0 when items are packed as xyzxyz
} Stream;

// Whole vectors of items. Outputs are packed.
typedef struct {
    Options options;
    int vectors;
    bool parameters_vary; // within this block
    Stream inputs[MAX_INPUTS];
    char *outputs[MAX_OUTPUTS];
    const struct RenderParameters *render; // for shade_points alone
} Block;

typedef void (*MapKernel)(const Block *block);

typedef struct {
    TextureSettings settings;
    const float *sampler;
    Table table;
} BoundTexture;

// All that the kernels read to draw one material.
typedef struct RenderParameters {
    Options options;
    Settings settings;
    const float *parameters;
    const float *scene; // the Camera, the Lighting, the Backdrop, then the lights
#define DECLARE_TABLE(name) Table name;
    ENVIRONMENT_TABLES(DECLARE_TABLE)
    MESH_TABLES(DECLARE_TABLE)
} RenderParameters;

// A render's stages pass one run of pixels to each other, in buffers of these many floats a pixel,
// which fit in the first-level cache.
#define RUN_PIXELS 256
#define HIT_FLOATS 43
#define PIXEL_FLOATS 4

// A piece of a row. x and y locate its first pixel's centre, from the image's centre.
typedef struct {
    float x, y;
    int vectors;
    void *hits;
    // By parameter: its texels, or null. Null itself if the parameters are the same at every pixel.
    const void *const *texels;
} Run;

typedef struct {
    int lanes;
    MapKernel operations[OPERATION_COUNT];
    void (*shade)(const RenderParameters *render, const Run *run, void *pixels);
    void (*add_samples)(const RenderParameters *render, const Run *run, void *pixels);
    void (*output_data)(const RenderParameters *render, const Run *run, void *pixels);
    MapKernel shade_points;
} ModelKernels;

typedef struct {
    int lanes;
    MapKernel terms[TERM_COUNT];
} TermKernels;

typedef struct {
    int lanes;
    MapKernel conversions[CONVERSION_COUNT];
} ConversionKernels;

// Makes one image of an environment from a source, by one of schema.FILTERS. "resample" reads a
// panorama, and "taps" a chain of octahedral images. The others sum point lights over that lobe.
typedef struct Filtering {
    int filter;
    Table source;
    Table taps;
    Table wider; // one octahedral image, of which a share is added to what the taps read
    float wider_share;
    float alpha;      // of GGX's lobe
    bool to_panorama; // otherwise the result is octahedral
    float width, height;
} Filtering;

typedef struct {
    int lanes;
    // Returns whether a further layer shows through.
    bool (*trace)(const RenderParameters *render, const Run *run, int layer);
    void (*trace_mesh)(const RenderParameters *render, const Run *run, const void *fragments);
    // Writes a whole run's buffer for each texture, with a pixel's worth of channels for each hit.
    void (*read_textures)(const RenderParameters *render, const Run *run,
                          const BoundTexture *textures, int count, void *values);
    void (*composite)(void *front, const void *back, int vectors);
    void (*add_backdrop)(const RenderParameters *render, const Run *run, void *pixels);
    void (*load)(const float *image, void *pixels, int count);
    // Writes float32 RGBA, or 8-bit display pixels if the settings say so. The scene may be null.
    void (*store)(const Settings *settings, const float *scene, const void *pixels, void *image,
                  int count);
    // Fills a run of an environment's image. See Filtering.
    void (*filter)(const Filtering *filtering, const Run *run, void *pixels);
} ImageKernels;
