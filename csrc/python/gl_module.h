/* What the files of pbrpy._gl share. */
#ifndef PBR_PYTHON_GL_MODULE_H
#define PBR_PYTHON_GL_MODULE_H

#define PY_SSIZE_T_CLEAN
#include <Python.h>

#include "gl/context.h"

/* Runs `expression` in the context and without the GIL. `ok` is true if both succeeded. */
#define IN_CONTEXT(context, ok, failure, expression)                                               \
    do {                                                                                           \
        PyThreadState *thread = PyEval_SaveThread();                                               \
        (ok) = glr_enter(context, &(failure));                                                     \
        if (ok) {                                                                                  \
            (ok) = (expression);                                                                   \
            (ok) = glr_leave(context, &(failure)) && (ok);                                         \
        }                                                                                          \
        PyEval_RestoreThread(thread);                                                              \
    } while (0)

/* Ends a function that has a `context`. The last arguments are those of Py_BuildValue. */
#define RETURN_IN_CONTEXT(expression, ...)                                                         \
    GlrFailure failure;                                                                            \
    bool ok = false;                                                                               \
    IN_CONTEXT(context, ok, failure, expression);                                                  \
    return ok ? Py_BuildValue(__VA_ARGS__) : raise_failure(&failure)

/* Sets the exception that fits `failure`, and returns NULL. */
PyObject *raise_failure(const GlrFailure *failure);

/* An "O&" converter from a capsule to a GlrContext pointer. */
int to_context(PyObject *capsule, void *address);

PyObject *layout_of(PyObject *module, PyObject *args);
PyObject *create_image(PyObject *module, PyObject *args);
PyObject *create_buffer(PyObject *module, PyObject *args);
PyObject *create_texture(PyObject *module, PyObject *args);
PyObject *set_channels(PyObject *module, PyObject *args);
PyObject *delete_storage(PyObject *module, PyObject *args);
PyObject *read_image(PyObject *module, PyObject *args);
PyObject *copy_image(PyObject *module, PyObject *args);
PyObject *read_buffer(PyObject *module, PyObject *args);
PyObject *draw_program(PyObject *module, PyObject *args);
PyObject *set_fence(PyObject *module, PyObject *args);
PyObject *wait_for_fence(PyObject *module, PyObject *args);

#endif
