/* What the stand-in driver tells gpu_aware.c. */
#ifndef TESTS_PROGRAMS_GPU_DRIVER_H
#define TESTS_PROGRAMS_GPU_DRIVER_H

#include <stdbool.h>
#include <stddef.h>

/* Where the CPU can reach so many bytes at a GPU's address. NULL for any other address. */
void *stand_in_data(const void *address, size_t bytes);
/* Whether the process has chosen its GPU. */
bool stand_in_is_selected(void);

#endif
