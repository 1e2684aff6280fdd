/* The readers of mpituner-bench, with a small catalog in place of the one that calls MPI. */
/* NOLINTBEGIN(bugprone-suspicious-include): they are in no library */
#include "benchmarks/algorithms/mpich_names.c"
#include "benchmarks/conformance/choice.c"
#include "benchmarks/ranks/gpu_choice.c"
#include "benchmarks/ranks/headroom.c"
/* Last, since its static `options` would be shadowed. */
#include "benchmarks/harness/config.c"
/* NOLINTEND(bugprone-suspicious-include) */
#include "tests/fuzz/targets.h"

static const struct bench latency = { .name = "latency" };
const struct bench *const all_benches[] = { &latency, NULL };
const struct check all_checks[] = { { .collective = "reduce" }, { 0 } };
const char *const bench_names[] = { "latency", NULL }, *const datatype_names[] = { "double", NULL },
                  *const operation_names[] = { "sum", NULL }, *const start_names[] = { "barrier", NULL };

const struct bench *bench_find(const char *name)
{
    return same_text(name, latency.name) ? &latency : NULL;
}

bool bench_is_in_default_set(const struct bench *bench)
{
    return bench == &latency;
}

/* An argument on each line. */
bool bench_options_read(const char *text)
{
    struct strlist argv = { 0 };
    struct config config = { 0 };
    struct error err = { 0 };

    strlist_add(&argv, PROGRAM);
    strlist_split(&argv, text, "\n");
    const enum options_outcome outcome = config_parse((int)argv.count, argv.items, &config, &err);

    require(outcome != OPTIONS_BAD || *err.text, "a failure says why", text);
    strlist_clear(&config.benchmarks);
    strlist_clear(&config.algorithms);
    strlist_clear(&config.variables);
    sizes_clear(&config.sizes);
    sizes_clear(&config.rewritten_sizes);
    free(config.only.items);
    free(config.conformance.thresholds.items);
    free(config.conformance.exceptions.items);
    free(config.conformance.first_call.items);
    strlist_clear(&argv);
    return outcome == OPTIONS_READ;
}

bool mpich_names_read(const char *text)
{
    const struct algorithms algorithms = mpich_names_parse(text);

    free(algorithms.items);
    return algorithms.count;
}

bool bench_kernel_files_read(const char *text)
{
    const double headroom = headroom_of_node(".");

    require(headroom >= 0, "the free memory is a number", text);
    return gpu_is_near(".", "0000:01:00.0", &(struct cpus){ (int[]){ 2 }, 1 }) || isfinite(headroom);
}
