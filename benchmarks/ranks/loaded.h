#ifndef BENCHMARKS_RANKS_LOADED_H
#define BENCHMARKS_RANKS_LOADED_H

#include "common/json.h"

/* Adds the shared objects that this process really loaded: "library_file", and UCX's version and file. */
void loaded_describe(cJSON *record);
/* The launcher that was installed with the MPI library, for the caller to free; or NULL. */
char *loaded_launcher(void);

#endif
