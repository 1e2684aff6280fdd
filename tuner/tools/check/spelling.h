/* The names of the variables that no MPI library lists: those of Slurm, Hydra, OpenMP and the BLAS. */
#ifndef TUNER_TOOLS_CHECK_SPELLING_H
#define TUNER_TOOLS_CHECK_SPELLING_H

/* The one of them that `name` seems to be a slip for, for the caller to free; or NULL. */
char *variable_meant(const char *name);

#endif
