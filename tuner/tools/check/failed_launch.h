/* Which variable made a launch fail. A library's last words seldom tell. */
#ifndef TUNER_TOOLS_CHECK_FAILED_LAUNCH_H
#define TUNER_TOOLS_CHECK_FAILED_LAUNCH_H

#include "tuner/tools/check/launch_line.h"

struct failed_launch {
    const struct launch_line *line;
    struct strlist environment; /* what affects MPI, as a rank got it; or as we have it, if none started */
    const char *log;
    size_t host_count; /* on which ranks started */
    /* Launches again. */
    bool (*works_without)(char *const *names, size_t count, const void *context);
    const void *context;
};

/* The cause and its fix, or NULL. Sets `culprit` if one variable is surely at fault. The caller frees both.
 */
char *failed_launch_explain(const struct failed_launch *launch, char **culprit);

#endif
