/* Compiling programs, and reading and setting their uniforms. All need an entered context. */
#ifndef PBR_GL_PROGRAM_H
#define PBR_GL_PROGRAM_H

#include "gl/context.h"

typedef struct {
    const char *text;
    GLint length;
} GlrSource;

typedef struct {
    GLenum code;
    const char *name;
    char scalar; /* 'f' float, 'i' int, 'I' uint, '?' bool, or 0 for a sampler; 4 bytes each */
    int columns, rows;
} GlrType;

typedef struct {
    char *name;          /* an array's ends in "[0]" */
    const GlrType *type; /* NULL for one that is not listed in program.c */
    GLint location;      /* -1 for a member of a block */
    GLint length;
    uint32_t *initial; /* the value after linking; matrices row by row */
} GlrUniform;

typedef struct {
    GLuint id;
    int uniform_count;
    GlrUniform *uniforms;
} GlrProgram;

/* The first source is the vertex shader and the others are fragment shaders.
   Whatever the result, the caller ends with glr_free_uniforms. */
bool glr_link(GlrContext *context, const GlrSource *sources, int count, GlrProgram *program,
              GlrFailure *failure);
void glr_free_uniforms(GlrProgram *program);
void glr_delete_program(GlrContext *context, GLuint program);

/* NULL for a type that cannot be set. */
const GlrType *glr_find_type(GLenum code);

/* Sets `length` elements of a uniform of the program in use; matrices row by row. */
void glr_set_uniform(GLint location, const GlrType *type, GLsizei length, const void *values);

#endif
