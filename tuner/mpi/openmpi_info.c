#include "tuner/mpi/openmpi_info.h"

#include "common/hash.h"
#include "common/openmpi_names.h"

#include <fnmatch.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

/* Each shape has an environment of its own, and so a listing of its own. */
enum { MOST_KEPT = 32 };

/* A line "mca:FRAMEWORK:COMPONENT:param:PARAMETER:FIELD:TEXT". The parts point into `listing`. */
struct fact {
    const char *framework, *component, *parameter, *field, *text;
};

struct openmpi_info {
    uint64_t key;
    char *listing;
    ARRAY_OF(struct fact) facts;
};

static void line_parse(char *line, struct openmpi_info *info)
{
    struct fact fact = { .parameter = "", .field = "", .text = "" };

    if (!same_text(strsep(&line, ":"), "mca"))
        return;
    fact.framework = strsep(&line, ":");
    fact.component = strsep(&line, ":");
    const char *kind = strsep(&line, ":");
    if (same_text(kind, "param")) {
        fact.parameter = strsep(&line, ":");
        fact.field = strsep(&line, ":");
        fact.text = line;
    }
    if (line && !same_text(fact.field, "help"))
        *ARRAY_APPEND(info->facts) = fact;
}

static bool is_of_release(const char *listing, const char *version_text)
{
    const char *number = version_text + strcspn(version_text, "0123456789");
    char *line = xformat("ompi:version:full:%.*s\n", (int)strcspn(number, ", \r\n"), number);
    const bool is = listing && strstr(listing, line);

    free(line);
    return is;
}

const struct openmpi_info *openmpi_info_get(const struct mpi_library *library)
{
    static struct openmpi_info kept[MOST_KEPT];
    static size_t made;
    char *environment = strlist_join(library->environment, "\n"),
         *identity =
             xformat("%s\n%s\n%s", library->version_text, library->file ? library->file : "", environment);
    const uint64_t key = hash_text(identity);

    free(identity);
    free(environment);
    for (size_t i = 0; i < made && i < MOST_KEPT; i++)
        if (kept[i].key == key)
            return &kept[i];
    struct openmpi_info *info = &kept[made++ % MOST_KEPT];
    free(info->listing);
    free(info->facts.items);
    *info = (struct openmpi_info){ .key = key };
    info->listing = library->ask(library, (const char *const[]){ "ompi_info", "--all", "--parsable", NULL });
    for (char *rest = is_of_release(info->listing, library->version_text) ? info->listing : NULL; rest;)
        line_parse(strsep(&rest, "\n"), info);
    return info;
}

const char *openmpi_info_field(const struct openmpi_info *info, const char *parameter, const char *field)
{
    ARRAY_FOREACH (const struct fact, fact, info->facts)
        if (!strcmp(fact->parameter, parameter) && !strcmp(fact->field, field))
            return fact->text;
    return NULL;
}

const char *openmpi_info_value(const struct openmpi_info *info, const struct recipe *recipe,
                               const char *parameter)
{
    char *name = xformat(OPENMPI_PREFIX "%s", parameter);
    const struct recipe_variable *set = recipe ? recipe_find(recipe, name) : NULL;

    free(name);
    return set ? set->value : openmpi_info_field(info, parameter, "value");
}

long openmpi_info_number(const struct openmpi_info *info, const struct recipe *recipe, const char *parameter,
                         long fallback)
{
    const char *value = openmpi_info_value(info, recipe, parameter);

    return value ? (int)strtol(value, NULL, 0) : fallback;
}

const char *openmpi_info_choice(const struct openmpi_info *info, const char *parameter, const char *value,
                                int *number)
{
    char *end;
    const long given = strtol(value, &end, 0);

    ARRAY_FOREACH (const struct fact, fact, info->facts) {
        char *name;

        if (strcmp(fact->parameter, parameter) != 0 || strcmp(fact->field, "enumerator") != 0 ||
            !starts_with(fact->text, "value:"))
            continue;
        *number = (int)strtol(fact->text + strlen("value:"), &name, 0);
        if (*name == ':' && (*value && !*end ? given == *number : !strcasecmp(name + 1, value)))
            return name + 1;
    }
    return NULL;
}

bool openmpi_info_has_component(const struct openmpi_info *info, const char *framework, const char *component)
{
    ARRAY_FOREACH (const struct fact, fact, info->facts)
        if (!strcmp(fact->framework, framework) && strcmp(fact->component, "base") != 0 &&
            (!component || !strcmp(fact->component, component)))
            return true;
    return false;
}

void openmpi_info_match(const struct openmpi_info *info, const char *pattern, struct strlist *parameters)
{
    ARRAY_FOREACH (const struct fact, fact, info->facts)
        if (!strcmp(fact->field, "value") && !fnmatch(pattern, fact->parameter, 0))
            strlist_add(parameters, fact->parameter);
}

bool openmpi_is_on(const char *value)
{
    static const char *const words[] = { "true", "t", "enabled", "yes", "y", NULL };

    return value && (is_one_of(value, words) || strtol(value, NULL, 10));
}
