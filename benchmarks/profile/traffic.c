#include "benchmarks/profile/traffic.h"

#include "benchmarks/profile/size.h"
#include "benchmarks/profile/table.h"

/* What one call moves. A request's stays until its handle is used again, which libraries do soon. */
struct transfer {
    uint64_t key;
    const struct call *call; /* NULL if nothing is known */
    uint64_t bytes;
    struct peer_group *group; /* or NULL */
    int ranks;
    int to;
    int from;
    bool is_open; /* only its status will tell whom it is from */
    bool is_pending;
};

TABLE(transfers, struct transfer, 17)

static struct transfer *transfer_of_request(MPI_Request request)
{
    struct transfer *transfer = transfers_find(HANDLE_KEY(request), false);

    return transfer && transfer->call ? transfer : NULL;
}

static struct peer_group *group_of(const struct arguments *arguments)
{
    if (has(arguments, ROLE_comm))
        return peer_group_of_comm(comm_of(arguments));
    return has(arguments, ROLE_win) ? peer_group_of_win(win_at(arguments, value_of(arguments, ROLE_win), 0))
                                    : NULL;
}

/* Returns false if the call names MPI_PROC_NULL alone, and so moves nothing. */
static bool transfer_describe(const struct arguments *arguments, struct transfer *transfer)
{
    const enum action action = arguments->call->action;
    const int dest = has(arguments, ROLE_dest) ? int_of(arguments, ROLE_dest) : MPI_PROC_NULL,
              source = has(arguments, ROLE_source) ? int_of(arguments, ROLE_source) : MPI_PROC_NULL;

    if ((has(arguments, ROLE_dest) || has(arguments, ROLE_source)) && dest == MPI_PROC_NULL &&
        source == MPI_PROC_NULL)
        return false;
    struct peer_group *group = group_of(arguments);
    *transfer = (struct transfer){ .call = arguments->call,
                                   .group = group,
                                   .ranks = group ? group->size : 0,
                                   .to = group ? peer_world_rank(group, dest) : NO_PEER,
                                   .from = group ? peer_world_rank(group, source) : NO_PEER,
                                   .is_open = group && source == MPI_ANY_SOURCE };
    if (group && !group->size)
        tally_overflow();
    if (group && action >= ACTION_VECTOR)
        transfer->bytes = collective_bytes(arguments, group);
    else if (action != ACTION_PROBE)
        transfer->bytes = message_bytes(arguments);
    return true;
}

/* Puts what really came in place of what was posted. */
static void transfer_arrive(struct transfer *transfer, const struct arguments *arguments, int status_index)
{
    const bool is_receive = transfer->call->action == ACTION_RECEIVE;

    if (!is_receive && !transfer->is_open)
        return;
    const void *statuses =
        *pointer_slot(arguments, has(arguments, ROLE_status) ? ROLE_status : ROLE_statuses);
    const MPI_Status status = status_at(arguments, statuses, status_index);
    int bytes = MPI_UNDEFINED;

    if (transfer->is_open)
        transfer->from = peer_world_rank(transfer->group, status.MPI_SOURCE);
    if (is_receive)
        PMPI_Get_count(&status, predefined.byte, &bytes);
    if (bytes >= 0)
        transfer->bytes = (uint64_t)bytes;
}

static void transfer_count(const struct transfer *transfer, struct cost cost)
{
    tally_bin(transfer->call, transfer->bytes, transfer->ranks, cost);
    tally_message(transfer->to, transfer->bytes);
}

static void request_remember(const struct arguments *arguments, const struct transfer *transfer)
{
    const bool is_persistent = has(arguments, ROLE_persistent);
    const uint64_t key = HANDLE_KEY(
        request_at(arguments, *pointer_slot(arguments, is_persistent ? ROLE_persistent : ROLE_request), 0));
    struct transfer *kept = transfers_find(key, true);

    if (!kept) {
        tally_overflow();
        return;
    }
    *kept = *transfer;
    kept->key = key;
    kept->is_pending = !is_persistent;
}

static void transfer_record(const struct arguments *arguments, struct cost cost)
{
    struct transfer transfer = { 0 };
    const enum action action = arguments->call->action;
    const bool moves = action != ACTION_NONE && transfer_describe(arguments, &transfer);

    if (has(arguments, ROLE_request) || has(arguments, ROLE_persistent))
        request_remember(arguments, &transfer);
    else if (moves && has(arguments, ROLE_status)) {
        transfer_arrive(&transfer, arguments, 0);
        tally_blocked(transfer.from, cost.ticks);
    }
    if (moves && action != ACTION_PROBE && !has(arguments, ROLE_persistent))
        transfer_count(&transfer, cost);
}

static void starts_record(struct given_requests given, struct cost cost)
{
    for (int i = 0; i < given.count; i++) {
        struct transfer *transfer = transfer_of_request(given.items[i]);

        if (transfer && transfer->call->place[ROLE_persistent]) {
            transfer->is_pending = true;
            transfer_count(transfer, (struct cost){ .ticks = cost.ticks / (uint64_t)given.count });
        }
    }
}

static int completed_count(const struct arguments *arguments, struct given_requests given)
{
    if (has(arguments, ROLE_completed))
        return *(const int *)*pointer_slot(arguments, ROLE_completed); /* MPI_UNDEFINED is negative */
    return has(arguments, ROLE_indices) ? 1 : given.count;
}

/* The transfer of the nth request that the call completed, or NULL. */
static struct transfer *completed_at(const struct arguments *arguments, struct given_requests given, int nth)
{
    const int index =
        has(arguments, ROLE_indices)
            ? ((const int *)*pointer_slot(arguments, ROLE_indices))[nth] - arguments->binding.first_index
            : nth;
    struct transfer *transfer =
        index >= 0 && index < given.count ? transfer_of_request(given.items[index]) : NULL;

    return transfer && transfer->is_pending ? transfer : NULL;
}

/* The time is shared among the senders of what was received or, if nothing was, among the receivers. */
static void completions_record(const struct arguments *arguments, struct given_requests given,
                               struct cost cost)
{
    const int count = completed_count(arguments, given);
    struct transfer largest = { 0 };
    uint64_t senders = 0, receivers = 0;

    for (int i = 0; i < count; i++) {
        struct transfer *transfer = completed_at(arguments, given, i);

        if (!transfer)
            continue;
        struct transfer arrived = *transfer;
        transfer_arrive(&arrived, arguments, i);
        transfer->from = arrived.from;
        senders += transfer->from != NO_PEER;
        receivers += transfer->to != NO_PEER;
        if (!largest.call || arrived.bytes > largest.bytes)
            largest = arrived;
    }
    if (!largest.call)
        return;
    tally_bin(arguments->call, largest.bytes, largest.ranks, cost);
    const uint64_t sharers = senders ? senders : receivers,
                   share = sharers > 1 ? cost.ticks / sharers : cost.ticks;
    for (int i = 0; i < count; i++) {
        struct transfer *transfer = completed_at(arguments, given, i);

        if (!transfer)
            continue;
        tally_blocked(senders ? transfer->from : transfer->to, share);
        /* Sends that finish at once all get one handle, which must stay pending for the others. */
        transfer->is_pending = !transfer->call->place[ROLE_persistent];
    }
}

void traffic_record(const struct arguments *arguments, struct given_requests given, struct cost cost)
{
    const enum action action = arguments->call->action;

    if (has(arguments, ROLE_flag) && !*(const int *)*pointer_slot(arguments, ROLE_flag))
        return;
    if (action == ACTION_START)
        starts_record(given, cost);
    else if (action == ACTION_COMPLETE)
        completions_record(arguments, given, cost);
    else if (action != ACTION_FORGET)
        transfer_record(arguments, cost);
}

void traffic_forget(const struct arguments *arguments)
{
    const enum role role = has(arguments, ROLE_oldcomm)  ? ROLE_oldcomm
                           : has(arguments, ROLE_oldwin) ? ROLE_oldwin
                                                         : ROLE_requests;
    const void *handle = *pointer_slot(arguments, role);

    if (!handle)
        return;
    if (role == ROLE_oldcomm)
        peer_group_forget(HANDLE_KEY(comm_at(arguments, handle, 0)));
    else if (role == ROLE_oldwin)
        peer_group_forget(HANDLE_KEY(win_at(arguments, handle, 0)));
    else {
        struct transfer *transfer = transfer_of_request(request_at(arguments, handle, 0));

        if (transfer)
            transfer->call = NULL;
    }
}
