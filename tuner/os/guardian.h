#ifndef TUNER_OS_GUARDIAN_H
#define TUNER_OS_GUARDIAN_H

#include <stdnoreturn.h>

/* The body of a forked child that runs a command and adopts its orphans. Launchers put ranks in sessions of
 * their own, so no signal to a process group would reach them all. When the command exits, or the other end
 * of `lifeline` closes, it ends every descendant, and then writes the command's wait status to `lifeline`. */
noreturn void guardian_run(char *const *argv, char **environment, int output_fd, int lifeline);

#endif
