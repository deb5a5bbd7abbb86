// Reads a FlatScene, for the renders of shapes and of meshes.
#pragma once

#include "python/core.h"

#include "cpu/stages.h"

// It points into the FlatScene, which must outlive it.
typedef struct {
    MaterialBinding *bindings;
    int binding_count;
    PyObject *callback; // the BRDF of a scene's only binding, or null
    const float (*outline)[2];
} Scene;

// Python has checked the user's arguments; this only keeps C inside the arrays.
bool core_require(bool condition);

// Whether it is a C-contiguous array of that type, whose last axis has length 4.
bool core_holds_rows(PyObject *array, int type, int axes);

// From a tuple of `count` tables.
bool core_read_tables(PyObject *tuple, Table *const *tables, Py_ssize_t count);

// Release it whatever the result.
bool core_read_scene(PyObject *flat_scene, Scene *scene);
void core_release_scene(Scene *scene);

// As core_finish, for a job that shades the scene's materials.
bool core_finish_shading(Job *job, Scene *scene);
