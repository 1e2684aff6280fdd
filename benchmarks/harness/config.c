#include "benchmarks/harness/config.h"

#include "benchmarks/cell/bench.h"
#include "benchmarks/ranks/cache.h"

#include <stdlib.h>
#include <string.h>
#include <strings.h>

enum { MOST_THREADS = 1024 };

static int option_limit(const struct option_spec *spec, const char *text, void *field, struct error *err)
{
    if (option_bytes(spec, text, field, err))
        return -1;
    return *(size_t *)field ? 0 : fail_input(err, "the limit must be above 0");
}

static int option_cold(const struct option_spec *spec, const char *text, void *field, struct error *err)
{
    return CAN_EVICT ? option_flag(spec, text, field, err)
                     : fail_input(err, "needs an x86-64 or AArch64 processor");
}

static int option_threads(const struct option_spec *spec, const char *text, void *field, struct error *err)
{
    if (option_count(spec, text, field, err))
        return -1;
    return *(int *)field <= MOST_THREADS ? 0 : fail_input(err, "a rank may have at most %d", MOST_THREADS);
}

/* For a name of OSU or IMB, the nearest spelling is another benchmark altogether. */
static int benchmark_refuse(const char *name, struct error *err)
{
    static const char *const renamed[][2] = {
        { "bw", "bandwidth" },
        { "bibw", "bibandwidth" },
        { "mbw_mr", "message_rate" },
        { "multi_lat", "multi_latency" },
        { "latency_mt", "threaded_latency" },
        { "latency_persistent", "persistent_latency" },
        { "bw_persistent", "persistent_bandwidth" },
        { "bibw_persistent", "persistent_bibandwidth" },
        { "put_bw", "put_bandwidth" },
        { "get_bw", "get_bandwidth" },
        { "acc_latency", "accumulate_latency" },
        { "fop_latency", "fetch_and_op_latency" },
        { "cas_latency", "compare_and_swap_latency" },
        { "init", "startup" },
        { "PingPong", "latency" },
        { "Uniband", "message_rate" },
        { "Biband", "bibandwidth" },
    };
    const char *bare = name + (starts_with(name, "osu_") ? strlen("osu_") : 0);
    const struct bench *ours = bench_find(bare);

    for (size_t i = 0; i < COUNT_OF(renamed); i++)
        if (!strcasecmp(bare, renamed[i][0]))
            ours = bench_find(renamed[i][1]);
    if (ours)
        return fail_input(err, "unknown benchmark \"%s\"; its counterpart here is \"%s\"", name, ours->name);
    fail_unknown(err, "benchmark", name, bench_names);
    return fail_input(err, "%s, and --list shows them all", err->text);
}

static int named_cell_add(char *text, struct named_cells *cells, struct error *err)
{
    char *size = strchr(text, ':');
    size_t bytes;

    if (!size)
        return fail_input(err, "\"%.200s\" is not BENCHMARK:SIZE, such as allreduce:64K or barrier:0", text);
    *size++ = '\0';
    const struct bench *bench = bench_find(text);
    if (!bench)
        return benchmark_refuse(text, err);
    if (bytes_parse(size, &bytes, err))
        return -1;
    *ARRAY_APPEND(*cells) = (struct named_cell){ bench, bytes };
    return 0;
}

static int option_cells(const struct option_spec *spec, const char *text, void *field, struct error *err)
{
    struct strlist names = { 0 };
    int rc = option_list(spec, text, &names, err);

    for (size_t i = 0; i < names.count && !rc; i++)
        rc = named_cell_add(names.items[i], field, err);
    strlist_clear(&names);
    return rc;
}

#define FIELD(member) .offset = offsetof(struct config, member)

static const struct option_spec options[] = {
    { .name = "sizes",
      .value_name = "LIST",
      .parse = option_sizes,
      FIELD(sizes),
      .fallback = "8:1M",
      .help = "message sizes and doubling ranges" },
    { .name = "output",
      .letter = 'o',
      .value_name = "FILE",
      .parse = option_text,
      FIELD(output_path),
      .help = "write JSON Lines to this file" },
    { .name = "algorithms",
      .value_name = "LIST",
      .parse = option_list,
      FIELD(algorithms),
      .help = "beside the default, measure: all, COLLECTIVE:all or COLLECTIVE:NAME" },
    { .name = "cell-time",
      .value_name = "TIME",
      .parse = option_duration,
      FIELD(cell_time_s),
      .fallback = "2ms",
      .help = "time for each size under each algorithm" },
    { .name = "rewritten-sizes",
      .value_name = "LIST",
      .parse = option_sizes,
      FIELD(rewritten_sizes),
      .help = "more sizes, with new data in the send buffer for each sample" },
    { .name = "cold",
      .parse = option_cold,
      FIELD(method.is_cold),
      .help = "flush the buffers from the caches before each sample" },
    { .name = "datatype",
      .value_name = "TYPE",
      .parse = option_choice,
      FIELD(method.datatype),
      .choices = datatype_names,
      .fallback = "double",
      .help = "of reductions" },
    { .name = "operation",
      .value_name = "NAME",
      .parse = option_choice,
      FIELD(method.operation),
      .choices = operation_names,
      .fallback = "sum",
      .help = "of reductions" },
    { .name = "in-place",
      .parse = option_flag,
      FIELD(method.is_in_place),
      .help = "call collectives with MPI_IN_PLACE" },
    { .name = "rotate-root",
      .parse = option_flag,
      FIELD(method.rotates_root),
      .help = "make the next rank the root for each sample" },
    { .name = "uneven",
      .parse = option_flag,
      FIELD(method.is_uneven),
      .help = "give the v forms blocks of different sizes" },
    { .name = "start",
      .value_name = "HOW",
      .parse = option_choice,
      FIELD(method.start),
      .choices = start_names,
      .fallback = "barrier",
      .help = "how the ranks start a sample together" },
    { .name = "statistics",
      .parse = option_flag,
      FIELD(wants_statistics),
      .help = "print the minimum, mean, percentiles and average over ranks too" },
    { .name = "raw-samples",
      .parse = option_flag,
      FIELD(wants_samples),
      .help = "write every sample to the output file" },
    { .name = "seed",
      .value_name = "N",
      .parse = option_whole,
      FIELD(seed),
      .fallback = "1",
      .help = "for the order of the algorithms and the test data" },
    { .name = "io-dir",
      .value_name = "DIR",
      .parse = option_text,
      FIELD(bench_options.io_directory),
      .help = "where the file benchmarks keep their temporary file" },
    { .name = "io-sync",
      .parse = option_flag,
      FIELD(bench_options.syncs_writes),
      .help = "time MPI_File_sync with each write" },
    { .name = "threads",
      .value_name = "N",
      .parse = option_threads,
      FIELD(bench_options.threads),
      .help = "on each rank of threaded_latency (2, if there are CPUs for them)" },
    { .name = "pairing",
      .value_name = "N",
      .parse = option_whole,
      FIELD(bench_options.pairing_seed),
      .fallback = "1",
      .help = "seed for the pairs of random_pairs" },
    { .name = "pattern",
      .value_name = "FILE",
      .parse = option_text,
      FIELD(bench_options.pattern_path),
      .help = "who sends to whom in replay: lines of FROM TO FACTOR" },
    { .name = "only",
      .value_name = "LIST",
      .parse = option_cells,
      FIELD(only),
      .help = "of the benchmarks and sizes, measure just these: BENCHMARK:SIZE,..." },
    { .name = "memory-limit",
      .value_name = "SIZE",
      .parse = option_limit,
      FIELD(memory_limit_bytes),
      .help = "for each rank, in place of the limit that is found" },
    { .name = "expect-ranks",
      .value_name = "N",
      .parse = option_count,
      FIELD(expected_ranks),
      .help = "stop unless the job has this many ranks" },
    { .name = "survey",
      .parse = option_flag,
      FIELD(is_survey),
      .help = "describe the job and list the algorithms; measure nothing" },
    { .name = "conformance",
      .parse = option_flag,
      FIELD(is_conformance),
      .help = "check every collective in unusual calls; measure nothing" },
    { .name = "thresholds",
      .value_name = "LIST",
      .parse = option_call_patterns,
      FIELD(conformance.thresholds),
      .help = "with --conformance, call on both sides of these too: [COLLECTIVE]:SIZE,..." },
    { .name = "except",
      .value_name = "LIST",
      .parse = option_call_patterns,
      FIELD(conformance.exceptions),
      .help = "with --conformance, leave out calls such as reduce+in-place[:FROM_SIZE]" },
    { .name = "from",
      .value_name = "CALL",
      .parse = option_call_patterns,
      FIELD(conformance.first_call),
      .help = "with --conformance, begin at this call, as --progress named it" },
    { .name = "variables",
      .value_name = "LIST",
      .parse = option_list,
      FIELD(variables),
      .help = "environment variables to report on in the output file" },
    { .name = "progress",
      .value_name = "FILE",
      .parse = option_text,
      FIELD(progress_path),
      .help = "keep the name of what is running in this file" },
    { .name = "lockstep",
      .value_name = "FILE",
      .parse = option_text,
      FIELD(roster_path),
      .help = "take turns with the other jobs of this roster, which a sweep writes" },
    { .name = "seat",
      .value_name = "N",
      .parse = option_whole,
      FIELD(seat),
      .help = "this job's place in the roster, from 0" },
    { .name = "quiet", .letter = 'q', .parse = option_flag, FIELD(is_quiet), .help = "print no table" },
    { .name = "list", .parse = option_flag, FIELD(wants_list), .help = "list the benchmarks" },
    { .name = "version", .parse = option_flag, FIELD(wants_version), .help = "print the version" },
    { 0 },
};

const struct command_spec bench_command = {
    .name = PROGRAM,
    .usage = "[BENCHMARK...] [OPTIONS]",
    .summary = "Times MPI operations and checks their results. Start it with your MPI launcher.",
    .example = "mpiexec -n 2 -bind-to core " PROGRAM " allreduce --sizes 8:64K --algorithms all",
    .options = options,
};

static int benchmarks_choose(const struct strlist *names, struct strlist *chosen, struct error *err)
{
    for (size_t i = 0; i < names->count; i++) {
        const struct bench *bench = bench_find(names->items[i]);

        if (!bench)
            return benchmark_refuse(names->items[i], err);
        strlist_add_once(chosen, bench->name);
    }
    for (size_t i = 0; !names->count && all_benches[i]; i++)
        if (bench_is_in_default_set(all_benches[i]))
            strlist_add(chosen, all_benches[i]->name);
    return 0;
}

enum options_outcome config_parse(int argc, char **argv, struct config *config, struct error *err)
{
    struct strlist operands = { 0 };
    enum options_outcome outcome = options_parse(&bench_command, argc, argv, config, &operands, err);

    if (outcome == OPTIONS_READ && benchmarks_choose(&operands, &config->benchmarks, err))
        outcome = OPTIONS_BAD;
    strlist_clear(&operands);
    if (outcome == OPTIONS_READ && config->wants_samples && !config->output_path) {
        fail_input(err, "--raw-samples needs --output FILE to write them to");
        return OPTIONS_BAD;
    }
    return outcome;
}

void config_clear(struct config *config)
{
    strlist_clear(&config->benchmarks);
    strlist_clear(&config->algorithms);
    free(config->only.items);
    free(config->conformance.thresholds.items);
    free(config->conformance.exceptions.items);
    free(config->conformance.first_call.items);
    strlist_clear(&config->variables);
    sizes_clear(&config->sizes);
    sizes_clear(&config->rewritten_sizes);
}
