/* All that the headers of mpituner-bench need of MPI, so that benchmark.c builds without it. */
#ifndef TESTS_FUZZ_MPI_H
#define TESTS_FUZZ_MPI_H

typedef int MPI_Comm, MPI_Datatype, MPI_Op;
enum { MPI_DOUBLE, MPI_FLOAT, MPI_INT, MPI_INT64_T, MPI_SUM, MPI_MAX, MPI_MIN };

#endif
