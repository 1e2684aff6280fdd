#include "common/memory.h"
#include "common/version.h"
#include "config.h"
#include "tuner/cli/command.h"
#include "tuner/os/process.h"

#include <stdlib.h>
#include <string.h>

#define PROGRAM "mpituner"

enum group { TUNE, PUBLISH, DIAGNOSE };
static const char *const group_headings[] = { "Measure and tune", "Publish", "Diagnose and size jobs" };

/* Each command, with its group in the help and its page of the manual. The row also declares it. */
#define COMMANDS(ROW)                                                                                        \
    ROW(tune_command, TUNE, "tune")                                                                          \
    ROW(bench_command, TUNE, "benchmarks")                                                                   \
    ROW(init_command, TUNE, "plan")                                                                          \
    ROW(sweep_command, TUNE, "plan")                                                                         \
    ROW(variables_command, TUNE, "variables")                                                                \
    ROW(submit_command, TUNE, "cluster")                                                                     \
    ROW(status_command, TUNE, "cluster")                                                                     \
    ROW(recommend_command, TUNE, "advice")                                                                   \
    ROW(compare_command, TUNE, "compare")                                                                    \
    ROW(table_command, PUBLISH, "publishing")                                                                \
    ROW(report_command, PUBLISH, "publishing")                                                               \
    ROW(import_command, PUBLISH, "import")                                                                   \
    ROW(export_command, PUBLISH, "results")                                                                  \
    ROW(topo_command, DIAGNOSE, "affinity")                                                                  \
    ROW(check_command, DIAGNOSE, "diagnosis")                                                                \
    ROW(bind_command, DIAGNOSE, "affinity")                                                                  \
    ROW(order_command, DIAGNOSE, "application")                                                              \
    ROW(stacks_command, DIAGNOSE, "diagnosis")                                                               \
    ROW(profile_command, DIAGNOSE, "profile")                                                                \
    ROW(scale_command, DIAGNOSE, "scaling")                                                                  \
    ROW(efficiency_command, DIAGNOSE, "efficiency")

#define DECLARE(name, group, page) extern const struct command name;
#define LIST(name, group, page) { &(name), group, page },

COMMANDS(DECLARE)

static const struct listed_command {
    const struct command *command;
    enum group group;
    const char *page;
} commands[] = { COMMANDS(LIST) };

static const char *command_word(const struct command *command)
{
    return command->spec.name + strlen(PROGRAM " ");
}

/* Looks beside the program first, as suits a build or a moved installation. The caller frees it. */
static char *manual_directory(void)
{
    char *beside = program_beside_us("../share/doc/mpituner/docs"), *directory = realpath(beside, NULL);

    free(beside);
    return directory ? directory : xstrdup(MPITUNER_DOCDIR "/docs");
}

static void overview_print(FILE *out)
{
    char *manual = manual_directory();

    fputs("usage: " PROGRAM " COMMAND [OPTIONS]\n\n"
          "Finds MPI launch settings that take effect, compute correctly and are faster.\n",
          out);
    for (size_t i = 0; i < COUNT_OF(commands); i++) {
        if (!i || commands[i].group != commands[i - 1].group)
            fprintf(out, "\n%s:\n", group_headings[commands[i].group]);
        fprintf(out, "  %-11s %s\n", command_word(commands[i].command), commands[i].command->spec.summary);
    }
    fprintf(out,
            "\n`" PROGRAM " COMMAND --help` lists a command's options, and `" PROGRAM
            " --version` names this release.\n"
            "The manual and example plans are in %s\n"
            "Exit status: 0 done, 1 could not do it, 2 bad usage or input, 3 done and found a problem.\n\n"
            "example: " PROGRAM " sweep --budget 2m\n",
            manual);
    free(manual);
}

static void help_print(const struct listed_command *listed)
{
    char *manual = manual_directory();

    options_print_help(&listed->command->spec, stdout);
    printf("manual: %s/%s.md\n", manual, listed->page);
    free(manual);
}

static const struct listed_command *command_find(const char *word, struct error *err)
{
    const char *words[COUNT_OF(commands) + 1] = { NULL };

    for (size_t i = 0; i < COUNT_OF(commands); i++)
        if (!strcmp(words[i] = command_word(commands[i].command), word))
            return &commands[i];
    fail_unknown(err, "command", word, words);
    return NULL;
}

static int command_run(const struct listed_command *listed, int argc, char **argv, struct error *err)
{
    const struct command *command = listed->command;
    const struct command_spec *spec = &command->spec;
    void *config = xcalloc(1, command->config_size);
    struct strlist operands = { 0 };
    const enum options_outcome outcome = (command->passes_on_options ? options_parse_own : options_parse)(
        spec, argc, argv, config, &operands, err);
    int status = -1;

    if (outcome == OPTIONS_HELP) {
        help_print(listed);
        status = EXIT_DONE;
    } else if (outcome == OPTIONS_READ && operands.count < command->least_operands)
        fail_input(err, "too few arguments\nusage: %s %s\nexample: %s", spec->name, spec->usage,
                   spec->example);
    else if (outcome == OPTIONS_READ && operands.count > command->most_operands)
        fail_input(err, "unexpected argument \"%s\"; usage: %s %s", operands.items[command->most_operands],
                   spec->name, spec->usage);
    else if (outcome == OPTIONS_READ)
        status = command->run(config, &operands, err);
    strlist_clear(&operands);
    free(config);
    return status;
}

static int dispatch(int argc, char **argv, struct error *err)
{
    static const char *const help_words[] = { "--help", "-h", "help", NULL };

    if (argc < 2) {
        overview_print(stderr);
        return EXIT_BAD_INPUT;
    }
    for (size_t i = 0; i < COUNT_OF(commands); i++) {
        const struct command *command = commands[i].command;
        const struct remote_command *remote =
            same_text(argv[1], command->remote.name) ? &command->remote : &command->second_remote;

        if (same_text(argv[1], remote->name) && argc >= 2 + remote->argument_count)
            return remote->run(argv + 2, err);
    }
    const bool wants_help = is_one_of(argv[1], help_words);
    if (!strcmp(argv[1], "--version"))
        puts(PROGRAM " " MPITUNER_VERSION);
    else if (wants_help && argc == 2)
        overview_print(stdout);
    else {
        const struct listed_command *command = command_find(argv[1 + wants_help], err);

        if (!command || !wants_help)
            return command ? command_run(command, argc - 1, argv + 1, err) : -1;
        help_print(command);
    }
    return EXIT_DONE;
}

int main(int argc, char **argv)
{
    struct error err = { 0 };
    int status = dispatch(argc, argv, &err);

    if (status >= 0 && (fflush(stdout) || ferror(stdout)))
        status = fail_errno(&err, "cannot write the output");
    if (status >= 0)
        return status;
    fprintf(stderr, PROGRAM ": %s\n", err.text);
    return (int)err.exit_status;
}
