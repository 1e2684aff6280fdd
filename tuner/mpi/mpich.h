/* MPICH, and the libraries built on it. */
#ifndef TUNER_MPI_MPICH_H
#define TUNER_MPI_MPICH_H

#include "tuner/mpi/family.h"

extern const struct mpi_family mpich_family, mvapich_family;

#endif
