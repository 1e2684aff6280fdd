/* Open MPI 4 and 5: which components carry the messages and the collectives, and whether a parameter acts. */
#include "tuner/mpi/family.h"

#include "common/file.h"
#include "common/openmpi_names.h"
#include "tuner/mpi/libfabric.h"
#include "tuner/mpi/openmpi_info.h"
#include "tuner/mpi/openmpi_rules.h"
#include "tuner/os/environment.h"

#include <ctype.h>
#include <fnmatch.h>
#include <stdlib.h>
#include <string.h>

enum { LARGEST_RULES_FILE_BYTES = 16 << 20 };

/* NULL unless it sets an MCA parameter. */
static const char *parameter_of(const struct setting *setting)
{
    return setting->knob == KNOB_VARIABLE && setting->value && starts_with(setting->name, OPENMPI_PREFIX)
               ? setting->name + strlen(OPENMPI_PREFIX)
               : NULL;
}

static bool openmpi_lists_variable(const char *name)
{
    /* The launcher reads these, so the ranks need not know them. */
    static const char *const of_launcher[] = { "orte_", "prte_", "rmaps", "hwloc", "plm",    "ras",
                                               "oob",   "odls",  "ess",   "pmix",  "routed", "rtc" };

    if (!starts_with(name, OPENMPI_PREFIX))
        return false;
    for (size_t i = 0; i < COUNT_OF(of_launcher); i++)
        if (starts_with(name + strlen(OPENMPI_PREFIX), of_launcher[i]))
            return false;
    return true;
}

static void openmpi_offer(const struct mpi_library *library, const struct shape *shape,
                          struct strlist *settings)
{
    const struct openmpi_info *info = openmpi_info_get(library);
    static const char *const io_components[] = { "ompio", "romio321", "romio341" };
    const long tuned = openmpi_info_number(info, NULL, "coll_tuned_priority", 0);

    /* A default that loads no UCX and stays within a node is ob1 already. */
    if (shape->nodes > 1 || json_text(library->run, "ucx"))
        strlist_add(settings, OPENMPI_PREFIX "pml=ob1");
    if (openmpi_info_has_component(info, "pml", "ucx"))
        strlist_add(settings, OPENMPI_PREFIX "pml=ucx");
    if (shape->nodes > 1 && shape->ranks_per_node > 1 && openmpi_info_has_component(info, "coll", "han"))
        strlist_addf(settings, OPENMPI_PREFIX "coll_han_priority=%ld",
                     openmpi_info_number(info, NULL, "coll_han_priority", 0) > tuned ? 0 : tuned + 1);
    if (openmpi_info_has_component(info, "coll", "ucc"))
        strlist_addf(settings, OPENMPI_PREFIX "coll_ucc_enable=%d",
                     !openmpi_info_number(info, NULL, "coll_ucc_enable", 0));
    if (openmpi_info_has_component(info, "coll", "hcoll"))
        strlist_addf(settings, OPENMPI_PREFIX "coll_hcoll_enable=%d",
                     !openmpi_info_number(info, NULL, "coll_hcoll_enable", 0));
    for (size_t i = 0; library->does_io && i < COUNT_OF(io_components); i++)
        if (openmpi_info_has_component(info, "io", io_components[i]))
            strlist_addf(settings, OPENMPI_PREFIX "io=%s", io_components[i]);
    if (same_text(openmpi_info_value(info, NULL, "pml"), "cm") &&
        openmpi_info_has_component(info, "mtl", "ofi"))
        libfabric_offer(library, shape, settings);
}

/* The collective whose algorithm the parameter forces, for the caller to free; or NULL. */
static char *forced_collective(const char *parameter)
{
    if (fnmatch("coll_tuned_?*_algorithm", parameter, 0))
        return NULL;
    return xstrndup(parameter + strlen("coll_tuned_"), strlen(parameter) - strlen("coll_tuned__algorithm"));
}

/* What the user has set stays. */
static void companion_add(const struct mpi_library *library, struct recipe *recipe, const char *name,
                          const char *value)
{
    if (!recipe_find(recipe, name) && !environment_get(library->environment, name))
        recipe_set(recipe, name, value);
}

static void openmpi_complete(const struct mpi_library *library, const struct candidate *candidate,
                             struct recipe *recipe)
{
    ARRAY_FOREACH (const struct setting, setting, *candidate) {
        const char *parameter = parameter_of(setting);
        char *collective = parameter ? forced_collective(parameter) : NULL;
        int number = 0;
        const char *algorithm =
            collective ? openmpi_info_choice(openmpi_info_get(library), parameter, setting->value, &number)
                       : NULL;

        /* Otherwise pml ucx declines to run without InfiniBand. */
        if (same_text(parameter, "pml") && same_text(setting->value, "ucx")) {
            companion_add(library, recipe, OPENMPI_PREFIX "opal_common_ucx_tls", "any");
            companion_add(library, recipe, OPENMPI_PREFIX "opal_common_ucx_devices", "any");
        }
        /* Only ROMIO reads the file of hints, and its name differs between versions. */
        if (setting->knob == KNOB_HINT)
            companion_add(library, recipe, OPENMPI_PREFIX "io", "^ompio");
        /* Just below the component that stages GPU buffers. */
        if (same_text(parameter, "coll_ucc_enable") && openmpi_is_on(setting->value))
            companion_add(library, recipe, OPENMPI_PREFIX "coll_ucc_priority", "77");
        if (collective || same_text(parameter, OPENMPI_RULES_FILE))
            companion_add(library, recipe, OPENMPI_PREFIX OPENMPI_DYNAMIC_RULES, "1");
        if (algorithm && number)
            openmpi_caution_commutative(collective, algorithm, recipe);
        free(collective);
    }
}

static void openmpi_enable_log(struct strlist *environment)
{
    environment_set(environment, OPENMPI_PREFIX "pml_base_verbose", "10");
    environment_set(environment, OPENMPI_PREFIX "mtl_base_verbose", "10");
    environment_set(environment, OPENMPI_PREFIX "opal_common_ofi_verbose", "1");
    environment_set(environment, OPENMPI_PREFIX "coll_base_verbose", "10");
}

/* From "selected ob1 best priority 20"; an mtl that starts and then loses also calls itself "selected".
 * The caller frees it. NULL if the log does not tell. */
static char *pml_of(const char *log)
{
    static const char label[] = "] selected ";

    for (const char *at = log; at && (at = strstr(at, label)); at++) {
        const char *name = at + strlen(label);

        if (starts_with(name + strcspn(name, " "), " best priority "))
            return xstrndup(name, strcspn(name, " "));
    }
    return NULL;
}

/* The priority at which a coll component bid for a communicator; -1 if it never did. */
static long bid_of(const char *log, const char *component)
{
    char *label = xformat("comm_select: component available: %s, priority: ", component);
    const char *at = log ? strstr(log, label) : NULL;
    const long priority = at ? strtol(at + strlen(label), NULL, 10) : -1;

    free(label);
    return priority;
}

/* Each fault below is why the setting has no effect, for the caller to free; or NULL. */

static char *components_fault(const struct openmpi_info *info, const char *framework, const char *value)
{
    struct strlist names = { 0 };
    bool names_one = false;

    strlist_split(&names, value, "^,");
    for (size_t i = 0; i < names.count; i++)
        names_one |= openmpi_info_has_component(info, framework, names.items[i]) ||
                     same_text(names.items[i], "vader"); /* version 5's second name for btl sm */
    char *fault = names_one || !names.count
                      ? NULL
                      : xformat("Open MPI has no %s component named %s", framework, names.items[0]);
    strlist_clear(&names);
    return fault;
}

static char *value_fault(const struct mpi_launch *launch, const char *parameter, const char *value)
{
    const struct openmpi_info *info = openmpi_info_get(launch->library);
    const char *type = openmpi_info_field(info, parameter, "type");
    char *complaint = xformat("Variable     : %s\n", parameter);
    const bool was_rejected = launch->log && strstr(launch->log, complaint);
    int number;

    free(complaint);
    if (was_rejected ||
        (!fnmatch("coll_*_algorithm", parameter, 0) && openmpi_info_field(info, parameter, "enumerator") &&
         !openmpi_info_choice(info, parameter, value, &number)))
        return xstrdup("Open MPI does not know this value, and uses its default");
    if (type && (strstr(type, "int") || strstr(type, "long") || same_text(type, "size_t")) &&
        !openmpi_info_field(info, parameter, "enumerator") && !isdigit((unsigned char)value[*value == '-']))
        return xstrdup("Open MPI expects a number");
    return openmpi_info_has_component(info, parameter, NULL) ? components_fault(info, parameter, value)
                                                             : NULL;
}

static char *rules_file_fault(const struct mpi_launch *launch, const char *path)
{
    struct error err;
    char *text = file_read(path, LARGEST_RULES_FILE_BYTES, NULL, &err);
    const bool is_newer = text && (strstr(text, "rule-file-version") || text[strspn(text, " \t\r\n")] == '{');
    const bool is_dropped = !text || (is_newer ? starts_with(launch->library->version_text, "Open MPI v4") &&
                                                     fail(&err, "its format needs a later version")
                                               : openmpi_rules_check(text, &err));

    free(text);
    return is_dropped ? xformat("Open MPI silently drops this rules file: %s", err.text) : NULL;
}

static char *tuned_fault(const struct mpi_launch *launch, const char *parameter, const char *value)
{
    const char *dynamic = environment_get(launch->environment, OPENMPI_PREFIX OPENMPI_DYNAMIC_RULES);
    const bool is_file = same_text(parameter, OPENMPI_RULES_FILE);

    if (!is_file && fnmatch("coll_tuned_*_algorithm*", parameter, 0))
        return NULL;
    if (!dynamic)
        dynamic = openmpi_info_value(openmpi_info_get(launch->library), NULL, OPENMPI_DYNAMIC_RULES);
    if (dynamic && !openmpi_is_on(dynamic))
        return xstrdup("Open MPI ignores it without " OPENMPI_PREFIX OPENMPI_DYNAMIC_RULES "=1");
    return is_file ? rules_file_fault(launch, value) : NULL;
}

static char *transport_fault(const struct mpi_launch *launch, const char *name, const char *pml)
{
    const bool is_ucx = same_text(pml, "ucx"), is_ob1 = same_text(pml, "ob1");
    const bool collectives_use_ucx = bid_of(launch->log, "ucc") >= 0 || bid_of(launch->log, "hcoll") >= 0;
    const bool is_bypassed =
        (starts_with(name, "UCX_") && is_ob1 && !collectives_use_ucx) ||
        (starts_with(name, "FI_") && (is_ucx || (is_ob1 && launch->shape->nodes == 1))) ||
        (starts_with(name, OPENMPI_PREFIX "pml_ucx_") && !is_ucx) ||
        ((starts_with(name, OPENMPI_PREFIX "btl") || starts_with(name, OPENMPI_PREFIX "smsc") ||
          starts_with(name, OPENMPI_PREFIX "pml_ob1_")) &&
         !is_ob1) ||
        (starts_with(name, OPENMPI_PREFIX "mtl") && (is_ucx || is_ob1));

    return pml && is_bypassed ? xformat("Open MPI sends through pml %s, which does not use it", pml) : NULL;
}

/* For the parameters of a component that competes with coll_tuned. */
static enum status rival_judge(const struct mpi_launch *launch, const char *parameter, const char *value,
                               char **evidence)
{
    static const char *const rivals[] = { "han", "ucc", "hcoll", "adapt", "xhc", "acoll", NULL };
    const char *rest = parameter + strlen("coll_");
    char *rival = xstrndup(rest, strcspn(rest, "_"));
    const long bid = bid_of(launch->log, rival), tuned = bid_of(launch->log, "tuned");
    enum status status = STATUS_OK;

    rest += strlen(rival);
    const bool is_switch = same_text(rest, "_priority") || same_text(rest, "_enable");
    const long number = strtol(value, NULL, 0);
    const bool turns_off = is_switch && number <= (same_text(rest, "_enable") ? 0 : tuned);

    if (is_one_of(rival, rivals) && tuned >= 0 && is_switch && turns_off == (bid <= tuned))
        *evidence = xformat("coll %s %s", rival, turns_off ? "does not outrank tuned" : "outranks tuned");
    else if (is_one_of(rival, rivals) && tuned >= 0 && bid <= tuned) {
        *evidence = xformat("coll %s %s", rival, bid < 0 ? "declined to run here" : "is outranked by tuned");
        status = STATUS_IGNORED;
    }
    free(rival);
    return status;
}

static const char *forced_hazard(const struct mpi_library *library, const char *parameter, const char *value)
{
    char *collective = forced_collective(parameter);
    int number = 0;
    const char *name =
        collective ? openmpi_info_choice(openmpi_info_get(library), parameter, value, &number) : NULL;
    const char *hazard = name && number ? openmpi_hazard(library, collective, name) : NULL;

    free(collective);
    return hazard;
}

static enum status parameter_judge(const struct mpi_launch *launch, const struct setting *setting,
                                   const char *pml, char **evidence)
{
    const char *parameter = parameter_of(setting);

    if (cJSON_IsFalse(json_get(json_get(launch->variables, setting->name), "control")))
        return STATUS_OK; /* the general checks name a misspelling */
    if ((*evidence = value_fault(launch, parameter, setting->value)) ||
        (*evidence = tuned_fault(launch, parameter, setting->value)))
        return STATUS_IGNORED;
    const char *hazard = forced_hazard(launch->library, parameter, setting->value);
    if (hazard) {
        *evidence = xstrdup(hazard);
        return STATUS_SKIPPED;
    }
    if (pml && same_text(parameter, "pml"))
        *evidence = xformat("Open MPI selected pml %s", pml);
    return starts_with(parameter, "coll_") ? rival_judge(launch, parameter, setting->value, evidence)
                                           : STATUS_OK;
}

static enum status openmpi_judge(const struct mpi_launch *launch, const struct setting *setting,
                                 char **evidence)
{
    if (setting->knob != KNOB_VARIABLE)
        return STATUS_OK;
    char *pml = pml_of(launch->log);
    enum status status = STATUS_OK;

    if ((*evidence = transport_fault(launch, setting->name, pml)))
        status = STATUS_IGNORED;
    else if (parameter_of(setting))
        status = parameter_judge(launch, setting, pml, evidence);
    else if (same_text(pml, "cm"))
        status = libfabric_judge(launch, setting, evidence);
    free(pml);
    return status;
}

const struct mpi_family openmpi_family = {
    .name = "openmpi",
    .variable_prefixes = (const char *const[]){ OPENMPI_PREFIX, "PRTE_MCA_", "PMIX_MCA_", NULL },
    .title = "Open MPI v",
    .product = "Open MPI",
    .lists_variable = openmpi_lists_variable,
    .offer = openmpi_offer,
    .complete = openmpi_complete,
    .enable_log = openmpi_enable_log,
    .judge = openmpi_judge,
    .rule_terms = openmpi_rule_terms,
    .apply_rules = openmpi_apply_rules,
};
