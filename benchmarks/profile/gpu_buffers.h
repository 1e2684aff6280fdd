/* Whether the program passes GPU memory to MPI. Callers hold the lock. */
#ifndef BENCHMARKS_PROFILE_GPU_BUFFERS_H
#define BENCHMARKS_PROFILE_GPU_BUFFERS_H

#include "benchmarks/profile/call.h"

/* It makes system calls, so it is for a sample of the calls. */
void gpu_buffers_look(const struct arguments *arguments);
/* "cuda" or "rocm" if some call of this kind was seen to get such a buffer; otherwise NULL. */
const char *gpu_buffers_of(const struct call *call);

#endif
