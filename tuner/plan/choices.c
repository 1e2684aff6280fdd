#include "tuner/plan/choices.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#include "benchmarks/ops/catalog.h"
#include "tuner/model/placement.h"
#include "tuner/os/environment.h"
#include "tuner/plan/plan.h"

#define NAME_OF(name, in_default_set) #name,
#define FLAG_OF(name, in_default_set) in_default_set,
static const char *const benchmark_names[] = { BENCHMARK_CATALOG(NAME_OF) NULL };
static const bool benchmark_is_default[] = { BENCHMARK_CATALOG(FLAG_OF) };

static const char *benchmark_find(const char *name, struct error *err)
{
    for (size_t i = 0; benchmark_names[i]; i++)
        if (!strcasecmp(name, benchmark_names[i]))
            return benchmark_names[i];
    fail_unknown(err, "benchmark", name, benchmark_names);
    return NULL;
}

/* Adds the names in one string, in lower case. */
static int names_read(const cJSON *item, void *field, struct error *err)
{
    struct strlist *names = field;
    const size_t earlier = names->count;

    if (cJSON_IsString(item))
        strlist_split(names, item->valuestring, ",; ");
    if (names->count == earlier)
        return fail_expected(item, "a name in double quotes", err);
    if (names->count > MOST_LIST_ITEMS)
        return fail_input(err, "a list may have at most %d items", MOST_LIST_ITEMS);
    for (size_t i = earlier; i < names->count; i++)
        for (char *c = names->items[i]; *c; c++)
            *c = (char)tolower((unsigned char)*c);
    return 0;
}

int benchmarks_read(const cJSON *item, void *field, struct error *err)
{
    struct strlist names = { 0 };
    int rc = fields_read_each(item, names_read, &names, err);

    for (size_t i = 0; i < names.count && !rc; i++)
        if (benchmark_find(names.items[i], err))
            strlist_add_once(field, names.items[i]);
        else
            rc = -1;
    strlist_clear(&names);
    return rc;
}

/* The knob whose values are being read. */
struct knob_values {
    struct plan_vary *vary;
    enum knob knob;
    const char *name;
};

static int variable_value_read(const cJSON *item, char **value, struct error *err)
{
    if (cJSON_IsString(item))
        *value = xstrdup(item->valuestring);
    else if (!cJSON_IsNull(item) && field_text(item, value, err))
        return fail_expected(item, "text in double quotes, a number, or null to unset it", err);
    return 0;
}

/* A hints file has a name and a value on each line, with blanks between. */
static char *hint_normalise(const char *text, struct error *err)
{
    if (*text && !strpbrk(text, " \t\r\n#"))
        return xstrdup(text);
    fail_input(err, "a hint's value is one word");
    return NULL;
}

static int value_read(const cJSON *item, enum knob knob, char **value, struct error *err)
{
    if (knob == KNOB_VARIABLE)
        return variable_value_read(item, value, err);
    if (knob == KNOB_HINT && !(cJSON_IsString(item) && *item->valuestring))
        return field_text(item, value, err); /* which takes a number, and refuses the rest */
    if (!cJSON_IsString(item))
        return fail_expected(item, "text in double quotes", err);
    char *text = field_trimmed(item);
    *value = knob == KNOB_HINT   ? hint_normalise(text, err)
             : knob == KNOB_BIND ? binding_normalise(text, err)
                                 : distribution_normalise(text, err);
    free(text);
    return *value ? 0 : -1;
}

static int knob_value_read(const cJSON *item, void *field, struct error *err)
{
    const struct knob_values *values = field;
    struct setting setting = { .knob = values->knob, .name = (char *)values->name };
    bool repeated = false;

    if (value_read(item, values->knob, &setting.value, err))
        return -1;
    ARRAY_FOREACH (const struct setting, earlier, values->vary->settings)
        repeated |= setting_equal(earlier, &setting);
    if (!repeated)
        setting_copy(&setting, ARRAY_APPEND(values->vary->settings));
    free(setting.value);
    if (values->vary->settings.count > MOST_SETTINGS)
        return fail_input(err, "a plan may vary at most %d values", MOST_SETTINGS);
    return 0;
}

static int distributions_read(const cJSON *item, void *field, struct error *err)
{
    return fields_read_each(item, knob_value_read,
                            &(struct knob_values){ field, KNOB_DISTRIBUTION, "distribution" }, err);
}

static int bindings_read(const cJSON *item, void *field, struct error *err)
{
    return fields_read_each(item, knob_value_read, &(struct knob_values){ field, KNOB_BIND, "bind" }, err);
}

/* Calls `read` on each member of an object whose keys are variables. */
static int variables_read(const cJSON *object, field_reader *read, void *field, struct error *err)
{
    const cJSON *member;

    if (fields_check_object(object, err))
        return -1;
    cJSON_ArrayForEach (member, object) {
        if (!environment_name_is_valid(member->string))
            return fail_input(err, "\"%.200s\" cannot name a variable; use letters, digits and _",
                              member->string);
        if (read(member, field, err))
            return fail_within(err, "%s", member->string);
    }
    return 0;
}

static int named_knob_read(const cJSON *item, void *field, struct error *err)
{
    ((struct knob_values *)field)->name = item->string;
    return fields_read_each(item, knob_value_read, field, err);
}

static int varied_variable_read(const cJSON *item, void *field, struct error *err)
{
    struct plan_vary *vary = field;

    if (!strcasecmp(item->string, "all"))
        return field_flag(item, &vary->all_tunables, err);
    return named_knob_read(item, &(struct knob_values){ vary, KNOB_VARIABLE, NULL }, err);
}

/* "all", or {"UCX_TLS": ["sm"], "all": true} */
static int varied_variables_read(const cJSON *item, void *field, struct error *err)
{
    if (cJSON_IsObject(item))
        return variables_read(item, varied_variable_read, field, err);
    char *word = cJSON_IsString(item) ? field_trimmed(item) : NULL;
    const bool is_all = word && !strcasecmp(word, "all");

    free(word);
    ((struct plan_vary *)field)->all_tunables = is_all;
    return is_all ? 0 : fail_expected(item, "\"all\", or variables with their values in { }", err);
}

static int hints_read(const cJSON *item, void *field, struct error *err)
{
    return variables_read(item, named_knob_read, &(struct knob_values){ field, KNOB_HINT, NULL }, err);
}

static int fixed_variable_read(const cJSON *item, void *field, struct error *err)
{
    struct setting setting = { .knob = KNOB_VARIABLE, .name = item->string };

    if (cJSON_IsArray(item))
        return fail_input(
            err, "a variable has one value here; to try several, put them in \"vary\": {\"env\": ...}");
    if (variable_value_read(item, &setting.value, err))
        return -1;
    candidate_set(field, &setting);
    free(setting.value);
    return 0;
}

int fixed_variables_read(const cJSON *item, void *field, struct error *err)
{
    return variables_read(item, fixed_variable_read, field, err);
}

static int algorithm_add(struct plan_vary *vary, const char *given, const char *algorithm, struct error *err)
{
    static const char *const point_to_point[] = { POINT_TO_POINT_CATALOG(NAME_OF) NULL };
    static const char *const tunable[] = { TUNABLE_CATALOG(NAME_OF) NULL };
    const char *collective = benchmark_find(given, err);

    if (!collective)
        return -1;
    if (is_one_of(collective, point_to_point))
        return fail_input(err,
                          "\"%s\" is not a collective; write \"all\", \"none\", a list of collectives, or "
                          "algorithms as in {\"allgather\": [\"ring\"]}",
                          collective);
    if (!is_one_of(collective, tunable))
        return fail_input(
            err, "the algorithm of %s cannot be chosen; vary the library's variables for it in \"env\"",
            collective);
    char *entry = xformat("%s:%s", collective, algorithm);
    strlist_add_once(&vary->algorithms, entry);
    free(entry);
    return 0;
}

/* {"allreduce": ["ring", "tree"], "bcast": "all"} */
static int named_algorithms_read(const cJSON *object, struct plan_vary *vary, struct error *err)
{
    int rc = fields_check_object(object, err);

    for (const cJSON *member = object->child; member && !rc; member = member->next) {
        struct strlist names = { 0 };

        if (fields_read_each(member, names_read, &names, err))
            rc = fail_within(err, "%.200s", member->string);
        for (size_t i = 0; i < names.count && !rc; i++)
            rc = algorithm_add(vary, member->string, names.items[i], err);
        strlist_clear(&names);
    }
    return rc;
}

static int algorithms_read(const cJSON *item, void *field, struct error *err)
{
    struct plan_vary *vary = field;
    struct strlist names = { 0 };

    if (cJSON_IsObject(item))
        return named_algorithms_read(item, vary, err);
    vary->all_algorithms = cJSON_IsTrue(item);
    int rc = cJSON_IsBool(item) ? 0 : fields_read_each(item, names_read, &names, err);
    for (size_t i = 0; i < names.count && !rc; i++)
        if (names.count == 1 && (same_text(names.items[i], "all") || same_text(names.items[i], "none")))
            vary->all_algorithms = same_text(names.items[i], "all");
        else
            rc = algorithm_add(vary, names.items[i], "all", err);
    strlist_clear(&names);
    return rc;
}

int vary_read(const cJSON *item, void *field, struct error *err)
{
    static const struct field_spec specs[] = {
        { "distribution", distributions_read, 0 }, { "bind", bindings_read, 0 },
        { "env", varied_variables_read, 0 },       { "hints", hints_read, 0 },
        { "algorithms", algorithms_read, 0 },      { 0 },
    };

    *(struct plan_vary *)field = (struct plan_vary){ 0 };
    return fields_read(item, specs, field, err);
}

void benchmarks_add_default(struct strlist *benchmarks)
{
    for (size_t i = 0; benchmark_names[i]; i++)
        if (benchmark_is_default[i])
            strlist_add(benchmarks, benchmark_names[i]);
}
