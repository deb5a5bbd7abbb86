#include "gl/program.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "gl/memory.h"

// clang-format off
static const GlrType TYPES[] = {
    {GL_FLOAT, "float", 'f', 1, 1},             {GL_FLOAT_VEC2, "vec2", 'f', 1, 2},
    {GL_FLOAT_VEC3, "vec3", 'f', 1, 3},         {GL_FLOAT_VEC4, "vec4", 'f', 1, 4},
    {GL_INT, "int", 'i', 1, 1},                 {GL_INT_VEC2, "ivec2", 'i', 1, 2},
    {GL_INT_VEC3, "ivec3", 'i', 1, 3},          {GL_INT_VEC4, "ivec4", 'i', 1, 4},
    {GL_UNSIGNED_INT, "uint", 'I', 1, 1},       {GL_UNSIGNED_INT_VEC2, "uvec2", 'I', 1, 2},
    {GL_UNSIGNED_INT_VEC3, "uvec3", 'I', 1, 3}, {GL_UNSIGNED_INT_VEC4, "uvec4", 'I', 1, 4},
    {GL_BOOL, "bool", '?', 1, 1},               {GL_BOOL_VEC2, "bvec2", '?', 1, 2},
    {GL_BOOL_VEC3, "bvec3", '?', 1, 3},         {GL_BOOL_VEC4, "bvec4", '?', 1, 4},
    {GL_FLOAT_MAT2, "mat2", 'f', 2, 2},         {GL_FLOAT_MAT2x3, "mat2x3", 'f', 2, 3},
    {GL_FLOAT_MAT2x4, "mat2x4", 'f', 2, 4},     {GL_FLOAT_MAT3x2, "mat3x2", 'f', 3, 2},
    {GL_FLOAT_MAT3, "mat3", 'f', 3, 3},         {GL_FLOAT_MAT3x4, "mat3x4", 'f', 3, 4},
    {GL_FLOAT_MAT4x2, "mat4x2", 'f', 4, 2},     {GL_FLOAT_MAT4x3, "mat4x3", 'f', 4, 3},
    {GL_FLOAT_MAT4, "mat4", 'f', 4, 4},
    {GL_SAMPLER_2D, "sampler2D", 0, 1, 1},      {GL_SAMPLER_BUFFER, "samplerBuffer", 0, 1, 1},
    {GL_INT_SAMPLER_2D, "isampler2D", 0, 1, 1},
    {GL_SAMPLER_1D, "sampler1D", 0, 1, 1},      {GL_SAMPLER_3D, "sampler3D", 0, 1, 1},
    {GL_SAMPLER_CUBE, "samplerCube", 0, 1, 1},  {GL_SAMPLER_2D_ARRAY, "sampler2DArray", 0, 1, 1},
};
// clang-format on

enum { INDEX_ROOM = 16 }; /* for "[2147483647]" */

const GlrType *glr_find_type(GLenum code) {
    for (size_t i = 0; i < sizeof TYPES / sizeof *TYPES; i++)
        if (TYPES[i].code == code)
            return &TYPES[i];
    return NULL;
}

void glr_set_uniform(GLint location, const GlrType *type, GLsizei length, const void *values) {
    if (type->columns > 1) {
        const PFNGLUNIFORMMATRIX2FVPROC set[3][3] = {
            {glUniformMatrix2fv, glUniformMatrix2x3fv, glUniformMatrix2x4fv},
            {glUniformMatrix3x2fv, glUniformMatrix3fv, glUniformMatrix3x4fv},
            {glUniformMatrix4x2fv, glUniformMatrix4x3fv, glUniformMatrix4fv}};
        set[type->columns - 2][type->rows - 2](location, length, GL_TRUE, values);
    } else if (type->scalar == 'f') {
        const PFNGLUNIFORM1FVPROC set[] = {glUniform1fv, glUniform2fv, glUniform3fv, glUniform4fv};
        set[type->rows - 1](location, length, values);
    } else if (type->scalar == 'I') {
        const PFNGLUNIFORM1UIVPROC set[] = {glUniform1uiv, glUniform2uiv, glUniform3uiv,
                                            glUniform4uiv};
        set[type->rows - 1](location, length, values);
    } else {
        const PFNGLUNIFORM1IVPROC set[] = {glUniform1iv, glUniform2iv, glUniform3iv, glUniform4iv};
        set[type->rows - 1](location, length, values);
    }
}

static void get_element(GLuint program, GLint location, const GlrType *type, uint32_t *by_row) {
    union {
        GLfloat floats[16];
        GLint ints[16];
        GLuint words[16];
    } by_column = {0};
    if (location < 0)
        return;
    if (type->scalar == 'f')
        glGetUniformfv(program, location, by_column.floats);
    else if (type->scalar == 'I')
        glGetUniformuiv(program, location, by_column.words);
    else
        glGetUniformiv(program, location, by_column.ints);
    for (int row = 0; row < type->rows; row++)
        for (int column = 0; column < type->columns; column++)
            *by_row++ = by_column.words[(column * type->rows) + row];
}

/* False if memory ran out. */
static bool describe_uniform(GLuint program, GLuint index, GLint name_size, GlrUniform *uniform) {
    uniform->name = calloc((size_t)name_size + INDEX_ROOM, 1);
    if (!uniform->name)
        return false;
    GLenum code = 0;
    glGetActiveUniform(program, index, name_size, NULL, &uniform->length, &code, uniform->name);
    uniform->location = glGetUniformLocation(program, uniform->name);
    uniform->type = glr_find_type(code);
    if (!uniform->type)
        return true;
    const size_t scalars = (size_t)uniform->type->rows * uniform->type->columns;
    uniform->initial = calloc(scalars * uniform->length, sizeof *uniform->initial);
    if (!uniform->initial)
        return false;
    /* Elements need not have consecutive locations. Counting down leaves the name as it was. */
    char *subscript = uniform->length > 1 ? strrchr(uniform->name, '[') : NULL;
    for (int i = uniform->length - 1; i >= 0; i--) {
        if (subscript)
            (void)snprintf(subscript, INDEX_ROOM, "[%d]", i);
        get_element(program, glGetUniformLocation(program, uniform->name), uniform->type,
                    uniform->initial + (i * scalars));
    }
    return true;
}

static bool describe_uniforms(GlrProgram *program, GlrFailure *failure) {
    GLint count = 0;
    GLint name_size = 0;
    glGetProgramiv(program->id, GL_ACTIVE_UNIFORMS, &count);
    glGetProgramiv(program->id, GL_ACTIVE_UNIFORM_MAX_LENGTH, &name_size);
    program->uniforms = calloc((size_t)count + 1, sizeof *program->uniforms);
    bool ok = program->uniforms != NULL;
    for (; ok && program->uniform_count < count; program->uniform_count++)
        ok = describe_uniform(program->id, program->uniform_count, name_size,
                              &program->uniforms[program->uniform_count]);
    return ok || glr_fail(failure, GLR_FAILED, "out of memory while listing uniforms");
}

static bool attach(GLuint program, GLenum stage, GlrSource source, GlrFailure *failure) {
    const GLuint shader = glCreateShader(stage);
    GLint compiled = GL_FALSE;
    glShaderSource(shader, 1, &source.text, &source.length);
    glCompileShader(shader);
    glGetShaderiv(shader, GL_COMPILE_STATUS, &compiled);
    if (compiled) {
        glAttachShader(program, shader);
    } else {
        glr_fail(failure, GLR_REJECTED, "the driver gave no log");
        glGetShaderInfoLog(shader, sizeof failure->message, NULL, failure->message);
    }
    glDeleteShader(shader); /* takes effect when the program goes */
    return compiled;
}

static bool link_attached(GLuint program, GlrFailure *failure) {
    GLint linked = GL_FALSE;
    glLinkProgram(program);
    glGetProgramiv(program, GL_LINK_STATUS, &linked);
    if (!linked) {
        glr_fail(failure, GLR_REJECTED, "the driver gave no log");
        glGetProgramInfoLog(program, sizeof failure->message, NULL, failure->message);
    }
    return linked;
}

bool glr_link(GlrContext *context, const GlrSource *sources, int count, GlrProgram *program,
              GlrFailure *failure) {
    if (!glr_check_memory(failure, GLR_MIB_TO_WORK, "compiling"))
        return false;
    *program = (GlrProgram){.id = glCreateProgram()};
    bool ok = true;
    for (int i = 0; ok && i < count; i++)
        ok = attach(program->id, i ? GL_FRAGMENT_SHADER : GL_VERTEX_SHADER, sources[i], failure);
    ok = ok && link_attached(program->id, failure) && describe_uniforms(program, failure);
    if (!glr_check(failure, "compiling a shader") || !ok) {
        glDeleteProgram(program->id);
        return false;
    }
    context->programs++;
    return true;
}

void glr_free_uniforms(GlrProgram *program) {
    for (int i = 0; i < program->uniform_count; i++) {
        free(program->uniforms[i].name);
        free(program->uniforms[i].initial);
    }
    free(program->uniforms);
}

void glr_delete_program(GlrContext *context, GLuint program) {
    glUseProgram(0); /* GL keeps a program for as long as it is in use */
    glDeleteProgram(program);
    context->programs -= !glIsProgram(program);
}
