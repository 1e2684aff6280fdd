#include "tuner/tools/efficiency/efficiency.h"

#include "tuner/stats/statistics.h"

#include <math.h>
#include <stdlib.h>

static bool has_run_and_ended(const struct job_usage *usage)
{
    return !usage->notes[NOTE_WAITING] && !usage->notes[NOTE_RUNNING] && !usage->notes[NOTE_NEVER_RAN];
}

static struct share_summary shares_summarise(struct job_usages usages, enum resource resource)
{
    struct share_summary summary = { 0, NAN, NAN, NAN, NAN };
    struct share total = { 0, 0 };
    double *fractions = xcalloc(usages.count, sizeof *fractions);

    ARRAY_FOREACH (const struct job_usage, usage, usages) {
        const struct share share = usage->shares[resource];
        const double fraction = share_fraction(share);
        /* Memory is taken from others for as long as the job runs. The other two are times already. */
        const double weight = resource == RESOURCE_MEMORY ? fmax(usage->job->whole.elapsed_s, 1) : 1;

        if (!has_run_and_ended(usage) || isnan(fraction))
            continue;
        fractions[summary.jobs++] = fraction;
        total.used += weight * share.used;
        total.given += weight * share.given;
        summary.lowest = fmin(summary.lowest, fraction);
        summary.highest = fmax(summary.highest, fraction);
    }
    summary.overall = share_fraction(total);
    summary.median = median_of(fractions, summary.jobs);
    free(fractions);
    return summary;
}

struct usage_summary usages_summarise(struct job_usages usages)
{
    struct usage_summary summary = { .idle_core_hours = NAN };

    ARRAY_FOREACH (const struct job_usage, usage, usages) {
        const struct share cpu = usage->shares[RESOURCE_CPU];
        const bool ran_out = usage->notes[NOTE_OUT_OF_MEMORY];

        if (!has_run_and_ended(usage))
            continue;
        summary.jobs++;
        summary.out_of_memory += ran_out;
        summary.completed += usage->job->whole.state == JOB_COMPLETED && !ran_out;
        summary.timed_out += usage->notes[NOTE_TIMED_OUT] && !ran_out;
        summary.failed += usage->notes[NOTE_FAILED];
        summary.stopped += usage->notes[NOTE_STOPPED];
        summary.core_hours += fmax(cpu.given, 0) / 3600;
        if (!isnan(share_fraction(cpu)))
            summary.idle_core_hours = fmax(summary.idle_core_hours, 0) + fmax(cpu.given - cpu.used, 0) / 3600;
    }
    for (enum resource resource = 0; resource < RESOURCE_COUNT; resource++)
        summary.shares[resource] = shares_summarise(usages, resource);
    return summary;
}
