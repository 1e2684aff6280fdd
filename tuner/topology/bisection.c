/* The multilevel scheme of Hendrickson and Leland (1995): merge the ends of heavy edges until the graph is
 * small, split that, and mend the split at each level on the way back, by the moves of Fiduccia and
 * Mattheyses (1982). */
#include "tuner/topology/bisection.h"

#include "common/memory.h"
#include "common/random.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { ATTEMPTS = 6, SMALL_GRAPH = 16, SEEDS = 4, MOST_PASSES = 6, MOST_IDLE_MOVES = 128, UNMATCHED = -1 };

/* Sums of the same weights in another order differ by less. */
#define ROUNDING 1e-9

/* A graph whose vertices each stand for `sizes` of the original's. */
struct level_graph {
    struct graph graph;
    int *sizes;
    int largest;
};

struct split {
    bool *is_first;
    int surplus; /* of the first part, over its wanted size */
    double cut;
};

/* A vertex that may change sides. It is out of date unless `serial` is the vertex's latest. */
struct move {
    double gain;
    int vertex;
    unsigned serial;
};

struct heap {
    struct move *items;
    size_t count;
};

struct pass {
    const struct level_graph *level;
    struct split *split;
    double *gains;
    unsigned *serials; /* 0 once the vertex has moved */
    unsigned serial;
    struct heap heaps[2]; /* indexed by is_first */
};

struct graph graph_create(int vertices, size_t edges)
{
    return (struct graph){ vertices, xcalloc((size_t)vertices + 1, sizeof(size_t)),
                           xcalloc(edges, sizeof(struct edge)) };
}

void graph_clear(struct graph *graph)
{
    free(graph->first_edge);
    free(graph->edges);
}

void graph_tie(struct graph *graph, int from, struct edge edge, size_t *ends, size_t *edges)
{
    if (ends[edge.to] <= graph->first_edge[from])
        ends[edge.to] = ++*edges;
    graph->edges[ends[edge.to] - 1].to = edge.to;
    graph->edges[ends[edge.to] - 1].weight += edge.weight;
}

/* Of equal gains the latest goes first, so that a run of moves stays in one place. */
static bool goes_before(struct move a, struct move b)
{
    return a.gain != b.gain ? a.gain > b.gain : a.serial > b.serial;
}

static void heap_push(struct heap *heap, struct move move)
{
    size_t at = heap->count++;

    for (; at && goes_before(move, heap->items[(at - 1) / 2]); at = (at - 1) / 2)
        heap->items[at] = heap->items[(at - 1) / 2];
    heap->items[at] = move;
}

static void heap_pop(struct heap *heap)
{
    const struct move last = heap->items[--heap->count];
    size_t at = 0;

    for (size_t child; (child = 2 * at + 1) < heap->count; at = child) {
        child += child + 1 < heap->count && goes_before(heap->items[child + 1], heap->items[child]);
        if (!goes_before(heap->items[child], last))
            break;
        heap->items[at] = heap->items[child];
    }
    heap->items[at] = last;
}

static void move_offer(struct pass *pass, int vertex)
{
    pass->serials[vertex] = ++pass->serial;
    heap_push(&pass->heaps[pass->split->is_first[vertex]],
              (struct move){ pass->gains[vertex], vertex, pass->serial });
}

/* NULL if that side has no vertex left to move. */
static const struct move *best_move(struct pass *pass, bool from_first)
{
    struct heap *heap = &pass->heaps[from_first];

    while (heap->count && heap->items->serial != pass->serials[heap->items->vertex])
        heap_pop(heap);
    return heap->count ? heap->items : NULL;
}

/* The larger part gives. */
static const struct move *move_choose(struct pass *pass)
{
    const struct move *from_first = pass->split->surplus >= 0 ? best_move(pass, true) : NULL,
                      *from_second = pass->split->surplus <= 0 ? best_move(pass, false) : NULL;

    return !from_first || (from_second && goes_before(*from_second, *from_first)) ? from_second : from_first;
}

static void move_make(struct pass *pass, int vertex)
{
    struct split *split = pass->split;

    split->surplus += (split->is_first[vertex] ? -1 : 1) * pass->level->sizes[vertex];
    split->is_first[vertex] = !split->is_first[vertex];
    split->cut -= pass->gains[vertex];
    pass->serials[vertex] = 0;
    EDGES_FOREACH (edge, &pass->level->graph, vertex) {
        if (!pass->serials[edge->to])
            continue;
        pass->gains[edge->to] +=
            (split->is_first[edge->to] == split->is_first[vertex] ? -2 : 2) * edge->weight;
        move_offer(pass, edge->to);
    }
}

/* Sizes come first. They may be off by less than a vertex, which in the original graph is not at all. */
static bool is_better(const struct level_graph *level, struct split a, struct split b)
{
    const double a_error = fmax(abs(a.surplus), level->largest - 1),
                 b_error = fmax(abs(b.surplus), level->largest - 1);

    return a_error != b_error ? a_error < b_error : a.cut < b.cut - ROUNDING * fabs(b.cut);
}

/* Moves one vertex after another, also at a loss, and goes back to the best split that it met. Returns
 * whether that is a new one. */
static bool pass_run(const struct level_graph *level, struct split *split)
{
    const struct graph *graph = &level->graph;
    const size_t vertices = (size_t)graph->vertices;
    struct pass pass = { level, split, xcalloc(vertices, sizeof(double)),
                         .serials = xcalloc(vertices, sizeof(unsigned)) };
    int *moved = xcalloc(vertices, sizeof *moved), moves = 0, kept = 0;

    for (int side = 0; side < 2; side++)
        pass.heaps[side].items =
            checked(malloc((vertices + graph->first_edge[vertices]) * sizeof(struct move)));
    split->cut = 0;
    for (int vertex = 0; vertex < graph->vertices; vertex++) {
        EDGES_FOREACH (edge, graph, vertex) {
            const bool is_cut = split->is_first[edge->to] != split->is_first[vertex];

            pass.gains[vertex] += is_cut ? edge->weight : -edge->weight;
            split->cut += is_cut ? edge->weight / 2 : 0;
        }
        move_offer(&pass, vertex);
    }
    struct split best = *split;
    for (const struct move *move; moves < kept + MOST_IDLE_MOVES && (move = move_choose(&pass));) {
        moved[moves++] = move->vertex;
        move_make(&pass, move->vertex);
        if (is_better(level, *split, best)) {
            best = *split;
            kept = moves;
        }
    }
    for (int i = kept; i < moves; i++)
        split->is_first[moved[i]] = !split->is_first[moved[i]];
    *split = best;
    free(pass.heaps[0].items);
    free(pass.heaps[1].items);
    free(pass.gains);
    free(pass.serials);
    free(moved);
    return kept > 0;
}

/* Takes over `is_first`. */
static struct split split_mend(const struct level_graph *level, int first_count, bool *is_first)
{
    struct split split = { is_first, -first_count, 0 };

    for (int vertex = 0; vertex < level->graph.vertices; vertex++)
        split.surplus += is_first[vertex] * level->sizes[vertex];
    for (int pass = 0; pass < MOST_PASSES && pass_run(level, &split);)
        pass++;
    return split;
}

/* Frees the other. `best` may have no parts yet. */
static struct split better_of(const struct level_graph *level, struct split best, struct split next)
{
    const bool wins = !best.is_first || is_better(level, next, best);

    free(wins ? best.is_first : next.is_first);
    return wins ? next : best;
}

/* Pairs each vertex with the free neighbour that it is most tied to. Without `random` it goes by their
 * numbers, which merges a grid into a grid. Sets `merged`, and returns the number of pairs and singles. */
static int vertices_match(const struct level_graph *level, struct random *random, int *mates, int *merged)
{
    const struct graph *graph = &level->graph;
    size_t *order = xcalloc((size_t)graph->vertices, sizeof *order);
    int count = 0;

    if (random)
        random_order(random, order, (size_t)graph->vertices);
    for (int vertex = 0; vertex < graph->vertices; vertex++)
        mates[vertex] = UNMATCHED;
    for (int i = 0; i < graph->vertices; i++) {
        const int vertex = random ? (int)order[i] : i;
        double strongest = 0;

        if (mates[vertex] != UNMATCHED)
            continue;
        mates[vertex] = vertex;
        EDGES_FOREACH (edge, graph, vertex)
            if (mates[edge->to] == UNMATCHED && edge->weight / level->sizes[edge->to] > strongest) {
                strongest = edge->weight / level->sizes[edge->to];
                mates[vertex] = edge->to;
            }
        mates[mates[vertex]] = vertex;
    }
    for (int vertex = 0; vertex < graph->vertices; vertex++)
        merged[vertex] = mates[vertex] < vertex ? merged[mates[vertex]] : count++;
    free(order);
    return count;
}

/* Sets `merged` to the vertex that each has become part of. */
static struct level_graph level_coarsen(const struct level_graph *fine, struct random *random, int *merged)
{
    int *mates = xcalloc((size_t)fine->graph.vertices, sizeof *mates);
    const int count = vertices_match(fine, random, mates, merged);
    struct level_graph coarse = { graph_create(count, fine->graph.first_edge[fine->graph.vertices]),
                                  xcalloc((size_t)count, sizeof(int)), 0 };
    size_t *end_of_edge_to = xcalloc((size_t)count, sizeof *end_of_edge_to), edges = 0;

    for (int vertex = 0; vertex < fine->graph.vertices; vertex++) {
        const int from = merged[vertex], members[] = { vertex, mates[vertex] };

        if (mates[vertex] < vertex)
            continue;
        for (int i = 0; i <= (mates[vertex] != vertex); i++) {
            coarse.sizes[from] += fine->sizes[members[i]];
            EDGES_FOREACH (edge, &fine->graph, members[i])
                if (merged[edge->to] != from)
                    graph_tie(&coarse.graph, from, (struct edge){ merged[edge->to], edge->weight },
                              end_of_edge_to, &edges);
        }
        coarse.graph.first_edge[from + 1] = edges;
        coarse.largest = coarse.sizes[from] > coarse.largest ? coarse.sizes[from] : coarse.largest;
    }
    free(end_of_edge_to);
    free(mates);
    return coarse;
}

/* Mending a part of one vertex grows it, by the best neighbour at a time. */
static struct split split_grow(const struct level_graph *level, int first_count)
{
    const int vertices = level->graph.vertices;
    struct split best = { 0 };

    for (int seed = 0; seed < SEEDS; seed++) {
        bool *is_first = xcalloc((size_t)vertices, sizeof *is_first);

        is_first[seed * vertices / SEEDS] = true;
        best = better_of(level, best, split_mend(level, first_count, is_first));
    }
    return best;
}

/* NOLINTNEXTLINE(misc-no-recursion): each level has a tenth fewer vertices, at least */
static struct split split_find(const struct level_graph *level, int first_count, struct random *random)
{
    const int vertices = level->graph.vertices;

    if (vertices <= SMALL_GRAPH)
        return split_grow(level, first_count);
    int *merged = xcalloc((size_t)vertices, sizeof *merged);
    struct level_graph coarse = level_coarsen(level, random, merged);
    const struct split rough = coarse.graph.vertices > vertices * 9 / 10
                                   ? split_grow(&coarse, first_count)
                                   : split_find(&coarse, first_count, random);
    bool *is_first = xcalloc((size_t)vertices, sizeof *is_first);

    for (int vertex = 0; vertex < vertices; vertex++)
        is_first[vertex] = rough.is_first[merged[vertex]];
    graph_clear(&coarse.graph);
    free(coarse.sizes);
    free(rough.is_first);
    free(merged);
    return split_mend(level, first_count, is_first);
}

void graph_bisect(const struct graph *graph, int first_count, bool *is_first)
{
    const size_t vertices = (size_t)graph->vertices;
    const struct level_graph whole = { *graph, xcalloc(vertices, sizeof(int)), 1 };
    bool *in_order = xcalloc(vertices, sizeof *in_order);
    struct random random = { 0 };

    for (int vertex = 0; vertex < graph->vertices; vertex++) {
        whole.sizes[vertex] = 1;
        in_order[vertex] = vertex < first_count;
    }
    /* The vertices' own order stands unless something beats it. */
    struct split best = split_mend(&whole, first_count, in_order);
    for (int attempt = 0; attempt < ATTEMPTS && best.cut > 0; attempt++)
        best = better_of(&whole, best, split_find(&whole, first_count, attempt ? &random : NULL));
    memcpy(is_first, best.is_first, vertices * sizeof *is_first);
    free(best.is_first);
    free(whole.sizes);
}
