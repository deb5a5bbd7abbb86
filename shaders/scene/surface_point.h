// What geometry hands to the later stages, for one pixel.
#pragma once

#include "math/common.h"

STRUCT(SurfacePoint) {
    real3 position;
    real3 normal; // unit, on the camera's side
    real3 view;   // unit, toward the camera
    real coverage;
    real normal_derivative; // about how far the normal turns across the pixel, in radians
    real is_curved;         // 1 where a solid refracts as a ball does, 0 where it does as a slab

    // These are set only when the settings call for them.
    real3 tangent;   // unit, along u
    real handedness; // -1 where the texture is mirrored
    real scale;      // of the instance, along the normal
    real3 pixel;     // from the image's centre
};

// A texture coordinate, and its change from this pixel to the next across and down.
STRUCT(TexturePoint) {
    real3 at;
    real3 dx;
    real3 dy;
};

STRUCT(Hit) {
    SurfacePoint surface;
    TexturePoint uv;
    TexturePoint second_uv;
    real4 color;         // of the vertices
    mask has_next_layer; // the pixel is partly covered, and a further layer shows through the rest
};

FUNCTION Hit empty_hit(real3 position, real3 direction) {
    Hit hit;
    hit.surface.position = position;
    hit.surface.view = negate(direction);
    hit.surface.normal = hit.surface.view;
    hit.surface.coverage = real(0.0);
    hit.surface.normal_derivative = real(0.0);
    hit.surface.is_curved = real(0.0);
    hit.surface.tangent = grey(0.0);
    hit.surface.handedness = real(1.0);
    hit.surface.scale = real(1.0);
    hit.surface.pixel = grey(0.0);
    hit.uv.at = grey(0.0);
    hit.uv.dx = grey(0.0);
    hit.uv.dy = grey(0.0);
    hit.second_uv = hit.uv;
    hit.color = real4(1.0, 1.0, 1.0, 1.0);
    hit.has_next_layer = MASK_FALSE;
    return hit;
}
