// The kernels of pbrpy.terms. Compiled once per instruction set and precision.
#include "cpu/kernels/streams.h"

#include "entry/terms.h"
#include "term_list.h"

#define ARGUMENTS_1 x[0]
#define ARGUMENTS_2 ARGUMENTS_1, x[1]
#define ARGUMENTS_3 ARGUMENTS_2, x[2]
#define ARGUMENTS_4 ARGUMENTS_3, x[3]

// The terms clamp their arguments, which would hide a NaN.
#define DEFINE_KERNEL(name, arity)                                                                 \
    KERNEL void kernel_##name(const Block *block) {                                                \
        for (int i = 0; i < block->vectors; i++) {                                                 \
            real x[arity];                                                                         \
            mask undefined = {0};                                                                  \
            for (int k = 0; k < (arity); k++) {                                                    \
                x[k] = load1(&block->inputs[k], i);                                                \
                undefined = either(undefined, is_nan(x[k]));                                       \
            }                                                                                      \
            real value = term_##name(ARGUMENTS_##arity);                                           \
            store1(block->outputs[0], i, or_nan(undefined, value));                                \
        }                                                                                          \
    }
TERMS(DEFINE_KERNEL)

#define LIST_KERNEL(name, arity) kernel_##name,
const TermKernels KERNELS = {LANES, {TERMS(LIST_KERNEL)}};
