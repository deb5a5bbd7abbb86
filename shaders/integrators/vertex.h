// One vertex of a path: the BSDF toward a light, and along a direction that it draws itself.
// Include a file of models/ first.
#pragma once

#include "integrators/mis.h"
#include "integrators/shading_point.h"

STRUCT(Event) {
    Response response;
    real3 diffuse; // the part of its value that the diffuse lobe reflects
    mask crosses;
};

STRUCT(Vertex) {
    real3 direction;
    Event drawn;
    Event lit;
    Event lit_through; // by way of both sides of a solid that is not traced
};

// An output leaves lobes out only where it `is_first` on its path.
FUNCTION Event event_of(Options o, Settings settings, Bsdf b, View view, ShadingPoint at,
                        Probabilities probabilities, Geometry g, mask is_first) {
    Event e;
    e.response = response(grey(0.0), real(0.0));
    e.diffuse = grey(0.0);
    e.crosses = g.transmitted;
    if (any(is_lit(o, g))) {
        Scattering f = bsdf_eval(o, b, view, g);
        real3 shown = select3(is_first, output_lobes(settings, f), total_scattering(f));
        e.response = response(select3(is_lit(o, g), projected(o, at, g, shown), grey(0.0)),
                              select(is_lit(o, g), bsdf_pdf(o, b, probabilities, g), 0.0));
        e.diffuse = select3(g.reflected, scaled(f.diffuse, g.n_dot_l), grey(0.0));
        if (settings.aov == AOV_SPECULAR) {
            e.diffuse = select3(is_first, grey(0.0), e.diffuse);
        }
    }
    return e;
}

// `bends` is 1 where a solid refracts as shading_point.h has it, and 0 where it is traced.
FUNCTION Vertex vertex_of(Options o, Settings settings, Bsdf b, View view, ShadingPoint at,
                          Probabilities probabilities, real3 light, RandomSample u, mask is_first,
                          int bends) {
    Vertex vertex;
    vertex.direction = to_world(at.frame, bsdf_sample(o, b, view, probabilities, u).l);
    vertex.drawn.response = response(grey(0.0), real(0.0));
    vertex.drawn.diffuse = grey(0.0);
    vertex.drawn.crosses = MASK_FALSE;
    vertex.lit = vertex.drawn;
    vertex.lit_through = vertex.drawn;
    // One copy of the model serves each direction in turn.
    for (int draw = 0; draw < 2 + bends; draw++) {
        Geometry g;
        if (draw == 0 || bends == 0) {
            g = geometry_of(o, at.frame, at.view, draw == 0 ? vertex.direction : light);
        } else {
            g = geometry_toward(o, at, light, draw - 1);
        }
        Event e = event_of(o, settings, b, view, at, probabilities, g, is_first);
        if (draw == 0) {
            vertex.drawn = e;
        } else if (draw == 1) {
            vertex.lit = e;
        } else {
            vertex.lit_through = e;
        }
        LEAVE_IF(draw == 1 + bends);
    }
    return vertex;
}
