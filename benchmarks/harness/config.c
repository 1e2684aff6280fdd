#include "benchmarks/harness/config.h"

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

/* OSU's [MIN:]MAX, where either end may be left to its default. */
static int option_osu_sizes(const struct option_spec *spec, const char *text, void *field, struct error *err)
{
    const char *colon = strchr(text, ':');
    char *range = xformat("%s%s%s",
                          !colon          ? "1:"
                          : colon == text ? "1"
                                          : "",
                          text, colon && !colon[1] ? "4M" : "");
    const int rc = option_sizes(spec, range, field, err);

    free(range);
    return rc;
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

#define OPTION(long_name, value, parser, member, text)                                                       \
    .name = long_name, .value_name = value, .parse = parser, .offset = offsetof(struct config, member),      \
    .help = text

static const char *const format_names[] = { "text", "csv", "json", NULL };

static const struct foreign_option osu_options[] = {
    { "--iterations", 'i',
      "each size is timed for a while, not a count; give more with --cell-time, such as 100ms" },
    { "--warmup", 'x', "warming up is automatic, and grows with --cell-time" },
    { "--full", 'f', "here it is --statistics" },
    { "--tail-lat", 'z', "here it is --statistics" },
    { "--validation", 'c', "every result is validated anyway" },
    { "--mem-limit", 'M', "here it is --memory-limit" },
    { "--type", 'T', "here it is --datatype" },
    { 0 },
};

static const struct option_spec options[] = {
    { OPTION("sizes", "LIST", option_sizes, sizes, "message sizes and doubling ranges"), .fallback = "8:1M" },
    { OPTION("message-size", "RANGE", option_osu_sizes, sizes, "the same as in OSU: [MIN:]MAX"),
      .letter = 'm' },
    { OPTION("output", "FILE", option_text, output_path,
             "write JSON Lines or CSV to this file, or with - to standard output"),
      .letter = 'o' },
    { OPTION("format", "FORMAT", option_choice, format, "of that file, or else of standard output"),
      .choices = format_names, .fallback = "text" },
    { OPTION("algorithms", "LIST", option_list, algorithms,
             "beside the default, measure: all, COLLECTIVE:all or COLLECTIVE:NAME") },
    { OPTION("cell-time", "TIME", option_duration, cell_time_s, "time for each size under each algorithm"),
      .fallback = "2ms" },
    { OPTION("rewritten-sizes", "LIST", option_sizes, rewritten_sizes,
             "more sizes, with new data in the send buffer for each sample") },
    { OPTION("buffers", "KIND", option_choice, buffers, "the memory that messages are in"),
      .choices = buffers_names, .fallback = "host" },
    { OPTION("cold", NULL, option_cold, method.is_cold,
             "flush the buffers from the caches before each sample") },
    { OPTION("datatype", "TYPE", option_choice, method.datatype, "of reductions"), .choices = datatype_names,
      .fallback = "double" },
    { OPTION("operation", "NAME", option_choice, method.operation, "of reductions"),
      .choices = operation_names, .fallback = "sum" },
    { OPTION("in-place", NULL, option_flag, method.is_in_place, "call collectives with MPI_IN_PLACE") },
    { OPTION("rotate-root", NULL, option_flag, method.rotates_root,
             "make the next rank the root for each sample") },
    { OPTION("uneven", NULL, option_flag, method.is_uneven, "give the v forms blocks of different sizes") },
    { OPTION("start", "HOW", option_choice, method.start, "how the ranks start a sample together"),
      .choices = start_names, .fallback = "barrier" },
    { OPTION("statistics", NULL, option_flag, wants_statistics,
             "print the minimum, mean, percentiles and average over ranks too") },
    { OPTION("raw-samples", NULL, option_flag, wants_samples, "write every sample to the output file") },
    { OPTION("seed", "N", option_whole, seed, "for the order of the algorithms and the test data"),
      .fallback = "1" },
    { OPTION("io-dir", "DIR", option_text, bench_options.io_directory,
             "where the file benchmarks keep their temporary file") },
    { OPTION("io-sync", NULL, option_flag, bench_options.syncs_writes,
             "time MPI_File_sync with each write") },
    { OPTION("threads", "N", option_threads, bench_options.threads,
             "on each rank of threaded_latency (2, if there are CPUs for them)") },
    { OPTION("pairing", "N", option_whole, bench_options.pairing_seed, "seed for the pairs of random_pairs"),
      .fallback = "1" },
    { OPTION("pattern", "FILE", option_text, bench_options.pattern_path,
             "who sends to whom in replay: lines of FROM TO FACTOR") },
    { OPTION("only", "LIST", option_cells, only,
             "of the benchmarks and sizes, measure just these: BENCHMARK:SIZE,...") },
    { OPTION("memory-limit", "SIZE", option_limit, memory_limit_bytes,
             "for each rank, in place of the limit that is found") },
    { OPTION("expect-ranks", "N", option_count, expected_ranks, "stop unless the job has this many ranks") },
    { OPTION("survey", NULL, option_flag, is_survey,
             "describe the job and list the algorithms; measure nothing") },
    { OPTION("conformance", NULL, option_flag, is_conformance,
             "check every collective in unusual calls; measure nothing") },
    { OPTION("thresholds", "LIST", option_call_patterns, conformance.thresholds,
             "with --conformance, call on both sides of these too: [COLLECTIVE]:SIZE,...") },
    { OPTION("except", "LIST", option_call_patterns, conformance.exceptions,
             "with --conformance, leave out calls such as reduce+in-place[:FROM_SIZE]") },
    { OPTION("from", "CALL", option_call_patterns, conformance.first_call,
             "with --conformance, begin at this call, as --progress named it") },
    { OPTION("variables", "LIST", option_list, variables,
             "environment variables to report on in the output file") },
    { OPTION("progress", "FILE", option_text, progress_path,
             "keep the name of what is running in this file") },
    { OPTION("log", "FILE", option_text, log_path, "append all that the ranks print to this file") },
    { OPTION("lockstep", "FILE", option_text, roster_path,
             "set by a sweep: take turns with the other jobs that this file lists") },
    { OPTION("seat", "N", option_whole, seat, "set by a sweep: this job's place in that file, from 0") },
    { OPTION("quiet", NULL, option_flag, is_quiet, "print no table"), .letter = 'q' },
    { OPTION("list", NULL, option_flag, wants_list, "list the benchmarks") },
    { OPTION("version", NULL, option_flag, wants_version, "print the version") },
    { 0 },
};

const struct command_spec bench_command = {
    .name = PROGRAM,
    .usage = "[BENCHMARK...] [OPTIONS]",
    .summary = "Times MPI operations and checks their results. Start it with your MPI launcher.",
    .example = "mpiexec -n 2 -bind-to core " PROGRAM " allreduce --sizes 8:64K --algorithms all",
    .options = options,
    .foreign = osu_options,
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
    if (config->format != FORMAT_TEXT && !config->output_path)
        config->output_path = "-";
    if (outcome == OPTIONS_READ && config->wants_samples &&
        (!config->output_path || config->format == FORMAT_CSV)) {
        fail_input(err, "--raw-samples needs --output FILE to write them to, as JSON");
        return OPTIONS_BAD;
    }
    if (outcome == OPTIONS_READ && config->buffers && (config->method.is_cold || config->is_conformance)) {
        fail_input(err, "%s is for host buffers only", config->method.is_cold ? "--cold" : "--conformance");
        return OPTIONS_BAD;
    }
    return outcome;
}
