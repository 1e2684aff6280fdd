/* Did the library open the file that a variable names? MPI_T does not tell, and some libraries pass over a
 * tuning file in silence. */
#ifndef BENCHMARKS_HARNESS_SENTRY_H
#define BENCHMARKS_HARNESS_SENTRY_H

#include "common/strlist.h"

enum sighting { SIGHTING_UNKNOWN, SIGHTING_UNOPENED, SIGHTING_OPENED };

struct post {
    int watch; /* -1 if the variable names no file, or it cannot be watched */
    enum sighting sighting;
};

struct sentry {
    int fd;
    size_t count;
    struct post *posts; /* by variable; the owner frees them */
};

/* Call these two around MPI_Init. */
struct sentry sentry_begin(const struct strlist *variables);
void sentry_end(struct sentry *sentry);

#endif
