/* What paired rounds show. The race, confirmation, `compare`, the tables and the report all ask here.
 * The round is the unit of replication, and no figure is adjusted. */
#ifndef TUNER_JUDGE_JUDGE_H
#define TUNER_JUDGE_JUDGE_H

#include "tuner/judge/method.h"
#include "tuner/judge/pairs.h"

enum direction { SLOWER = -1, FASTER = 1 };

/* Indexes of cells. */
struct band {
    const uint32_t *cells;
    size_t count;
};

/* Room for the gain of each round, and for those of the baseline. The caller frees it. */
double *judge_gains_room(const struct pairs *pairs);
/* Leaves the gains of the `rounds` that timed the band in that room, sorted. */
struct t_test judge_band_test(const struct pairs *pairs, struct band band, double *gains, size_t *rounds);

/* Under a profile, the gain is that in the time which the application spends in those cells. */
struct estimate judge_band(const struct pairs *pairs, struct band band);
struct estimate judge_gain(const struct pairs *pairs, const bool *mask);
struct estimate judge_cell(const struct pairs *pairs, uint32_t cell);
/* Sets the gain of each round that timed any of the cells, and returns their number. */
size_t judge_rounds(const struct pairs *pairs, const bool *mask, double *gains);
/* The median with its interval or, with too few rounds for one, with their whole range. */
struct interval estimate_bounds(struct estimate estimate);

enum finding {
    FINDING_NONE,
    FINDING_SLOWER,
    FINDING_LOOKS_SLOWER,
    FINDING_TIE,
    FINDING_LOOKS_FASTER,
    FINDING_FASTER
};

enum finding judge_finding(struct estimate estimate);
/* Holm's method: sets `passes` for the estimates that are above zero, at ERROR_RATE for them all. */
void judge_together(const struct estimate *estimates, size_t count, bool *passes);

/* The deviation of one round's gain between equal settings; NAN for no rounds. */
double judge_noise(const struct pairs *twins);
/* The rounds that should show a gain through this noise. */
int judge_rounds_needed(double gain, double noise);
/* The gain that so many rounds would show nine times in ten. */
double judge_detectable_gain(double noise, size_t rounds);

#endif
