#ifndef BENCHMARKS_HARNESS_MPICH_NAMES_H
#define BENCHMARKS_HARNESS_MPICH_NAMES_H

#include "benchmarks/harness/algorithm.h"

/* Reads the description of a <COLL>_INTRA_ALGORITHM variable, the only place where MPICH names its values.
 * Leaves out `auto`, `ccl`, and any name of which it cannot be sure. */
struct algorithms mpich_names_parse(const char *description);

#endif
