/* Where two protocols cross, from the curve of each against the threshold in force. */
#ifndef TUNER_JUDGE_CROSSING_H
#define TUNER_JUDGE_CROSSING_H

#include "tuner/judge/judge.h"

struct curves {
    struct pairs
        all_long; /* with the protocol for long messages at every size; all zeroes if it may not fall */
    struct pairs all_short; /* likewise, with the one for short messages */
    /* Sizes that a move has slowed since; or NO_SIZES. A loss seldom begins at once, so the threshold keeps a
     * factor of two from them. */
    struct size_range spared;
};

/* The threshold that gains most on the masked cells, halfway between two of their sizes. It moves no further
 * than the gain goes. 0 if the one in force is as good. */
size_t crossing_find(const struct curves *curves, const bool *mask);

#endif
