/* The arguments of each collective, for its blocking, non-blocking and persistent forms to share. */
#ifndef BENCHMARKS_OPS_ARGUMENTS_H
#define BENCHMARKS_OPS_ARGUMENTS_H

#include "benchmarks/cell/bench.h"

#define INPUT (cell->method.is_in_place ? MPI_IN_PLACE : cell->send.data)
#define AT_ROOT_IN_PLACE (cell->method.is_in_place && cell->rank == cell->root)
#define ROOT_INPUT (AT_ROOT_IN_PLACE ? MPI_IN_PLACE : cell->send.data)
#define ROOT_OUTPUT (AT_ROOT_IN_PLACE ? MPI_IN_PLACE : cell->receive.data)
#define BLOCK(data) data, cell->count, MPI_BYTE
#define BLOCKS(data) data, cell->counts, cell->displacements
#define ARITHMETIC method_datatype(&cell->method), method_operation(&cell->method)

#define BARRIER_ARGUMENTS cell->comm
#define BCAST_ARGUMENTS                                                                                      \
    BLOCK(cell->rank == cell->root ? cell->send.data : cell->receive.data), cell->root, cell->comm
#define GATHER_ARGUMENTS BLOCK(ROOT_INPUT), BLOCK(cell->receive.data), cell->root, cell->comm
#define GATHERV_ARGUMENTS BLOCK(ROOT_INPUT), BLOCKS(cell->receive.data), MPI_BYTE, cell->root, cell->comm
#define SCATTER_ARGUMENTS BLOCK(cell->send.data), BLOCK(ROOT_OUTPUT), cell->root, cell->comm
#define SCATTERV_ARGUMENTS BLOCKS(cell->send.data), MPI_BYTE, BLOCK(ROOT_OUTPUT), cell->root, cell->comm
#define ALL_ARGUMENTS BLOCK(INPUT), BLOCK(cell->receive.data), cell->comm
#define ALLGATHERV_ARGUMENTS BLOCK(INPUT), BLOCKS(cell->receive.data), MPI_BYTE, cell->comm
#define ALLTOALLV_ARGUMENTS BLOCKS(INPUT), MPI_BYTE, BLOCKS(cell->receive.data), MPI_BYTE, cell->comm
#define ALLTOALLW_ARGUMENTS BLOCKS(INPUT), cell->types, BLOCKS(cell->receive.data), cell->types, cell->comm
#define REDUCE_ARGUMENTS ROOT_INPUT, cell->receive.data, cell->count, ARITHMETIC, cell->root, cell->comm
#define VECTOR_ARGUMENTS INPUT, cell->receive.data, cell->count, ARITHMETIC, cell->comm
#define REDUCE_SCATTER_ARGUMENTS INPUT, cell->receive.data, cell->counts, ARITHMETIC, cell->comm
#define REDUCE_SCATTER_BLOCK_ARGUMENTS                                                                       \
    INPUT, cell->receive.data, cell->count / cell->ranks, ARITHMETIC, cell->comm

#endif
