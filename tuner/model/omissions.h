/* What the public form of some results leaves out. */
#ifndef TUNER_MODEL_OMISSIONS_H
#define TUNER_MODEL_OMISSIONS_H

#include "common/strlist.h"

#include <stdint.h>

struct omission {
    char *what;      /* "the wrapper", or the name of a variable */
    uint64_t digest; /* of the text, to tell whether two differ. Never printed: it would confirm a guess */
};

/* All zeroes is none. */
struct omissions {
    struct omission *items;
    size_t count;
};

/* `text` is NULL if it has no bearing on timings. */
void omissions_add(struct omissions *omissions, const char *what, const char *text);
/* A sentence that names them, for the caller to free. NULL if there are none. */
char *omissions_describe(const struct omissions *omissions);
/* Adds a line for each whose text differs, or that only one side has. */
void omissions_contrast(const struct omissions *before, const struct omissions *now,
                        struct strlist *differences);
void omissions_clear(struct omissions *omissions);

#endif
