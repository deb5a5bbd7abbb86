// Runs a job whose BRDF is a Python callable. See cpu/tape.h.
#include "python/core.h"

PyObject *core_answer(const Tape *tape, PyObject *callable) {
    npy_intp count = (npy_intp)tape->recorded;
    int type = tape->size == 4 ? NPY_FLOAT : NPY_DOUBLE;
    PyObject *queries = PyArray_SimpleNew(2, ((npy_intp[]){count, QUERY_NUMBERS}), type);
    if (queries == NULL) {
        return NULL;
    }
    PyArrayObject *array = (PyArrayObject *)queries;
    memcpy(PyArray_DATA(array), tape->queries, (size_t)PyArray_NBYTES(array));
    PyObject *result = PyObject_CallFunctionObjArgs(callable, queries, NULL);
    Py_DECREF(queries);
    PyObject *answers =
        result ? PyArray_FROM_OTF(result, type, NPY_ARRAY_IN_ARRAY | NPY_ARRAY_FORCECAST) : NULL;
    Py_XDECREF(result);
    if (answers != NULL && PyArray_SIZE((PyArrayObject *)answers) != 3 * count) {
        PyErr_SetString(PyExc_ValueError, "a BRDF must answer with three numbers per direction");
        Py_CLEAR(answers);
    }
    return answers;
}

static bool run_task_twice(Job *job, ptrdiff_t task, Tape *tape, PyObject *callable) {
    tape->answers = NULL;
    tape->position = tape->recorded = 0;
    job_run_task(job, task);
    if (tape->out_of_memory) {
        PyErr_NoMemory();
        return false;
    }
    if (tape->recorded == 0) {
        return true;
    }
    PyObject *answers = core_answer(tape, callable);
    if (answers == NULL) {
        return false;
    }
    tape->answers = PyArray_DATA((PyArrayObject *)answers);
    job_run_task(job, task);
    Py_DECREF(answers);
    return true;
}

PyObject *core_kernel_callable(PyObject *kernel) {
    PyObject *callable = PyTuple_GetItem(kernel, KERNEL_CALLBACK);
    return callable == Py_None ? NULL : callable;
}

bool core_finish_with_callback(Job *job, Options *options, int size, PyObject *callable) {
    Tape tape = {.size = size};
    options->tape = &tape;
    bool ok = true;
    for (ptrdiff_t task = 0; ok && task < job->tasks; task++) {
        ok = run_task_twice(job, task, &tape, callable) && PyErr_CheckSignals() == 0;
    }
    options->tape = NULL;
    free(tape.queries);
    return ok;
}
