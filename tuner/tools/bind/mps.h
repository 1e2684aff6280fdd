/* NVIDIA's Multi-Process Service, for as long as the ranks of a node run. */
#ifndef TUNER_TOOLS_BIND_MPS_H
#define TUNER_TOOLS_BIND_MPS_H

#include "tuner/launcher/local_rank.h"

#define MPS_CONTROL "nvidia-cuda-mps-control"

/* Returns once the daemon runs, with the variables set that lead to it. The first rank to call starts it,
 * under its own environment. Gives a descriptor for mps_leave(), or -1. */
int mps_join(const struct local_rank *local, struct error *err);
/* For the last rank, returns once the daemon has stopped. A rank that is killed leaves without this. */
void mps_leave(int membership);

#endif
