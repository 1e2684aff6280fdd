#include "tests/fixtures/sweep.h"
#include "tuner/plan/plan.h"

static struct plan *plan_of(const char *text)
{
    struct error err;
    struct plan *plan = plan_parse(text, &err);

    if (!plan)
        fail_msg("%s: %s", text, err.text);
    return plan;
}

static void assert_made(char *text, const char *expected)
{
    assert_string_equal(text, expected);
    free(text);
}

static char *varied(const struct plan *plan)
{
    struct strlist labels = { 0 };

    ARRAY_FOREACH (const struct setting, setting, plan->vary.settings)
        strlist_take(&labels, setting_label(setting));
    strlist_add_all(&labels, &plan->vary.algorithms);
    if (plan->vary.all_algorithms)
        strlist_add(&labels, "all");
    char *text = strlist_join(&labels, " ");
    strlist_clear(&labels);
    return text;
}

static void assert_refused(const char *text, const char *cause)
{
    struct error err = { 0 };

    file_put("plan.json", text);
    if (plan_load("plan.json", &err))
        fail_msg("accepted %.200s", text);
    assert_true(starts_with(err.text, "plan.json"));
    assert_contains(err.text, cause);
    assert_int_equal(err.exit_status, EXIT_BAD_INPUT);
}

TEST(the_empty_plan_has_the_defaults)
{
    struct plan *plan = plan_of("{}");

    assert_made(strlist_join(&plan->benchmarks, " "),
                "latency bandwidth sendrecv ring barrier bcast reduce allreduce "
                "gather scatter allgather alltoall reduce_scatter");
    assert_made(sizes_text(&plan->sizes), "8:1M");
    assert_int_equal(plan->libraries.count, 1);
    assert_int_equal(plan->launcher, LAUNCHER_AUTOMATIC);
    assert_int_equal(plan->nodes.count + plan->ranks_per_node.count, 0);
    assert_true(plan->vary.all_that_is_sensible && plan_varies_algorithm(plan, "bcast", "binomial"));
    assert_false(plan_varies_algorithm(plan, "scan", "smp"));
    assert_float_equal(plan->budget_s, 1800, 0);
    assert_float_equal(plan->timeout_s, 0, 0);
    plan_destroy(plan);
}

TEST(every_key_is_read)
{
    struct plan *plan =
        plan_of("{\"mpi\": [{\"name\": \"a\", \"mpicc\": \"cc\", \"mpiexec\": \"run\"}, {\"name\": \"b\", "
                "\"setup\": \"module load b\"}],"
                " \"launcher\": \" SRUN \", \"nodes\": [16, 2, 16], \"Ranks_Per_Node\": \"112\","
                " \"benchmarks\": [\"Allreduce, bcast\", \"bcast\"], \"sizes\": [\"1K:4K\", 8],"
                " \"vary\": {\"algorithms\": {\"allreduce\": \"ring\"}}, \"env\": {\"B\": null, \"A\": 1},"
                " \"wrapper\": [\"numactl\", \"-m\", 0], \"budget\": \"1:30:00\", \"timeout\": 90}");

    assert_int_equal(plan->libraries.count, 2);
    assert_string_equal(plan->libraries.items[0].mpicc, "cc");
    assert_string_equal(plan->libraries.items[0].mpiexec, "run");
    assert_string_equal(plan->libraries.items[1].name, "b");
    assert_string_equal(plan->libraries.items[1].setup, "module load b");
    assert_int_equal(plan->launcher, LAUNCHER_SRUN);
    assert_int_equal(plan->nodes.count, 2);
    assert_memory_equal(plan->nodes.items, ((int[]){ 2, 16 }), 2 * sizeof(int));
    assert_true(counts_contain(&plan->ranks_per_node, 112));
    assert_made(strlist_join(&plan->benchmarks, " "), "allreduce bcast");
    assert_made(sizes_text(&plan->sizes), "8,1K:4K");
    assert_true(plan_varies_algorithm(plan, "allreduce", "ring"));
    assert_false(plan_varies_algorithm(plan, "allreduce", "tree"));
    assert_made(candidate_label(&plan->env), "A=1 unset B");
    assert_made(strlist_join(&plan->wrapper, "|"), "numactl|-m|0");
    assert_float_equal(plan->budget_s, 5400, 0);
    assert_float_equal(plan->timeout_s, 90, 0);
    plan_destroy(plan);
}

TEST(only_what_is_named_is_varied)
{
    static const char *const rows[][2] = {
        { "{}", "" },
        { "{\"bind\": [\"Cores\", \" core \", \"cpus:0,2\"]}", "bind=core bind=cpus:0,2" },
        { "{\"distribution\": \"block:cyclic\"}", "distribution=block:cyclic" },
        { "{\"env\": {\"A\": [16384, \"a,b \", \"\", null]}}", "A=16384 A=a,b  A= unset A" },
        { "{\"algorithms\": \"all\"}", "all" },
        { "{\"algorithms\": true}", "all" },
        { "{\"algorithms\": \"none\"}", "" },
        { "{\"algorithms\": [\"bcast\", \"reduce\"]}", "bcast:all reduce:all" },
        { "{\"algorithms\": {\"Bcast\": [\"Binomial\"], \"reduce\": \"all\"}}", "bcast:binomial reduce:all" },
    };

    for (size_t i = 0; i < COUNT_OF(rows); i++) {
        char *text = xformat("{\"vary\": %s}", rows[i][0]);
        struct plan *plan = plan_of(text);

        assert_false(plan->vary.all_that_is_sensible);
        assert_made(varied(plan), rows[i][1]);
        plan_destroy(plan);
        free(text);
    }
}

TEST(a_mistake_names_its_key_or_line)
{
    static const char *const rows[][2] = {
        { " \n", "is empty" },
        { "[]", "expected an object" },
        { "{\"scheduler\": \"pbspro\"}", "unknown scheduler" },
        { "{\"scheduler\": \"lsf\", \"pbs\": {}}", "pbs: the plan already names the scheduler \"lsf\"" },
        { "{\"pbs\": {\"options\": [\"-l\", \"select=2\"]}}", "\"-l select=2\" cannot be given here" },
        { "{\"pbs\": {\"account\": \"a -I\"}}", "account: expected one plain word" },
        { "{\"lsf\": {\"chunk\": \"mem=1gb\"}}", "unknown key \"chunk\"" },
        { "{\"lsf\": {\"options\": [\"-q a\\nrm b\"]}}", "cannot hold a line break" },
        { "{\"sge\": {\"options\": [\"-l mem=1G,h_rt=60\"]}}", "use \"time\"" },
        { "{\"sge\": {\"exclusive\": true}}", "unknown key \"exclusive\"" },
        { "{\"flux\": {\"options\": [\"-N2\"]}}", "use the plan's \"nodes\"" },
        { "{\n\"nodes\": 2,\n}", "line 3: not valid JSON" },
        { "{}\n{}", "line 2" },
        { "```json\n{}", "Markdown fence" },
        { "{\"timeout\": Infinity}", "no such number" },
        { "{\"env\": {\"A\": None}}", "true, false and null" },
        { "{\"benchmark\": \"ring\"}", "unknown key \"benchmark\"; the nearest is \"benchmarks\"" },
        { "{\"nodes\": 1, \"Nodes\": 2}", "\"nodes\" appears twice" },
        { "{\"mpi\": {\"mpiexe\": \"x\"}}", "mpi: unknown key \"mpiexe\"; the nearest is \"mpiexec\"" },
        { "{\"mpi\": [{\"name\": \"a\"}, {}]}", "mpi: entry 2 needs a \"name\"" },
        { "{\"mpi\": [{\"name\": \"a\"}, {\"name\": \"a\"}]}", "mpi: two entries are named \"a\"" },
        { "{\"launcher\": \"srn\"}", "launcher \"srn\"; the nearest is \"srun\"" },
        { "{\"nodes\": 0}", "nodes: expected a whole number" },
        { "{\"nodes\": []}", "nodes: the list is empty" },
        { "{\"ranks_per_node\": [2.5]}", "ranks_per_node: expected a whole number" },
        { "{\"nodes\": 1025, \"ranks_per_node\": 1024}",
          "1025 nodes with 1024 ranks each exceed the limit of 1048576 ranks" },
        { "{\"nodes\": 1048576, \"cores_per_node\": 1048576}", "exceed the limit of 1048576 ranks" },
        { "{\"nodes\": 1048576, \"gpus_per_node\": 2, \"buffers\": \"cuda\"}",
          "exceed the limit of 1048576 ranks" },
        { "{\"benchmarks\": \"alreduce\"}", "benchmark \"alreduce\"; the nearest is \"allreduce\"" },
        { "{\"sizes\": \"8:2G\"}", "sizes: 2 GiB is above" },
        { "{\"vary\": {\"binding\": \"core\"}}", "vary: unknown key \"binding\"; the nearest is \"bind\"" },
        { "{\"vary\": {\"bind\": \"soket\"}}",
          "vary: bind: unknown binding \"soket\"; the nearest is \"socket\"" },
        { "{\"vary\": {\"bind\": 1}}", "vary: bind: expected text" },
        { "{\"vary\": {\"distribution\": \"cylic\"}}", "the nearest is \"cyclic\"" },
        { "{\"vary\": {\"env\": {\"A\": true}}}", "vary: env: A: expected text" },
        { "{\"vary\": {\"algorithms\": \"ring\"}}", "\"ring\" is not a collective" },
        { "{\"vary\": {\"algorithms\": \"scan\"}}", "add \"scan\" to \"benchmarks\"" },
        { "{\"env\": {\"A B\": 1}}", "env: \"A B\" cannot name a variable" },
        { "{\"env\": {\"A\": [1, 2]}}", "env: A: a variable has one value" },
        { "{\"wrapper\": \"numactl -l\"}", "wrapper: expected a list" },
        { "{\"budget\": \"1:30\"}", "budget: \"1:30\" is not a duration" },
        { "{\"timeout\": 0}", "timeout: \"0\" is not a duration" },
    };

    for (size_t i = 0; i < COUNT_OF(rows); i++)
        assert_refused(rows[i][0], rows[i][1]);
}

/* Varies \"variables\" variables over \"values\" values each. */
static char *plan_varying(int variables, int values)
{
    struct text text;
    FILE *out = text_open(&text);

    fputs("{\"vary\": {\"env\": {", out);
    for (int variable = 0; variable < variables; variable++) {
        fprintf(out, "%s\"V%d\": [0", variable ? "," : "", variable);
        for (int value = 1; value < values; value++)
            fprintf(out, ",%d", value);
        fputs("]", out);
    }
    fputs("}}}", out);
    return text_close(&text);
}

TEST(limits_hold_exactly)
{
    static const struct {
        int variables, values;
        const char *cause;
    } rows[] = {
        { 4, 256, NULL },
        { 256, 4, NULL },
        { 1, 257, "at most 256 items" },
        { 257, 1, "more than 256 keys" },
        { 5, 205, "at most 1024 values" },
    };

    for (size_t i = 0; i < COUNT_OF(rows); i++) {
        char *text = plan_varying(rows[i].variables, rows[i].values);

        if (rows[i].cause)
            assert_refused(text, rows[i].cause);
        else
            plan_destroy(plan_of(text));
        free(text);
    }
    char *large = xformat("%*s", MOST_PLAN_BYTES + 1, "{}");
    assert_refused(large, "limit of 1 MiB");
    free(large);
}

TEST(a_file_from_windows_is_read_and_a_missing_one_is_named)
{
    struct error err;

    file_put("plan.json", "\ufeff{\r\n\"nodes\": 3\r\n}\r\n");
    struct plan *plan = plan_load("plan.json", &err);
    assert_true(plan && counts_contain(&plan->nodes, 3));
    plan_destroy(plan);
    assert_null(plan_load("absent.json", &err));
    assert_contains(err.text, "absent.json: No such file");
    assert_int_equal(err.exit_status, EXIT_BAD_INPUT);
}

TEST(an_algorithm_is_named_in_any_case)
{
    struct plan *plan =
        plan_of("{\"vary\": {\"algorithms\": {\"reduce\": [\"pipeline/seg=8K\", \"ntsl\"]}}}");

    assert_true(plan_varies_algorithm(plan, "reduce", "pipeline/seg=8K"));
    assert_true(plan_varies_algorithm(plan, "reduce", "NTSL"));
    assert_false(plan_varies_algorithm(plan, "reduce", "pipeline/seg=64K"));
    plan_destroy(plan);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        SCRATCH_TEST(an_algorithm_is_named_in_any_case),
        SCRATCH_TEST(the_empty_plan_has_the_defaults),
        SCRATCH_TEST(every_key_is_read),
        SCRATCH_TEST(only_what_is_named_is_varied),
        SCRATCH_TEST(a_mistake_names_its_key_or_line),
        SCRATCH_TEST(limits_hold_exactly),
        SCRATCH_TEST(a_file_from_windows_is_read_and_a_missing_one_is_named),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
