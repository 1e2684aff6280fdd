/* Preloaded, it makes a real MPI library GPU-aware for the stand-in driver. It defines the PMPI_ names too,
 * so that it can lie beneath a profiler. Like a real library, it needs the GPU chosen before MPI_Init.
 *
 * AWARE_EXCEPT   a call, such as Alltoall, or "all", that still takes GPU memory for the host's
 * AWARE_LOSES    a call that delivers nothing to a GPU
 * AWARE_STAGED   a factor that slows the clock once GPU memory has been seen
 * AWARE_FAST     a value of UCX_TLS that lifts that factor
 */
#include "tests/programs/gpu_driver.h"

#include <dlfcn.h>
#include <mpi.h>
#include <stdlib.h>
#include <string.h>

static __typeof__(stand_in_data) *data_of;
static bool has_seen_gpu;

static bool is_set_to(const char *variable, const char *value)
{
    const char *given = getenv(variable);

    return given && value && !strcmp(given, value);
}

static void *reach(const char *call, const void *address)
{
    void *data = data_of && !is_set_to("AWARE_EXCEPT", call) && !is_set_to("AWARE_EXCEPT", "all")
                     ? data_of(address, 1)
                     : NULL;

    has_seen_gpu |= data != NULL;
    return data ? data : (void *)address;
}

static void *reach_output(const char *call, void *address)
{
    static char elsewhere[1 << 23];
    void *data = reach(call, address);

    return data != address && is_set_to("AWARE_LOSES", call) ? elsewhere : data;
}

#define WRAP(Call, parameters, ...)                                                                          \
    int PMPI_##Call parameters                                                                               \
    {                                                                                                        \
        static __typeof__(PMPI_##Call) *next;                                                                \
        static const char call[] = #Call;                                                                    \
                                                                                                             \
        next = next ? next : (__typeof__(next))dlsym(RTLD_NEXT, "PMPI_" #Call);                              \
        return next(__VA_ARGS__);                                                                            \
    }                                                                                                        \
    int MPI_##Call parameters __attribute__((alias("PMPI_" #Call)));

#define IN reach(call, in)
#define OUT reach_output(call, out)

int PMPI_Init(int *argc, char ***argv)
{
    void *driver = dlopen("libcuda.so.1", RTLD_LAZY | RTLD_NOLOAD);

    driver = driver ? driver : dlopen("libamdhip64.so", RTLD_LAZY | RTLD_NOLOAD);
    if (driver && ((bool (*)(void))dlsym(driver, "stand_in_is_selected"))())
        data_of = (__typeof__(data_of))dlsym(driver, "stand_in_data");
    return ((__typeof__(PMPI_Init) *)dlsym(RTLD_NEXT, "PMPI_Init"))(argc, argv);
}
int MPI_Init(int *argc, char ***argv) __attribute__((alias("PMPI_Init")));

double MPI_Wtime(void)
{
    const char *factor = getenv("AWARE_STAGED");

    return PMPI_Wtime() *
           (factor && has_seen_gpu && !is_set_to("UCX_TLS", getenv("AWARE_FAST")) ? strtod(factor, NULL) : 1);
}

/* NOLINTBEGIN(readability-inconsistent-declaration-parameter-name) */
/* clang-format off */
#define DATA int count, MPI_Datatype type
#define PEER int peer, int tag, MPI_Comm comm
#define SENDS(Call) WRAP(Call, (const void *in, DATA, PEER, MPI_Request *request), IN, count, type, peer, tag, comm, request)
#define RECEIVES(Call) WRAP(Call, (void *out, DATA, PEER, MPI_Request *request), OUT, count, type, peer, tag, comm, request)
#define REDUCES(Call) WRAP(Call, (const void *in, void *out, DATA, MPI_Op op, MPI_Comm comm), IN, OUT, count, type, op, comm)
#define BLOCKS const void *in, DATA, void *out, int received, MPI_Datatype other
#define EXCHANGES(Call) WRAP(Call, (BLOCKS, MPI_Comm comm), IN, count, type, OUT, received, other, comm)
#define ROOTED(Call) WRAP(Call, (BLOCKS, int root, MPI_Comm comm), IN, count, type, OUT, received, other, root, comm)
#define UNEVEN_IN const void *in, const int *counts, const int *places
#define UNEVEN_OUT void *out, const int *out_counts, const int *out_places

WRAP(Send, (const void *in, DATA, PEER), IN, count, type, peer, tag, comm)
WRAP(Recv, (void *out, DATA, PEER, MPI_Status *status), OUT, count, type, peer, tag, comm, status)
WRAP(Sendrecv, (const void *in, DATA, int to, int to_tag, void *out, int received, MPI_Datatype other, PEER, MPI_Status *status),
     IN, count, type, to, to_tag, OUT, received, other, peer, tag, comm, status)
SENDS(Isend) SENDS(Send_init) RECEIVES(Irecv) RECEIVES(Recv_init)
WRAP(Bcast, (void *out, DATA, int root, MPI_Comm comm), OUT, count, type, root, comm)
WRAP(Reduce, (const void *in, void *out, DATA, MPI_Op op, int root, MPI_Comm comm), IN, OUT, count, type, op, root, comm)
WRAP(Reduce_scatter, (const void *in, void *out, const int *counts, MPI_Datatype type, MPI_Op op, MPI_Comm comm),
     IN, OUT, counts, type, op, comm)
REDUCES(Allreduce) REDUCES(Scan) REDUCES(Exscan) REDUCES(Reduce_scatter_block)
EXCHANGES(Allgather) EXCHANGES(Alltoall) ROOTED(Gather) ROOTED(Scatter)
WRAP(Allgatherv, (const void *in, DATA, UNEVEN_OUT, MPI_Datatype other, MPI_Comm comm),
     IN, count, type, OUT, out_counts, out_places, other, comm)
WRAP(Gatherv, (const void *in, DATA, UNEVEN_OUT, MPI_Datatype other, int root, MPI_Comm comm),
     IN, count, type, OUT, out_counts, out_places, other, root, comm)
WRAP(Scatterv, (UNEVEN_IN, MPI_Datatype other, void *out, DATA, int root, MPI_Comm comm),
     IN, counts, places, other, OUT, count, type, root, comm)
WRAP(Alltoallv, (UNEVEN_IN, MPI_Datatype type, UNEVEN_OUT, MPI_Datatype other, MPI_Comm comm),
     IN, counts, places, type, OUT, out_counts, out_places, other, comm)
WRAP(Alltoallw, (UNEVEN_IN, const MPI_Datatype *types, UNEVEN_OUT, const MPI_Datatype *others, MPI_Comm comm),
     IN, counts, places, types, OUT, out_counts, out_places, others, comm)
    /* clang-format on */
    /* NOLINTEND(readability-inconsistent-declaration-parameter-name) */
