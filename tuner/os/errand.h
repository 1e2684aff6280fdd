/* Something that a copy of this process does later, while this one waits for a command. */
#ifndef TUNER_OS_ERRAND_H
#define TUNER_OS_ERRAND_H

#include <stdbool.h>
#include <sys/types.h>

struct errand {
    pid_t pid; /* 0 if none was started */
    int lifeline;
};

/* From `due` on, by monotonic_seconds(), it calls `attempt` until that succeeds. INFINITY starts nothing. */
struct errand errand_start(double due, bool (*attempt)(void *context), void *context);
/* Lets an attempt finish, and calls off the rest. Returns whether one has succeeded. */
bool errand_end(const struct errand *errand);

#endif
