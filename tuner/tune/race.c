/* Two sweeps on a replay of the profile: first without what the script sets, and then, from there, with what
 * it might add. So no faulty setting is ever bypassed by another. */
#include "tuner/tune/ticket.h"

#include "common/file.h"
#include "tuner/analysis/profile_verdict.h"
#include "tuner/launch/linked_mpi.h"
#include "tuner/os/environment.h"
#include "tuner/os/process.h"
#include "tuner/render/advice/advice_format.h"
#include "tuner/sweep/guidance.h"
#include "tuner/sweep/sweep.h"
#include "tuner/tools/check/diagnosis.h"
#include "tuner/tools/profile/srun_export.h"
#include "tuner/tune/job.h"

#include <fnmatch.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* Of the tuned run's time: what a setting must save to be worth its line. */
#define LEAST_SAVING 0.02
/* Of the job's time that is left. A search may overrun its budget by a tenth. */
#define USABLE_SHARE 0.8

struct race {
    struct ticket *ticket;
    const struct recorded_launch *launch;
    const struct launch_words *words;
    struct strlist environment; /* that the ranks get, with the changes so far */
    double deadline;
    bool is_cut_short;
    double weight;        /* the share of the run that the replay stands for */
    struct interval gain; /* of the replay, so far */
};

/* One sweep, and its advice. */
struct heat {
    struct plan *plan;
    struct sweep *sweep;
    struct selection selection;
    const struct advice *advice; /* NULL unless it advises a change */
};

/* What a replay cannot speak for: where things are, how a job starts, and what only the program needs. */
static bool is_worth_removing(const char *name)
{
    static const char kept[] =
        "@(*@(ROOT|_DIR|_HOME|PATH|VERSION|_BIN|_LIB|_INC|_INCLUDE|FLAGS|_CC|_CXX|_FC|_F77|"
        "_F90|IFACE|_if_include|_if_exclude)|*@(HYDRA|PMI|_plm|_ras|rmaps|hwloc|PIN|AFFINITY|"
        "GPU|CUDA|ROCM|MEMTYPE|THREAD|ASYNC|yield|ALLOW_RUN|_io|MPIIO|FORK)*)";

    return variable_affects_mpi(name) && fnmatch(kept, name, FNM_EXTMATCH | FNM_CASEFOLD) &&
           (variable_has_family(name) || !fnmatch("@(UCX|UCC|FI|HCOLL|PSM?)_*", name, FNM_EXTMATCH));
}

/* Over ssh, Open MPI's launcher takes only its own variables to other nodes. It refuses -x beside a list. */
static bool needs_passing_on(const struct race *race, const char *name)
{
    ARRAY_FOREACH (const struct launch_part, part, race->words->parts)
        if (same_text(part->name, name))
            return false;
    return same_text(race->ticket->main->inspection.launcher, openmpi_launcher.name) &&
           race->ticket->profile->nodes > 1 && !same_text(scheduler_bootstrap(scheduler_of_job()), "slurm") &&
           !starts_with(name, "OMPI_") && !environment_get(&race->environment, "OMPI_MCA_mca_base_env_list");
}

static void race_set(struct race *race, const char *name, const char *value)
{
    changes_set_variable(&race->ticket->main->changes, race->words, &race->launch->environment, name, value);
    environment_set(&race->environment, name, value);
    if (value && needs_passing_on(race, name)) {
        strlist_add(&race->ticket->main->changes.options, "-x");
        strlist_add(&race->ticket->main->changes.options, name);
    }
}

/* Takes over `vary`, which may be NULL. */
static struct plan *plan_make(const struct race *race, const char *path, cJSON *vary, struct error *err)
{
    const char *launcher = race->launch->argv.items[0], *mpicc = race->ticket->options->profiler.mpicc;
    cJSON *root = checked(cJSON_CreateObject()),
          *mpi = json_append_object(cJSON_AddArrayToObject(root, "mpi"));
    char *wrapper = mpicc ? xstrdup(mpicc) : linked_mpi_wrapper(race->launch->library);
    const bool is_mpiexec = launcher_named(launcher) && launcher_named(launcher)->recognise;

    if (wrapper)
        json_take_text(mpi, "mpicc", wrapper);
    if (is_mpiexec)
        json_add_text(mpi, "mpiexec", launcher);
    json_add_text(root, "launcher", is_mpiexec ? "mpiexec" : basename(launcher));
    json_take_text(root, "profile", ticket_file(race->ticket, PROFILE_NAME));
    if (vary)
        cJSON_AddItemToObject(root, "vary", vary);
    struct plan *plan = json_save(root, path, err) ? NULL : plan_open(path, &(struct plan_options){ 0 }, err);

    unlink(path);
    return plan;
}

/* The sweep's default is not the user's line, and binding acts on the computation, which no replay has. */
static void placements_withdraw(struct space *space)
{
    size_t kept = 0;

    ARRAY_FOREACH (struct setting, setting, space->settings)
        if (setting_places_ranks(setting))
            setting_clear(setting);
        else
            space->settings.items[kept++] = *setting;
    space->settings.count = kept;
}

static int advice_keep(struct race *race, struct heat *heat, struct error *err)
{
    struct text text;

    if (selection_make(heat->sweep->results, NULL, &(struct wanted){ 0 }, &heat->selection, err))
        return -1;
    advice_write_json(&heat->selection, text_open(&text), err);
    cJSON *json = json_parse(text_close(&text), err);
    const cJSON *item;

    cJSON_ArrayForEach (item, json_get(json, "recommendations"))
        cJSON_AddItemToArray(race->ticket->recommendations, cJSON_Duplicate(item, true));
    cJSON_Delete(json);
    free(text.data);
    ARRAY_FOREACH (const struct advice, advice, heat->selection.advice)
        if (advice->verdict->kind == VERDICT_CHANGE && advice->confirmed)
            heat->advice = advice;
        else if (advice->verdict->kind == VERDICT_INSUFFICIENT_DATA)
            return fail(err, "the time was too short for an answer; give a larger --budget");
    return 0;
}

static void heat_run(struct race *race, const char *name, cJSON *vary, struct heat *heat)
{
    char *directory = ticket_file(race->ticket, name), *path = xformat("%s.json", directory);
    char **const own = environ;
    struct error err;

    directory_remove(directory); /* a requeued job has a new profile */
    environ = race->environment.items;
    heat->plan = plan_make(race, path, vary, &err);
    const struct sweep_request request = { .plan = heat->plan,
                                           .directory = directory,
                                           .budget_s = fmax(1, race->deadline - monotonic_seconds()),
                                           .progress = &race->ticket->progress };
    if (heat->plan && (heat->sweep = sweep_open(&request, &err))) {
        race->weight = demand_total_weight(&heat->plan->demand);
        placements_withdraw(&heat->sweep->runs.items->space);
    }
    race->is_cut_short = !heat->sweep || sweep_run(heat->sweep, &err) || advice_keep(race, heat, &err);
    if (race->is_cut_short)
        strlist_addf(&race->ticket->notes, "the trial of settings did not finish: %s", err.text);
    race->ticket->has_raced = !race->is_cut_short;
    environ = own;
    progress_finish(&race->ticket->progress);
    free(directory);
    free(path);
}

static void heat_clear(struct heat *heat)
{
    selection_clear(&heat->selection);
    sweep_close(heat->sweep);
    plan_destroy(heat->plan);
}

/* As a share of the profiled run. */
static double run_time(const struct race *race, double replay_gain)
{
    return exp(-run_gain(race->weight, replay_gain));
}

/* The share of the profiled run that would come back without this setting; NAN if that is not known. */
static double saving_of(const struct race *race, const struct heat *heat,
                        const struct advised_setting *advised)
{
    const struct setting *setting = advised->setting;
    const bool stands_alone = setting_is_rule(setting) || heat->advice->verdict->settings.count == 1;
    const double added = isnan(advised->added) && stands_alone ? advised->speedup : advised->added;
    double weight = 0;

    ARRAY_FOREACH (const struct demand_cell, cell, heat->plan->demand.cells)
        if (!setting_is_rule(setting) ||
            (same_text(cell->benchmark, setting->name) && size_range_holds(setting->sizes, cell->bytes)))
            weight += cell->weight;
    return weight * exp(-race->gain.median) * (added - 1) / advised->speedup;
}

static void recipe_adopt(struct race *race, const struct heat *heat, const struct recipe *recipe)
{
    const struct recipe *usual = &target_survey(heat->advice->target)->recipe;

    ARRAY_FOREACH (const struct recipe_variable, variable, recipe->variables) {
        const struct recipe_variable *before = recipe_find(usual, variable->name);
        char *value = recipe_value(variable, heat->sweep->tuning_directory);

        if (!before || !same_text(before->value, variable->value))
            race_set(race, variable->name, value);
        free(value);
    }
    strlist_add_all(&race->ticket->notes, &recipe->cautions);
}

/* Takes the settings that earn their place, if they are more than a tie together. `mends` need not. */
static void advice_adopt(struct race *race, const struct heat *heat, const struct candidate *mends)
{
    const struct verdict *verdict = heat->advice->verdict;
    const double tuned = run_time(race, race->gain.median + verdict->gain.gain.median);
    struct runner *runner = &heat->sweep->runs.items->runner->runner;
    struct candidate kept = { 0 };
    struct recipe recipe = { 0 };
    struct error err;
    double forgone = 0;

    ARRAY_FOREACH (const struct advised_setting, advised, verdict->settings) {
        const double saving = saving_of(race, heat, advised);

        if (saving < LEAST_SAVING * tuned && !candidate_find(mends, KNOB_VARIABLE, advised->setting->name))
            forgone += fmax(0, saving);
        else
            candidate_set(&kept, advised->setting);
    }
    const bool pays = candidate_overlaps(&kept, mends) ||
                      log(run_time(race, race->gain.median) / (tuned + forgone)) >= TIE_GAIN;

    if (kept.count && pays && !runner->recipe(runner, &kept, &recipe, &err)) {
        const double replay = race->weight * exp(-race->gain.median - verdict->gain.gain.median),
                     lost = log1p(forgone / replay);

        recipe_adopt(race, heat, &recipe);
        ARRAY_FOREACH (const struct setting, setting, kept)
            if (!candidate_find(mends, KNOB_VARIABLE, setting->name))
                strlist_take(&race->ticket->reasons, setting_label(setting));
        race->gain = (struct interval){ race->gain.low + verdict->gain.gain.low - lost,
                                        race->gain.median + verdict->gain.gain.median - lost,
                                        race->gain.high + verdict->gain.gain.high - lost };
    }
    recipe_clear(&recipe);
    candidate_clear(&kept);
}

/* The variables in which the mended line differs from the one that ran. */
static struct candidate mends_list(const struct race *race)
{
    struct strlist argv = { 0 }, mended = { 0 };
    struct candidate mends = { 0 };

    strlist_add_all(&mended, &race->launch->environment);
    changes_apply(&race->ticket->main->changes, race->words, &argv, &mended);
    struct launch_words words = launch_words_read(&argv, &mended);
    launch_words_export(&words, &mended);
    for (const struct strlist *list = &mended; list; list = list == &mended ? &race->environment : NULL)
        for (size_t i = 0; i < list->count; i++) {
            char *name = xstrndup(list->items[i], strcspn(list->items[i], "="));
            const char *value = environment_get(&mended, name);

            if (!same_text(value, environment_get(&race->environment, name)))
                candidate_set(&mends, &(struct setting){ KNOB_VARIABLE, name, (char *)value, ALL_SIZES });
            free(name);
        }
    launch_words_clear(&words);
    strlist_clear(&argv);
    strlist_clear(&mended);
    return mends;
}

static void removals_race(struct race *race)
{
    struct candidate mends = mends_list(race);
    cJSON *vary = checked(cJSON_CreateObject()), *variables = cJSON_AddObjectToObject(vary, "env");
    struct heat heat = { 0 };

    ARRAY_FOREACH (const struct setting, mend, mends)
        cJSON_AddItemToArray(cJSON_AddArrayToObject(variables, mend->name),
                             mend->value ? cJSON_CreateString(mend->value) : cJSON_CreateNull());
    for (size_t i = 0; i < race->environment.count; i++) {
        char *value = xstrdup(race->environment.items[i]), *name = strsep(&value, "=");

        /* A module that was loaded before the job has set its variables already. */
        if (environment_name_is_valid(name) && is_worth_removing(name) &&
            !(variable_is_for_site(name) && same_text(value, getenv(name))) && !json_get(variables, name))
            cJSON_AddItemToArray(cJSON_AddArrayToObject(variables, name), cJSON_CreateNull());
        free(name);
    }
    if (variables->child)
        heat_run(race, "without", vary, &heat);
    else
        cJSON_Delete(vary);
    if (heat.advice)
        advice_adopt(race, &heat, &mends);
    candidate_export(&mends, &race->environment);
    heat_clear(&heat);
    candidate_clear(&mends);
}

static void additions_race(struct race *race)
{
    struct heat heat = { 0 };

    /* What is left to gain depends on the first answer. */
    if (race->is_cut_short ||
        (race->weight > 0 && log(run_time(race, race->gain.median) / run_time(race, INFINITY)) < TIE_GAIN))
        return;
    heat_run(race, "with", NULL, &heat);
    if (heat.advice)
        advice_adopt(race, &heat, &(struct candidate){ 0 });
    heat_clear(&heat);
}

void ticket_race(struct ticket *ticket)
{
    const struct profile_verdict verdict = profile_judge(ticket->profile);
    const struct inspection *inspection = &ticket->main->inspection;

    if (ticket_is_starved(ticket) || !verdict.can_gain || verdict.bottleneck == BOTTLENECK_FILES ||
        ticket->profile->ranks < 2 || !inspection->words.program)
        return;
    const struct recorded_launch *launch = ticket->main->longest;
    const double budget_s = fmin(ticket->options->budget_s, USABLE_SHARE * job_seconds_left());

    if (budget_s < 1 || !srun_exports_all(&launch->argv, &launch->environment)) {
        strlist_addf(&ticket->notes, "no settings were tried, since %s",
                     budget_s < 1 ? "the job was near its time limit; --sample TIME leaves room"
                                  : "srun would not pass them on to the ranks; give it --export=ALL");
        return;
    }
    struct race race = { .ticket = ticket,
                         .launch = launch,
                         .words = &inspection->words,
                         .deadline = monotonic_seconds() + budget_s };

    progress_say(&ticket->progress,
                 "Settings may help: communication takes %.0f%% of the run. Trying them on a replay of its "
                 "messages, for at most %s",
                 100 * verdict.transfer_share, duration_format(round(budget_s)).text);
    strlist_add_all(&race.environment, &race.launch->environment);
    launch_words_export(race.words, &race.environment);
    removals_race(&race);
    additions_race(&race);
    if (race.gain.median > 0) {
        ticket->gain_kind = GAIN_PREDICTED;
        ticket->speedup =
            (struct interval){ 1 / run_time(&race, race.gain.low), 1 / run_time(&race, race.gain.median),
                               1 / run_time(&race, race.gain.high) };
    }
    strlist_clear(&race.environment);
}
