/* Under mpi4py every call comes from its one module, so the site that matters is the Python line above it. */
#ifndef BENCHMARKS_PROFILE_PYTHON_H
#define BENCHMARKS_PROFILE_PYTHON_H

#include <stdbool.h>
#include <stdint.h>

/* The addresses of mpi4py's code; empty without it. */
extern struct python_module {
    uintptr_t start, length;
} python_module;

void python_find(void);

static inline bool python_made_call(const void *site)
{
    return (uintptr_t)site - python_module.start < python_module.length;
}

/* An address that stands for the Python line that is running, or else `site`. It takes the interpreter's
 * lock, so the caller must not hold ours. */
const void *python_site(const void *site);
/* "solve (solver.py:12)" for such an address; NULL for any other. */
const char *python_place(uintptr_t site);

#endif
