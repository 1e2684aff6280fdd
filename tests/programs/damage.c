/* Damages what the calls that fault.c does not know deliver. Load it with LD_PRELOAD.
 * One bit of each result is flipped, and a barrier does not wait.
 * With DAMAGE=stored, atomics fetch the right number but leave a wrong one, and file writes store a wrong
 * bit. */
#include <mpi.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

/* Open MPI 4 has the persistent collectives as an extension. */
#if MPI_VERSION < 4
#include <mpi-ext.h>
#define INIT(prefix, name) prefix##MPIX_##name##_init
#else
#define INIT(prefix, name) prefix##MPI_##name##_init
#endif

/* It lands when the call is next completed. */
static _Thread_local unsigned char *pending;
static unsigned char *persistent;

/* In a double, byte 6 holds bits that no sum rounds away. */
static unsigned char *victim(const void *data)
{
    return (unsigned char *)data + 6;
}

static int flipped(unsigned char *byte, int code)
{
    if (byte)
        *byte ^= 0x10;
    return code;
}

static int completed(int code)
{
    unsigned char *byte = pending;

    pending = NULL;
    return flipped(byte, code);
}

static bool is_root(int root)
{
    int rank;

    PMPI_Comm_rank(MPI_COMM_WORLD, &rank);
    return rank == root;
}

int MPI_Wait(MPI_Request *request, MPI_Status *status)
{
    return completed(PMPI_Wait(request, status));
}

int MPI_Waitall(int count, MPI_Request array_of_requests[], MPI_Status array_of_statuses[])
{
    return completed(PMPI_Waitall(count, array_of_requests, array_of_statuses));
}

int MPI_Win_fence(int assert, MPI_Win win)
{
    return completed(PMPI_Win_fence(assert, win));
}

int MPI_Win_unlock(int rank, MPI_Win win)
{
    return completed(PMPI_Win_unlock(rank, win));
}

int MPI_Start(MPI_Request *request)
{
    pending = persistent;
    return *request == MPI_REQUEST_NULL ? MPI_SUCCESS : PMPI_Start(request);
}

int MPI_Startall(int count, MPI_Request array_of_requests[])
{
    pending = persistent;
    return PMPI_Startall(count, array_of_requests);
}

int MPI_Request_free(MPI_Request *request)
{
    persistent = NULL;
    return *request == MPI_REQUEST_NULL ? MPI_SUCCESS : PMPI_Request_free(request);
}

int MPI_Recv_init(void *buf, int count, MPI_Datatype datatype, int source, int tag, MPI_Comm comm,
                  MPI_Request *request)
{
    persistent = victim(buf);
    return PMPI_Recv_init(buf, count, datatype, source, tag, comm, request);
}

int MPI_Ibarrier(MPI_Comm comm, MPI_Request *request)
{
    (void)comm;
    *request = MPI_REQUEST_NULL;
    return MPI_SUCCESS;
}

int INIT(, Barrier)(MPI_Comm comm, MPI_Info info, MPI_Request *request)
{
    (void)info;
    (void)comm;
    *request = MPI_REQUEST_NULL;
    return MPI_SUCCESS;
}

#define LIST(...) __VA_ARGS__

#define BLOCKING(name, result, parameters, arguments)                                                        \
    int MPI_##name(LIST parameters, MPI_Comm comm)                                                           \
    {                                                                                                        \
        return flipped(result, PMPI_##name(LIST arguments, comm));                                           \
    }

#define NONBLOCKING(name, result, parameters, arguments)                                                     \
    int MPI_##name(LIST parameters, MPI_Comm comm, MPI_Request *request)                                     \
    {                                                                                                        \
        pending = result;                                                                                    \
        return PMPI_##name(LIST arguments, comm, request);                                                   \
    }

#define LATER(name, nonblocking_name, result, parameters, arguments)                                         \
    NONBLOCKING(nonblocking_name, result, parameters, arguments)                                             \
    int INIT(, name)(LIST parameters, MPI_Comm comm, MPI_Info info, MPI_Request * request)                   \
    {                                                                                                        \
        persistent = result;                                                                                 \
        return INIT(P, name)(LIST arguments, comm, info, request);                                           \
    }

#define EVERY(name, nonblocking_name, ...)                                                                   \
    BLOCKING(name, __VA_ARGS__) LATER(name, nonblocking_name, __VA_ARGS__)

#define NEIGHBOR(name, ...)                                                                                  \
    BLOCKING(Neighbor_##name, victim(recvbuf), __VA_ARGS__)                                                  \
    NONBLOCKING(Ineighbor_##name, victim(recvbuf), __VA_ARGS__)

/* Parameters, and with an underscore, the arguments that pass them on. */
#define SEND const void *sendbuf, int sendcount, MPI_Datatype sendtype
#define SEND_ sendbuf, sendcount, sendtype
#define RECEIVE void *recvbuf, int recvcount, MPI_Datatype recvtype
#define RECEIVE_ recvbuf, recvcount, recvtype
#define SENDV(displs) const void *sendbuf, const int sendcounts[], const int displs[], MPI_Datatype sendtype
#define SENDV_(displs) sendbuf, sendcounts, displs, sendtype
#define RECEIVEV(displs) void *recvbuf, const int recvcounts[], const int displs[], MPI_Datatype recvtype
#define RECEIVEV_(displs) recvbuf, recvcounts, displs, recvtype
#define TYPED(offset)                                                                                        \
    (const void *sendbuf, const int sendcounts[], const offset sdispls[], const MPI_Datatype sendtypes[],    \
     void *recvbuf, const int recvcounts[], const offset rdispls[], const MPI_Datatype recvtypes[])
#define TYPED_ (sendbuf, sendcounts, sdispls, sendtypes, recvbuf, recvcounts, rdispls, recvtypes)
#define SUM(count) const void *sendbuf, void *recvbuf, count, MPI_Datatype datatype, MPI_Op op
#define SUM_(count) sendbuf, recvbuf, count, datatype, op
#define AT_ROOT (is_root(root) ? victim(recvbuf) : NULL)

/* clang-format off */
LATER(Bcast, Ibcast, is_root(root) ? NULL : victim(buffer), (void *buffer, int count, MPI_Datatype datatype, int root),
      (buffer, count, datatype, root))
LATER(Gather, Igather, AT_ROOT, (SEND, RECEIVE, int root), (SEND_, RECEIVE_, root))
EVERY(Gatherv, Igatherv, AT_ROOT, (SEND, RECEIVEV(displs), int root), (SEND_, RECEIVEV_(displs), root))
LATER(Scatter, Iscatter, victim(recvbuf), (SEND, RECEIVE, int root), (SEND_, RECEIVE_, root))
EVERY(Scatterv, Iscatterv, victim(recvbuf), (SENDV(displs), RECEIVE, int root), (SENDV_(displs), RECEIVE_, root))
LATER(Allgather, Iallgather, victim(recvbuf), (SEND, RECEIVE), (SEND_, RECEIVE_))
LATER(Allgatherv, Iallgatherv, victim(recvbuf), (SEND, RECEIVEV(displs)), (SEND_, RECEIVEV_(displs)))
LATER(Alltoall, Ialltoall, victim(recvbuf), (SEND, RECEIVE), (SEND_, RECEIVE_))
LATER(Alltoallv, Ialltoallv, victim(recvbuf), (SENDV(sdispls), RECEIVEV(rdispls)), (SENDV_(sdispls), RECEIVEV_(rdispls)))
EVERY(Alltoallw, Ialltoallw, victim(recvbuf), TYPED(int), TYPED_)
LATER(Reduce, Ireduce, AT_ROOT, (SUM(int count), int root), (SUM_(count), root))
LATER(Allreduce, Iallreduce, victim(recvbuf), (SUM(int count)), (SUM_(count)))
LATER(Reduce_scatter, Ireduce_scatter, victim(recvbuf), (SUM(const int recvcounts[])), (SUM_(recvcounts)))
LATER(Reduce_scatter_block, Ireduce_scatter_block, victim(recvbuf), (SUM(int recvcount)), (SUM_(recvcount)))
LATER(Scan, Iscan, victim(recvbuf), (SUM(int count)), (SUM_(count)))
LATER(Exscan, Iexscan, victim(recvbuf), (SUM(int count)), (SUM_(count)))
NEIGHBOR(allgather, (SEND, RECEIVE), (SEND_, RECEIVE_))
NEIGHBOR(allgatherv, (SEND, RECEIVEV(displs)), (SEND_, RECEIVEV_(displs)))
NEIGHBOR(alltoall, (SEND, RECEIVE), (SEND_, RECEIVE_))
NEIGHBOR(alltoallv, (SENDV(sdispls), RECEIVEV(rdispls)), (SENDV_(sdispls), RECEIVEV_(rdispls)))
NEIGHBOR(alltoallw, TYPED(MPI_Aint), TYPED_)
/* clang-format on */

/* It outlives the call, as one-sided operations require. */
static const void *damaged_copy(const void *data, size_t bytes)
{
    static uint64_t copy[1 << 16];

    if (bytes > sizeof copy)
        abort();
    flipped(victim(memcpy(copy, data, bytes)), 0);
    return copy;
}

#define TRANSFER                                                                                             \
    int origin_count, MPI_Datatype origin_datatype, int target_rank, MPI_Aint target_disp, int target_count, \
        MPI_Datatype target_datatype
#define TRANSFER_ origin_count, origin_datatype, target_rank, target_disp, target_count, target_datatype

int MPI_Put(const void *origin_addr, TRANSFER, MPI_Win win)
{
    return PMPI_Put(damaged_copy(origin_addr, (size_t)origin_count), TRANSFER_, win);
}

int MPI_Get(void *origin_addr, TRANSFER, MPI_Win win)
{
    pending = victim(origin_addr);
    return PMPI_Get(origin_addr, TRANSFER_, win);
}

int MPI_Accumulate(const void *origin_addr, TRANSFER, MPI_Op op, MPI_Win win)
{
    return PMPI_Accumulate(damaged_copy(origin_addr, (size_t)origin_count * sizeof(double)), TRANSFER_, op,
                           win);
}

static const void *operand_of(const void *operand, void *result)
{
    static uint32_t damaged;

    if (!getenv("DAMAGE")) {
        pending = result;
        return operand;
    }
    damaged = *(const uint32_t *)operand ^ 1;
    return &damaged;
}

int MPI_Fetch_and_op(const void *origin_addr, void *result_addr, MPI_Datatype datatype, int target_rank,
                     MPI_Aint target_disp, MPI_Op op, MPI_Win win)
{
    return PMPI_Fetch_and_op(operand_of(origin_addr, result_addr), result_addr, datatype, target_rank,
                             target_disp, op, win);
}

int MPI_Compare_and_swap(const void *origin_addr, const void *compare_addr, void *result_addr,
                         MPI_Datatype datatype, int target_rank, MPI_Aint target_disp, MPI_Win win)
{
    return PMPI_Compare_and_swap(operand_of(origin_addr, result_addr), compare_addr, result_addr, datatype,
                                 target_rank, target_disp, win);
}

#define FILE_CALLS(suffix)                                                                                   \
    int MPI_File_write_##suffix(MPI_File fh, MPI_Offset offset, const void *buf, int count,                  \
                                MPI_Datatype datatype, MPI_Status *status)                                   \
    {                                                                                                        \
        return PMPI_File_write_##suffix(                                                                     \
            fh, offset, getenv("DAMAGE") ? damaged_copy(buf, (size_t)count) : buf, count, datatype, status); \
    }                                                                                                        \
    int MPI_File_read_##suffix(MPI_File fh, MPI_Offset offset, void *buf, int count, MPI_Datatype datatype,  \
                               MPI_Status *status)                                                           \
    {                                                                                                        \
        return flipped(victim(buf), PMPI_File_read_##suffix(fh, offset, buf, count, datatype, status));      \
    }

FILE_CALLS(at)
FILE_CALLS(at_all)
