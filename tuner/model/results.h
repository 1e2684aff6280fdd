/* A sweep's results in memory: everything that its journals say. */
#ifndef TUNER_MODEL_RESULTS_H
#define TUNER_MODEL_RESULTS_H

#include "common/status.h"
#include "tuner/model/candidate.h"
#include "tuner/model/cells.h"
#include "tuner/model/recipe.h"
#include "tuner/model/shape.h"
#include "tuner/model/survey.h"
#include "tuner/model/verdict.h"

enum { DEFAULT_CANDIDATE = 0, DEFAULT_ALGORITHM = 0 };

#define UNNAMED_LIBRARY "unknown"

enum stage {
    STAGE_RACE,       /* candidates against the default, a launch each */
    STAGE_ALGORITHMS, /* algorithms against the default, within each launch */
    STAGE_CONFIRM,    /* the first proposal against the default */
    STAGE_RECONFIRM,  /* the later ones */
    STAGE_LIBRARIES,  /* the libraries of a shape in turn; its rounds span their targets */
    STAGE_FINALS,     /* the race's best few against the default, on the application */
    /* These vet a candidate before it is advised. */
    STAGE_PROBE,       /* against the default, at larger sizes than were tuned */
    STAGE_REPEAT,      /* many short launches, for a crash that comes only now and then */
    STAGE_CONFORMANCE, /* every collective, in calls that no benchmark makes */
};

struct timing {
    uint32_t cell;
    uint32_t algorithm; /* switched within the launch: an index into results.algorithms */
    double value;       /* above 0, in the cell's unit */
};

/* A cell that gave no timing. */
struct gap {
    uint32_t cell;
    uint32_t algorithm;
    enum status status;
    char *detail;
};

/* Whether one setting applied. */
struct check {
    struct setting setting;
    enum status status;
    char *evidence;
};

struct launch {
    size_t candidate;  /* an index into target.candidates */
    size_t allocation; /* an index into results.allocations */
    enum stage stage;
    int round; /* launches of one allocation, stage and round were adjacent, and may be paired */
    enum status status;
    char *detail;          /* unless the status is ok */
    double seconds;        /* in a group, its share of the whole */
    double work_s;         /* the part of that in which it measured; 0 if that was too short to see */
    double expected_s;     /* for the whole search, as estimated before its round; 0 if unknown */
    double memory_kib;     /* of the mean rank, when it ended; 0 if unknown */
    int group;             /* the jobs that it ran in lockstep with, itself included */
    uint64_t placement;    /* equal for launches whose ranks ran in the same places; 0 if unknown */
    struct strlist ranks;  /* "host cpus" of the first ranks, in a candidate's first launch only */
    struct strlist forced; /* "allreduce:ring", where algorithms need launches of their own */
    struct strlist marks;  /* of the tables that an imported launch was made from */
    ARRAY_OF(struct check) checks;
    ARRAY_OF(struct timing) timings;
    ARRAY_OF(struct gap) gaps;
};

/* In the order in which they ran. */
struct launches {
    struct launch *items;
    size_t count;
};

/* What is to be confirmed, and how. It is stored before the first launch that tests it. */
struct proposal {
    size_t candidate;
    int rounds;
    struct recipe recipe;
    size_t first_launch;     /* its launches are those from here to the next proposal's */
    int method;              /* the version of the judge that it was made for */
    struct size_range scope; /* for version 0: the sizes on which its launch-level settings are judged */
};

/* A setting that the search passed over, or measured but may not advise. */
struct exclusion {
    char *setting; /* its label */
    enum status status;
    char *detail;
    struct candidate unsafe; /* with a usable status: that setting itself */
};

enum ending { ENDING_NONE, ENDING_OUT_OF_BUDGET, ENDING_COMPLETE };

/* One library at one shape. */
struct target {
    char *mpi;
    struct shape shape;
    ARRAY_OF(struct survey) surveys;       /* one per allocation; at least one */
    ARRAY_OF(struct candidate) candidates; /* the first is the default */
    struct launches launches;
    struct launches vettings;            /* those of the stages that vet, which no table shows */
    ARRAY_OF(struct proposal) proposals; /* one per attempt */
    ARRAY_OF(struct exclusion) exclusions;
    enum ending ending;
    char *ending_note;       /* what the budget cut short, or NULL */
    struct verdict *verdict; /* stored with the ending, or NULL */
};

struct results {
    char *directory; /* absolute */
    struct cells cells;
    struct strlist algorithms; /* the first is "", the library's own choice */
    struct strlist allocations;
    ARRAY_OF(struct target *) targets; /* by shape, then in the order of first appearance */
    size_t held_bytes;                 /* an estimate of the memory that its records fill */
};

struct results *results_create(const char *directory);
void results_destroy(struct results *results);
/* The index of a name in results.algorithms or results.allocations, where it is added if it is new. */
uint32_t results_intern(struct strlist *names, const char *name);
struct target *results_find_target(const struct results *results, const char *mpi, const struct shape *shape);
/* Finds it, or adds it. The caller gives a new one its survey. */
struct target *results_target(struct results *results, const char *mpi, const struct shape *shape);
/* Whether any launch gave a timing. */
bool results_hold_timings(const struct results *results);
/* A directory holds imported results alone, or none. */
bool results_are_imported(const struct results *results);
/* Fails, naming those that they hold, unless `mpi` is one of their libraries or NULL. */
int results_check_library(const struct results *results, const char *mpi, struct error *err);

/* The candidate's index, or -1 if the target has not met it. */
ptrdiff_t target_find_candidate(const struct target *target, const struct candidate *candidate);
/* Finds it, or adds a copy. That may move the others. */
size_t target_intern_candidate(struct target *target, const struct candidate *candidate);
/* The latest. */
const struct survey *target_survey(const struct target *target);
bool target_is_imported(const struct target *target);
bool target_has_timings(const struct target *target);
/* The wall time of its first survey that worked, which is that of a launch that times nothing. */
double target_start_seconds(const struct target *target);
/* That, and the wall time of all its launches. */
double target_seconds(const struct target *target);
/* The launches of its default in that stage that gave timings. */
int target_default_launches(const struct target *target, enum stage stage);
/* Whether it has launched nothing else. */
bool target_tried_only_default(const struct target *target);
/* Replaces any earlier exclusion of that setting. */
struct exclusion *target_exclude(struct target *target, const char *setting, enum status status,
                                 const char *detail);
void target_clear_exclusions(struct target *target);

/* "in bcast at 8 B: " and its detail. The caller frees it. */
char *gap_describe(const struct results *results, const struct gap *gap);
void exclusion_clear(struct exclusion *exclusion);
void launch_clear(struct launch *launch);
/* Makes `status` the launch's own if it is worse than the present one. */
void launch_worsen(struct launch *launch, enum status status, const char *detail);
bool launches_share_round(const struct launch *a, const struct launch *b);
bool stage_confirms(enum stage stage);
bool stage_vets(enum stage stage);

#endif
