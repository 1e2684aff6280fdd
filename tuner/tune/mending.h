/* A user's script, with the fewest edits that give its launches their changes. */
#ifndef TUNER_TUNE_MENDING_H
#define TUNER_TUNE_MENDING_H

#include "tuner/tools/profile/recording.h"
#include "tuner/tune/changes.h"

/* Launches that differ only in the program's arguments. Everything but the array is borrowed. */
struct line_order {
    ARRAY_OF(const struct recorded_launch *) launches; /* at least one */
    const struct changes *changes;
};

/* `orders` cover every launch, also those that stay as they are. Returns the new text, for the caller to
 * free, and adds to `by_hand` the changes that no edit was sure to make. Those of one line are made together
 * or not at all. */
char *script_mend(const char *text, const struct line_order *orders, size_t count, struct strlist *by_hand);

#endif
