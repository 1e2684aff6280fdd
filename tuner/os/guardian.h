#ifndef TUNER_OS_GUARDIAN_H
#define TUNER_OS_GUARDIAN_H

#include <stdbool.h>
#include <stdnoreturn.h>
#include <sys/types.h>

enum { MOST_REPORTED_DESCENDANTS = 2000 };

struct guardian_report {
    int status; /* the command's, from wait() */
    int descendants;
    pid_t pids[MOST_REPORTED_DESCENDANTS]; /* that it saw end, or ended */
};

/* The body of a forked child that runs a command and adopts its orphans. Launchers put ranks in sessions of
 * their own, so no signal to a process group would reach them all. When the command exits, or the other end
 * of the socket `lifeline` closes, it ends every descendant, and then writes its report to `lifeline`. */
noreturn void guardian_run(char *const *argv, char **environment, bool holds_input, int output_fd,
                           int lifeline);

#endif
