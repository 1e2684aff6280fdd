/* Builds of the benchmark, kept from one command to the next. An entry appears whole or not at all, and is
 * never changed, so any number of programs may share a cache without a lock. */
#ifndef TUNER_LAUNCH_BENCH_CACHE_H
#define TUNER_LAUNCH_BENCH_CACHE_H

#include "common/error.h"
#include "common/strlist.h"

#define CACHE_VARIABLE "MPITUNER_CACHE"

/* Writes the program `target`: a copy from the cache, or else a new build, which the cache then keeps if it
 * can. Without `mpicc`, `library` is a runtime of the MPICH ABI. Sets `entry` to the build's name in any
 * cache, for the caller to free. */
int bench_obtain(const char *mpicc, const char *library, const struct strlist *environment,
                 const char *target, char **entry, struct error *err);

/* Each is for the caller to free. The user's cache is NULL without a home, and the path of an entry's program
 * if there is none that the user made. */
char *bench_cache_directory(void);
char *bench_cache_find(const char *directory, const char *entry);
/* For the builds and copies of a command without a directory of its own. NULL if it cannot be written. */
char *bench_cache_scratch(const char *directory);

int bench_cache_store(const char *directory, const char *entry, const char *bench, struct error *err);
void bench_cache_keep_only(const char *directory, const struct strlist *kept);

#endif
