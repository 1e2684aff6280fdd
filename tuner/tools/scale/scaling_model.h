/* A readable law of time against size, in the normal form of Extra-P (Calotoiu et al., SC13): a constant plus
 * terms c p^a log2(p)^b. */
#ifndef TUNER_TOOLS_SCALE_SCALING_MODEL_H
#define TUNER_TOOLS_SCALE_SCALING_MODEL_H

#include <stdbool.h>

#include "common/memory.h"
#include "tuner/stats/statistics.h"

enum { LEAST_MODEL_SIZES = 5, MOST_LAW_TERMS = 3 };
#define PREDICTION_CONFIDENCE 0.95

/* The runs of one size. */
struct observation {
    double size;
    const double *values; /* above 0 */
    size_t count;
};

/* p^(numerator/denominator) log2(p)^logs */
struct term {
    int numerator, denominator, logs;
    double prior; /* how often programs show it, beside 1/p */
};

struct law {
    size_t count;
    const struct term *terms[MOST_LAW_TERMS];
    double coefficients[MOST_LAW_TERMS]; /* above 0 */
    double covariance[MOST_LAW_TERMS][MOST_LAW_TERMS];
    double misfit;     /* the relative error of a size's time that repeats do not explain */
    double log_weight; /* of its probability, up to a constant */
};

/* All zeroes is none. */
struct model {
    ARRAY_OF(struct law) laws; /* the likeliest first; the others widen its ranges */
    double smallest, largest;  /* of the sizes observed */
    double worst_error;        /* of the first law at an observed size, as a fraction */
};

/* `observations` are of distinct sizes, ascending. With under LEAST_MODEL_SIZES, there is no model. */
struct model model_fit(const struct observation *observations, size_t count);
void model_clear(struct model *model);
double law_value(const struct law *law, double size);
/* The likeliest law's value, within the range that holds the true one with PREDICTION_CONFIDENCE. */
struct interval model_predict(const struct model *model, double size);

#endif
