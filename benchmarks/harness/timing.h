/* The one timing loop. */
#ifndef BENCHMARKS_HARNESS_TIMING_H
#define BENCHMARKS_HARNESS_TIMING_H

#include "benchmarks/algorithms/variants.h"
#include "benchmarks/harness/session.h"

/* A result beside the time. */
struct figure {
    const char *key, *title;
    double value; /* meaningful only under STATUS_OK */
};

struct figures {
    struct figure items[4];
    size_t count;
};

/* Names the cell and variant in the progress file. */
void timing_announce(struct session *session, const struct cell *cell, const struct variant *variant);
/* Warms up, times and validates the cell under each variant. The members of its team call it with the same
 * seed, and get the same outcomes. The caller frees the variants' samples. */
void timing_measure(struct session *session, struct cell *cell, struct variants *variants, uint64_t seed);
struct figures timing_figures(const struct cell *cell, const struct outcome *outcome);

#endif
