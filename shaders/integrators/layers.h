// Composites the layers of a built-in shape from front to back. A backend first defines the types
// and the two stages: for one pixel on GL, and for a run of pixels on the CPU.
#pragma once

// The count varies by pixel, so that a driver does not unroll the loop and run both layers.
FUNCTION Pixels composite_layers(Settings settings, Rays rays, Pixels pixels) {
    int layers = 1;
    for (int layer = 0; layer < (settings.shape == SHAPE_TORUS ? layers : 1); layer++) {
        Hits hits = trace_layer(rays, layer);
        layers += hits.has_next_layer ? 1 : 0;
        pixels = shade_layer(rays, hits, layer, pixels);
    }
    return pixels;
}
