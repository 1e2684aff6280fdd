#include "tuner/plan/continuation.h"

#include <stdlib.h>
#include <string.h>

enum key {
    MPI,
    LAUNCHER,
    APPLICATION,
    PROFILE,
    BENCHMARKS,
    OPTIONS,
    SIZES,
    VARY,
    COMMUTATIVE,
    ENV,
    WRAPPER,
    KEYS
};

/* The keys that must keep their meaning. */
static const char *const key_names[KEYS] = { "mpi",     "launcher",   "application",
                                             "profile", "benchmarks", "benchmark_options",
                                             "sizes",   "vary",       "assume_commutative",
                                             "env",     "wrapper" };

static void part_add(struct strlist *words, const char *key, const char *value)
{
    if (value)
        strlist_addf(words, "%s=%s", key, value);
}

static void phrase_add(struct strlist *words, const struct strlist *phrase)
{
    if (phrase->count)
        strlist_take(words, strlist_join(phrase, " "));
}

static void library_describe(const struct library_entry *entry, struct strlist *words)
{
    struct strlist parts = { 0 };

    part_add(&parts, "name", entry->name);
    part_add(&parts, "setup", entry->setup);
    part_add(&parts, "mpicc", entry->mpicc);
    part_add(&parts, "mpiexec", entry->mpiexec);
    part_add(&parts, "platform", entry->platform);
    phrase_add(words, &parts);
    strlist_clear(&parts);
}

static void application_describe(const struct application *application, struct strlist *words)
{
    char *command = strlist_join(&application->command, " ");

    part_add(words, "command", *command ? command : NULL);
    part_add(words, "workdir", application->workdir);
    part_add(words, "reset", application->reset);
    part_add(words, "check", application->check);
    part_add(words, "metric", application->metric);
    part_add(words, "better", application->better == BETTER_HIGHER ? "higher" : NULL);
    ARRAY_FOREACH (const struct build_step, step, application->builds)
        strlist_addf(words, "build %td %s=%s", step - application->builds.items + 1, step->name, step->code);
    free(command);
}

/* Lists each key's meaning as words, so that spelling and order in the file make no difference. */
static void plan_describe(const struct plan *plan, struct strlist words[KEYS])
{
    ARRAY_FOREACH (const struct library_entry, entry, plan->libraries)
        library_describe(entry, &words[MPI]);
    if (plan->launcher != LAUNCHER_AUTOMATIC)
        strlist_add(&words[LAUNCHER], launcher_choice_names[plan->launcher]);
    application_describe(&plan->application, &words[APPLICATION]);
    if (plan->profile)
        strlist_add(&words[PROFILE], plan->profile);
    else {
        strlist_add_all(&words[BENCHMARKS], &plan->benchmarks);
        strlist_take(&words[SIZES], sizes_text(&plan->sizes));
    }
    strlist_add_all(&words[OPTIONS], &plan->benchmark_options);
    ARRAY_FOREACH (const struct setting, setting, plan->vary.settings)
        strlist_take(&words[VARY], setting_label(setting));
    if (!plan->vary.all_that_is_sensible && plan->vary.all_tunables)
        strlist_add(&words[VARY], "all variables");
    strlist_add_all(&words[VARY], &plan->vary.algorithms);
    if (!plan->vary.all_that_is_sensible && !plan->vary.algorithms.count)
        strlist_add(&words[VARY], plan->vary.all_algorithms ? "all algorithms" : "no algorithms");
    strlist_add(&words[COMMUTATIVE], plan->assume_commutative ? "true" : "false");
    ARRAY_FOREACH (const struct setting, setting, plan->env)
        strlist_take(&words[ENV], setting_label(setting));
    phrase_add(&words[WRAPPER], &plan->wrapper);
}

/* Clears `words`. The caller frees the text. */
static char *description_of(struct strlist *words)
{
    strlist_sort(words);
    char *text = words->count ? strlist_join(words, ", ") : xstrdup("left out");
    strlist_clear(words);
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

static int buffers_check_kept(const struct plan *earlier, const struct plan *plan, struct error *err)
{
    for (int kind = 0; kind < BUFFERS_COUNT; kind++) {
        const bool had = earlier->buffers.count ? counts_contain(&earlier->buffers, kind) : !kind,
                   has = plan->buffers.count ? counts_contain(&plan->buffers, kind) : !kind;

        if (had && !has)
            return fail_input(err, "its \"buffers\" included %s, and this plan's does not",
                              buffers_names[kind]);
    }
    return 0;
}

int plan_check_continues(const struct plan *earlier, const struct plan *plan, struct error *err)
{
    struct strlist earlier_words[KEYS] = { 0 }, words[KEYS] = { 0 };
    int rc = 0;

    plan_describe(earlier, earlier_words);
    plan_describe(plan, words);
    for (enum key key = 0; key < KEYS; key++) {
        char *before = description_of(&earlier_words[key]), *now = description_of(&words[key]);

        if (!rc && strcmp(before, now) != 0)
            rc = fail_input(err, "its \"%s\" was [%.500s], and this plan's is [%.500s]", key_names[key],
                            before, now);
        free(before);
        free(now);
    }
    if (rc || buffers_check_kept(earlier, plan, err) ||
        counts_check_kept("nodes", &earlier->nodes, &plan->nodes, err))
        return -1;
    if (counts_check_kept("ranks_per_node", &earlier->ranks_per_node, &plan->ranks_per_node, err) ||
        counts_check_kept("threads_per_rank", &earlier->threads_per_rank, &plan->threads_per_rank, err))
        return -1;
    return counts_check_kept("gpus_per_node", &earlier->gpus_per_node, &plan->gpus_per_node, err);
}
