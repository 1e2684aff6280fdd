#include "benchmarks/harness/probe.h"
#include "benchmarks/harness/session.h"
#include "common/version.h"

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

int main(int argc, char **argv)
{
    if (argc == PROBE_ARGUMENT_COUNT && same_text(argv[PROBE_ARGUMENT_OPTION], PROBE_OPTION))
        return probe_run(argv);

    static struct config config;
    struct error err = { 0 };
    const enum options_outcome outcome = config_parse(argc, argv, &config, &err);

    if (outcome == OPTIONS_HELP || (outcome == OPTIONS_READ && (config.wants_list || config.wants_version)))
        return information_print(&config, outcome);
    return session_run(&config, outcome == OPTIONS_READ, &err);
}
