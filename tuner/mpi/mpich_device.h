/* MPICH's ch4 device: which module carries the messages, and so which settings can act.
 * These are the hooks of the same names in struct mpi_family. */
#ifndef TUNER_MPI_MPICH_DEVICE_H
#define TUNER_MPI_MPICH_DEVICE_H

#include "tuner/mpi/family.h"

void mpich_device_offer(const struct mpi_library *library, const struct shape *shape,
                        struct strlist *settings);
void mpich_device_complete(const struct mpi_library *library, const struct candidate *candidate,
                           struct recipe *recipe);
void mpich_device_enable_log(struct strlist *environment);
enum status mpich_device_judge(const struct mpi_launch *launch, const struct setting *setting,
                               char **evidence);

#endif
