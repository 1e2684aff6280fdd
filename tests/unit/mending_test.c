#include "tests/unit/unit.h"
#include "tuner/tune/mending.h"

#include <stdlib.h>

/* A launch as it was seen, and what is to change. The program is sh, which is everywhere. */
struct seen {
    const char *line, *environment;
    const char *variable, *value, *options;
    int times; /* 0 for once */
};

struct order_parts {
    struct recorded_launch launch;
    struct changes changes;
};

static void order_make(const struct seen *seen, struct order_parts *parts, struct line_order *order)
{
    struct recorded_launch *launch = &parts->launch;

    launch->began_mpi = true;
    strlist_split(&launch->argv, seen->line, " ");
    strlist_split(&launch->environment, seen->environment, " ");
    struct launch_words words = launch_words_read(&launch->argv, &launch->environment);

    if (seen->variable)
        changes_set_variable(&parts->changes, &words, &launch->environment, seen->variable, seen->value);
    if (seen->options)
        changes_set_options(&parts->changes, &words, seen->options);
    order->changes = &parts->changes;
    for (int i = 0; i < seen->times || !i; i++)
        *ARRAY_APPEND(order->launches) = launch;
    launch_words_clear(&words);
}

#define TCP "B=tcp", .variable = "B"

/* NULL for `mended` means that the script stays, and the change is left to the user. */
static const struct {
    const char *script;
    struct seen seen[2];
    const char *mended;
} cases[] = {
    { "export B=tcp # old\nsrun sh <in\n", { { "srun sh", TCP } }, "unset B # old\nsrun sh <in\n" },
    { "if x; then export B='tcp'; fi\nsrun sh", { { "srun sh", TCP } }, "if x; then unset B; fi\nsrun sh" },
    { "export A=1 B=tcp\nsrun sh", { { "srun sh", TCP } }, "export A=1\nsrun sh" },
    { "B=tcp srun sh", { { "srun sh", TCP } }, "srun sh" },
    { "export B=tcp\nB=tcp srun sh", { { "srun sh", TCP } }, "export B=tcp\nunset B\nsrun sh" },
    { "module load x\n  srun sh\n", { { "srun sh", TCP } }, "module load x\n  unset B\n  srun sh\n" },
    { "cd a &&\n  srun sh\n", { { "srun sh", TCP } }, "cd a &&\n  env -u B srun sh\n" },
    { "cd a && \\\n  time srun sh\n", { { "srun sh", TCP } }, "cd a && \\\n  time env -u B srun sh\n" },
    { "export B=tcp\necho $B\nsrun sh", { { "srun sh", TCP } }, "export B=tcp\necho $B\nenv -u B srun sh" },
    { "for i in 1 2; do\n srun sh $i\ndone",
      { { "srun sh 1", TCP, .times = 2 } },
      "for i in 1 2; do\n env -u B srun sh $i\ndone" },
    { "srun sh\nsrun sh", { { "srun sh", TCP, .times = 2 } }, "env -u B srun sh\nenv -u B srun sh" },
    { "# srun sh\necho srun sh\ncat <<-'E' >f\n\tsrun sh\n\tE\no=\"$(srun sh 2>&1)\"",
      { { "srun sh", TCP } },
      "# srun sh\necho srun sh\ncat <<-'E' >f\n\tsrun sh\n\tE\no=\"$(env -u B srun sh 2>&1)\"" },
    { "export T=$N\nsrun sh",
      { { "srun sh", "T=8", .variable = "T", .value = "a b" } },
      "export T='a b'\nsrun sh" },
    { "export T=8\nsrun -n1 sh\nsrun -n2 sh",
      { { "srun -n1 sh", .environment = "T=8" }, { "srun -n2 sh", "T=8", .variable = "T", .value = "4" } },
      "export T=8\nsrun -n1 sh\nenv T=4 srun -n2 sh" },
    { "mpirun -n 2 \\\n  --mca btl tcp \\\n  \"$EXE\"",
      { { "mpirun -n 2 --mca btl tcp sh", "", .variable = "OMPI_MCA_btl" } },
      "mpirun -n 2 \\\n  \"$EXE\"" },
    { "srun \\\n  taskset -c 0 sh",
      { { "srun taskset -c 0 sh", "", .options = "--cpu-bind=cores" } },
      "srun --cpu-bind=cores \\\n  sh" },
    { "mpirun -x T=8 sh", { { "mpirun -x T=8 sh", "", .variable = "T", .value = "4" } }, "mpirun -x T=4 sh" },
    { "$HOME/bin/srun -J test --cpu-bind=$HOW taskset -c 0 sh",
      { { "/h/bin/srun -J test --cpu-bind=none taskset -c 0 sh", "", .options = "--cpu-bind=cores" } },
      "$HOME/bin/srun --cpu-bind=cores -J test sh" },
    { "RUN=\"mpirun --bind-to none\"\n$RUN sh",
      { { "mpirun --bind-to none sh", "", .options = "--bind-to core" } },
      "RUN=\"mpirun\"\n$RUN --bind-to core sh" },
    { "CMD=\"srun sh\"\n$CMD", { { "srun sh", "", .options = "--cpu-bind=cores" } }, NULL },
    { "./other.sh\n$POST", { { "srun sh", TCP } }, NULL },
    { "export B=tcp\n./other.sh", { { "srun sh", TCP } }, "unset B\n./other.sh" },
    { "for n in 1 2; do srun -n $n sh; done",
      { { "srun -n 1 sh", .environment = "T=2" }, { "srun -n 2 sh", "T=2", .variable = "T", .value = "1" } },
      NULL },
    { "srun sh\nexport T=$N\n./post",
      { { "srun sh", "T=8", .variable = "T", .value = "4" } },
      "export T=4\nsrun sh\nexport T=$N\n./post" },
    { "srun 'sh \"$( ${ ` <<", { { "srun -n 2 sh", TCP } }, NULL },
};

TEST(a_script_gets_the_fewest_edits_that_are_sure)
{
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        const size_t count = cases[i].seen[1].line ? 2 : 1;
        struct order_parts parts[2] = { 0 };
        struct line_order orders[2] = { 0 };
        struct strlist by_hand = { 0 };

        for (size_t k = 0; k < count; k++)
            order_make(&cases[i].seen[k], &parts[k], &orders[k]);
        char *mended = script_mend(cases[i].script, orders, count, &by_hand);

        assert_string_equal(mended, cases[i].mended ? cases[i].mended : cases[i].script);
        assert_int_equal(by_hand.count > 0, !cases[i].mended);
        for (size_t k = 0; k < count; k++) {
            recorded_launch_clear(&parts[k].launch);
            changes_clear(&parts[k].changes);
            free((void *)orders[k].launches.items);
        }
        strlist_clear(&by_hand);
        free(mended);
    }
}

/* A probe under too many words would start the user's program a second time. */
TEST(the_program_is_told_from_the_values_of_options)
{
    static const struct {
        const char *line;
        int program;
    } lines[] = {
        { "srun -l sh sh", 2 },
        { "srun -J test -n4 --mem 1G sh", 6 },
        { "mpirun --oversubscribe sh x", 2 },
        { "mpiexec -genv A=b sh x", 3 },
        { "mpiexec -genv A true env C=d nice -n 1 sh", 9 },
        { "mpirun --quiet absent-program argument", 0 },
        { "mpirun --app file sh", 0 },
        { "srun --multi-prog sh", 0 },
        { "mpirun -n 1 sh : -n 1 sh", 0 },
        { "mpirun --mca btl", 0 },
    };

    for (size_t i = 0; i < COUNT_OF(lines); i++) {
        struct strlist argv = { 0 };

        strlist_split(&argv, lines[i].line, " ");
        struct launch_words words = launch_words_read(&argv, NULL);

        if (words.program != lines[i].program)
            fail_msg("%s: the program is word %d", lines[i].line, words.program);
        launch_words_clear(&words);
        strlist_clear(&argv);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_script_gets_the_fewest_edits_that_are_sure),
        cmocka_unit_test(the_program_is_told_from_the_values_of_options),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
