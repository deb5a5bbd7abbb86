// Transmission through a thin wall, which does not bend light: a reflection's mirror image. It is
// prepared as that reflection is, and has its albedo. The model multiplies by 1 - F.
#pragma once

#include "lobes/microfacet_reflection.h"

FUNCTION real thin_transmission_eval(Options o, Microfacet m, Geometry g) {
    return select(g.transmitted, distribution_term(o, m, g) * visibility_term(o, m, g), 0.0);
}

// From any lobe's sample of the reflection.
FUNCTION LobeSample thin_transmission_sample(LobeSample reflection) {
    reflection.l = flip_z(reflection.l);
    reflection.kind += LOBE_TRANSMISSION;
    return reflection;
}

FUNCTION real thin_transmission_pdf(Options o, Microfacet m, Geometry g) {
    return select(g.transmitted, pdf_reflection(o, m, g), 0.0);
}
