#include "tuner/launch/checks.h"

#include "tuner/mpi/ucx_log.h"

#include "common/hash.h"
#include "tuner/mpi/libfabric.h"
#include "tuner/mpi/romio.h"
#include "tuner/mpi/ucc_log.h"
#include "tuner/topology/rank_order.h"
#include <stdlib.h>
#include <string.h>

static enum status verdict(enum status status, const char *sentence, char **evidence)
{
    *evidence = xstrdup(sentence);
    return status;
}

static bool ranks_saw(const struct observation *seen, const char *name, const char *value)
{
    const cJSON *report = json_get(seen->output->variables, name);

    return cJSON_IsTrue(json_get(report, "ranks_agree")) && same_text(json_text(report, "value"), value);
}

static enum status family_judge(const struct observation *seen, const struct setting *setting,
                                char **evidence)
{
    return seen->family->judge ? seen->family->judge(&seen->launch, setting, evidence) : STATUS_OK;
}

/* Of a variable that the ranks have. Leaves `evidence` alone if this launch cannot tell. */
static enum status effect_judge(const struct observation *seen, const struct setting *setting,
                                char **evidence)
{
    const cJSON *report = json_get(seen->output->variables, setting->name),
                *obeyed = json_get(report, "malloc_obeys");

    if (obeyed)
        return cJSON_IsTrue(obeyed)
                   ? verdict(STATUS_OK, "malloc obeyed it in every rank", evidence)
                   : verdict(STATUS_IGNORED, "the ranks' malloc behaves the same with it", evidence);
    const enum status own = family_judge(seen, setting, evidence);
    if (*evidence)
        return own;
    if (is_ucx_variable(setting) && !json_text(seen->output->run, "ucx"))
        return verdict(STATUS_IGNORED, "the ranks did not load UCX", evidence);
    if (is_ucx_variable(setting))
        return seen->launch.log ? ucx_log_judge(seen->launch.log, setting, evidence) : STATUS_OK;
    if (starts_with(setting->name, "UCC_"))
        return seen->launch.log ? ucc_log_judge(seen->launch.log, setting, evidence) : STATUS_OK;
    if (starts_with(setting->name, RXM_PREFIX))
        return seen->launch.log ? rxm_log_judge(seen->launch.log, setting, evidence) : STATUS_OK;
    if (seen->family->enable_log && !seen->launch.log) /* the candidate's first launch has told more */
        return STATUS_OK;
    if (cJSON_IsTrue(json_get(report, "control")))
        return verdict(STATUS_OK, "the library lists it among its control variables, and every rank saw it",
                       evidence);
    if (seen->family->lists_variable && seen->family->lists_variable(setting->name))
        return verdict(STATUS_IGNORED, "the library has no control variable of this name", evidence);
    return verdict(STATUS_UNVERIFIED, "every rank saw it, but nothing reports its effect", evidence);
}

static enum status variable_judge(const struct observation *seen, const struct setting *setting,
                                  char **evidence)
{
    if (!ranks_saw(seen, setting->name, setting->value))
        return verdict(STATUS_IGNORED,
                       "not every rank saw this value: the launcher or the wrapper changed it", evidence);
    return setting->value ? effect_judge(seen, setting, evidence)
                          : verdict(STATUS_OK, "no rank saw it", evidence);
}

char *checks_bypass(const struct observation *seen, const struct setting *setting)
{
    char *evidence = NULL;

    if (effect_judge(seen, setting, &evidence) == STATUS_IGNORED)
        return evidence;
    free(evidence);
    return NULL;
}

static enum status rule_judge(const struct observation *seen, char **evidence)
{
    bool all_watched = true;

    ARRAY_FOREACH (const struct recipe_variable, variable, seen->recipe->variables) {
        const bool is_for_library = variable->names_file && !same_text(variable->name, RANK_ORDER_VARIABLE);
        char *path = is_for_library ? recipe_value(variable, seen->tuning_directory) : NULL;
        const cJSON *opened = json_get(json_get(seen->output->variables, variable->name), "opened");
        const bool missed = path && (!ranks_saw(seen, variable->name, path) || cJSON_IsFalse(opened));

        all_watched &= !path || opened;
        free(path);
        if (missed) {
            *evidence = xformat("the library did not open the tuning file in %s", variable->name);
            return STATUS_IGNORED;
        }
    }
    if (!all_watched)
        return verdict(STATUS_UNVERIFIED,
                       "the algorithm ran without falling back, but the tuning file could not be watched",
                       evidence);
    return verdict(STATUS_OK,
                   "the algorithm ran without falling back, and the library opened the tuning file",
                   evidence);
}

static const char *bound_note(const struct bench_output *output)
{
    return json_text(json_get(output->variables, BOUND_VARIABLE), "value");
}

uint64_t checks_placement_digest(const struct bench_output *output)
{
    const char *bound = bound_note(output), *devices = bound ? strchr(bound, ' ') : NULL;

    return (layout_digest(&output->layout) ^ (devices ? hash_text(devices) : 0)) | 1;
}

void checks_make(const struct observation *seen, const struct candidate *candidate, struct launch *launch)
{
    struct placement placement = placement_of(candidate);
    const struct layout *layout = &seen->output->layout;

    placement.order = seen->order;
    ARRAY_FOREACH (const struct setting, setting, *candidate) {
        struct check check = { 0 };

        switch (setting->knob) {
        case KNOB_DISTRIBUTION:
            check.status = layout_judge_distribution(layout, &placement, &check.evidence);
            break;
        case KNOB_BIND:
            check.status =
                placement.binding == BIND_NEAREST
                    ? layout_judge_nearest(layout, bound_note(seen->output), &check.evidence)
                    : layout_judge_binding(layout, &placement, seen->launch.shape, &check.evidence);
            break;
        case KNOB_VARIABLE:
            check.status = variable_judge(seen, setting, &check.evidence);
            break;
        case KNOB_HINT:
            if (seen->launch.log)
                check.status = romio_log_judge(seen->launch.log, setting, &check.evidence);
            break;
        case KNOB_BUILD:
            check.evidence = xstrdup("the command named this build's directory");
            break;
        case KNOB_ALGORITHM:
            check.status = family_judge(seen, setting, &check.evidence);
            if (!check.evidence)
                check.status = rule_judge(seen, &check.evidence);
            break;
        }
        if (!check.evidence)
            continue;
        if (!status_is_usable(check.status))
            launch_worsen(launch, check.status, check.evidence);
        setting_copy(setting, &check.setting);
        *ARRAY_APPEND(launch->checks) = check;
    }
}
