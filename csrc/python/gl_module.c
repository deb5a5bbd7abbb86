/* pbrpy._gl: the GL runtime as Python calls. pbrpy.gl holds the lock, the caches and the policy. */
#include "python/gl_module.h"

#include <limits.h>
#include <string.h>

#include "gl/draw.h"

static const char CAPSULE_NAME[] = "pbrpy._gl.Context";

static GlrRoute routes[GLR_MAX_ROUTES];
static int route_count;

/* A driver's text can quote any bytes, and be cut in the middle of a character. */
static PyObject *decode(const char *text) {
    return PyUnicode_DecodeUTF8(text, (Py_ssize_t)strlen(text), "replace");
}

PyObject *raise_failure(const GlrFailure *failure) {
    static const char *const names[] = {
        [GLR_FAILED] = "GLError",         [GLR_LOST] = "ContextLostError",
        [GLR_RESET] = "DeviceResetError", [GLR_TOO_LARGE] = "DeviceLimitError",
        [GLR_REJECTED] = "CompileError",
    };
    PyObject *errors = PyImport_ImportModule("pbrpy._base.errors");
    PyObject *type = errors ? PyObject_GetAttrString(errors, names[failure->kind]) : NULL;
    PyObject *message = type ? decode(failure->message) : NULL;
    if (message)
        PyErr_SetObject(type, message);
    Py_XDECREF(message);
    Py_XDECREF(type);
    Py_XDECREF(errors);
    return NULL;
}

int to_context(PyObject *capsule, void *address) {
    GlrContext **context = (GlrContext **)address;
    *context = PyCapsule_GetPointer(capsule, CAPSULE_NAME);
    return *context != NULL;
}

/* Calls no driver: this can run in a forked child, or while the interpreter exits. */
static void free_context(PyObject *capsule) {
    PyMem_Free(PyCapsule_GetPointer(capsule, CAPSULE_NAME));
}

/* Takes the reference to `item`, which may be NULL. On failure `*list` is cleared. */
static void append(PyObject **list, PyObject *item) {
    if (!item || PyList_Append(*list, item) < 0)
        Py_CLEAR(*list);
    Py_XDECREF(item);
}

static PyObject *find_routes(PyObject *Py_UNUSED(module), PyObject *Py_UNUSED(args)) {
    GlrFailure failure;
    PyThreadState *thread = PyEval_SaveThread();
    const bool ok = glr_find_routes(routes, &route_count, &failure);
    PyEval_RestoreThread(thread);
    if (!ok)
        return raise_failure(&failure);
    PyObject *list = PyList_New(0);
    for (const GlrRoute *route = routes; list && route < routes + route_count; route++)
        append(&list, Py_BuildValue("NNNi", PyBool_FromLong(!route->device),
                                    PyBool_FromLong(route->software),
                                    PyBool_FromLong(route->nvidia), route->cuda_index));
    return list;
}

static PyObject *open_context(PyObject *Py_UNUSED(module), PyObject *args) {
    int index = 0;
    if (!PyArg_ParseTuple(args, "i", &index))
        return NULL;
    if (index < 0 || index >= route_count)
        return PyErr_Format(PyExc_ValueError, "there is no route %d", index);
    GlrContext *context = PyMem_Malloc(sizeof *context);
    if (!context)
        return PyErr_NoMemory();
    GlrFailure failure;
    PyThreadState *thread = PyEval_SaveThread();
    const bool ok = glr_open(context, &routes[index], &failure);
    PyEval_RestoreThread(thread);
    PyObject *capsule =
        ok ? PyCapsule_New(context, CAPSULE_NAME, free_context) : raise_failure(&failure);
    if (!capsule) {
        PyMem_Free(context);
        return NULL;
    }
    return Py_BuildValue("N(NNN)(iii)", capsule, decode(context->renderer), decode(context->vendor),
                         decode(context->version), context->max_size, context->max_texels,
                         context->max_samplers);
}

static PyObject *close_context(PyObject *Py_UNUSED(module), PyObject *capsule) {
    GlrContext *context = NULL;
    if (!to_context(capsule, (void *)&context))
        return NULL;
    PyThreadState *thread = PyEval_SaveThread();
    glr_close(context);
    PyEval_RestoreThread(thread);
    Py_RETURN_NONE;
}

static PyObject *object_counts(PyObject *Py_UNUSED(module), PyObject *capsule) {
    GlrContext *context = NULL;
    if (!to_context(capsule, (void *)&context))
        return NULL;
    size_t staged = 0;
    for (int i = 0; i < GLR_MAX_STREAMS; i++)
        staged += context->staging[0][i].capacity + context->staging[1][i].capacity;
    return Py_BuildValue("{sisn}", "programs", context->programs, "stream_bytes",
                         (Py_ssize_t)staged);
}

static PyObject *build_uniform(const GlrUniform *uniform) {
    static const GlrType unsupported = {.name = "unsupported"};
    const GlrType *type = uniform->type ? uniform->type : &unsupported;
    const Py_ssize_t scalars = (Py_ssize_t)type->rows * type->columns * uniform->length;
    return Py_BuildValue("NiIss#iy#", decode(uniform->name), uniform->location, type->code,
                         type->name, &type->scalar, (Py_ssize_t)(type->scalar != 0),
                         uniform->length, uniform->initial ? (const char *)uniform->initial : "",
                         scalars * (Py_ssize_t)sizeof(uint32_t));
}

static bool parse_sources(PyObject *texts, GlrSource *sources) {
    for (Py_ssize_t i = 0; i < PyTuple_Size(texts); i++) {
        Py_ssize_t length = 0;
        sources[i].text = PyUnicode_AsUTF8AndSize(PyTuple_GetItem(texts, i), &length);
        if (!sources[i].text)
            return false;
        if (length > INT_MAX || strlen(sources[i].text) != (size_t)length) {
            PyErr_SetString(PyExc_ValueError, "a shader must be under 2 GiB and hold no NUL");
            return false;
        }
        sources[i].length = (GLint)length;
    }
    return true;
}

static PyObject *link_program(PyObject *Py_UNUSED(module), PyObject *args) {
    GlrContext *context = NULL;
    PyObject *texts = NULL;
    if (!PyArg_ParseTuple(args, "O&O!", to_context, &context, &PyTuple_Type, &texts))
        return NULL;
    const int count = (int)PyTuple_Size(texts);
    GlrSource *sources = PyMem_Calloc(count, sizeof *sources);
    if (!sources)
        return PyErr_NoMemory();
    GlrProgram program = {0};
    PyObject *uniforms = NULL;
    if (parse_sources(texts, sources)) {
        GlrFailure failure;
        bool ok = false;
        IN_CONTEXT(context, ok, failure, glr_link(context, sources, count, &program, &failure));
        uniforms = ok ? PyList_New(0) : raise_failure(&failure);
    }
    for (int i = 0; uniforms && i < program.uniform_count; i++)
        append(&uniforms, build_uniform(&program.uniforms[i]));
    glr_free_uniforms(&program);
    PyMem_Free(sources);
    return uniforms ? Py_BuildValue("IN", program.id, uniforms) : NULL;
}

static PyObject *delete_program(PyObject *Py_UNUSED(module), PyObject *args) {
    GlrContext *context = NULL;
    GLuint id = 0;
    if (!PyArg_ParseTuple(args, "O&I", to_context, &context, &id))
        return NULL;
    RETURN_IN_CONTEXT((glr_delete_program(context, id), glr_check(&failure, "deleting")), "");
}

static PyMethodDef methods[] = {
    {"find_routes", find_routes, METH_NOARGS, NULL},
    {"open_context", open_context, METH_VARARGS, NULL},
    {"close_context", close_context, METH_O, NULL},
    {"object_counts", object_counts, METH_O, NULL},
    {"link_program", link_program, METH_VARARGS, NULL},
    {"delete_program", delete_program, METH_VARARGS, NULL},
    {"layout_of", layout_of, METH_VARARGS, NULL},
    {"create_image", create_image, METH_VARARGS, NULL},
    {"create_buffer", create_buffer, METH_VARARGS, NULL},
    {"create_texture", create_texture, METH_VARARGS, NULL},
    {"set_channels", set_channels, METH_VARARGS, NULL},
    {"delete_storage", delete_storage, METH_VARARGS, NULL},
    {"read_image", read_image, METH_VARARGS, NULL},
    {"copy_image", copy_image, METH_VARARGS, NULL},
    {"read_buffer", read_buffer, METH_VARARGS, NULL},
    {"set_fence", set_fence, METH_VARARGS, NULL},
    {"wait_for_fence", wait_for_fence, METH_VARARGS, NULL},
    {"draw", draw_program, METH_VARARGS, NULL},
    {NULL, NULL, 0, NULL},
};

static PyModuleDef definition = {
    PyModuleDef_HEAD_INIT,
    .m_name = "pbrpy._gl",
    .m_doc = "Headless OpenGL through EGL. Use it through pbrpy.gl.",
    .m_size = -1,
    .m_methods = methods,
};

PyMODINIT_FUNC PyInit__gl(void) { return PyModule_Create(&definition); }
