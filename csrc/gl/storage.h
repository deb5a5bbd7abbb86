/* Images and buffers on the device, and copies from them. All need an entered context. */
#ifndef PBR_GL_STORAGE_H
#define PBR_GL_STORAGE_H

#include "gl/context.h"

typedef struct {
    int width, height, channels;
    GLenum type; /* GL_FLOAT, GL_UNSIGNED_BYTE, GL_INT, or one channel of GL_DEPTH_COMPONENT32F */
} GlrLayout;

/* Memory of the caller's. */
typedef struct {
    char *data;
    GlrLayout layout;
    int row_pixels; /* from the start of one row to the start of the next */
} GlrPixels;

/* A texture, and its buffer if it is a buffer texture. */
typedef struct {
    GLuint texture, buffer;
} GlrStorage;

bool glr_create_image(const GlrContext *context, GlrLayout layout, GlrStorage *image,
                      GlrFailure *failure);

/* Shaders read it as float32 texels of 1 to 4 channels. With `data` null, the device is to fill it.
 */
bool glr_create_buffer(const void *data, size_t bytes, int channels, GlrStorage *buffer,
                       GlrFailure *failure);

/* Later draws read the same bytes as texels of so many channels. */
void glr_set_channels(GlrStorage buffer, int channels);

void glr_delete_storage(GlrStorage storage);

/* Makes these the framebuffer's only attachments. A texture of 0 leaves its place empty. */
bool glr_attach(const GLuint *colors, int count, GLuint depth, GlrFailure *failure);

/* Waits for the image to be drawn. */
bool glr_read_image(GLuint image, const GlrPixels *pixels, GlrFailure *failure);

/* Starts to copy the image's rows, without gaps, to `offset` bytes into the buffer. */
bool glr_copy_image(GLuint image, GlrLayout layout, GLuint buffer, size_t offset,
                    GlrFailure *failure);

/* Waits for such a copy. */
bool glr_read_buffer(GLuint buffer, const GlrPixels *pixels, GlrFailure *failure);

#endif
