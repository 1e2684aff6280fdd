/* The rows of a table must be one series. */
#include "tuner/tools/scale/study_sheet.h"

#include <ctype.h>
#include <math.h>
#include <string.h>
#include <strings.h>

/* Shares of a problem are rounded, and differ by their halos. */
#define SAME_PROBLEM 1.25
#define SAME_WORK 2.0 /* a rate may leave the start-up out */
#define OR_IGNORE "If it does not matter, give --ignore-column \"%.80s\""

static double count_of(const struct job_size *size, enum role role)
{
    const int wanted = role == ROLE_NODES   ? size->nodes
                       : role == ROLE_GPUS  ? size->gpus
                       : role == ROLE_RANKS ? size->ranks
                                            : 0;

    return wanted ? wanted : size->cores ? size->cores : fmax(size->nodes, size->gpus);
}

/* NAN unless the cell starts with a number, as "64x64x64" does. `units` is as for typed_number(). */
static double number_in(const struct sheet *sheet, const char *cell, const char *units)
{
    struct error ignored;
    double number = NAN;

    return typed_number(cell, sheet->request.mark, units, &number, &ignored) ? NAN : number;
}

static int difference_refuse(const struct sheet *sheet, size_t column, const struct timed_row *a,
                             const struct timed_row *b, struct error *err)
{
    const char *heading = sheet->headings.items[column];

    return fail_input(
        err,
        "the column \"%.80s\" has \"%.80s\" in line %zu and \"%.80s\" in line %zu, so these may "
        "not be runs of the same thing; keep one series in a file. " OR_IGNORE,
        heading, a->cells.items[column], a->line, b->cells.items[column], b->line, heading);
}

/* Among the rows of one job, the column must not vary at all. */
static int repeats_check(const struct sheet *sheet, size_t column, struct error *err)
{
    const struct timed_row *firsts[MOST_STUDY_JOBS] = { NULL };

    ARRAY_FOREACH (const struct timed_row, row, sheet->timed)
        if (!firsts[row->job])
            firsts[row->job] = row;
        else if (strcasecmp(firsts[row->job]->cells.items[column], row->cells.items[column]) != 0)
            return difference_refuse(sheet, column, firsts[row->job], row, err);
    return 0;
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

/* Between jobs, it may vary as a label does, or as the problem of a weak study. */
static int sizes_check(const struct sheet *sheet, const struct study *study, size_t column, struct error *err)
{
    const char *heading = sheet->headings.items[column];
    const enum role divisor = sheet->columns.items[column].divisor;
    const bool is_weak = sheet->request.is_weak;
    const struct timed_row *first = NULL;

    ARRAY_FOREACH (const struct timed_row, row, sheet->timed) {
        if (!*row->cells.items[column]) /* as under a merged cell */
            continue;
        first = first ? first : row;
        const char *cell = row->cells.items[column], *first_cell = first->cells.items[column];
        if (sheet->columns.items[column].role == ROLE_LABEL &&
            (is_weak || same_but_for_numbers(cell, first_cell)))
            continue;
        const double job_growth = count_of(&study->jobs.items[row->job].size, divisor) /
                                  count_of(&study->jobs.items[first->job].size, divisor);
        const double growth = number_in(sheet, cell, NULL) / number_in(sheet, first_cell, NULL) *
                              (divisor == ROLE_UNKNOWN ? 1 : job_growth);
        const bool is_share = divisor != ROLE_UNKNOWN && isfinite(growth);

        if (is_share ? fabs(log(growth)) < log(SAME_PROBLEM) : !strcasecmp(cell, first_cell))
            continue;
        /* Of a grid, any side may grow, and a problem may be called "large". */
        if (is_weak && (strpbrk(cell, "0123456789") || strcasestr(heading, "size")))
            continue;
        if (!((growth - 1) * (job_growth - 1) > 0))
            return difference_refuse(sheet, column, first, row, err);
        return fail_input(
            err, "by the column \"%.80s\", the problem grows with the job: give --weak%s. " OR_IGNORE,
            heading, study->metric_is_rate ? ", unless the rate counts the whole job's work" : "", heading);
    }
    return 0;
}

/* Whether the column could tell one series from another. */
static bool may_name_series(const struct sheet *sheet, size_t column)
{
    const char *heading = sheet->headings.items[column], *first = sheet->timed.items->cells.items[column];
    const enum role role = sheet->columns.items[column].role;

    /* With no heading, it numbers the rows or holds remarks, unless it stands in front and names them. */
    if (!heading[strspn(heading, "#")] && (column || !first[strspn(first, "0123456789")]))
        return false;
    ARRAY_FOREACH (const struct timed_row, row, sheet->timed)
        if (role == ROLE_REPEAT && !is_repeat_id(row->cells.items[column]))
            return true;
    return role > ROLE_REPEAT;
}

/* Runs that all stop after an hour have equal times, and only the rate beside them shows their speed. */
static int work_check(const struct sheet *sheet, const struct study *study, size_t column, struct error *err)
{
    double least = INFINITY, most = 0;

    ARRAY_FOREACH (const struct timed_row, row, sheet->timed) {
        const struct study_job *job = &study->jobs.items[row->job];
        const struct runs *times = &job->runs[MEASURE_TIME];
        const double work = number_in(sheet, row->cells.items[column], "") * times->items[times->count - 1];

        if (row->line == job->line && work > 0) {
            least = fmin(least, work);
            most = fmax(most, work);
        }
    }
    if (most <= SAME_WORK * least)
        return 0;
    return fail_input(
        err,
        "by \"%s\" and \"%s\", the runs did different amounts of work; choose one of them with --time-column",
        study->figure_heading, sheet->headings.items[column]);
}

/* "nodes 1, 2, 4" beside "ranks 32, 32, 32" may spread one job thinner, or may grow it. */
static int per_node_check(const struct sheet *sheet, const struct study *study, struct error *err)
{
    const enum role role = sheet->places[ROLE_CORES] ? ROLE_CORES : ROLE_RANKS;
    const struct job_size *first = &study->jobs.items->size;
    bool nodes_vary = false;

    if (!sheet->places[role] || sheet->columns.items[sheet->places[role] - 1].is_total)
        return 0;
    ARRAY_FOREACH (const struct study_job, job, study->jobs) {
        if (job->size.cores != first->cores)
            return 0;
        nodes_vary |= job->size.nodes != first->nodes;
    }
    const char *heading = sheet->headings.items[sheet->places[role] - 1];
    if (!nodes_vary)
        return 0;
    return fail_input(err,
                      "\"%s\" may count the whole job or one node; head it \"total %s\" or \"%s per node\"",
                      heading, heading, heading);
}

int series_check(const struct sheet *sheet, const struct study *study, struct error *err)
{
    const bool expects_same_work =
        !study->metric_is_rate && !sheet->request.time_heading && !sheet->request.is_weak;

    for (size_t i = 0; i < sheet->columns.count; i++) {
        const struct column *column = &sheet->columns.items[i];

        if (expects_same_work && column->certainty == CERTAINTY_RATE && column->reading == READING_RATE &&
            work_check(sheet, study, i, err))
            return -1;
        if (may_name_series(sheet, i) && (repeats_check(sheet, i, err) || sizes_check(sheet, study, i, err)))
            return -1;
    }
    return per_node_check(sheet, study, err);
}
