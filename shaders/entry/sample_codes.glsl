// What a sample of a mesh holds: zeros for nothing, or else the bits of a float that have its
// triangle, its binding modulo 32, and a mark that keeps the float normal.
float sample_code(int triangle, int binding) {
    return intBitsToFloat(1 << 29 | (binding & 31) << 24 | triangle);
}

int triangle_of(int code) { return code & 0xffffff; }

// A bit for the binding, or none for an empty sample.
#define binding_bits(codes) ((codes) >> 29 << ((codes) >> 24 & 31))
