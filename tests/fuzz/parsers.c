#include "tests/fuzz/targets.h"

#include "common/file.h"
#include "tuner/analysis/completion.h"
#include "tuner/analysis/profile_demand.h"
#include "tuner/batch/allocation.h"
#include "tuner/cli/command.h"
#include "tuner/format/fold.h"
#include "tuner/format/typed.h"
#include "tuner/judge/rules.h"
#include "tuner/launch/bench_output.h"
#include "tuner/launch/metric.h"
#include "tuner/model/placement.h"
#include "tuner/mpi/family.h"
#include "tuner/mpi/mpich_tree.h"
#include "tuner/mpi/openmpi_rules.h"
#include "tuner/mpi/ucx_log.h"
#include "tuner/os/error_line.h"
#include "tuner/plan/continuation.h"
#include "tuner/render/profile/profile.h"
#include "tuner/store/journal.h"
#include "tuner/tools/check/diagnosis.h"
#include "tuner/tools/profile/profiler.h"
#include "tuner/tools/stacks/stacks.h"
#include "tuner/topology/transports.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

extern const struct command compare_command, efficiency_command, export_command, import_command,
    profile_command, recommend_command, report_command, scale_command, table_command;

/* The input itself holds "nan" or "inf", which the output may then repeat. */
static bool input_spells_no_number;

void require(bool holds, const char *promise, const char *output)
{
    if (holds)
        return;
    dprintf(2, "%.20000s\nBroken promise: %s\n", output, promise);
    abort();
}

void file_write(const char *path, const void *data, size_t size)
{
    FILE *out = checked(fopen(path, "we"));

    fwrite(data, 1, size, out);
    require(!fclose(out), "there is room for the input", path);
}

void parts_write(const char *text, const char *const *paths)
{
    for (; text && *paths; paths++) {
        const size_t length = strcspn(text, "\f");

        file_write(*paths, text, length);
        text = text[length] ? text + length + 1 : NULL;
    }
}

bool read_under(char **entries, text_reader *read, const char *text)
{
    char **own = environ;

    environ = entries;
    const bool found = read(text);
    environ = own;
    return found;
}

static bool holds_word(const char *text, const char *word)
{
    for (const char *at = text; (at = strstr(at, word)); at++)
        if ((at == text || strchr(" \n\",|=>(-", at[-1])) && strchr(" \n\",|<)%x", at[strlen(word)]))
            return true;
    return false;
}

static void output_check(const char *output, bool is_json, bool is_for_terminal)
{
    struct error err;
    cJSON *json = is_json && *output ? json_parse(output, &err) : NULL;

    require(json || !is_json || !*output, "JSON is valid", output);
    require(!is_for_terminal || !strchr(output, '\033'), "no text steers the terminal", output);
    require(input_spells_no_number || !(holds_word(output, "nan") || holds_word(output, "inf")),
            "every figure is a number", output);
    cJSON_Delete(json);
}

/* Runs a command as main() does. Returns whether it did its work. */
static bool run(const struct command *command, const char *arguments)
{
    struct strlist argv = { 0 }, operands = { 0 };
    struct text output, messages;
    struct error err = { 0 };
    FILE *real_out = stdout, *real_err = stderr;
    void *config = xcalloc(1, command->config_size);

    strlist_add(&argv, command->spec.name);
    strlist_split(&argv, arguments, " ");
    require(options_parse(&command->spec, (int)argv.count, argv.items, config, &operands, &err) ==
                OPTIONS_READ,
            "the command has these options", err.text);
    stdout = text_open(&output);
    stderr = text_open(&messages);
    const int status = command->run(config, &operands, &err);
    stdout = real_out;
    stderr = real_err;
    require(status >= 0 || (*err.text && err.exit_status != EXIT_DONE), "a failure says why", arguments);
    output_check(text_close(&output), strstr(arguments, "=json"),
                 !strstr(arguments, "--format") && command != &export_command && command != &report_command);
    free(output.data);
    free(text_close(&messages));
    free(config);
    strlist_clear(&operands);
    strlist_clear(&argv);
    return status >= 0;
}

static bool plan_read(const char *text)
{
    struct error err;
    struct plan *plan = plan_load("input", &err);

    if (!plan)
        return false;
    require(!plan_check_continues(plan, plan, &err), "a plan continues itself", text);
    const struct shapes shapes = plan_shapes(plan, plan->nodes.count ? plan->nodes.items[0] : 1, 1);
    ARRAY_FOREACH (const struct shape, shape, shapes)
        require(shape_ranks(shape) > 0 && shape_ranks(shape) <= MOST_RANKS, "a shape is within limits", text);
    free(shapes.items);
    plan_destroy(plan);
    return true;
}

/* What `status` and a resumed sweep derive. Those commands themselves would ask Slurm. */
static void progress_derive(const struct results *results)
{
    struct error err;
    struct plan *plan = checked(plan_parse("{}", &err));
    struct algorithm_choices choices = { 0 };

    for (size_t i = 1; i < results->algorithms.count; i++)
        *ARRAY_APPEND(choices) = (struct algorithm_choice){ "allreduce", results->algorithms.items[i],
                                                            true,        NO_UPPER_SIZE,
                                                            false,       0 };
    ARRAY_FOREACH (struct target *const, target, results->targets) {
        struct completion completion = completion_at(results, plan, (*target)->shape.nodes);
        struct candidate rules = { 0 };

        rules_derive(results, *target, DEFAULT_CANDIDATE, &choices, &rules);
        rules_widen(&rules);
        candidate_clear(&rules);
        completion_clear(&completion);
    }
    free(choices.items);
    plan_destroy(plan);
}

static bool journal_read(const char *text)
{
    static const struct {
        const struct command *command;
        const char *arguments;
    } readers[] = {
        { &recommend_command, "sweep" },
        { &recommend_command, "sweep --format=json" },
        { &recommend_command, "sweep --nodes=7" },
        { &recommend_command, "sweep --format=sbatch" },
        { &recommend_command, "sweep --format=tcl" },
        { &table_command, "sweep" },
        { &report_command, "sweep -o -" },
        { &export_command, "sweep" },
        { &compare_command, "older sweep" },
        { &compare_command, "sweep older --format=json" },
        { &scale_command, "sweep" },
    };
    struct error err;

    mkdir("sweep", 0700);
    mkdir("older", 0700);
    file_write("sweep/journal-001-local.jsonl", text, strlen(text));
    file_write("older/journal-001-local.jsonl", text, strlen(text) * 2 / 3);
    struct results *results = journals_load("sweep", &err);
    if (!results)
        return false;
    progress_derive(results);
    results_destroy(results);
    for (size_t i = 0; i < COUNT_OF(readers); i++)
        run(readers[i].command, readers[i].arguments);
    return true;
}

static bool import_try(const char *text, const char *arguments)
{
    directory_remove("imported");
    if (!run(&import_command, arguments))
        return false;
    require(run(&export_command, "imported"), "what was imported can be read", text);
    return run(&table_command, "imported");
}

static bool log_read(const char *text)
{
    return import_try(text, "input -o imported --nodes=1 --ranks-per-node=2");
}

static bool bench_records_read(const char *text)
{
    return import_try(text, "input -o imported");
}

static bool timings_read(const char *text)
{
    (void)text;
    return run(&scale_command, "input --predict=4096") && run(&scale_command, "input --weak --format=json");
}

static bool sacct_read(const char *text)
{
    (void)text;
    return run(&efficiency_command, "--from=input") && run(&efficiency_command, "--from=input --format=json");
}

static bool profile_read(const char *text)
{
    struct error err;
    struct profile *profile = profile_load("input", &err);
    struct text page;

    if (!profile)
        return false;
    struct demand demand = profile_demand(profile);
    require(demand.cells.count > 0 && isfinite(demand_total_weight(&demand)), "there is a cell to tune",
            text);
    demand_clear(&demand);
    profile_write_page(profile, NULL, text_open(&page));
    output_check(text_close(&page), false, false);
    free(page.data);
    profile_destroy(profile);
    return run(&profile_command, "input") && run(&profile_command, "input --format=json");
}

static char *place_join(const char *object, const char *address)
{
    return xformat("%s+%s", object, address);
}

/* What the ranks of a profiled launch leave, with a form feed between one rank's file and the next. */
static bool profile_ranks_read(const char *text)
{
    struct strlist parts = { 0 };
    struct error err;
    struct text json;

    directory_remove("ranks");
    mkdir("ranks", 0700);
    strlist_split(&parts, text, "\f");
    for (size_t rank = 0; rank < parts.count; rank++) {
        char *path = xformat(RANK_FILE_FORMAT, "ranks", (int)rank);

        file_write(path, parts.items[rank], strlen(parts.items[rank]));
        free(path);
    }
    char *count = xformat("%zu", parts.count);
    file_write("ranks/" STARTED_FILE, count, strlen(count));
    free(count);
    strlist_clear(&parts);
    struct profile *profile = profile_merge("ranks", place_join, &err);
    if (!profile)
        return false;
    profile->has_waiting = strstr(text, "waiting_ns");
    profile_write_json(profile, text_open(&json));
    const char *stored = text_close(&json);
    file_write("input", stored, strlen(stored));
    require(profile_read(stored), "a stored profile can be read", stored);
    free(json.data);
    profile_destroy(profile);
    return true;
}

static bool ucx_info_read(const char *text)
{
    struct transports transports = { 0 };
    struct strlist values = { 0 };

    transports_parse(text, &transports);
    transports_choices(&transports, 1, &values);
    transports_choices(&transports, 2, &values);
    transports_device_choices(&transports, &values);
    const bool found = transports_reach_other_nodes(&transports, "^rc,sm");
    strlist_clear(&values);
    transports_clear(&transports);
    return found;
}

/* The first line is a setting's value, and the rest is what the launch printed. */
static bool launch_log_read(const char *text)
{
    static char *const names[] = { "UCX_TLS", "UCX_NET_DEVICES", "UCX_RNDV_THRESH" };
    char *value = xstrndup(text, strcspn(text, "\n"));
    bool applied = false;

    for (size_t i = 0; i < COUNT_OF(names); i++) {
        char *evidence = NULL;

        applied |= ucx_log_judge(text, &(struct setting){ KNOB_VARIABLE, names[i], value, { 0, 0 } },
                                 &evidence) == STATUS_OK;
        require(evidence, "a judgement has evidence", text);
        free(evidence);
    }
    free(error_line(text));
    free(value);
    return applied;
}

static bool bench_output_feed(const char *text)
{
    struct results *results = results_create(NULL);
    struct bench_output output = { 0 };
    struct launch launch = { 0 };
    struct node node = { .host = "node1" };

    (void)text;
    bench_output_read("input", &(struct nodes){ &node, 1 }, results, &output, &launch);
    const bool found = launch.timings.count > 0;
    bench_output_clear(&output);
    launch_clear(&launch);
    results_destroy(results);
    return found;
}

static bool backtrace_read(const char *text)
{
    struct strlist frames = { 0 };

    backtrace_parse(text, &frames);
    const bool found = frames.count && frame_is_mpi_call(frames.items[0]);
    strlist_clear(&frames);
    return found;
}

static bool sizes_read(const char *text)
{
    struct sizes sizes = { 0 }, again = { 0 };
    struct error err;
    const bool found = !sizes_parse(text, &sizes, &err);
    char *written = found ? sizes_text(&sizes) : NULL;

    require(!found || (!sizes_parse(written, &again, &err) && again.count == sizes.count &&
                       !memcmp(again.items, sizes.items, sizes.count * sizeof *sizes.items)),
            "sizes are read back as they were written", text);
    free(written);
    sizes_clear(&sizes);
    sizes_clear(&again);
    return found;
}

/* Single values: sizes, durations, counts, placements, and an application's figure. */
static bool value_read(const char *text)
{
    struct error err;
    double seconds = 1, figure = 1;
    int count;
    char *distribution = distribution_normalise(text, &err), *binding = binding_normalise(text, &err);
    bool found = sizes_read(text) || distribution || binding;

    found |= !duration_parse(text, &seconds, &err);
    found |= !metric_read("time: (.*)", "input", &figure, &err);
    require(seconds > 0 && isfinite(seconds) && figure > 0 && isfinite(figure), "it is above zero", text);
    for (enum decimal_mark mark = DECIMAL_POINT; mark <= DECIMAL_UNKNOWN; mark++) {
        found |= !typed_count(text, mark, MOST_RANKS, &count, &err);
        found |= !typed_seconds(text, mark, 1, &seconds, &err);
    }
    free(distribution);
    free(binding);
    return found;
}

static bool hosts_read(const char *text)
{
    struct strlist hosts = { 0 };

    strlist_split(&hosts, text, "\n");
    char *folded = fold_hosts(&hosts);
    const bool found = strchr(folded, '[');
    free(folded);
    strlist_clear(&hosts);
    return found;
}

static bool platform_read(const char *text)
{
    struct allocation allocation = { 0 };
    struct error err;
    const bool found = !allocation_simulate("input", &allocation, &err);

    (void)text;
    allocation_clear(&allocation);
    return found;
}

static char *input_answer(const struct mpi_library *library, const char *const *words)
{
    (void)words;
    return xstrdup(library->file);
}

/* Listings are kept by the library's file, so the text stands for that too. It is also the launch's log. */
static bool ompi_info_read(const char *text)
{
    static char *const variables[][2] = { { "OMPI_MCA_coll_tuned_allreduce_algorithm", "4" },
                                          { "OMPI_MCA_coll_han_priority", "0" },
                                          { "OMPI_MCA_pml", "ucx" },
                                          { "FI_PROVIDER", "tcp" } };
    const struct strlist environment = { 0 };
    const struct mpi_library library = { .version_text = "Open MPI v5.0.1",
                                         .file = text,
                                         .environment = &environment,
                                         .ask = input_answer,
                                         .does_io = true,
                                         .assumes_commutative = true };
    const struct shape shape = { 2, 1, 1, 0, BUFFERS_HOST };
    const struct mpi_launch launch = { &library, &shape, &environment, .log = text };
    struct setting rule = { KNOB_ALGORITHM, "allreduce", "ring", { 64, 1024 } };
    struct strlist offered = { 0 };
    struct recipe recipe = { 0 };
    struct error err;
    const bool found =
        !openmpi_family.apply_rules(&library, &shape, &(struct candidate){ &rule, 1 }, &recipe, &err);

    ARRAY_FOREACH (const struct recipe_variable, variable, recipe.variables)
        require(!variable->names_file || !openmpi_rules_check(variable->file_text, &err),
                "Open MPI would take the rules", text);
    openmpi_family.offer(&library, &shape, &offered);
    for (size_t i = 0; i < COUNT_OF(variables); i++) {
        struct setting setting = { KNOB_VARIABLE, variables[i][0], variables[i][1], { 0, 0 } };
        char *evidence = NULL;

        openmpi_family.complete(&library, &(struct candidate){ &setting, 1 }, &recipe);
        openmpi_family.judge(&launch, &setting, &evidence);
        free(evidence);
    }
    strlist_clear(&offered);
    recipe_clear(&recipe);
    return found;
}

/* The text as a site's selection file, with a rule added. The caller frees it. NULL if it is refused. */
static char *tree_with_rule(const char *text, struct mpich_fence fence)
{
    const struct mpich_collective *allreduce = mpich_collective_find("allreduce");
    const struct mpich_branch branch = { { 64, 1024 }, NEEDS_COMMUTATIVE, NULL };
    struct error err;
    cJSON *tree = json_parse(text, &err);
    char *written = NULL;

    if (tree && !mpich_tree_check(tree, allreduce, &err) && mpich_tree_entry(tree, allreduce)) {
        mpich_tree_add(tree, allreduce, fence, &branch, 1);
        written = mpich_tree_text(tree);
    }
    cJSON_Delete(tree);
    return written;
}

/* It is merged as a sweep's stored file too, before and after those that it gave. */
static bool mpich_tree_read(const char *text)
{
    struct shaped_file files[] = {
        { { 1, 2, 1, 0, BUFFERS_HOST }, xstrdup(text) },
        { { 2, 4, 1, 0, BUFFERS_HOST }, tree_with_rule(text, (struct mpich_fence){ 8, 4 }) },
        { { 1, 8, 1, 0, BUFFERS_HOST }, tree_with_rule(text, (struct mpich_fence){ 8, 8 }) },
        { { 2, 8, 1, 0, BUFFERS_HOST }, xstrdup(text) },
    };
    struct error err;
    const bool found = files[1].text != NULL;

    for (size_t i = 0; i < COUNT_OF(files); i++)
        files[i].text = files[i].text ? files[i].text : xstrdup(text);
    free(mpich_trees_merge(&(struct shaped_files){ files, COUNT_OF(files) }, &err));
    for (size_t i = 0; i < COUNT_OF(files); i++)
        free(files[i].text);
    return found;
}

/* Form feeds part the text into these files. It is judged and printed as `check` does.
 * Returns whether the phrase is printed. */
static bool probe_tells(const char *text, const char *phrase)
{
    static const char *const paths[] = { "probe/host-a", "probe/host-b", "probe/log-a", "probe/log-b",
                                         "probe/job-1",  "probe/job-2",  NULL };
    struct launch_line line = { .launcher = &srun_launcher, .toolchain.launcher = &hydra_launcher };
    struct probe probe = { 0 };
    struct diagnosis diagnosis;
    struct text output;
    struct error err;

    directory_remove("probe");
    mkdir("probe", 0700);
    parts_write(text, paths);
    bool found = !probe_read("probe", &probe, &err) && probe.hosts.count;
    if (found) {
        /* Neither leads to a tool that could be run. */
        strlist_add(&line.toolchain.environment, "PATH=probe");
        while (json_get(probe.job, "library_file"))
            cJSON_DeleteItemFromObjectCaseSensitive(probe.job, "library_file");
        diagnosis_make(&probe, &line, &diagnosis);
        diagnosis_write_text(&diagnosis, false, text_open(&output));
        free(text_close(&output));
        diagnosis_write_json(&diagnosis, text_open(&output));
        output_check(text_close(&output), true, false);
        found = strstr(output.data, phrase);
        free(output.data);
        diagnosis_clear(&diagnosis);
    }
    launch_line_clear(&line);
    probe_clear(&probe);
    return found;
}

static bool probe_files_read(const char *text)
{
    return probe_tells(text, "ranks");
}

/* Under a launch of Open MPI. */
static bool home_params_read(const char *text)
{
    static const char launch[] =
        "{\"host\":\"a\",\"allowed\":\"0\",\"cores\":[\"0\"],\"numa_domains\":[\"0\"],\"sockets\":[\"0\"]}\f"
        "{\"host\":\"b\",\"allowed\":\"0\",\"cores\":[\"0\"],\"numa_domains\":[\"0\"],\"sockets\":[\"0\"]}"
        "\f\f\f"
        "{\"library\":\"Open MPI v4.1.4\",\"ranks\":2,\"controls\":[\"pml\",\"btl_vader_eager_limit\"]}\n"
        "{\"rank\":0,\"host\":\"a\",\"cpus\":\"0\"}\n{\"rank\":1,\"host\":\"b\",\"cpus\":\"0\"}\n";

    mkdir(".openmpi", 0700);
    file_write(".openmpi/mca-params.conf", text, strlen(text));
    return probe_tells(launch, "mca-params.conf");
}

static bool mca_params_read(const char *text)
{
    return read_under((char *[]){ "HOME=.", NULL }, home_params_read, text);
}

static bool openmpi_rules_read(const char *text)
{
    struct error err;

    return !openmpi_rules_check(text, &err);
}

const struct parser parsers[] = {
    { "plan", plan_read },
    { "journal", journal_read },
    { "log", log_read },
    { "timings", timings_read },
    { "sacct", sacct_read },
    { "profile", profile_read },
    { "profile_ranks", profile_ranks_read },
    { "ucx_info", ucx_info_read },
    { "launch_log", launch_log_read },
    { "bench_output", bench_output_feed },
    { "backtrace", backtrace_read },
    { "value", value_read },
    { "hosts", hosts_read },
    { "platform", platform_read },
    { "ompi_info", ompi_info_read },
    { "mpich_tree", mpich_tree_read },
    { "probe", probe_files_read },
    { "openmpi_rules", openmpi_rules_read },
    { "seff", sacct_read },
    { "sacct_columns", sacct_read },
    { "bench_records", bench_records_read },
    { "mca_params", mca_params_read },
    { "slurm", slurm_answers_read },
    { "pbs", pbs_answers_read },
    { "lsf", lsf_answers_read },
    { "sge", sge_answers_read },
    { "flux", flux_answers_read },
    { "job_log", job_log_read },
    { "script", script_read },
    { "script_header", script_header_read },
    { "private_text", private_text_read },
    { "library_log", library_log_read },
    { "pairs", pairs_read },
    { "rank_order", rank_order_read },
    { "progress", progress_read },
    { "plan_options", plan_options_read },
    { "recording", recording_files_read },
    { "bench_options", bench_options_read },
    { "kernel_files", kernel_files_read },
    { "listings", listings_read },
    { "rank_environment", rank_environment_read },
    { 0 },
};

bool parser_feed(const struct parser *parser, const void *data, size_t size)
{
    char *text = xstrndup(data, size);

    input_spells_no_number = strcasestr(text, "nan") || strcasestr(text, "inf");
    file_write("input", data, size);
    const bool found = parser->read(text);
    free(text);
    return found;
}
