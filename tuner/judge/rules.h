/* From the timings of algorithms to a few plain rules by message size. */
#ifndef TUNER_JUDGE_RULES_H
#define TUNER_JUDGE_RULES_H

#include "tuner/judge/judge.h"

/* An algorithm that a rule may name. */
struct algorithm_choice {
    char *collective;
    char *name;
    bool by_size;               /* false: a rule for it holds at every size */
    size_t largest_bound_bytes; /* with by_size, the largest size at which a rule can start or end */
    bool allows_no_gaps;        /* the rules of its collective must cover every size, or none */
    size_t least_bytes;         /* with by_size, the smallest size at which a rule can start */
};

struct algorithm_choices {
    struct algorithm_choice *items;
    size_t count;
};

/* The worst crash, hang or wrong result of an algorithm in any launch of the target, or NULL. */
const struct gap *algorithm_fault(const struct results *results, const struct target *target,
                                  const char *collective, const char *name);

/* What a rule must gain on its own cells. A simulator gives the same again, so there a tie's worth will do.
 */
double rule_worth(const struct target *target);

/* Adds rules to `rules`, from the algorithms launches of `candidate`. An algorithm with a fault gets none. */
void rules_derive(const struct results *results, const struct target *target, size_t candidate,
                  const struct algorithm_choices *choices, struct candidate *rules);

/* The sizes that a rule is judged on: its own, or all where its collective's rules can leave no gap. */
struct size_range rule_reach(const struct candidate *rules, const struct setting *rule);
/* A size from a profile stands for all those between the powers of two around it. */
void rules_widen(struct candidate *rules);
/* Starts each rule no lower than its algorithm runs, also where it reached below what was measured. */
void rules_trim(const struct algorithm_choices *choices, struct candidate *rules);

#endif
