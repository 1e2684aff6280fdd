/* What an MPICH library holds as plain strings: its selection trees, and the leaves that it can parse. */
#ifndef TUNER_MPI_MPICH_BUILTIN_H
#define TUNER_MPI_MPICH_BUILTIN_H

#include "common/error.h"
#include "common/json.h"
#include "common/strlist.h"

/* A call meets the device's tree of compositions first. Their steps consult the tree of algorithms. */
enum mpich_layer { LAYER_ALGORITHMS, LAYER_COMPOSITIONS, LAYER_COUNT };

struct mpich_builtin {
    cJSON *trees[LAYER_COUNT];
    struct strlist leaf_keys;
    bool has_shared_memory; /* a module of its own, which takes all traffic within a node */
    bool reads_tree_names;  /* otherwise its parser takes tree_type for a number, and any name for 0 */
};

/* Reads each file once, and keeps the result for as long as the program runs.
 * Returns NULL if the file cannot be read or lacks a tree. */
const struct mpich_builtin *mpich_builtin_get(const char *file, struct error *err);

#endif
