#include "gl/storage.h"

#include <string.h>

#include "gl/draw.h"

static GLenum pixel_format(GlrLayout layout) {
    static const GLenum formats[] = {GL_RED, GL_RG, GL_RGB, GL_RGBA};
    static const GLenum integers[] = {GL_RED_INTEGER, GL_RG_INTEGER, GL_RGB_INTEGER,
                                      GL_RGBA_INTEGER};
    if (layout.type == GL_DEPTH_COMPONENT32F)
        return GL_DEPTH_COMPONENT;
    const int index = layout.channels - 1;
    return layout.type == GL_INT ? integers[index] : formats[index];
}

static size_t pixel_bytes(GlrLayout layout) {
    return layout.channels * (layout.type == GL_UNSIGNED_BYTE ? 1 : sizeof(GLint));
}

static GLint internal_format(const GlrContext *context, GlrLayout layout) {
    const GLint floats[] = {GL_R32F, GL_RG32F, context->renders_rgb32f ? GL_RGB32F : GL_RGBA32F,
                            GL_RGBA32F};
    static const GLint bytes[] = {GL_R8, GL_RG8, GL_RGBA8, GL_RGBA8};
    static const GLint integers[] = {GL_R32I, GL_RG32I, GL_RGBA32I, GL_RGBA32I};
    if (layout.type == GL_DEPTH_COMPONENT32F)
        return GL_DEPTH_COMPONENT32F;
    const int index = layout.channels - 1;
    return layout.type == GL_FLOAT ? floats[index]
           : layout.type == GL_INT ? integers[index]
                                   : bytes[index];
}

static bool keep_if_sound(GlrStorage storage, GlrFailure *failure, const char *activity) {
    if (glr_check(failure, activity))
        return true;
    glr_delete_storage(storage);
    return false;
}

bool glr_create_image(const GlrContext *context, GlrLayout layout, GlrStorage *image,
                      GlrFailure *failure) {
    *image = (GlrStorage){0};
    glGenTextures(1, &image->texture);
    glBindTexture(GL_TEXTURE_2D, image->texture);
    glTexParameteri(GL_TEXTURE_2D, GL_TEXTURE_MIN_FILTER, GL_NEAREST);
    glTexParameteri(GL_TEXTURE_2D, GL_TEXTURE_MAG_FILTER, GL_NEAREST);
    glTexImage2D(GL_TEXTURE_2D, 0, internal_format(context, layout), layout.width, layout.height, 0,
                 pixel_format(layout),
                 layout.type == GL_DEPTH_COMPONENT32F ? GL_FLOAT : layout.type, NULL);
    return keep_if_sound(*image, failure, "allocating the targets");
}

void glr_set_channels(GlrStorage buffer, int channels) {
    glBindTexture(GL_TEXTURE_BUFFER, buffer.texture);
    glTexBuffer(GL_TEXTURE_BUFFER, glr_float_format(channels), buffer.buffer);
}

bool glr_create_buffer(const void *data, size_t bytes, int channels, GlrStorage *buffer,
                       GlrFailure *failure) {
    *buffer = (GlrStorage){0};
    glGenBuffers(1, &buffer->buffer);
    glBindBuffer(GL_TEXTURE_BUFFER, buffer->buffer);
    glBufferData(GL_TEXTURE_BUFFER, (GLsizeiptr)bytes, data,
                 data ? GL_STATIC_DRAW : GL_STREAM_READ);
    glGenTextures(1, &buffer->texture);
    glr_set_channels(*buffer, channels);
    return keep_if_sound(*buffer, failure, data ? "uploading a table" : "allocating a buffer");
}

void glr_delete_storage(GlrStorage storage) {
    glDeleteTextures(1, &storage.texture);
    glDeleteBuffers(1, &storage.buffer);
}

bool glr_attach(const GLuint *colors, int count, GLuint depth, GlrFailure *failure) {
    GLenum buffers[GLR_MAX_OUTPUTS];
    for (int i = 0; i < GLR_MAX_OUTPUTS; i++) {
        const GLuint texture = i < count ? colors[i] : 0;
        buffers[i] = texture ? GL_COLOR_ATTACHMENT0 + i : GL_NONE;
        glFramebufferTexture2D(GL_FRAMEBUFFER, GL_COLOR_ATTACHMENT0 + i, GL_TEXTURE_2D, texture, 0);
    }
    glFramebufferTexture2D(GL_FRAMEBUFFER, GL_DEPTH_ATTACHMENT, GL_TEXTURE_2D, depth, 0);
    glDrawBuffers(count, buffers);
    glReadBuffer(GL_COLOR_ATTACHMENT0); /* before GL 4.1, completeness depends on it */
    if (!glr_check(failure, "attaching the targets"))
        return false;
    const GLenum status = glCheckFramebufferStatus(GL_FRAMEBUFFER);
    return status == GL_FRAMEBUFFER_COMPLETE
           || glr_fail(failure, GLR_FAILED, "the driver cannot draw to these outputs (0x%04X)",
                       status);
}

static bool read_pixels(GLuint image, GlrPixels to, GLuint buffer, GlrFailure *failure) {
    if (!glr_attach(&image, 1, 0, failure))
        return false;
    glBindBuffer(GL_PIXEL_PACK_BUFFER, buffer);
    glPixelStorei(GL_PACK_ROW_LENGTH, to.row_pixels);
    glReadPixels(0, 0, to.layout.width, to.layout.height, pixel_format(to.layout), to.layout.type,
                 to.data);
    glBindBuffer(GL_PIXEL_PACK_BUFFER, 0);
    return glr_check(failure, "reading the result");
}

bool glr_read_image(GLuint image, const GlrPixels *pixels, GlrFailure *failure) {
    return read_pixels(image, *pixels, 0, failure);
}

bool glr_copy_image(GLuint image, GlrLayout layout, GLuint buffer, size_t offset,
                    GlrFailure *failure) {
    if (!glIsBuffer(buffer)) /* GL would take the offset for an address */
        return glr_fail(failure, GLR_FAILED, "there is no buffer %u", buffer);
    /* Mesa 22.3's own check lets a copy that is wider than the image write past the buffer. */
    GLint64 size = 0;
    glBindBuffer(GL_COPY_WRITE_BUFFER, buffer);
    glGetBufferParameteri64v(GL_COPY_WRITE_BUFFER, GL_BUFFER_SIZE, &size);
    const double bytes = (double)pixel_bytes(layout) * layout.width * layout.height;
    if ((double)offset + bytes > (double)size)
        return glr_fail(failure, GLR_FAILED, "the image does not fit in buffer %u", buffer);
    // NOLINTNEXTLINE(performance-no-int-to-ptr): GL takes an offset as a pointer.
    return read_pixels(image, (GlrPixels){(char *)offset, layout, 0}, buffer, failure);
}

bool glr_read_buffer(GLuint buffer, const GlrPixels *pixels, GlrFailure *failure) {
    const GlrLayout layout = pixels->layout;
    const size_t pixel = pixel_bytes(layout);
    const size_t row = pixel * layout.width;
    glBindBuffer(GL_COPY_READ_BUFFER, buffer);
    const char *rows = glMapBufferRange(GL_COPY_READ_BUFFER, 0, (GLsizeiptr)(row * layout.height),
                                        GL_MAP_READ_BIT);
    for (size_t y = 0; rows && y < (size_t)layout.height; y++)
        memcpy(pixels->data + y * pixel * pixels->row_pixels, rows + y * row, row);
    const bool intact = rows && glUnmapBuffer(GL_COPY_READ_BUFFER);
    return glr_check(failure, "reading the result")
           && (intact || glr_fail(failure, GLR_FAILED, "the driver lost the result"));
}
