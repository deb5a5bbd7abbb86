#include "gl/draw.h"

#include "gl/memory.h"
#include "gl/storage.h"

static void activate_unit(GLint location, int unit) {
    glActiveTexture(GL_TEXTURE0 + unit);
    glUniform1i(location, unit);
}

static bool bind_inputs(GlrStaging *staging, const GlrDraw *draw, GlrFailure *failure) {
    glUseProgram(draw->program);
    glUniform1i(draw->width_location, draw->viewport.width);
    for (const GlrValue *value = draw->values; value < draw->values + draw->value_count; value++)
        glr_set_uniform(value->location, value->type, value->length, value->values);
    for (int i = 0; i < draw->stream_count; i++) {
        activate_unit(draw->streams[i].location, i);
        glr_stage(&staging[i], &draw->streams[i]);
    }
    for (int i = 0; i < draw->sampler_count; i++) {
        activate_unit(draw->samplers[i].location, draw->stream_count + i);
        glBindTexture(draw->samplers[i].target, draw->samplers[i].texture);
    }
    return glr_check(failure, "uploading the inputs");
}

static void clear_targets(const GlrDraw *draw) {
    static const GLint no_index[4] = {-1, -1, -1, -1};
    static const GLfloat zero[4] = {0};
    glDisable(GL_SCISSOR_TEST);
    for (int i = 0; i < draw->target_count; i++) {
        if (draw->cleared[i] == GL_INT)
            glClearBufferiv(GL_COLOR, i, no_index);
        else if (draw->cleared[i])
            glClearBufferfv(GL_COLOR, i, zero);
    }
    if (draw->clears_depth)
        glClear(GL_DEPTH_BUFFER_BIT);
}

static void set_state(const GlrDraw *draw) {
    const GlrRectangle view = draw->viewport;
    const GlrRectangle part = draw->scissor;
    glViewport(view.x, view.y, view.width, view.height);
    glScissor(part.x, part.y, part.width, part.height);
    (part.width < view.width || part.height < view.height ? glEnable : glDisable)(GL_SCISSOR_TEST);
    (draw->depth ? glEnable : glDisable)(GL_DEPTH_TEST);
    (draw->adds ? glEnable : glDisable)(GL_BLEND);
    (draw->points ? glEnable : glDisable)(GL_PROGRAM_POINT_SIZE);
    glBlendFunc(GL_ONE, GL_ONE);
    glFrontFace(draw->depth ? GL_CW : GL_CCW);
}

static bool submit(const GlrDraw *draw, GLuint *any_kept, GlrFailure *failure) {
    const int corners = draw->points ? 1 : 3;
    GLuint query = 0;
    clear_targets(draw);
    set_state(draw);
    if (draw->counts) {
        glGenQueries(1, &query);
        glBeginQuery(GL_ANY_SAMPLES_PASSED, query);
    }
    for (const GlrRun *run = draw->runs; run < draw->runs + draw->run_count; run++) {
        (run->double_sided ? glDisable : glEnable)(GL_CULL_FACE);
        glDrawArrays(draw->points ? GL_POINTS : GL_TRIANGLES, corners * run->first,
                     corners * run->count);
    }
    if (draw->counts) {
        glEndQuery(GL_ANY_SAMPLES_PASSED);
        glGetQueryObjectuiv(query, GL_QUERY_RESULT, any_kept);
        glDeleteQueries(1, &query);
    }
    return glr_check(failure, "drawing");
}

bool glr_draw(GlrContext *context, const GlrDraw *draw, GLuint *any_kept, GlrFailure *failure) {
    GlrStaging *staging = context->staging[draw->stream_set != 0];
    const bool ok = glr_attach(draw->targets, draw->target_count, draw->depth, failure)
                    && bind_inputs(staging, draw, failure)
                    && glr_check_memory(failure, GLR_MIB_TO_WORK, "drawing")
                    && submit(draw, any_kept, failure);
    for (int i = 0; i < draw->stream_count; i++)
        glr_staging_finish(&staging[i], ok);
    return ok;
}

/* A fence whose place in the ring has been taken waits for that later one, which implies it. */
bool glr_fence(GlrContext *context, uint64_t *fence, GlrFailure *failure) {
    *fence = context->fence_count++;
    GLsync *place = &context->fences[*fence % GLR_FENCES];
    glDeleteSync(*place);
    *place = glFenceSync(GL_SYNC_GPU_COMMANDS_COMPLETE, 0);
    glFlush();
    return glr_check(failure, "submitting the work");
}

bool glr_wait(GlrContext *context, uint64_t fence, uint64_t timeout, int *finished,
              GlrFailure *failure) {
    const GLenum status = glClientWaitSync(context->fences[fence % GLR_FENCES], 0, timeout);
    *finished = status != GL_TIMEOUT_EXPIRED;
    return glr_check(failure, "waiting for the device");
}
