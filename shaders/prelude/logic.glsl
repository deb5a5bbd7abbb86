// What the path tracer adds to the subset in GLSL: unsigned words, with C's operators, and more logic.
#define word uint
#define to_word(x) uint(int(x))
#define word_to_real(x) float(x)
#define differ(a, b) ((a) != (b))
#define negation(condition) (!(condition))
