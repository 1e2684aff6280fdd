/* The options that change what is measured. All zeroes is the default, which adds no parameter. */
#ifndef BENCHMARKS_CELL_METHOD_H
#define BENCHMARKS_CELL_METHOD_H

#include "benchmarks/cell/pattern.h"

#include <mpi.h>
#include <stdbool.h>

enum start { START_BARRIER, START_CLOCK };

struct method {
    enum datatype datatype;
    enum operation operation;
    enum start start;
    bool is_in_place, rotates_root, is_cold, is_uneven;
};

/* What a benchmark can honour. It gets the default for the rest. */
enum {
    HONOURS_ARITHMETIC = 1 << 0, /* run() takes the datatype and operation from the cell */
    HONOURS_IN_PLACE = 1 << 1,
    HONOURS_ROOT = 1 << 2, /* prepare() allows for any root, and run() and origin() read it at each call */
    HONOURS_UNEVEN = 1 << 3,
    HONOURS_LOOP = 1 << 4, /* run() uses the cell's two buffers, so --cold and --start apply */
};

enum { MOST_METHOD_PARAMETERS = 7 };

struct method_parameter {
    const char *name, *value;
    const char *option; /* that asks for it */
};

struct method_parameters {
    struct method_parameter items[MOST_METHOD_PARAMETERS];
    size_t count;
};

/* In the order of their enums, and ending in NULL. */
extern const char *const datatype_names[], *const operation_names[], *const start_names[];

struct method method_honoured(struct method wanted, unsigned honours);
/* Those that differ from the default. */
struct method_parameters method_parameters(const struct method *method);

static inline MPI_Datatype method_datatype(const struct method *method)
{
    return method->datatype == DATATYPE_DOUBLE  ? MPI_DOUBLE
           : method->datatype == DATATYPE_FLOAT ? MPI_FLOAT
           : method->datatype == DATATYPE_INT   ? MPI_INT
                                                : MPI_INT64_T;
}

static inline MPI_Op method_operation(const struct method *method)
{
    return method->operation == OPERATION_SUM   ? MPI_SUM
           : method->operation == OPERATION_MAX ? MPI_MAX
                                                : MPI_MIN;
}

#endif
