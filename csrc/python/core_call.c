#include "python/core_call.h"

#include <math.h>

static int channel_axes(const Field *field) { return field->width > 1; }

static int batch_axes(const Call *call, int k) {
    return PyArray_NDIM(call->arrays[k]) - channel_axes(call->fields[k]);
}

// Steals `array`.
static void add(Call *call, PyArrayObject *array, const Field *field) {
    call->arrays[call->count] = array;
    call->fields[call->count++] = field;
}

// Raises `format` with the field's name, the array's shape and `other` (stolen) put into it.
static bool fail_on_shape(const char *format, const Call *call, int k, PyObject *other) {
    PyObject *shape = PyObject_GetAttrString((PyObject *)call->arrays[k], "shape");
    if (shape != NULL && other != NULL) {
        PyErr_Format(PyExc_ValueError, format, call->fields[k]->name, shape, other);
    }
    Py_XDECREF(shape);
    Py_XDECREF(other);
    return false;
}

// NumPy's own message does not say which argument it could not read.
static void name_the_argument(const char *name) {
    if (PyErr_ExceptionMatches(PyExc_ValueError)) {
        PyErr_Format(PyExc_ValueError, "%s is not a rectangular array of numbers", name);
    }
}

static bool add_input(Call *call, PyObject *object, const Field *field) {
    PyObject *converted = PyArray_Check(object) ? Py_NewRef(object) : PyArray_FROM_O(object);
    if (converted == NULL) {
        name_the_argument(field->name);
        return false;
    }
    int k = call->count;
    add(call, (PyArrayObject *)converted, field);
    PyArrayObject *array = call->arrays[k];
    if (!PyArray_ISFLOAT(array) && !PyArray_ISINTEGER(array)) {
        PyErr_Format(PyExc_TypeError, "%s must hold real numbers, not %S", field->name,
                     object == Py_None ? object : (PyObject *)PyArray_DESCR(array));
        return false;
    }
    int axes = PyArray_NDIM(array);
    if (channel_axes(field) && (axes == 0 || PyArray_DIM(array, axes - 1) != field->width)) {
        return fail_on_shape("%s has shape %R, but its last axis must have length %R", call, k,
                             PyLong_FromLong(field->width));
    }
    if (PyArray_TYPE(array) == NPY_LONGDOUBLE) {
        call->arrays[k] = (PyArrayObject *)PyArray_Cast(array, NPY_DOUBLE);
        Py_DECREF((PyObject *)array);
    }
    return call->arrays[k] != NULL;
}

static bool add_inputs(Call *call, PyObject *tuple, const Fields *fields) {
    if (!PyTuple_Check(tuple) || PyTuple_Size(tuple) != fields->count) {
        PyErr_Format(PyExc_TypeError, "expected a tuple of %d arrays", fields->count);
        return false;
    }
    for (int k = 0; k < fields->count; k++) {
        PyObject *object = PyTuple_GetItem(tuple, k);
        const Field *field = &fields->items[k];
        if (object == Py_None && strcmp(field->name, "tangent") == 0) {
            // The shaders take a zero tangent as none.
            static PyObject *no_tangent;
            no_tangent = no_tangent ? no_tangent : PyArray_ZEROS(1, (npy_intp[]){3}, NPY_DOUBLE, 0);
            object = no_tangent;
        }
        if (object == NULL || !add_input(call, object, field)) {
            return false;
        }
    }
    return true;
}

// Plain Python values follow the arrays, and give float64 when there are none.
static bool is_single_precision(const Call *call, PyObject *inputs) {
    bool has_array = false;
    for (int k = 0; k < call->operation->inputs.count; k++) {
        PyObject *object = PyTuple_GetItem(inputs, k);
        if (object == (PyObject *)call->arrays[k]
            || !(object == Py_None || PyTuple_Check(object) || PyList_Check(object)
                 || PyFloat_CheckExact(object) || PyLong_Check(object))) {
            if (PyArray_TYPE(call->arrays[k]) != NPY_FLOAT) {
                return false;
            }
            has_array = true;
        }
    }
    return has_array;
}

// Brings each float64 direction within float32's range, by a power of two.
static void rescale_directions(PyArrayObject *array) {
    double *d = PyArray_DATA(array);
    for (npy_intp left = PyArray_SIZE(array) / 3; left > 0; left--, d += 3) {
        double size = fabs(d[0]) / 4 + fabs(d[1]) / 4 + fabs(d[2]) / 4;
        if ((size < 1e-20 || size > 1e20) && isfinite(size) && (d[0] || d[1] || d[2])) {
            int exponent = 0;
            frexp(fmax(fabs(d[0]), fmax(fabs(d[1]), fabs(d[2]))), &exponent);
            for (int c = 0; c < 3; c++) {
                d[c] = ldexp(d[c], -exponent);
            }
        }
    }
}

// In a float32 call on the CPU, only a direction made from a list or a tuple can be float64.
static void prepare_to_narrow(const Call *call) {
    for (int k = 0; k < call->operation->inputs.count; k++) {
        if (call->fields[k]->is_direction && PyArray_TYPE(call->arrays[k]) == NPY_DOUBLE) {
            rescale_directions(call->arrays[k]);
        }
    }
}

static bool broadcast(Call *call) {
    Space *space = &call->map.space;
    space->axes = 0;
    for (int k = 0; k < call->count; k++) {
        space->axes = batch_axes(call, k) > space->axes ? batch_axes(call, k) : space->axes;
    }
    if (space->axes >= MAX_AXES) {
        PyErr_Format(PyExc_ValueError, "the result would have more than %d axes", MAX_AXES);
        return false;
    }
    for (int axis = 0; axis < space->axes; axis++) {
        space->extents[axis] = 1;
    }
    for (int k = 0; k < call->count; k++) {
        int axes = batch_axes(call, k);
        const npy_intp *shape = PyArray_DIMS(call->arrays[k]);
        ptrdiff_t *extents = space->extents + (space->axes - axes);
        for (int axis = 0; axis < axes; axis++) {
            // NOLINTNEXTLINE(*ArrayBound): the space has as many axes as any array.
            if (extents[axis] != 1 && shape[axis] != 1 && extents[axis] != shape[axis]) {
                return fail_on_shape("%s has shape %R, which does not broadcast against the "
                                     "leading axes %R of the arguments before it",
                                     call, k,
                                     PyArray_IntTupleFromIntp(space->axes, space->extents));
            }
        }
        for (int axis = 0; axis < axes; axis++) {
            extents[axis] = shape[axis] == 1 ? extents[axis] : shape[axis];
        }
    }
    return true;
}

static bool check_out(const Call *call, int k, int axes, const npy_intp *shape) {
    PyArrayObject *out = call->arrays[k];
    if (PyArray_TYPE(out) != NPY_FLOAT && PyArray_TYPE(out) != NPY_DOUBLE) {
        PyErr_Format(PyExc_TypeError, "out must be float32 or float64, not %S",
                     (PyObject *)PyArray_DESCR(out));
        return false;
    }
    if (PyArray_NDIM(out) != axes || !PyArray_CompareLists(PyArray_DIMS(out), shape, axes)) {
        return fail_on_shape("out (%s) has shape %R, but the result has shape %R", call, k,
                             PyArray_IntTupleFromIntp(axes, shape));
    }
    if (PyArray_FailUnlessWriteable(out, "out") < 0) {
        return false;
    }
    for (int axis = 0; axis < axes && PyArray_SIZE(out) > 0; axis++) {
        if (shape[axis] > 1 && PyArray_STRIDE(out, axis) == 0) {
            PyErr_SetString(PyExc_ValueError, "out is a broadcast view: its elements overlap");
            return false;
        }
    }
    return true;
}

static bool add_output(Call *call, PyObject *out, const Field *field) {
    const Space *space = &call->map.space;
    npy_intp shape[MAX_AXES];
    memcpy(shape, space->extents, (size_t)space->axes * sizeof *shape);
    shape[space->axes] = field->width;
    int axes = space->axes + channel_axes(field);
    if (out == Py_None) {
        out = PyArray_SimpleNew(axes, shape, call->map.size == 4 ? NPY_FLOAT : NPY_DOUBLE);
        add(call, (PyArrayObject *)out, field);
        return out != NULL;
    }
    if (!PyArray_Check(out)) {
        PyErr_Format(PyExc_TypeError, "out must be a NumPy array, not %R", Py_TYPE(out));
        return false;
    }
    add(call, (PyArrayObject *)Py_NewRef(out), field);
    return check_out(call, call->count - 1, axes, shape);
}

static bool add_outputs(Call *call, PyObject *out) {
    const Fields *fields = &call->operation->outputs;
    bool is_tuple = PyTuple_Check(out);
    if (out != Py_None && (is_tuple ? PyTuple_Size(out) : 1) != fields->count) {
        PyErr_Format(PyExc_TypeError, "out must hold %d array(s), one per result", fields->count);
        return false;
    }
    for (int k = 0; k < fields->count; k++) {
        if (!add_output(call, is_tuple ? PyTuple_GetItem(out, k) : out, &fields->items[k])) {
            return false;
        }
    }
    return true;
}

static void describe(Call *call, int k) {
    PyArrayObject *array = call->arrays[k];
    Operand *operand = &call->map.operands[k];
    int axes = batch_axes(call, k);
    int missing = call->map.space.axes - axes;
    operand->data = PyArray_BYTES(array);
    operand->type = (NumberType){PyArray_DESCR(array)->kind, (char)PyArray_ITEMSIZE(array),
                                 PyArray_ISBYTESWAPPED(array)};
    operand->width = call->fields[k]->width;
    operand->channel_stride = operand->width > 1 ? PyArray_STRIDE(array, axes) : 0;
    for (int axis = -missing; axis < axes; axis++) {
        bool repeats = axis < 0 || PyArray_DIM(array, axis) == 1;
        operand->strides[missing + axis] = repeats ? 0 : PyArray_STRIDE(array, axis);
    }
}

typedef struct {
    uintptr_t low, high;
} Bounds;

static Bounds bounds_of(PyArrayObject *array) {
    uintptr_t start = (uintptr_t)PyArray_DATA(array);
    Bounds bounds = {start, start + (uintptr_t)PyArray_ITEMSIZE(array)};
    for (int axis = 0; axis < PyArray_NDIM(array); axis++) {
        npy_intp reach = (PyArray_DIM(array, axis) - 1) * PyArray_STRIDE(array, axis);
        *(reach < 0 ? &bounds.low : &bounds.high) += (uintptr_t)reach;
    }
    return bounds;
}

// 1, 0, or -1 with an exception.
static int share_memory(const Call *call, int j, int k) {
    Bounds a = bounds_of(call->arrays[j]);
    Bounds b = bounds_of(call->arrays[k]);
    if (a.high <= b.low || b.high <= a.low) {
        return 0;
    }
    // Different columns of one table overlap in their bounds alone.
    PyObject *numpy = PyImport_ImportModule("numpy");
    PyObject *answer = numpy ? PyObject_CallMethod(numpy, "may_share_memory", "OOi",
                                                   call->arrays[j], call->arrays[k], 10000)
                             : NULL;
    int shared = answer ? PyObject_IsTrue(answer) : -1;
    Py_XDECREF(answer);
    Py_XDECREF(numpy);
    return shared;
}

static bool same_elements(const Map *map, int j, int k) {
    const Operand *a = &map->operands[j];
    const Operand *b = &map->operands[k];
    return a->data == b->data && a->type.size == b->type.size && a->width == b->width
           && a->channel_stride == b->channel_stride
           && memcmp(a->strides, b->strides, (size_t)map->space.axes * sizeof *a->strides) == 0;
}

// An item is read before its own result is written, so only a partial overlap needs a copy;
// unless the BRDF is a callable, for which each task runs twice.
static bool protect_inputs(Call *call) {
    const Map *map = &call->map;
    for (int out = map->inputs; out < call->count; out++) {
        for (int k = 0; k < call->operation->inputs.count; k++) {
            int shared =
                !call->callable && same_elements(map, k, out) ? 0 : share_memory(call, k, out);
            if (shared > 0) {
                PyArrayObject *original = call->arrays[k];
                call->arrays[k] = (PyArrayObject *)PyArray_NewCopy(original, NPY_CORDER);
                Py_DECREF((PyObject *)original);
            }
            if (shared < 0 || call->arrays[k] == NULL) {
                return false;
            }
            describe(call, k);
        }
        for (int k = map->inputs; k < out; k++) {
            int shared = share_memory(call, k, out);
            if (shared != 0) {
                if (shared > 0) {
                    PyErr_SetString(PyExc_ValueError, "the arrays in out overlap each other");
                }
                return false;
            }
        }
    }
    return true;
}

// Once the inputs are in, and the map's size is that of new outputs' floats.
static bool complete(Call *call, PyObject *out) {
    Map *map = &call->map;
    map->inputs = call->count;
    map->parameters = call->count - call->operation->inputs.count;
    map->outputs = call->operation->outputs.count;
    if (!broadcast(call) || !add_outputs(call, out)) {
        return false;
    }
    for (int k = 0; k < call->count; k++) {
        describe(call, k);
    }
    return out == Py_None || protect_inputs(call);
}

bool call_open_operation(Call *call, const Operation *operation, PyObject *const *args,
                         bool always_single) {
    call->count = 0;
    PyObject *kernel = args[0];
    PyObject *inputs = args[1];
    PyObject *out = args[2];
    Map *map = &call->map;
    call->model = core_read_kernel(kernel, &map->block.options);
    if (call->model < 0) {
        return false;
    }
    call->operation = operation;
    call->callable = core_kernel_callable(kernel);
    if (!add_inputs(call, inputs, &call->operation->inputs)
        || !add_inputs(call, PyTuple_GetItem(kernel, KERNEL_PARAMETERS),
                       &model_parameters[call->model])) {
        return false;
    }
    map->size = always_single || is_single_precision(call, inputs) ? 4 : 8;
    if (map->size == 4 && !always_single) {
        prepare_to_narrow(call);
    }
    return complete(call, out);
}

bool call_open(Call *call, PyObject *const *args, Py_ssize_t count, bool always_single) {
    call->count = 0;
    if (count != 4) {
        PyErr_SetString(PyExc_TypeError, "expected (operation, kernel, inputs, out)");
        return false;
    }
    int index = core_read_index(args[0], OPERATION_COUNT);
    return index >= 0 && call_open_operation(call, &operations[index], args + 1, always_single);
}

bool call_open_conversion(Call *call, PyObject *const *args, Py_ssize_t count) {
    call->count = 0;
    call->callable = NULL;
    if (count != 4) {
        PyErr_SetString(PyExc_TypeError, "expected (conversion, inputs, out, in_double)");
        return false;
    }
    int conversion = core_read_index(args[0], CONVERSION_COUNT);
    if (conversion < 0) {
        return false;
    }
    call->operation = &conversions[conversion];
    if (!add_inputs(call, args[1], &call->operation->inputs)) {
        return false;
    }
    call->map.size = is_single_precision(call, args[1]) ? 4 : 8;
    bool completed = complete(call, args[2]);
    call->map.size = args[3] == Py_True ? 8 : 4;
    return completed;
}

static PyObject *tuple_of(PyArrayObject *const *arrays, int count) {
    PyObject *tuple = PyTuple_New(count);
    for (int k = 0; tuple != NULL && k < count; k++) {
        PyTuple_SetItem(tuple, k, Py_NewRef((PyObject *)arrays[k]));
    }
    return tuple;
}

PyObject *call_result(const Call *call) {
    PyArrayObject *const *outputs = call->arrays + call->map.inputs;
    return call->map.outputs == 1 ? Py_NewRef((PyObject *)outputs[0])
                                  : tuple_of(outputs, call->map.outputs);
}

void call_release(Call *call) {
    for (int k = 0; k < call->count; k++) {
        Py_XDECREF((PyObject *)call->arrays[k]);
    }
}

PyObject *core_plan(PyObject *Py_UNUSED(module), PyObject *const *args, Py_ssize_t count) {
    Call call;
    bool opened = call_open(&call, args, count, true);
    PyObject *arrays = opened ? tuple_of(call.arrays, call.count) : NULL;
    call_release(&call);
    return arrays;
}
