/* Which shared objects this process really loaded. Each returns text for the caller to free, or NULL. */
#ifndef BENCHMARKS_RANKS_LOADED_H
#define BENCHMARKS_RANKS_LOADED_H

char *loaded_mpi_file(void);
char *loaded_ucx_file(void);
char *loaded_ucx_version(void);

#endif
