#include "tuner/topology/rank_order.h"

#include "common/file.h"
#include "tuner/topology/bisection.h"

#include <stdlib.h>
#include <string.h>

/* Of the traffic that leaves a node or a domain. An order that spares less would only tie. */
#define NOTABLE_SAVING 0.1

enum { MOST_ORDER_BYTES = 16 << 20, OUTSIDE = -1 };

/* The job's slots, node after node, and the rank in each. */
struct seating {
    struct graph traffic;
    int per_node, domains;
    int *ranks;
    int *vertex_of_rank; /* OUTSIDE, except while a part of the graph is being copied */
};

static struct graph traffic_graph(const struct flows *flows, int ranks)
{
    struct graph graph = graph_create(ranks, 2 * flows->count);

    ARRAY_FOREACH (const struct flow, flow, *flows) {
        graph.first_edge[flow->from]++;
        graph.first_edge[flow->to]++;
    }
    for (int rank = 0; rank < ranks; rank++)
        graph.first_edge[rank + 1] += graph.first_edge[rank];
    for (size_t i = flows->count; i--;) {
        const struct flow *flow = &flows->items[i];

        graph.edges[--graph.first_edge[flow->from]] = (struct edge){ flow->to, flow->load };
        graph.edges[--graph.first_edge[flow->to]] = (struct edge){ flow->from, flow->load };
    }
    return graph;
}

/* The traffic among some ranks, with one edge for both directions. */
static struct graph graph_among(const struct seating *seating, const int *ranks, int count)
{
    const struct graph *whole = &seating->traffic;
    size_t edges = 0, *end_of_edge_to = xcalloc((size_t)count, sizeof *end_of_edge_to);

    for (int i = 0; i < count; i++) {
        seating->vertex_of_rank[ranks[i]] = i;
        edges += whole->first_edge[ranks[i] + 1] - whole->first_edge[ranks[i]];
    }
    struct graph part = graph_create(count, edges);

    edges = 0;
    for (int i = 0; i < count; i++) {
        EDGES_FOREACH (edge, whole, ranks[i])
            if (seating->vertex_of_rank[edge->to] != OUTSIDE)
                graph_tie(&part, i, (struct edge){ seating->vertex_of_rank[edge->to], edge->weight },
                          end_of_edge_to, &edges);
        part.first_edge[i + 1] = edges;
    }
    for (int i = 0; i < count; i++)
        seating->vertex_of_rank[ranks[i]] = OUTSIDE;
    free(end_of_edge_to);
    return part;
}

/* Domains are numbered through all nodes. */
static int first_slot(const struct seating *seating, int domain)
{
    return (int)(((long)domain * seating->per_node + seating->domains - 1) / seating->domains);
}

/* Deals the ranks in a range of domains to its halves, and so on: first among nodes, then within each.
 * NOLINTNEXTLINE(misc-no-recursion): it halves the range */
static void domains_fill(const struct seating *seating, int first, int end)
{
    const int unit = end - first > seating->domains ? seating->domains : 1,
              middle = first + (end - first) / unit / 2 * unit;

    if (middle == first)
        return;
    int *ranks = &seating->ranks[first_slot(seating, first)];
    const int count = first_slot(seating, end) - first_slot(seating, first),
              first_count = first_slot(seating, middle) - first_slot(seating, first);
    struct graph graph = graph_among(seating, ranks, count);
    bool *is_first = xcalloc((size_t)count, sizeof *is_first);
    int *before = memcpy(xcalloc((size_t)count, sizeof *ranks), ranks, (size_t)count * sizeof *ranks);
    int next[] = { first_count, 0 };

    graph_bisect(&graph, first_count, is_first);
    for (int i = 0; i < count; i++)
        ranks[next[is_first[i]]++] = before[i];
    graph_clear(&graph);
    free(is_first);
    free(before);
    domains_fill(seating, first, middle);
    domains_fill(seating, middle, end);
}

struct crossing {
    double nodes, domains;
};

/* The shares of the traffic that leave a node and a domain. */
static struct crossing crossing_of(const struct seating *seating, const struct flows *flows,
                                   const struct rank_place *places)
{
    struct crossing crossing = { 0 };
    double total = 0;

    ARRAY_FOREACH (const struct flow, flow, *flows)
        total += flow->load;
    ARRAY_FOREACH (const struct flow, flow, *flows) {
        const struct rank_place from = places[flow->from], to = places[flow->to];

        crossing.nodes += from.node != to.node ? flow->load / total : 0;
        if (from.node != to.node || (long)from.slot * seating->domains / seating->per_node !=
                                        (long)to.slot * seating->domains / seating->per_node)
            crossing.domains += flow->load / total;
    }
    return crossing;
}

static bool saves_notably(struct crossing ours, struct crossing other)
{
    return ours.nodes < (1 - NOTABLE_SAVING) * other.nodes ||
           (ours.nodes <= other.nodes && ours.domains < (1 - NOTABLE_SAVING) * other.domains);
}

static void order_assess(const struct seating *seating, const struct flows *flows, struct rank_order *order)
{
    struct rank_place *block = xcalloc(order->ranks.count, sizeof *block),
                      *cyclic = xcalloc(order->ranks.count, sizeof *cyclic);

    for (int rank = 0; rank < (int)order->ranks.count; rank++) {
        block[rank] = (struct rank_place){ rank / seating->per_node, rank % seating->per_node };
        cyclic[rank] = (struct rank_place){ rank % order->nodes, rank / order->nodes };
    }
    const struct crossing ours = crossing_of(seating, flows, order->ranks.items),
                          in_block = crossing_of(seating, flows, block);

    order->between_nodes = ours.nodes;
    order->between_nodes_in_block = in_block.nodes;
    order->is_promising =
        saves_notably(ours, in_block) && saves_notably(ours, crossing_of(seating, flows, cyclic));
    free(block);
    free(cyclic);
}

struct rank_order rank_order_compute(const struct flows *flows, const struct shape *shape, int domains)
{
    const int ranks = shape_ranks(shape), per_node = shape->ranks_per_node;
    struct seating seating = { traffic_graph(flows, ranks), per_node,
                               domains < 1          ? 1
                               : domains < per_node ? domains
                                                    : per_node,
                               xcalloc((size_t)ranks, sizeof(int)), xcalloc((size_t)ranks, sizeof(int)) };
    struct rank_order order = { .ranks = { xcalloc((size_t)ranks, sizeof(struct rank_place)),
                                           (size_t)ranks } };
    int *numbers = xcalloc((size_t)shape->nodes, sizeof *numbers); /* counted from 1 */

    for (int rank = 0; rank < ranks; rank++) {
        seating.ranks[rank] = rank;
        seating.vertex_of_rank[rank] = OUTSIDE;
    }
    domains_fill(&seating, 0, shape->nodes * seating.domains);
    for (int slot = 0; slot < ranks; slot++)
        order.ranks.items[seating.ranks[slot]] = (struct rank_place){ slot / per_node, slot % per_node };
    ARRAY_FOREACH (struct rank_place, place, order.ranks) {
        if (!numbers[place->node])
            numbers[place->node] = ++order.nodes;
        place->node = numbers[place->node] - 1;
    }
    order_assess(&seating, flows, &order);
    graph_clear(&seating.traffic);
    free(seating.ranks);
    free(seating.vertex_of_rank);
    free(numbers);
    return order;
}

void rank_order_clear(struct rank_order *order)
{
    free(order->ranks.items);
    *order = (struct rank_order){ 0 };
}

size_t rank_order_period(const struct rank_order *order)
{
    const struct rank_place *places = order->ranks.items;
    size_t period = 1;

    while (period < order->ranks.count && places[period].node >= places[period - 1].node)
        period++;
    for (size_t rank = period; rank < order->ranks.count; rank++)
        if (places[rank].node != places[rank - period].node)
            return 0;
    return period;
}

char *rank_order_text(const struct rank_order *order)
{
    struct text text;
    FILE *out = text_open(&text);

    ARRAY_FOREACH (const struct rank_place, place, order->ranks)
        fprintf(out, "%d %d\n", place->node, place->slot);
    return text_close(&text);
}

/* -1 unless the word is a number of at most so many ranks. */
static int count_parse(const char *word)
{
    const long count = word[strspn(word, "0123456789")] ? -1 : strtol(word, NULL, 10);

    return count < MOST_RANKS ? (int)count : -1;
}

int rank_order_load(struct rank_order *order, struct error *err)
{
    const char *path = getenv(RANK_ORDER_VARIABLE);

    if (!path || !*path)
        return fail_input(err, RANK_ORDER_VARIABLE " names no file; the advice of a sweep sets it, if its "
                                                   "tuning folder is still there");
    char *text = file_read_text(path, MOST_ORDER_BYTES, err);
    struct strlist words = { 0 };
    int rc = text ? 0 : -1;

    strlist_split(&words, text ? text : "", " \t\r\n");
    for (size_t i = 0; !rc && (!i || i < words.count); i += 2) {
        const bool is_whole = i + 1 < words.count;
        const struct rank_place place = { is_whole ? count_parse(words.items[i]) : -1,
                                          is_whole ? count_parse(words.items[i + 1]) : -1 };

        if (place.node < 0 || place.slot < 0)
            rc = fail_input(err, "%s is no rank order: rank %zu lacks the numbers of its node and its slot",
                            path, i / 2);
        order->nodes = place.node < order->nodes ? order->nodes : place.node + 1;
        *ARRAY_APPEND(order->ranks) = place;
    }
    strlist_clear(&words);
    free(text);
    return rc;
}
