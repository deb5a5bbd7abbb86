// Composites the layers of a built-in shape from front to back. A backend first defines the types
// and the two stages: for one pixel on GL, and for a run of pixels on the CPU.
#pragma once

FUNCTION Pixels composite_layers(Settings settings, Rays rays, Pixels pixels) {
    int layer = 0;
    int layers = 1;
    do {
        Hits hits = trace_layer(rays, layer);
        layers += hits.has_next_layer ? 1 : 0;
        pixels = shade_layer(rays, hits, layer, pixels);
    } while (settings.shape == SHAPE_TORUS && ++layer < layers);
    return pixels;
}
