// Runs a model's method, a conversion or the shading of points on the CPU.
#include "python/core_call.h"
#include "python/core_scene.h"

static bool run(Call *call, MapKernel kernel, int lanes, ptrdiff_t cost) {
    Map *map = &call->map;
    map->kernel = kernel;
    map->lanes = lanes;
    // A call into Python has to be worth more.
    map->task_items = (ptrdiff_t)(call->callable ? 8 : 1) * TASK_EVALUATIONS / cost;
    if (!map_prepare(map)) {
        PyErr_NoMemory();
        return false;
    }
    bool finished = false;
    if (call->callable) {
        finished =
            core_finish_with_callback(&map->job, &map->block.options, map->size, call->callable);
    } else {
        // One task is over in microseconds, and getting the GIL back could take milliseconds.
        finished = map->job.tasks <= 1 ? job_advance(&map->job) : core_finish(&map->job);
    }
    map_release(map);
    return finished;
}

static PyObject *close_call(Call *call, bool done) {
    PyObject *result = done ? call_result(call) : NULL;
    call_release(call);
    return result;
}

PyObject *core_run(PyObject *Py_UNUSED(module), PyObject *const *args, Py_ssize_t count) {
    Call call;
    if (!call_open(&call, args, count, false)) {
        return close_call(&call, false);
    }
    const ModelKernels *kernels = instruction_set_in_use()->models[call.model][call.map.size == 8];
    MapKernel kernel = kernels->operations[call.operation - operations];
    return close_call(&call, run(&call, kernel, kernels->lanes, call.operation->cost));
}

static PyObject *shade_points(const Scene *scene, PyObject *const *args) {
    Call call;
    const RenderParameters *render = &scene->bindings->first;
    if (!call_open_operation(&call, &shade_operation, args, true)) {
        return close_call(&call, false);
    }
    const ModelKernels *kernels = scene->bindings->model_kernels;
    ptrdiff_t cost = shade_operation.cost * pixel_cost(&render->settings);
    call.map.block.render = render;
    bool is_its_model = core_require(kernels == instruction_set_in_use()->models[call.model][0]);
    return close_call(&call,
                      is_its_model && run(&call, kernels->shade_points, kernels->lanes, cost));
}

PyObject *core_shade(PyObject *Py_UNUSED(module), PyObject *const *args, Py_ssize_t count) {
    if (count != 4) {
        PyErr_SetString(PyExc_TypeError, "expected (scene, kernel, inputs, out)");
        return NULL;
    }
    Scene scene;
    PyObject *result = core_read_scene(args[0], &scene) ? shade_points(&scene, args + 1) : NULL;
    core_release_scene(&scene);
    return result;
}

PyObject *core_convert(PyObject *Py_UNUSED(module), PyObject *const *args, Py_ssize_t count) {
    Call call;
    if (!call_open_conversion(&call, args, count)) {
        return close_call(&call, false);
    }
    const ConversionKernels *kernels = instruction_set_in_use()->conversions[call.map.size == 8];
    MapKernel kernel = kernels->conversions[call.operation - conversions];
    return close_call(&call, run(&call, kernel, kernels->lanes, call.operation->cost));
}
