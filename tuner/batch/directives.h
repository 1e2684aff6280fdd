/* What a user's own script asks of its scheduler. */
#ifndef TUNER_BATCH_DIRECTIVES_H
#define TUNER_BATCH_DIRECTIVES_H

#include "common/strlist.h"

struct scheduler;

/* What the directives do not say is 0 or NULL. */
struct job_wishes {
    const char *name; /* borrowed from their words */
    double minutes;
    long nodes; /* the most */
    bool is_array;
};

/* Schedulers read the comments before a script's first command. */
size_t header_length(const char *script);
void directives_read(const struct scheduler *scheduler, const char *script, struct strlist *words);
/* The last value of an option with these two spellings, or NULL. */
const char *directive_value(const struct strlist *words, const char *brief, const char *full);

#endif
