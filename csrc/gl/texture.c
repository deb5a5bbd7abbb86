#include "gl/texture.h"

static void upload(GLenum target, int index, GlrLevel level) {
    if (target == GL_TEXTURE_1D) {
        glTexImage1D(target, index, GL_RGBA32F, level.width, 0, GL_RGBA, GL_FLOAT, level.texels);
    } else if (target == GL_TEXTURE_3D || target == GL_TEXTURE_2D_ARRAY) {
        glTexImage3D(target, index, GL_RGBA32F, level.width, level.height, level.depth, 0, GL_RGBA,
                     GL_FLOAT, level.texels);
    } else {
        const size_t face_floats = (size_t)4 * level.width * level.height;
        for (int face = 0; face < level.depth; face++)
            glTexImage2D(target == GL_TEXTURE_CUBE_MAP ? GL_TEXTURE_CUBE_MAP_POSITIVE_X + face
                                                       : target,
                         index, GL_RGBA32F, level.width, level.height, 0, GL_RGBA, GL_FLOAT,
                         level.texels + (face * face_floats));
    }
}

bool glr_create_texture(const GlrTexture *texture, GlrStorage *made, GlrFailure *failure) {
    const GLenum target = texture->target;
    *made = (GlrStorage){0};
    glEnable(GL_TEXTURE_CUBE_MAP_SEAMLESS);
    glGenTextures(1, &made->texture);
    glBindTexture(target, made->texture);
    for (int i = 0; i < texture->level_count; i++)
        upload(target, i, texture->levels[i]);
    if (texture->generates_mipmaps)
        glGenerateMipmap(target);
    else
        glTexParameteri(target, GL_TEXTURE_MAX_LEVEL, texture->level_count - 1);
    const GLint within = texture->linear ? GL_LINEAR : GL_NEAREST;
    const GLint across = texture->linear ? GL_LINEAR_MIPMAP_LINEAR : GL_NEAREST_MIPMAP_NEAREST;
    const bool has_levels = texture->generates_mipmaps || texture->level_count > 1;
    glTexParameteri(target, GL_TEXTURE_MAG_FILTER, within);
    glTexParameteri(target, GL_TEXTURE_MIN_FILTER, has_levels ? across : within);
    glTexParameteri(target, GL_TEXTURE_WRAP_S, (GLint)texture->wrap_s);
    glTexParameteri(target, GL_TEXTURE_WRAP_T, (GLint)texture->wrap_t);
    glTexParameteri(target, GL_TEXTURE_WRAP_R, (GLint)texture->wrap_t);
    if (glr_check(failure, "uploading a texture"))
        return true;
    glr_delete_storage(*made);
    return false;
}
