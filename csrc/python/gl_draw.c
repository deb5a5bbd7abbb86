/* The functions of pbrpy._gl that draw, and wait for the device. */
#include "python/gl_module.h"

#include <limits.h>
#include <string.h>

#include "gl/draw.h"

/* These two parsers fill `view`, which the caller releases whatever the result. */
static bool parse_stream(PyObject *item, Py_buffer *view, GLint max_texels, GlrDraw *draw) {
    GlrStream *stream = &draw->streams[draw->stream_count++];
    PyObject *name = NULL;
    PyObject *array = NULL;
    if (!PyArg_Parse(item, "(UiO)", &name, &stream->location, &array)
        || PyObject_GetBuffer(array, view, PyBUF_RECORDS_RO) < 0)
        return false;
    const Py_ssize_t pixels = (Py_ssize_t)draw->viewport.width * draw->viewport.height;
    const Py_ssize_t limit = pixels < max_texels ? pixels : max_texels;
    if (!view->format || strcmp(view->format, "f") != 0 || view->ndim != 2 || view->shape[1] < 1
        || view->shape[1] > 4 || view->shape[0] > limit || !PyBuffer_IsContiguous(view, 'C')) {
        PyErr_Format(PyExc_ValueError,
                     "stream %R must be C-contiguous float32 of shape (N, C), with N at most %zd "
                     "and C from 1 to 4",
                     name, limit);
        return false;
    }
    stream->items = view->buf;
    stream->count = view->shape[0];
    stream->channels = (int)view->shape[1];
    return true;
}

static bool parse_value(PyObject *item, Py_buffer *view, GlrDraw *draw) {
    GlrValue *value = &draw->values[draw->value_count++];
    GLenum code = 0;
    if (!PyArg_Parse(item, "(iIy*)", &value->location, &code, view))
        return false;
    value->type = glr_find_type(code);
    if (!value->type) {
        PyErr_Format(PyExc_ValueError, "no uniform has type 0x%x", code);
        return false;
    }
    value->length =
        (GLsizei)(view->len / (sizeof(uint32_t) * value->type->rows * value->type->columns));
    value->values = view->buf;
    return true;
}

static bool parse_sampler(PyObject *item, GlrDraw *draw) {
    GlrSampler *sampler = &draw->samplers[draw->sampler_count++];
    return PyArg_Parse(item, "(iII)", &sampler->location, &sampler->target, &sampler->texture);
}

static bool parse_target(PyObject *item, GlrDraw *draw) {
    const int index = draw->target_count++;
    int is_integer = 0, clear = 0;
    const bool ok = PyArg_Parse(item, "(Ipp)", &draw->targets[index], &is_integer, &clear);
    draw->cleared[index] = !clear ? 0 : is_integer ? GL_INT : GL_FLOAT;
    return ok;
}

static bool parse_run(PyObject *item, GlrDraw *draw) {
    enum { MOST = 1 << 25 };
    GlrRun *run = &draw->runs[draw->run_count++];
    if (!PyArg_Parse(item, "(iip)", &run->first, &run->count, &run->double_sided))
        return false;
    if (run->first >= 0 && run->count >= 0 && run->count <= MOST - run->first)
        return true;
    PyErr_Format(PyExc_ValueError, "%R is not a run of triangles", item);
    return false;
}

static int to_rectangle(PyObject *tuple, void *address) {
    GlrRectangle *r = address;
    return PyArg_Parse(tuple, "(iiii)", &r->x, &r->y, &r->width, &r->height);
}

PyObject *draw_program(PyObject *Py_UNUSED(module), PyObject *args) {
    GlrContext *context = NULL;
    GlrDraw draw = {0};
    PyObject *targets = NULL, *values = NULL, *streams = NULL, *samplers = NULL, *runs = NULL;
    if (!PyArg_ParseTuple(args, "O&IiO&O&O!(Ip)pppO!O!pO!O!", to_context, &context, &draw.program,
                          &draw.width_location, to_rectangle, &draw.viewport, to_rectangle,
                          &draw.scissor, &PyList_Type, &targets, &draw.depth, &draw.clears_depth,
                          &draw.adds, &draw.counts, &draw.points, &PyList_Type, &values,
                          &PyList_Type, &streams, &draw.stream_set, &PyList_Type, &samplers,
                          &PyList_Type, &runs))
        return NULL;
    const Py_ssize_t target_count = PyList_Size(targets), value_count = PyList_Size(values),
                     stream_count = PyList_Size(streams), sampler_count = PyList_Size(samplers),
                     run_count = PyList_Size(runs);
    if (target_count < 1 || target_count > GLR_MAX_OUTPUTS || stream_count > GLR_MAX_STREAMS)
        return PyErr_Format(PyExc_ValueError,
                            "a draw takes 1 to %d outputs and up to %d streams, not %zd and %zd",
                            GLR_MAX_OUTPUTS, GLR_MAX_STREAMS, target_count, stream_count);

    Py_buffer *views = PyMem_Calloc(value_count + stream_count, sizeof *views);
    Py_buffer *view = views;
    draw.values = PyMem_Calloc(value_count, sizeof *draw.values);
    draw.samplers = PyMem_Calloc(sampler_count, sizeof *draw.samplers);
    draw.runs = PyMem_Calloc(run_count, sizeof *draw.runs);
    bool ok = views && draw.values && draw.samplers && draw.runs;
    if (!ok)
        PyErr_NoMemory();
    for (Py_ssize_t i = 0; ok && i < target_count; i++)
        ok = parse_target(PyList_GetItem(targets, i), &draw);
    for (Py_ssize_t i = 0; ok && i < value_count; i++)
        ok = parse_value(PyList_GetItem(values, i), view++, &draw);
    for (Py_ssize_t i = 0; ok && i < stream_count; i++)
        ok = parse_stream(PyList_GetItem(streams, i), view++, context->max_texels, &draw);
    for (Py_ssize_t i = 0; ok && i < sampler_count; i++)
        ok = parse_sampler(PyList_GetItem(samplers, i), &draw);
    for (Py_ssize_t i = 0; ok && i < run_count; i++)
        ok = parse_run(PyList_GetItem(runs, i), &draw);
    GLuint any_kept = 0;
    if (ok) {
        GlrFailure failure;
        IN_CONTEXT(context, ok, failure, glr_draw(context, &draw, &any_kept, &failure));
        if (!ok)
            raise_failure(&failure);
    }
    while (view != views)
        PyBuffer_Release(--view);
    PyMem_Free(views);
    PyMem_Free(draw.values);
    PyMem_Free(draw.samplers);
    PyMem_Free(draw.runs);
    return ok ? PyBool_FromLong(any_kept) : NULL;
}

PyObject *set_fence(PyObject *Py_UNUSED(module), PyObject *args) {
    GlrContext *context = NULL;
    uint64_t fence = 0;
    if (!PyArg_ParseTuple(args, "O&", to_context, &context))
        return NULL;
    RETURN_IN_CONTEXT(glr_fence(context, &fence, &failure), "K", (unsigned long long)fence);
}

PyObject *wait_for_fence(PyObject *Py_UNUSED(module), PyObject *args) {
    GlrContext *context = NULL;
    unsigned long long fence = 0, timeout = 0;
    int finished = 0;
    if (!PyArg_ParseTuple(args, "O&KK", to_context, &context, &fence, &timeout))
        return NULL;
    RETURN_IN_CONTEXT(glr_wait(context, fence, timeout, &finished, &failure), "N",
                      PyBool_FromLong(finished));
}
