/* Shows what the benchmark asks of MPI. Load it with LD_PRELOAD. Each rank writes a JSON line for each call
 * below to trace.RANK, in the working directory. The ranks' clocks are set 1000 s apart.
 *
 * TRACE_DELAY    a broadcast seems to take rank r (r + 1) times so many seconds longer
 * TRACE_TOUCHES  tell which of alltoall's buffers had their last byte touched since the call before
 */
#include <mpi.h>
#include <signal.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

enum { SEND, RECEIVE, BUFFERS };

#define CLOCK_SKEW_S 1000.0

static FILE *out;
static int own_rank, ranks;
static double clock_offset_s;
static size_t page_bytes;
static char *guarded_pages[BUFFERS];
static volatile sig_atomic_t was_touched[BUFFERS];
static long clock_readings_sent;
static double latest_reading;

/* A read, a write and a cache flush all fault on a guarded page. */
static void touch_note(int number, siginfo_t *info, void *context)
{
    (void)context;
    for (int i = 0; i < BUFFERS; i++)
        if ((uintptr_t)info->si_addr - (uintptr_t)guarded_pages[i] < page_bytes) {
            was_touched[i] = 1;
            mprotect(guarded_pages[i], page_bytes, PROT_READ | PROT_WRITE);
            return;
        }
    signal(number, SIG_DFL);
}

static void guard_set(int buffer, const void *data, size_t bytes)
{
    char *last = (char *)data + bytes - 1;

    guarded_pages[buffer] = last - (uintptr_t)last % page_bytes;
    was_touched[buffer] = 0;
    mprotect(guarded_pages[buffer], page_bytes, PROT_NONE);
}

int MPI_Init(int *argc, char ***argv)
{
    const int code = PMPI_Init(argc, argv);
    char path[32];

    PMPI_Comm_rank(MPI_COMM_WORLD, &own_rank);
    PMPI_Comm_size(MPI_COMM_WORLD, &ranks);
    snprintf(path, sizeof path, "trace.%d", own_rank);
    if (!(out = fopen(path, "we")))
        abort();
    clock_offset_s = CLOCK_SKEW_S * (own_rank % 2 ? own_rank : -own_rank);
    page_bytes = (size_t)sysconf(_SC_PAGESIZE);
    if (getenv("TRACE_TOUCHES"))
        sigaction(SIGSEGV, &(struct sigaction){ .sa_sigaction = touch_note, .sa_flags = SA_SIGINFO }, NULL);
    return code;
}

double MPI_Wtime(void)
{
    return latest_reading = PMPI_Wtime() + clock_offset_s;
}

int MPI_Send(const void *buf, int count, MPI_Datatype datatype, int dest, int tag, MPI_Comm comm)
{
    clock_readings_sent += datatype == MPI_DOUBLE && count == 1 && *(const double *)buf == latest_reading;
    return PMPI_Send(buf, count, datatype, dest, tag, comm);
}

static void call_begin(const char *name, const void *input, int count)
{
    fprintf(out, "{\"call\":\"%s\",\"in_place\":%s,\"count\":%d,\"clock_readings_sent\":%ld", name,
            input == MPI_IN_PLACE ? "true" : "false", count, clock_readings_sent);
}

static int call_end(int code)
{
    fputs("}\n", out);
    return code;
}

int MPI_Bcast(void *buffer, int count, MPI_Datatype datatype, int root, MPI_Comm comm)
{
    const char *delay = getenv("TRACE_DELAY");

    call_begin("bcast", buffer, count);
    fprintf(out, ",\"root\":%d", root);
    clock_offset_s += delay ? (own_rank + 1) * strtod(delay, NULL) : 0;
    return call_end(PMPI_Bcast(buffer, count, datatype, root, comm));
}

int MPI_Allreduce(const void *sendbuf, void *recvbuf, int count, MPI_Datatype datatype, MPI_Op op,
                  MPI_Comm comm)
{
    char type_name[MPI_MAX_OBJECT_NAME];
    int length;

    PMPI_Type_get_name(datatype, type_name, &length);
    call_begin("allreduce", sendbuf, count);
    fprintf(out, ",\"datatype\":\"%s\",\"operation\":\"%s\"", type_name,
            op == MPI_SUM   ? "sum"
            : op == MPI_MAX ? "max"
            : op == MPI_MIN ? "min"
                            : "other");
    return call_end(PMPI_Allreduce(sendbuf, recvbuf, count, datatype, op, comm));
}

int MPI_Allgatherv(const void *sendbuf, int sendcount, MPI_Datatype sendtype, void *recvbuf,
                   const int recvcounts[], const int displs[], MPI_Datatype recvtype, MPI_Comm comm)
{
    call_begin("allgatherv", sendbuf, sendcount);
    for (int rank = 0; rank < ranks; rank++)
        fprintf(out, "%s%d%s", rank ? "," : ",\"counts\":[", recvcounts[rank], rank + 1 < ranks ? "" : "]");
    return call_end(
        PMPI_Allgatherv(sendbuf, sendcount, sendtype, recvbuf, recvcounts, displs, recvtype, comm));
}

int MPI_Alltoall(const void *sendbuf, int sendcount, MPI_Datatype sendtype, void *recvbuf, int recvcount,
                 MPI_Datatype recvtype, MPI_Comm comm)
{
    call_begin("alltoall", sendbuf, recvcount);
    fprintf(out, ",\"touched\":[%d,%d]", was_touched[SEND], was_touched[RECEIVE]);
    for (int i = 0; i < BUFFERS && guarded_pages[i]; i++)
        mprotect(guarded_pages[i], page_bytes, PROT_READ | PROT_WRITE);
    if (sendbuf != MPI_IN_PLACE && sendcount)
        fprintf(out, ",\"first_byte\":%d", *(const unsigned char *)sendbuf);

    const int code = PMPI_Alltoall(sendbuf, sendcount, sendtype, recvbuf, recvcount, recvtype, comm);
    if (getenv("TRACE_TOUCHES")) {
        guard_set(SEND, sendbuf, (size_t)sendcount * (size_t)ranks);
        guard_set(RECEIVE, recvbuf, (size_t)recvcount * (size_t)ranks);
    }
    return call_end(code);
}
