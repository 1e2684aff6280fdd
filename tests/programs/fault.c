/* Injects faults into calls on MPI_COMM_WORLD. Load it with LD_PRELOAD, and set:
 *
 * FAULT            crash, hang   one rank stops in the call
 *                  wrong         one rank's result, or its contribution if it gets none, is damaged
 *                  clobber       one rank's send buffer is changed
 *                  error         one rank's call works, but returns an error
 *                  nothing       every rank skips the call (which is also what `wrong` does to a barrier)
 *                  slow          the call takes FAULT_FACTOR (2) times as long, on every rank
 *                  Anything else is inert.
 * FAULT_CALL       a collective in lower case (allreduce), recv, irecv, sendrecv, or all
 * FAULT_ALGORITHM  act only while MPICH's MPIR_CVAR_<COLLECTIVE>_INTRA_ALGORITHM has this number.
 *                  0 is the default choice, which a tuning file replaces too
 * FAULT_KNOB       with this value, "best", the fault is lifted. Any other does nothing
 * FAULT_LARGE      under "best", calls that send this many bytes or more are three times slower still
 * FAULT_UNLESS     the name of a variable that lifts the fault when it is set
 * FAULT_WHILE      the name of a variable that lifts the fault when it is not set
 * FAULT_CROSSING   act only on calls that UCX_RNDV_THRESH, or else FAULT_THRESHOLD (8256), puts on the
 *                  wrong side of this size
 * FAULT_RANK       the one rank (the last)
 */
#include <ctype.h>
#include <mpi.h>
#include <signal.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum kind { INERT, CRASH, HANG, WRONG, CLOBBER, ERROR, NOTHING, SLOW, KINDS };

static const char *const kind_names[KINDS] = { "",        "crash", "hang",    "wrong",
                                               "clobber", "error", "nothing", "slow" };

static struct {
    enum kind kind;
    const char *call;
    bool is_every_call;
    int algorithm, rank; /* -1 if not given */
    double factor, clock_factor, least_bytes, crossing, threshold;
} fault;

struct span {
    const void *data;
    size_t bytes;
};

struct call {
    enum kind kind; /* what happens to it on this rank */
    struct span send, receive;
    double start;
};

static double clock_offset_s;
static struct call pending_receive;

static double setting(const char *name, double fallback)
{
    const char *text = getenv(name);

    return text && *text ? strtod(text, NULL) : fallback;
}

__attribute__((constructor)) static void fault_read(void)
{
    const char *kind = getenv("FAULT"), *call = getenv("FAULT_CALL");

    const char *knob = getenv("FAULT_KNOB"), *remedy = getenv("FAULT_UNLESS"), *cause = getenv("FAULT_WHILE");
    const bool is_lifted =
        (knob && !strcmp(knob, "best")) || (remedy && getenv(remedy)) || (cause && !getenv(cause));

    for (int i = 0; kind && i < KINDS && !is_lifted; i++)
        if (!strcmp(kind, kind_names[i]))
            fault.kind = (enum kind)i;
    fault.call = call ? call : "allreduce";
    fault.is_every_call = !strcmp(fault.call, "all");
    fault.algorithm = (int)setting("FAULT_ALGORITHM", -1);
    fault.rank = (int)setting("FAULT_RANK", -1);
    fault.factor = setting("FAULT_FACTOR", 2);
    fault.clock_factor = 1;
    fault.crossing = setting("FAULT_CROSSING", 0);
    fault.threshold = setting("UCX_RNDV_THRESH", setting("FAULT_THRESHOLD", 8256));
    if (fault.kind == INERT && (fault.least_bytes = setting("FAULT_LARGE", 0)) > 0) {
        fault.kind = SLOW;
        fault.factor *= 3;
    }
    /* So that the slow side runs the very same code. */
    if (fault.kind == SLOW && fault.is_every_call && fault.algorithm < 0) {
        fault.clock_factor = fault.factor;
        fault.kind = INERT;
    }
}

double MPI_Wtime(void)
{
    return PMPI_Wtime() * fault.clock_factor + clock_offset_s;
}

static int rank_in(MPI_Comm comm)
{
    int rank;

    PMPI_Comm_rank(comm, &rank);
    return rank;
}

static int size_of(MPI_Comm comm)
{
    int size;

    PMPI_Comm_size(comm, &size);
    return size;
}

static int forced_algorithm(const char *collective)
{
    static bool is_initialised;
    MPI_T_cvar_handle handle;
    char name[96];
    int provided, index, count, number = -1;

    if (!is_initialised)
        is_initialised = PMPI_T_init_thread(MPI_THREAD_SINGLE, &provided) == MPI_SUCCESS;
    snprintf(name, sizeof name, "MPIR_CVAR_%s_INTRA_ALGORITHM", collective);
    for (char *letter = name; *letter; letter++)
        *letter = (char)toupper((unsigned char)*letter);
    if (PMPI_T_cvar_get_index(name, &index) || PMPI_T_cvar_handle_alloc(index, NULL, &handle, &count))
        return -1;
    PMPI_T_cvar_read(handle, &number);
    PMPI_T_cvar_handle_free(&handle);
    return !number && getenv("MPIR_CVAR_COLL_SELECTION_TUNING_JSON_FILE") ? -1 : number;
}

static enum kind kind_for(const char *name, MPI_Comm comm)
{
    if (fault.kind == INERT || comm != MPI_COMM_WORLD ||
        (!fault.is_every_call && strcmp(name, fault.call) != 0) ||
        (fault.algorithm >= 0 && forced_algorithm(name) != fault.algorithm))
        return INERT;
    if (fault.kind == NOTHING || (fault.kind == WRONG && !strcmp(name, "barrier")))
        return NOTHING;
    if (fault.rank < 0)
        return fault.kind == SLOW || rank_in(comm) == size_of(comm) - 1 ? fault.kind : INERT;
    return rank_in(comm) == fault.rank ? fault.kind : INERT;
}

static struct span span_of(const void *data, int count, MPI_Datatype type)
{
    int element_bytes = 0;

    if (fault.kind != INERT && count && data != MPI_IN_PLACE)
        PMPI_Type_size(type, &element_bytes);
    return (struct span){ data, (size_t)count * (size_t)element_bytes };
}

/* On a little-endian machine, this is the sign of the last number, which no sum can round away. */
static void last_bit_flip(struct span span)
{
    if (span.bytes)
        ((unsigned char *)span.data)[span.bytes - 1] ^= 0x80;
}

static struct call call_begin(const char *name, MPI_Comm comm, struct span send, struct span receive)
{
    const double bytes = (double)send.bytes;
    const bool is_spared = bytes < fault.least_bytes ||
                           (fault.crossing > 0 && (bytes < fault.crossing) == (bytes < fault.threshold));
    struct call call = { is_spared ? INERT : kind_for(name, comm), send, receive, 0 };

    if (call.kind == CRASH) {
        fprintf(stderr, "fault: injected crash in %s on rank %d\n", name, rank_in(comm));
        signal(SIGSEGV, SIG_DFL);
        raise(SIGSEGV);
    }
    while (call.kind == HANG)
        pause();
    if (call.kind == WRONG && !receive.bytes)
        last_bit_flip(send);
    if (call.kind == SLOW)
        call.start = PMPI_Wtime();
    return call;
}

/* The clock is put forward instead: partners that waited out each other's delay would stretch it again. */
static void call_stretch(const struct call *call)
{
    clock_offset_s += (PMPI_Wtime() - call->start) * (fault.factor - 1);
}

static int call_end(const struct call *call, int code)
{
    if (call->kind == WRONG)
        last_bit_flip(call->receive.bytes ? call->receive : call->send);
    if (call->kind == CLOBBER)
        last_bit_flip(call->send);
    if (call->kind == SLOW)
        call_stretch(call);
    return call->kind == ERROR ? MPI_ERR_OTHER : code;
}

#define INTERCEPT(name, send, receive, real_call)                                                            \
    const struct call call = call_begin(name, comm, send, receive);                                          \
    return call_end(&call, call.kind == NOTHING ? MPI_SUCCESS : (real_call))

static const struct span no_data;

static struct span span_if(bool condition, const void *data, int count, MPI_Datatype type)
{
    return span_of(data, condition ? count : 0, type);
}

static struct span span_of_blocks(const void *data, const int *counts, const int *displacements,
                                  MPI_Datatype type, MPI_Comm comm)
{
    const int last = size_of(comm) - 1;

    return span_of(data, data == MPI_IN_PLACE ? 0 : displacements[last] + counts[last], type);
}

int MPI_Irecv(void *buf, int count, MPI_Datatype datatype, int source, int tag, MPI_Comm comm,
              MPI_Request *request)
{
    if (comm == MPI_COMM_WORLD)
        pending_receive = call_begin("irecv", comm, no_data, span_of(buf, count, datatype));
    return PMPI_Irecv(buf, count, datatype, source, tag, comm, request);
}

int MPI_Waitall(int count, MPI_Request array_of_requests[], MPI_Status array_of_statuses[])
{
    const struct call call = pending_receive;

    pending_receive.kind = INERT;
    return call_end(&call, PMPI_Waitall(count, array_of_requests, array_of_statuses));
}

int MPI_Recv(void *buf, int count, MPI_Datatype datatype, int source, int tag, MPI_Comm comm,
             MPI_Status *status)
{
    INTERCEPT("recv", no_data, span_of(buf, count, datatype),
              PMPI_Recv(buf, count, datatype, source, tag, comm, status));
}

int MPI_Sendrecv(const void *sendbuf, int sendcount, MPI_Datatype sendtype, int dest, int sendtag,
                 void *recvbuf, int recvcount, MPI_Datatype recvtype, int source, int recvtag, MPI_Comm comm,
                 MPI_Status *status)
{
    INTERCEPT("sendrecv", span_of(sendbuf, sendcount, sendtype), span_of(recvbuf, recvcount, recvtype),
              PMPI_Sendrecv(sendbuf, sendcount, sendtype, dest, sendtag, recvbuf, recvcount, recvtype, source,
                            recvtag, comm, status));
}

int MPI_Barrier(MPI_Comm comm)
{
    INTERCEPT("barrier", no_data, no_data, PMPI_Barrier(comm));
}

int MPI_Bcast(void *buffer, int count, MPI_Datatype datatype, int root, MPI_Comm comm)
{
    INTERCEPT("bcast", span_if(rank_in(comm) == root, buffer, count, datatype),
              span_if(rank_in(comm) != root, buffer, count, datatype),
              PMPI_Bcast(buffer, count, datatype, root, comm));
}

int MPI_Gather(const void *sendbuf, int sendcount, MPI_Datatype sendtype, void *recvbuf, int recvcount,
               MPI_Datatype recvtype, int root, MPI_Comm comm)
{
    INTERCEPT("gather", span_of(sendbuf, sendcount, sendtype),
              span_if(rank_in(comm) == root, recvbuf, recvcount * size_of(comm), recvtype),
              PMPI_Gather(sendbuf, sendcount, sendtype, recvbuf, recvcount, recvtype, root, comm));
}

int MPI_Scatter(const void *sendbuf, int sendcount, MPI_Datatype sendtype, void *recvbuf, int recvcount,
                MPI_Datatype recvtype, int root, MPI_Comm comm)
{
    INTERCEPT("scatter", span_if(rank_in(comm) == root, sendbuf, sendcount * size_of(comm), sendtype),
              span_of(recvbuf, recvcount, recvtype),
              PMPI_Scatter(sendbuf, sendcount, sendtype, recvbuf, recvcount, recvtype, root, comm));
}

int MPI_Allgather(const void *sendbuf, int sendcount, MPI_Datatype sendtype, void *recvbuf, int recvcount,
                  MPI_Datatype recvtype, MPI_Comm comm)
{
    INTERCEPT("allgather", span_of(sendbuf, sendcount, sendtype),
              span_of(recvbuf, recvcount * size_of(comm), recvtype),
              PMPI_Allgather(sendbuf, sendcount, sendtype, recvbuf, recvcount, recvtype, comm));
}

int MPI_Allgatherv(const void *sendbuf, int sendcount, MPI_Datatype sendtype, void *recvbuf,
                   const int recvcounts[], const int displs[], MPI_Datatype recvtype, MPI_Comm comm)
{
    INTERCEPT("allgatherv", span_of(sendbuf, sendcount, sendtype),
              span_of_blocks(recvbuf, recvcounts, displs, recvtype, comm),
              PMPI_Allgatherv(sendbuf, sendcount, sendtype, recvbuf, recvcounts, displs, recvtype, comm));
}

int MPI_Alltoall(const void *sendbuf, int sendcount, MPI_Datatype sendtype, void *recvbuf, int recvcount,
                 MPI_Datatype recvtype, MPI_Comm comm)
{
    INTERCEPT("alltoall", span_of(sendbuf, sendcount * size_of(comm), sendtype),
              span_of(recvbuf, recvcount * size_of(comm), recvtype),
              PMPI_Alltoall(sendbuf, sendcount, sendtype, recvbuf, recvcount, recvtype, comm));
}

int MPI_Alltoallv(const void *sendbuf, const int sendcounts[], const int sdispls[], MPI_Datatype sendtype,
                  void *recvbuf, const int recvcounts[], const int rdispls[], MPI_Datatype recvtype,
                  MPI_Comm comm)
{
    INTERCEPT(
        "alltoallv", span_of_blocks(sendbuf, sendcounts, sdispls, sendtype, comm),
        span_of_blocks(recvbuf, recvcounts, rdispls, recvtype, comm),
        PMPI_Alltoallv(sendbuf, sendcounts, sdispls, sendtype, recvbuf, recvcounts, rdispls, recvtype, comm));
}

int MPI_Reduce(const void *sendbuf, void *recvbuf, int count, MPI_Datatype datatype, MPI_Op op, int root,
               MPI_Comm comm)
{
    INTERCEPT("reduce", span_of(sendbuf, count, datatype),
              span_if(rank_in(comm) == root, recvbuf, count, datatype),
              PMPI_Reduce(sendbuf, recvbuf, count, datatype, op, root, comm));
}

int MPI_Allreduce(const void *sendbuf, void *recvbuf, int count, MPI_Datatype datatype, MPI_Op op,
                  MPI_Comm comm)
{
    INTERCEPT("allreduce", span_of(sendbuf, count, datatype), span_of(recvbuf, count, datatype),
              PMPI_Allreduce(sendbuf, recvbuf, count, datatype, op, comm));
}

int MPI_Scan(const void *sendbuf, void *recvbuf, int count, MPI_Datatype datatype, MPI_Op op, MPI_Comm comm)
{
    INTERCEPT("scan", span_of(sendbuf, count, datatype), span_of(recvbuf, count, datatype),
              PMPI_Scan(sendbuf, recvbuf, count, datatype, op, comm));
}

int MPI_Exscan(const void *sendbuf, void *recvbuf, int count, MPI_Datatype datatype, MPI_Op op, MPI_Comm comm)
{
    INTERCEPT("exscan", span_of(sendbuf, count, datatype),
              span_if(rank_in(comm) > 0, recvbuf, count, datatype),
              PMPI_Exscan(sendbuf, recvbuf, count, datatype, op, comm));
}

int MPI_Reduce_scatter(const void *sendbuf, void *recvbuf, const int recvcounts[], MPI_Datatype datatype,
                       MPI_Op op, MPI_Comm comm)
{
    INTERCEPT("reduce_scatter", span_of(sendbuf, recvcounts[0], datatype),
              span_of(recvbuf, recvcounts[rank_in(comm)], datatype),
              PMPI_Reduce_scatter(sendbuf, recvbuf, recvcounts, datatype, op, comm));
}

int MPI_Reduce_scatter_block(const void *sendbuf, void *recvbuf, int recvcount, MPI_Datatype datatype,
                             MPI_Op op, MPI_Comm comm)
{
    INTERCEPT("reduce_scatter_block", span_of(sendbuf, recvcount * size_of(comm), datatype),
              span_of(recvbuf, recvcount, datatype),
              PMPI_Reduce_scatter_block(sendbuf, recvbuf, recvcount, datatype, op, comm));
}
