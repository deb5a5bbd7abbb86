// Renders triangles: all on the CPU, or from GL's samples with GL's shading.
#include "python/core_scene.h"

#include "cpu/mesh_render.h"

static bool refuse_layers(void) {
    PyErr_Format(PyExc_ValueError,
                 "more than %d transparent or cut-out surfaces lie behind one another, which is "
                 "the limit",
                 MAX_LAYERS);
    return false;
}

static bool run_phase(MeshRender *render, MeshPhase phase, Scene *scene) {
    mesh_render_prepare(render, phase);
    if (!(phase == MESH_DRAW ? core_finish_shading(&render->job, scene)
                             : core_finish(&render->job))) {
        return false;
    }
    if (render->status == RASTER_TOO_MANY_LAYERS) {
        refuse_layers();
    } else if (render->status == RASTER_OUT_OF_MEMORY) {
        PyErr_NoMemory();
    }
    return render->status == RASTER_OK;
}

// Copies every fragment's four values to or from an array that is sorted by binding.
static void exchange(MeshRender *render, const npy_intp *starts, npy_intp *next, float *rows,
                     bool to_rows) {
    memcpy(next, starts, (size_t)render->binding_count * sizeof *next);
    for (int tile = 0; tile < render->columns * render->rows; tile++) {
        const Fragments *fragments = &render->tiles[tile];
        for (Fragment *f = fragments->items; f < fragments->items + fragments->count; f++) {
            float *row = rows + 4 * next[binding_of(render, f->group)]++;
            memcpy(to_rows ? row : f->values, to_rows ? f->values : row, sizeof f->values);
        }
    }
}

// Calls shade(binding, rows) for each binding that shows. It overwrites the fragments with colours.
static bool shade_elsewhere(MeshRender *render, PyObject *shade) {
    int groups = render->binding_count;
    npy_intp *starts = PyMem_Calloc(2 * (size_t)groups + 1, sizeof *starts);
    if (starts == NULL) {
        PyErr_NoMemory();
        return false;
    }
    for (int tile = 0; tile < render->columns * render->rows; tile++) {
        for (int k = 0; k < render->tiles[tile].count; k++) {
            starts[binding_of(render, render->tiles[tile].items[k].group) + 1]++;
        }
    }
    for (int group = 0; group < groups; group++) {
        starts[group + 1] += starts[group];
    }
    PyObject *array = PyArray_SimpleNew(2, ((npy_intp[]){starts[groups], 4}), NPY_FLOAT);
    bool ok = array != NULL;
    if (ok) {
        float *rows = PyArray_DATA((PyArrayObject *)array);
        exchange(render, starts, starts + groups + 1, rows, true);
        for (int group = 0; ok && group < groups; group++) {
            if (starts[group] < starts[group + 1]) {
                PyObject *part = PySequence_GetSlice(array, starts[group], starts[group + 1]);
                PyObject *result = part ? PyObject_CallFunction(shade, "iO", group, part) : NULL;
                ok = result != NULL;
                Py_XDECREF(result);
                Py_XDECREF(part);
            }
        }
        exchange(render, starts, starts + groups + 1, rows, false);
    }
    Py_XDECREF(array);
    PyMem_Free(starts);
    return ok;
}

static bool read_layers(PyObject *layers, MeshRender *render) {
    const TileView *window = &render->window;
    render->given_layers = (int)PyTuple_Size(layers);
    if (render->given_layers > MAX_LAYERS) {
        return refuse_layers();
    }
    bool ok = true;
    for (int k = 0; ok && k < render->given_layers; k++) {
        PyArrayObject *layer = (PyArrayObject *)PyTuple_GetItem(layers, k);
        ok = PyArray_Check((PyObject *)layer) && PyArray_TYPE(layer) == NPY_INT32
             && PyArray_ISCARRAY_RO(layer)
             && PyArray_SIZE(layer)
                    == (npy_intp)window->width * window->height * window->across * window->across;
        render->layers[k] = ok ? PyArray_DATA(layer) : NULL;
    }
    return core_require(ok);
}

static bool read_window(PyArrayObject *matrix, PyArrayObject *out, MeshRender *render) {
    const Settings *settings = &render->bindings->first.settings;
    if (!core_require(
            PyArray_TYPE(matrix) == NPY_DOUBLE && PyArray_ISCARRAY_RO(matrix)
            && PyArray_SIZE(matrix) == 16
            && PyArray_TYPE(out) == (settings->display ? NPY_UINT8 : NPY_FLOAT)
            && PyArray_ISBEHAVED(out) && PyArray_NDIM(out) == 3 && PyArray_DIM(out, 2) == 4
            && PyArray_SIZE(out) > 0 && PyArray_STRIDE(out, 2) == PyArray_ITEMSIZE(out)
            && (PyArray_DIM(out, 1) == 1 || PyArray_STRIDE(out, 1) == pixel_bytes(settings))
            && PyArray_DIM(out, 0) <= MAX_WINDOW_PIXELS
            && PyArray_DIM(out, 1) <= MAX_WINDOW_PIXELS)) {
        return false;
    }
    memcpy(render->raster.matrix, PyArray_DATA(matrix), sizeof render->raster.matrix);
    render->window.height = (int)PyArray_DIM(out, 0);
    render->window.width = (int)PyArray_DIM(out, 1);
    render->window.across = settings->antialias ? SAMPLES_ACROSS : 1;
    render->out = PyArray_DATA(out);
    render->row_bytes = PyArray_STRIDE(out, 0);
    return true;
}

static bool read_geometry(const Scene *scene, MeshRender *render) {
    const RenderParameters *frame = &scene->bindings->first;
    Raster *raster = &render->raster;
    raster->vertices = frame->vertices.rows;
    raster->vertex_count = frame->vertices.count / VERTEX_ROWS;
    raster->triangles = frame->triangles.rows;
    raster->triangle_count = frame->triangles.count;
    render->bindings = scene->bindings;
    render->binding_count = scene->binding_count;
    bool ok = raster->vertex_count > 0 && raster->triangle_count <= 1 << 24
              && raster->group_count == frame->materials.count;
    for (int k = 0; k < scene->binding_count; k++) {
        ok &= scene->bindings[k].materials > 0;
    }
    return core_require(ok);
}

static bool draw(MeshRender *render, Scene *scene, PyObject *shade) {
    if (!mesh_render_open(render)) {
        PyErr_NoMemory();
        return false;
    }
    if (render->given_layers > 0) {
        return run_phase(render, MESH_COLLECT, scene) && shade_elsewhere(render, shade)
               && run_phase(render, MESH_RESOLVE, scene);
    }
    return run_phase(render, MESH_PROJECT, scene) && run_phase(render, MESH_BOUND, scene)
           && run_phase(render, MESH_DRAW, scene);
}

PyObject *core_render_mesh(PyObject *Py_UNUSED(module), PyObject *args) {
    MeshRender render = {.raster_kernels = instruction_set_in_use()->raster};
    PyObject *flat = NULL;
    const char *flags = NULL;
    Py_ssize_t count = 0;
    PyArrayObject *matrix = NULL;
    PyArrayObject *out = NULL;
    PyObject *layers = NULL;
    PyObject *shade = NULL;
    if (!PyArg_ParseTuple(args, "Oy#(O!ffd)O!O!O", &flat, &flags, &count, &PyArray_Type, &matrix,
                          &render.window.left, &render.window.top, &render.window.pixel_size,
                          &PyArray_Type, &out, &PyTuple_Type, &layers, &shade)
        || !core_require(count <= 1 << 24)) {
        return NULL;
    }
    render.raster.group_flags = (const uint8_t *)flags;
    render.raster.group_count = (int)count;
    Scene scene;
    bool ok = core_read_scene(flat, &scene) && read_geometry(&scene, &render)
              && read_window(matrix, out, &render) && read_layers(layers, &render)
              && draw(&render, &scene, shade);
    mesh_render_release(&render);
    core_release_scene(&scene);
    return ok ? Py_NewRef(Py_None) : NULL;
}
