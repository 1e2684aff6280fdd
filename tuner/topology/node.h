/* What a compute node is made of. CPU numbers are the operating system's. */
#ifndef TUNER_TOPOLOGY_NODE_H
#define TUNER_TOPOLOGY_NODE_H

#include "common/json.h"

#include <hwloc.h>

enum level { LEVEL_CORE, LEVEL_NUMA, LEVEL_SOCKET, LEVEL_COUNT };

struct node {
    char *host;
    char *cpu;
    char *kernel;
    char *interconnect;                           /* NULL except on the nodes of a sweep's job */
    hwloc_bitmap_t allowed;                       /* the CPUs that the job may use */
    ARRAY_OF(hwloc_bitmap_t) levels[LEVEL_COUNT]; /* the CPUs of each core, NUMA domain and socket */
};

struct nodes {
    struct node *items;
    size_t count;
};

/* Describes this machine, as far as this process may use it. */
int node_describe_local(struct node *node, struct error *err);
/* Fills in the CPUs and levels only. */
void node_from_topology(hwloc_topology_t topology, struct node *node);
cJSON *node_to_json(const struct node *node);
bool node_from_json(const cJSON *object, struct node *node);
void node_clear(struct node *node);

/* How many cores, NUMA domains or sockets have a CPU among `cpus`. `first` may be NULL; it gets the index of
 * the first of them, or -1. */
int node_count_touched(const struct node *node, enum level level, hwloc_const_bitmap_t cpus, int *first);
/* Their indexes, for the caller to free. */
hwloc_bitmap_t node_touched(const struct node *node, enum level level, hwloc_const_bitmap_t cpus);
/* The same as a list, such as "0-3". */
char *node_touched_text(const struct node *node, enum level level, hwloc_const_bitmap_t cpus);
/* How many the job may use. */
int node_count_allowed(const struct node *node, enum level level);
/* Its hardware threads, whether or not the job may use them. */
int node_count_cpus(const struct node *node);

/* "0-3,8". The caller frees it. */
char *cpus_text(hwloc_const_bitmap_t cpus);
/* The reverse, for a list that comes from a file. If it is damaged, `cpus` is left empty. */
bool cpus_parse(const char *list, hwloc_bitmap_t cpus);

/* Takes from `cpus` those that `process` (0 for this one) is not bound to. */
int affinity_narrow(pid_t process, hwloc_bitmap_t cpus, struct error *err);
/* Binds this process. */
int affinity_set(hwloc_const_bitmap_t cpus, struct error *err);

/* The node of this name, which may have a domain on either side; failing that, the first. */
const struct node *nodes_find(const struct nodes *nodes, const char *host);
void nodes_clear(struct nodes *nodes);

#endif
