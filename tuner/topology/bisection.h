/* Splits a weighted graph in two parts of given sizes, so that little weight runs between them. */
#ifndef TUNER_TOPOLOGY_BISECTION_H
#define TUNER_TOPOLOGY_BISECTION_H

#include <stdbool.h>
#include <stddef.h>

/* Each edge is listed at both its ends, and perhaps in several pieces. */
struct graph {
    int vertices;
    size_t *first_edge; /* of each vertex, and one more for the end */
    struct edge {
        int to;
        double weight;
    } * edges;
};

#define EDGES_FOREACH(item, graph, vertex)                                                                   \
    for (const struct edge *item = (graph)->edges + (graph)->first_edge[vertex];                             \
         item < (graph)->edges + (graph)->first_edge[(vertex) + 1]; item++)

/* Room for so many, all zeroes. Free with graph_clear(). */
struct graph graph_create(int vertices, size_t edges);
void graph_clear(struct graph *graph);
/* While a graph is built vertex by vertex: adds an edge to the latest, or adds to the one that it has.
 * `edges` counts them all, and `ends`, which starts as a zero for each vertex, remembers where they are. */
void graph_tie(struct graph *graph, int from, struct edge edge, size_t *ends, size_t *edges);

/* Sets is_first[vertex] for exactly `first_count` vertices. The same graph always gives the same parts. */
void graph_bisect(const struct graph *graph, int first_count, bool *is_first);

#endif
