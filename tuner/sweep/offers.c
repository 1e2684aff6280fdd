#include "tuner/sweep/offers.h"

#include "tuner/model/known_faults.h"
#include "tuner/mpi/romio.h"
#include "tuner/mpi/ucx_log.h"
#include "tuner/os/environment.h"
#include "tuner/sweep/hopeless.h"
#include "tuner/sweep/tunable_rows.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

/* Takes over `label`. */
static void space_exclude(struct space *space, char *label, enum status status, const char *detail)
{
    *ARRAY_APPEND(space->exclusions) = (struct exclusion){ label, status, xstrdup(detail), { 0 } };
}

/* By default, or under a setting such as Open MPI's pml=ucx. */
static bool may_load_ucx(const struct space *space, const struct bench_runner *surveyed)
{
    ARRAY_FOREACH (const struct setting, setting, space->settings)
        if (same_text(setting->value, "ucx"))
            return true;
    ARRAY_FOREACH (const struct setting, setting, surveyed->context->plan->vary.settings)
        if (same_text(setting->value, "ucx"))
            return true;
    return surveyed->survey.ucx != NULL;
}

static void setting_offer(struct space *space, const struct bench_runner *surveyed,
                          const struct setting *setting)
{
    const bool is_transport =
        setting->knob == KNOB_VARIABLE && setting->value && !strcmp(setting->name, "UCX_TLS");
    const struct plan *plan = surveyed->context->plan;
    const char *fault = known_fault(surveyed->survey.library, setting),
               *in_force =
                   json_text(json_get(surveyed->inspected.output.variables, setting->name), "control_value");

    if (fault) {
        space_exclude(space, setting_label(setting), STATUS_SKIPPED, fault);
        return;
    }
    if (setting->knob == KNOB_VARIABLE &&
        (variable_acts_on_program(setting->name) || setting_places_threads(setting)) && plan->profile &&
        !plan_has_application(plan)) {
        space_exclude(space, setting_label(setting), STATUS_SKIPPED,
                      "it acts on the whole program, so only an \"application\" in the plan can confirm it");
        return;
    }
    if (setting->knob == KNOB_VARIABLE &&
        (same_text(setting->value, environment_get(&surveyed->environment, setting->name)) ||
         (in_force && same_text(setting->value, in_force)))) {
        space_exclude(space, setting_label(setting), STATUS_SKIPPED, "the default already has it");
        return;
    }
    if (is_ucx_variable(setting) && !may_load_ucx(space, surveyed)) {
        space_exclude(space, setting_label(setting), STATUS_SKIPPED, "this library does not load UCX");
        return;
    }
    const enum buffers gpus =
        surveyed->shape.buffers ? surveyed->shape.buffers : transports_gpus(&surveyed->transports);

    if (is_transport && gpus && !ucx_tls_keeps(setting->value, gpus, "copy") &&
        (transports_gpus(&surveyed->transports) || !surveyed->transports.count)) {
        char *detail =
            xformat("it leaves out %s_copy, so it would crash a job with GPU buffers", buffers_names[gpus]);

        space_exclude(space, setting_label(setting), surveyed->shape.buffers ? STATUS_SKIPPED : STATUS_OK,
                      detail);
        free(detail);
        if (surveyed->shape.buffers)
            return;
        candidate_set(&space->exclusions.items[space->exclusions.count - 1].unsafe, setting);
    } else if (is_transport && surveyed->shape.nodes == 1 &&
               !transports_reach_other_nodes(&surveyed->transports, setting->value)) {
        space_exclude(space, setting_label(setting), STATUS_OK,
                      "it names no network transport, so it would break a job on several nodes");
        candidate_set(&space->exclusions.items[space->exclusions.count - 1].unsafe, setting);
    }
    if (plan->profile && setting_needs_application(setting))
        setting_copy(setting, ARRAY_APPEND(space->on_application));
    else
        setting_copy(setting, ARRAY_APPEND(space->settings));
}

static void value_offer(struct space *space, const struct bench_runner *surveyed, enum knob knob,
                        const char *name, const char *value)
{
    const struct setting setting = { .knob = knob, .name = (char *)name, .value = (char *)value };
    const char *hopelessness =
        setting_hopelessness(&setting, &surveyed->shape, &surveyed->transports, surveyed->inspected.log);

    /* A variable that the plan fixes is not ours to vary. */
    if (candidate_find(&surveyed->context->plan->env, knob, name))
        return;
    if (hopelessness)
        space_exclude(space, setting_label(&setting), STATUS_SKIPPED, hopelessness);
    else
        setting_offer(space, surveyed, &setting);
}

static void distributions_offer(struct space *space, const struct bench_runner *surveyed)
{
    static const struct {
        const char *value;
        bool turns_nodes, names_sockets;
    } distributions[] = {
        { "cyclic", true, false },      { "block:block", false, true },  { "block:cyclic", false, true },
        { "cyclic:block", true, true }, { "cyclic:cyclic", true, true },
    };

    for (size_t i = 0; surveyed->shape.ranks_per_node > 1 && i < COUNT_OF(distributions); i++)
        if ((surveyed->shape.nodes > 1 || !distributions[i].turns_nodes) &&
            distributions[i].names_sockets == (surveyed->survey.sockets > 1))
            value_offer(space, surveyed, KNOB_DISTRIBUTION, "distribution", distributions[i].value);
    if (surveyed->order.is_promising)
        value_offer(space, surveyed, KNOB_DISTRIBUTION, "distribution", PROFILE_DISTRIBUTION);
}

static void placements_offer(struct space *space, const struct bench_runner *surveyed)
{
    const struct survey *survey = &surveyed->survey;

    if (surveyed->family->is_simulated) {
        space_exclude(space, xstrdup("bind"), STATUS_SKIPPED, "simulated ranks cannot be bound");
        return;
    }
    value_offer(space, surveyed, KNOB_BIND, "bind", "core");
    value_offer(space, surveyed, KNOB_BIND, "bind", "none");
    if (survey->cpus > survey->cores) {
        value_offer(space, surveyed, KNOB_BIND, "bind", "core-nosmt");
        value_offer(space, surveyed, KNOB_BIND, "bind", "hwthread");
    }
    if (survey->numa_domains > survey->sockets)
        value_offer(space, surveyed, KNOB_BIND, "bind", "numa");
    if (survey->sockets > 1)
        value_offer(space, surveyed, KNOB_BIND, "bind", "socket");
    if (survey->numa_domains > 1 || surveyed->shape.gpus_per_node || surveyed->shape.buffers)
        value_offer(space, surveyed, KNOB_BIND, "bind", "nearest");
}

static void builds_offer(struct space *space, const struct bench_runner *surveyed)
{
    ARRAY_FOREACH (const struct build, build, surveyed->toolchain->builds) {
        const struct setting setting = { KNOB_BUILD, "build", (char *)build->name, { 0 } };
        const struct exclusion *refusal = NULL;

        ARRAY_FOREACH (const struct exclusion, refused, surveyed->refused_builds)
            refusal = same_text(refused->setting, build->name) ? refused : refusal;
        if (refusal)
            space_exclude(space, setting_label(&setting), refusal->status, refusal->detail);
        else if (build != surveyed->default_build)
            setting_offer(space, surveyed, &setting);
    }
}

/* Either variable alone binds the threads. */
static void threads_offer(struct space *space, const struct bench_runner *surveyed)
{
    const struct strlist *environment = &surveyed->environment;

    if (!plan_has_application(surveyed->context->plan) || surveyed->shape.threads_per_rank == 1)
        return;
    value_offer(space, surveyed, KNOB_VARIABLE, "OMP_PROC_BIND", "spread");
    value_offer(space, surveyed, KNOB_VARIABLE, "OMP_PROC_BIND", "close");
    if (environment_get(environment, "OMP_PROC_BIND") || environment_get(environment, "OMP_PLACES"))
        value_offer(space, surveyed, KNOB_VARIABLE, "OMP_PROC_BIND", "false");
    value_offer(space, surveyed, KNOB_VARIABLE, "OMP_PLACES", "cores");
    if (surveyed->survey.cpus > surveyed->survey.cores)
        value_offer(space, surveyed, KNOB_VARIABLE, "OMP_PLACES", "threads");
}

static void ucx_offer(struct space *space, const struct bench_runner *surveyed)
{
    const bool has_ucx = may_load_ucx(space, surveyed);
    struct strlist values = { 0 };

    if (!has_ucx || !surveyed->transports.count)
        space_exclude(space, xstrdup("UCX_TLS"), STATUS_SKIPPED,
                      has_ucx ? "no working ucx_info was found to list the transports"
                              : "this library does not load UCX");
    if (!has_ucx)
        return;
    transports_choices(&surveyed->transports, surveyed->shape.nodes, &values);
    if (surveyed->shape.buffers)
        transports_gpu_choices(&surveyed->transports, &values);
    for (size_t i = 0; i < values.count; i++)
        value_offer(space, surveyed, KNOB_VARIABLE, "UCX_TLS", values.items[i]);
    strlist_clear(&values);
    transports_device_choices(&surveyed->transports, &values);
    for (size_t i = 0; surveyed->shape.nodes > 1 && i < values.count; i++)
        value_offer(space, surveyed, KNOB_VARIABLE, "UCX_NET_DEVICES", values.items[i]);
    strlist_clear(&values);
}

/* An application has no curves by size, so it gets a few values of a threshold, between the powers of two. */
static const char *values_of(const struct tunable *row, bool has_curves)
{
    return row->values ? row->values : has_curves ? "" : "12288 49152 196608";
}

static void tunables_offer(struct space *space, const struct bench_runner *surveyed)
{
    const struct plan *plan = surveyed->context->plan;
    const bool has_curves = !plan_has_application(plan) || plan->profile;

    for (const struct tunable *row = tunables; row->name; row++) {
        const struct offered_row offered = tunable_assess(row, surveyed, space);
        struct strlist values = { 0 };

        if (offered.obstacle) {
            *ARRAY_APPEND(space->left_out) = offered;
            continue;
        }
        if (*row->ends && has_curves)
            *ARRAY_APPEND(space->thresholds) = offered;
        strlist_split(&values, values_of(row, has_curves), " ");
        for (size_t i = 0; i < values.count; i++) {
            const struct setting setting = { KNOB_VARIABLE, (char *)row->name, values.items[i], { 0 } };

            if (offered.is_dormant)
                setting_copy(&setting, ARRAY_APPEND(space->dormant));
            else
                setting_offer(space, surveyed, &setting);
        }
        strlist_clear(&values);
    }
}

static void family_offer(struct space *space, const struct bench_runner *surveyed)
{
    struct strlist settings = { 0 };

    if (surveyed->family->offer)
        surveyed->family->offer(&surveyed->library, &surveyed->shape, &settings);
    for (size_t i = 0; i < settings.count; i++) {
        char *value = settings.items[i];
        const char *name = strsep(&value, "=");

        value_offer(space, surveyed, KNOB_VARIABLE, name, value);
    }
    strlist_clear(&settings);
}

static void algorithm_offer(struct space *space, const struct bench_runner *surveyed, const char *collective,
                            const char *name)
{
    const struct rule_terms terms =
        surveyed->family->rule_terms(&surveyed->library, &surveyed->shape, collective, name);
    const char *refusal =
        terms.refusal
            ? terms.refusal
            : known_fault(surveyed->survey.library,
                          &(struct setting){ KNOB_ALGORITHM, (char *)collective, (char *)name, ALL_SIZES });
    const struct plan *plan = surveyed->context->plan;
    const struct algorithm_choice choice = { xstrdup(collective),  xstrdup(name),
                                             terms.by_size,        terms.largest_bound_bytes,
                                             terms.allows_no_gaps, terms.least_bytes };
    char *entry = xformat("%s:%s", collective, name);

    if (!refusal && !strlist_contains(&plan->vary.algorithms, entry))
        refusal = algorithm_hopelessness(&choice, &surveyed->shape, &plan->sizes);
    if (refusal) {
        space_exclude(space, xformat("%s=%s", collective, name), STATUS_SKIPPED, refusal);
        free(choice.collective);
        free(choice.name);
    } else
        *ARRAY_APPEND(space->algorithms) = choice;
    free(entry);
}

static int algorithms_offer(struct space *space, const struct plan *plan, const struct bench_runner *surveyed,
                            struct error *err)
{
    const struct strlist *offered = &surveyed->found.output.algorithms;

    if (plan_has_application(plan) && !plan->profile) {
        if (plan->vary.all_algorithms)
            space_exclude(space, xstrdup("algorithms"), STATUS_SKIPPED,
                          "they need a \"profile\" of the application in the plan");
        return 0;
    }
    if (!surveyed->family->rule_terms || !offered->count) {
        if (plan->vary.all_algorithms || plan->vary.algorithms.count)
            space_exclude(space, xstrdup("algorithms"), STATUS_SKIPPED,
                          "mpituner cannot choose this library's algorithms");
        return 0;
    }
    for (size_t i = 0; plan->libraries.count == 1 && i < plan->vary.algorithms.count; i++) {
        const char *named = plan->vary.algorithms.items[i];

        if (strcmp(strchr(named, ':'), ":all") != 0 && !strlist_contains_any_case(offered, named)) {
            fail_unknown(err, "algorithm", named, (const char *const *)offered->items);
            fail_within(err, "vary: algorithms: %s", surveyed->survey.library);
            return plan_blame(plan, err);
        }
    }
    for (size_t i = 0; i < offered->count; i++) {
        const char *name = strchr(offered->items[i], ':') + 1;
        char *collective = xstrndup(offered->items[i], (size_t)(name - 1 - offered->items[i]));

        if (plan_varies_algorithm(plan, collective, name))
            algorithm_offer(space, surveyed, collective, name);
        free(collective);
    }
    return 0;
}

int space_build(const struct plan *plan, const struct bench_runner *surveyed, struct space *space,
                struct error *err)
{
    builds_offer(space, surveyed);
    if (plan->vary.all_that_is_sensible)
        threads_offer(space, surveyed);
    if (plan->profile &&
        run_gain(demand_total_weight(&plan->demand) + plan->demand.unmodelled, INFINITY) < TIE_GAIN) {
        ARRAY_FOREACH (const struct setting, setting, plan->vary.settings)
            if (setting_needs_application(setting))
                setting_offer(space, surveyed, setting);
        space_exclude(
            space, xstrdup(space->on_application.count ? "every setting of MPI" : "every setting"),
            STATUS_SKIPPED,
            "the profiled run spends under 5% of its time moving data, so none could gain more than a tie");
        return 0;
    }
    if (plan->vary.all_that_is_sensible) {
        distributions_offer(space, surveyed);
        placements_offer(space, surveyed);
        family_offer(space, surveyed);
        ucx_offer(space, surveyed);
        for (size_t i = 0; plan_does_io(plan) && romio_usual_hints[i][0]; i++)
            value_offer(space, surveyed, KNOB_HINT, romio_usual_hints[i][0], romio_usual_hints[i][1]);
    }
    ARRAY_FOREACH (const struct setting, setting, plan->vary.settings)
        setting_offer(space, surveyed, setting);
    if (plan->vary.all_tunables)
        tunables_offer(space, surveyed);
    space->forces_algorithms = surveyed->family->list_algorithms != NULL;
    return algorithms_offer(space, plan, surveyed, err);
}
