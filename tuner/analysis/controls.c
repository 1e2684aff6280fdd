#include "tuner/analysis/controls.h"

#include <math.h>
#include <stdlib.h>

/* Where the controls vary by less than this, slopes would be guesses, so they shrink towards none. */
#define QUIET_CONTROL 0.05
#define STEEPEST_SLOPE 3.0

/* The sums of a least-squares line through zero. */
struct slope {
    double products, squares;
};

static bool differ_in_rules_alone(const struct candidate *a, const struct candidate *b)
{
    struct candidate rest_a = candidate_without_rules(a), rest_b = candidate_without_rules(b);
    const bool same = candidate_equal(&rest_a, &rest_b);

    candidate_clear(&rest_a);
    candidate_clear(&rest_b);
    return same;
}

/* How each cell follows the controls between launches with equal settings. Clears `repeats`. */
static void slopes_learn(struct pairs repeats, const bool *controls, struct slope *slopes)
{
    for (size_t round = 0; round < repeats.rounds; round++) {
        const double luck = pairs_round_gain(&repeats, round, controls);

        for (size_t cell = 0; cell < repeats.cell_count; cell++) {
            const double product = luck * repeats.gains[round * repeats.cell_count + cell];

            slopes[cell].products += isnan(product) ? 0 : product;
            slopes[cell].squares += isnan(product) ? 0 : luck * luck + QUIET_CONTROL * QUIET_CONTROL;
        }
    }
    pairs_clear(&repeats);
}

struct pairs pairs_controlled(const struct results *results, const struct target *target, enum stage stage,
                              size_t reference, size_t candidate, size_t most_rounds)
{
    static const char *const control_benchmarks[] = { "latency", "bandwidth", "bibandwidth", "sendrecv",
                                                      "ring" };
    struct pairs pairs = pairs_between(results, target, stage, reference, candidate, most_rounds);

    if (!differ_in_rules_alone(&target->candidates.items[reference], &target->candidates.items[candidate]))
        return pairs;
    struct slope *slopes = xcalloc(pairs.cell_count, sizeof *slopes);
    bool *controls = mask_create(&pairs);
    for (size_t i = 0; i < COUNT_OF(control_benchmarks); i++)
        mask_mark(&pairs, controls, control_benchmarks[i], ALL_SIZES, true);
    slopes_learn(pairs_of_repeats(results, target, stage, reference), controls, slopes);
    slopes_learn(pairs_of_repeats(results, target, stage, candidate), controls, slopes);
    for (size_t round = 0; round < pairs.rounds; round++) {
        const double luck = pairs_round_gain(&pairs, round, controls);

        for (size_t cell = 0; cell < pairs.cell_count && !isnan(luck); cell++)
            if (!controls[cell] && slopes[cell].products > 0)
                pairs.gains[round * pairs.cell_count + cell] -=
                    luck * fmin(STEEPEST_SLOPE, slopes[cell].products / slopes[cell].squares);
    }
    pairs_summarise(&pairs);
    free(controls);
    free(slopes);
    return pairs;
}
