/* The one list of wrapped calls. A row gives the C name, the Fortran name, what the call does, and the role
 * of each parameter (roles.h). Whoever expands ALL_CALLS defines PLAIN, and COUNTED for the calls that also
 * have a form with large counts. Queries that never block, such as MPI_Comm_rank, are left alone. */
#ifndef BENCHMARKS_PROFILE_CALLS_H
#define BENCHMARKS_PROFILE_CALLS_H

#include "benchmarks/profile/pmpi.h"

/* clang-format off */
#if MPI_VERSION >= 4
#define SINCE_MPI_4(...) __VA_ARGS__
#else
#define SINCE_MPI_4(...)
#endif

#if MPI_VERSION >= 4 || OMPI_MAJOR_VERSION >= 5
#define IF_PERSISTENT_COLLECTIVES(...) __VA_ARGS__
#else
#define IF_PERSISTENT_COLLECTIVES(...)
#endif

#define SEND_FORMS(Name, name) \
    COUNTED(Name, name, SEND, input, count, type, dest, tag, comm) \
    COUNTED(I##name, i##name, SEND, input, count, type, dest, tag, comm, request) \
    COUNTED(Name##_init, name##_init, SEND, input, count, type, dest, tag, comm, persistent)

#define COLLECTIVE_FORMS(ROW, Name, name, action, ...) \
    ROW(Name, name, action, __VA_ARGS__) \
    ROW(I##name, i##name, action, __VA_ARGS__, request) \
    IF_PERSISTENT_COLLECTIVES(ROW(Name##_init, name##_init, action, __VA_ARGS__, info, persistent))
#define COLLECTIVE(...) COLLECTIVE_FORMS(COUNTED, __VA_ARGS__)

#define FILE_FORMS(verb, buffer) \
    COUNTED(File_##verb, file_##verb, ACCESS, file, buffer, count, type, status) \
    COUNTED(File_##verb##_all, file_##verb##_all, ACCESS, file, buffer, count, type, status) \
    COUNTED(File_##verb##_shared, file_##verb##_shared, ACCESS, file, buffer, count, type, status) \
    COUNTED(File_##verb##_ordered, file_##verb##_ordered, ACCESS, file, buffer, count, type, status) \
    COUNTED(File_##verb##_at, file_##verb##_at, ACCESS, file, offset, buffer, count, type, status) \
    COUNTED(File_##verb##_at_all, file_##verb##_at_all, ACCESS, file, offset, buffer, count, type, status) \
    COUNTED(File_i##verb, file_i##verb, ACCESS, file, buffer, count, type, request) \
    COUNTED(File_i##verb##_at, file_i##verb##_at, ACCESS, file, offset, buffer, count, type, request)

#define REMOTE_FORMS(Name, name, ...) \
    COUNTED(Name, name, ACCESS, __VA_ARGS__, win) \
    COUNTED(R##name, r##name, ACCESS, __VA_ARGS__, win, request)

#define POINT_TO_POINT_CALLS \
    SEND_FORMS(Send, send) SEND_FORMS(Ssend, ssend) SEND_FORMS(Bsend, bsend) SEND_FORMS(Rsend, rsend) \
    COUNTED(Sendrecv, sendrecv, SEND, input, count, type, dest, tag, \
            output, recvcount, recvtype, source, int1, comm, status) \
    COUNTED(Sendrecv_replace, sendrecv_replace, SEND, output, count, type, dest, tag, source, int1, comm, status) \
    SINCE_MPI_4(COUNTED(Isendrecv, isendrecv, SEND, input, count, type, dest, tag, \
                        output, recvcount, recvtype, source, int1, comm, request) \
                COUNTED(Isendrecv_replace, isendrecv_replace, SEND, output, count, type, dest, tag, \
                        source, int1, comm, request)) \
    COUNTED(Recv, recv, RECEIVE, output, count, type, source, tag, comm, status) \
    COUNTED(Irecv, irecv, RECEIVE, output, count, type, source, tag, comm, request) \
    COUNTED(Recv_init, recv_init, RECEIVE, output, count, type, source, tag, comm, persistent) \
    COUNTED(Mrecv, mrecv, RECEIVE, output, count, type, message, status) \
    COUNTED(Imrecv, imrecv, RECEIVE, output, count, type, message, request) \
    PLAIN(Probe, probe, PROBE, source, tag, comm, status) \
    PLAIN(Iprobe, iprobe, PROBE, source, tag, comm, flag, status) \
    PLAIN(Mprobe, mprobe, PROBE, source, tag, comm, message, status) \
    PLAIN(Improbe, improbe, PROBE, source, tag, comm, flag, message, status)

#define REQUEST_CALLS \
    PLAIN(Start, start, START, requests) \
    PLAIN(Startall, startall, START, length, requests) \
    PLAIN(Request_free, request_free, FORGET, requests) \
    PLAIN(Wait, wait, COMPLETE, requests, status) \
    PLAIN(Waitall, waitall, COMPLETE, length, requests, statuses) \
    PLAIN(Waitany, waitany, COMPLETE, length, requests, indices, status) \
    PLAIN(Waitsome, waitsome, COMPLETE, length, requests, completed, indices, statuses) \
    PLAIN(Test, test, COMPLETE, requests, flag, status) \
    PLAIN(Testall, testall, COMPLETE, length, requests, flag, statuses) \
    PLAIN(Testany, testany, COMPLETE, length, requests, indices, flag, status) \
    PLAIN(Testsome, testsome, COMPLETE, length, requests, completed, indices, statuses)

#define EVEN_BLOCKS input, count, type, output, recvcount, recvtype
#define UNEVEN_GATHER input, count, type, output, recvcounts, recvplaces, recvtype
#define UNEVEN_BLOCKS input, counts, places, type, output, recvcounts, recvplaces, recvtype

#define COLLECTIVE_CALLS \
    COLLECTIVE_FORMS(PLAIN, Barrier, barrier, VECTOR, comm) \
    COLLECTIVE(Bcast, bcast, VECTOR, output, count, type, root, comm) \
    COLLECTIVE(Reduce, reduce, VECTOR, input, output, count, type, op, root, comm) \
    COLLECTIVE(Allreduce, allreduce, VECTOR, input, output, count, type, op, comm) \
    COLLECTIVE(Scan, scan, VECTOR, input, output, count, type, op, comm) \
    COLLECTIVE(Exscan, exscan, VECTOR, input, output, count, type, op, comm) \
    COLLECTIVE(Reduce_scatter, reduce_scatter, REDUCE_SCATTER, input, output, counts, type, op, comm) \
    COLLECTIVE(Reduce_scatter_block, reduce_scatter_block, REDUCE_SCATTER, input, output, count, type, op, comm) \
    COLLECTIVE(Gather, gather, GATHER, EVEN_BLOCKS, root, comm) \
    COLLECTIVE(Gatherv, gatherv, GATHER, UNEVEN_GATHER, root, comm) \
    COLLECTIVE(Scatter, scatter, SCATTER, EVEN_BLOCKS, root, comm) \
    COLLECTIVE(Scatterv, scatterv, SCATTER, input, counts, places, type, output, recvcount, recvtype, root, comm) \
    COLLECTIVE(Allgather, allgather, EXCHANGE, EVEN_BLOCKS, comm) \
    COLLECTIVE(Allgatherv, allgatherv, EXCHANGE, UNEVEN_GATHER, comm) \
    COLLECTIVE(Alltoall, alltoall, EXCHANGE, EVEN_BLOCKS, comm) \
    COLLECTIVE(Alltoallv, alltoallv, EXCHANGE, UNEVEN_BLOCKS, comm) \
    COLLECTIVE(Alltoallw, alltoallw, EXCHANGE, input, counts, places, types, \
               output, recvcounts, recvplaces, recvtypes, comm) \
    COLLECTIVE(Neighbor_allgather, neighbor_allgather, NEIGHBORS, EVEN_BLOCKS, comm) \
    COLLECTIVE(Neighbor_allgatherv, neighbor_allgatherv, NEIGHBORS, UNEVEN_GATHER, comm) \
    COLLECTIVE(Neighbor_alltoall, neighbor_alltoall, NEIGHBORS, EVEN_BLOCKS, comm) \
    COLLECTIVE(Neighbor_alltoallv, neighbor_alltoallv, NEIGHBORS, UNEVEN_BLOCKS, comm) \
    COLLECTIVE(Neighbor_alltoallw, neighbor_alltoallw, NEIGHBORS, input, counts, addresses, types, \
               output, recvcounts, recvaddresses, recvtypes, comm)

#define COMMUNICATOR_CALLS \
    PLAIN(Comm_dup, comm_dup, NONE, comm, newcomm) \
    PLAIN(Comm_dup_with_info, comm_dup_with_info, NONE, comm, info, newcomm) \
    PLAIN(Comm_idup, comm_idup, NONE, comm, newcomm, request) \
    PLAIN(Comm_create, comm_create, NONE, comm, group, newcomm) \
    PLAIN(Comm_create_group, comm_create_group, NONE, comm, group, tag, newcomm) \
    PLAIN(Comm_split, comm_split, NONE, comm, int1, int2, newcomm) \
    PLAIN(Comm_split_type, comm_split_type, NONE, comm, int1, int2, info, newcomm) \
    PLAIN(Cart_create, cart_create, NONE, comm, int1, ints1, ints2, int2, newcomm) \
    PLAIN(Cart_sub, cart_sub, NONE, comm, ints1, newcomm) \
    PLAIN(Graph_create, graph_create, NONE, comm, int1, ints1, ints2, int2, newcomm) \
    PLAIN(Dist_graph_create, dist_graph_create, NONE, comm, int1, ints1, ints2, ints3, ints4, info, int2, newcomm) \
    PLAIN(Dist_graph_create_adjacent, dist_graph_create_adjacent, NONE, comm, int1, ints1, ints2, \
          int2, ints3, ints4, info, int3, newcomm) \
    PLAIN(Intercomm_create, intercomm_create, NONE, comm, int1, othercomm, int2, tag, newcomm) \
    PLAIN(Intercomm_merge, intercomm_merge, NONE, comm, int1, newcomm) \
    PLAIN(Comm_free, comm_free, FORGET, oldcomm) \
    PLAIN(Comm_disconnect, comm_disconnect, FORGET, oldcomm)

#define ONE_SIDED_CALLS \
    REMOTE_FORMS(Put, put, input, count, type, dest, address, recvcount, recvtype) \
    REMOTE_FORMS(Get, get, output, count, type, dest, address, recvcount, recvtype) \
    REMOTE_FORMS(Accumulate, accumulate, input, count, type, dest, address, recvcount, recvtype, op) \
    REMOTE_FORMS(Get_accumulate, get_accumulate, input, othercount, othertype, output, recvcount, recvtype, \
                 dest, address, count, type, op) \
    PLAIN(Fetch_and_op, fetch_and_op, ACCESS, input, output, type, dest, address, op, win) \
    PLAIN(Compare_and_swap, compare_and_swap, ACCESS, input, otherinput, output, type, dest, address, win) \
    PLAIN(Win_create, win_create, NONE, output, address, int1, info, comm, newwin) \
    PLAIN(Win_create_dynamic, win_create_dynamic, NONE, info, comm, newwin) \
    PLAIN(Win_allocate, win_allocate, NONE, address, int1, info, comm, output, newwin) \
    PLAIN(Win_allocate_shared, win_allocate_shared, NONE, address, int1, info, comm, output, newwin) \
    PLAIN(Win_free, win_free, FORGET, oldwin) \
    PLAIN(Win_fence, win_fence, NONE, int1, win) \
    PLAIN(Win_post, win_post, NONE, group, int1, win) \
    PLAIN(Win_start, win_start, NONE, group, int1, win) \
    PLAIN(Win_complete, win_complete, NONE, win) \
    PLAIN(Win_wait, win_wait, NONE, win) \
    PLAIN(Win_test, win_test, NONE, win, flag) \
    PLAIN(Win_lock, win_lock, NONE, int1, int2, int3, win) \
    PLAIN(Win_unlock, win_unlock, NONE, int1, win) \
    PLAIN(Win_lock_all, win_lock_all, NONE, int1, win) \
    PLAIN(Win_unlock_all, win_unlock_all, NONE, win) \
    PLAIN(Win_flush, win_flush, NONE, int1, win) \
    PLAIN(Win_flush_all, win_flush_all, NONE, win) \
    PLAIN(Win_flush_local, win_flush_local, NONE, int1, win) \
    PLAIN(Win_flush_local_all, win_flush_local_all, NONE, win)

#define FILE_CALLS \
    PLAIN(File_open, file_open, NONE, comm, text, int1, info, fileplace) \
    PLAIN(File_close, file_close, NONE, fileplace) \
    PLAIN(File_sync, file_sync, NONE, file) \
    PLAIN(File_set_size, file_set_size, NONE, file, offset) \
    PLAIN(File_set_view, file_set_view, NONE, file, offset, type, othertype, text, info) \
    FILE_FORMS(read, output) FILE_FORMS(write, input)

#define ALL_CALLS \
    POINT_TO_POINT_CALLS REQUEST_CALLS COLLECTIVE_CALLS COMMUNICATOR_CALLS ONE_SIDED_CALLS FILE_CALLS
/* clang-format on */

#endif
