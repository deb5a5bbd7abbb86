// Single scattering through microfacets, by Snell's law. Walter et al. 2007, "Microfacet Models for
// Refraction through Rough Surfaces". f is scaled for importance, so that a lobe that loses nothing
// has an albedo of 1 from either side. The caller multiplies by 1 - F.
#pragma once

#include "lobes/microfacet_reflection.h"

// Indices that differ by less are matched. Light then bends as if by this much, because f must be
// finite, and none is reflected.
#define MIN_CONTRAST 1e-4

// Rises from 0 where the indices match to 1 at a difference of 0.05. It fades the approximations
// that would leave something to see at an index of 1.
FUNCTION real contrast_fade(real ior) { return min(20.0 * abs(ior - 1.0), 1.0); }

// The two media, as the eye finds them.
STRUCT(Media) {
    real eta;   // the far side's index over that of the eye's side
    real ratio; // the higher index over the lower
    mask is_matched;
};

// `ior` is the index below the surface over that above it.
FUNCTION Media media_of(real ior, real cos_v) {
    real inverse = 1.0 / ior;
    Media media;
    media.is_matched = abs(ior - 1.0) < MIN_CONTRAST;
    media.ratio = select(media.is_matched, 1.0, max(ior, inverse));
    media.eta = select(media.is_matched, 1.0 + MIN_CONTRAST, select(cos_v < 0.0, inverse, ior));
    return media;
}

// A low contrast narrows the lobe, which must stay wider than the rounding of a direction.
FUNCTION Microfacet resolvable_microfacet(Microfacet m, real ior) {
    real min_alpha = 1e-6 * max(ior, 1.0) / max(abs(ior - 1.0), MIN_CONTRAST);
    m.alpha_x = max(m.alpha_x, min_alpha);
    m.alpha_y = max(m.alpha_y, min_alpha);
    return m;
}

// The squared cosine beyond a microfacet, which is negative past the critical angle.
FUNCTION real refracted_cosine2(real cosine, real eta) {
    return ((eta - 1.0) * (eta + 1.0) + cosine * cosine) / (eta * eta);
}

// For a view in the upper hemisphere. Zero if no light passes below the surface.
FUNCTION real3 refracted_direction(real3 v, real3 h, real eta) {
    real cosine = dot(v, h);
    real beyond2 = refracted_cosine2(cosine, eta);
    real3 l = minus(scaled(h, cosine / eta - sqrt(max(beyond2, 0.0))), scaled(v, 1.0 / eta));
    return select3(min(min(cosine, beyond2), -l.z) > 0.0, l, grey(0.0));
}

// A pair of directions, at the microfacet that refracts one into the other.
STRUCT(Refraction) {
    Geometry g;
    real l_dot_h;
    real gain; // turns a reflection's f and pdf into the refraction's; 0 if there is no such facet
};

// Walter et al. 2007, eq. 16, 17 and 21.
FUNCTION Refraction refraction_of(Geometry g, real eta) {
    real3 v = real3(g.v.x, g.v.y, g.n_dot_v);
    real3 l = real3(g.l.x, g.l.y, -g.n_dot_l);
    real3 sum = add_scaled(v, l, eta);
    real inverse_length = refined_inversesqrt(max(dot(sum, sum), 1e-12));
    real3 h = scaled(sum, select(eta > 1.0, -inverse_length, inverse_length));
    Refraction r;
    r.g = g;
    r.g.h = real3(h.x, h.y, max(h.z, MIN_COSINE));
    r.g.n_dot_h = r.g.h.z;
    r.g.sin2_h = h.x * h.x + h.y * h.y;
    r.g.v_dot_h = clamp(dot(v, h), MIN_COSINE, 1.0);
    r.l_dot_h = clamp(-dot(l, h), MIN_COSINE, 1.0);
    mask exists = both(g.transmitted, min(min(dot(v, h), -dot(l, h)), h.z) > 0.0);
    r.gain = select(exists, 4.0 * r.g.v_dot_h * r.l_dot_h * square(eta * inverse_length), 0.0);
    return r;
}

// Where multiple scattering is restored, only the more oblique direction is masked. Light that
// crosses the surface again and again then keeps its direction, as it must where the indices match.
FUNCTION real refraction_visibility(Options o, Microfacet m, Geometry g, Media media) {
    real overlapping =
        v_smith_overlapping(g.n_dot_v, g.n_dot_l, projected_area(o, m, g.v, g.n_dot_v),
                            projected_area(o, m, g.l, g.n_dot_l));
    if (o.single_scattering != 0) {
        return select(media.is_matched, overlapping, visibility_term(o, m, g));
    } else {
        return overlapping;
    }
}

// `h` was drawn for the view's image in the upper hemisphere.
FUNCTION LobeSample refraction_sample(Options o, real3 v, real3 h, real eta) {
    real3 l = refracted_direction(upper_hemisphere(v), h, eta);
    LobeSample s;
    s.l = real3(l.x, l.y, from_view_side(o, v.z, l.z));
    s.eta = eta;
    s.kind = real(LOBE_GLOSSY + LOBE_TRANSMISSION);
    return s;
}
