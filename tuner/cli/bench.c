#include "tuner/cli/command.h"
#include "tuner/launch/bench_cache.h"
#include "tuner/launch/bench_launch.h"
#include "tuner/launch/toolchain.h"
#include "tuner/os/foreground.h"
#include "tuner/os/process.h"
#include "tuner/plan/plan_options.h"
#include "tuner/render/shell.h"

#include <stdlib.h>

struct bench_config {
    struct library_entries libraries;
    bool wants_path;
};

static const struct option_spec options[] = {
    OPTION_VALUE(struct bench_config, libraries, "mpicc", "WRAPPER", option_mpi,
                 "the library to time, in place of the loaded one"),
    OPTION_VALUE(struct bench_config, libraries, "mpi", "PROGRAM", option_mpi,
                 "the same, also by its mpiexec or directory"),
    OPTION_VALUE(struct bench_config, libraries, "module", "MODULE", option_module,
                 "the same, by the modules to load, with commas between"),
    OPTION_FLAG(struct bench_config, wants_path, "path",
                "print where the library's benchmark is, and run nothing"),
    { 0 },
};

/* As in `check`, a loaded wrapper comes before the launcher's own, or a wrong launcher could never show. The
 * entry borrows from the other two. */
static struct library_entry library_choose(const struct bench_config *config, const struct strlist *line)
{
    if (config->libraries.count)
        return config->libraries.items[0];
    char *loaded = chosen_program_find("mpicc", NULL),
         *launcher = line->count ? program_find(line->items[0], NULL) : NULL;
    const struct launcher *named = launcher ? launcher_named(launcher) : NULL;
    const bool tells_library = !loaded && named && named != &srun_launcher;

    free(loaded);
    free(launcher);
    return (struct library_entry){ .mpiexec = tells_library ? line->items[0] : NULL };
}

/* Two ranks on this node, each on a core of its own if the launcher can bind them. */
static int usual_line_make(const struct toolchain *toolchain, struct recipe *recipe, struct error *err)
{
    struct node node = { 0 };
    struct launch_request request = { .version_text = toolchain->launcher_version,
                                      .shape = &(struct shape){ 1, 2, 1, 0, BUFFERS_HOST },
                                      .placement.binding =
                                          toolchain->launcher->bind_one_core ? BIND_CORE : BIND_DEFAULT,
                                      .node = &node };

    if (!toolchain->launcher_program)
        return fail_input(err,
                          "this library comes without mpiexec; end the command with a launch line, such as "
                          "-- srun -n 2 --cpu-bind=cores");
    strlist_add(&recipe->launch, toolchain->launcher_program);
    const bool failed =
        node_describe_local(&node, err) || launcher_describe(toolchain->launcher, &request, recipe, err);

    node_clear(&node);
    if (failed)
        return -1;
    char *shown = shell_launch(recipe);
    fprintf(stderr, "Starting it with %s\n", shown);
    free(shown);
    return 0;
}

/* Returns the launcher's exit status. Without a `line` it uses the usual one. */
static int bench_start(const struct toolchain *toolchain, const struct strlist *arguments,
                       const struct strlist *line, struct error *err)
{
    const bool needs_ranks =
        !strlist_contains(arguments, "--list") && !strlist_contains(arguments, "--version");
    struct strlist argv = { 0 }, environment = { 0 };
    struct recipe usual = { 0 };
    int status = needs_ranks && !line->count ? usual_line_make(toolchain, &usual, err) : 0;

    if (needs_ranks)
        strlist_add_all(&argv, line->count ? line : &usual.launch);
    strlist_add(&argv, toolchain->bench);
    strlist_add_all(&argv, arguments);
    bench_environment(&toolchain->environment, &usual, "", &environment);
    /* A module may have put it on PATH. */
    char *launcher = status ? NULL : program_find(argv.items[0], &environment);

    if (launcher) {
        free(argv.items[0]);
        argv.items[0] = launcher;
        status = foreground_run(&argv, &environment, err);
    } else if (!status)
        status = fail_input(err, "cannot find \"%.200s\"; after --, give the launch line as separate words",
                            argv.items[0]);
    recipe_clear(&usual);
    strlist_clear(&argv);
    strlist_clear(&environment);
    return status;
}

static int library_bench(const struct bench_config *config, const struct strlist *arguments,
                         const struct strlist *line, struct error *err)
{
    const struct library_entry entry = library_choose(config, line);
    struct toolchain toolchain = { 0 };
    char *cache = bench_cache_directory(), *scratch = cache ? bench_cache_scratch(cache) : NULL;
    int status = toolchain_find(&entry, &toolchain, err) ||
                         toolchain_provide_bench(&toolchain, scratch ? scratch : ".", err)
                     ? -1
                     : 0;
    char *kept = cache && toolchain.cache_entry ? bench_cache_find(cache, toolchain.cache_entry) : NULL;

    if (!status && !config->wants_path)
        status = bench_start(&toolchain, arguments, line, err);
    else if (!status && toolchain.cache_entry && !kept)
        status = fail(err, "there is no place to keep the benchmark; name a directory in " CACHE_VARIABLE);
    else if (!status)
        puts(kept ? kept : toolchain.bench);
    toolchain_clear(&toolchain);
    free(kept);
    free(scratch);
    free(cache);
    return status;
}

static int bench_run(const void *given, const struct strlist *operands, struct error *err)
{
    const struct bench_config *config = given;
    struct strlist arguments = { 0 }, line = { 0 };
    size_t split = 0;

    if (config->libraries.count > 1)
        return fail_input(err, "bench times one library; `mpituner compare` takes two");
    for (; split < operands->count && !same_text(operands->items[split], "--"); split++)
        strlist_add(&arguments, operands->items[split]);
    while (++split < operands->count)
        strlist_add(&line, operands->items[split]);
    process_catch_signals();
    const int status = library_bench(config, &arguments, &line, err);

    strlist_clear(&arguments);
    strlist_clear(&line);
    return status;
}

const struct command bench_command = {
    { .name = "mpituner bench",
      .usage = "[BENCHMARK...] [OPTIONS] [-- LAUNCH LINE]",
      .summary = "Time any MPI library. Other options, such as --sizes, -o, --format and --list, go to "
                 "mpituner-bench.",
      .example = "mpituner bench allreduce --sizes 8:64K -- srun -N2 -n8",
      .options = options },
    sizeof(struct bench_config),
    0,
    SIZE_MAX,
    .run = bench_run,
    .passes_on_options = true,
};
