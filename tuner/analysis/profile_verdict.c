#include "tuner/analysis/profile_verdict.h"

#include <math.h>
#include <stdlib.h>

#define LEAST_SPEEDUP 1.05 /* a sweep takes less for a tie */
#define LEAST_IMBALANCE 0.10
#define LEAST_QUEUED_SHARE 0.2
#define LEAST_QUEUED_S 0.1

const char *const bottleneck_names[] = { "computation", "imbalance", "communication", "files" };

static double crossing_share(const struct profile *profile, const int *node_of, double total_bytes)
{
    double bytes = 0;

    ARRAY_FOREACH (const struct profile_pair, pair, profile->pairs)
        bytes += node_of[pair->from] != node_of[pair->to] ? pair->bytes : 0;
    return total_bytes > 0 ? bytes / total_bytes : 0;
}

static struct crossing crossing_of(const struct profile *profile)
{
    int *node_of = xcalloc((size_t)profile->ranks, sizeof(int)),
        *room = xcalloc((size_t)profile->nodes, sizeof(int)),
        *open = xcalloc((size_t)profile->nodes, sizeof(int));
    struct crossing crossing = { 0 };

    ARRAY_FOREACH (const struct profile_pair, pair, profile->pairs)
        crossing.bytes += pair->bytes;
    for (int rank = 0; rank < profile->ranks; rank++)
        room[node_of[rank] = profile->per_rank.items[rank].node]++;
    crossing.now = crossing_share(profile, node_of, crossing.bytes);
    for (int node = 0, rank = 0; node < profile->nodes; node++) {
        open[node] = node;
        for (int i = 0; i < room[node]; i++)
            node_of[rank++] = node;
    }
    crossing.block = crossing_share(profile, node_of, crossing.bytes);
    /* Each turn deals one rank to every node that still has room. */
    for (int open_count = profile->nodes, rank = 0; open_count;) {
        const int dealt = open_count;

        open_count = 0;
        for (int i = 0; i < dealt; i++) {
            node_of[rank++] = open[i];
            if (--room[open[i]])
                open[open_count++] = open[i];
        }
    }
    crossing.cyclic = crossing_share(profile, node_of, crossing.bytes);
    free(open);
    free(room);
    free(node_of);
    return crossing;
}

static bool files_dominate(const struct profile *profile)
{
    double files_s = 0, others_s = 0;

    ARRAY_FOREACH (const struct profile_call, call, profile->calls)
        *(starts_with(call->name, "MPI_File_") ? &files_s : &others_s) += call->seconds;
    return files_s > others_s;
}

/* Time without a CPU looks like computation in the rank itself, and like waiting in its peers. */
static void crowding_judge(const struct profile *profile, struct profile_verdict *verdict)
{
    const struct profile_rank *worst = profile->per_rank.items;

    ARRAY_FOREACH (const struct profile_rank, rank, profile->per_rank)
        worst = rank->queued_s > worst->queued_s ? rank : worst;
    if (!worst || worst->queued_s < fmax(LEAST_QUEUED_SHARE * profile->elapsed_s, LEAST_QUEUED_S))
        return;
    verdict->queued_share = fmin(worst->queued_s / profile->elapsed_s, 1);
    verdict->queued_rank = (int)(worst - profile->per_rank.items);
}

struct profile_verdict profile_judge(const struct profile *profile)
{
    struct profile_verdict verdict = { .transfer_share = 1 - profile->efficiency.communication,
                                       .crossing = crossing_of(profile) };
    double greatest_useful_s = 0, greatest_transfer_s = 0;

    ARRAY_FOREACH (const struct profile_rank, rank, profile->per_rank) {
        greatest_transfer_s = fmax(greatest_transfer_s, rank->mpi_s - rank->waiting_s);
        if (rank->elapsed_s - rank->mpi_s > greatest_useful_s) {
            greatest_useful_s = rank->elapsed_s - rank->mpi_s;
            verdict.busiest_rank = (int)(rank - profile->per_rank.items);
        }
    }
    /* Where ranks take turns to be late, the totals look balanced, and only the waiting shows the cause. */
    if (profile->has_waiting && profile->elapsed_s > 0)
        verdict.transfer_share = fmin(verdict.transfer_share, greatest_transfer_s / profile->elapsed_s);
    verdict.imbalance_share = fmax(0, 1 - profile->efficiency.parallel - verdict.transfer_share);
    verdict.most_speedup = verdict.transfer_share < 1 ? 1 / (1 - verdict.transfer_share) : INFINITY;
    verdict.can_gain = verdict.most_speedup >= LEAST_SPEEDUP;
    if (verdict.imbalance_share >= fmax(LEAST_IMBALANCE, verdict.transfer_share))
        verdict.bottleneck = BOTTLENECK_IMBALANCE;
    else if (verdict.can_gain)
        verdict.bottleneck = files_dominate(profile) ? BOTTLENECK_FILES : BOTTLENECK_COMMUNICATION;
    crowding_judge(profile, &verdict);
    return verdict;
}
