#ifndef TUNER_MPI_SMPI_H
#define TUNER_MPI_SMPI_H

#include "tuner/mpi/family.h"

extern const struct mpi_family smpi_family;

#endif
