/* The --progress file, which tells what was running when a job crashed or hung. */
#ifndef BENCHMARKS_RANKS_PROGRESS_H
#define BENCHMARKS_RANKS_PROGRESS_H

#include "benchmarks/ranks/team.h"

enum { PROGRESS_LINE_BYTES = 128 };

struct progress {
    const char *path; /* NULL if none is wanted */
    const struct team *team;
    int fd;          /* on member 0 */
    int write_errno; /* of the first write that failed */
    char text[PROGRESS_LINE_BYTES];
};

/* Every member calls each of these. Only member 0 can fail. */
int progress_open(struct progress *progress, const char *path, const struct team *team, struct error *err);
/* Does nothing, and waits for nobody, if the file already says this. */
void progress_set(struct progress *progress, const char *format, ...) PRINTF_LIKE(2);
/* The same, where the members have just met. */
void progress_announce(struct progress *progress, const char *text);
/* Writes the turns that the job has had in lockstep, as a second line. It waits for nobody. */
void progress_count_turns(struct progress *progress, int turns);
int progress_check(const struct progress *progress, struct error *err);
void progress_close(struct progress *progress);

#endif
