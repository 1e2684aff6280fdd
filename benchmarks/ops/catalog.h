/* Every benchmark, in the order of --list. The tuner reads this too, so it must not need MPI.
 * ROW(name, in_default_set): the default set is part of the interface, and new rows stay out of it.
 * Some file of this folder defines each with BENCH(). */
#ifndef BENCHMARKS_OPS_CATALOG_H
#define BENCHMARKS_OPS_CATALOG_H

#define POINT_TO_POINT_CATALOG(ROW)                                                                          \
    ROW(latency, true)                                                                                       \
    ROW(bandwidth, true)                                                                                     \
    ROW(bibandwidth, false)                                                                                  \
    ROW(sendrecv, true)                                                                                      \
    ROW(ring, true)                                                                                          \
    ROW(multi_latency, false)                                                                                \
    ROW(message_rate, false)                                                                                 \
    ROW(halo, false)                                                                                         \
    ROW(random_pairs, false)                                                                                 \
    ROW(replay, false)                                                                                       \
    ROW(persistent_latency, false)                                                                           \
    ROW(persistent_bandwidth, false)                                                                         \
    ROW(persistent_bibandwidth, false)                                                                       \
    ROW(threaded_latency, false)

/* Those whose algorithm can be chosen. */
#define TUNABLE_CATALOG(ROW)                                                                                 \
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

#define COUNTED_CATALOG(ROW)                                                                                 \
    ROW(gatherv, false)                                                                                      \
    ROW(scatterv, false)                                                                                     \
    ROW(alltoallw, false)

#define FORM_CATALOG(ROW, prefix, suffix)                                                                    \
    ROW(prefix##barrier##suffix, false)                                                                      \
    ROW(prefix##bcast##suffix, false)                                                                        \
    ROW(prefix##reduce##suffix, false)                                                                       \
    ROW(prefix##allreduce##suffix, false)                                                                    \
    ROW(prefix##gather##suffix, false)                                                                       \
    ROW(prefix##gatherv##suffix, false)                                                                      \
    ROW(prefix##scatter##suffix, false)                                                                      \
    ROW(prefix##scatterv##suffix, false)                                                                     \
    ROW(prefix##allgather##suffix, false)                                                                    \
    ROW(prefix##allgatherv##suffix, false)                                                                   \
    ROW(prefix##alltoall##suffix, false)                                                                     \
    ROW(prefix##alltoallv##suffix, false)                                                                    \
    ROW(prefix##alltoallw##suffix, false)                                                                    \
    ROW(prefix##reduce_scatter##suffix, false)                                                               \
    ROW(prefix##reduce_scatter_block##suffix, false)                                                         \
    ROW(prefix##scan##suffix, false)                                                                         \
    ROW(prefix##exscan##suffix, false)

#define NEIGHBOR_CATALOG(ROW, prefix)                                                                        \
    ROW(prefix##neighbor_allgather, false)                                                                   \
    ROW(prefix##neighbor_allgatherv, false)                                                                  \
    ROW(prefix##neighbor_alltoall, false)                                                                    \
    ROW(prefix##neighbor_alltoallv, false)                                                                   \
    ROW(prefix##neighbor_alltoallw, false)

#define ONE_SIDED_CATALOG(ROW)                                                                               \
    ROW(put_latency, false)                                                                                  \
    ROW(put_bandwidth, false)                                                                                \
    ROW(get_latency, false)                                                                                  \
    ROW(get_bandwidth, false)                                                                                \
    ROW(accumulate_latency, false)                                                                           \
    ROW(accumulate_bandwidth, false)                                                                         \
    ROW(fetch_and_op_latency, false)                                                                         \
    ROW(compare_and_swap_latency, false)

#define FILE_CATALOG(ROW)                                                                                    \
    ROW(file_write, false)                                                                                   \
    ROW(file_write_all, false)                                                                               \
    ROW(file_read, false)                                                                                    \
    ROW(file_read_all, false)

#define BENCHMARK_CATALOG(ROW)                                                                               \
    POINT_TO_POINT_CATALOG(ROW)                                                                              \
    TUNABLE_CATALOG(ROW)                                                                                     \
    COUNTED_CATALOG(ROW)                                                                                     \
    FORM_CATALOG(ROW, i, )                                                                                   \
    FORM_CATALOG(ROW, , _init)                                                                               \
    NEIGHBOR_CATALOG(ROW, )                                                                                  \
    NEIGHBOR_CATALOG(ROW, i)                                                                                 \
    ONE_SIDED_CATALOG(ROW)                                                                                   \
    FILE_CATALOG(ROW)                                                                                        \
    ROW(startup, false)                                                                                      \
    ROW(memory, false)

#endif
