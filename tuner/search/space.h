/* The settings that a search may try: what the plan names, or all that is sensible on this system. */
#ifndef TUNER_SEARCH_SPACE_H
#define TUNER_SEARCH_SPACE_H

#include "tuner/judge/rules.h"
#include "tuner/model/tunables.h"

/* A row of the tunables, as this system has it. */
struct offered_row {
    const struct tunable *row;
    bool is_dormant; /* it acts only under a setting that chooses its layer */
    char *obstacle;  /* why it is left out; or NULL */
};

/* All zeroes is empty. */
struct space {
    ARRAY_OF(struct setting) settings;       /* launch-level */
    ARRAY_OF(struct setting) on_application; /* beside a profile: those that its benchmarks cannot judge */
    ARRAY_OF(struct setting) dormant;        /* of the dormant rows */
    ARRAY_OF(struct offered_row) thresholds; /* whose values are searched */
    ARRAY_OF(struct offered_row) left_out;
    struct algorithm_choices algorithms;
    bool forces_algorithms; /* each needs a launch of its own */
    /* With a usable status, the setting is measured but never advised. */
    ARRAY_OF(struct exclusion) exclusions;
};

extern const struct setting core_binding;

/* Each unbound rank of a node would put its threads on the same cores. */
bool setting_needs_bound_ranks(const struct setting *setting);
void space_clear(struct space *space);
/* How many there are to race, where a threshold counts as one. */
size_t space_launch_settings(const struct space *space);
/* Whether only the default is left to measure. */
bool space_is_empty(const struct space *space);

#endif
