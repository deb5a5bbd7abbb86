// Fits a model to each of many items. See cpu/fitting.h.
#include "python/core_scene.h"

// Enough items to keep the lanes full, in a task that is short enough to interrupt.
#define TASK_SAMPLES 8192
#define MIN_TASK_ITEMS 16

static bool read_input(PyObject *object, const Fitting *f, int samples, int width,
                       FitInput *input) {
    PyArrayObject *a = (PyArrayObject *)object;
    if (!PyArray_Check(object) || PyArray_TYPE(a) != NPY_FLOAT || !PyArray_ISBEHAVED_RO(a)
        || PyArray_NDIM(a) != 3 || PyArray_DIM(a, 0) != f->items || PyArray_DIM(a, 1) != samples
        || PyArray_DIM(a, 2) != width) {
        return false;
    }
    *input = (FitInput){PyArray_BYTES(a), PyArray_STRIDE(a, 0),
                        samples > 1 ? PyArray_STRIDE(a, 1) : 0, PyArray_STRIDE(a, 2), width};
    return true;
}

static bool read_inputs(PyObject *arrays, Fields fields, Fitting *f) {
    bool read = PyTuple_Size(arrays) == FIT_ARRAYS + fields.count;
    for (int k = 0; read && k < FIT_ARRAYS + fields.count; k++) {
        bool is_parameter = k >= FIT_ARRAYS;
        read = read_input(PyTuple_GetItem(arrays, k), f, is_parameter ? 1 : f->samples,
                          is_parameter ? fields.items[k - FIT_ARRAYS].width : 3, &f->inputs[k]);
    }
    f->parameters = fields.count;
    return core_require(read);
}

static bool read_unknowns(PyObject *unknowns, Fitting *f) {
    Py_ssize_t size = PyTuple_Size(unknowns);
    bool read = core_require(size > 0 && size <= MAX_UNKNOWNS);
    for (int k = 0; read && k < size; k++) {
        Unknown *u = &f->unknowns[k];
        PyObject *item = PyTuple_GetItem(unknowns, k);
        read = core_require(PyTuple_Check(item))
               && PyArg_ParseTuple(item, "iiipiiffff", &u->field, &u->channel, &u->group,
                                   &u->is_separate, &u->implied_field, &u->term, &u->low, &u->high,
                                   &u->span, &u->scale)
               && core_require(u->field >= NORMAL_FIELD && u->field < f->parameters
                               && (unsigned)u->channel < 3 && u->channel <= k
                               && (unsigned)u->group <= (unsigned)k
                               && u->implied_field < f->parameters && (unsigned)u->term < TERM_COUNT
                               && (u->implied_field < 0 || terms[u->term].arity == 1));
    }
    f->size = (int)size;
    return read;
}

static bool read_output(PyObject *object, npy_intp size, float **data) {
    PyArrayObject *a = (PyArrayObject *)object;
    bool read = PyArray_Check(object) && PyArray_TYPE(a) == NPY_FLOAT && PyArray_ISCARRAY(a)
                && PyArray_SIZE(a) == size;
    *data = read ? PyArray_DATA(a) : NULL;
    return core_require(read);
}

PyObject *core_fit(PyObject *Py_UNUSED(module), PyObject *args) {
    Fitting f = {0};
    PyObject *kernel = NULL;
    PyObject *arrays = NULL;
    PyObject *unknowns = NULL;
    PyObject *out[4] = {NULL};
    if (!PyArg_ParseTuple(args, "O(ni)O!O!fpiOO|OO", &kernel, &f.items, &f.samples, &PyTuple_Type,
                          &arrays, &PyTuple_Type, &unknowns, &f.floor, &f.tilts_cosine,
                          &f.max_steps, out, out + 1, out + 2, out + 3)) {
        return NULL;
    }
    int model = core_read_kernel(kernel, &f.options);
    if (model < 0 || !core_require(f.samples > 0 && core_kernel_callable(kernel) == NULL)
        || !read_inputs(arrays, model_parameters[model], &f) || !read_unknowns(unknowns, &f)
        || !read_output(out[0], f.items * f.size, &f.x)
        || !read_output(out[1], f.items * FIT_STATISTICS, &f.statistics)) {
        return NULL;
    }
    if (out[3] != NULL
        && !(core_require(f.max_steps == 0)
             && read_output(out[2], f.items * f.samples * 3, &f.residuals)
             && read_output(out[3], f.items * f.size * f.size, &f.inverse))) {
        return NULL;
    }
    const InstructionSet *set = instruction_set_in_use();
    f.eval = set->models[model][0]->operations[0]; // schema.OPERATIONS begins with it
    f.terms = set->terms[0];
    f.task_items = (ptrdiff_t)MIN_TASK_ITEMS * (1 + TASK_SAMPLES / MIN_TASK_ITEMS / f.samples);
    job_init(&f.job, set->fitting->run, (f.items + f.task_items - 1) / f.task_items);
    f.scratch_per_seat =
        (set->fitting->scratch_bytes(&f) / MAX_REGISTER_BYTES + 1) * MAX_REGISTER_BYTES;
    f.scratch = aligned_alloc(MAX_REGISTER_BYTES, f.scratch_per_seat * (size_t)f.job.threads);
    if (f.scratch == NULL) {
        return PyErr_NoMemory();
    }
    bool finished = core_finish(&f.job);
    free(f.scratch);
    return finished ? Py_NewRef(Py_None) : NULL;
}
