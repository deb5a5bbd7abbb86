#include "gl/stream.h"

/* The most that one stream keeps between draws: 1 Mi items of four channels. */
static const size_t KEPT_BYTES = (size_t)16 << 20;

/* llvmpipe reads a buffer texture faster than a 2D texture or a storage buffer. */
void glr_stage(GlrStaging *staging, const GlrStream *stream) {
    const size_t bytes = stream->count * stream->channels * sizeof(float);
    if (!staging->buffer) {
        glGenBuffers(1, &staging->buffer);
        glGenTextures(1, &staging->texture);
    }
    glBindBuffer(GL_TEXTURE_BUFFER, staging->buffer);
    if (bytes > staging->capacity) {
        glBufferData(GL_TEXTURE_BUFFER, (GLsizeiptr)bytes, stream->items, GL_STREAM_DRAW);
        staging->capacity = bytes;
    } else if (bytes) {
        glBufferSubData(GL_TEXTURE_BUFFER, 0, (GLsizeiptr)bytes, stream->items);
    }
    glBindTexture(GL_TEXTURE_BUFFER, staging->texture);
    glTexBuffer(GL_TEXTURE_BUFFER, glr_float_format(stream->channels), staging->buffer);
}

void glr_staging_finish(GlrStaging *staging, bool succeeded) {
    if (succeeded && staging->capacity <= KEPT_BYTES)
        return;
    glDeleteTextures(1, &staging->texture);
    glDeleteBuffers(1, &staging->buffer);
    *staging = (GlrStaging){0};
}
