#include "benchmarks/algorithms/variants.h"

#include "benchmarks/ops/catalog.h"
#include "common/memory.h"

#include <stdlib.h>
#include <string.h>
#include <strings.h>

#define NAME(name, in_default_set) #name,

static const char *const tunable_names[] = { TUNABLE_CATALOG(NAME) NULL };

static bool request_matches(const char *request, const struct bench *bench, const char *algorithm)
{
    const size_t length = strlen(bench->name);

    if (strncasecmp(request, bench->name, length) != 0 || request[length] != ':')
        return !strcasecmp(request, "all");
    return !strcasecmp(request + length + 1, "all") || !strcasecmp(request + length + 1, algorithm);
}

static int name_check(const char *name, const struct bench *bench, const struct switcher *switcher,
                      struct error *err)
{
    struct strlist names = switcher_names(switcher, bench);
    bool is_known = !strcasecmp(name, "all");

    for (size_t i = 0; i < names.count; i++)
        is_known |= !strcasecmp(name, names.items[i]);
    if (!is_known && !names.count)
        fail_input(err, "no algorithm of %s can be chosen in this MPI library", bench->name);
    else if (!is_known) {
        fail_unknown(err, "algorithm", name, (const char *const *)names.items);
        fail_within(err, "%s", bench->name);
    }
    strlist_clear(&names);
    return is_known ? 0 : -1;
}

static int request_check(const char *request, const struct switcher *switcher, struct error *err)
{
    const char *colon = strchr(request, ':');
    int rc;

    if (!strcasecmp(request, "all"))
        return 0;
    if (!colon)
        return fail_input(err, "\"%.200s\" is none of all, COLLECTIVE:all and COLLECTIVE:NAME", request);
    char *collective = xstrndup(request, (size_t)(colon - request));
    const struct bench *bench = bench_find(collective);
    if (!bench)
        rc = fail_unknown(err, "collective", collective, tunable_names);
    else if (bench->kind == BENCH_GROUP)
        rc = fail_input(err, "the algorithm of %s cannot be chosen here; set the library's variables instead",
                        bench->name);
    else if (bench->kind != BENCH_COLLECTIVE)
        rc = fail_input(err, "%s is not a collective, so it has no algorithms", bench->name);
    else
        rc = name_check(colon + 1, bench, switcher, err);
    free(collective);
    return rc;
}

int variants_check_requests(const struct strlist *requests, const struct switcher *switcher,
                            struct error *err)
{
    for (size_t i = 0; i < requests->count; i++)
        if (request_check(requests->items[i], switcher, err))
            return fail_within(err, "--algorithms");
    return 0;
}

struct variants variants_choose(const struct strlist *requests, const struct switcher *switcher,
                                const struct bench *bench)
{
    struct algorithms algorithms = switcher_list(switcher, bench);
    struct variants variants = { 0 };

    (void)ARRAY_APPEND(variants);
    ARRAY_FOREACH (const struct algorithm, algorithm, algorithms) {
        bool is_wanted = false;

        for (size_t i = 0; i < requests->count; i++)
            is_wanted |= request_matches(requests->items[i], bench, algorithm->name);
        if (is_wanted)
            *ARRAY_APPEND(variants) = (struct variant){ .is_forced = true, .algorithm = *algorithm };
    }
    free(algorithms.items);
    return variants;
}

const char *variant_name(const struct variant *variant, const char *default_name)
{
    return variant->is_forced ? variant->algorithm.name : default_name;
}
