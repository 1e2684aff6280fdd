#include "tuner/tools/scale/scaling.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "tuner/analysis/figures.h"
#include "tuner/batch/slurm.h"

#define TIME_LIMIT_MARGIN 1.2
#define LONGEST_LIMIT_MINUTES 1e8
#define ROUNDING 1e-9
#define CROSSOVER_STEP 1.02

static struct interval runs_summary(const struct runs *runs)
{
    if (!runs->count)
        return (struct interval){ NAN, NAN, NAN };
    double *copy = memcpy(xcalloc(runs->count, sizeof *copy), runs->items, runs->count * sizeof *copy);
    const struct interval summary = figure_of(copy, runs->count).value;

    free(copy);
    return summary;
}

static enum size_unit unit_choose(const struct study *study)
{
    const struct job_size *first = &study->jobs.items->size;
    bool all_have_gpus = true, gpus_vary = false;

    ARRAY_FOREACH (const struct study_job, job, study->jobs) {
        all_have_gpus &= job->size.gpus > 0;
        gpus_vary |= job->size.gpus != first->gpus;
    }
    if (!first->cores && !first->nodes)
        return SIZE_GPUS;
    return all_have_gpus && gpus_vary ? SIZE_GPUS : first->cores ? SIZE_CORES : SIZE_NODES;
}

static struct scaling_row row_make(const struct scaling *scaling, const struct study_job *job)
{
    const int sizes[] = {
        [SIZE_CORES] = job->size.cores, [SIZE_GPUS] = job->size.gpus, [SIZE_NODES] = job->size.nodes
    };
    struct scaling_row row = { .job = job,
                               .size = sizes[scaling->unit],
                               .wait_s = runs_summary(&job->waits).median };

    for (int measure = 0; measure < MEASURE_COUNT; measure++)
        row.values[measure] = runs_summary(&job->runs[measure]);
    /* An application's own metric leaves the start-up out. */
    if (job->target && scaling->judged == MEASURE_TIME)
        row.startup_share = target_survey(job->target)->seconds / row.values[MEASURE_TIME].median;
    return row;
}

static int row_compare(const void *left, const void *right, void *judged)
{
    const struct scaling_row *a = left, *b = right;
    const enum measure measure = *(const enum measure *)judged;
    const double ours = a->values[measure].median, theirs = b->values[measure].median;

    if (a->size != b->size)
        return a->size - b->size;
    return ours != theirs ? (ours > theirs) - (ours < theirs) : (a->job > b->job) - (a->job < b->job);
}

double scaling_efficiency(const struct scaling *scaling, double size, double value)
{
    const struct scaling_row *base = scaling->rows.items;

    return base->values[scaling->judged].median / value * (scaling->request.is_weak ? 1 : base->size / size);
}

static void rows_relate(struct scaling *scaling)
{
    const struct scaling_row *base = scaling->rows.items, *fastest = base;
    const struct interval from = base->values[scaling->judged];

    ARRAY_FOREACH (struct scaling_row, row, scaling->rows) {
        const struct interval to = row->values[scaling->judged];
        const double growth = (double)row->size / base->size,
                     middle = scaling_efficiency(scaling, row->size, to.median),
                     least = row == base ? 1 : from.low / from.median * (to.median / to.high),
                     most = row == base ? 1 : from.high / from.median * (to.median / to.low);

        row->efficiency = (struct interval){ middle * least, middle, middle * most };
        row->speedup = (struct interval){ growth * middle * least, growth * middle, growth * middle * most };
        row->is_best = row == base || row[-1].size != row->size;
        scaling->size_count += row->is_best;
        if (row->is_best && row->speedup.median < fastest->speedup.median * (1 - ROUNDING))
            row->beaten_by = fastest;
        else if (row->is_best)
            fastest = row;
    }
}

void scaling_choose(struct scaling *scaling)
{
    const struct scaling_row *soonest = NULL;

    scaling->efficient = scaling->rows.items;
    ARRAY_FOREACH (struct scaling_row, row, scaling->rows) {
        const double run_s = scaling->request.length * row->values[MEASURE_TIME].median;

        row->solution_s = scaling_times_jobs(scaling) ? row->wait_s + run_s : NAN;
        if (row->efficiency.median < scaling->request.min_efficiency - ROUNDING)
            continue;
        if (scaling->request.is_weak
                ? row->is_best
                : row->speedup.median > scaling->efficient->speedup.median * (1 + ROUNDING))
            scaling->efficient = row;
        if (!row->refusal && !isnan(row->solution_s) &&
            (!soonest ||
             (scaling->request.is_weak ? row->size > soonest->size : row->solution_s < soonest->solution_s)))
            soonest = row;
    }
    /* A job whose wait is unknown cannot lose by it. In weak scaling, no job stands in for a larger one. */
    const bool queue_decides =
        scaling->efficient->refusal || (!scaling->request.is_weak && !isnan(scaling->efficient->wait_s));
    scaling->recommended = soonest && queue_decides ? soonest : scaling->efficient;
}

static struct model model_of(const struct scaling *scaling, enum measure measure)
{
    ARRAY_OF(struct observation) observations = { 0 };

    ARRAY_FOREACH (const struct scaling_row, row, scaling->rows)
        if (row->is_best && row->job->runs[measure].count)
            *ARRAY_APPEND(observations) = (struct observation){ row->size, row->job->runs[measure].items,
                                                                row->job->runs[measure].count };
    const struct model model = model_fit(observations.items, observations.count);
    free(observations.items);
    return model;
}

static double crossover_find(const struct model *computation, const struct model *mpi)
{
    double crossover = 0;

    if (!computation->laws.count || !mpi->laws.count)
        return 0;
    for (long size = lround(mpi->smallest); size <= FARTHEST_CROSSOVER * lround(mpi->largest);
         size = lround(ceil((double)size * CROSSOVER_STEP))) {
        if (law_value(mpi->laws.items, (double)size) <= law_value(computation->laws.items, (double)size))
            crossover = 0;
        else if (crossover == 0)
            crossover = (double)size;
    }
    return crossover;
}

struct scaling scaling_make(const struct study *study, const struct scaling_request *request)
{
    struct scaling scaling = { .study = study,
                               .request = *request,
                               .unit = unit_choose(study),
                               .judged = study->jobs.items->runs[MEASURE_METRIC].count ? MEASURE_METRIC
                                                                                       : MEASURE_TIME };

    /* Each rank of a benchmark moves the same message, however many there are. */
    scaling.request.is_weak |= study->is_benchmark;
    scaling.rows.count = study->jobs.count;
    scaling.rows.items = xcalloc(study->jobs.count, sizeof *scaling.rows.items);
    for (size_t i = 0; i < study->jobs.count; i++)
        scaling.rows.items[i] = row_make(&scaling, &study->jobs.items[i]);
    qsort_r(scaling.rows.items, scaling.rows.count, sizeof *scaling.rows.items, row_compare, &scaling.judged);
    rows_relate(&scaling);
    scaling_choose(&scaling);
    for (int measure = 0; measure < MEASURE_COUNT; measure++)
        scaling.models[measure] = model_of(&scaling, measure);
    scaling.crossover = crossover_find(&scaling.models[MEASURE_COMPUTATION], &scaling.models[MEASURE_MPI]);
    return scaling;
}

void scaling_clear(struct scaling *scaling)
{
    for (int measure = 0; measure < MEASURE_COUNT; measure++)
        model_clear(&scaling->models[measure]);
    ARRAY_FOREACH (struct scaling_row, row, scaling->rows)
        free(row->refusal);
    free(scaling->rows.items);
}

bool scaling_has(const struct scaling *scaling, enum measure measure)
{
    return scaling->rows.items->job->runs[measure].count > 0;
}

bool scaling_times_jobs(const struct scaling *scaling)
{
    const struct study *study = scaling->study;

    return study->jobs.items->runs[MEASURE_TIME].count && !study->is_benchmark &&
           (!study->is_per_work || scaling->request.length != 1);
}

struct interval scaling_shown(const struct scaling *scaling, enum measure measure, struct interval value)
{
    if (measure != MEASURE_METRIC || !scaling->study->metric_is_rate)
        return value;
    return (struct interval){ 1 / value.high, 1 / value.median, 1 / value.low };
}

static void job_size_options(const struct job_size *size, struct strlist *options)
{
    const int nodes = size->nodes, ranks = size->ranks ? size->ranks : size->cores;

    if (nodes && ranks % nodes == 0 && size->gpus % nodes == 0) {
        slurm_options_of_shape(
            &(struct shape){ nodes, ranks / nodes, size->threads, size->gpus / nodes, BUFFERS_HOST },
            options);
        return;
    }
    if (nodes)
        strlist_addf(options, "--nodes=%d", nodes);
    if (ranks)
        strlist_addf(options, "--ntasks=%d", ranks);
    if (size->threads > 1)
        strlist_addf(options, "--cpus-per-task=%d", size->threads);
    if (size->gpus)
        strlist_addf(options, "--gpus=%d", size->gpus);
}

void scaling_options(const struct scaling *scaling, const struct scaling_row *row, struct strlist *options)
{
    const double minutes =
        ceil(TIME_LIMIT_MARGIN * scaling->request.length * row->values[MEASURE_TIME].high / 60 - ROUNDING);

    job_size_options(&row->job->size, options);
    if (scaling_times_jobs(scaling))
        strlist_addf(options, "--time=%s",
                     slurm_time_format(60 * fmin(fmax(minutes, 1), LONGEST_LIMIT_MINUTES)).text);
    strlist_add_all(options, &scaling->study->sbatch);
}
