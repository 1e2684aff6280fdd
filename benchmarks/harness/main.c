#include "benchmarks/harness/probe.h"
#include "benchmarks/harness/session.h"
#include "common/version.h"

#include <stdlib.h>

static int information_print(const struct config *config, enum options_outcome outcome)
{
    if (outcome == OPTIONS_HELP)
        options_print_help(&bench_command, stdout);
    else if (config->wants_version)
        puts(PROGRAM " " MPITUNER_VERSION);
    else
        for (size_t i = 0; all_benches[i]; i++)
            printf("%-27s%s%s\n", all_benches[i]->name, all_benches[i]->summary,
                   bench_is_in_default_set(all_benches[i]) ? " (default)" : "");
    if (!fflush(stdout))
        return EXIT_DONE;
    perror(PROGRAM ": cannot write the output");
    return EXIT_COULD_NOT;
}

/* Bad usage starts MPI too, so that only one rank reports it. */
static int job_run(const struct config *config, enum options_outcome outcome, struct error *err)
{
    bool has_found_fault = false;
    int rank;

    if (config->algorithms.count && !IS_SIMULATED)
        switcher_prepare();
    struct sentry sentry = sentry_begin(&config->variables);
    const struct beginning beginning = beginning_make(&config->benchmarks);
    sentry_end(&sentry);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    const bool has_failed =
        outcome == OPTIONS_BAD || session_run(config, &sentry, &beginning, &has_found_fault, err);
    if (has_failed && !rank)
        fprintf(stderr, PROGRAM ": %s\n", err->text);
    MPI_Finalize();
    free(sentry.posts);
    if (has_failed)
        return (int)err->exit_status;
    return has_found_fault ? EXIT_FOUND_PROBLEM : EXIT_DONE;
}

int main(int argc, char **argv)
{
    if (argc == PROBE_ARGUMENT_COUNT && same_text(argv[PROBE_ARGUMENT_OPTION], PROBE_OPTION))
        return probe_run(argv);

    struct config config = { 0 };
    struct error err = { 0 };
    const enum options_outcome outcome = config_parse(argc, argv, &config, &err);
    const bool only_informs =
        outcome == OPTIONS_HELP || (outcome == OPTIONS_READ && (config.wants_list || config.wants_version));
    const int exit_status =
        only_informs ? information_print(&config, outcome) : job_run(&config, outcome, &err);

    config_clear(&config);
    return exit_status;
}
