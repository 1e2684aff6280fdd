#include "tuner/tune/ideas.h"

#include "tuner/analysis/profile_demand.h"
#include "tuner/analysis/profile_verdict.h"
#include "tuner/batch/scheduler.h"
#include "tuner/launcher/launcher.h"
#include "tuner/os/environment.h"
#include "tuner/os/process.h"
#include "tuner/store/directory.h"

#include <fnmatch.h>
#include <math.h>
#include <stdlib.h>

/* Of the bytes between ranks: what another order must keep within nodes to be worth its runs. */
#define LEAST_KEPT_SHARE 0.10

struct musing {
    const struct ticket *ticket;
    const struct strlist *environment;
    const struct launcher *launcher;
    const struct launch_words *words;
    struct ideas ideas;
};

/* Takes over `label`. The result holds until the next call. */
static struct changes *idea_add(struct musing *musing, char *label)
{
    struct idea *idea = ARRAY_APPEND(musing->ideas);

    *idea = (struct idea){ label, changes_copy(&musing->ticket->main->changes) };
    return &idea->changes;
}

static void variable_set(struct musing *musing, struct changes *changes, const char *name, const char *value)
{
    changes_set_variable(changes, musing->words, musing->environment, name, value);
}

/* Frees the options. */
static void options_set(struct musing *musing, struct changes *changes, char *options)
{
    changes_set_options(changes, musing->words, options);
    free(options);
}

static void findings_muse(struct musing *musing)
{
    ARRAY_FOREACH (const struct remedy, remedy, musing->ticket->main->inspection.remedies)
        remedy_apply(remedy, musing->words, musing->environment,
                     idea_add(musing, remedy->options ? xstrdup(remedy->options)
                                                      : strlist_join(&remedy->variables, " ")));
}

/* Threads are bound within their rank's cores, so the rank gets cores of its own with that. */
static void threads_muse(struct musing *musing, int threads)
{
    const struct profile *profile = musing->ticket->profile;

    if (!environment_get(musing->environment, "OMP_PROC_BIND")) {
        struct changes *changes = idea_add(musing, xstrdup("each thread on a core of its own"));

        if (musing->ticket->main->inspection.remedies.count)
            options_set(musing, changes, launcher_binding_options(musing->launcher, threads));
        variable_set(musing, changes, "OMP_PROC_BIND", "close");
        variable_set(musing, changes, "OMP_PLACES", "cores");
    }
    /* Other ranks divide the work differently, and only the user's check can tell that the answer stays. */
    if (!musing->ticket->options->check)
        return;
    struct changes *changes =
        idea_add(musing, xformat("%d ranks of one thread, on the same cores", profile->ranks * threads));
    char *spread = launcher_ranks_per_node_option(musing->launcher, profile->ranks_per_node * threads),
         *binding = launcher_binding_options(musing->launcher, 1);
    const bool is_srun = musing->launcher == &srun_launcher,
               spreads = launch_words_purpose(musing->words, spread) == PURPOSE_RANKS;

    options_set(musing, changes,
                xformat("-n %d %s %s%s", profile->ranks * threads, spreads ? spread : "", binding,
                        is_srun ? " --cpus-per-task=1" : ""));
    variable_set(musing, changes, "OMP_NUM_THREADS", "1");
    free(spread);
    free(binding);
}

/* The launcher's words for an order, less those that the user's line has its own way to say. */
static void order_adopt(struct musing *musing, const struct recipe *recipe, const char *tuning_directory,
                        struct changes *changes)
{
    const char *launcher = musing->words->argv->items[0];
    struct strlist options = { 0 };
    char *const *word = recipe->launch.items;

    for (; !same_text(*word, launcher); word++)
        strlist_add(&changes->prefix, *word);
    while (*++word)
        if (fnmatch("--@(mpi=|export=|kill-on|allow-run)*", *word, FNM_EXTMATCH))
            strlist_add(&options, *word);
    changes_drop(changes, musing->words, PURPOSE_ORDER);
    options_set(musing, changes, strlist_join(&options, " "));
    ARRAY_FOREACH (const struct recipe_variable, variable, recipe->variables) {
        char *value = recipe_value(variable, tuning_directory);

        variable_set(musing, changes, variable->name, value);
        free(value);
    }
    strlist_clear(&options);
}

static void order_offer(struct musing *musing, const struct shape *shape, struct placement placement,
                        const char *label)
{
    const char *launcher = musing->words->argv->items[0];
    struct error refusal;
    struct node node = { 0 };
    struct recipe recipe = { 0 };
    char *version = program_ask(launcher, "--version", musing->environment, &refusal),
         *directory = ticket_file(musing->ticket, "tuning");
    const struct launch_request request = { .version_text = version ? version : "",
                                            .shape = shape,
                                            .placement = placement,
                                            .node = &node,
                                            .plugin = "",
                                            .bootstrap = scheduler_bootstrap(scheduler_of_job()) };

    strlist_add(&recipe.launch, launcher);
    if (!node_describe_local(&node, &refusal) &&
        !launcher_describe(musing->launcher, &request, &recipe, &refusal) &&
        !tuning_files_store(directory, &recipe, &refusal))
        order_adopt(musing, &recipe, directory, idea_add(musing, xstrdup(label)));
    recipe_clear(&recipe);
    node_clear(&node);
    free(directory);
    free(version);
}

/* Block or cyclic, which need no file, unless the order from the traffic is clearly better. */
static void order_muse(struct musing *musing, int threads)
{
    const struct profile *profile = musing->ticket->profile;
    const struct shape shape = { .nodes = profile->nodes,
                                 .ranks_per_node = profile->ranks_per_node,
                                 .threads_per_rank = threads ? threads : 1 };
    const struct profile_verdict verdict = profile_judge(profile);
    const bool is_cyclic = verdict.crossing.cyclic < verdict.crossing.block;

    if (shape.nodes == 1 || shape_ranks(&shape) != profile->ranks || !verdict.can_gain)
        return;
    struct demand demand = profile_demand(profile);
    struct rank_order order = rank_order_compute(&demand.flows, &shape, 1);

    if (order.is_promising && verdict.crossing.now - order.between_nodes >= LEAST_KEPT_SHARE)
        order_offer(musing, &shape, (struct placement){ .over_nodes = SPREAD_PROFILE, .order = &order },
                    "an order of ranks that follows their traffic");
    else if (verdict.crossing.now - fmin(verdict.crossing.cyclic, verdict.crossing.block) >= LEAST_KEPT_SHARE)
        order_offer(musing, &shape,
                    (struct placement){ .over_nodes = is_cyclic ? SPREAD_CYCLIC : SPREAD_BLOCK },
                    is_cyclic ? "a cyclic order of ranks" : "a block order of ranks");
    rank_order_clear(&order);
    demand_clear(&demand);
}

struct ideas ideas_find(const struct ticket *ticket)
{
    const struct inspection *inspection = &ticket->main->inspection;
    struct musing musing = { ticket, &ticket->main->longest->environment, NULL, &inspection->words, { 0 } };

    for (const struct launcher *const *launcher = launchers; *launcher; launcher++)
        if (same_text((*launcher)->name, inspection->launcher) && (*launcher)->bind_cores)
            musing.launcher = *launcher;
    /* A wrapper may place ranks itself, by their numbers. */
    if (musing.launcher && !inspection->is_wrapped) {
        findings_muse(&musing);
        if (inspection->threads > 1)
            threads_muse(&musing, inspection->threads);
        order_muse(&musing, inspection->threads);
    }
    return musing.ideas;
}

void ticket_note_ideas(struct ticket *ticket)
{
    struct ideas ideas = ideas_find(ticket);
    struct strlist labels = { 0 };

    ARRAY_FOREACH (struct idea, idea, ideas) {
        strlist_take(&labels, idea->label);
        changes_clear(&idea->changes);
    }
    char *list = strlist_join(&labels, "; ");
    if (labels.count)
        strlist_addf(&ticket->notes, "only runs of the program can judge these, and --runs 5 tries them: %s",
                     list);
    free(list);
    strlist_clear(&labels);
    free(ideas.items);
}
