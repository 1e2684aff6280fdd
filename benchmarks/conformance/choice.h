/* The options of the conformance pass, which add calls to it and leave calls out. */
#ifndef BENCHMARKS_CONFORMANCE_CHOICE_H
#define BENCHMARKS_CONFORMANCE_CHOICE_H

#include "benchmarks/conformance/call.h"
#include "common/options.h"

/* "reduce+in-place:2K". Every part may be missing. */
struct call_pattern {
    const struct check *check; /* NULL for any */
    unsigned traits;
    size_t bytes;
};

struct call_patterns {
    struct call_pattern *items;
    size_t count;
};

struct conformance_choice {
    struct call_patterns thresholds, exceptions, first_call;
};

/* Its field is a struct call_patterns. */
int option_call_patterns(const struct option_spec *spec, const char *text, void *field, struct error *err);
/* "in-place+other-root", or "" for none. The caller frees it. */
char *traits_text(unsigned traits);

#endif
