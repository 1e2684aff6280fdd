/* What a job was doing when it ended, from the first line of the benchmark's --progress file. */
#ifndef TUNER_LAUNCH_STEP_H
#define TUNER_LAUNCH_STEP_H

#include <stddef.h>

/* All zeroes if it was in no cell. */
struct step {
    char *benchmark;
    size_t bytes;
    char *algorithm; /* that was switched on; or NULL */
    char *call_kind; /* in a conformance pass, such as "in-place"; NULL for a plain call */
};

/* `progress` may be NULL. Free with step_clear(). */
struct step step_parse(const char *progress);
/* "in reduce+in-place at 2 KiB: " and the cause. The caller frees it. */
char *step_describe(const struct step *step, const char *cause);
void step_clear(struct step *step);

#endif
