/* What a search concluded for one library and shape, with its evidence. */
#ifndef TUNER_MODEL_VERDICT_H
#define TUNER_MODEL_VERDICT_H

#include "common/status.h"
#include "tuner/model/candidate.h"
#include "tuner/stats/statistics.h"

enum verdict_kind { VERDICT_INSUFFICIENT_DATA, VERDICT_KEEP_DEFAULTS, VERDICT_CHANGE };

/* Indexed by kind; ends in NULL. */
extern const char *const verdict_names[];

/* A gain, as the logarithm of a speed-up, from each round's mean over some cells. */
struct estimate {
    struct interval gain; /* the median; its ends are infinite with too few rounds */
    size_t rounds;
    size_t cells;
    /* The rest is not stored. */
    double worst_round, best_round;
    struct t_test test;
    bool is_lockstep;
};

/* A benchmark's speed-up over some sizes. */
struct effect {
    const char *benchmark; /* borrowed */
    struct size_range sizes;
    double speedup;
};

/* Strongest first. */
struct effects {
    struct effect *items;
    size_t count;
};

struct advised_setting {
    const struct setting *setting; /* borrowed */
    enum status status;
    const char *evidence; /* borrowed */
    struct size_range sizes;
    double speedup; /* of the whole advice, on the cells that this setting is judged on; NAN if unknown */
    double added;   /* on those cells, over the advice without it; NAN if unknown */
    struct effects faster;  /* where a variable makes the advice without it faster */
    double memory_kib;      /* that it adds to each rank; NAN if unknown */
    const char *benchmarks; /* of those cells, if they are only some; otherwise NULL. Borrowed */
};

/* A setting that suits some programs and is no general advice. */
struct tradeoff {
    char *setting;
    const char *caveat; /* borrowed; NULL if it just slows some cells */
    struct effects faster;
    struct effects slower;
    const struct setting *source; /* borrowed, and not stored */
};

/* Why a setting that works should be avoided. */
enum drawback { DRAWBACK_NONE, DRAWBACK_LOOKS_SLOWER, DRAWBACK_SLOWER, DRAWBACK_UNSAFE };

struct rejection {
    char *setting;
    enum status status; /* ok: it worked, but is not advised */
    enum drawback drawback;
    char *detail;
};

struct verdict {
    enum verdict_kind kind;
    int method;                /* the version of the judge */
    size_t attempt;            /* of a change that was confirmed: its proposal, counted from 1; otherwise 0 */
    struct estimate gain;      /* of a change, on the cells that it changes */
    struct estimate overall;   /* and on all */
    struct interval predicted; /* the gain of a profiled run as a whole; all 0 if there is none */
    bool is_on_application;    /* the gain was measured on the plan's application */
    double detectable_gain;    /* as a speed-up; NAN if unknown */
    ARRAY_OF(struct advised_setting) settings;
    struct effects faster;
    ARRAY_OF(struct tradeoff) tradeoffs;
    ARRAY_OF(struct rejection) rejected; /* worst status first */
    struct strlist notes;
    struct strlist texts; /* for its members to borrow */
};

/* With too little data, and no figures. */
struct verdict *verdict_create(void);
/* Accepts NULL. */
void verdict_destroy(struct verdict *verdict);
void effects_sort(struct effects *effects);
/* Each takes over the texts and effects, and passes over a setting that the verdict already mentions. */
void verdict_reject(struct verdict *verdict, struct rejection rejection);
void verdict_add_tradeoff(struct verdict *verdict, struct tradeoff tradeoff);
/* Takes back the rejection of a setting, unless that is for a fault, and its trade-off. */
void verdict_pass_over(struct verdict *verdict, const char *setting);

#endif
