/* Six points cannot choose among hundreds of laws. So each law is weighed by its marginal likelihood, which
 * charges for every coefficient, and by how common its terms are (Hoeting et al., "Bayesian model averaging",
 * 1999). Errors are relative throughout. */
#include "tuner/tools/scale/scaling_model.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#define SECOND_TERM_PRIOR 0.3
#define LEAST_NOISE 0.003
/* A run this many deviations from its size's median was disturbed. */
#define WILD_DEVIATIONS 5
/* Laws less likely than the best by this logarithm move no range. */
#define NEGLIGIBLE_LOG_WEIGHT 12
#define LEAST_PIVOT 1e-10
/* The priors are guesses, and the table lacks some laws. So ranges give unlikely laws more of a say. */
#define RANGE_TEMPER 0.7
#define TAIL ((1 - PREDICTION_CONFIDENCE) / 2)
#define WIDEST_LOG_RANGE 40
enum { BISECTIONS = 40 };

/* The first is the constant. */
static const struct term terms[] = {
    { 0, 1, 0, 1 },     { -1, 1, 0, 1 },    { -2, 3, 0, 0.05 }, { -1, 2, 0, 0.05 }, { -1, 3, 0, 0.01 },
    { -1, 1, 1, 0.01 }, { -3, 2, 0, 0.01 }, { -2, 1, 0, 0.01 }, { 0, 1, 1, 1 },     { 0, 1, 2, 0.05 },
    { 1, 3, 0, 0.03 },  { 1, 2, 0, 0.3 },   { 2, 3, 0, 0.03 },  { 1, 1, 0, 1 },     { 1, 1, 1, 0.08 },
    { 3, 2, 0, 0.02 },  { 2, 1, 0, 0.05 },  { 3, 1, 0, 0.005 },
};

/* Real programs follow no law exactly, and single runs hide their noise. */
static const struct {
    double error, prior_with_repeats;
} misfits[] = { { 0, 1 },       { 0.01, 0.1 },  { 0.02, 0.1 },  { 0.04, 0.1 },
                { 0.08, 0.05 }, { 0.16, 0.05 }, { 0.32, 0.02 }, { 0.64, 0.01 } };

struct point {
    double value, runs;
    double shares[COUNT_OF(terms)]; /* each term at this size, over `value` */
};

struct evidence {
    struct point *points;
    size_t count;
    double noise; /* of one run; 0 without repeats */
};

static double term_value(const struct term *term, double size)
{
    return pow(size, (double)term->numerator / term->denominator) * pow(log2(size), term->logs);
}

double law_value(const struct law *law, double size)
{
    double sum = 0;

    for (size_t j = 0; j < law->count; j++)
        sum += law->coefficients[j] * term_value(law->terms[j], size);
    return sum;
}

static double observed_median(const struct observation *observation)
{
    double *copy = memcpy(xcalloc(observation->count, sizeof *copy), observation->values,
                          observation->count * sizeof *copy);
    const double median = median_of(copy, observation->count);

    free(copy);
    return median;
}

/* The deviation of one run, from the steps between successive runs, so that a few wild ones do not count. */
static double robust_noise(const struct observation *observations, size_t count)
{
    static const double median_step = 0.954; /* between two standard normal values */
    ARRAY_OF(double) steps = { 0 };

    for (const struct observation *at = observations; at < observations + count; at++)
        for (size_t run = 1; run < at->count; run++)
            *ARRAY_APPEND(steps) = fabs(log(at->values[run] / at->values[run - 1]));
    const double noise = steps.count ? median_of(steps.items, steps.count) / median_step : 0;
    free(steps.items);
    return fmax(noise, LEAST_NOISE);
}

static struct evidence evidence_gather(const struct observation *observations, size_t count)
{
    struct evidence evidence = { xcalloc(count, sizeof *evidence.points), count, 0 };
    const double limit = WILD_DEVIATIONS * robust_noise(observations, count);
    double squares = 0, degrees = 0;

    for (size_t i = 0; i < count; i++) {
        const struct observation *at = &observations[i];
        const double median = observed_median(at);
        struct point *point = &evidence.points[i];
        double sum = 0, sum_of_squares = 0, runs = 0;

        for (size_t run = 0; run < at->count; run++) {
            const double offset = log(at->values[run] / median);

            if (at->count > 2 && fabs(offset) > limit)
                continue;
            sum += offset;
            sum_of_squares += offset * offset;
            runs++;
        }
        point->runs = fmax(runs, 1);
        point->value = median * exp(sum / point->runs);
        squares += sum_of_squares - sum * sum / point->runs;
        degrees += point->runs - 1;
        for (size_t term = 0; term < COUNT_OF(terms); term++)
            point->shares[term] = term_value(&terms[term], at->size) / point->value;
    }
    evidence.noise = degrees > 0 ? sqrt(fmax(squares, 0) / degrees) : 0;
    return evidence;
}

/* Inverts a positive definite matrix in place, and returns its determinant; 0 if it is singular. */
static double matrix_invert(double matrix[][MOST_LAW_TERMS], size_t size)
{
    double determinant = 1, diagonal[MOST_LAW_TERMS];

    for (size_t k = 0; k < size; k++)
        diagonal[k] = matrix[k][k];
    for (size_t k = 0; k < size; k++) {
        const double pivot = matrix[k][k];

        if (!(pivot > LEAST_PIVOT * diagonal[k]))
            return 0;
        determinant *= pivot;
        matrix[k][k] = 1;
        for (size_t j = 0; j < size; j++)
            matrix[k][j] /= pivot;
        for (size_t i = 0; i < size; i++) {
            const double factor = matrix[i][k];

            if (i == k)
                continue;
            matrix[i][k] = 0;
            for (size_t j = 0; j < size; j++)
                matrix[i][j] -= factor * matrix[k][j];
        }
    }
    return determinant;
}

/* Weighted least squares. False unless every coefficient comes out above zero. */
static bool law_fit(struct law *law, const struct evidence *evidence)
{
    const double noise = fmax(evidence->noise, LEAST_NOISE);
    double sums[MOST_LAW_TERMS] = { 0 }, largest_shares[MOST_LAW_TERMS] = { 0 }, deviance = 0;

    for (const struct point *point = evidence->points; point < evidence->points + evidence->count; point++) {
        const double weight = 1 / (noise * noise / point->runs + law->misfit * law->misfit);

        deviance += weight - log(weight);
        for (size_t j = 0; j < law->count; j++) {
            const double share = point->shares[law->terms[j] - terms];

            sums[j] += weight * share;
            largest_shares[j] = fmax(largest_shares[j], share);
            for (size_t k = 0; k < law->count; k++)
                law->covariance[j][k] += weight * share * point->shares[law->terms[k] - terms];
        }
    }
    const double determinant = matrix_invert(law->covariance, law->count);
    if (!(determinant > 0))
        return false;
    for (size_t j = 0; j < law->count; j++) {
        for (size_t k = 0; k < law->count; k++)
            law->coefficients[j] += law->covariance[j][k] * sums[k];
        if (!(law->coefficients[j] > 0))
            return false;
        deviance -= law->coefficients[j] * sums[j];
        /* Before the data, a term's largest share of the time is anywhere from none to all. */
        law->log_weight += log(law->terms[j]->prior * largest_shares[j] * sqrt(2 * M_PI));
    }
    law->log_weight -= (deviance + log(determinant)) / 2;
    return isfinite(law->log_weight);
}

/* `first` and `second` index the terms; 0 is none. */
static void laws_add(struct model *model, const struct evidence *evidence, bool has_constant, size_t first,
                     size_t second)
{
    for (size_t i = 0; i < COUNT_OF(misfits); i++) {
        struct law law = { .misfit = misfits[i].error,
                           .log_weight = log((second ? SECOND_TERM_PRIOR : 1) *
                                             (evidence->noise > 0 ? misfits[i].prior_with_repeats : 1)) };

        if (has_constant)
            law.terms[law.count++] = &terms[0];
        if (first)
            law.terms[law.count++] = &terms[first];
        if (second)
            law.terms[law.count++] = &terms[second];
        if (law_fit(&law, evidence))
            *ARRAY_APPEND(model->laws) = law;
    }
}

static int likeliest_first(const void *left, const void *right)
{
    const double a = ((const struct law *)left)->log_weight, b = ((const struct law *)right)->log_weight;

    return (a < b) - (a > b);
}

struct model model_fit(const struct observation *observations, size_t count)
{
    struct model model = { 0 };

    if (count < LEAST_MODEL_SIZES)
        return model;
    const struct evidence evidence = evidence_gather(observations, count);
    laws_add(&model, &evidence, true, 0, 0);
    for (size_t first = 1; first < COUNT_OF(terms); first++)
        for (size_t second = first; second < COUNT_OF(terms); second++) {
            laws_add(&model, &evidence, true, first, second > first ? second : 0);
            laws_add(&model, &evidence, false, first, second > first ? second : 0);
        }
    if (model.laws.count) {
        const struct law *best = model.laws.items;

        qsort(model.laws.items, model.laws.count, sizeof *best, likeliest_first);
        while (best[model.laws.count - 1].log_weight < best->log_weight - NEGLIGIBLE_LOG_WEIGHT)
            model.laws.count--;
        for (size_t i = 0; i < count; i++)
            model.worst_error =
                fmax(model.worst_error,
                     fabs(law_value(best, observations[i].size) / evidence.points[i].value - 1));
    }
    model.smallest = observations[0].size;
    model.largest = observations[count - 1].size;
    free(evidence.points);
    return model;
}

void model_clear(struct model *model)
{
    free(model->laws.items);
}

/* What one law says of the logarithm of a time. */
struct belief {
    double weight, mean, deviation;
};

static struct belief law_belief(const struct model *model, const struct law *law, double size)
{
    const double value = law_value(law, size),
                 doublings = fmax(0, fmax(log2(size / model->largest), log2(model->smallest / size)));
    double variance = 0;

    if (!(value > 0))
        return (struct belief){ .deviation = 1 };
    for (size_t j = 0; j < law->count; j++)
        for (size_t k = 0; k < law->count; k++)
            variance +=
                law->covariance[j][k] * term_value(law->terms[j], size) * term_value(law->terms[k], size);
    /* What a law misses among the data, it misses again with each doubling beyond them. */
    return (struct belief){ exp(RANGE_TEMPER * (law->log_weight - model->laws.items->log_weight)), log(value),
                            sqrt(variance / (value * value) + (1 + doublings) * law->misfit * law->misfit) };
}

static double beliefs_quantile(const struct belief *beliefs, size_t count, double fraction)
{
    double low = beliefs->mean - WIDEST_LOG_RANGE, high = beliefs->mean + WIDEST_LOG_RANGE;

    for (int step = 0; step < BISECTIONS; step++) {
        const double middle = (low + high) / 2;
        double excess = 0;

        for (const struct belief *belief = beliefs; belief < beliefs + count; belief++)
            excess +=
                belief->weight * (erfc((belief->mean - middle) / belief->deviation / M_SQRT2) / 2 - fraction);
        *(excess > 0 ? &high : &low) = middle;
    }
    return exp(low);
}

struct interval model_predict(const struct model *model, double size)
{
    const size_t count = model->laws.count;
    struct belief *beliefs = xcalloc(count, sizeof *beliefs);
    const double value = law_value(model->laws.items, size);

    for (size_t i = 0; i < count; i++)
        beliefs[i] = law_belief(model, &model->laws.items[i], size);
    const struct interval prediction = { fmin(value, beliefs_quantile(beliefs, count, TAIL)), value,
                                         fmax(value, beliefs_quantile(beliefs, count, 1 - TAIL)) };
    free(beliefs);
    return prediction;
}
