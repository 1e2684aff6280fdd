#include <stdlib.h>

#include "tests/unit/unit.h"
#include "tuner/launcher/launcher.h"
#include "tuner/launcher/rank_process.h"
#include "tuner/render/shell.h"

#define HYDRA "HYDRA build details:"
#define OPEN_MPI_4 "mpiexec (OpenRTE) 4.1.4"
#define OPEN_MPI_5 "mpiexec (Open MPI) 5.0.11"
#define PALS "mpiexec version 1.8.0 revision 1"
#define OPEN_MPI_UNDER_LSF OPEN_MPI_4 ", with a slot for each thread"
#define FLUX "flux"
#define INTEL "Intel(R) MPI Library for Linux* OS"

/* Two sockets of four cores, whose second hardware threads are CPUs 8 to 15. */
static struct node node_make(void)
{
    hwloc_topology_t topology;
    struct node node = { .host = xstrdup("n1") };

    hwloc_topology_init(&topology);
    assert_int_equal(hwloc_topology_set_synthetic(
                         topology, "pack:2 core:4 pu:2(indexes=0,8,1,9,2,10,3,11,4,12,5,13,6,14,7,15)"),
                     0);
    hwloc_topology_load(topology);
    node_from_topology(topology, &node);
    hwloc_topology_destroy(topology);
    return node;
}

TEST(placements_are_translated)
{
    static const struct {
        const char *version; /* NULL for srun */
        const char *distribution, *bind;
        int threads;
        const char *expected; /* part of the commands, or of the refusal */
    } rows[] = {
        { NULL, "cyclic:block", NULL, 2,
          "--cpus-per-task=2 --export=ALL --kill-on-bad-exit=1 --distribution=cyclic:block "
          "--threads-per-core=1 --cpu-bind=cores" },
        { NULL, NULL, "numa", 2, "unset SLURM_CPUS_PER_TASK; unset SLURM_TRES_PER_TASK; launcher" },
        { NULL, NULL, "core-nosmt", 2,
          "--cpus-per-task=2 --export=ALL --kill-on-bad-exit=1 --distribution=block --threads-per-core=1" },
        { NULL, NULL, "socket", 2,
          "--ntasks-per-node=2 --export=ALL --kill-on-bad-exit=1 --distribution=block --cpu-bind=sockets" },
        { NULL, NULL, "cpus:0-3,15", 1, "--cpu-bind=mask_cpu:0xf,0x8000" },
        { NULL, NULL, "cpus:0", 1, "it lists CPUs for 1 of the 2 ranks" },
        { NULL, NULL, "cpus:0,16", 1, "may not use CPU 16 on n1" },
        { FLUX, "cyclic", "core", 2,
          "run --nodes=2 --ntasks=4 --cores-per-task=2 --taskmap=cyclic --setopt=cpu-affinity=per-task" },
        { FLUX, NULL, "cpus:0-3,15", 1, "--setopt=cpu-affinity=off sh -c" },
        { FLUX, NULL, "numa", 1, "whole cores only" },
        { FLUX, NULL, "nearest", 1, "how many ranks a node has" },
        { OPEN_MPI_UNDER_LSF, NULL, NULL, 2, "-n 4 --map-by ppr:2:node:PE=2" },
        { OPEN_MPI_UNDER_LSF, NULL, "socket", 2, "-n 4 --map-by ppr:2:node --bind-to socket" },
        { OPEN_MPI_UNDER_LSF, "block:cyclic", NULL, 2, "cannot both count" },
        { HYDRA, NULL, NULL, 1, "-n 4 -ppn 2" },
        { HYDRA, "cyclic:cyclic", NULL, 2, "-ppn 1 -bind-to core:2 -map-by socket" },
        { HYDRA, "block:block", "socket", 1, "-bind-to socket -map-by core:1" },
        { HYDRA, "block:cyclic", "core-nosmt", 2, "-bind-to user:0+1,4+5" },
        { HYDRA, NULL, "core-nosmt", 3, "-bind-to user:0+1+2,3+4+5" },
        { HYDRA, NULL, "core-nosmt", 5, "it needs 10 cores on a node, and there are 8" },
        { OPEN_MPI_4, "block:cyclic", NULL, 1, "-n 4 --map-by socket --bind-to core" },
        { OPEN_MPI_5, "block:cyclic", NULL, 1, "--map-by package --rank-by slot --bind-to core" },
        { OPEN_MPI_5, "cyclic:block", NULL, 2, "--map-by slot:PE=2 --rank-by node --bind-to core" },
        { OPEN_MPI_4, "block:block", "socket", 1, "--map-by core --bind-to socket" },
        { OPEN_MPI_5, "block:block", "socket", 1, "--map-by slot --bind-to socket" },
        { OPEN_MPI_5, "cyclic", "numa", 1, "--map-by slot --rank-by node --bind-to numa" },
        { OPEN_MPI_4, NULL, "cpus:2-3,0", 1, "\"$@\"' 2,3:0" },
        { INTEL, "block:cyclic", NULL, 2, "I_MPI_PIN_DOMAIN=4:compact; export I_MPI_PIN_ORDER=scatter" },
        { INTEL, NULL, "none", 1, "I_MPI_PIN=0" },
        { NULL, NULL, "nearest", 2, "--distribution=block --cpu-bind=none " },
        { HYDRA, "cyclic:block", "nearest", 1, "-ppn 1 -bind-to none " },
        { HYDRA, NULL, "nearest", 1, " bind --" },
        { HYDRA, "block:cyclic", "nearest", 1, "fills the sockets in order" },
        { OPEN_MPI_5, NULL, "nearest", 2, "-n 4 --bind-to none " },
        { INTEL, NULL, "nearest", 1, "I_MPI_PIN=0" },
        { PALS, NULL, NULL, 1, "launcher -n 4 --ppn 2" },
        { PALS, NULL, NULL, 2, "--ppn 2 --depth 2 --cpu-bind core" },
        { PALS, NULL, NULL, 8, "--ppn 2 --depth 8 --cpu-bind depth" },
        { PALS, NULL, "numa", 2, "--ppn 2 --cpu-bind numa" },
        { PALS, NULL, "core-nosmt", 2, "--cpu-bind list:0,1:2,3" },
        { PALS, "block:cyclic", NULL, 2, "--cpu-bind list:0-1,8-9:4-5,12-13" },
        { PALS, "block:cyclic", "socket", 1, "only where they are bound to cores" },
        { PALS, "cyclic", NULL, 1, "no option to deal ranks to the nodes" },
        { PALS, NULL, "nearest", 2, "--ppn 2 --cpu-bind none " },
        { "some other mpiexec", "cyclic", NULL, 1, "does not know how this launcher places ranks" },
    };
    struct node node = node_make();

    for (size_t i = 0; i < COUNT_OF(rows); i++) {
        struct setting settings[] = { { .knob = KNOB_DISTRIBUTION, .value = (char *)rows[i].distribution },
                                      { .knob = KNOB_BIND, .value = (char *)rows[i].bind } };
        const struct candidate candidate = { settings + !rows[i].distribution,
                                             (size_t) !!rows[i].distribution + !!rows[i].bind };
        const struct launch_request request = { rows[i].version,
                                                &(struct shape){ 2, 2, rows[i].threads, 0, BUFFERS_HOST },
                                                placement_of(&candidate),
                                                &node,
                                                NULL,
                                                NULL,
                                                .plugin = "pmix",
                                                .has_slot_per_thread =
                                                    same_text(rows[i].version, OPEN_MPI_UNDER_LSF) };
        const struct launcher *launcher = !rows[i].version                   ? &srun_launcher
                                          : same_text(rows[i].version, FLUX) ? &flux_launcher
                                                                             : launcher_find(rows[i].version);
        struct recipe recipe = { 0 };
        struct strlist commands = { 0 };
        struct error err;

        strlist_add(&recipe.launch, "launcher");
        const int rc = launcher_describe(launcher, &request, &recipe, &err);
        shell_preparation(&recipe, "", &commands);
        strlist_take(&commands, shell_launch(&recipe));
        char *text = strlist_join(&commands, "; ");
        assert_contains(rc ? err.text : text, rows[i].expected);
        free(text);
        strlist_clear(&commands);
        recipe_clear(&recipe);
    }
    node_clear(&node);
}

TEST(each_launcher_gets_a_rank_order_in_its_own_words)
{
    static const struct {
        const char *version;
        int nodes;
        const char *expected;
    } rows[] = {
        { NULL, 2,
          " order -- launcher --mpi=pmix --ntasks=6 --export=ALL --kill-on-bad-exit=1 "
          "--distribution=arbitrary '--nodelist={hosts}' --cpu-bind=none " },
        { "HYDRA build details:\n Version: 4.3.0\n", 2, "Hydra before 5.0.2 cannot" },
        { "HYDRA build details:\n Version: 5.0.2\n", 2, "-n 6 -rankmap '{node-numbers}' -bind-to none " },
        { OPEN_MPI_4, 2, "--mca rmaps seq --hostfile '{hosts}' --bind-to none " },
        { OPEN_MPI_5, 2, "--map-by 'seq:file={hosts}' --bind-to none " },
        { INTEL, 2, "-bootstrap slurm -machinefile '{hosts}' " },
        { HYDRA, 1, "launcher -n 3 -bind-to none " },
        { HYDRA, 1, " bind --order --" },
        { "some other mpiexec", 2, "cannot give a rank order" },
    };
    struct rank_place places[] = { { 0, 0 }, { 1, 0 }, { 0, 1 }, { 0, 2 }, { 1, 1 }, { 1, 2 } };
    const struct rank_order order = { { places, COUNT_OF(places) }, .nodes = 2 };
    struct node node = node_make();

    for (size_t i = 0; i < COUNT_OF(rows); i++) {
        const struct launch_request request = { rows[i].version,
                                                &(struct shape){ rows[i].nodes, 3, 1, 0, BUFFERS_HOST },
                                                { SPREAD_PROFILE, .binding = BIND_NEAREST, .order = &order },
                                                &node,
                                                .plugin = "pmix",
                                                .bootstrap = "slurm" };
        struct recipe recipe = { 0 };
        struct error err;

        strlist_add(&recipe.launch, "launcher");
        const int rc = launcher_describe(rows[i].version ? launcher_find(rows[i].version) : &srun_launcher,
                                         &request, &recipe, &err);
        char *line = shell_launch(&recipe);

        assert_contains(rc ? err.text : line, rows[i].expected);
        free(line);
        recipe_clear(&recipe);
    }
    node_clear(&node);
}

TEST(a_rank_goes_by_the_variables_of_its_innermost_launcher)
{
    static const struct {
        const char *environment;
        struct rank_identity expected;
    } rows[] = {
        { "SLURM_LOCALID=1 SLURM_PROCID=3 SLURM_STEP_NUM_TASKS=4 SLURM_STEP_ID=7", { 3, 4, 7 } },
        { "SLURM_LOCALID=1 PMI_RANK=3 PMI_SIZE=4 SLURM_STEP_ID=7", { 3, 4, 7 } },
        { "SLURM_LOCALID=0 SLURM_PROCID=1 SLURM_STEP_ID=7 MPI_LOCALRANKID=1 PMI_ID=5 PMI_SIZE=8",
          { 5, 8, NO_STEP } },
        { "SLURM_LOCALID=0 SLURM_PROCID=1 SLURM_STEP_ID=7 OMPI_COMM_WORLD_LOCAL_RANK=0 "
          "OMPI_COMM_WORLD_RANK=2",
          { 2, 0, NO_STEP } },
        { "SLURM_LOCALID=0 SLURM_PROCID=0 PALS_RANKID=5 PALS_LOCAL_RANKID=1 PALS_LOCAL_SIZE=4",
          { 5, 0, NO_STEP } },
        { "SLURM_LOCALID=1 SLURM_PROCID=3 SLURM_STEP_NUM_TASKS=4 SLURM_STEP_ID=7 PALS_RANKID=3 "
          "PALS_LOCAL_RANKID=1",
          { 3, 4, 7 } },
        { "HOME=/", { -1, 0, NO_STEP } },
    };

    for (size_t i = 0; i < COUNT_OF(rows); i++) {
        struct strlist environment = { 0 };

        strlist_split(&environment, rows[i].environment, " ");
        const struct rank_identity identity = rank_identity_of(&environment);
        assert_memory_equal(&identity, &rows[i].expected, sizeof identity);
        strlist_clear(&environment);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = { cmocka_unit_test(placements_are_translated),
                                        cmocka_unit_test(each_launcher_gets_a_rank_order_in_its_own_words),
                                        cmocka_unit_test(
                                            a_rank_goes_by_the_variables_of_its_innermost_launcher) };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
