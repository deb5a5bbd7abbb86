// Checks and broadcasts the arguments of a model's method, for both backends, or of a conversion.
#pragma once

#include "python/core.h"

#include "cpu/map.h"

typedef struct {
    const Operation *operation;
    int model;
    PyObject *callable; // the BRDF, if Python supplies it
    int count; // of arrays: the operation's inputs, the model's parameters, then the outputs
    PyArrayObject *arrays[MAX_OPERANDS];
    const Field *fields[MAX_OPERANDS];
    Map map; // its space, operands, size and options are filled
} Call;

// `args` are (operation, kernel, inputs, out). Release the call whether or not this succeeds.
bool call_open(Call *call, PyObject *const *args, Py_ssize_t count, bool always_single);

// The same, where `args` are (kernel, inputs, out).
bool call_open_operation(Call *call, const Operation *operation, PyObject *const *args,
                         bool always_single);

// The same, where `args` are (conversion, inputs, out, in_double).
bool call_open_conversion(Call *call, PyObject *const *args, Py_ssize_t count);

// The output, or a tuple of the outputs.
PyObject *call_result(const Call *call);
void call_release(Call *call);
