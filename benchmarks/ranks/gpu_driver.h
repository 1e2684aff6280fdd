/* CUDA's driver and HIP's runtime behind one set of calls. They are loaded at run time, so a build needs no
 * toolkit. A process uses one of them. */
#ifndef BENCHMARKS_RANKS_GPU_DRIVER_H
#define BENCHMARKS_RANKS_GPU_DRIVER_H

#include "common/buffers.h"
#include "common/error.h"

#include <stddef.h>

enum { PCI_ADDRESS_BYTES = 32 };
enum copy_direction { TO_GPU, FROM_GPU };

/* Returns how many GPUs this process sees, or fails if that is none. */
int gpu_driver_load(enum buffers buffers, struct error *err);

/* "0000:1b:00.0"; empty if the driver does not say. */
void gpu_driver_address(int index, char address[PCI_ADDRESS_BYTES]);
/* Whether only one process at a time may use it. */
bool gpu_driver_is_exclusive(int index);
/* Makes it the GPU that the calls below act on. */
int gpu_driver_select(int index, struct error *err);

void gpu_driver_memory(size_t *free_bytes, size_t *total_bytes);
/* NULL if there is no room. */
void *gpu_driver_allocate(size_t bytes);
void gpu_driver_release(void *data);
/* Returns once the data has arrived, or false. */
bool gpu_driver_copy(void *to, const void *from, size_t bytes, enum copy_direction direction);

#endif
