#include "benchmarks/ops/catalog.h"

#include "benchmarks/cell/bench.h"

#include <stdarg.h>
#include <stdio.h>
#include <strings.h>

#define DECLARATION(name, in_default_set) extern const struct bench bench_##name;
#define ADDRESS(name, in_default_set) &bench_##name,
#define NAME(name, in_default_set) #name,
#define IN_DEFAULT_SET(name, in_default_set) in_default_set,

BENCHMARK_CATALOG(DECLARATION)

const struct bench *const all_benches[] = { BENCHMARK_CATALOG(ADDRESS) NULL };
const char *const bench_names[] = { BENCHMARK_CATALOG(NAME) NULL };
static const bool default_set[] = { BENCHMARK_CATALOG(IN_DEFAULT_SET) false };

const struct bench *bench_find(const char *name)
{
    size_t i = 0;

    while (all_benches[i] && strcasecmp(bench_names[i], name) != 0)
        i++;
    return all_benches[i];
}

bool bench_is_in_default_set(const struct bench *bench)
{
    for (size_t i = 0; all_benches[i]; i++)
        if (all_benches[i] == bench)
            return default_set[i];
    return false;
}

void label_add(struct cell *cell, const char *name, const char *format, ...)
{
    struct label *label = cell->labels;
    va_list args;

    while (label->name)
        label++;
    label->name = name;
    va_start(args, format);
    vsnprintf(label->value, sizeof label->value, format, args);
    va_end(args);
}
