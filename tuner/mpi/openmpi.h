#ifndef TUNER_MPI_OPENMPI_H
#define TUNER_MPI_OPENMPI_H

#include "tuner/mpi/family.h"

extern const struct mpi_family openmpi_family;

#endif
