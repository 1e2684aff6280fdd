#ifndef BENCHMARKS_RANKS_LOADED_H
#define BENCHMARKS_RANKS_LOADED_H

#include "common/json.h"

/* Adds the shared objects that this process really loaded: "library_file", and UCX's version and file. */
void loaded_describe(cJSON *record);
/* The MPI library's file, and the launcher that was installed with it, for the caller to free; or NULL. */
char *loaded_library_file(void);
char *loaded_launcher(void);

#endif
