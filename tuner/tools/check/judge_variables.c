/* Do the user's MPI and UCX variables reach the ranks, and act there? The tests are those of a sweep. */
#include "common/file.h"
#include "tuner/launch/checks.h"
#include "tuner/mpi/ucx_log.h"
#include "tuner/os/environment.h"
#include "tuner/tools/check/diagnosis.h"

#include <fnmatch.h>
#include <stdlib.h>
#include <string.h>

enum { MOST_TYPOS = 2, SHORTEST_PARAMETER = 8, MOST_FILE_BYTES = 1 << 20 };

struct variable_check {
    struct diagnosis *diagnosis;
    const struct mpi_family *family;
    struct strlist stems; /* of the library's control variables: their names without a prefix */
    struct strlist ucx_names;
    bool has_asked_ucx;
    struct observation seen;
    struct strlist unused; /* the site's variables that do nothing here */
};

bool variable_is_for_site(const char *name)
{
    static const char *const patterns[] = { "UCX_NET_DEVICES", "*_IFACE", "*_if_include", "*_if_exclude",
                                            "*HYDRA_*",        "*PMI*",   "*_plm*",       "*ROOT",
                                            "*_DIR",           "*_HOME",  "*_PATH",       "*_VERSION",
                                            "*_BIN",           "*_LIB",   "*_INC",        "*_INCLUDE",
                                            "*FLAGS",          "*_CC",    "*_CXX",        "*_FC",
                                            "*_F77",           "*_F90" };

    for (size_t i = 0; i < COUNT_OF(patterns); i++)
        if (!fnmatch(patterns[i], name, 0))
            return true;
    return false;
}

static const char *prefix_of(const struct mpi_family *family, const char *name)
{
    const char *const *prefix = family->variable_prefixes;

    while (*prefix && !starts_with(name, *prefix))
        prefix++;
    return *prefix;
}

static const char *stem_of(const struct mpi_family *family, const char *name)
{
    const char *prefix = prefix_of(family, name);

    return name + (prefix ? strlen(prefix) : 0);
}

static bool is_for_mpi(const char *name)
{
    return variable_affects_mpi(name) &&
           (starts_with(name, "UCX_") || starts_with(name, "FI_") || variable_has_family(name));
}

/* Launchers add variables of their own, which are not the user's to mend. */
static bool is_users(const struct variable_check *check, const char *name)
{
    const struct strlist *words = &check->diagnosis->line->words;

    for (size_t i = 0; i < words->count; i++)
        if (strstr(words->items[i], name) || same_text(words->items[i], stem_of(check->family, name)))
            return true;
    return starts_with(name, "UCX_") || getenv(name);
}

/* The name, made of `prefix` and a stem, that is within a typo or two of `name`, for the caller to free; or
 * NULL. */
static char *nearest_name(const char *name, const char *prefix, const struct strlist *stems)
{
    size_t least = MOST_TYPOS + 1;
    char *nearest = NULL;

    for (size_t i = 0; i < stems->count; i++) {
        if (labs((long)(strlen(prefix) + strlen(stems->items[i])) - (long)strlen(name)) > MOST_TYPOS)
            continue;
        char *valid = xformat("%s%s", prefix, stems->items[i]);
        const size_t distance = edit_distance(name, valid);

        if (distance < least) {
            least = distance;
            free(nearest);
            nearest = valid;
        } else
            free(valid);
    }
    return nearest;
}

static char *name_meant(const struct variable_check *check, const char *name)
{
    const char *prefix = prefix_of(check->family, name);

    return nearest_name(name, prefix ? prefix : check->family->variable_prefixes[0], &check->stems);
}

static char *ucx_name_meant(struct variable_check *check, const char *name)
{
    const struct mpi_library *library = check->seen.launch.library;
    char *listing =
        check->has_asked_ucx ? NULL : library->ask(library, (const char *const[]){ "ucx_info", "-c", NULL });

    check->has_asked_ucx = true;
    if (listing)
        ucx_names_parse(listing, &check->ucx_names);
    free(listing);
    return strlist_contains(&check->ucx_names, name) ? NULL : nearest_name(name, "", &check->ucx_names);
}

/* `meant` may be NULL. */
static void no_effect_report(struct variable_check *check, const struct probed_host *host, const char *name,
                             const char *why, const char *meant)
{
    const char *value = host ? environment_get(&host->environment, name) : getenv(name);
    struct problem *problem = diagnosis_add(
        check->diagnosis, PROBLEM_VARIABLE, host, xformat("%s does not take effect: %s", name, why),
        meant ? xformat("write %s in place of %s", meant, name) : xformat("correct %s, or unset it", name));

    problem_mend_variable(problem, name, NULL);
    if (meant && value)
        problem_mend_variable(problem, meant, value);
}

static void companions_note(struct variable_check *check, const struct candidate *candidate)
{
    struct recipe recipe = { 0 };
    struct mpi_library library = *check->seen.launch.library;

    library.environment = check->seen.launch.environment;
    if (check->family->complete && strstr(candidate->items->name, "_ALGORITHM"))
        check->family->complete(&library, candidate, &recipe);
    ARRAY_FOREACH (const struct recipe_variable, variable, recipe.variables)
        strlist_addf(&check->diagnosis->notes, "Without %s=%s, the library may pass over %s.", variable->name,
                     variable->value, candidate->items->name);
    recipe_clear(&recipe);
}

/* Why it has no effect, for the caller to free; or NULL. */
static char *why_ignored(struct variable_check *check, struct setting *setting)
{
    const char *name = setting->name;
    const struct candidate candidate = { setting, 1 };
    const bool is_own = prefix_of(check->family, name) != NULL;
    struct launch launch = { 0 };
    char *why = NULL;

    /* A library that we cannot judge may descend from any family, and Intel MPI has MPICH's controls too. */
    if (!is_own && variable_has_family(name) && check->family->judge &&
        !strlist_contains(&check->stems, name))
        return xformat("it is for another library than %s", check->diagnosis->library);
    cJSON *report = checked(cJSON_AddObjectToObject(check->seen.output->variables, name));
    json_add_text(report, "value", setting->value);
    cJSON_AddTrueToObject(report, "ranks_agree");
    cJSON_AddBoolToObject(report, "control",
                          is_own && strlist_contains(&check->stems, stem_of(check->family, name)));
    checks_make(&check->seen, &candidate, &launch);
    if (launch.checks.count && launch.checks.items->status == STATUS_IGNORED)
        why = xstrdup(launch.checks.items->evidence);
    else
        companions_note(check, &candidate);
    launch_clear(&launch);
    return why;
}

/* UCX is checked on every host, since an adapter can be missing on one. The MPI library is checked on the
 * first. */
static void setting_judge(struct variable_check *check, const struct probed_host *host,
                          struct setting *setting)
{
    const char *name = setting->name;
    char *why = NULL, *meant = NULL;

    if (is_ucx_variable(setting) && ucx_log_judge(host->log, setting, &why) == STATUS_IGNORED) {
        meant = ucx_name_meant(check, name);
        no_effect_report(check, host, name, why, meant);
    } else if (host == check->diagnosis->probe->hosts.items) {
        const char *prefix = prefix_of(check->family, name);
        const bool is_main_prefix = prefix == check->family->variable_prefixes[0];

        free(why);
        why = why_ignored(check, setting);
        if (prefix && !strlist_contains(&check->stems, stem_of(check->family, name)) &&
            (is_main_prefix || !variable_is_for_site(name)))
            meant = name_meant(check, name);
        /* Under a second prefix, which has other uses too, only a near miss tells. */
        if (meant && !why && !is_main_prefix)
            why = xstrdup("the library has no control variable of this name");
        if (why && !meant && variable_is_for_site(name))
            strlist_add(&check->unused, name);
        else if (why)
            no_effect_report(check, host, name, why, meant);
    }
    free(why);
    free(meant);
}

static void host_judge(struct variable_check *check, const struct probed_host *host)
{
    for (size_t i = 0; i < host->environment.count; i++) {
        char *value = xstrdup(host->environment.items[i]), *name = strsep(&value, "=");

        if (value && is_for_mpi(name) && is_users(check, name) &&
            !(variable_is_for_launcher(name) && check->family == &openmpi_family))
            setting_judge(check, host, &(struct setting){ KNOB_VARIABLE, name, value, ALL_SIZES });
        free(name);
    }
}

/* Of a variable of our own environment. A typo in its prefix hides it from every other test. */
static void own_variable_judge(struct variable_check *check, const char *name)
{
    const bool is_known = is_for_mpi(name);
    char *meant = is_known || variable_is_for_site(name) ? NULL : name_meant(check, name);

    if (meant && !same_text(meant, name))
        no_effect_report(check, NULL, name, "it looks misspelt", meant);
    free(meant);
    if (!(is_known || same_text(name, "OMP_NUM_THREADS")) || variable_is_for_site(name) ||
        variable_is_for_launcher(name))
        return;
    ARRAY_FOREACH (const struct probed_host, host, check->diagnosis->probe->hosts)
        if (!environment_get(&host->environment, name))
            diagnosis_add(
                check->diagnosis, PROBLEM_VARIABLE, host,
                xformat("%s is set here, but does not reach the ranks on %s", name, host->node.host),
                xformat("have the launcher pass it on: --export=ALL for srun, -x %s for Open MPI, -genvall "
                        "for Hydra",
                        name));
}

/* Open MPI passes over a misspelt line of the user's own file too. */
static void parameter_file_judge(struct variable_check *check)
{
    const char *home = getenv("HOME");
    char *path = xformat("%s/.openmpi/mca-params.conf", home ? home : "");
    struct error absent;
    char *text = check->family == &openmpi_family ? file_read(path, MOST_FILE_BYTES, NULL, &absent) : NULL;
    struct strlist names = { 0 };

    for (char *rest = text, *line; (line = strsep(&rest, "\n"));) {
        line += strspn(line, " \t");
        if (*line == '#' || !strchr(line, '='))
            continue;
        const char *name = strsep(&line, " \t=");
        line += strspn(line, " \t=");
        if (old_parameter_judge(check->diagnosis, name, strsep(&line, " \t\r"), path))
            continue;
        char *meant = strlist_contains(&check->stems, name) || strlen(name) < SHORTEST_PARAMETER
                          ? NULL
                          : nearest_name(name, "", &check->stems);
        if (meant)
            diagnosis_add(check->diagnosis, PROBLEM_VARIABLE, NULL,
                          xformat("%s in %s does not take effect: it looks misspelt", name, path),
                          xformat("write %s in place of %s", meant, name));
        else
            strlist_add_once(&names, name);
        free(meant);
    }
    char *list = strlist_join(&names, ", ");
    if (names.count)
        strlist_addf(&check->diagnosis->notes, "%s sets %s for every job.", path, list);
    free(list);
    free(text);
    free(path);
    strlist_clear(&names);
}

void judge_variables(struct diagnosis *diagnosis)
{
    const struct probe *probe = diagnosis->probe;
    const struct probed_host *first = probe->hosts.items;
    const struct mpi_library library = diagnosis_library(diagnosis);
    const struct shape shape = { (int)probe->hosts.count, (int)first->ranks.count, 1, 0, BUFFERS_HOST };
    const struct bench_output output = { .run = probe->job, .variables = checked(cJSON_CreateObject()) };
    struct variable_check check = { .diagnosis = diagnosis, .family = diagnosis->family };
    const cJSON *control;

    check.seen = (struct observation){ .launch = { &library, &shape, &first->environment, probe->job,
                                                   output.variables, first->log },
                                       .family = check.family,
                                       .output = &output };
    cJSON_ArrayForEach (control, json_get(probe->job, "controls"))
        if (cJSON_IsString(control))
            strlist_add(&check.stems, stem_of(check.family, control->valuestring));
    ARRAY_FOREACH (const struct probed_host, host, probe->hosts)
        host_judge(&check, host);
    for (size_t i = 0; i < library.environment->count; i++) {
        char *name = xstrndup(library.environment->items[i], strcspn(library.environment->items[i], "="));

        own_variable_judge(&check, name);
        free(name);
    }
    parameter_file_judge(&check);
    strlist_sort(&check.unused);
    char *unused = strlist_join(&check.unused, ", ");
    if (*unused)
        strlist_addf(&diagnosis->notes, "Unused here, and harmless: %s.", unused);
    free(unused);
    cJSON_Delete(output.variables);
    strlist_clear(&check.stems);
    strlist_clear(&check.ucx_names);
    strlist_clear(&check.unused);
}
