#include "tuner/topology/layout.h"

#include "common/random.h"
#include "tuner/topology/rank_order.h"

#include <stdlib.h>
#include <string.h>

bool layout_add(struct layout *layout, const struct nodes *nodes, size_t host_index, const char *host,
                const char *cpus)
{
    hwloc_bitmap_t mask = checked(hwloc_bitmap_alloc());

    if (host_index > layout->hosts.count || !cpus_parse(cpus, mask) || hwloc_bitmap_iszero(mask)) {
        hwloc_bitmap_free(mask);
        return false;
    }
    if (host_index == layout->hosts.count)
        *ARRAY_APPEND(layout->hosts) =
            (struct layout_host){ .name = xstrdup(host), .node = nodes_find(nodes, host) };
    *ARRAY_APPEND(layout->hosts.items[host_index].ranks) = (int)layout->ranks.count;
    *ARRAY_APPEND(layout->ranks) = (struct layout_rank){ host_index, mask };
    return true;
}

void layout_join_namesakes(struct layout *layout)
{
    struct layout joined = { .hosts_before_joining = layout->hosts.count };

    for (size_t rank = 0; rank < layout->ranks.count; rank++) {
        const struct layout_host *host = &layout->hosts.items[layout->ranks.items[rank].host];
        size_t index = 0;

        while (index < joined.hosts.count && strcmp(joined.hosts.items[index].name, host->name) != 0)
            index++;
        if (index == joined.hosts.count)
            *ARRAY_APPEND(joined.hosts) =
                (struct layout_host){ .name = xstrdup(host->name), .node = host->node };
        *ARRAY_APPEND(joined.hosts.items[index].ranks) = (int)rank;
        *ARRAY_APPEND(joined.ranks) =
            (struct layout_rank){ index, checked(hwloc_bitmap_dup(layout->ranks.items[rank].cpus)) };
    }
    layout_clear(layout);
    *layout = joined;
}

void layout_clear(struct layout *layout)
{
    ARRAY_FOREACH (struct layout_host, host, layout->hosts) {
        free(host->name);
        free(host->ranks.items);
    }
    ARRAY_FOREACH (struct layout_rank, rank, layout->ranks)
        hwloc_bitmap_free(rank->cpus);
    free(layout->hosts.items);
    free(layout->ranks.items);
    *layout = (struct layout){ 0 };
}

uint64_t layout_digest(const struct layout *layout)
{
    struct random mixer = { 0 };

    ARRAY_FOREACH (const struct layout_rank, rank, layout->ranks) {
        mixer.state = random_next(&mixer) ^ rank->host;
        for (int cpu = -1; (cpu = hwloc_bitmap_next(rank->cpus, cpu)) >= 0;)
            mixer.state = random_next(&mixer) ^ ((uint64_t)cpu + 1) << 32;
    }
    return random_next(&mixer) | 1;
}

void layout_describe(const struct layout *layout, size_t most, struct strlist *lines)
{
    for (size_t i = 0; i < layout->ranks.count && i < most; i++) {
        char *cpus = cpus_text(layout->ranks.items[i].cpus);

        strlist_addf(lines, "%s %s", layout->hosts.items[layout->ranks.items[i].host].name, cpus);
        free(cpus);
    }
}

int layout_check_shape(const struct layout *layout, const struct shape *shape, struct error *err)
{
    if (layout->hosts.count != (size_t)shape->nodes)
        return fail(err, "the ranks ran on %zu node%s, not %d", layout->hosts.count,
                    plural(layout->hosts.count), shape->nodes);
    ARRAY_FOREACH (const struct layout_host, host, layout->hosts)
        if (host->ranks.count != (size_t)shape->ranks_per_node)
            return fail(err, "%s ran %zu rank%s, not %d", host->name, host->ranks.count,
                        plural(host->ranks.count), shape->ranks_per_node);
    return 0;
}

static enum status misplaced(const struct layout *layout, int rank, const char *instead, char **evidence)
{
    char *cpus = cpus_text(layout->ranks.items[rank].cpus);

    *evidence = xformat("rank %d had CPUs %s on %s, %s", rank, cpus,
                        layout->hosts.items[layout->ranks.items[rank].host].name, instead);
    free(cpus);
    return STATUS_IGNORED;
}

/* Whether `cpus` are all that the job may use of one NUMA domain or socket. */
static bool is_whole(const struct node *node, enum level level, hwloc_const_bitmap_t cpus)
{
    int index;

    if (node_count_touched(node, level, cpus, &index) != 1)
        return false;
    hwloc_bitmap_t usable = checked(hwloc_bitmap_alloc());
    hwloc_bitmap_and(usable, node->levels[level].items[index], node->allowed);
    const bool whole = hwloc_bitmap_isincluded(usable, cpus);
    hwloc_bitmap_free(usable);
    return whole;
}

static bool is_listed(const char *list, size_t local_rank, hwloc_const_bitmap_t cpus)
{
    struct strlist entries = { 0 };
    hwloc_bitmap_t wanted = checked(hwloc_bitmap_alloc());

    strlist_split(&entries, list, ",");
    const bool listed = entries.count &&
                        !hwloc_bitmap_list_sscanf(wanted, entries.items[local_rank % entries.count]) &&
                        hwloc_bitmap_isequal(wanted, cpus);
    hwloc_bitmap_free(wanted);
    strlist_clear(&entries);
    return listed;
}

static bool mask_fits(const struct node *node, const struct placement *wanted, int threads, size_t local_rank,
                      hwloc_const_bitmap_t cpus)
{
    switch (wanted->binding) {
    case BIND_NONE:
        return hwloc_bitmap_isincluded(node->allowed, cpus);
    case BIND_CORE:
        return node_count_touched(node, LEVEL_CORE, cpus, NULL) == threads;
    case BIND_CORE_NOSMT:
        return node_count_touched(node, LEVEL_CORE, cpus, NULL) == threads &&
               hwloc_bitmap_weight(cpus) == threads;
    case BIND_HWTHREAD:
        return hwloc_bitmap_weight(cpus) == threads;
    case BIND_NUMA:
        return is_whole(node, LEVEL_NUMA, cpus);
    case BIND_SOCKET:
        return is_whole(node, LEVEL_SOCKET, cpus);
    case BIND_CPUS:
        return is_listed(wanted->cpus, local_rank, cpus);
    case BIND_NEAREST:
    case BIND_DEFAULT:
        break;
    }
    return true;
}

/* Whether ranks of this host share a core, or for BIND_HWTHREAD a CPU. `needlessly`: while others are free.
 */
static bool ranks_share(const struct layout *layout, const struct layout_host *host, enum binding binding,
                        int threads, bool *needlessly)
{
    hwloc_bitmap_t used = checked(hwloc_bitmap_alloc());

    ARRAY_FOREACH (const int, rank, host->ranks)
        hwloc_bitmap_or(used, used, layout->ranks.items[*rank].cpus);
    const bool by_cpu = binding == BIND_HWTHREAD;
    const int in_use =
        by_cpu ? hwloc_bitmap_weight(used) : node_count_touched(host->node, LEVEL_CORE, used, NULL);
    const int usable =
        by_cpu ? hwloc_bitmap_weight(host->node->allowed) : node_count_allowed(host->node, LEVEL_CORE);
    hwloc_bitmap_free(used);
    *needlessly = in_use + threads <= usable;
    return in_use < (int)host->ranks.count * threads;
}

enum status layout_judge_binding(const struct layout *layout, const struct placement *wanted,
                                 const struct shape *shape, char **evidence)
{
    static const struct {
        const char *has;
        const char *lacks;
        bool exclusive;
    } words[] = {
        [BIND_DEFAULT] = { "the default binding", "", false },
        [BIND_NONE] = { "every CPU of its node", "so it was bound", false },
        [BIND_CORE] = { "core", "not the cores asked for", true },
        [BIND_CORE_NOSMT] = { "core", "not one hardware thread for each core", true },
        [BIND_HWTHREAD] = { "hardware thread", "not the hardware threads asked for", true },
        [BIND_NUMA] = { "one NUMA domain", "not one NUMA domain", false },
        [BIND_SOCKET] = { "one socket", "not one socket", false },
        [BIND_CPUS] = { "the CPUs listed for it", "not the CPUs listed for it", false },
    };
    const int threads = shape->threads_per_rank;
    bool shared = false, needlessly = false;

    ARRAY_FOREACH (const struct layout_host, host, layout->hosts) {
        for (size_t i = 0; i < host->ranks.count; i++)
            if (!mask_fits(host->node, wanted, threads, i, layout->ranks.items[host->ranks.items[i]].cpus))
                return misplaced(layout, host->ranks.items[i], words[wanted->binding].lacks, evidence);
        if (!words[wanted->binding].exclusive ||
            !ranks_share(layout, host, wanted->binding, threads, &needlessly))
            continue;
        if (needlessly) {
            *evidence = xformat("ranks on %s shared a %s while others were idle", host->name,
                                words[wanted->binding].has);
            return STATUS_IGNORED;
        }
        shared = true;
    }
    const char *whose = shared ? ", shared with other ranks" : " of its own";
    if (!words[wanted->binding].exclusive)
        *evidence = xformat("each rank had %s", words[wanted->binding].has);
    else if (threads == 1)
        *evidence = xformat("each rank had one %s%s", words[wanted->binding].has, whose);
    else
        *evidence = xformat("each rank had %d %ss%s", threads, words[wanted->binding].has, whose);
    return STATUS_OK;
}

/* The first rank of this host with a CPU that an earlier one has too, or -1. */
static int first_overlap(const struct layout *layout, const struct layout_host *host)
{
    hwloc_bitmap_t used = checked(hwloc_bitmap_alloc());
    int found = -1;

    ARRAY_FOREACH (const int, rank, host->ranks) {
        if (found < 0 && hwloc_bitmap_intersects(used, layout->ranks.items[*rank].cpus))
            found = *rank;
        hwloc_bitmap_or(used, used, layout->ranks.items[*rank].cpus);
    }
    hwloc_bitmap_free(used);
    return found;
}

enum status layout_judge_nearest(const struct layout *layout, const char *bound, char **evidence)
{
    char *cpus = cpus_text(layout->ranks.items[0].cpus), *expected = xformat("cpus=%s", cpus);
    const bool kept = bound && starts_with(bound, expected) && strcspn(bound, " ") == strlen(expected);
    bool crowded = false;

    free(cpus);
    free(expected);
    if (!kept)
        return misplaced(layout, 0, "not those that mpituner bind chose", evidence);
    ARRAY_FOREACH (const struct layout_host, host, layout->hosts) {
        const int rank = first_overlap(layout, host);

        if (rank >= 0 && (int)host->ranks.count <= hwloc_bitmap_weight(host->node->allowed))
            return misplaced(layout, rank, "which another rank had too", evidence);
        crowded |= rank >= 0;
    }
    *evidence = xformat("%s, and rank 0 kept what mpituner bind gave it (%s)",
                        crowded ? "ranks outnumbered the CPUs" : "each rank had CPUs of its own", bound);
    return STATUS_OK;
}

/* Block fills one socket after another; cyclic deals ranks out to the sockets in turn. */
static enum status sockets_judge(const struct layout *layout, const struct layout_host *host,
                                 enum spread spread, char **evidence)
{
    const int sockets = node_count_allowed(host->node, LEVEL_SOCKET);
    int previous = -1;

    for (size_t i = 0; sockets > 1 && i < host->ranks.count; i++) {
        const int rank = host->ranks.items[i];
        int socket;

        if (node_count_touched(host->node, LEVEL_SOCKET, layout->ranks.items[rank].cpus, &socket) != 1)
            return misplaced(layout, rank, "so it was not kept to a socket", evidence);
        if (spread == SPREAD_BLOCK && socket < previous)
            return misplaced(layout, rank, "so sockets were not filled in order", evidence);
        if (spread == SPREAD_CYCLIC && socket == previous)
            return misplaced(layout, rank, "the same socket as the rank before it there", evidence);
        for (size_t earlier = 0; spread == SPREAD_CYCLIC && i < (size_t)sockets && earlier < i; earlier++)
            if (hwloc_bitmap_intersects(host->node->levels[LEVEL_SOCKET].items[socket],
                                        layout->ranks.items[host->ranks.items[earlier]].cpus))
                return misplaced(layout, rank, "while another socket had no rank yet", evidence);
        previous = socket;
    }
    return STATUS_OK;
}

int placement_node(const struct placement *placement, const struct shape *shape, int rank)
{
    return placement->over_nodes == SPREAD_PROFILE  ? placement->order->ranks.items[rank].node
           : placement->over_nodes == SPREAD_CYCLIC ? rank % shape->nodes
                                                    : rank / shape->ranks_per_node;
}

/* Whether the ranks of each node, taken by their slots, filled one socket after another. */
static enum status slots_judge(const struct layout *layout, const struct rank_order *order, char **evidence)
{
    enum status status = STATUS_OK;

    ARRAY_FOREACH (const struct layout_host, host, layout->hosts) {
        if (status || (int)host->ranks.count > hwloc_bitmap_weight(host->node->allowed))
            continue;
        struct layout_host by_slot = *host;

        by_slot.ranks.items = xcalloc(host->ranks.count, sizeof(int));
        ARRAY_FOREACH (const int, rank, host->ranks)
            by_slot.ranks.items[order->ranks.items[*rank].slot] = *rank;
        if (host->ranks.count % (size_t)node_count_allowed(host->node, LEVEL_SOCKET) == 0)
            status = sockets_judge(layout, &by_slot, SPREAD_BLOCK, evidence);
        free(by_slot.ranks.items);
    }
    return status;
}

static enum status order_judge(const struct layout *layout, const struct placement *wanted, char **evidence)
{
    const struct rank_order *order = wanted->order;
    struct text text;

    if (wanted->binding == BIND_NEAREST && slots_judge(layout, order, evidence))
        return STATUS_IGNORED;
    fputs("every rank ran where the order put it", text_open(&text));
    if (order->nodes > 1)
        fprintf(text.out, ", so %.0f%% of the profile's traffic crosses nodes, against %.0f%% under block",
                100 * order->between_nodes, 100 * order->between_nodes_in_block);
    /* As under srun's pmi2 before Slurm 24.05. */
    if (layout->hosts_before_joining)
        fprintf(text.out,
                "; but MPI took the %zu nodes for %zu, so MPI_Comm_split_type finds fewer neighbours",
                layout->hosts.count, layout->hosts_before_joining);
    *evidence = text_close(&text);
    return STATUS_OK;
}

enum status layout_judge_distribution(const struct layout *layout, const struct placement *wanted,
                                      char **evidence)
{
    static const char *const faults[] = { [SPREAD_BLOCK] = "so nodes were not filled in order",
                                          [SPREAD_CYCLIC] = "so ranks were not dealt to the nodes in turn",
                                          [SPREAD_PROFILE] = "not the node that the rank order gave it" };
    const struct shape shape = { (int)layout->hosts.count, (int)(layout->ranks.count / layout->hosts.count),
                                 1, 0, BUFFERS_HOST };
    const bool cyclic = wanted->over_nodes == SPREAD_CYCLIC;

    for (size_t rank = 0; rank < layout->ranks.count; rank++)
        if (layout->ranks.items[rank].host != (size_t)placement_node(wanted, &shape, (int)rank))
            return misplaced(layout, (int)rank, faults[wanted->over_nodes], evidence);
    if (wanted->over_nodes == SPREAD_PROFILE)
        return order_judge(layout, wanted, evidence);
    ARRAY_FOREACH (const struct layout_host, host, layout->hosts)
        if (wanted->over_sockets != SPREAD_DEFAULT &&
            sockets_judge(layout, host, wanted->over_sockets, evidence))
            return STATUS_IGNORED;
    const bool one_socket = node_count_allowed(layout->hosts.items[0].node, LEVEL_SOCKET) == 1;
    *evidence = xformat("ranks %s%s", cyclic ? "went to the nodes in turn" : "filled the nodes in order",
                        wanted->over_sockets == SPREAD_DEFAULT || one_socket ? ""
                        : wanted->over_sockets == SPREAD_CYCLIC ? ", and went to the sockets in turn"
                                                                : ", and filled the sockets in order");
    return STATUS_OK;
}
