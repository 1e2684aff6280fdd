/* What the libraries on libfabric share: its providers. */
#ifndef TUNER_MPI_LIBFABRIC_H
#define TUNER_MPI_LIBFABRIC_H

#include "tuner/mpi/family.h"

/* For mpi_family.offer: the providers that these nodes have. Within one node the libraries use none. */
void libfabric_offer(const struct mpi_library *library, const struct shape *shape, struct strlist *settings);
/* For mpi_family.judge: speaks for FI_* and UCX_* where the launch's log names a provider. */
enum status libfabric_judge(const struct mpi_launch *launch, const struct setting *setting, char **evidence);

/* Of the layer that gives connected providers, such as verbs, their message protocols. */
#define RXM_PREFIX "FI_OFI_RXM_"
/* Does nothing unless the environment has one of its variables, since that log is long. */
void rxm_log_enable(struct strlist *environment);
/* Sets `evidence`, for the caller to free. */
enum status rxm_log_judge(const char *log, const struct setting *setting, char **evidence);

#endif
