/* Where the ranks of a launch really ran, and whether that is what was asked for. */
#ifndef TUNER_TOPOLOGY_LAYOUT_H
#define TUNER_TOPOLOGY_LAYOUT_H

#include "common/status.h"
#include "tuner/model/placement.h"
#include "tuner/model/shape.h"
#include "tuner/topology/node.h"

struct layout_host {
    char *name;
    const struct node *node; /* borrowed */
    ARRAY_OF(int) ranks;     /* ascending */
};

struct layout_rank {
    size_t host;
    hwloc_bitmap_t cpus;
};

/* All zeroes is empty. Hosts are in the order of their first ranks. */
struct layout {
    ARRAY_OF(struct layout_host) hosts;
    ARRAY_OF(struct layout_rank) ranks;
    size_t hosts_before_joining; /* 0 unless layout_join_namesakes() was called */
};

/* Adds the next rank. `host_index` is that of an earlier rank's host, or the next free one.
 * `cpus` is a list such as "0-3,8". */
bool layout_add(struct layout *layout, const struct nodes *nodes, size_t host_index, const char *host,
                const char *cpus);
/* Makes one host of those that share a name. Under MPIR_CVAR_NOLOCAL, MPI reports each rank as a node. */
void layout_join_namesakes(struct layout *layout);
void layout_clear(struct layout *layout);

/* Equal for layouts that put every rank in the same place. Never 0. */
uint64_t layout_digest(const struct layout *layout);
/* Adds "host cpus" for each of the first `most` ranks. */
void layout_describe(const struct layout *layout, size_t most, struct strlist *lines);
/* Fails unless the ranks are on as many nodes as the shape says, evenly. */
int layout_check_shape(const struct layout *layout, const struct shape *shape, struct error *err);

/* The node, counted from 0, that a placement gives to a rank. */
int placement_node(const struct placement *placement, const struct shape *shape, int rank);

/* Each gives ok or ignored, and sets `evidence` to a sentence for the caller to free. */
enum status layout_judge_binding(const struct layout *layout, const struct placement *wanted,
                                 const struct shape *shape, char **evidence);
/* For BIND_NEAREST. `bound` is rank 0's BOUND_VARIABLE, or NULL. */
enum status layout_judge_nearest(const struct layout *layout, const char *bound, char **evidence);
enum status layout_judge_distribution(const struct layout *layout, const struct placement *wanted,
                                      char **evidence);

#endif
