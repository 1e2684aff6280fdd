#include "tuner/tools/profile/srun_export.h"

#include "common/memory.h"
#include "tuner/os/process.h"

#include <fnmatch.h>
#include <stdlib.h>
#include <string.h>

#define OPTION "--export"

/* The entry of either list that decides; `list` is the part of it that names the variables. */
struct source {
    char **entry;
    const char *list;
};

static bool is_program(const char *word, const struct strlist *environment)
{
    char *path = *word == '-' ? NULL : program_find(word, environment);
    const bool is_one = path != NULL;

    free(path);
    return is_one;
}

/* All zeroes if every variable is passed on. */
static struct source limit_find(const struct strlist *argv, const struct strlist *environment)
{
    static const char *const variables[] = { "SLURM_EXPORT_ENV=", "SRUN_EXPORT_ENV=" };
    struct source source = { 0 };

    if (!same_text(basename(argv->items[0]), "srun"))
        return source;
    for (size_t k = 0; k < COUNT_OF(variables); k++)
        for (size_t i = 0; i < environment->count; i++)
            if (starts_with(environment->items[i], variables[k]))
                source =
                    (struct source){ environment->items + i, environment->items[i] + strlen(variables[k]) };
    for (char **word = argv->items + 1; *word && !is_program(*word, environment); word++)
        if (starts_with(*word, OPTION "="))
            source = (struct source){ word, *word + strlen(OPTION "=") };
        else if (same_text(word[-1], OPTION))
            source = (struct source){ word, *word };
    return source.list && fnmatch("?(*,)ALL?(,*)", source.list, FNM_EXTMATCH | FNM_CASEFOLD)
               ? source
               : (struct source){ 0 };
}

bool srun_exports_all(const struct strlist *argv, const struct strlist *environment)
{
    return !limit_find(argv, environment).entry;
}

void srun_export_add(const char *name, struct strlist *argv, struct strlist *environment)
{
    const struct source source = limit_find(argv, environment);

    if (!source.entry)
        return;
    char *was = *source.entry;
    const bool is_none = !fnmatch("?(NONE|NIL)", source.list, FNM_EXTMATCH | FNM_CASEFOLD);

    *source.entry =
        is_none ? xformat("%.*s%s", (int)(source.list - was), was, name) : xformat("%s,%s", was, name);
    free(was);
}
