#include "benchmarks/conformance/conformance.h"
#include "common/memory.h"
#include "common/units.h"

#include <limits.h>
#include <math.h>
#include <stdlib.h>

enum {
    LARGEST_COUNT = 66001,
    LARGEST_COUNT_OFF_WORLD = 16387,
    LARGEST_COUNT_OF_FEW = 513,
    MOST_USUAL_ELEMENTS = 1 << 21, /* of one buffer, unless a threshold asks for more */
    BUFFERS = 6,                   /* ours, and two for the library */
};

/* The larger ones lie just over 1, 2, 12, 64 and 256 KiB, where libraries begin to cut segments. */
static const int usual_counts[] = {
    0, 1, 2, 5, 256, 257, LARGEST_COUNT_OF_FEW, 3073, LARGEST_COUNT_OFF_WORLD, LARGEST_COUNT
};

struct communicator {
    MPI_Comm comm;
    unsigned traits;
    int largest_count;
    bool is_second_group;
};

struct pass {
    const struct conformance_job *job;
    struct workspace space;
    size_t elements; /* that a buffer holds */
    ARRAY_OF(struct communicator) communicators;
    const struct call_pattern *awaited; /* the call to begin at; NULL once it has come */
};

static MPI_Comm split_add(struct pass *pass, int colour, int key, unsigned traits, int largest_count)
{
    struct communicator *added = ARRAY_APPEND(pass->communicators);

    *added = (struct communicator){ .traits = traits, .largest_count = largest_count };
    MPI_Comm_split(MPI_COMM_WORLD, colour, key, &added->comm);
    return added->comm;
}

/* A library sees a placement as the order of a communicator's ranks over the nodes. So the launch that has
 * them in blocks can show it a cyclic one, and the other way round. */
static void communicators_make(struct pass *pass)
{
    const struct world *world = pass->job->world;
    const int rank = world->all.index;
    const int other_order = world->nodes == 1 || world->nodes == world->all.size ? -rank
                            : world->is_node_consecutive                         ? world->node.index
                                                                                 : world->node_index;
    MPI_Comm bridge;

    *ARRAY_APPEND(pass->communicators) = (struct communicator){ MPI_COMM_WORLD, 0, INT_MAX, false };
    split_add(pass, 0, other_order, REORDERED, LARGEST_COUNT_OFF_WORLD);
    split_add(pass, rank == 0, -rank, SUBCOMMUNICATOR, LARGEST_COUNT_OFF_WORLD);
    if (world->all.size > 4)
        split_add(pass, rank / 3, rank, SUBCOMMUNICATOR, LARGEST_COUNT_OFF_WORLD);
    MPI_Intercomm_create(split_add(pass, rank % 2, rank, SUBCOMMUNICATOR, LARGEST_COUNT_OF_FEW), 0,
                         MPI_COMM_WORLD, !(rank % 2), 0, &bridge);
    *ARRAY_APPEND(pass->communicators) =
        (struct communicator){ bridge, INTERCOMMUNICATOR, LARGEST_COUNT_OF_FEW, rank % 2 };
}

/* On an intercommunicator, the root is in the first group. */
static struct call call_make(struct pass *pass, const struct communicator *on, unsigned traits, int count)
{
    const bool is_inter = traits & INTERCOMMUNICATOR;
    struct call call = { .space = &pass->space, .traits = traits, .comm = on->comm, .count = count };
    int own_size;

    MPI_Comm_rank(on->comm, &call.rank);
    MPI_Comm_size(on->comm, &own_size);
    (is_inter ? MPI_Comm_remote_size : MPI_Comm_size)(on->comm, &call.peers);
    call.self = call.rank + (on->is_second_group ? SECOND_GROUP : 0);
    call.first_peer = is_inter && !on->is_second_group ? SECOND_GROUP : 0;
    const int other_roots = (on->is_second_group ? call.peers : own_size) - 1;

    call.root = call.root_argument =
        traits & OTHER_ROOT && other_roots ? other_roots - count % other_roots : 0;
    call.is_root = !on->is_second_group && call.rank == call.root;
    call.is_served = !is_inter || on->is_second_group;
    if (!call.is_served)
        call.root_argument = call.is_root ? MPI_ROOT : MPI_PROC_NULL;
    call.width = traits & MIXED_DATATYPES && call.rank % 2 ? TRIPLE : 1;
    call.type = call.width == TRIPLE ? pass->space.triple : MPI_UNSIGNED;
    call.operation = traits & NON_COMMUTATIVE  ? pass->space.composition
                     : traits & USER_OPERATION ? pass->space.user_sum
                                               : MPI_SUM;
    return call;
}

static bool is_left_out(const struct conformance_choice *choice, const struct check *check, unsigned traits,
                        size_t bytes)
{
    ARRAY_FOREACH (const struct call_pattern, pattern, choice->exceptions)
        if ((!pattern->check || pattern->check == check) && !(pattern->traits & ~traits) &&
            bytes >= pattern->bytes)
            return true;
    return (traits & USER_OPERATION && traits & NON_COMMUTATIVE) ||
           (traits & INTERCOMMUNICATOR && traits & (IN_PLACE | USER_OPERATION | MIXED_DATATYPES)) ||
           (traits & NON_BLOCKING && traits & ~(unsigned)(NON_BLOCKING | IN_PLACE | NON_COMMUTATIVE | EMPTY));
}

static int call_try(struct pass *pass, const struct check *check, const struct call *call, struct error *err)
{
    const size_t bytes = (size_t)call->count * sizeof(unsigned);
    char *traits = traits_text(call->traits), step[PROGRESS_LINE_BYTES];

    /* The agreement after the last call has shown that every rank survived it. */
    snprintf(step, sizeof step, "%s %zu - %s", check->collective, bytes, traits);
    progress_announce(pass->job->progress, step);
    pass->space.serial++;
    check->run(call);
    const int rc = *pass->space.fault
                       ? fail(err, "wrong result of %s%s%s at %s: %s", check->collective, *traits ? "+" : "",
                              traits, bytes_format(bytes).text, pass->space.fault)
                       : 0;

    free(traits);
    if (!team_agree(&pass->job->world->all, rc, err))
        return 0;
    err->exit_status = EXIT_FOUND_PROBLEM;
    return -1;
}

/* With room for uneven blocks, which are the longest. */
static double elements_needed(const struct check *check, double count, int ranks)
{
    return (check->measure == EACH_BLOCK ? count * ranks : count) + 2.0 * TRIPLE * ranks + 1;
}

/* Every mix of its traits, the plainer ones first. */
static int count_try(struct pass *pass, const struct check *check, int count, bool is_usual,
                     struct error *err)
{
    const double elements = elements_needed(check, count, pass->job->world->all.size);
    const size_t bytes = (size_t)count * sizeof(unsigned);
    const unsigned varied = check->traits & ~(unsigned)INTERCOMMUNICATOR;

    if (elements > (double)pass->elements ||
        (is_usual &&
         (elements > MOST_USUAL_ELEMENTS || (check->measure == EACH_BLOCK && count == LARGEST_COUNT))) ||
        (check->measure == NO_SIZE && count > 2))
        return 0;
    ARRAY_FOREACH (const struct communicator, on, pass->communicators) {
        if (count > on->largest_count || on->traits & INTERCOMMUNICATOR & ~check->traits)
            continue;
        for (unsigned own = 0; own <= varied; own++) {
            const unsigned traits = own | on->traits | (count ? 0 : EMPTY);

            if (pass->awaited && pass->awaited->check == check && pass->awaited->traits == traits &&
                pass->awaited->bytes == bytes)
                pass->awaited = NULL;
            if (pass->awaited || own & ~varied || is_left_out(pass->job->choice, check, traits, bytes))
                continue;
            struct call call = call_make(pass, on, traits, count);

            call.has_counts = check->traits & UNEVEN;
            if (call_try(pass, check, &call, err))
                return -1;
        }
    }
    return 0;
}

static size_t elements_choose(const struct conformance_job *job)
{
    const struct world *world = job->world;
    const double room_bytes =
        fmin(job->arena->rank_limit_bytes, job->arena->node_limit_bytes / world->node.size) / BUFFERS;
    double wanted = fmin(MOST_USUAL_ELEMENTS, (LARGEST_COUNT + 2.0 * TRIPLE + 1) * world->all.size);

    ARRAY_FOREACH (const struct call_pattern, threshold, job->choice->thresholds)
        wanted = fmax(wanted, ((double)threshold->bytes / sizeof(unsigned) + 4.0 * TRIPLE) * world->all.size);
    return (size_t)fmin(wanted, -team_max(&world->all, -fmin(room_bytes, INT_MAX) / sizeof(unsigned)));
}

static int calls_try(struct pass *pass, struct error *err)
{
    for (size_t i = 0; i < COUNT_OF(usual_counts); i++)
        for (const struct check *check = all_checks; check->collective; check++)
            if (count_try(pass, check, usual_counts[i], true, err))
                return -1;
    ARRAY_FOREACH (const struct call_pattern, threshold, pass->job->choice->thresholds)
        for (const struct check *check = all_checks; check->collective; check++) {
            /* Even, so that the other is odd; and apart by a triple. */
            const int below = (int)(fmin((double)threshold->bytes, INT_MAX) / sizeof(double)) * 2;

            if ((!threshold->check || threshold->check == check) &&
                (count_try(pass, check, below, false, err) ||
                 count_try(pass, check, below + TRIPLE, false, err)))
                return -1;
        }
    return 0;
}

int conformance_run(const struct conformance_job *job, struct error *err)
{
    struct pass pass = { job, .elements = elements_choose(job), .awaited = job->choice->first_call.items };

    MPI_Comm_set_errhandler(MPI_COMM_WORLD, MPI_ERRORS_ARE_FATAL);
    pass.space = workspace_create((size_t)job->world->all.size, pass.elements);
    communicators_make(&pass);
    int rc = calls_try(&pass, err);

    if (!rc && pass.awaited)
        rc = fail_input(err, "--from: the pass makes no such call");
    if (!rc && job->out)
        fprintf(job->out, "every collective is correct on %d ranks, in %u calls\n", job->world->all.size,
                pass.space.serial);
    while (--pass.communicators.count)
        MPI_Comm_free(&pass.communicators.items[pass.communicators.count].comm);
    free(pass.communicators.items);
    workspace_clear(&pass.space);
    return rc;
}
