// Renders, filters and tone maps images on the CPU.
#include "python/core_scene.h"

#include "cpu/images.h"
#include "cpu/render.h"

static bool holds_rows(PyArrayObject *array, int type, int axes) {
    return core_holds_rows((PyObject *)array, type, axes);
}

static bool render_shape(Scene *scene, PyArrayObject *out) {
    const MaterialBinding *binding = scene->bindings;
    if (!core_require(holds_rows(out, binding->first.settings.display ? NPY_UINT8 : NPY_FLOAT, 4)
                      && PyArray_ISWRITEABLE(out) && PyArray_DIM(out, 0) == binding->materials)) {
        return false;
    }
    Render render = {.binding = binding,
                     .images = PyArray_DIM(out, 0),
                     .height = PyArray_DIM(out, 1),
                     .width = PyArray_DIM(out, 2),
                     .outline = scene->outline,
                     .out = PyArray_DATA(out)};
    render_prepare(&render);
    return core_finish_shading(&render.job, scene);
}

PyObject *core_render(PyObject *Py_UNUSED(module), PyObject *args) {
    PyObject *flat = NULL;
    PyArrayObject *out = NULL;
    if (!PyArg_ParseTuple(args, "OO!", &flat, &PyArray_Type, &out)) {
        return NULL;
    }
    Scene scene;
    bool ok = core_read_scene(flat, &scene) && render_shape(&scene, out);
    core_release_scene(&scene);
    return ok ? Py_NewRef(Py_None) : NULL;
}

static bool finish_picture(const Scene *scene, PyArrayObject *linear, PyArrayObject *out) {
    int type = scene->bindings->first.settings.display ? NPY_UINT8 : NPY_FLOAT;
    if (!core_require(holds_rows(linear, NPY_FLOAT, 3) && holds_rows(out, type, 3)
                      && PyArray_ISWRITEABLE(out) && PyArray_SAMESHAPE(linear, out))) {
        return false;
    }
    FinishJob finish = {.binding = scene->bindings,
                        .linear = PyArray_DATA(linear),
                        .height = PyArray_DIM(out, 0),
                        .width = PyArray_DIM(out, 1),
                        .out = PyArray_DATA(out)};
    finish_prepare(&finish);
    return core_finish(&finish.job);
}

PyObject *core_finish_picture(PyObject *Py_UNUSED(module), PyObject *args) {
    PyObject *flat = NULL;
    PyArrayObject *linear = NULL;
    PyArrayObject *out = NULL;
    if (!PyArg_ParseTuple(args, "OO!O!", &flat, &PyArray_Type, &linear, &PyArray_Type, &out)) {
        return NULL;
    }
    Scene scene;
    bool ok = core_read_scene(flat, &scene) && finish_picture(&scene, linear, out);
    core_release_scene(&scene);
    return ok ? Py_NewRef(Py_None) : NULL;
}

PyObject *core_filter_environment(PyObject *Py_UNUSED(module), PyObject *args) {
    PyObject *source = NULL;
    PyObject *taps = NULL;
    PyObject *wider = NULL;
    int to_panorama = 0;
    PyArrayObject *out = NULL;
    FilterJob filter;
    Filtering *filtering = &filter.filtering;
    if (!PyArg_ParseTuple(args, "iOOfOfpO!", &filtering->filter, &source, &taps,
                          &filtering->wider_share, &wider, &filtering->alpha, &to_panorama,
                          &PyArray_Type, &out)
        || !core_read_table(source, &filtering->source) || !core_read_table(taps, &filtering->taps)
        || !core_read_table(wider, &filtering->wider)
        || !core_require(holds_rows(out, NPY_FLOAT, 3) && PyArray_ISWRITEABLE(out))) {
        return NULL;
    }
    filtering->to_panorama = to_panorama;
    filter.image_kernels = instruction_set_in_use()->image;
    filter.height = PyArray_DIM(out, 0);
    filter.width = PyArray_DIM(out, 1);
    filter.out = PyArray_DATA(out);
    filter_prepare(&filter);
    return core_finish(&filter.job) ? Py_NewRef(Py_None) : NULL;
}

PyObject *core_tone_map(PyObject *Py_UNUSED(module), PyObject *args) {
    PyObject *settings = NULL;
    PyArrayObject *linear = NULL;
    PyArrayObject *out = NULL;
    ToneMapJob tone_map = {0};
    if (!PyArg_ParseTuple(args, "OO!O!", &settings, &PyArray_Type, &linear, &PyArray_Type, &out)
        || !core_read_codes(settings, &tone_map.settings, offsetof(Settings, material))
        || !core_require(tone_map.settings.display && holds_rows(linear, NPY_FLOAT, 2)
                         && holds_rows(out, NPY_UINT8, 2) && PyArray_ISWRITEABLE(out)
                         && PyArray_DIM(linear, 0) == PyArray_DIM(out, 0))) {
        return NULL;
    }
    tone_map.image_kernels = instruction_set_in_use()->image;
    tone_map.linear = PyArray_DATA(linear);
    tone_map.pixels = PyArray_DIM(linear, 0);
    tone_map.out = PyArray_DATA(out);
    tone_map_prepare(&tone_map);
    return core_finish(&tone_map.job) ? Py_NewRef(Py_None) : NULL;
}
