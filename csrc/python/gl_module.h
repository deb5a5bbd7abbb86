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

/* Sets the exception that fits `failure`, and returns NULL. */
PyObject *raise_failure(const GlrFailure *failure);

/* An "O&" converter from a capsule to a GlrContext pointer. */
int to_context(PyObject *capsule, void *address);

PyObject *draw_program(PyObject *module, PyObject *args);

#endif
