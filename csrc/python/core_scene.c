#include "python/core_scene.h"

bool core_require(bool condition) {
    if (!condition) {
        PyErr_SetString(PyExc_ValueError, "an array does not have the layout that C expects");
    }
    return condition;
}

bool core_holds_rows(PyObject *object, int type, int axes) {
    PyArrayObject *array = (PyArrayObject *)object;
    return PyArray_Check(object) && PyArray_TYPE(array) == type && PyArray_ISCARRAY_RO(array)
           && PyArray_NDIM(array) == axes && PyArray_DIM(array, axes - 1) == 4;
}

static bool is_tuple(PyObject *object, Py_ssize_t least, Py_ssize_t most) {
    return core_require(PyTuple_Check(object) && PyTuple_Size(object) >= least
                        && PyTuple_Size(object) <= most);
}

static bool read_texture(PyObject *bound, int fields, BoundTexture *texture) {
    const TextureSettings *settings = &texture->settings;
    Table sampler = {0};
    bool ok = is_tuple(bound, TEXTURE_SIZE, TEXTURE_SIZE)
              && core_read_codes(PyTuple_GetItem(bound, TEXTURE_SETTINGS), &texture->settings,
                                 sizeof *settings)
              && core_read_table(PyTuple_GetItem(bound, TEXTURE_SAMPLER), &sampler)
              && core_read_table(PyTuple_GetItem(bound, TEXTURE_TABLE), &texture->table)
              && core_require(sampler.count == SAMPLER_ROWS && settings->field >= 0
                              && settings->field < fields && settings->content >= 0
                              && settings->content <= CONTENT_COVARIANCES);
    texture->sampler = sampler.rows;
    return ok;
}

static bool read_textures(PyObject *textures, MaterialBinding *binding) {
    if (!is_tuple(textures, 0, MAX_PARAMETERS)) {
        return false;
    }
    binding->texture_count = (int)PyTuple_Size(textures);
    binding->textures = PyMem_Calloc((size_t)binding->texture_count, sizeof(BoundTexture));
    bool ok = binding->textures != NULL || PyErr_NoMemory();
    for (int k = 0; ok && k < binding->texture_count; k++) {
        ok = read_texture(PyTuple_GetItem(textures, k), binding->fields, &binding->textures[k]);
    }
    return ok;
}

static bool read_binding(PyObject *tuple, Scene *scene, MaterialBinding *binding) {
    if (!is_tuple(tuple, BINDING_SIZE, BINDING_SIZE)) {
        return false;
    }
    PyObject *kernel = PyTuple_GetItem(tuple, BINDING_KERNEL);
    PyObject *rows = PyTuple_GetItem(tuple, BINDING_PARAMETERS);
    int model = core_read_kernel(kernel, &binding->first.options);
    if (model < 0 || !core_require(core_holds_rows(rows, NPY_FLOAT, 3))) {
        return false;
    }
    const InstructionSet *set = instruction_set_in_use();
    binding->image_kernels = set->image;
    binding->model_kernels = set->models[model][0];
    binding->scatter_kernels = set->scatter[model];
    binding->fields = model_parameters[model].count;
    binding->materials = (int)PyArray_DIM((PyArrayObject *)rows, 0);
    binding->first.parameters = PyArray_DATA((PyArrayObject *)rows);
    scene->callback = core_kernel_callable(kernel);
    return core_require(PyArray_DIM((PyArrayObject *)rows, 1) == binding->fields
                        && (scene->callback == NULL || scene->binding_count == 1))
           && core_read_codes(PyTuple_GetItem(tuple, BINDING_SETTINGS),
                              &binding->first.settings.material, sizeof(MaterialSettings))
           && read_textures(PyTuple_GetItem(tuple, BINDING_TEXTURES), binding);
}

bool core_read_tables(PyObject *tuple, Table *const *tables, Py_ssize_t count) {
    bool ok = is_tuple(tuple, count, count);
    for (Py_ssize_t k = 0; ok && k < count; k++) {
        ok = core_read_table(PyTuple_GetItem(tuple, k), tables[k]);
    }
    return ok;
}

// What all the materials share.
static bool read_frame(PyObject *flat, RenderParameters *frame) {
#define ADDRESS(name) &frame->name,
    Table *environment[] = {ENVIRONMENT_TABLES(ADDRESS)};
    Table *mesh[] = {MESH_TABLES(ADDRESS)};
    const Settings *s = &frame->settings;
    Table constants = {0};
    bool ok =
        core_read_codes(PyTuple_GetItem(flat, SCENE_SETTINGS), &frame->settings,
                        offsetof(Settings, material))
        && core_read_table(PyTuple_GetItem(flat, SCENE_CONSTANTS), &constants)
        && core_require(s->lights >= 0 && s->pairs >= 0 && s->suns >= 0
                        && constants.count == LIGHT_ROW + (ptrdiff_t)s->lights * LIGHT_ROWS)
        && core_read_tables(PyTuple_GetItem(flat, SCENE_ENVIRONMENT), environment,
                            sizeof environment / sizeof *environment)
        && core_read_tables(PyTuple_GetItem(flat, SCENE_MESH), mesh, sizeof mesh / sizeof *mesh);
    frame->scene = constants.rows;
    return ok;
}

bool core_read_scene(PyObject *flat, Scene *scene) {
    *scene = (Scene){0};
    RenderParameters frame = {0};
    if (!is_tuple(flat, SCENE_SIZE, SCENE_SIZE) || !read_frame(flat, &frame)) {
        return false;
    }
    PyObject *bindings = PyTuple_GetItem(flat, SCENE_BINDINGS);
    PyArrayObject *outline = (PyArrayObject *)PyTuple_GetItem(flat, SCENE_OUTLINE);
    if (!is_tuple(bindings, 1, 1 << 24)
        || !core_require(PyArray_Check((PyObject *)outline) && PyArray_TYPE(outline) == NPY_FLOAT
                         && PyArray_ISCARRAY_RO(outline)
                         && PyArray_SIZE(outline) == 2L * OUTLINE_SIDES)) {
        return false;
    }
    scene->outline = PyArray_DATA(outline);
    scene->bindings = PyMem_Calloc((size_t)PyTuple_Size(bindings), sizeof *scene->bindings);
    bool ok = scene->bindings != NULL || PyErr_NoMemory();
    scene->binding_count = scene->bindings ? (int)PyTuple_Size(bindings) : 0;
    for (int k = 0; ok && k < scene->binding_count; k++) {
        scene->bindings[k].first = frame;
        ok = read_binding(PyTuple_GetItem(bindings, k), scene, &scene->bindings[k]);
    }
    return ok;
}

void core_release_scene(Scene *scene) {
    for (int k = 0; k < scene->binding_count; k++) {
        PyMem_Free(scene->bindings[k].textures);
    }
    PyMem_Free(scene->bindings);
}

bool core_finish_shading(Job *job, Scene *scene) {
    Options *options = &scene->bindings->first.options;
    return scene->callback ? core_finish_with_callback(job, options, sizeof(float), scene->callback)
                           : core_finish(job);
}
