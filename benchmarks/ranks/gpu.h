/* The GPU of this rank. */
#ifndef BENCHMARKS_RANKS_GPU_H
#define BENCHMARKS_RANKS_GPU_H

#include "benchmarks/ranks/gpu_driver.h"
#include "benchmarks/ranks/world.h"

/* All zeroes is a rank with host buffers. */
struct gpu {
    enum buffers buffers;
    char address[PCI_ADDRESS_BYTES];
    bool is_exclusive;
    int sharers;          /* the ranks of this job on it, this one included */
    struct error failure; /* of gpu_take(), which has nobody to tell */
};

/* Whether a control variable of the library has this value. */
typedef bool control_test(const char *name, const char *text);

/* Before MPI_Init, where libraries look for the current GPU. */
void gpu_take(enum buffers buffers, struct gpu *gpu);
/* After it. Every rank calls it, and all fail if any has no GPU. From here on, a library that touches the
 * memory of gpu_allocate() with the CPU ends the job with the cause, instead of a segmentation fault. */
int gpu_join(struct gpu *gpu, const struct world *world, control_test *control_is, struct error *err);
/* For a rank without one: adds the vendor and the number of the GPUs that it could take, if there are any. */
void gpus_describe(cJSON *record);
/* There is one block at a time. NULL if there is no room. */
void *gpu_allocate(size_t bytes);
void gpu_release(void);

#endif
