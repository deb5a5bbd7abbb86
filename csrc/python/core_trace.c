// Builds a BVH, and traces paths on the CPU.
#include "python/core_scene.h"

#include "cpu/bvh_build.h"
#include "cpu/path_tracer.h"

#define BVH_NAME "pbrpy.Bvh"

static void release_capsule(PyObject *capsule) {
    Bvh *bvh = PyCapsule_GetPointer(capsule, BVH_NAME);
    bvh_release(bvh);
    PyMem_Free(bvh);
}

static bool finish_build(BvhBuild *build) {
    BvhStatus status = BVH_WORKING;
    while ((status = bvh_next_round(build)) == BVH_WORKING) {
        if (!core_finish(&build->job)) {
            return false;
        }
    }
    return status == BVH_DONE || PyErr_NoMemory();
}

// It keeps the capsule alive.
static PyObject *table_in(PyObject *capsule, float *numbers, npy_intp rows) {
    PyObject *table = PyArray_New(&PyArray_Type, 2, (npy_intp[]){rows, 4}, NPY_FLOAT, NULL, numbers,
                                  0, NPY_ARRAY_CARRAY_RO, NULL);
    if (table != NULL && PyArray_SetBaseObject((PyArrayObject *)table, Py_NewRef(capsule)) < 0) {
        Py_CLEAR(table);
    }
    return table;
}

static PyObject *with_tables(PyObject *capsule, const Bvh *bvh) {
    npy_intp rows = bvh->width / 4;
    return Py_BuildValue("NNN", capsule,
                         table_in(capsule, bvh->nodes, rows * NODE_VECTORS * bvh->node_count),
                         table_in(capsule, bvh->leaves, rows * LEAF_VECTORS * bvh->leaf_count));
}

PyObject *core_build_bvh(PyObject *Py_UNUSED(module), PyObject *args) {
    PyObject *arrays[2];
    Table vertices = {0};
    Table triangles = {0};
    int width = 0;
    if (!PyArg_ParseTuple(args, "OOi", &arrays[0], &arrays[1], &width)
        || !core_read_table(arrays[0], &vertices) || !core_read_table(arrays[1], &triangles)
        || !core_require((width == 4 || width == 8 || width == 16) && vertices.count >= VERTEX_ROWS
                         && triangles.count <= 1 << 24)) {
        return NULL;
    }
    BvhBuild build = {.bvh.width = width,
                      .geometry = {.vertices = vertices.rows,
                                   .triangles = triangles.rows,
                                   .vertex_count = vertices.count / VERTEX_ROWS,
                                   .triangle_count = triangles.count}};
    bool ok = finish_build(&build);
    bvh_release_build(&build);
    Bvh *bvh = ok ? PyMem_Malloc(sizeof *bvh) : NULL;
    PyObject *capsule = bvh ? PyCapsule_New(bvh, BVH_NAME, release_capsule) : NULL;
    if (capsule == NULL) {
        bvh_release(&build.bvh);
        PyMem_Free(bvh);
        return PyErr_Occurred() ? NULL : PyErr_NoMemory();
    }
    *bvh = build.bvh;
    return with_tables(capsule, bvh);
}

typedef struct {
    PathTracer tracer;
    PyObject *callable;
    PyObject *answers;
} PythonTracer;

static bool answer(PathTracer *tracer) {
    PythonTracer *python = (PythonTracer *)tracer;
    Tape *tape = tracer->tape;
    if (tape->out_of_memory) {
        return PyErr_NoMemory();
    }
    Py_CLEAR(python->answers);
    if (tape->recorded > 0) {
        python->answers = core_answer(tape, python->callable);
        tape->answers = python->answers ? PyArray_DATA((PyArrayObject *)python->answers) : NULL;
    }
    return !PyErr_Occurred() && PyErr_CheckSignals() == 0;
}

static void trace_with_callback(PythonTracer *python) {
    PathTracer *tracer = &python->tracer;
    Tape tape = {.size = sizeof(float)};
    tracer->tape = &tape;
    tracer->answer = answer;
    for (ptrdiff_t task = 0; task < tracer->job.tasks && !tracer->has_failed; task++) {
        tracer->job.run(&tracer->job, task, 0);
    }
    tracer->tape = NULL;
    Py_CLEAR(python->answers);
    free(tape.queries);
}

static bool read_parameters(PyObject *traced, TraceParameters *trace) {
#define ADDRESS(name) &trace->name,
    Table *lights[] = {LIGHT_TABLES(ADDRESS)};
    Table tracing = {0};
    const PathSettings *s = &trace->settings;
    bool ok =
        core_read_codes(PyTuple_GetItem(traced, TRACED_SCENE_SETTINGS), &trace->settings, sizeof *s)
        && core_read_table(PyTuple_GetItem(traced, TRACED_SCENE_TRACING), &tracing)
        && core_read_tables(PyTuple_GetItem(traced, TRACED_SCENE_LIGHTS), lights,
                            sizeof lights / sizeof *lights)
        && core_require(tracing.count == TRACING_ROWS && (unsigned)s->emitter_levels <= 12
                        && (unsigned)s->environment_levels <= 12);
    trace->tracing = tracing.rows;
    return ok;
}

static bool trace(PythonTracer *python, const Scene *scene, PyObject *tree) {
    PathTracer *tracer = &python->tracer;
    tracer->bindings = scene->bindings;
    tracer->binding_count = scene->binding_count;
    PyObject *capsule = PyTuple_GetItem(tree, 0);
    tracer->bvh = capsule ? PyCapsule_GetPointer(capsule, BVH_NAME) : NULL;
    if (tracer->bvh == NULL) {
        return false;
    }
    bool ok = tracer->bvh->width == tracer->set->traversal->lanes
              && tracer->bvh->triangle_count == scene->bindings->first.triangles.count;
    for (int k = 0; k < scene->binding_count; k++) {
        ok &= scene->bindings[k].materials > 0
              && scene->bindings[k].image_kernels == tracer->set->image;
    }
    if (!core_require(ok)) {
        return false;
    }
    python->callable = scene->callback;
    if (!path_tracer_open(tracer)) {
        tracer->has_failed = true;
    } else if (scene->callback) {
        trace_with_callback(python);
    } else {
        core_finish(&tracer->job);
    }
    path_tracer_release(tracer);
    return !PyErr_Occurred() && (!tracer->has_failed || PyErr_NoMemory());
}

PyObject *core_trace(PyObject *Py_UNUSED(module), PyObject *args) {
    PythonTracer python = {.tracer.set = instruction_set_in_use()};
    PathTracer *tracer = &python.tracer;
    PyObject *traced = NULL;
    PyObject *pixels = NULL;
    PyArrayObject *out = NULL;
    if (!PyArg_ParseTuple(args, "O!OiO!", &PyTuple_Type, &traced, &pixels, &tracer->samples,
                          &PyArray_Type, &out)
        || !core_read_table(pixels, &tracer->pixels)
        || !core_require(PyTuple_Size(traced) == TRACED_SCENE_SIZE && tracer->samples > 0
                         && tracer->samples <= MAX_SAMPLES_AT_ONCE
                         && core_holds_rows((PyObject *)out, NPY_FLOAT, 3)
                         && PyArray_ISWRITEABLE(out) && PyArray_DIM(out, 0) == tracer->pixels.count
                         && PyArray_DIM(out, 1) == 2)
        || !read_parameters(traced, &tracer->trace)) {
        return NULL;
    }
    tracer->out = PyArray_DATA(out);
    Scene scene;
    bool ok = core_read_scene(PyTuple_GetItem(traced, TRACED_SCENE_SCENE), &scene);
    PyObject *tree = ok ? PyObject_CallFunction(PyTuple_GetItem(traced, TRACED_SCENE_TREE), "i",
                                                tracer->set->traversal->lanes)
                        : NULL;
    ok = tree != NULL && trace(&python, &scene, tree);
    Py_XDECREF(tree);
    core_release_scene(&scene);
    return ok ? Py_NewRef(Py_None) : NULL;
}
