/* MPI libraries unlink their shared-memory files once all ranks have them, so ranks that die sooner leave
 * some. */
#ifndef TUNER_OS_SHARED_MEMORY_H
#define TUNER_OS_SHARED_MEMORY_H

#include <time.h>

/* Removes such files and segments of this user's on this node, made since then, that no process has open or
 * mapped. */
void shared_memory_sweep_up(time_t since);

#endif
