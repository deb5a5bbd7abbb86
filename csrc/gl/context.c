#include "gl/context.h"

#include <stdio.h>

#include "gl/memory.h"

/* After another library's eglTerminate, a new context of theirs can get the handle that ours had.
   This value, kept in a piece of state that nothing here uses, tells the two apart. */
enum { SIGNATURE = 0x70627270 };

static void copy_string(char *destination, GLenum name) {
    const char *text = (const char *)glGetString(name);
    (void)snprintf(destination, GLR_NAME_SIZE, "%s", text ? text : "");
}

static GLint get_integer(GLenum name) {
    GLint value = 0;
    glGetIntegerv(name, &value);
    return value;
}

/* GL leaves this format optional. Reading three channels from it is a plain copy. */
static bool can_render_rgb32f(void) {
    GLuint texture = 0;
    glGenTextures(1, &texture);
    glBindTexture(GL_TEXTURE_2D, texture);
    glTexImage2D(GL_TEXTURE_2D, 0, GL_RGB32F, 1, 1, 0, GL_RGB, GL_FLOAT, NULL);
    glFramebufferTexture2D(GL_FRAMEBUFFER, GL_COLOR_ATTACHMENT0, GL_TEXTURE_2D, texture, 0);
    const bool complete = glCheckFramebufferStatus(GL_FRAMEBUFFER) == GL_FRAMEBUFFER_COMPLETE;
    glDeleteTextures(1, &texture);
    return complete;
}

static PFNGLGETGRAPHICSRESETSTATUSPROC find_reset_status(void) {
    const char *name = NULL;
    if (epoxy_gl_version() >= 45 || epoxy_has_gl_extension("GL_KHR_robustness"))
        name = "glGetGraphicsResetStatus";
    else if (epoxy_has_gl_extension("GL_ARB_robustness"))
        name = "glGetGraphicsResetStatusARB";
    return name ? (PFNGLGETGRAPHICSRESETSTATUSPROC)eglGetProcAddress(name) : NULL;
}

static bool set_up(GlrContext *context, GlrFailure *failure) {
    copy_string(context->renderer, GL_RENDERER);
    copy_string(context->vendor, GL_VENDOR);
    copy_string(context->version, GL_VERSION);
    if (!epoxy_is_desktop_gl() || epoxy_gl_version() < 33)
        return glr_fail(failure, GLR_FAILED, "OpenGL 3.3 is needed, and the driver has \"%s\"",
                        context->version);
    if (!epoxy_has_gl_extension("GL_ARB_texture_buffer_object_rgb32") && epoxy_gl_version() < 40)
        return glr_fail(failure, GLR_FAILED, "the driver lacks ARB_texture_buffer_object_rgb32");
    context->get_reset_status = find_reset_status();
    GLint viewport[2] = {0, 0};
    glGetIntegerv(GL_MAX_VIEWPORT_DIMS, viewport);
    context->max_size = get_integer(GL_MAX_TEXTURE_SIZE);
    for (int axis = 0; axis < 2; axis++)
        if (viewport[axis] < context->max_size)
            context->max_size = viewport[axis];
    context->max_texels = get_integer(GL_MAX_TEXTURE_BUFFER_SIZE);
    context->max_samplers = get_integer(GL_MAX_TEXTURE_IMAGE_UNITS);

    GLuint vertex_array = 0;
    GLuint framebuffer = 0;
    glGenVertexArrays(1, &vertex_array);
    glBindVertexArray(vertex_array);
    glGenFramebuffers(1, &framebuffer);
    glBindFramebuffer(GL_FRAMEBUFFER, framebuffer);
    glPixelStorei(GL_PACK_ALIGNMENT, 1);
    glDisable(GL_DITHER);
    glPrimitiveRestartIndex(SIGNATURE);
    context->renders_rgb32f = can_render_rgb32f();
    return glr_check(failure, "setting up the context");
}

bool glr_open(GlrContext *context, GlrRoute *route, GlrFailure *failure) {
    *context = (GlrContext){.previous = glr_current_binding()};
    if (!glr_check_memory(failure, GLR_MIB_TO_START, "starting")
        || !(route->started || glr_check_room_for_threads(failure))
        || !glr_create_context(route, &context->binding, failure))
        return false;
    route->started = true;
    bool ok = glr_make_current(&context->binding, failure);
    if (ok) {
        ok = set_up(context, failure);
        ok = glr_leave(context, failure) && ok;
    }
    if (!ok)
        eglDestroyContext(context->binding.display, context->binding.context);
    return ok;
}

void glr_close(GlrContext *context) {
    GlrFailure ignored;
    const bool entered = glr_enter(context, &ignored);
    if (entered)
        (void)glr_leave(context, &ignored);
    if (context->binding.context && (entered || context->was_reset))
        eglDestroyContext(context->binding.display, context->binding.context);
    context->binding.context = EGL_NO_CONTEXT;
}

bool glr_enter(GlrContext *context, GlrFailure *failure) {
    if (context->was_reset)
        return glr_fail_by_reset(failure);
    if (!context->binding.context)
        return glr_fail(failure, GLR_LOST, "the GL context is closed");
    if (context->entered)
        return glr_fail(failure, GLR_FAILED, "a signal handler cannot use GL during a draw");
    context->previous = glr_current_binding();
    if (!glr_make_current(&context->binding, failure)) {
        context->was_reset = failure->kind == GLR_RESET;
        return false;
    }
    context->entered = true;
    if (get_integer(GL_PRIMITIVE_RESTART_INDEX) == SIGNATURE)
        return true;
    return glr_leave(context, failure)
           && glr_fail(failure, GLR_LOST, "the GL context was destroyed");
}

bool glr_leave(GlrContext *context, GlrFailure *failure) {
    context->was_reset = context->get_reset_status && context->get_reset_status() != GL_NO_ERROR;
    context->entered = false;
    glr_restore_binding(&context->binding, &context->previous);
    return !context->was_reset || glr_fail_by_reset(failure);
}
