// The tables that the build generates from pbrpy/_base/schema.py, and the choice of instruction
// set.
#pragma once

#include <stdbool.h>

#include "cpu/fitting.h"
#include "cpu/kernel.h"
#include "cpu/mips.h"
#include "cpu/paths.h"
#include "cpu/raster.h"

typedef struct {
    const char *name;
    int width;
    bool is_direction;
} Field;

typedef struct {
    int count;
    const Field *items;
} Fields;

typedef struct {
    Fields inputs;
    Fields outputs;
    int cost;
} Operation;

typedef struct {
    const char *name;
    int arity;
    const char *doc;
} Term;

typedef struct {
    const char *name;
    const char *text;
} ShaderText;

// The pairs are indexed by is_double.
typedef struct {
    const char *name;
    const ModelKernels *models[MODEL_COUNT][2];
    const TermKernels *terms[2];
    const ConversionKernels *conversions[2];
    const ImageKernels *image;
    const RasterKernels *raster;
    const MipKernels *mips;
    const TraversalKernels *traversal;
    const PathKernels *paths;
    const FitKernels *fitting;
    const ScatterKernels *scatter[MODEL_COUNT];
} InstructionSet;

extern const Fields model_parameters[MODEL_COUNT];
extern const Operation operations[OPERATION_COUNT];
extern const Operation shade_operation;
extern const Operation conversions[CONVERSION_COUNT];
extern const Term terms[TERM_COUNT];

// These end with a null name. The instruction sets go from best to plainest.
extern const ShaderText shader_texts[];
extern const InstructionSet instruction_sets[];

bool instruction_set_runs_here(const InstructionSet *set);
const InstructionSet *instruction_set_in_use(void);
void instruction_set_use(const InstructionSet *set);
