/* Changes to the main line that no replay can judge, since they act on the program's own work. */
#ifndef TUNER_TUNE_IDEAS_H
#define TUNER_TUNE_IDEAS_H

#include "tuner/tune/ticket.h"

struct idea {
    char *label;
    struct changes changes;
};

struct ideas {
    struct idea *items;
    size_t count;
};

/* Each holds the line's changes so far too. The caller clears each, and frees `items`. */
struct ideas ideas_find(const struct ticket *ticket);

#endif
