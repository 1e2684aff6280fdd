#include "benchmarks/harness/warnings.h"

#include <fnmatch.h>
#include <stdlib.h>
#include <string.h>

static bool has_benchmark_like(const struct config *config, const char *pattern)
{
    for (size_t i = 0; i < config->benchmarks.count; i++)
        if (!fnmatch(pattern, config->benchmarks.items[i], 0))
            return true;
    return false;
}

static void bench_options_warn(const struct config *config, FILE *out)
{
    const struct bench_options *given = &config->bench_options;
    const struct {
        bool is_given;
        const char *option, *readers;
    } uses[] = { { given->io_directory != NULL, "--io-dir", "file_*" },
                 { given->syncs_writes, "--io-sync", "file_write*" },
                 { given->threads > 0, "--threads", "threaded_latency" },
                 { given->pattern_path != NULL, "--pattern", "replay" } };

    for (size_t i = 0; i < COUNT_OF(uses); i++)
        if (uses[i].is_given && !has_benchmark_like(config, uses[i].readers))
            fprintf(out, PROGRAM ": warning: %s has no effect on these benchmarks; it is for %s\n",
                    uses[i].option, uses[i].readers);
}

static bool sizes_hold(const struct sizes *sizes, size_t bytes)
{
    ARRAY_FOREACH (const size_t, size, *sizes)
        if (*size == bytes)
            return true;
    return false;
}

static void named_cells_warn(const struct config *config, FILE *out)
{
    ARRAY_FOREACH (const struct named_cell, cell, config->only) {
        const bool has_size = cell->bench->has_no_size
                                  ? !cell->bytes
                                  : sizes_hold(&config->sizes, cell->bytes) ||
                                        sizes_hold(&config->rewritten_sizes, cell->bytes);

        if (!has_size || !strlist_contains(&config->benchmarks, cell->bench->name))
            fprintf(out, PROGRAM ": warning: --only %s:%zu has no effect, since %s\n", cell->bench->name,
                    cell->bytes,
                    has_size                   ? "that is not among the benchmarks"
                    : cell->bench->has_no_size ? "its only size is 0"
                                               : "that is not among the --sizes");
    }
}

static void idle_options_warn(const struct config *config, FILE *out)
{
    unsigned honours = 0;

    for (size_t i = 0; i < config->benchmarks.count; i++)
        honours |= bench_find(config->benchmarks.items[i])->honours;

    const struct method idle = method_honoured(config->method, ~honours);
    const struct method_parameters parameters = method_parameters(&idle);
    for (size_t i = 0; i < parameters.count; i++)
        fprintf(out, PROGRAM ": warning: %s has no effect on these benchmarks\n", parameters.items[i].option);
    /* A sweep gives each launch all of these, whichever part of the work it does. */
    if (!config->is_quiet) {
        bench_options_warn(config, out);
        named_cells_warn(config, out);
    }
}

void warnings_print(const struct session *session, FILE *out)
{
    const struct config *config = session->config;

    if (!config->is_survey)
        idle_options_warn(config, out);
    if (session->world.is_crowded)
        fputs(PROGRAM
              ": warning: a node has more ranks than CPUs for them, so the times are the scheduler's\n",
              out);
    if (config->benchmarks.count > 1 && strlist_contains(&config->benchmarks, "threaded_latency"))
        fputs(PROGRAM
              ": warning: threaded_latency puts every benchmark of this run under MPI_THREAD_MULTIPLE\n",
              out);
    if (config->algorithms.count && !session->switcher)
        fputs(PROGRAM ": warning: no algorithms can be chosen in this MPI library; measuring its default\n",
              out);
    for (size_t i = 0; i < config->algorithms.count && !config->is_survey; i++) {
        const char *request = config->algorithms.items[i];
        char *collective = xstrndup(request, strcspn(request, ":"));
        const struct bench *bench = bench_find(collective);

        if (bench && !strlist_contains(&config->benchmarks, bench->name))
            fprintf(out, PROGRAM ": warning: %s has no effect, since %s is not among the benchmarks\n",
                    request, bench->name);
        free(collective);
    }
}
