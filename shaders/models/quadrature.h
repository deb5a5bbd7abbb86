// What integrators/albedo.h asks of a model that only reflects, and whose lobes one quadrature
// serves. Include it after the model's own functions.
#pragma once

FUNCTION int quadrature_count(Options o) { return 1; }

FUNCTION Microfacet quadrature_lobe(Options o, Bsdf b, int part) { return specular_lobe(o, b); }

FUNCTION real3 quadrature_eval(Options o, Bsdf b, View view, Geometry g, int part) {
    return total_scattering(bsdf_eval(o, b, view, g));
}

// The albedo of any lobes that refract, which quadrature_eval leaves out, is the mean of this.
FUNCTION real3 facet_albedo(Options o, Bsdf b, View view, RandomSample u) { return grey(0.0); }
