/* On a made-up library. tests/mpich_rules.bats runs the real one. JSON is written with single quotes here. */
#include "tests/unit/unit.h"

#include "common/file.h"
#include "tuner/mpi/family.h"
#include "tuner/mpi/mpich_tree.h"

#include <limits.h>
#include <stdlib.h>
#include <unistd.h>

#define ALGORITHMS "MPIR_CVAR_COLL_SELECTION_TUNING_JSON_FILE"
#define COMPOSITIONS "MPIR_CVAR_CH4_COLL_SELECTION_TUNING_JSON_FILE"
#define USUAL "{'algorithm=MPIR_Allreduce_intra_usual':{}}"
#define RING "{'algorithm=MPIR_Allgather_intra_ring':{}}"
#define ALPHA "{'composition=MPIDI_alpha':{}}"
#define BCAST "{'comm_size<8':{'algorithm=small':{}},'comm_size=any':{'algorithm=large':{}}}"
/* The way through the fence of one node with eight ranks. */
#define FENCE "/comm_type=intra/comm_size<=8/comm_avg_ppn<=8/comm_hierarchy=parent"

/* Each | becomes a NUL. */
static const char library_bytes[] =
    "ELF|{'collective=bcast':{'algorithm=MPIDI_POSIX_other':{}}}|"
    "{'collective=allreduce':{'comm_type=intra':" USUAL ",'comm_type=inter':" USUAL "},"
    "'collective=allgather':" USUAL ",'collective=alltoall':" USUAL ",'collective=barrier':" USUAL ","
    "'collective=bcast':{'comm_type=intra':" BCAST "}}|"
    "{'collective=allreduce':{'comm_type=intra':" ALPHA "}}|"
    "algorithm=MPIR_Allreduce_intra_reduce_scatter_allgather|algorithm=MPIR_Allreduce_intra_smp|"
    "algorithm=MPIR_Allreduce_intra_novel|algorithm=MPIR_Allgather_intra_ring|"
    "algorithm=MPIR_Allgather_intra_recursive_doubling|algorithm=MPIR_Alltoall_allcomm_nb|"
    "algorithm=MPIR_Barrier_intra_k_dissemination|algorithm=MPIR_Bcast_intra_binomial|"
    "algorithm=MPIR_Barrier_intra_recexch|algorithm=MPIR_Bcast_intra_tree|algorithm=MPIR_Allreduce_intra_"
    "tree|";

static char directory[] = "/tmp/mpich_test.XXXXXX";
static const struct shape eight_ranks = { 1, 8, 1, 0, BUFFERS_HOST };
static struct strlist environment;
static struct mpi_library library = { .environment = &environment };
static struct candidate candidate;
static struct recipe recipe;
static struct error err;

static void file_write(const char *path, const char *text)
{
    FILE *out = fopen(path, "w");

    assert_non_null(out);
    for (; *text; text++)
        fputc(*text == '|' ? '\0' : *text == '\'' ? '"' : *text, out);
    assert_int_equal(fclose(out), 0);
}

static int group_setup(void **state)
{
    (void)state;
    if (!mkdtemp(directory) || chdir(directory))
        return -1;
    file_write("libmpi.so", library_bytes);
    file_write("other.so", "ELF|{'collective=allreduce':" USUAL "}|");
    return 0;
}

static int group_teardown(void **state)
{
    (void)state;
    directory_remove(directory);
    return 0;
}

static int start_afresh(void **state)
{
    (void)state;
    strlist_clear(&environment);
    candidate_clear(&candidate);
    recipe_clear(&recipe);
    library.file = "libmpi.so";
    library.version_text = "MPICH Version: 5";
    return 0;
}

static void rule_add(const char *collective, const char *algorithm, size_t min_bytes, size_t max_bytes)
{
    candidate_set(
        &candidate,
        &(struct setting){ KNOB_ALGORITHM, (char *)collective, (char *)algorithm, { min_bytes, max_bytes } });
}

static int apply(void)
{
    return mpich_family.apply_rules(&library, &eight_ranks, &candidate, &recipe, &err);
}

/* `path` is keys joined by slashes. */
static void assert_subtree(const char *variable, const char *path, const char *expected)
{
    const struct recipe_variable *file = recipe_find(&recipe, variable);
    struct strlist keys = { 0 };

    assert_non_null(file);
    cJSON *tree = json_parse(file->file_text, &err);
    const cJSON *subtree = tree;
    strlist_split(&keys, path, "/");
    for (size_t i = 0; i < keys.count; i++)
        if (!(subtree = json_get(subtree, keys.items[i])))
            fail_msg("no %s on the way to %s", keys.items[i], path);
    char *text = cJSON_PrintUnformatted(subtree);
    for (char *quote = text; (quote = strchr(quote, '"'));)
        *quote = '\'';
    assert_string_equal(text, expected);
    cJSON_free(text);
    cJSON_Delete(tree);
    strlist_clear(&keys);
}

TEST(without_rules_nothing_is_set)
{
    library.file = NULL;
    assert_int_equal(apply(), 0);
    assert_int_equal(recipe.variables.count, 0);
}

TEST(a_rule_is_fenced_and_sized)
{
    rule_add("allgather", "ring", 101, 200);
    assert_int_equal(apply(), 0);
    assert_subtree(ALGORITHMS, "collective=allgather",
                   "{'comm_type=intra':{'comm_size<=7':" USUAL ",'comm_size<=8':{'comm_avg_ppn<=7':" USUAL
                   ",'comm_avg_ppn<=8':{'comm_hierarchy=parent':{'total_msg_size<=800':" USUAL
                   ",'total_msg_size<=1600':" RING ",'total_msg_size=any':" USUAL
                   "},'comm_hierarchy=any':" USUAL "},'comm_size=any':" USUAL "},'comm_size=any':" USUAL
                   "},'comm_type=inter':" USUAL "}");
    assert_subtree(ALGORITHMS, "collective=barrier", USUAL);
    assert_subtree(COMPOSITIONS, "", "{'collective=allreduce':{'comm_type=intra':" ALPHA "}}");
}

TEST(both_layers_get_the_same_guards)
{
    rule_add("allreduce", "reduce_scatter_allgather", 0, NO_UPPER_SIZE);
    assert_int_equal(apply(), 0);
    assert_subtree(ALGORITHMS, "collective=allreduce" FENCE,
                   "{'is_op_built_in=no':" USUAL ",'is_op_built_in=yes':{'count<pow2':" USUAL
                   ",'count=any':{'algorithm=MPIR_Allreduce_intra_reduce_scatter_allgather':{}}}}");
    assert_subtree(COMPOSITIONS, "collective=allreduce" FENCE,
                   "{'is_op_built_in=no':" ALPHA ",'is_op_built_in=yes':{'count<pow2':" ALPHA
                   ",'count=any':{'comm_type=inter':" ALPHA "}}}");
}

TEST(alltoall_in_place_is_never_measured)
{
    rule_add("alltoall", "nb", 9, NO_UPPER_SIZE);
    assert_int_equal(apply(), 0);
    assert_subtree(ALGORITHMS, "collective=alltoall" FENCE,
                   "{'is_sendbuf_inplace=yes':" USUAL ",'is_sendbuf_inplace=no':{'avg_msg_size<=8':" USUAL
                   ",'avg_msg_size=any':{'algorithm=MPIR_Alltoall_allcomm_nb':{}}}}");
}

TEST(a_strict_bound_keeps_its_meaning_below_a_size_test)
{
    rule_add("bcast", "binomial", 0, 64);
    assert_int_equal(apply(), 0);
    assert_subtree(ALGORITHMS, "collective=bcast" FENCE "/avg_msg_size=any",
                   "{'comm_size=any':{'algorithm=large':{}}}");
    assert_subtree(ALGORITHMS, "collective=bcast/comm_type=intra/comm_size<=7", BCAST);
}

TEST(parameters_are_written_as_measured)
{
    rule_add("barrier", "k_dissemination", 0, NO_UPPER_SIZE);
    assert_int_equal(apply(), 0);
    assert_subtree(ALGORITHMS, "collective=barrier" FENCE,
                   "{'algorithm=MPIR_Barrier_intra_k_dissemination':{'k=2':{}}}");
    candidate_set(&candidate,
                  &(struct setting){ KNOB_VARIABLE, "MPICH_BARRIER_DISSEM_KVAL", "4", ALL_SIZES });
    assert_int_equal(apply(), 0);
    assert_subtree(ALGORITHMS, "collective=barrier" FENCE,
                   "{'algorithm=MPIR_Barrier_intra_k_dissemination':{'k=4':{}}}");
}

TEST(a_name_sets_its_parameter_whatever_is_inherited)
{
    strlist_add(&environment, "MPICH_BARRIER_DISSEM_KVAL=3");
    rule_add("barrier", "k_dissemination/k=8", 0, NO_UPPER_SIZE);
    assert_int_equal(apply(), 0);
    assert_subtree(ALGORITHMS, "collective=barrier" FENCE,
                   "{'algorithm=MPIR_Barrier_intra_k_dissemination':{'k=8':{}}}");
}

TEST(only_mvapich_reads_its_own_prefix)
{
    strlist_add(&environment, "MVP_ALLGATHER_INTRA_ALGORITHM=brucks");
    assert_null(mpich_family.rule_terms(&library, &eight_ranks, "allgather", "ring").refusal);
    library.version_text = "MVAPICH Version: 4.1";
    assert_contains(mvapich_family.rule_terms(&library, &eight_ranks, "allgather", "ring").refusal,
                    "MVP_ALLGATHER_INTRA_ALGORITHM=brucks overrides");
}

static char *providers_list(const struct mpi_library *asked, const char *const *words)
{
    (void)asked;
    assert_string_equal(words[0], "fi_info");
    return xstrdup("provider: verbs\nprovider: shm\nprovider: tcp;ofi_rxm\n");
}

TEST(providers_and_modules_are_offered_where_they_can_act)
{
    static const struct {
        const char *device, *variable;
        int nodes;
        const char *offered;
    } rows[] = {
        { "ch4:ucx", "A=", 2, "" },
        { "ch4:ofi", "A=", 1, "" },
        { "ch4:ofi", "A=", 2, "FI_PROVIDER=verbs FI_PROVIDER=tcp" },
        { "ch4:ucx ofi", "A=", 2, "MPIR_CVAR_CH4_NETMOD=ofi FI_PROVIDER=verbs FI_PROVIDER=tcp" },
        { "ch4:ucx ofi", "MPICH_CH4_NETMOD=ucx", 2, "" },
        { "ch3:nemesis", "A=", 2, "" },
    };

    library.ask = providers_list;
    for (size_t i = 0; i < COUNT_OF(rows); i++) {
        char *version =
            xformat("MPICH Version:\t5\nMPICH Device:\t%s\nMPICH configure: ofi\n", rows[i].device);
        struct strlist settings = { 0 };

        library.version_text = version;
        strlist_clear(&environment);
        strlist_add(&environment, rows[i].variable);
        mpich_family.offer(&library, &(struct shape){ rows[i].nodes, 2, 1, 0, BUFFERS_HOST }, &settings);
        char *offered = strlist_join(&settings, " ");
        assert_string_equal(offered, rows[i].offered);
        free(offered);
        strlist_clear(&settings);
        free(version);
    }
}

TEST(an_algorithm_forced_by_a_variable_leaves_the_device_layer)
{
    candidate_set(&candidate,
                  &(struct setting){ KNOB_VARIABLE, "MPICH_BCAST_INTRA_ALGORITHM", "tree", ALL_SIZES });
    candidate_set(&candidate,
                  &(struct setting){ KNOB_VARIABLE, "MPICH_SCAN_INTRA_ALGORITHM", "auto", ALL_SIZES });
    candidate_set(&candidate,
                  &(struct setting){ KNOB_VARIABLE, "MPICH_BCAST_POSIX_INTRA_ALGORITHM", "mpir", ALL_SIZES });
    mpich_family.complete(&library, &candidate, &recipe);
    assert_int_equal(recipe.variables.count, 1);
    assert_string_equal(recipe_find(&recipe, "MPIR_CVAR_BCAST_DEVICE_COLLECTIVE")->value, "0");
}

TEST(a_sites_file_replaces_the_built_in_tree)
{
    file_write("site.json", "{'collective=allgather':{'algorithm=site':{}}}");
    strlist_add(&environment, "MPICH_COLL_SELECTION_TUNING_JSON_FILE=site.json");
    rule_add("allgather", "ring", 0, 1);
    assert_int_equal(apply(), 0);
    assert_subtree(ALGORITHMS, "collective=allgather" FENCE,
                   "{'total_msg_size<=8':" RING ",'total_msg_size=any':{'algorithm=site':{}}}");
    assert_null(recipe_find(&recipe, "MPICH_COLL_SELECTION_TUNING_JSON_FILE")->value);
}

TEST(terms_say_which_sizes_can_be_named)
{
    strlist_add(&environment, "MPIR_CVAR_ALLGATHER_INTRA_ALGORITHM=auto");
    strlist_add(&environment, "MPICH_ALLGATHER_INTRA_ALGORITHM=brucks");
    strlist_add(&environment, "MPIR_CVAR_DEVICE_COLLECTIVES=none");
    struct rule_terms terms = mpich_family.rule_terms(&library, &eight_ranks, "allgather", "ring");
    assert_null(terms.refusal);
    assert_true(terms.by_size);
    assert_int_equal(terms.largest_bound_bytes, INT_MAX / 8);
    terms = mpich_family.rule_terms(&library, &eight_ranks, "barrier", "k_dissemination");
    assert_null(terms.refusal);
    assert_false(terms.by_size);
}

TEST(refusals_name_their_cause)
{
    static const struct {
        const char *collective, *algorithm, *variable, *site_file, *reason;
    } rows[] = {
        { "allreduce", "novel", .reason = "does not know which calls" },
        { "allreduce", "ring", .reason = "no \"algorithm=MPIR_Allreduce_intra_ring\"" },
        { "barrier", "k_dissemination/k=1", .reason = "does not know which calls" },
        { "barrier", "k_dissemination/chunk_size=4", .reason = "does not know which calls" },
        { "barrier", "recexch/k=9", .reason = "a radix above 8" },
        { "barrier", "recexch", "MPIR_CVAR_BARRIER_RECEXCH_KVAL=16", .reason = "a radix above 8" },
        { "iallreduce", "nb", .reason = "no selection rules for iallreduce" },
        { "allgather", "recursive_doubling", .reason = "power of two, not 6" },
        { "allreduce", "smp", "MPIR_CVAR_NOLOCAL=yes", .reason = "more than one rank on a node" },
        { "allreduce", "smp", "MPIR_PARAM_ALLREDUCE_INTRA_ALGORITHM=nb",
          .reason = "_ALGORITHM=nb overrides" },
        { "allreduce", "smp", "MPIR_CVAR_ALLREDUCE_COMPOSITION=2", .reason = "_COMPOSITION=2 overrides" },
        { "barrier", "k_dissemination", "MPICH_BARRIER_DISSEM_KVAL=4k", .reason = "KVAL=4k cannot" },
        { "allreduce", "smp", COMPOSITIONS "=absent.json", .reason = "cannot read absent.json" },
        { "allreduce", "smp", ALGORITHMS "=site.json", "{'a',", "site.json: line 1" },
        { "allreduce", "smp", ALGORITHMS "=site.json", "[1]", "not a JSON object" },
        { "allreduce", "smp", ALGORITHMS "=site.json", "{}", "no entry for allreduce" },
        { "allreduce", "smp", COMPOSITIONS "=site.json", "{'comm_type=intra':{}}", "not with a collective" },
        { "allreduce", "smp", COMPOSITIONS "=site.json", "{'collective=allreduce':{'x':1}}",
          "\"x\" leads to no" },
        { "allreduce", "smp", ALGORITHMS "=site.json",
          "{'collective=allreduce':" USUAL ",'collective=allreduce':" USUAL "}",
          "\"collective=allreduce\" appears twice" },
        { "allreduce", "smp", ALGORITHMS "=site.json",
          "{'collective=allreduce':{'comm_type=intra':" USUAL ",'comm_type=intra':" USUAL "}}",
          "\"comm_type=intra\" appears twice" },
        { "allreduce", "smp", ALGORITHMS "=site.json",
          "{'collective=allreduce':{'a':{'b':{'c':{'d':{'e':{'f':{'g':{'h':{'i':{'j':{'k':{'l':{'m':" USUAL
          "}}}}}}}}}}}}}}",
          "nest more than 13 deep" },
    };

    assert_null(mpich_family.rule_terms(&library, &eight_ranks, "barrier", "recexch/k=8").refusal);
    for (size_t i = 0; i < COUNT_OF(rows); i++) {
        strlist_clear(&environment);
        if (rows[i].variable)
            strlist_add(&environment, rows[i].variable);
        if (rows[i].site_file)
            file_write("site.json", rows[i].site_file);
        assert_contains(mpich_family
                            .rule_terms(&library, &(struct shape){ 2, 3, 1, 0, BUFFERS_HOST },
                                        rows[i].collective, rows[i].algorithm)
                            .refusal,
                        rows[i].reason);
    }
}

TEST(a_library_without_trees_is_refused)
{
    static const struct {
        const char *file, *reason;
    } rows[] = {
        { NULL, "linked statically" },
        { "absent.so", "cannot read the library absent.so" },
        { "other.so", "no tree of compositions" },
    };

    rule_add("allreduce", "smp", 0, 8);
    for (size_t i = 0; i < COUNT_OF(rows); i++) {
        library.file = rows[i].file;
        assert_contains(mpich_family.rule_terms(&library, &eight_ranks, "allreduce", "smp").refusal,
                        rows[i].reason);
        assert_int_equal(apply(), -1);
        assert_contains(err.text, rows[i].reason);
    }
}

TEST(a_rule_that_no_file_can_hold_fails_and_sets_nothing)
{
    static const struct {
        const char *collective, *algorithm;
        struct size_range sizes;
        const char *reason;
    } rows[] = {
        { "barrier", "k_dissemination", { 0, 8 }, "must cover all sizes" },
        { "allgather", "ring", { 0, INT_MAX / 8 + 1 }, "cannot name a size above" },
        { "allgather", "ring", { INT_MAX / 8 + 1, NO_UPPER_SIZE }, "cannot name a size above" },
        { "allgather", "ring", { 9, 8 }, "empty" },
        { "allreduce", "novel", { 0, 8 }, "cannot hand out allreduce=novel" },
    };

    for (size_t i = 0; i < COUNT_OF(rows); i++) {
        candidate_clear(&candidate);
        rule_add(rows[i].collective, rows[i].algorithm, rows[i].sizes.min_bytes, rows[i].sizes.max_bytes);
        assert_int_equal(apply(), -1);
        assert_contains(err.text, rows[i].reason);
        assert_int_equal(recipe.variables.count, 0);
    }
}

TEST(a_file_never_fills_its_last_page)
{
    for (int length = 4080; length < 4100; length++) {
        char *padding = xformat("%*s", length, "");
        cJSON *tree = cJSON_CreateString(padding);
        char *text = mpich_tree_text(tree);

        assert_int_not_equal(strlen(text), 4096);
        free(text);
        cJSON_Delete(tree);
        free(padding);
    }
}

TEST(a_tree_is_written_as_the_librarys_parser_reads_it)
{
    char *newer = xformat("%stopo_overhead=|", library_bytes);

    rule_add("allreduce", "tree", 0, NO_UPPER_SIZE);
    rule_add("bcast", "tree/k=4", 0, NO_UPPER_SIZE);
    assert_int_equal(apply(), 0);
    assert_subtree(ALGORITHMS, "collective=bcast" FENCE "/algorithm=MPIR_Bcast_intra_tree",
                   "{'tree_type=0':{},'is_non_blocking=1':{},'k=4':{}}");
    assert_subtree(ALGORITHMS, "collective=allreduce" FENCE "/algorithm=MPIR_Allreduce_intra_tree",
                   "{'tree_type=1':{},'k=2':{},'chunk_size=0':{},'buffer_per_child=0':{}}");
    file_write(library.file = "newer.so", newer);
    strlist_add(&environment, "MPIR_CVAR_BCAST_TREE_TYPE=knomial_2");
    assert_int_equal(apply(), 0);
    assert_subtree(ALGORITHMS, "collective=bcast" FENCE "/algorithm=MPIR_Bcast_intra_tree",
                   "{'tree_type=knomial_2':{},'is_non_blocking=1':{},'k=4':{}}");
    assert_subtree(ALGORITHMS,
                   "collective=allreduce" FENCE "/algorithm=MPIR_Allreduce_intra_tree/tree_type=knomial_1",
                   "{}");
    strlist_add(&environment,
                "MPIR_CVAR_ALLREDUCE_TREE_TYPE=1"); /* which the variable does not take for a tree */
    assert_int_equal(apply(), -1);
    assert_contains(err.text, "MPIR_CVAR_ALLREDUCE_TREE_TYPE=1 cannot be carried");
    free(newer);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test_setup(a_tree_is_written_as_the_librarys_parser_reads_it, start_afresh),
        cmocka_unit_test_setup(without_rules_nothing_is_set, start_afresh),
        cmocka_unit_test_setup(a_rule_is_fenced_and_sized, start_afresh),
        cmocka_unit_test_setup(both_layers_get_the_same_guards, start_afresh),
        cmocka_unit_test_setup(alltoall_in_place_is_never_measured, start_afresh),
        cmocka_unit_test_setup(a_strict_bound_keeps_its_meaning_below_a_size_test, start_afresh),
        cmocka_unit_test_setup(parameters_are_written_as_measured, start_afresh),
        cmocka_unit_test_setup(a_name_sets_its_parameter_whatever_is_inherited, start_afresh),
        cmocka_unit_test_setup(only_mvapich_reads_its_own_prefix, start_afresh),
        cmocka_unit_test_setup(providers_and_modules_are_offered_where_they_can_act, start_afresh),
        cmocka_unit_test_setup(an_algorithm_forced_by_a_variable_leaves_the_device_layer, start_afresh),
        cmocka_unit_test_setup(a_sites_file_replaces_the_built_in_tree, start_afresh),
        cmocka_unit_test_setup(terms_say_which_sizes_can_be_named, start_afresh),
        cmocka_unit_test_setup(refusals_name_their_cause, start_afresh),
        cmocka_unit_test_setup(a_library_without_trees_is_refused, start_afresh),
        cmocka_unit_test_setup(a_rule_that_no_file_can_hold_fails_and_sets_nothing, start_afresh),
        cmocka_unit_test(a_file_never_fills_its_last_page),
    };

    return cmocka_run_group_tests(tests, group_setup, group_teardown);
}
