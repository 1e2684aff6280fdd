/* What got slower or faster between two libraries or two sweeps, under their default settings. */
#ifndef TUNER_TOOLS_COMPARE_COMPARISON_H
#define TUNER_TOOLS_COMPARE_COMPARISON_H

#include "tuner/format/document.h"
#include "tuner/judge/judge.h"

enum comparison_side { SIDE_OLD, SIDE_NEW, SIDE_COUNT };
enum { LEAST_ALLOCATIONS = 3 };

/* A sweep, or one library of it. All is borrowed. */
struct source {
    const struct results *results;
    const char *mpi;               /* NULL for all its libraries */
    const char *path;              /* as the user named the sweep; or NULL */
    const struct strlist *command; /* of its application; NULL if it is not known */
};

struct comparison_request {
    ARRAY_OF(struct source) sources[SIDE_COUNT];
    const char *reference; /* a library that took turns with both sides and has not changed; or NULL */
    double threshold;      /* the least slowdown that counts, as a ratio: 1.1 */
};

struct side_target {
    const struct results *results;
    const struct target *target;
    const struct strlist *command;
};

/* One side's library at one shape, in each of its sweeps. */
struct side_targets {
    struct side_target *items;
    size_t count;
};

/* What sets a change apart from other nodes or another hour. */
enum basis { BASIS_NONE, BASIS_INTERLEAVED, BASIS_REFERENCE, BASIS_ALLOCATIONS };
/* Later values prevail. */
enum gate { GATE_NO_REGRESSION, GATE_CANNOT_TELL, GATE_REGRESSION };

struct change {
    const struct cell *first; /* of a run of sizes in one series */
    size_t max_bytes;
    struct interval slowdown; /* new time over old */
};

struct changes {
    struct change *items;
    size_t count;
};

enum advice_fate { FATE_NO_ADVICE, FATE_NOT_MEASURED, FATE_HELPS, FATE_UNCLEAR, FATE_HARMS, FATE_BROKEN };

struct old_advice {
    enum advice_fate fate;
    char *settings;
    const char *detail;       /* borrowed; why it is broken */
    struct estimate estimate; /* against the new side's default */
};

struct application_figures {
    const struct cell *cell;    /* NULL unless both sides ran an application */
    double medians[SIDE_COUNT]; /* in its unit */
    struct interval slowdown;   /* its ends are infinite without a basis */
};

/* One old library against one new, at one shape. */
struct matchup {
    struct side_targets sides[SIDE_COUNT];
    enum gate gate;
    enum basis basis;
    size_t sample_counts[SIDE_COUNT]; /* rounds or allocations, as the basis says */
    size_t fewest_rounds;             /* of a benchmark, since a gate times only the open ones again */
    size_t cell_count;                /* timed on both sides */
    double ruled_out;                 /* no whole benchmark has a greater slowdown; infinite if unknown */
    struct changes slower, faster;
    struct application_figures application;
    struct strlist failures; /* what worked, and now does not */
    struct strlist doubts;   /* what keeps it from passing */
    bool needs_more_data;
    struct strlist open;  /* the benchmarks that are slower or in doubt */
    struct strlist stack; /* differences */
    struct old_advice advice;
};

struct comparison {
    enum gate gate;
    double threshold;
    const char *reference;
    struct cells cells; /* of all the sweeps */
    ARRAY_OF(struct matchup) matchups;
    struct strlist unmatched; /* libraries and shapes that one side lacks */
    char *example_side;       /* a side that picks one library, if several are unmatched by name; or NULL */
    char *remedy;             /* how to get data that can tell, as commented shell commands; or NULL */
};

/* Borrows the sources' results. Free with comparison_clear(), also after a failure. */
int comparison_make(const struct comparison_request *request, struct comparison *comparison,
                    struct error *err);
void comparison_clear(struct comparison *comparison);
/* Whether it names two libraries of the same sweep, and nothing else. */
bool request_is_of_one_sweep(const struct comparison_request *request);
/* In the last of its sweeps. */
const struct target *side_latest(const struct side_targets *targets);

/* Says when two libraries of a running sweep have taken enough turns. */
struct pair_judge {
    const char *old, *new;
    double threshold;
    bool saw_regression; /* at the last look */
};

/* A gate_judge, whose context is such a struct. */
bool pair_is_decided(const struct results *results, const struct shape *shape, bool is_first_look,
                     struct strlist *open, void *judge);

void comparison_describe(const struct comparison *comparison, struct document *document);
void comparison_write_json(const struct comparison *comparison, FILE *out);

#endif
