// Renders triangles on the CPU.
#include "python/core_scene.h"

#include "cpu/mesh_render.h"

static bool run_phase(MeshRender *render, MeshPhase phase, Scene *scene) {
    mesh_render_prepare(render, phase);
    if (!(phase == MESH_DRAW ? core_finish_shading(&render->job, scene)
                             : core_finish(&render->job))) {
        return false;
    }
    if (render->status == RASTER_TOO_MANY_LAYERS) {
        PyErr_SetString(PyExc_ValueError, TOO_MANY_LAYERS);
    } else if (render->status == RASTER_OUT_OF_MEMORY) {
        PyErr_NoMemory();
    }
    return render->status == RASTER_OK;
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

static bool draw(MeshRender *render, Scene *scene) {
    if (!mesh_render_open(render)) {
        PyErr_NoMemory();
        return false;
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
    if (!PyArg_ParseTuple(args, "Oy#(O!ffd)O!", &flat, &flags, &count, &PyArray_Type, &matrix,
                          &render.window.left, &render.window.top, &render.window.pixel_size,
                          &PyArray_Type, &out)
        || !core_require(count <= 1 << 24)) {
        return NULL;
    }
    render.raster.group_flags = (const uint8_t *)flags;
    render.raster.group_count = (int)count;
    Scene scene;
    bool ok = core_read_scene(flat, &scene) && read_geometry(&scene, &render)
              && read_window(matrix, out, &render) && draw(&render, &scene);
    mesh_render_release(&render);
    core_release_scene(&scene);
    return ok ? Py_NewRef(Py_None) : NULL;
}
