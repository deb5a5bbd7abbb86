#include "gl/egl.h"

#include <dlfcn.h>
#include <epoxy/gl.h>
#include <stddef.h>

#include "gl/memory.h"

/* libepoxy resolves anything newer than EGL 1.0 against the thread's current display, and aborts
   if that is another library's and lacks the extension or has been terminated. */
static struct {
    PFNEGLBINDAPIPROC bind_api;
    PFNEGLQUERYAPIPROC query_api;
    PFNEGLGETCURRENTCONTEXTPROC get_current_context;
    PFNEGLGETPLATFORMDISPLAYEXTPROC get_platform_display;
    PFNEGLQUERYDEVICESEXTPROC query_devices;
    PFNEGLQUERYDEVICESTRINGEXTPROC query_device_string;
    PFNEGLQUERYDEVICEATTRIBEXTPROC query_device_attribute;
} egl;

static bool listed(const char *extensions, const char *name) {
    return extensions && epoxy_extension_in_string(extensions, name);
}

static bool has_client_extension(const char *name) {
    return listed(eglQueryString(EGL_NO_DISPLAY, EGL_EXTENSIONS), name);
}

static bool fail_in(GlrFailure *failure, const char *call) {
    return glr_fail(failure, GLR_FAILED, "%s failed with EGL error 0x%04X", call,
                    (unsigned)eglGetError());
}

/* libepoxy looks a function up on its first use, and aborts unless the context says that it has
   it. A context that was reset says nothing, and its functions are safe to call. */
static void (*resolve_anyway(const char *name))(void) { return eglGetProcAddress(name); }

/* libepoxy aborts when a library is missing, so they are opened here first, and stay open. */
static bool load_libraries(GlrFailure *failure) {
    void *library = dlopen("libEGL.so.1", RTLD_LAZY);
    if (!library)
        return glr_fail(failure, GLR_FAILED, "libEGL.so.1 did not load (%s)", dlerror());
    if (!dlopen("libOpenGL.so.0", RTLD_LAZY) && !dlopen("libGL.so.1", RTLD_LAZY))
        return glr_fail(failure, GLR_FAILED, "neither libOpenGL.so.0 nor libGL.so.1 loaded (%s)",
                        dlerror());
    egl.bind_api = (PFNEGLBINDAPIPROC)dlsym(library, "eglBindAPI");
    egl.query_api = (PFNEGLQUERYAPIPROC)dlsym(library, "eglQueryAPI");
    egl.get_current_context = (PFNEGLGETCURRENTCONTEXTPROC)dlsym(library, "eglGetCurrentContext");
    if (!egl.bind_api || !egl.query_api || !egl.get_current_context || !epoxy_has_egl())
        return glr_fail(failure, GLR_FAILED, "libEGL.so.1 or libepoxy lacks EGL 1.4");
    epoxy_set_resolver_failure_handler(resolve_anyway);
    egl.get_platform_display =
        (PFNEGLGETPLATFORMDISPLAYEXTPROC)eglGetProcAddress("eglGetPlatformDisplayEXT");
    egl.query_devices = (PFNEGLQUERYDEVICESEXTPROC)eglGetProcAddress("eglQueryDevicesEXT");
    egl.query_device_string =
        (PFNEGLQUERYDEVICESTRINGEXTPROC)eglGetProcAddress("eglQueryDeviceStringEXT");
    egl.query_device_attribute =
        (PFNEGLQUERYDEVICEATTRIBEXTPROC)eglGetProcAddress("eglQueryDeviceAttribEXT");
    return true;
}

static GlrRoute device_route(EGLDeviceEXT device) {
    const char *extensions = egl.query_device_string(device, EGL_EXTENSIONS);
    GlrRoute route = {
        .device = device,
        .software = listed(extensions, "EGL_MESA_device_software"),
        .nvidia = listed(extensions, "EGL_NV_device_cuda"),
        .cuda_index = -1,
    };
    EGLAttrib index = 0;
    if (route.nvidia && egl.query_device_attribute(device, EGL_CUDA_DEVICE_NV, &index))
        route.cuda_index = (int)index;
    return route;
}

bool glr_find_routes(GlrRoute routes[GLR_MAX_ROUTES], int *count, GlrFailure *failure) {
    if (!glr_check_memory(failure, GLR_MIB_TO_START, "starting") || !load_libraries(failure))
        return false;
    EGLDeviceEXT devices[GLR_MAX_ROUTES - 1];
    EGLint found = 0;
    if (!has_client_extension("EGL_EXT_platform_device") || !egl.query_devices
        || !egl.query_device_string || !egl.query_device_attribute
        || !egl.query_devices(GLR_MAX_ROUTES - 1, devices, &found))
        found = 0;
    for (*count = 0; *count < found; ++*count)
        routes[*count] = device_route(devices[*count]);
    /* The default display is never a route: it hangs on an X server that does not answer. */
    if (has_client_extension("EGL_MESA_platform_surfaceless"))
        routes[(*count)++] = (GlrRoute){.cuda_index = -1};
    if (*count == 0 || !egl.get_platform_display)
        return glr_fail(failure, GLR_FAILED,
                        "libEGL.so.1 found no driver with a device or a surfaceless platform");
    return true;
}

/* Displays are shared by the whole process, so none is ever terminated. Reference tracking keeps
   this one alive when another library terminates its own; in Mesa, so does an empty list. */
static EGLDisplay get_display(const GlrRoute *route) {
    static const EGLint tracked[] = {EGL_TRACK_REFERENCES_KHR, EGL_TRUE, EGL_NONE};
    static const EGLint empty[] = {EGL_NONE};
    const EGLenum platform =
        route->device ? EGL_PLATFORM_DEVICE_EXT : EGL_PLATFORM_SURFACELESS_MESA;
    EGLDisplay display = EGL_NO_DISPLAY;
    if (has_client_extension("EGL_KHR_display_reference"))
        display = egl.get_platform_display(platform, route->device, tracked);
    return display ? display : egl.get_platform_display(platform, route->device, empty);
}

bool glr_create_context(const GlrRoute *route, GlrBinding *created, GlrFailure *failure) {
    // clang-format off
    static const EGLint config_attributes[] = {
        EGL_SURFACE_TYPE, EGL_PBUFFER_BIT,
        EGL_RENDERABLE_TYPE, EGL_OPENGL_BIT,
        EGL_NONE};
    static const EGLint context_attributes[] = {
        EGL_CONTEXT_OPENGL_RESET_NOTIFICATION_STRATEGY, EGL_LOSE_CONTEXT_ON_RESET,
        EGL_CONTEXT_MAJOR_VERSION, 3,
        EGL_CONTEXT_MINOR_VERSION, 3,
        EGL_CONTEXT_OPENGL_PROFILE_MASK, EGL_CONTEXT_OPENGL_CORE_PROFILE_BIT,
        EGL_NONE};
    // clang-format on
    *created = (GlrBinding){.display = get_display(route)};
    if (!created->display)
        return fail_in(failure, "eglGetPlatformDisplayEXT");
    if (!eglInitialize(created->display, NULL, NULL))
        return fail_in(failure, "eglInitialize");
    EGLConfig config = NULL;
    EGLint configs = 0;
    if (!eglChooseConfig(created->display, config_attributes, &config, 1, &configs) || !configs)
        return glr_fail(failure, GLR_FAILED, "the driver offers no desktop OpenGL");

    const EGLenum previous_api = egl.query_api();
    /* Unless it is asked to report a reset, a driver aborts or drops the work in silence. One that
       cannot report them refuses the first pair of attributes. */
    if (egl.bind_api(EGL_OPENGL_API))
        for (int first = 0; first <= 2 && !created->context; first += 2)
            created->context = eglCreateContext(created->display, config, EGL_NO_CONTEXT,
                                                context_attributes + first);
    const bool ok = created->context || fail_in(failure, "eglCreateContext for OpenGL 3.3 core");
    egl.bind_api(previous_api);
    return ok;
}

GlrBinding glr_current_binding(void) {
    EGLContext context = egl.get_current_context();
    if (!context)
        return (GlrBinding){0};
    return (GlrBinding){eglGetCurrentDisplay(), context, eglGetCurrentSurface(EGL_DRAW),
                        eglGetCurrentSurface(EGL_READ)};
}

bool glr_make_current(const GlrBinding *binding, GlrFailure *failure) {
    if (eglMakeCurrent(binding->display, binding->draw, binding->read, binding->context))
        return true;
    const EGLint error = eglGetError();
    if (error == EGL_CONTEXT_LOST)
        return glr_fail_by_reset(failure);
    if (error == EGL_BAD_ACCESS)
        return glr_fail(failure, GLR_FAILED,
                        "eglMakeCurrent failed with EGL_BAD_ACCESS; if this thread has a GLX "
                        "context current, release it or call from another thread");
    return glr_fail(failure, GLR_LOST, "eglMakeCurrent failed with EGL error 0x%04X",
                    (unsigned)error);
}

void glr_restore_binding(const GlrBinding *ours, const GlrBinding *previous) {
    /* Ours is released even if the previous one has died, or no other thread could bind it. */
    if (!previous->context
        || !eglMakeCurrent(previous->display, previous->draw, previous->read, previous->context))
        eglMakeCurrent(ours->display, EGL_NO_SURFACE, EGL_NO_SURFACE, EGL_NO_CONTEXT);
}
