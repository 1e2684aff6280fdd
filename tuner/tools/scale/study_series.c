#include "tuner/tools/scale/study_series.h"

#include <ctype.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

/* Shares of a problem are rounded, and differ by their halos. */
#define SAME_PROBLEM 1.25
#define OR_IGNORE "If it does not matter, give --ignore-column \"%.80s\""

static double count_of(const struct job_size *size, enum role role)
{
    const int wanted = role == ROLE_NODES   ? size->nodes
                       : role == ROLE_GPUS  ? size->gpus
                       : role == ROLE_RANKS ? size->ranks
                                            : 0;

    return wanted ? wanted : size->cores ? size->cores : fmax(size->nodes, size->gpus);
}

/* For the whole job. NAN unless the text starts with a number, as "64x64x64" does. */
static double amount_of(const struct study *study, const struct table_request *request,
                        const struct column *column, const struct series_cell *cell)
{
    const struct job_size *size = &study->jobs.items[cell->job].size;
    struct error ignored;
    double amount = NAN;

    if (typed_number(cell->text, request->mark, NULL, &amount, &ignored))
        return NAN;
    return column->divisor == ROLE_UNKNOWN ? amount : amount * count_of(size, column->divisor);
}

static int difference_refuse(const char *heading, const struct series_cell *a, const struct series_cell *b,
                             struct error *err)
{
    return fail_input(
        err,
        "the column \"%.80s\" has \"%.80s\" in line %zu and \"%.80s\" in line %zu, so these may "
        "not be runs of the same thing; keep one series in a file. " OR_IGNORE,
        heading, a->text, a->line, b->text, b->line, heading);
}

static int repeats_check(const struct study *study, const char *heading, const struct series_cell *cells,
                         size_t count, struct error *err)
{
    size_t *firsts = xcalloc(study->jobs.count, sizeof *firsts); /* from 1 */
    int rc = 0;

    for (size_t i = 0; i < count && !rc; i++) {
        size_t *first = &firsts[cells[i].job];

        *first = *first ? *first : i + 1;
        if (strcasecmp(cells[*first - 1].text, cells[i].text) != 0)
            rc = difference_refuse(heading, &cells[*first - 1], &cells[i], err);
    }
    free(firsts);
    return rc;
}

static int growth_refuse(const struct study *study, const char *heading, struct error *err)
{
    return fail_input(
        err, "by the column \"%.80s\", the problem grows with the job: give --weak%s. " OR_IGNORE, heading,
        study->metric_is_rate ? ", unless the rate counts the whole job's work" : "", heading);
}

/* As "run8" and "run16" are. */
static bool same_but_for_numbers(const char *a, const char *b)
{
    for (;; a++, b++) {
        a += strspn(a, "0123456789");
        b += strspn(b, "0123456789");
        if (!*a || tolower((unsigned char)*a) != tolower((unsigned char)*b))
            return *a == *b;
    }
}

int series_check(const struct study *study, const struct table_request *request, const char *heading,
                 const struct column *column, const struct series_cell *cells, size_t count,
                 struct error *err)
{
    const struct series_cell *first = NULL;
    bool numbers_repeats = column->role == ROLE_REPEAT;

    for (size_t i = 0; i < count && numbers_repeats; i++)
        numbers_repeats = is_repeat_id(cells[i].text);
    if (numbers_repeats)
        return 0;
    if (repeats_check(study, heading, cells, count, err))
        return -1;
    for (const struct series_cell *cell = cells; cell < cells + count; cell++) {
        if (!*cell->text) /* as under a merged cell */
            continue;
        first = first ? first : cell;
        if (column->role == ROLE_LABEL && (request->is_weak || same_but_for_numbers(cell->text, first->text)))
            continue;
        const double ratio =
                         amount_of(study, request, column, cell) / amount_of(study, request, column, first),
                     growth = count_of(&study->jobs.items[cell->job].size, column->divisor) /
                              count_of(&study->jobs.items[first->job].size, column->divisor);
        const bool is_share = column->divisor != ROLE_UNKNOWN && isfinite(ratio);

        if (is_share ? fabs(log(ratio)) < log(SAME_PROBLEM) : !strcasecmp(cell->text, first->text))
            continue;
        /* Of a grid, any side may grow, and a problem may be called "large". */
        if (request->is_weak && (strpbrk(cell->text, "0123456789") || strcasestr(heading, "size")))
            continue;
        return (ratio - 1) * (growth - 1) > 0 ? growth_refuse(study, heading, err)
                                              : difference_refuse(heading, first, cell, err);
    }
    return 0;
}
