#include "benchmarks/harness/bench.h"

enum { WINDOW = 64 };
enum { TAG_DATA, TAG_ACKNOWLEDGEMENT };

static void partners_set(struct cell *cell, int to, int from)
{
    cell->to = to;
    cell->from = from;
    cell->count = (int)cell->bytes;
    cell->send = (struct buffer){ .blocks = to != MPI_PROC_NULL, .block_bytes = cell->bytes };
    cell->receive = (struct buffer){ .blocks = from != MPI_PROC_NULL, .block_bytes = cell->bytes };
}

static struct origin partner_origin(const struct cell *cell, int block)
{
    return (struct origin){ .rank = cell->from, .ranks = 1, .block = block };
}

static bool leads_pair(const struct cell *cell)
{
    return cell->team->index == 0;
}

static const char *pair_prepare(struct cell *cell)
{
    const int partner = team_rank_of(cell->team, 1 - cell->team->index);

    partners_set(cell, partner, partner);
    return NULL;
}

static int first_error(int earlier, int later)
{
    return earlier != MPI_SUCCESS ? earlier : later;
}

static int message_send(const struct cell *cell)
{
    return MPI_Send(cell->send.data, cell->count, MPI_BYTE, cell->to, TAG_DATA, cell->comm);
}

static int message_receive(const struct cell *cell)
{
    return MPI_Recv(cell->receive.data, cell->count, MPI_BYTE, cell->from, TAG_DATA, cell->comm,
                    MPI_STATUS_IGNORE);
}

static int latency_run(const struct cell *cell)
{
    const int code = leads_pair(cell) ? message_send(cell) : message_receive(cell);

    return first_error(code, leads_pair(cell) ? message_receive(cell) : message_send(cell));
}

const struct bench bench_latency = {
    .name = "latency",
    .summary = "half a round trip between two ranks",
    .kind = BENCH_PAIR,
    .honours = HONOURS_LOOP,
    .may_batch = true,
    .messages_per_call = 2,
    .directions = 1,
    .prepare = pair_prepare,
    .run = latency_run,
    .origin = partner_origin,
};

/* As in OSU and IMB, a window's messages share one buffer, so that they stay in the same cache. */
static int window_run(const struct cell *cell)
{
    MPI_Request requests[2 * WINDOW];
    MPI_Status statuses[2 * WINDOW];
    int started = 0, code = MPI_SUCCESS;

    for (int i = 0; i < WINDOW * cell->receive.blocks && code == MPI_SUCCESS; i++) {
        code = MPI_Irecv(cell->receive.data, cell->count, MPI_BYTE, cell->from, TAG_DATA, cell->comm,
                         &requests[started]);
        started += code == MPI_SUCCESS;
    }
    for (int i = 0; i < WINDOW * cell->send.blocks && code == MPI_SUCCESS; i++) {
        code = MPI_Isend(cell->send.data, cell->count, MPI_BYTE, cell->to, TAG_DATA, cell->comm,
                         &requests[started]);
        started += code == MPI_SUCCESS;
    }
    return first_error(code, MPI_Waitall(started, requests, statuses));
}

static const char *bandwidth_prepare(struct cell *cell)
{
    pair_prepare(cell);
    (leads_pair(cell) ? &cell->receive : &cell->send)->blocks = 0;
    return NULL;
}

static int bandwidth_run(const struct cell *cell)
{
    const int code = window_run(cell);

    if (leads_pair(cell))
        return first_error(code, MPI_Recv(NULL, 0, MPI_BYTE, cell->from, TAG_ACKNOWLEDGEMENT, cell->comm,
                                          MPI_STATUS_IGNORE));
    return first_error(code, MPI_Send(NULL, 0, MPI_BYTE, cell->to, TAG_ACKNOWLEDGEMENT, cell->comm));
}

const struct bench bench_bandwidth = {
    .name = "bandwidth",
    .summary = "windows of 64 messages from one rank to another",
    .kind = BENCH_PAIR,
    .honours = HONOURS_LOOP,
    .may_batch = true,
    .messages_per_call = WINDOW,
    .directions = 1,
    .prepare = bandwidth_prepare,
    .run = bandwidth_run,
    .origin = partner_origin,
};

const struct bench bench_bibandwidth = {
    .name = "bibandwidth",
    .summary = "windows of 64 messages both ways between two ranks",
    .kind = BENCH_PAIR,
    .honours = HONOURS_LOOP,
    .may_batch = true,
    .messages_per_call = WINDOW,
    .directions = 2,
    .prepare = pair_prepare,
    .run = window_run,
    .origin = partner_origin,
};

static int exchange_run(const struct cell *cell)
{
    return MPI_Sendrecv(cell->send.data, cell->count * cell->send.blocks, MPI_BYTE, cell->to, TAG_DATA,
                        cell->receive.data, cell->count * cell->receive.blocks, MPI_BYTE, cell->from,
                        TAG_DATA, cell->comm, MPI_STATUS_IGNORE);
}

static const char *sendrecv_prepare(struct cell *cell)
{
    const int half = cell->ranks / 2;
    const int partner = cell->rank < 2 * half ? (cell->rank + half) % (2 * half) : MPI_PROC_NULL;

    partners_set(cell, partner, partner);
    return NULL;
}

const struct bench bench_sendrecv = {
    .name = "sendrecv",
    .summary = "rank a exchanges with rank a + N/2",
    .kind = BENCH_EXCHANGE,
    .honours = HONOURS_LOOP,
    .may_batch = true,
    .directions = 2,
    .prepare = sendrecv_prepare,
    .run = exchange_run,
    .origin = partner_origin,
};

static const char *ring_prepare(struct cell *cell)
{
    partners_set(cell, (cell->rank + 1) % cell->ranks, (cell->rank + cell->ranks - 1) % cell->ranks);
    return NULL;
}

const struct bench bench_ring = {
    .name = "ring",
    .summary = "each rank sends to the next and receives from the one before",
    .kind = BENCH_EXCHANGE,
    .honours = HONOURS_LOOP,
    .may_batch = true,
    .directions = 2,
    .prepare = ring_prepare,
    .run = exchange_run,
    .origin = partner_origin,
};
