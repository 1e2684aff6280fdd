#ifndef BENCHMARKS_ALGORITHMS_MPICH_NAMES_H
#define BENCHMARKS_ALGORITHMS_MPICH_NAMES_H

#include "benchmarks/algorithms/control.h"

/* Reads the description of a <COLL>_INTRA_ALGORITHM variable, the only place where MPICH names its values.
 * Leaves out the automatic choices, those that need special hardware, and any name of which it cannot be
 * sure. */
struct algorithms mpich_names_parse(const char *description);

/* An algorithm with one parameter changed. It goes by a name of its own, such as "recexch/k=4". */
struct mpich_variation {
    const char *collective, *algorithm;
    const char *key;      /* the parameter's, in a selection file */
    const char *variable; /* sets it for a forced algorithm */
    int value;
};

/* Appends the variations that make sense for so many ranks, if `exists` knows their variable. */
void mpich_variations_add(const char *collective, int ranks, bool (*exists)(const char *variable),
                          struct algorithms *algorithms);
/* NULL for a plain algorithm. */
const struct mpich_variation *mpich_variation_find(const char *collective, const char *name);

#endif
