#include "tuner/plan/continuation.h"

#include <stdlib.h>
#include <string.h>

/* Each lists one key's meaning as words, so that spelling and order in the file make no difference. */
typedef void key_describer(const struct plan *plan, struct strlist *words);

static void libraries_describe(const struct plan *plan, struct strlist *words)
{
    ARRAY_FOREACH (const struct library_entry, entry, plan->libraries) {
        const char *const parts[] = { entry->name, entry->setup, entry->mpicc, entry->mpiexec,
                                      entry->platform };
        static const char *const keys[] = { "name", "setup", "mpicc", "mpiexec", "platform" };
        struct strlist given = { 0 };

        for (size_t i = 0; i < COUNT_OF(parts); i++)
            if (parts[i])
                strlist_addf(&given, "%s=%s", keys[i], parts[i]);
        if (given.count)
            strlist_take(words, strlist_join(&given, " "));
        strlist_clear(&given);
    }
}

static void launcher_describe(const struct plan *plan, struct strlist *words)
{
    if (plan->launcher != LAUNCHER_AUTOMATIC)
        strlist_add(words, plan->launcher == LAUNCHER_SRUN ? "srun" : "mpiexec");
}

static void benchmarks_describe(const struct plan *plan, struct strlist *words)
{
    if (!plan->profile)
        strlist_add_all(words, &plan->benchmarks);
}

static void benchmark_options_describe(const struct plan *plan, struct strlist *words)
{
    strlist_add_all(words, &plan->benchmark_options);
}

static void sizes_describe(const struct plan *plan, struct strlist *words)
{
    if (!plan->profile)
        strlist_take(words, sizes_text(&plan->sizes));
}

static void vary_describe(const struct plan *plan, struct strlist *words)
{
    if (plan->vary.all_that_is_sensible)
        return;
    ARRAY_FOREACH (const struct setting, setting, plan->vary.settings)
        strlist_take(words, setting_label(setting));
    strlist_add_all(words, &plan->vary.algorithms);
    if (!plan->vary.algorithms.count)
        strlist_add(words, plan->vary.all_algorithms ? "all algorithms" : "no algorithms");
}

static void commutative_describe(const struct plan *plan, struct strlist *words)
{
    strlist_add(words, plan->assume_commutative ? "true" : "false");
}

static void env_describe(const struct plan *plan, struct strlist *words)
{
    ARRAY_FOREACH (const struct setting, setting, plan->env)
        strlist_take(words, setting_label(setting));
}

static void wrapper_describe(const struct plan *plan, struct strlist *words)
{
    if (plan->wrapper.count)
        strlist_take(words, strlist_join(&plan->wrapper, " "));
}

static void application_describe(const struct plan *plan, struct strlist *words)
{
    const struct application *application = &plan->application;
    char *command = strlist_join(&application->command, " ");
    const char *const parts[] = {
        *command ? command : NULL, application->workdir,
        application->reset,        application->check,
        application->metric,       application->better == BETTER_HIGHER ? "higher" : NULL
    };
    static const char *const keys[] = { "command", "workdir", "reset", "check", "metric", "better" };

    for (size_t i = 0; i < COUNT_OF(parts); i++)
        if (parts[i])
            strlist_addf(words, "%s=%s", keys[i], parts[i]);
    free(command);
}

static void profile_describe(const struct plan *plan, struct strlist *words)
{
    if (plan->profile)
        strlist_add(words, plan->profile);
}

static char *description_of(const struct plan *plan, key_describer *describe)
{
    struct strlist words = { 0 };

    describe(plan, &words);
    strlist_sort(&words);
    char *text = words.count ? strlist_join(&words, ", ") : xstrdup("left out");
    strlist_clear(&words);
    return text;
}

static int counts_check_kept(const char *key, const struct counts *earlier, const struct counts *now,
                             struct error *err)
{
    ARRAY_FOREACH (const int, count, *earlier)
        if (!counts_contain(now, *count))
            return fail_input(err, "its \"%s\" included %d, and this plan's does not", key, *count);
    return 0;
}

int plan_check_continues(const struct plan *earlier, const struct plan *plan, struct error *err)
{
    static const struct {
        const char *key;
        key_describer *describe;
    } keys[] = {
        { "mpi", libraries_describe },
        { "launcher", launcher_describe },
        { "application", application_describe },
        { "profile", profile_describe },
        { "benchmarks", benchmarks_describe },
        { "benchmark_options", benchmark_options_describe },
        { "sizes", sizes_describe },
        { "vary", vary_describe },
        { "assume_commutative", commutative_describe },
        { "env", env_describe },
        { "wrapper", wrapper_describe },
    };
    int rc = 0;

    for (size_t i = 0; i < COUNT_OF(keys) && !rc; i++) {
        char *before = description_of(earlier, keys[i].describe),
             *now = description_of(plan, keys[i].describe);

        if (strcmp(before, now) != 0)
            rc = fail_input(err, "its \"%s\" was [%.500s], and this plan's is [%.500s]", keys[i].key, before,
                            now);
        free(before);
        free(now);
    }
    if (rc || counts_check_kept("nodes", &earlier->nodes, &plan->nodes, err))
        return -1;
    if (counts_check_kept("ranks_per_node", &earlier->ranks_per_node, &plan->ranks_per_node, err) ||
        counts_check_kept("threads_per_rank", &earlier->threads_per_rank, &plan->threads_per_rank, err))
        return -1;
    return counts_check_kept("gpus_per_node", &earlier->gpus_per_node, &plan->gpus_per_node, err);
}
