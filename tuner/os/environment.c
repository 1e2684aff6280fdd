#include "tuner/os/environment.h"

#include <ctype.h>
#include <string.h>
#include <unistd.h>

void environment_inherit(struct strlist *environment)
{
    for (char **entry = environ; *entry; entry++)
        strlist_add(environment, *entry);
}

static bool entry_sets(const char *entry, const char *name)
{
    return starts_with(entry, name) && entry[strlen(name)] == '=';
}

const char *environment_get(const struct strlist *environment, const char *name)
{
    for (size_t i = 0; i < environment->count; i++)
        if (entry_sets(environment->items[i], name))
            return environment->items[i] + strlen(name) + 1;
    return NULL;
}

void environment_set(struct strlist *environment, const char *name, const char *value)
{
    const size_t earlier = environment->count;

    if (value) /* first, since `value` may point into the entry that it replaces */
        strlist_addf(environment, "%s=%s", name, value);
    for (size_t i = earlier; i--;)
        if (entry_sets(environment->items[i], name))
            strlist_remove(environment, i);
}

void environment_drop(struct strlist *environment, const char *const *prefixes)
{
    for (; *prefixes; prefixes++)
        for (size_t i = environment->count; i--;)
            if (starts_with(environment->items[i], *prefixes))
                strlist_remove(environment, i);
}

bool environment_name_is_valid(const char *name)
{
    const char *end = name;

    while (isalnum((unsigned char)*end) || *end == '_')
        end++;
    return end > name && !*end && !isdigit((unsigned char)*name);
}
