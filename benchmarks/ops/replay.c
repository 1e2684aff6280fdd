/* Sends along the pairs of --pattern. A message is its pair's factor times the size. */
#include "benchmarks/cell/pair_file.h"
#include "benchmarks/ops/point_to_point.h"
#include "common/memory.h"

#include <limits.h>
#include <math.h>
#include <stdlib.h>

enum { MOST_PEERS = 1024 };

/* One direction, as this rank sees it. */
struct side {
    int count;
    int peers[MOST_PEERS], bytes[MOST_PEERS], offsets[MOST_PEERS];
    int blocks[MOST_PEERS]; /* its number among the messages of its sender */
    size_t total_bytes;
};

struct replay {
    struct side out, in;
    MPI_Request requests[2 * MOST_PEERS];
    MPI_Status statuses[2 * MOST_PEERS];
};

static bool side_add(struct side *side, int peer, int block, double bytes)
{
    if (side->count == MOST_PEERS || (double)side->total_bytes + bytes > INT_MAX)
        return false;
    side->peers[side->count] = peer;
    side->blocks[side->count] = block;
    side->offsets[side->count] = (int)side->total_bytes;
    side->bytes[side->count++] = (int)bytes;
    side->total_bytes += (size_t)bytes;
    return true;
}

static struct buffer side_buffer(const struct side *side)
{
    return (struct buffer){ .blocks = side->count,
                            .block_bytes = side->count ? side->total_bytes / (size_t)side->count + 1 : 0,
                            .counts = side->bytes,
                            .displacements = side->offsets };
}

static const char *replay_prepare(struct cell *cell)
{
    struct replay *replay = cell->state = xcalloc(1, sizeof *replay);
    struct own_pairs pairs = { .rank = cell->rank, .ranks = cell->ranks };
    const char *obstacle = NULL;
    struct error unread;

    if (!cell->options->pattern_path)
        return "it needs --pattern FILE";
    if (pair_file_read(cell->options->pattern_path, &pairs, &unread))
        obstacle = "the file of --pattern has changed";
    else if (pairs.exceeds_job)
        obstacle = "--pattern names more ranks than the job has";
    ARRAY_FOREACH (const struct listed_pair, pair, pairs) {
        const double bytes = ceil(pair->factor * (double)cell->bytes);

        if ((pair->from == cell->rank && !side_add(&replay->out, pair->to, pair->block, bytes)) ||
            (pair->to == cell->rank && !side_add(&replay->in, pair->from, pair->block, bytes)))
            obstacle = "a rank of --pattern has over 1024 peers, or over 2 GiB of messages";
    }
    free(pairs.items);
    cell->send = side_buffer(&replay->out);
    cell->receive = side_buffer(&replay->in);
    return obstacle;
}

static int replay_run(const struct cell *cell)
{
    struct replay *replay = cell->state;
    const struct side *in = &replay->in, *out = &replay->out;
    int started = 0, code = MPI_SUCCESS;

    for (int i = 0; i < in->count && code == MPI_SUCCESS; i++) {
        code = MPI_Irecv((char *)cell->receive.data + in->offsets[i], in->bytes[i], MPI_BYTE, in->peers[i],
                         TAG_DATA, cell->comm, &replay->requests[started]);
        started += code == MPI_SUCCESS;
    }
    for (int i = 0; i < out->count && code == MPI_SUCCESS; i++) {
        code = MPI_Isend((char *)cell->send.data + out->offsets[i], out->bytes[i], MPI_BYTE, out->peers[i],
                         TAG_DATA, cell->comm, &replay->requests[started]);
        started += code == MPI_SUCCESS;
    }
    return first_error(code, MPI_Waitall(started, replay->requests, replay->statuses));
}

static struct origin replay_origin(const struct cell *cell, int block)
{
    const struct replay *replay = cell->state;

    return (struct origin){ .rank = replay->in.peers[block], .ranks = 1, .block = replay->in.blocks[block] };
}

BENCH(replay, "each rank exchanges with the peers that --pattern lists", .kind = BENCH_EXCHANGE,
      .honours = HONOURS_LOOP, .prepare = replay_prepare, .run = replay_run, .origin = replay_origin);
