#ifndef TUNER_MPI_INTEL_H
#define TUNER_MPI_INTEL_H

#include "tuner/mpi/family.h"

extern const struct mpi_family intel_family;

#endif
