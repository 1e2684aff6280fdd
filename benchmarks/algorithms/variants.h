/* What each benchmark is measured under: the default, then the algorithms that --algorithms asks for. */
#ifndef BENCHMARKS_ALGORITHMS_VARIANTS_H
#define BENCHMARKS_ALGORITHMS_VARIANTS_H

#include "benchmarks/algorithms/switcher.h"

struct variant {
    bool is_forced;
    struct algorithm algorithm;
    bool has_run;
    struct outcome outcome; /* in the cell in hand */
    double *samples_us;     /* likewise: NULL, or the outcome's, in the order taken */
};

/* The owner frees `items`. */
struct variants {
    struct variant *items;
    size_t count;
};

/* Checks the words of --algorithms against what the library has. */
int variants_check_requests(const struct strlist *requests, const struct switcher *switcher,
                            struct error *err);
struct variants variants_choose(const struct strlist *requests, const struct switcher *switcher,
                                const struct bench *bench);
/* `default_name` for the default. */
const char *variant_name(const struct variant *variant, const char *default_name);

#endif
