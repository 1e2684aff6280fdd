/* The variables that a sweep tries by itself. docs/variables.md is made from these rows. */
#ifndef TUNER_MODEL_TUNABLES_H
#define TUNER_MODEL_TUNABLES_H

#include "tuner/model/candidate.h"

enum layer { LAYER_UCX, LAYER_MPICH, LAYER_OB1, LAYER_INTEL, LAYER_CRAY, LAYER_RXM, LAYER_UCC, LAYER_GLIBC };

struct layer_facts {
    const char *name;
    const char *read_back; /* how a sweep learns that a variable of it applied */
    const char *chosen_by; /* a pattern of the variables that can bring it into a library's path; or NULL */
};

/* Indexed by layer. */
extern const struct layer_facts layer_facts[];

enum reach { REACH_EVERYWHERE, REACH_WITHIN_NODE, REACH_BETWEEN_NODES, REACH_PROGRAM };
enum memory_cost { COST_NONE, COST_PER_RANK, COST_PER_PEER };
enum requirement { NEEDS_NO_DEVICE, NEEDS_XPMEM, NEEDS_TWO_ADAPTERS, NEEDS_GPU_BUFFERS, NEEDS_CUDA_BUFFERS };

struct tunable {
    const char *name;
    enum layer layer;
    const char *since, *before; /* versions of the layer; the second is NULL for most */
    enum reach reach;
    enum memory_cost cost;
    const char *meaning;
    const char
        *further_memory; /* that a program can make it take, beyond what the benchmarks show; or NULL */
    const char *values;  /* to try, with spaces between; or NULL */
    /* For a threshold: the values that give all messages the protocol for long ones, and the one for short
     * ones. */
    const char *ends[2];
    struct {
        const char *name, *value;
    } companion; /* is set with it */
    enum requirement requirement;
    bool may_fall;     /* a lower value makes no sender wait for its receiver, so it cannot hang a program */
    bool is_split;     /* that threshold has one value within nodes and one between them */
    bool is_long_shot; /* for the benchmarks on one node, where a plan must ask for it */
};

/* It ends in all zeroes. Rows of one name differ in their versions. */
extern const struct tunable tunables[];

/* The first row of this name; NULL if there is none. */
const struct tunable *tunable_find(const char *name);
/* Whether a row or a row's companion of this name acts on the whole program, and not on MPI alone. */
bool variable_acts_on_program(const char *name);
/* Whether any of the settings can bring the row's layer into the library's path. */
bool tunable_is_chosen_by(const struct tunable *row, const struct candidate *settings);
/* Whether the setting sizes the buffers of the threshold's layer, and so moves where its protocols cross. */
bool setting_shapes_threshold(const struct setting *setting, const struct tunable *threshold);

#endif
