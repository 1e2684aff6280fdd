/* What the stored results of one library and shape add up to. */
#ifndef TUNER_ANALYSIS_ADVICE_H
#define TUNER_ANALYSIS_ADVICE_H

#include "tuner/analysis/contradictions.h"
#include "tuner/analysis/effects.h"

enum verdict { VERDICT_INSUFFICIENT_DATA, VERDICT_KEEP_DEFAULTS, VERDICT_CHANGE };

struct advised_setting {
    const struct setting *setting; /* borrowed */
    enum status status;
    const char *evidence; /* borrowed */
    struct size_range sizes;
    double speedup; /* of the whole advice, on the cells that this setting is judged on; NAN if unknown */
};

/* A setting that suits some programs and is no general advice. */
struct tradeoff {
    char *setting;
    const char *caveat; /* borrowed; NULL if it just slows some cells */
    struct effects faster;
    struct effects slower;
};

struct rejection {
    char *setting;
    enum status status; /* ok: it worked, but gained nothing */
    char *detail;
};

struct advice {
    const struct target *target; /* borrowed, like the recipe */
    const struct recipe *recipe;
    size_t candidate; /* the advised one, among the target's */
    enum verdict verdict;
    bool confirmed;
    bool is_nearest;  /* it stands in for a shape that was not measured */
    bool knows_noise; /* well enough to say what gain would have been detected */
    bool tried_only_default;
    struct estimate gain;      /* for a change */
    double overall_speedup;    /* over every cell measured; NAN unless a change */
    struct interval predicted; /* the gain of a profiled run as a whole; all 0 if there is none */
    bool is_on_application;    /* the gain was measured on the plan's application */
    double detectable_gain;    /* as a speed-up; NAN if unknown */
    ARRAY_OF(struct advised_setting) settings;
    struct effects faster;
    ARRAY_OF(struct tradeoff) tradeoffs;
    ARRAY_OF(struct rejection) rejected;  /* worst status first */
    struct contradictions contradictions; /* left for whoever prints it to fill in */
    struct strlist notes;
};

extern const char *const verdict_names[];

/* Borrows `results`. Free with advice_clear(). */
struct advice advice_derive(const struct results *results, const struct target *target);
void advice_clear(struct advice *advice);

#endif
