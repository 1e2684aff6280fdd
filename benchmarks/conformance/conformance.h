/* The conformance pass: calls every collective in the ways that break algorithms, and checks each result. */
#ifndef BENCHMARKS_CONFORMANCE_CONFORMANCE_H
#define BENCHMARKS_CONFORMANCE_CONFORMANCE_H

#include "benchmarks/cell/arena.h"
#include "benchmarks/conformance/choice.h"
#include "benchmarks/ranks/progress.h"

/* Everything is borrowed. */
struct conformance_job {
    const struct conformance_choice *choice;
    const struct world *world;
    const struct arena *arena; /* for its limits */
    struct progress *progress;
    FILE *out; /* may be NULL */
};

/* Every rank calls it. It fails on all, with EXIT_FOUND_PROBLEM, at the first wrong result. */
int conformance_run(const struct conformance_job *job, struct error *err);

#endif
