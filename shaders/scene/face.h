// Whether two triangles that share a pixel lie on one smooth surface, and can be shaded as one.
#pragma once

STRUCT(Face) {
    real group;
    real3 normal; // of any length
    real3 middle;
};

FUNCTION Face face_through(real group, real3 a, real3 b, real3 c) {
    Face face;
    face.group = group;
    // The factor keeps the squared length of a tiny face's normal far from underflow.
    face.normal = cross(scaled(minus(b, a), real(1e4)), minus(c, a));
    face.middle = scaled(plus(plus(a, b), c), real(1.0 / 3.0));
    return face;
}

// They are of one material, nearly parallel, and within `pixel` of one plane.
FUNCTION mask continues(Face a, Face b, real pixel) {
    real size2 = dot(a.normal, a.normal);
    real alike = dot(a.normal, b.normal);
    real apart = dot(a.normal, minus(b.middle, a.middle));
    return both(both(a.group == b.group, alike > real(0.0)),
                both(alike * alike > SMOOTH_COSINE2 * size2 * dot(b.normal, b.normal),
                     apart * apart < pixel * pixel * size2));
}
