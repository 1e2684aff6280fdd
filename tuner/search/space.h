/* The settings that a search may try: what the plan names, or all that is sensible on this system. */
#ifndef TUNER_SEARCH_SPACE_H
#define TUNER_SEARCH_SPACE_H

#include "tuner/judge/rules.h"

/* All zeroes is empty. */
struct space {
    ARRAY_OF(struct setting) settings; /* launch-level */
    struct algorithm_choices algorithms;
    bool forces_algorithms; /* each needs a launch of its own */
    /* With a usable status, the setting is measured but never advised. */
    ARRAY_OF(struct exclusion) exclusions;
};

void space_clear(struct space *space);
/* Whether only the default is left to measure. */
bool space_is_empty(const struct space *space);

#endif
