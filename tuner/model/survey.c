#include "tuner/model/survey.h"

#include "tuner/os/environment.h"

#include <stdlib.h>
#include <string.h>

const char *const origin_names[] = { "measured", "imported", "simulated", NULL };

static const struct member {
    const char *key;
    enum json_kind type;
    size_t offset;
} members[] = {
    { "allocation", JSON_TEXT, offsetof(struct survey, allocation) },
    { "date", JSON_TEXT, offsetof(struct survey, date) },
    { "library", JSON_TEXT, offsetof(struct survey, library) },
    { "library_file", JSON_TEXT, offsetof(struct survey, library_file) },
    { "ucx", JSON_TEXT, offsetof(struct survey, ucx) },
    { "launcher", JSON_TEXT, offsetof(struct survey, launcher) },
    { "cpu", JSON_TEXT, offsetof(struct survey, cpu) },
    { "kernel", JSON_TEXT, offsetof(struct survey, kernel) },
    { "profile", JSON_TEXT, offsetof(struct survey, profile) },
    { "method", JSON_COUNT, offsetof(struct survey, method) },
    { "sockets", JSON_COUNT, offsetof(struct survey, sockets) },
    { "numa_domains", JSON_COUNT, offsetof(struct survey, numa_domains) },
    { "cores", JSON_COUNT, offsetof(struct survey, cores) },
    { "cpus", JSON_COUNT, offsetof(struct survey, cpus) },
    { "hosts", JSON_TEXTS, offsetof(struct survey, hosts) },
    { "variables", JSON_TEXTS, offsetof(struct survey, variables) },
    { "transports", JSON_TEXTS, offsetof(struct survey, transports) },
    { "warnings", JSON_TEXTS, offsetof(struct survey, warnings) },
};

void survey_clear(struct survey *survey)
{
    for (size_t i = 0; i < COUNT_OF(members); i++) {
        void *field = (char *)survey + members[i].offset;

        if (members[i].type == JSON_TEXT)
            free(*(char **)field);
        else if (members[i].type == JSON_TEXTS)
            strlist_clear(field);
    }
    recipe_clear(&survey->recipe);
    omissions_clear(&survey->omitted_variables);
    omissions_clear(&survey->omitted_file);
    *survey = (struct survey){ 0 };
}

void survey_write(const struct survey *survey, cJSON *object)
{
    for (size_t i = 0; i < COUNT_OF(members); i++) {
        const void *field = (const char *)survey + members[i].offset;

        if (members[i].type == JSON_TEXT)
            json_add_text(object, members[i].key, *(char *const *)field);
        else if (members[i].type == JSON_COUNT)
            cJSON_AddNumberToObject(object, members[i].key, *(const int *)field);
        else
            cJSON_AddItemToObject(object, members[i].key, json_from_strings(field));
    }
    json_add_text(object, "origin", origin_names[survey->origin]);
    cJSON_AddItemToObject(object, "seconds", json_rounded(survey->seconds, 4));
    if (survey->budget_s > 0)
        cJSON_AddNumberToObject(object, "budget_s", survey->budget_s);
    cJSON_AddItemToObject(object, "recipe", recipe_to_json(&survey->recipe));
}

bool survey_read(const cJSON *object, struct survey *survey)
{
    for (size_t i = 0; i < COUNT_OF(members); i++) {
        void *field = (char *)survey + members[i].offset;

        if (!JSON_KEYS_FIT(object, members[i].type, members[i].key))
            return false;
        if (members[i].type == JSON_TEXT)
            *(char **)field = xstrdup(json_text(object, members[i].key));
        else if (members[i].type == JSON_COUNT)
            *(int *)field = json_count(object, members[i].key, 0);
        else
            json_read_strings(json_get(object, members[i].key), field);
    }
    for (enum origin origin = 0; origin_names[origin]; origin++)
        survey->origin =
            same_text(json_text(object, "origin"), origin_names[origin]) ? origin : survey->origin;
    if (json_get(object, "origin") && !same_text(json_text(object, "origin"), origin_names[survey->origin]))
        return false;
    survey->seconds = json_number(object, "seconds", 0);
    survey->budget_s = json_number(object, "budget_s", 0);
    return JSON_KEYS_FIT(object, JSON_AMOUNT, "seconds", "budget_s") &&
           recipe_from_json(json_get(object, "recipe"), &survey->recipe) && survey->allocation;
}

static void texts_compare(const char *what, const char *before, const char *now, struct strlist *differences)
{
    if (!same_text(before, now))
        strlist_addf(differences, "%s: %s, now %s", what, before ? before : "none", now ? now : "none");
}

/* Compares the variables that `named` sets; with `only_new`, just those that `before` lacks. */
static void variables_compare(const struct strlist *named, bool only_new, const struct survey *before,
                              const struct survey *now, struct strlist *differences)
{
    for (size_t i = 0; i < named->count; i++) {
        char *name = xstrndup(named->items[i], strcspn(named->items[i], "="));
        const char *earlier = environment_get(&before->variables, name);

        if (!only_new || !earlier)
            texts_compare(name, earlier, environment_get(&now->variables, name), differences);
        free(name);
    }
}

void survey_compare_stacks(const struct survey *before, const struct survey *now, struct strlist *differences)
{
    texts_compare("library", before->library, now->library, differences);
    if (same_text(before->library, now->library))
        texts_compare("library file", before->library_file, now->library_file, differences);
    texts_compare("UCX", before->ucx, now->ucx, differences);
    texts_compare("CPU", before->cpu, now->cpu, differences);
    texts_compare("launcher", before->launcher, now->launcher, differences);
    texts_compare("profile", before->profile, now->profile, differences);
    if (before->method != now->method)
        strlist_addf(differences, "benchmark method: %d, now %d", before->method, now->method);
    variables_compare(&before->variables, false, before, now, differences);
    variables_compare(&now->variables, true, before, now, differences);
}
