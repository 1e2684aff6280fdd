#include "benchmarks/ops/point_to_point.h"

#include "common/memory.h"
#include "common/random.h"

#include <stdlib.h>

static void partners_set(struct cell *cell, int to, int from)
{
    cell->to = to;
    cell->from = from;
    cell->count = (int)cell->bytes;
    cell->send = (struct buffer){ .blocks = to != MPI_PROC_NULL, .block_bytes = cell->bytes };
    cell->receive = (struct buffer){ .blocks = from != MPI_PROC_NULL, .block_bytes = cell->bytes };
}

struct origin partner_origin(const struct cell *cell, int block)
{
    return (struct origin){ .rank = cell->from, .ranks = 1, .block = block };
}

const char *pair_prepare(struct cell *cell)
{
    const int partner = team_rank_of(cell->team, 1 - cell->team->index);

    partners_set(cell, partner, partner);
    return NULL;
}

static inline int message_send(const struct cell *cell, int block)
{
    return MPI_Send(block_of(&cell->send, block), cell->count, MPI_BYTE, cell->to, TAG_DATA + block,
                    cell->comm);
}

static inline int message_receive(const struct cell *cell, int block)
{
    return MPI_Recv(block_of(&cell->receive, block), cell->count, MPI_BYTE, cell->from, TAG_DATA + block,
                    cell->comm, MPI_STATUS_IGNORE);
}

int round_trip_run(const struct cell *cell, int block)
{
    const int code = leads_pair(cell) ? message_send(cell, block) : message_receive(cell, block);

    return first_error(code, leads_pair(cell) ? message_receive(cell, block) : message_send(cell, block));
}

static int latency_run(const struct cell *cell)
{
    return round_trip_run(cell, 0);
}

PARTNER_BENCH(latency, "half a round trip between two ranks", AS_LATENCY, .run = latency_run);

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

static const char *return_path_drop(struct cell *cell)
{
    (leads_pair(cell) ? &cell->receive : &cell->send)->blocks = 0;
    return NULL;
}

const char *one_way_prepare(struct cell *cell)
{
    pair_prepare(cell);
    return return_path_drop(cell);
}

int window_acknowledge(const struct cell *cell)
{
    if (leads_pair(cell))
        return MPI_Recv(NULL, 0, MPI_BYTE, cell->from, TAG_ACKNOWLEDGEMENT, cell->comm, MPI_STATUS_IGNORE);
    return MPI_Send(NULL, 0, MPI_BYTE, cell->to, TAG_ACKNOWLEDGEMENT, cell->comm);
}

static int bandwidth_run(const struct cell *cell)
{
    const int code = window_run(cell);

    return first_error(code, window_acknowledge(cell));
}

PARTNER_BENCH(bandwidth, "windows of 64 messages from one rank to another", AS_BANDWIDTH,
              .run = bandwidth_run);

PARTNER_BENCH(bibandwidth, "windows of 64 messages both ways between two ranks", AS_BIBANDWIDTH,
              .run = window_run);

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

PARTNER_BENCH(sendrecv, "rank a exchanges with rank a + N/2", .kind = BENCH_EXCHANGE, .directions = 2,
              .prepare = sendrecv_prepare, .run = exchange_run);

static const char *ring_prepare(struct cell *cell)
{
    partners_set(cell, (cell->rank + 1) % cell->ranks, (cell->rank + cell->ranks - 1) % cell->ranks);
    return NULL;
}

PARTNER_BENCH(ring, "each rank sends to the next and receives from the one before", .kind = BENCH_EXCHANGE,
              .directions = 2, .prepare = ring_prepare, .run = exchange_run);

static int multi_latency_run(const struct cell *cell)
{
    return cell->to == MPI_PROC_NULL ? MPI_SUCCESS : latency_run(cell);
}

PARTNER_BENCH(multi_latency, "half a round trip between each rank a and rank a + N/2, all at once",
              .kind = BENCH_EXCHANGE, .messages_per_call = 2, .prepare = sendrecv_prepare,
              .run = multi_latency_run);

static const char *message_rate_prepare(struct cell *cell)
{
    cell->streams = cell->ranks / 2;
    sendrecv_prepare(cell);
    return return_path_drop(cell);
}

PARTNER_BENCH(message_rate, "windows of 64 messages from each rank a to rank a + N/2, all at once",
              .kind = BENCH_EXCHANGE, .counts_messages = true, .messages_per_call = WINDOW, .directions = 1,
              .prepare = message_rate_prepare, .run = bandwidth_run);

static bool pairing_describe(struct cell *cell)
{
    label_add(cell, "pairing", "%d", cell->options->pairing_seed);
    return cell->form == 0;
}

/* The seed is not --seed, which a sweep changes between the launches that it compares. */
static const char *random_pairs_prepare(struct cell *cell)
{
    const size_t ranks = (size_t)cell->ranks;
    struct random random = { (uint64_t)cell->options->pairing_seed };
    size_t *order = xcalloc(ranks, sizeof *order), place = 0;

    random_order(&random, order, ranks);
    while (order[place] != (size_t)cell->rank)
        place++;
    const int partner = (place ^ 1) < ranks ? (int)order[place ^ 1] : MPI_PROC_NULL;
    free(order);
    partners_set(cell, partner, partner);
    return NULL;
}

PARTNER_BENCH(random_pairs, "each rank exchanges with a partner drawn at random", .kind = BENCH_EXCHANGE,
              .directions = 2, .form_describe = pairing_describe, .prepare = random_pairs_prepare,
              .run = exchange_run);
