/* Every benchmark, in the order of --list. The tuner reads this too, so it must not need MPI.
 * ROW(name, in_default_set): the default set is part of the interface, and new rows stay out of it. */
#ifndef BENCHMARKS_OPS_CATALOG_H
#define BENCHMARKS_OPS_CATALOG_H

#define BENCHMARK_CATALOG(ROW)                                                                               \
    ROW(latency, true)                                                                                       \
    ROW(bandwidth, true)                                                                                     \
    ROW(bibandwidth, false)                                                                                  \
    ROW(sendrecv, true)                                                                                      \
    ROW(ring, true)                                                                                          \
    ROW(barrier, true)                                                                                       \
    ROW(bcast, true)                                                                                         \
    ROW(reduce, true)                                                                                        \
    ROW(allreduce, true)                                                                                     \
    ROW(gather, true)                                                                                        \
    ROW(scatter, true)                                                                                       \
    ROW(allgather, true)                                                                                     \
    ROW(allgatherv, false)                                                                                   \
    ROW(alltoall, true)                                                                                      \
    ROW(alltoallv, false)                                                                                    \
    ROW(reduce_scatter, true)                                                                                \
    ROW(reduce_scatter_block, false)                                                                         \
    ROW(scan, false)                                                                                         \
    ROW(exscan, false)

#endif
