// What integrators ask of a model with no layers and no textures. Include it last. The model itself
// also defines these:
//
//   constant_probabilities  lobe probabilities that are the same at every pixel
//   specular_lobe           its narrowest lobe, or a Microfacet as wide
//   regularize              the Bsdf with no lobe narrower than a pixel or a light
//   lobe_albedos            for prefiltered light, if its class says that it can be prefiltered
//   fresnel_at              for the F output, if its class says that it has such a term
#pragma once

// These three split bsdf_eval for an environment's lamps: the shape of each GLOSSY_ lobe, what
// multiplies its D V where v.h is `cosine`, and the other lobes.
FUNCTION Microfacet glossy_lobe(Options o, Bsdf b, int lobe) { return specular_lobe(o, b); }

FUNCTION real3 facet_weight(Options o, Bsdf b, View view, int lobe, real cosine) {
    return fresnel_at(o, b, cosine);
}

FUNCTION Scattering broad_eval(Options o, Bsdf b, View view, Geometry g) {
    return scattering(bsdf_eval(o, b, view, g).diffuse, grey(0.0));
}

// For eval, sample and pdf. A model with a normal of its own tilts it.
FUNCTION Frame bsdf_frame(Options o, Bsdf b, real3 n, real3 tangent) {
    return shading_frame(o, n, tangent);
}

FUNCTION real3 emission(Options o, Parameters p, View view) { return p.emissive; }

// The tutorials' ambient term: the base colour, whatever the lobes do.
FUNCTION real3 ambient_albedo(Options o, Parameters p, Bsdf b, View view) { return p.base_color; }

FUNCTION Surface surface_of(Options o, Parameters p) { return opaque_surface(real(1.0)); }
FUNCTION Bsdf with_coat_normal(Options o, Bsdf b, real3 normal) { return b; }
FUNCTION Parameters with_min_alpha(Options o, Parameters p, real min_alpha) { return p; }
FUNCTION real least_roughness(Options o, Parameters p) { return real(1.0); }

FUNCTION Parameters at_surface_point(Options o, MaterialSettings settings, Parameters p,
                                     real4 vertex_color) {
    return p;
}
