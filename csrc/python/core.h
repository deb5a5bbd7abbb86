// What the files of pbrpy._core share.
#pragma once

#define PY_SSIZE_T_CLEAN
#include <Python.h>

#define NPY_NO_DEPRECATED_API NPY_2_0_API_VERSION
#define NPY_TARGET_VERSION NPY_2_0_API_VERSION
#define PY_ARRAY_UNIQUE_SYMBOL pbrpy_array_api
#define PY_UFUNC_UNIQUE_SYMBOL pbrpy_ufunc_api
#ifndef CORE_MODULE
#define NO_IMPORT_ARRAY
#define NO_IMPORT_UFUNC
#endif
#include <numpy/arrayobject.h>
#include <numpy/ufuncobject.h>

#include <stdlib.h>
#include <string.h>

#include "cpu/catalogue.h"
#include "cpu/pool.h"
#include "cpu/tape.h"

// Runs a job to its end without the GIL. False means that it was interrupted, with an exception.
bool core_finish(Job *job);

// Copies a bytes object of exactly `size` bytes: the integers of Options or Settings.
bool core_read_codes(PyObject *bytes, void *codes, size_t size);

// An index into one of the catalogue's tables, or -1 with an exception.
int core_read_index(PyObject *number, int count);

// A C-contiguous float32 array of shape (N, 4), which the caller keeps alive.
bool core_read_table(PyObject *array, Table *table);

// The index of a Kernel's model, or -1 with an exception. Fills `options`.
int core_read_kernel(PyObject *kernel, Options *options);

// Of a Kernel that has been read: the callable that stands in for its BRDF, or null.
PyObject *core_kernel_callable(PyObject *kernel);

// The callable's answers as a C-contiguous (N, 3) array, or null with an exception.
PyObject *core_answer(const Tape *tape, PyObject *callable);

// As core_finish, for a job that reads `options` and whose floats have `size` bytes.
bool core_finish_with_callback(Job *job, Options *options, int size, PyObject *callable);

// Whether the calling thread has too little stack left for a job's buffers.
bool core_stack_is_short(void);

// These call the module's method `name` on a new thread with a large stack, and wait for it.
PyObject *core_call_elsewhere(PyObject *module, const char *name, PyObject *const *args,
                              Py_ssize_t count);
PyObject *core_call_tuple_elsewhere(PyObject *module, const char *name, PyObject *args);

PyObject *core_with_large_stack(PyObject *module, PyObject *function);
PyObject *core_run(PyObject *module, PyObject *const *args, Py_ssize_t count);
PyObject *core_shade(PyObject *module, PyObject *const *args, Py_ssize_t count);
PyObject *core_plan(PyObject *module, PyObject *const *args, Py_ssize_t count);
PyObject *core_convert(PyObject *module, PyObject *const *args, Py_ssize_t count);
PyObject *core_shrink(PyObject *module, PyObject *args);
PyObject *core_mipmap(PyObject *module, PyObject *args);
PyObject *core_render(PyObject *module, PyObject *args);
PyObject *core_render_mesh(PyObject *module, PyObject *args);
PyObject *core_build_bvh(PyObject *module, PyObject *args);
PyObject *core_trace(PyObject *module, PyObject *args);
PyObject *core_finish_picture(PyObject *module, PyObject *args);
PyObject *core_filter_environment(PyObject *module, PyObject *args);
PyObject *core_tone_map(PyObject *module, PyObject *args);
PyObject *core_fit(PyObject *module, PyObject *args);
int core_add_terms(PyObject *module);
