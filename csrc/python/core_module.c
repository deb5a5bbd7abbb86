// The extension pbrpy._core: its method table, and the settings of the CPU backend.
#define CORE_MODULE
#include "python/core.h"

// Ctrl-C on the main thread, and its like on others.
static bool must_stop(void) {
    PyObject *module =
        PyErr_CheckSignals() < 0 ? NULL : PyImport_ImportModule("pbrpy._base.stopping");
    PyObject *result = module ? PyObject_CallMethod(module, "check", NULL) : NULL;
    Py_XDECREF(module);
    Py_XDECREF(result);
    return result == NULL;
}

bool core_finish(Job *job) {
    bool finished = false;
    while (!finished) {
        PyThreadState *state = PyEval_SaveThread();
        finished = job_advance(job);
        PyEval_RestoreThread(state);
        if (!finished && must_stop()) {
            return false;
        }
    }
    return true;
}

bool core_read_codes(PyObject *bytes, void *codes, size_t size) {
    if (!PyBytes_Check(bytes) || (size_t)PyBytes_Size(bytes) != size) {
        PyErr_SetString(PyExc_ValueError, "the option codes do not match this build of pbrpy");
        return false;
    }
    memcpy(codes, PyBytes_AsString(bytes), size);
    return true;
}

int core_read_index(PyObject *number, int count) {
    long index = PyLong_AsLong(number);
    if (index >= 0 && index < count) {
        return (int)index;
    }
    if (!PyErr_Occurred()) {
        PyErr_SetString(PyExc_ValueError, "this build of pbrpy has no such kernel");
    }
    return -1;
}

bool core_read_table(PyObject *array, Table *table) {
    PyArrayObject *rows = (PyArrayObject *)array;
    if (!PyArray_Check(array) || PyArray_TYPE(rows) != NPY_FLOAT || !PyArray_ISCARRAY_RO(rows)
        || PyArray_NDIM(rows) != 2 || PyArray_DIM(rows, 1) != 4 || PyArray_DIM(rows, 0) < 1
        || PyArray_DIM(rows, 0) > MAX_TABLE_ROWS) {
        PyErr_SetString(PyExc_ValueError, "a table must be C-contiguous float32 of shape (N, 4)");
        return false;
    }
    *table = (Table){PyArray_DATA(rows), (int)PyArray_DIM(rows, 0)};
    return true;
}

int core_read_kernel(PyObject *kernel, Options *options) {
    if (!PyTuple_Check(kernel) || PyTuple_Size(kernel) != KERNEL_SIZE) {
        PyErr_SetString(PyExc_TypeError, "expected a Kernel");
        return -1;
    }
    options->tape = NULL;
    bool read = core_read_codes(PyTuple_GetItem(kernel, KERNEL_OPTIONS), options, OPTION_BYTES)
                && core_read_table(PyTuple_GetItem(kernel, KERNEL_TABLE), &options->table);
    return read ? core_read_index(PyTuple_GetItem(kernel, KERNEL_MODEL), MODEL_COUNT) : -1;
}

static PyObject *get_threads(PyObject *Py_UNUSED(module), PyObject *Py_UNUSED(args)) {
    return PyLong_FromLong(pool_threads());
}

static PyObject *set_threads(PyObject *Py_UNUSED(module), PyObject *number) {
    int threads = core_read_index(number, MAX_THREADS + 1);
    if (threads < 0) {
        return NULL;
    }
    pool_set_threads(threads);
    Py_RETURN_NONE;
}

static PyObject *get_instruction_set(PyObject *Py_UNUSED(module), PyObject *Py_UNUSED(args)) {
    return PyUnicode_FromString(instruction_set_in_use()->name);
}

static PyObject *set_instruction_set(PyObject *Py_UNUSED(module), PyObject *name) {
    for (const InstructionSet *set = instruction_sets; set->name && PyUnicode_Check(name); set++) {
        if (PyUnicode_CompareWithASCIIString(name, set->name) == 0
            && instruction_set_runs_here(set)) {
            instruction_set_use(set);
            Py_RETURN_NONE;
        }
    }
    return PyErr_Format(PyExc_ValueError, "this processor has no instruction set %R", name);
}

static bool is_number(PyObject *value) {
    return PyFloat_CheckExact(value) || PyLong_CheckExact(value);
}

static PyObject *are_plain(PyObject *Py_UNUSED(module), PyObject *const *args, Py_ssize_t count) {
    bool plain = true;
    for (PyObject *const *value = args; plain && value < args + count; value++) {
        if (PyTuple_CheckExact(*value)) {
            plain = PyTuple_Size(*value) > 0 && is_number(PyTuple_GetItem(*value, 0));
        } else if (PyList_CheckExact(*value)) {
            plain = PyList_Size(*value) > 0 && is_number(PyList_GetItem(*value, 0));
        } else {
            plain = *value == Py_None || PyArray_CheckExact(*value) || is_number(*value);
        }
    }
    return PyBool_FromLong(plain);
}

// Steals `value`, which may be NULL with an exception.
static int put(PyObject *dict, const char *key, PyObject *value) {
    int status = value ? PyDict_SetItemString(dict, key, value) : -1;
    Py_XDECREF(value);
    return status;
}

static int add_tables(PyObject *module) {
    PyObject *sets = PyDict_New();
    PyObject *texts = PyDict_New();
    int status = PyModule_AddObjectRef(module, "INSTRUCTION_SETS", sets)
                 || PyModule_AddObjectRef(module, "SHADERS", texts)
                 || PyModule_AddIntMacro(module, MAX_THREADS)
                 || PyModule_AddIntMacro(module, MAX_WINDOW_PIXELS);
    for (const InstructionSet *set = instruction_sets; set->name && !status; set++) {
        status = put(sets, set->name, PyBool_FromLong(instruction_set_runs_here(set)));
    }
    for (const ShaderText *shader = shader_texts; shader->name && !status; shader++) {
        status = put(texts, shader->name, PyUnicode_FromString(shader->text));
    }
    Py_XDECREF(sets);
    Py_XDECREF(texts);
    return status;
}

// These methods keep large buffers on the stack.
#define GUARD_FASTCALL(name)                                                                       \
    static PyObject *guarded_##name(PyObject *module, PyObject *const *args, Py_ssize_t count) {   \
        return core_stack_is_short() ? core_call_elsewhere(module, #name, args, count)             \
                                     : core_##name(module, args, count);                           \
    }
#define GUARD_VARARGS(name)                                                                        \
    static PyObject *guarded_##name(PyObject *module, PyObject *args) {                            \
        return core_stack_is_short() ? core_call_tuple_elsewhere(module, #name, args)              \
                                     : core_##name(module, args);                                  \
    }
GUARD_FASTCALL(run)
GUARD_FASTCALL(shade)
GUARD_FASTCALL(plan)
GUARD_FASTCALL(convert)
GUARD_VARARGS(shrink)
GUARD_VARARGS(mipmap)
GUARD_VARARGS(render)
GUARD_VARARGS(render_mesh)
GUARD_VARARGS(trace)
GUARD_VARARGS(finish_picture)
GUARD_VARARGS(filter_environment)
GUARD_VARARGS(tone_map)
GUARD_VARARGS(fit)

// The signatures and their meaning are in pbrpy/_core.pyi.
static PyMethodDef methods[] = {
    {"run", (PyCFunction)(void (*)(void))guarded_run, METH_FASTCALL, NULL},
    {"shade", (PyCFunction)(void (*)(void))guarded_shade, METH_FASTCALL, NULL},
    {"plan", (PyCFunction)(void (*)(void))guarded_plan, METH_FASTCALL, NULL},
    {"convert", (PyCFunction)(void (*)(void))guarded_convert, METH_FASTCALL, NULL},
    {"are_plain", (PyCFunction)(void (*)(void))are_plain, METH_FASTCALL, NULL},
    {"shrink", guarded_shrink, METH_VARARGS, NULL},
    {"mipmap", guarded_mipmap, METH_VARARGS, NULL},
    {"render", guarded_render, METH_VARARGS, NULL},
    {"render_mesh", guarded_render_mesh, METH_VARARGS, NULL},
    {"build_bvh", core_build_bvh, METH_VARARGS, NULL},
    {"trace", guarded_trace, METH_VARARGS, NULL},
    {"finish_picture", guarded_finish_picture, METH_VARARGS, NULL},
    {"filter_environment", guarded_filter_environment, METH_VARARGS, NULL},
    {"tone_map", guarded_tone_map, METH_VARARGS, NULL},
    {"fit", guarded_fit, METH_VARARGS, NULL},
    {"with_large_stack", core_with_large_stack, METH_O, NULL},
    {"get_threads", get_threads, METH_NOARGS, NULL},
    {"set_threads", set_threads, METH_O, NULL},
    {"get_instruction_set", get_instruction_set, METH_NOARGS, NULL},
    {"set_instruction_set", set_instruction_set, METH_O, NULL},
    {0},
};

static struct PyModuleDef definition = {
    .m_base = PyModuleDef_HEAD_INIT,
    .m_name = "pbrpy._core",
    .m_doc = "pbrpy's CPU backend.",
    .m_size = -1,
    .m_methods = methods,
};

PyMODINIT_FUNC PyInit__core(void) {
    if (PyArray_ImportNumPyAPI() < 0 || PyUFunc_ImportUFuncAPI() < 0) {
        return NULL;
    }
    PyObject *module = PyModule_Create(&definition);
    if (module != NULL && (add_tables(module) || core_add_terms(module))) {
        Py_CLEAR(module);
    }
    return module;
}
