#include "tuner/model/survey.h"

#include "tuner/os/environment.h"

#include <stdlib.h>
#include <string.h>

const char *const origin_names[] = { "measured", "imported", "simulated", NULL };

void survey_clear(struct survey *survey)
{
    char *const texts[] = { survey->allocation, survey->date,     survey->library,   survey->library_file,
                            survey->ucx,        survey->launcher, survey->cpu,       survey->kernel,
                            survey->profile,    survey->cluster,  survey->partition, survey->interconnect };

    for (size_t i = 0; i < COUNT_OF(texts); i++)
        free(texts[i]);
    strlist_clear(&survey->hosts);
    strlist_clear(&survey->variables);
    strlist_clear(&survey->transports);
    strlist_clear(&survey->warnings);
    recipe_clear(&survey->recipe);
    omissions_clear(&survey->omitted_variables);
    omissions_clear(&survey->omitted_file);
    *survey = (struct survey){ 0 };
}

void survey_map(struct json_map *map, struct survey *survey)
{
    map_text(map, "allocation", &survey->allocation, KEY_REQUIRED);
    map_text(map, "date", &survey->date, KEY_OPTIONAL);
    map_text(map, "library", &survey->library, KEY_OPTIONAL);
    map_text(map, "library_file", &survey->library_file, KEY_OPTIONAL);
    map_text(map, "ucx", &survey->ucx, KEY_OPTIONAL);
    map_text(map, "launcher", &survey->launcher, KEY_OPTIONAL);
    map_text(map, "cpu", &survey->cpu, KEY_OPTIONAL);
    map_text(map, "kernel", &survey->kernel, KEY_OPTIONAL);
    map_text(map, "cluster", &survey->cluster, KEY_UNLESS_EMPTY);
    map_text(map, "partition", &survey->partition, KEY_UNLESS_EMPTY);
    map_text(map, "interconnect", &survey->interconnect, KEY_UNLESS_EMPTY);
    map_text(map, "profile", &survey->profile, KEY_OPTIONAL);
    map_count(map, "method", &survey->method, KEY_OPTIONAL);
    map_count(map, "sockets", &survey->sockets, KEY_OPTIONAL);
    map_count(map, "numa_domains", &survey->numa_domains, KEY_OPTIONAL);
    map_count(map, "cores", &survey->cores, KEY_OPTIONAL);
    map_count(map, "cpus", &survey->cpus, KEY_OPTIONAL);
    if (map_has(map, "vets_gpus", survey->vets_gpus))
        map_flag(map, "vets_gpus", &survey->vets_gpus, KEY_OPTIONAL);
    map_texts(map, "hosts", &survey->hosts, KEY_OPTIONAL);
    map_texts(map, "variables", &survey->variables, KEY_OPTIONAL);
    map_texts(map, "transports", &survey->transports, KEY_OPTIONAL);
    map_texts(map, "warnings", &survey->warnings, KEY_OPTIONAL);
    if (map_has(map, "origin", true))
        map_choice(map, "origin", &survey->origin, origin_names);
    map_amount(map, "seconds", &survey->seconds, 4, KEY_OPTIONAL);
    map_amount(map, "budget_s", &survey->budget_s, ALL_DIGITS, KEY_UNLESS_EMPTY);
    map_object(map, "recipe", recipe_map, &survey->recipe);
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
