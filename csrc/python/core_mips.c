// Downsamples an image, or makes its mip chain. See cpu/mips.h.
#include "python/core_scene.h"

// So few take less time than getting the GIL back from another thread.
#define QUICK_TEXELS 16384

static bool read_pixels(PyArrayObject *pixels, PyArrayObject *decoded, Texels *texels) {
    int type = PyArray_TYPE(pixels);
    npy_intp levels = type == NPY_UINT8 ? 256 : type == NPY_UINT16 ? 65536 : 0;
    if (PyArray_NDIM(pixels) != 3 || PyArray_SIZE(pixels) == 0 || PyArray_ISBYTESWAPPED(pixels)
        || PyArray_DIM(pixels, 0) * PyArray_DIM(pixels, 1) > (npy_intp)1 << MAX_HALVINGS
        || PyArray_DIM(pixels, 2) > MAX_CHANNELS || (levels == 0 && type != NPY_FLOAT)
        || PyArray_TYPE(decoded) != NPY_FLOAT || !PyArray_ISCARRAY_RO(decoded)
        || PyArray_SIZE(decoded) < levels) {
        return false;
    }
    texels->data = PyArray_BYTES(pixels);
    texels->height = PyArray_DIM(pixels, 0);
    texels->width = PyArray_DIM(pixels, 1);
    texels->channels = (int)PyArray_DIM(pixels, 2);
    texels->size = (int)PyArray_ITEMSIZE(pixels);
    texels->row_stride = PyArray_STRIDE(pixels, 0);
    texels->texel_stride = PyArray_STRIDE(pixels, 1);
    texels->channel_stride = PyArray_STRIDE(pixels, 2);
    texels->decoded = PyArray_DATA(decoded);
    return true;
}

static PyObject *run(Downsampler *s) {
    npy_intp shape[] = {s->planes, s->height, s->width};
    PyObject *planes = PyArray_SimpleNew(3, shape, NPY_FLOAT);
    if (planes == NULL) {
        return NULL;
    }
    s->out = PyArray_DATA((PyArrayObject *)planes);
    if (!core_finish(&s->job)) {
        Py_DECREF(planes);
        return NULL;
    }
    return planes;
}

// A converter for PyArg_ParseTuple, from a Texels of pbrpy/_base/mips.py.
static int read_texels(PyObject *tuple, void *address) {
    Texels *t = address;
    PyArrayObject *pixels = NULL;
    PyArrayObject *decoded = NULL;
    return core_require(PyTuple_Check(tuple))
           && PyArg_ParseTuple(tuple, "O!O!(ffff)(ffff)if(pp)p", &PyArray_Type, &pixels,
                               &PyArray_Type, &decoded, t->gain, t->gain + 1, t->gain + 2,
                               t->gain + 3, t->bias, t->bias + 1, t->bias + 2, t->bias + 3,
                               &t->kind, &t->depth, &t->repeats_across, &t->repeats_down,
                               &t->covariances)
           && core_require(read_pixels(pixels, decoded, t));
}

PyObject *core_shrink(PyObject *Py_UNUSED(module), PyObject *args) {
    Downsampler s = {.kernels = instruction_set_in_use()->mips};
    if (!PyArg_ParseTuple(args, "O&ii", read_texels, &s.texels, &s.halvings_across,
                          &s.halvings_down)
        || !core_require((unsigned)s.halvings_across <= MAX_HALVINGS
                         && (unsigned)s.halvings_down <= MAX_HALVINGS)) {
        return NULL;
    }
    PyObject *result = downsampler_prepare(&s) ? run(&s) : PyErr_NoMemory();
    downsampler_release(&s);
    return result;
}

// Fills `s->block`, and leaves the next level in `s->out` for the caller to free.
static bool fill_block(Downsampler *s, Range *range) {
    if (downsampler_prepare(s)) {
        s->out = malloc((size_t)(s->planes * s->height * s->width) * sizeof *s->out);
    }
    bool filled = s->out != NULL;
    if (!filled) {
        PyErr_NoMemory();
    } else if (s->job.tasks == 1 && s->texels.width * s->texels.height <= QUICK_TEXELS) {
        job_run_task(&s->job, 0);
    } else {
        filled = core_finish(&s->job);
    }
    if (filled && range != NULL) {
        *range = downsampler_range(s);
    }
    downsampler_release(s);
    return filled;
}

PyObject *core_mipmap(PyObject *Py_UNUSED(module), PyObject *args) {
    Texels texels = {0};
    int skipped = 0;
    int gathered = 0;
    PyObject *out = NULL;
    Table table;
    if (!PyArg_ParseTuple(args, "O&ipO", read_texels, &texels, &skipped, &gathered, &out)
        || !core_read_table(out, &table)
        || !core_require((unsigned)skipped < MAX_HALVINGS
                         && PyArray_ISWRITEABLE((PyArrayObject *)out))) {
        return NULL;
    }
    MipBlock block = {.texels = PyArray_DATA((PyArrayObject *)out),
                      .repeats_across = texels.repeats_across,
                      .repeats_down = texels.repeats_down,
                      .gathered = gathered};
    Range range = {0};
    float *planes = NULL;
    bool filled = true;
    for (ptrdiff_t room = PyArray_DIM((PyArrayObject *)out, 0); filled && room > 0; skipped = 0) {
        block.width = halved_size(texels.width, skipped);
        block.height = halved_size(texels.height, skipped);
        room -= mip_block_size(&block);
        Downsampler s = {.kernels = instruction_set_in_use()->mips,
                         .texels = texels,
                         .halvings_across = skipped + 1,
                         .halvings_down = skipped + 1,
                         .block = block};
        filled = core_require(room >= 0) && fill_block(&s, planes == NULL ? &range : NULL);
        free(planes);
        planes = s.out;
        texels = downsampler_result(&s);
        block.texels += filled ? mip_block_size(&block) : 0;
    }
    free(planes);
    return filled ? Py_BuildValue("ff", range.low, range.high) : NULL;
}
