/* The benchmarks of a pair, on requests that are made once and started many times. */
#include "benchmarks/ops/point_to_point.h"
#include "common/memory.h"

struct requests {
    MPI_Request items[2 * WINDOW]; /* the receives, then the sends */
    int count;
};

static int requests_make(struct cell *cell)
{
    const int messages = cell->bench->messages_per_call == WINDOW ? WINDOW : 1;
    struct requests *requests = cell->state = xcalloc(1, sizeof *requests);
    int code = MPI_SUCCESS;

    for (int i = 0; i < messages * cell->receive.blocks && code == MPI_SUCCESS; i++)
        code = MPI_Recv_init(cell->receive.data, cell->count, MPI_BYTE, cell->from, TAG_DATA, cell->comm,
                             &requests->items[requests->count++]);
    for (int i = 0; i < messages * cell->send.blocks && code == MPI_SUCCESS; i++)
        code = MPI_Send_init(cell->send.data, cell->count, MPI_BYTE, cell->to, TAG_DATA, cell->comm,
                             &requests->items[requests->count++]);
    return code;
}

static int requests_free(struct cell *cell)
{
    struct requests *requests = cell->state;
    int code = MPI_SUCCESS;

    for (int i = 0; i < requests->count; i++)
        code = first_error(code, MPI_Request_free(&requests->items[i]));
    return code;
}

static int requests_complete(MPI_Request *requests, int count)
{
    MPI_Status statuses[2 * WINDOW];
    const int code = MPI_Startall(count, requests);

    /* NOLINTNEXTLINE(clang-analyzer-optin.mpi.MPI-Checker): it does not know MPI_Startall */
    return first_error(code, MPI_Waitall(count, requests, statuses));
}

static int latency_run(const struct cell *cell)
{
    struct requests *requests = cell->state;
    const int code = requests_complete(&requests->items[leads_pair(cell)], 1);

    return first_error(code, requests_complete(&requests->items[!leads_pair(cell)], 1));
}

PARTNER_BENCH(persistent_latency, "latency with persistent requests", AS_LATENCY, .open = requests_make,
              .close = requests_free, .run = latency_run);

static int window_run(const struct cell *cell)
{
    struct requests *requests = cell->state;

    return requests_complete(requests->items, requests->count);
}

static int bandwidth_run(const struct cell *cell)
{
    const int code = window_run(cell);

    return first_error(code, window_acknowledge(cell));
}

PARTNER_BENCH(persistent_bandwidth, "bandwidth with persistent requests", AS_BANDWIDTH, .open = requests_make,
              .close = requests_free, .run = bandwidth_run);

PARTNER_BENCH(persistent_bibandwidth, "bibandwidth with persistent requests", AS_BIBANDWIDTH,
              .open = requests_make, .close = requests_free, .run = window_run);
