/* The constants of the search and the judge. docs/method.md describes both.
 * A gain is the natural logarithm of a speed-up, so the mean of gains is the geometric mean of speed-ups. */
#ifndef TUNER_JUDGE_METHOD_H
#define TUNER_JUDGE_METHOD_H

/* Stored with each verdict. Version 0 launched jobs one after the other. */
enum { JUDGE_VERSION = 1 };

/* The chance of advising a setting that does nothing. */
#define ERROR_RATE 0.05
/* Of taking one cell for harmed in a few rounds. Of hundreds, some look so until more rounds clear them. */
#define LONE_CELL_ERROR_RATE 0.005
#define CONFIDENCE (1 - ERROR_RATE)
/* log 1.05. Less is a tie, which is not worth a line in a job script. */
#define TIE_GAIN 0.04879016416943205
/* log 1.10. A single cell is noisier than the whole, so a band of sizes must change by this much to count. */
#define BAND_CHANGE 0.09531017980432493
/* Rounds can agree exactly, through a coarse timer or a simulator. No test believes in less spread. */
#define LEAST_DEVIATION 0.01
/* log 1.5. In lockstep no twin differs by this much as a whole, so one round is enough to show it. */
#define PLAIN_CHANGE 0.4054651081081644
/* In standard errors: the benefit of the doubt before a setting is given up. It loses one gain in forty. */
#define DOUBT 2.0
/* What one more rule must earn, as a sum over its sizes of gains beyond a tie. It keeps the rules few. */
#define RULE_COST 0.15
/* Against a gain of the same size, in placing a threshold. A loss would cost the setting its place in the
 * advice. */
#define LOSS_WEIGHT 4.0

enum {
    BAND_SIZES = 3,        /* neighbours, whose mean shows a change long before any one of them does */
    RECHECK_ROUNDS = 2,    /* among hundreds of bands some look changed by chance, but seldom go on to */
    CURVE_ROUNDS = 2,      /* of each protocol. The threshold that they give is raced and confirmed anyway */
    MOST_RACE_ROUNDS = 12, /* enough to see 20% through the noise of launches that take no turns */
    LEAST_ROUNDS = 7,      /* an idle setting wins them all less than once in a hundred */
    MOST_ROUNDS = 64,      /* a gain that needs more is lost in the noise for its users too */
    MOST_LEADERS = 3,      /* that confirmation tries, since each is one more chance of a mistake */
    PROBE_FACTOR = 16,     /* beyond the largest size tuned. A variable acts on every size */
    REPEATED_LAUNCHES =
        24,          /* with the race's and confirmation's, enough to meet a crash in one launch of nine */
    USUAL_SEATS = 8, /* of a race's round: more would put the turns further apart */
};

#endif
