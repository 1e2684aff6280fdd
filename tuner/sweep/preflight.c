#include "tuner/sweep/preflight.h"

#include "common/file.h"
#include "tuner/launch/bench_cache.h"
#include "tuner/launch/toolchain.h"
#include "tuner/model/paths.h"

#include <math.h>
#include <stdlib.h>

static void library_warn(const struct library_entry *entry, const struct error *failure)
{
    fprintf(stderr, "mpituner: warning: %s does not work on this node: %s\n",
            entry->name ? entry->name : "the library", failure->text);
}

void preflight_warn(const struct plan *plan)
{
    ARRAY_FOREACH (const struct library_entry, entry, plan->libraries) {
        struct toolchain toolchain = { 0 };
        struct error absent;

        if (toolchain_find(entry, &toolchain, &absent))
            library_warn(entry, &absent);
        toolchain_clear(&toolchain);
    }
}

/* The user's own cache will not do: many sites keep home directories from their compute nodes. */
int preflight_build(const struct plan *plan, const char *directory, const char *scratch, struct error *err)
{
    char *jobs = sweep_jobs_directory(directory), *cache = xformat("%s/builds", jobs);
    struct strlist entries = { 0 };
    size_t working = 0;

    ARRAY_FOREACH (const struct library_entry, entry, plan->libraries) {
        struct toolchain toolchain = { 0 };
        const bool failed =
            toolchain_find(entry, &toolchain, err) || toolchain_provide_bench(&toolchain, scratch, err) ||
            (toolchain.cache_entry && bench_cache_store(cache, toolchain.cache_entry, toolchain.bench, err));

        if (failed && plan->libraries.count > 1)
            library_warn(entry, err);
        if (!failed && toolchain.cache_entry)
            strlist_add(&entries, toolchain.cache_entry);
        working += !failed;
        toolchain_clear(&toolchain);
    }
    if (entries.count) {
        /* The directory may have been someone else's, so the jobs find only what was built just now. */
        bench_cache_keep_only(cache, &entries);
        setenv(CACHE_VARIABLE, cache, true);
    }
    strlist_clear(&entries);
    free(cache);
    free(jobs);
    if (working)
        return 0;
    return fail(err,
                "%s. Nothing was submitted; if only the compute nodes have the library, add --build-in-job",
                plan->libraries.count > 1 ? "no library works on this node" : err->text);
}

double preflight_lacking_budget(const struct plan *plan, const struct campaign *campaign)
{
    double wanted_s = 0;

    ARRAY_FOREACH (const struct campaign_part, part, campaign->parts) {
        const struct completion *done = &part->completion;

        /* A search asks for twice the least that it needs. */
        if (!part->job.is_active && done->starved && done->finished + done->starved == done->searches &&
            plan->budget_s <= fmax(done->budget_s, done->wanted_budget_s / 2))
            wanted_s = fmax(wanted_s, fmax(done->wanted_budget_s, 2 * plan->budget_s));
    }
    return wanted_s;
}
