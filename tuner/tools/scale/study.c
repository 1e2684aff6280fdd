#include "tuner/tools/scale/study.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "tuner/model/profile.h"

/* A part that took no time would have no logarithm. */
#define LEAST_PART 1e-6

struct study_job *study_job(struct study *study, const struct job_size *size, struct error *err)
{
    ARRAY_FOREACH (struct study_job, job, study->jobs)
        if (!memcmp(&job->size, size, sizeof *size))
            return job;
    if (study->jobs.count == MOST_STUDY_JOBS) {
        fail_input(err, "there are over %d different jobs; keep one series in a file", MOST_STUDY_JOBS);
        return NULL;
    }
    struct study_job *job = ARRAY_APPEND(study->jobs);
    job->size = *size;
    return job;
}

size_t study_job_runs(const struct study_job *job)
{
    return job->runs[job->runs[MEASURE_TIME].count ? MEASURE_TIME : MEASURE_METRIC].count;
}

void study_clear(struct study *study)
{
    ARRAY_FOREACH (struct study_job, job, study->jobs) {
        for (int measure = 0; measure < MEASURE_COUNT; measure++)
            free(job->runs[measure].items);
        free(job->waits.items);
    }
    free(study->jobs.items);
    free(study->subject);
    free(study->figure_heading);
    free(study->tuning_directory);
    strlist_clear(&study->sbatch);
    strlist_clear(&study->private_sbatch);
    strlist_clear(&study->notes);
}

int study_add_profile(const char *path, struct study *study, struct error *err)
{
    struct profile *profile = profile_load(path, err);

    if (!profile)
        return -1;
    const double elapsed_s = profile->elapsed_s;
    const struct job_size size = { .nodes = profile->nodes,
                                   .ranks = profile->ranks,
                                   .cores = profile->ranks };
    double mpi_s = 0;

    ARRAY_FOREACH (const struct profile_rank, rank, profile->per_rank)
        mpi_s += rank->mpi_s / profile->ranks;
    profile_destroy(profile);
    if (!(elapsed_s > 0))
        return fail_input(err, "%s is the profile of a run that took no time; leave it out", path);
    struct study_job *job = study_job(study, &size, err);
    if (!job)
        return -1;
    *ARRAY_APPEND(job->runs[MEASURE_TIME]) = elapsed_s;
    *ARRAY_APPEND(job->runs[MEASURE_COMPUTATION]) = fmax(elapsed_s - mpi_s, LEAST_PART * elapsed_s);
    *ARRAY_APPEND(job->runs[MEASURE_MPI]) = fmax(mpi_s, LEAST_PART * elapsed_s);
    if (!study->subject)
        study->subject = xstrdup("the profiled program");
    strlist_add_once(&study->notes, "A profile does not count threads, so each rank is taken for one core.");
    return 0;
}
