/* A round: one fresh launch of each of a few candidates, in lockstep where they can share the nodes. */
#ifndef TUNER_SEARCH_ROUND_H
#define TUNER_SEARCH_ROUND_H

#include "tuner/search/workload.h"

struct entry {
    struct search *search; /* borrowed */
    struct candidate candidate;
    struct strlist forced; /* algorithms that hold for its whole launch: "allreduce:ring" */
};

/* Without entries, there is nothing to run. */
struct round {
    enum stage stage;
    ARRAY_OF(struct entry) entries;
    struct strlist benchmarks; /* empty for all of the stage's */
    struct strlist algorithms; /* to switch within the launch; likewise */
    enum coverage coverage;
    size_t references; /* the first entries, which the others are compared with */
    double expected_s; /* for the whole search; 0 if unknown */
    bool is_optional;  /* a verdict can do without it */
};

/* Adds a copy of the candidate, and returns its entry. */
struct entry *round_add(struct round *round, struct search *search, const struct candidate *candidate);
bool round_has(const struct round *round, const struct candidate *candidate);
/* Keeps at most so many entries, and none if those would only be references. */
void round_shorten(struct round *round, double most);
/* Shuffles the seats, and stores each launch once its group has ended. Fails as search_run() does. */
int round_run(const struct round *round, struct error *err);
void round_clear(struct round *round);

#endif
