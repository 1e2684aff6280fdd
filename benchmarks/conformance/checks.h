/* One checked call of each collective. */
#ifndef BENCHMARKS_CONFORMANCE_CHECKS_H
#define BENCHMARKS_CONFORMANCE_CHECKS_H

#include "benchmarks/conformance/call.h"

/* What the size of a call counts, as in the benchmark of the same name. */
enum measure { NO_SIZE, WHOLE_MESSAGE, EACH_BLOCK };

struct check {
    const char *collective;
    void (*run)(const struct call *call);
    enum measure measure;
    unsigned traits; /* that its calls can have */
};

/* It ends in all zeroes. */
extern const struct check all_checks[];

#endif
