#include "tests/unit/unit.h"

#include "tuner/model/known_faults.h"
#include "tuner/mpi/family.h"
#include "tuner/mpi/openmpi_rules.h"

#include <stdlib.h>

#define TUNED "mca:coll:tuned:param:coll_tuned_"

static char *listing(const struct mpi_library *library, const char *const *words)
{
    (void)words;
    return xformat("ompi:version:full:5.0.1\n"
                   "mca:coll:han:param:coll_han_priority:value:35\n"
                   "mca:coll:ucc:param:coll_ucc_enable:value:0\n"
                   "mca:coll:ucc:param:coll_ucc_priority:value:100\n"
                   "mca:pml:ucx:version:\"component:5.0.1\"\n%s" TUNED "priority:value:30\n" TUNED
                   "allreduce_algorithm:value:ignore\n" TUNED "allreduce_algorithm:status:writeable\n" TUNED
                   "allreduce_algorithm:enumerator:value:0:ignore\n" TUNED
                   "allreduce_algorithm:enumerator:value:4:ring\n" TUNED
                   "allreduce_algorithm:enumerator:value:5:segmented_ring\n" TUNED
                   "allreduce_algorithm:enumerator:value:6:rabenseifner\n" TUNED
                   "allreduce_algorithm:enumerator:value:9:novel\n",
                   library->file);
}

/* `site` is a line that the site's configuration adds to the listing. */
static struct mpi_library library_of(const char *site, bool assumes_commutative)
{
    static const struct strlist environment;

    return (struct mpi_library){ .version_text = "Open MPI v5.0.1, package",
                                 .file = site,
                                 .environment = &environment,
                                 .ask = listing,
                                 .assumes_commutative = assumes_commutative };
}

static const struct shape one_node = { 1, 4, 1, 0, BUFFERS_HOST }, two_nodes = { 2, 2, 1, 0, BUFFERS_HOST };

static struct recipe recipe_for(const struct shape *shape)
{
    const struct mpi_library library = library_of("", true);
    struct setting rule = {
        KNOB_ALGORITHM, (char[]){ "allreduce" }, (char[]){ "segmented_ring/seg=8K" }, { 65536, 99999 }
    };
    struct recipe recipe = { 0 };
    struct error err;

    assert_int_equal(openmpi_apply_rules(&library, shape, &(struct candidate){ &rule, 1 }, &recipe, &err), 0);
    return recipe;
}

TEST(a_rule_carries_its_segment_size_and_its_caution)
{
    struct recipe recipe = recipe_for(&one_node);
    const char *text = recipe_find(&recipe, "OMPI_MCA_coll_tuned_dynamic_rules_filename")->file_text;
    struct error err;

    assert_contains(text,
                    "4 3 # ranks, rows\n0 0 0 0\n65536 5 0 8192 # segmented_ring/seg=8K\n100000 0 0 0\n5 1");
    assert_int_equal(openmpi_rules_check(text, &err), 0);
    assert_int_equal(recipe.cautions.count, 1);
    assert_contains(recipe.cautions.items[0], "non-commutative");
    assert_null(recipe_find(&recipe, "OMPI_MCA_coll_tuned_priority"));
    recipe_clear(&recipe);
}

TEST(across_nodes_rules_need_han_to_have_lost_the_race)
{
    const struct mpi_library library = library_of("", true);
    struct setting rule = { KNOB_ALGORITHM, (char[]){ "allreduce" }, (char[]){ "ring" }, ALL_SIZES };
    const struct candidate rules = { &rule, 1 };
    struct recipe recipe = { 0 };
    struct error err;

    assert_int_equal(openmpi_apply_rules(&library, &two_nodes, &rules, &recipe, &err), -1);
    assert_contains(err.text, "coll han outranks coll_tuned");
    recipe_set(&recipe, "OMPI_MCA_coll_han_priority", "0");
    assert_int_equal(openmpi_apply_rules(&library, &two_nodes, &rules, &recipe, &err), 0);
    assert_null(recipe_find(&recipe, "OMPI_MCA_coll_tuned_priority"));
    recipe_clear(&recipe);
}

TEST(known_faults_go_by_the_release_and_the_value)
{
    static const struct {
        const char *library, *name, *value;
        bool is_faulty;
    } rows[] = {
        { "Open MPI 4.1.4", "OMPI_MCA_coll_han_priority", "31", true },
        { "Open MPI 5.0.2", "OMPI_MCA_coll_han_priority", "31", true },
        { "Open MPI 5.0.2", "OMPI_MCA_coll_han_priority", "0", false },
        { "Open MPI 5.0.3", "OMPI_MCA_coll_han_priority", "31", false },
        { "Open MPI 5.0.11", "OMPI_MCA_coll_han_priority", "31", false },
        { "Open MPI 5.0.11", "OMPI_MCA_coll_tuned_priority", "77", false },
        { "Open MPI 5.0.11", "OMPI_MCA_coll_tuned_priority", "91", true },
        { "Open MPI 5.0.11", "bcast", "pipeline/seg=8K", true },
        { "Open MPI 5.0.11", "bcast", "pipeline", false },
        { "Open MPI 5.0.11", "reduce", "pipeline/seg=8K", false },
        { "MPICH 4.0.2", "UCX_MM_SEG_SIZE", "32832", false },
        { "MPICH 4.0.2", "UCX_MM_SEG_SIZE", "65600", true },
        { "Open MPI 5.0.11", "UCX_POSIX_SEG_SIZE", "1m", true },
        { NULL, "OMPI_MCA_coll_han_priority", "31", true },
        { "MPICH 4.0.2", "OMPI_MCA_coll_han_priority", "31", false },
    };

    for (size_t i = 0; i < COUNT_OF(rows); i++)
        assert_int_equal(known_fault(rows[i].library, &(struct setting){ .name = (char *)rows[i].name,
                                                                         .value = (char *)rows[i].value }) !=
                             NULL,
                         rows[i].is_faulty);
}

TEST(refusals_name_their_cause)
{
    static const char *const rows[][3] = {
        { "", "ring", "non-commutative" },
        { "", "novel", "non-commutative" },
        { "", "ignore", "no such algorithm" },
        { "", "ring/seg=8K", "no such segment size" },
        { TUNED "dynamic_rules_filename:value:/etc/rules\n", "ring", "filename is set already" },
        { TUNED "allreduce_algorithm:value:ring\n", "ring", "algorithm is set already" },
        { TUNED "bcast_algorithm:value:chain\n" TUNED "bcast_algorithm:enumerator:value:2:chain\n", "ring",
          "would switch it on" },
    };

    for (size_t i = 0; i < COUNT_OF(rows); i++) {
        const struct mpi_library library = library_of(rows[i][0], false);

        assert_contains(openmpi_rule_terms(&library, &one_node, "allreduce", rows[i][1]).refusal, rows[i][2]);
    }
}

TEST(another_releases_ompi_info_is_not_believed)
{
    struct mpi_library library = library_of("", true);

    library.version_text = "Open MPI v5.0.11, package";
    assert_contains(openmpi_rule_terms(&library, &one_node, "allreduce", "ring").refusal, "no ompi_info");
}

TEST(the_components_present_are_offered)
{
    const struct mpi_library library = library_of("", false);
    struct strlist settings = { 0 };

    openmpi_family.offer(&library, &two_nodes, &settings);
    char *text = strlist_join(&settings, " ");
    assert_string_equal(
        text, "OMPI_MCA_pml=ob1 OMPI_MCA_pml=ucx OMPI_MCA_coll_han_priority=0 OMPI_MCA_coll_ucc_enable=1");
    free(text);
    strlist_clear(&settings);
}

TEST(the_log_of_a_fabric_names_the_pml_and_the_provider)
{
#define MTL "[n1:7] select: component ofi selected\n"
#define PML(name) "[n1:7] selected " name " best priority 25\n[n1:7] select: component " name " selected\n"
#define OFI(text) "[n1:7] mtl_ofi_component.c:315: mtl:ofi:" text "\n"
    static const struct {
        const char *log, *name, *value;
        enum status status;
        const char *evidence;
    } rows[] = {
        { MTL PML("ucx"), "OMPI_MCA_pml", "ucx,cm", STATUS_OK, "selected pml ucx" },
        { MTL PML("ucx"), "OMPI_MCA_pml_ucx_multi_send_nb", "1", STATUS_OK, NULL },
        { MTL PML("ucx"), "FI_PROVIDER", "verbs", STATUS_IGNORED, "through pml ucx" },
        { OFI("prov: psm2") OFI("provider: hfi1_0") MTL PML("cm"), "FI_PROVIDER", "psm2", STATUS_OK,
          "chose psm2" },
        { OFI("provider: efa") "[n1:7] provider: rdmap0s6 dist: 2\n" OFI("provider:domain: rdmap0s6-rdm")
              MTL PML("cm"),
          "FI_PROVIDER", "efa", STATUS_OK, "chose efa" },
    };
    const struct mpi_library library = library_of("", false);

    for (size_t i = 0; i < COUNT_OF(rows); i++) {
        const struct mpi_launch launch = {
            .library = &library, .shape = &two_nodes, .environment = library.environment, .log = rows[i].log
        };
        const struct setting setting = { KNOB_VARIABLE, (char *)rows[i].name, (char *)rows[i].value,
                                         ALL_SIZES };
        char *evidence = NULL;

        assert_int_equal(openmpi_family.judge(&launch, &setting, &evidence), rows[i].status);
        if (rows[i].evidence)
            assert_contains(evidence, rows[i].evidence);
        free(evidence);
    }
}

TEST(a_rule_cannot_start_where_open_mpi_runs_another_algorithm)
{
    const struct mpi_library library = library_of("", true);
    const struct shape shape = { 16, 112, 1, 0, BUFFERS_HOST };

    assert_int_equal(openmpi_rule_terms(&library, &shape, "allreduce", "rabenseifner").least_bytes,
                     1024 * 16);
    assert_int_equal(openmpi_rule_terms(&library, &shape, "allreduce", "ring").least_bytes, 1792 * 16);
    assert_int_equal(openmpi_rule_terms(&library, &shape, "allreduce", "segmented_ring/seg=8K").least_bytes,
                     1792 * 8192);
}

TEST(rules_are_refused_while_their_baseline_is_hcolls)
{
    const struct mpi_library library = library_of("mca:coll:hcoll:param:coll_hcoll_priority:value:90\n"
                                                  "mca:coll:hcoll:param:coll_hcoll_enable:value:1\n",
                                                  true);
    struct setting rule = { KNOB_ALGORITHM, (char[]){ "allreduce" }, (char[]){ "ring" }, { 1024, 4096 } };
    const struct candidate rules = { &rule, 1 };
    struct recipe recipe = { 0 };
    struct error err;

    assert_int_equal(openmpi_apply_rules(&library, &one_node, &rules, &recipe, &err), -1);
    assert_contains(err.text, "put OMPI_MCA_coll_hcoll_priority=0 in the plan");
    assert_int_equal(recipe.variables.count, 0);
    recipe_set(&recipe, "OMPI_MCA_coll_hcoll_enable", "0");
    assert_int_equal(openmpi_apply_rules(&library, &one_node, &rules, &recipe, &err), 0);
    assert_null(recipe_find(&recipe, "OMPI_MCA_coll_tuned_priority"));
    recipe_clear(&recipe);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(rules_are_refused_while_their_baseline_is_hcolls),
        cmocka_unit_test(a_rule_cannot_start_where_open_mpi_runs_another_algorithm),
        cmocka_unit_test(a_rule_carries_its_segment_size_and_its_caution),
        cmocka_unit_test(across_nodes_rules_need_han_to_have_lost_the_race),
        cmocka_unit_test(known_faults_go_by_the_release_and_the_value),
        cmocka_unit_test(refusals_name_their_cause),
        cmocka_unit_test(another_releases_ompi_info_is_not_believed),
        cmocka_unit_test(the_components_present_are_offered),
        cmocka_unit_test(the_log_of_a_fabric_names_the_pml_and_the_provider),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
