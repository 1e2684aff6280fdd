/* One process's stack, through gdb. */
#ifndef TUNER_TOOLS_STACKS_BACKTRACE_H
#define TUNER_TOOLS_STACKS_BACKTRACE_H

#include "common/strlist.h"

#include <sys/types.h>

/* Adds frames such as "solve at cg.c:41", innermost first, from what gdb printed for all threads. They are
 * those of a thread that is in MPI, from that call outwards, or else all of the main thread's. */
void backtrace_parse(const char *printed, struct strlist *frames);
bool frame_is_mpi_call(const char *frame);
/* Stops the process for as long as gdb needs. A failure says what would mend it. */
int backtrace_take(pid_t pid, struct strlist *frames, struct error *err);

#endif
