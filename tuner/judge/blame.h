/* Which part of a proposal made a launch fail, or a cell slow. */
#ifndef TUNER_JUDGE_BLAME_H
#define TUNER_JUDGE_BLAME_H

#include "tuner/judge/changes.h"
#include "tuner/judge/confirmation.h"

/* The attempt that is being judged. */
struct attempt {
    const struct results *results;
    const struct target *target;
    size_t number;
    const struct candidate *proposed;
    struct pairs whole;
    struct confirmation *confirmation;
};

/* Bars the part, and fails the attempt. Takes over `detail`. */
void part_drop(const struct attempt *attempt, const struct setting *part, enum status status, bool is_harmful,
               char *detail);
/* Drops the parts that made launches fail. Returns whether another round must tell which those are. */
bool faults_judge(const struct attempt *attempt);
/* Whether any cell is slower. With `may_blame`, it drops the parts that are the cause. */
enum evidence harm_judge(const struct attempt *attempt, bool may_blame);

#endif
