/* Did a proposal beat the default in fresh launches, and which of its parts did?
 * Each round seats the default and the proposal. While a part is in doubt, it also has its two seats. */
#ifndef TUNER_JUDGE_CONFIRMATION_H
#define TUNER_JUDGE_CONFIRMATION_H

#include "tuner/judge/attempt.h"
#include "tuner/judge/vetting.h"

struct dropped_part {
    const struct setting *setting; /* borrowed */
    size_t attempt;                /* 0 if it failed its vetting */
    enum status status;
    bool is_harmful;
    char *detail;
    struct effect probed; /* the harm that a probe found; otherwise all zeroes */
};

/* Sizes that a launch-level setting has slowed. */
struct harm {
    const struct setting *setting; /* borrowed */
    struct size_range sizes;
};

/* All of a target's attempts. Its numbers count from 1. */
struct confirmation {
    size_t attempts;       /* 0 before the first proposal */
    enum outcome outcome;  /* of the last */
    struct estimate whole; /* likewise, on the cells that it changes */
    bool is_cut_short;     /* it failed early for an idle part, and could go on instead */
    bool needs_new_leader; /* the last lost a launch-level setting that another might replace */
    bool seeks_culprit;    /* of harm or of a fault, so that every part needs its seats */
    bool seeks_collective; /* whose rules harm another, so that each needs a seat without them */
    size_t safe_attempt;   /* the latest that is harmless and faster, though a part may add nothing; or 0 */
    struct candidate survivors; /* what is left of the last */
    struct candidate proven;    /* the parts that have been shown to add something */
    struct candidate barred;    /* the dropped ones, in their order; several may be of one knob */
    struct candidate faulty;    /* those of them that crashed, hung or were wrong while vetted */
    ARRAY_OF(struct dropped_part) dropped;
    ARRAY_OF(struct harm) harms;
};

/* Passes over the proposals of another version of the judge. Free with confirmation_clear(). */
struct confirmation confirmation_judge(const struct results *results, const struct target *target);
void confirmation_clear(struct confirmation *confirmation);

#endif
