/* The functions of pbrpy._gl that make images and buffers, and read them into arrays. */
#include "python/gl_module.h"

#include <limits.h>
#include <string.h>

#include "gl/storage.h"
#include "gl/texture.h"

/* An array's format, or "depth". 0 for one that cannot be drawn into. */
static GLenum type_of(const char *format) {
    static const char *const formats[] = {"f", "B", "i", "depth"};
    static const GLenum types[] = {GL_FLOAT, GL_UNSIGNED_BYTE, GL_INT, GL_DEPTH_COMPONENT32F};
    for (size_t i = 0; format && i < sizeof types / sizeof *types; i++)
        if (strcmp(format, formats[i]) == 0)
            return types[i];
    return 0;
}

static int to_layout(PyObject *tuple, void *address) {
    GlrLayout *layout = address;
    const char *format = NULL;
    if (!PyArg_Parse(tuple, "(iiis)", &layout->height, &layout->width, &layout->channels, &format))
        return 0;
    layout->type = type_of(format);
    if (layout->type && layout->channels >= 1 && layout->channels <= 4)
        return 1;
    PyErr_Format(PyExc_ValueError, "%R is not the layout of an image", tuple);
    return 0;
}

/* What the array fails to do, or NULL. */
static const char *describe(const Py_buffer *view, GlrPixels *pixels) {
    if (view->readonly)
        return "be writable";
    if (!type_of(view->format))
        return "be aligned, native float32 or uint8, or int32 indices";
    if (view->ndim != 3 || view->shape[2] < 1 || view->shape[2] > 4 || view->shape[0] > INT_MAX)
        return "have shape (H, W, C) with C from 1 to 4";
    const Py_ssize_t height = view->shape[0];
    const Py_ssize_t width = view->shape[1];
    const Py_ssize_t channels = view->shape[2];
    /* The stride of an axis of length 1, or of an empty array, means nothing. */
    const Py_ssize_t pixel = channels * view->itemsize;
    const Py_ssize_t row = height > 1 ? view->strides[0] : width * pixel;
    if (view->len
        && ((channels > 1 && view->strides[2] != view->itemsize)
            || (width > 1 && view->strides[1] != pixel) || row < width * pixel || row % pixel
            || row > INT_MAX))
        return "have contiguous rows, in order, whole pixels apart";
    const GlrLayout layout = {(int)width, (int)height, (int)channels, type_of(view->format)};
    *pixels = (GlrPixels){view->buf, layout, (int)(row / pixel)};
    return NULL;
}

static bool open_pixels(PyObject *array, const char *name, Py_buffer *view, GlrPixels *pixels) {
    if (PyObject_GetBuffer(array, view, PyBUF_RECORDS_RO) < 0)
        return false;
    const char *requirement = describe(view, pixels);
    if (requirement) {
        PyBuffer_Release(view);
        PyErr_Format(PyExc_ValueError, "%s must %s", name, requirement);
    }
    return !requirement;
}

PyObject *layout_of(PyObject *Py_UNUSED(module), PyObject *args) {
    PyObject *array = NULL;
    const char *name = NULL;
    Py_buffer view;
    GlrPixels pixels;
    if (!PyArg_ParseTuple(args, "Os", &array, &name) || !open_pixels(array, name, &view, &pixels))
        return NULL;
    const GlrLayout at = pixels.layout;
    PyObject *layout = Py_BuildValue("iiis", at.height, at.width, at.channels, view.format);
    PyBuffer_Release(&view);
    return layout;
}

PyObject *create_image(PyObject *Py_UNUSED(module), PyObject *args) {
    GlrContext *context = NULL;
    GlrLayout layout;
    GlrStorage image;
    if (!PyArg_ParseTuple(args, "O&O&", to_context, &context, to_layout, &layout))
        return NULL;
    RETURN_IN_CONTEXT(glr_create_image(context, layout, &image, &failure), "II", image.texture, 0U);
}

static PyObject *new_buffer(GlrContext *context, const void *data, Py_ssize_t bytes, int channels) {
    GlrStorage made;
    RETURN_IN_CONTEXT(glr_create_buffer(data, bytes, channels, &made, &failure), "II", made.texture,
                      made.buffer);
}

PyObject *create_buffer(PyObject *Py_UNUSED(module), PyObject *args) {
    GlrContext *context = NULL;
    Py_ssize_t bytes = 0;
    int channels = 0;
    Py_buffer view;
    if (!PyArg_ParseTuple(args, "O&niz*", to_context, &context, &bytes, &channels, &view))
        return NULL;
    PyObject *buffer = new_buffer(context, view.buf, view.buf ? view.len : bytes, channels);
    PyBuffer_Release(&view);
    return buffer;
}

/* Fills `view`, which the caller releases whatever the result. */
static bool parse_level(PyObject *array, Py_buffer *view, GlrLevel *level) {
    if (PyObject_GetBuffer(array, view, PyBUF_RECORDS_RO) < 0)
        return false;
    if (type_of(view->format) != GL_FLOAT || view->ndim != 4 || view->shape[3] != 4 || !view->len
        || view->len / 16 > INT_MAX || !PyBuffer_IsContiguous(view, 'C')) {
        PyErr_SetString(PyExc_ValueError,
                        "a level must be C-contiguous float32 of shape (layers, H, W, 4)");
        return false;
    }
    *level = (GlrLevel){view->buf, (int)view->shape[2], (int)view->shape[1], (int)view->shape[0]};
    return true;
}

static PyObject *new_texture(GlrContext *context, const GlrTexture *texture) {
    GlrStorage made;
    RETURN_IN_CONTEXT(glr_create_texture(texture, &made, &failure), "II", made.texture, 0U);
}

PyObject *create_texture(PyObject *Py_UNUSED(module), PyObject *args) {
    GlrContext *context = NULL;
    GlrTexture texture = {0};
    PyObject *levels = NULL;
    if (!PyArg_ParseTuple(args, "O&IO!IIpp", to_context, &context, &texture.target, &PyTuple_Type,
                          &levels, &texture.wrap_s, &texture.wrap_t, &texture.linear,
                          &texture.generates_mipmaps))
        return NULL;
    if (PyTuple_Size(levels) < 1 || PyTuple_Size(levels) > GLR_MAX_LEVELS)
        return PyErr_Format(PyExc_ValueError, "a texture has 1 to %d levels", GLR_MAX_LEVELS);
    texture.level_count = (int)PyTuple_Size(levels);
    Py_buffer views[GLR_MAX_LEVELS] = {0};
    bool ok = true;
    for (int i = 0; ok && i < texture.level_count; i++)
        ok = parse_level(PyTuple_GetItem(levels, i), &views[i], &texture.levels[i]);
    PyObject *made = ok ? new_texture(context, &texture) : NULL;
    for (int i = 0; i < texture.level_count; i++)
        PyBuffer_Release(&views[i]);
    return made;
}

PyObject *set_channels(PyObject *Py_UNUSED(module), PyObject *args) {
    GlrContext *context = NULL;
    GlrStorage buffer;
    int channels = 0;
    if (!PyArg_ParseTuple(args, "O&(II)i", to_context, &context, &buffer.texture, &buffer.buffer,
                          &channels))
        return NULL;
    RETURN_IN_CONTEXT((glr_set_channels(buffer, channels), glr_check(&failure, "binding")), "");
}

PyObject *delete_storage(PyObject *Py_UNUSED(module), PyObject *args) {
    GlrContext *context = NULL;
    GlrStorage storage;
    if (!PyArg_ParseTuple(args, "O&(II)", to_context, &context, &storage.texture, &storage.buffer))
        return NULL;
    RETURN_IN_CONTEXT((glr_delete_storage(storage), glr_check(&failure, "deleting")), "");
}

PyObject *copy_image(PyObject *Py_UNUSED(module), PyObject *args) {
    GlrContext *context = NULL;
    GLuint image = 0, buffer = 0;
    GlrLayout layout;
    Py_ssize_t offset = 0;
    if (!PyArg_ParseTuple(args, "O&IO&In", to_context, &context, &image, to_layout, &layout,
                          &buffer, &offset))
        return NULL;
    RETURN_IN_CONTEXT(glr_copy_image(image, layout, buffer, offset, &failure), "");
}

static PyObject *read_into(PyObject *args, bool (*read)(GLuint, const GlrPixels *, GlrFailure *)) {
    GlrContext *context = NULL;
    GLuint source = 0;
    PyObject *array = NULL;
    Py_buffer view;
    GlrPixels pixels;
    if (!PyArg_ParseTuple(args, "O&IO", to_context, &context, &source, &array)
        || !open_pixels(array, "the output", &view, &pixels))
        return NULL;
    GlrFailure failure;
    bool ok = false;
    IN_CONTEXT(context, ok, failure, read(source, &pixels, &failure));
    PyBuffer_Release(&view);
    return ok ? Py_NewRef(Py_None) : raise_failure(&failure);
}

PyObject *read_image(PyObject *Py_UNUSED(module), PyObject *args) {
    return read_into(args, glr_read_image);
}

PyObject *read_buffer(PyObject *Py_UNUSED(module), PyObject *args) {
    return read_into(args, glr_read_buffer);
}
