#include "benchmarks/algorithms/switcher.h"

#include "common/memory.h"

#include <stdlib.h>
#include <string.h>

const struct switcher *switcher_find(void)
{
    static const struct switcher *const switchers[] = { &switcher_mpich, &switcher_mvapich,
                                                        &switcher_openmpi };
    char library[MPI_MAX_LIBRARY_VERSION_STRING] = "";
    int length;

    MPI_Get_library_version(library, &length);
    for (size_t i = 0; i < COUNT_OF(switchers); i++)
        if (starts_with(library, switchers[i]->version_prefix))
            return switchers[i];
    return NULL;
}

char *switcher_control_name(const struct switcher *switcher, const char *variable)
{
    for (size_t i = 0; switcher && i < COUNT_OF(switcher->variable_prefixes); i++) {
        const char *prefix = switcher->variable_prefixes[i];

        if (prefix && starts_with(variable, prefix))
            return xformat("%s%s", switcher->control_prefix, variable + strlen(prefix));
    }
    return xstrdup(variable);
}

struct algorithms switcher_list(const struct switcher *switcher, const struct bench *bench)
{
    if (!switcher || bench->kind != BENCH_COLLECTIVE)
        return (struct algorithms){ 0 };
    return switcher->list(bench->name);
}

struct strlist switcher_names(const struct switcher *switcher, const struct bench *bench)
{
    struct algorithms algorithms = switcher_list(switcher, bench);
    struct strlist names = { 0 };

    ARRAY_FOREACH (const struct algorithm, algorithm, algorithms)
        strlist_add(&names, algorithm->name);
    free(algorithms.items);
    return names;
}
