#include "common/options.h"
#include "common/units.h"
#include "tests/unit/unit.h"

#include <stdlib.h>

struct config {
    bool dry_run;
    const char *output;
    int nodes;
    int format;
    double budget_s;
    struct strlist names;
    struct sizes sizes;
};

static const char *const formats[] = { "text", "json", NULL };
#define FIELD(name) offsetof(struct config, name)
static const struct option_spec options[] = {
    { "dry-run", 0, NULL, option_flag, FIELD(dry_run), NULL, NULL, "only show" },
    { "output", 'o', "DIR", option_text, FIELD(output), NULL, NULL, "where to write" },
    { "nodes", 0, "N", option_count, FIELD(nodes), "1", NULL, "how many" },
    { "format", 0, "FORMAT", option_choice, FIELD(format), "text", formats, "how to print" },
    { "budget", 0, "TIME", option_duration, FIELD(budget_s), "1m", NULL, "how long" },
    { "names", 0, "LIST", option_list, FIELD(names), NULL, NULL, "which" },
    { "sizes", 0, "SIZES", option_sizes, FIELD(sizes), "8:64", NULL, "how large" },
    { 0 },
};
static const struct command_spec command = { .name = "tool run",
                                             .usage = "[PLAN]",
                                             .summary = "Runs it.",
                                             .example = "tool run -o out",
                                             .options = options };

struct parsed {
    enum options_outcome outcome;
    struct config config;
    struct strlist words, operands;
    struct error err;
};

static struct parsed parse_for(const struct command_spec *spec, const char *line)
{
    struct parsed parsed = { 0 };

    strlist_add(&parsed.words, "run");
    strlist_split(&parsed.words, line, " ");
    parsed.outcome = options_parse(spec, (int)parsed.words.count, parsed.words.items, &parsed.config,
                                   &parsed.operands, &parsed.err);
    return parsed;
}

static struct parsed parse(const char *line)
{
    return parse_for(&command, line);
}

static void parsed_clear(struct parsed *parsed)
{
    strlist_clear(&parsed->words);
    strlist_clear(&parsed->operands);
    strlist_clear(&parsed->config.names);
    sizes_clear(&parsed->config.sizes);
}

TEST(defaults_are_read_like_the_users_text)
{
    struct parsed parsed = parse("");

    assert_int_equal(parsed.outcome, OPTIONS_READ);
    assert_false(parsed.config.dry_run);
    assert_null(parsed.config.output);
    assert_int_equal(parsed.config.nodes, 1);
    assert_true(parsed.config.budget_s == 60);
    assert_int_equal(parsed.config.sizes.count, 4);
    parsed_clear(&parsed);
}

TEST(options_and_operands_mix)
{
    struct parsed parsed = parse("--budget 50s plan -o out --dry-run --format=JSON --names a,b --names c "
                                 "--sizes 1K --budget 2m -- --nodes");

    assert_int_equal(parsed.outcome, OPTIONS_READ);
    assert_true(parsed.config.dry_run);
    assert_string_equal(parsed.config.output, "out");
    assert_int_equal(parsed.config.format, 1);
    assert_true(parsed.config.budget_s == 120);
    assert_int_equal(parsed.config.names.count, 3);
    assert_int_equal(parsed.config.sizes.count, 1);
    assert_int_equal(parsed.operands.count, 2);
    assert_string_equal(parsed.operands.items[0], "plan");
    assert_string_equal(parsed.operands.items[1], "--nodes");
    parsed_clear(&parsed);
}

TEST(mistakes_name_the_option)
{
    static const char *const rows[][2] = {
        { "--budjet=5", "unknown option \"--budjet\"; the nearest is \"--budget\"" },
        { "-x", "unknown option \"-x\"" },
        { "--nodes", "--nodes needs a value" },
        { "-o", "--output needs a value" },
        { "--dry-run=yes", "--dry-run takes no value" },
        { "--help=sweep", "--help takes no value" },
        { "--output=", "--output: the DIR is empty" },
        { "--names=", "--names: nothing is listed" },
        { "--names ,", "--names: nothing is listed" },
        { "--nodes 0", "--nodes: \"0\" is not a whole number from 1" },
        { "--nodes 2x", "--nodes: \"2x\" is not a whole number" },
        { "--nodes 4294967297", "is not a whole number" },
        { "--format jsno", "--format: unknown value \"jsno\"; the nearest is \"json\"" },
    };

    for (size_t i = 0; i < COUNT_OF(rows); i++) {
        struct parsed parsed = parse(rows[i][0]);

        assert_int_equal(parsed.outcome, OPTIONS_BAD);
        assert_int_equal(parsed.err.exit_status, EXIT_BAD_INPUT);
        assert_contains(parsed.err.text, rows[i][1]);
        parsed_clear(&parsed);
    }
}

TEST(a_programs_options_are_never_taken_for_ours)
{
    static const char *const rows[][2] = {
        { "-o ours srun -o theirs app", "--output after srun may be that program's" },
        { "app --bud 4", "--budget after app may be that program's" },
        { "-o ours app --format json", "--format after app may be that program's" },
        { "srun app --format json", "--format after srun may be that program's" },
        { "app -h", "help after app may be that program's" },
        { "srun -N2", "an option after srun is not known here" },
        { "-o ours -- srun -o theirs app", NULL },
        { "file --format json", NULL },
    };
    struct command_spec launching = command;

    launching.runs_program = true;
    launching.option_after_file = "format";
    for (size_t i = 0; i < COUNT_OF(rows); i++) {
        struct parsed parsed = parse_for(&launching, rows[i][0]);

        assert_int_equal(parsed.outcome, rows[i][1] ? OPTIONS_BAD : OPTIONS_READ);
        if (rows[i][1])
            assert_contains(parsed.err.text, rows[i][1]);
        parsed_clear(&parsed);
    }
}

TEST(help_shows_choices_defaults_and_an_example)
{
    struct parsed parsed = parse("plan -h");
    struct text text;

    assert_int_equal(parsed.outcome, OPTIONS_HELP);
    options_print_help(&command, text_open(&text));
    char *help = text_close(&text);
    assert_contains(help, "usage: tool run [PLAN]\n");
    assert_contains(help, "  -o, --output DIR ");
    assert_contains(help, "how to print: text, json (default text)\n");
    assert_contains(help, "example: tool run -o out\n");
    free(help);
    parsed_clear(&parsed);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(defaults_are_read_like_the_users_text),
        cmocka_unit_test(options_and_operands_mix),
        cmocka_unit_test(mistakes_name_the_option),
        cmocka_unit_test(a_programs_options_are_never_taken_for_ours),
        cmocka_unit_test(help_shows_choices_defaults_and_an_example),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
