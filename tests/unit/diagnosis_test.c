/* Synthetic probes, of jobs that are too large to launch here. */
#include "tests/unit/unit.h"

#include "tuner/format/fold.h"
#include "tuner/tools/check/diagnosis.h"

#include <stdlib.h>

enum { CORES = 112, DOMAINS = 4, DOMAIN_CORES = CORES / DOMAINS };

static const struct launch_line srun_line = { .launcher = &srun_launcher };

static hwloc_bitmap_t range_create(int first, int count)
{
    hwloc_bitmap_t range = hwloc_bitmap_alloc();

    if (count)
        hwloc_bitmap_set_range(range, (unsigned)first, first + count - 1);
    return range;
}

/* Nodes of two sockets and four NUMA domains, filled in order, whose ranks share out the cores. */
static struct probe probe_create(int hosts, int per_host)
{
    static const int sizes[LEVEL_COUNT] = {
        [LEVEL_CORE] = 1, [LEVEL_NUMA] = DOMAIN_CORES, [LEVEL_SOCKET] = CORES / 2
    };
    struct probe probe = { .job_count = 1 };

    for (int i = 0; i < hosts; i++) {
        struct probed_host *host = ARRAY_APPEND(probe.hosts);

        host->node.host = xformat("node%03d", i + 1);
        for (enum level level = 0; level < LEVEL_COUNT; level++)
            for (int first = 0; first < CORES; first += sizes[level])
                *ARRAY_APPEND(host->node.levels[level]) = range_create(first, sizes[level]);
    }
    for (int rank = 0; rank < hosts * per_host; rank++)
        *ARRAY_APPEND(probe.ranks) =
            (struct probed_rank){ .rank = rank,
                                  .host = (size_t)(rank / per_host),
                                  .cpus =
                                      range_create(rank % per_host * (CORES / per_host), CORES / per_host),
                                  .devices = { range_create(0, 0), range_create(0, 0) },
                                  .daemon_cpus = range_create(0, 0),
                                  .tcp_from = -1 };
    ARRAY_FOREACH (const struct probed_rank, rank, probe.ranks)
        *ARRAY_APPEND(probe.hosts.items[rank->host].ranks) = rank;
    return probe;
}

/* Frees the probe. The caller frees the text. */
static char *judged(struct probe *probe, judge *run)
{
    struct diagnosis diagnosis = { .probe = probe, .line = &srun_line, .library = xstrdup("MPI") };
    struct text text;

    run(&diagnosis);
    diagnosis_write_text(&diagnosis, false, text_open(&text));
    diagnosis_clear(&diagnosis);
    probe_clear(probe);
    return text_close(&text);
}

TEST(lists_fold)
{
    static const char *const numbers[][2] = { { "", "" },
                                              { "7", "7" },
                                              { "0-3,8", "0-3,8" },
                                              { "0,2,4,6", "0,2,4,6" },
                                              { "1,5,9,13,17,20-21", "1,5,...,17,20-21" },
                                              { "0,3,5,8,10,13,15,18", "0,3,5,8,10,13 and 2 more" } };
    static const char *const hosts[][2] = { { "n10 n9 n9 login n12", "login,n[9-10,12]" },
                                            { "a1", "a1" },
                                            { "c098 c099 c100 g1", "c[098-100],g1" },
                                            { "n1 n3 n5 n7 n9 n11 n13", "n[1,3,5,7,9,11] and 1 more" } };

    for (size_t i = 0; i < COUNT_OF(numbers); i++) {
        hwloc_bitmap_t bitmap = hwloc_bitmap_alloc();

        hwloc_bitmap_list_sscanf(bitmap, numbers[i][0]);
        char *text = fold_numbers(bitmap);
        assert_string_equal(text, numbers[i][1]);
        free(text);
        hwloc_bitmap_free(bitmap);
    }
    for (size_t i = 0; i < COUNT_OF(hosts); i++) {
        struct strlist names = { 0 };

        strlist_split(&names, hosts[i][0], " ");
        char *text = fold_hosts(&names);
        assert_string_equal(text, hosts[i][1]);
        free(text);
        strlist_clear(&names);
    }
}

static int line_count(const char *text)
{
    int count = 0;

    for (; *text; text++)
        count += *text == '\n';
    return count;
}

TEST(thousands_of_ranks_fit_a_screen_and_the_odd_node_shows)
{
    struct probe probe = probe_create(128, CORES);

    hwloc_bitmap_only(probe.ranks.items[40 * CORES + 1].cpus, 0);
    char *text = judged(&probe, judge_binding);
    assert_contains(text, "14336 ranks on 128 nodes");
    assert_contains(text, "28-55 (1 each)");
    assert_contains(text, "The same as on node001: node[002-040,042-128]");
    assert_contains(text, "shared-core: ranks 4480-4481 on node041 share 1 core (CPU 0).");
    assert_contains(text, "1 problem found.");
    assert_in_range(line_count(text), 1, 24);
    free(text);
}

TEST(nodes_that_all_differ_still_fit_a_screen)
{
    struct probe probe = probe_create(100, CORES);

    for (int host = 0; host < 100; host++)
        hwloc_bitmap_only(probe.ranks.items[host * CORES + host + 1].cpus, 0);
    char *text = judged(&probe, judge_binding);
    assert_contains(text, "--all shows");
    assert_contains(text, "node[001-100]");
    assert_in_range(line_count(text), 1, 36);
    free(text);
}

TEST(a_layout_that_cuts_across_domains_is_named)
{
    struct probe probe = probe_create(2, 7);
    char *text = judged(&probe, judge_binding);

    assert_contains(text, "across-numa: rank 1 on node001 spans NUMA domains 0-1 (CPUs 16-31)");
    assert_contains(text, "start a multiple of 4 ranks");
    free(text);
}

TEST(a_far_gpu_is_named_unless_even_sharing_forces_it)
{
    /* GPUs lie in domains 0, 2 and 3, and each rank has a domain. */
    static const struct {
        int gpus[DOMAINS];
        const char *verdict;
    } cases[] = { { { 0, 0, 1, 2 }, "No problems" },
                  { { 0, 0, 2, 1 }, "its GPU 2 is beside CPUs 84-111; GPU 1 is nearer" },
                  { { 0, 0, 0, 0 }, "In all: ranks 2-3" } };

    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        struct probe probe = probe_create(1, DOMAINS);

        for (int gpu = 0; gpu < 3; gpu++)
            *ARRAY_APPEND(probe.hosts.items->devices.gpus) =
                (struct device){ .index = gpu,
                                 .pci = xformat("%d", gpu),
                                 .cpus = range_create((gpu ? gpu + 1 : 0) * DOMAIN_CORES, DOMAIN_CORES) };
        for (int rank = 0; rank < DOMAINS; rank++)
            hwloc_bitmap_set(probe.ranks.items[rank].devices[ROLE_GPU], (unsigned)cases[i].gpus[rank]);
        char *text = judged(&probe, judge_devices);
        assert_contains(text, cases[i].verdict);
        free(text);
    }

    /* Four ranks, and two GPUs on the first socket: nothing better is to be had. */
    struct probe probe = probe_create(1, DOMAINS);
    for (int gpu = 0; gpu < 2; gpu++)
        *ARRAY_APPEND(probe.hosts.items->devices.gpus) = (struct device){
            .index = gpu, .pci = xformat("%d", gpu), .cpus = range_create(gpu * DOMAIN_CORES, DOMAIN_CORES)
        };
    for (int rank = 0; rank < DOMAINS; rank++)
        hwloc_bitmap_set(probe.ranks.items[rank].devices[ROLE_GPU], (unsigned)rank % 2);
    char *text = judged(&probe, judge_devices);
    assert_contains(text, "No problems");
    free(text);
}

TEST(a_gpu_of_the_ranks_own_domain_is_nearer_than_one_of_the_next)
{
    /* Each rank has the first core of a domain, and each GPU is beside the last eight cores of one. */
    static const struct {
        int first_cores[2];
        const char *verdict;
    } cases[] = { { { 20, DOMAIN_CORES + 20 }, "No problems" },
                  { { DOMAIN_CORES + 20, 20 }, "GPU 1 is nearer" } };

    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        struct probe probe = probe_create(1, 2);

        for (int rank = 0; rank < 2; rank++) {
            *ARRAY_APPEND(probe.hosts.items->devices.gpus) = (struct device){
                .index = rank, .pci = xformat("%d", rank), .cpus = range_create(cases[i].first_cores[rank], 8)
            };
            hwloc_bitmap_only(probe.ranks.items[rank].cpus, (unsigned)rank * DOMAIN_CORES);
            hwloc_bitmap_set(probe.ranks.items[rank].devices[ROLE_GPU], (unsigned)rank);
        }
        char *text = judged(&probe, judge_devices);
        assert_contains(text, cases[i].verdict);
        free(text);
    }
}

TEST(slow_nodes_and_links_are_told_apart)
{
    enum { ANY = -1, NONE = -2 };
    static const struct {
        int hosts, from, to;
        bool both_ways, is_late;
        const char *verdict, *count;
    } cases[] = {
        { 4, NONE, NONE, false, false, "Timed 6 of 6 pairs", "No problems" },
        { 3, 1, ANY, true, false, "slow-node: node002 sends and receives slowly", "1 problem" },
        { 4, 2, ANY, true, false, "slow-node: node003 sends and receives slowly", "1 problem" },
        { 32, ANY, 9, false, false, "slow-node: node010 receives slowly, with 31 of 31 partners: 5000 MB/s",
          "1 problem" },
        { 8, 0, ANY, true, true, "20.0 us where good links", "1 problem" },
        { 4, 0, 3, true, false, "slow-link: the link from node001 to node004 is slow", "1 problem" },
        { 2, 1, 0, false, false, "slow-link: the link from node002 to node001 is slow", "1 problem" },
    };

    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        struct probe probe = probe_create(cases[i].hosts, 1);

        for (int pair = 0; pair < cases[i].hosts * cases[i].hosts; pair++) {
            const int ends[] = { pair / cases[i].hosts, pair % cases[i].hosts };
            bool is_faulty = false;

            for (int way = 0; way <= cases[i].both_ways; way++)
                is_faulty |= (cases[i].from == ANY || cases[i].from == ends[way]) &&
                             (cases[i].to == ANY || cases[i].to == ends[!way]);
            const double rate = is_faulty && !cases[i].is_late ? 5000 : 12000 - 1500 * (pair % 3);
            /* One sound link was in another's way at first. */
            if (ends[0] != ends[1])
                *ARRAY_APPEND(probe.links) =
                    (struct probed_link){ (size_t)ends[0], (size_t)ends[1],
                                          is_faulty && cases[i].is_late ? 20 : 1 + pair % 2, rate,
                                          pair == 7 ? 3000 : rate };
        }
        char *text = judged(&probe, judge_links);
        assert_contains(text, cases[i].verdict);
        assert_contains(text, cases[i].count);
        free(text);
    }
}

TEST(half_the_bandwidth_is_a_fault_except_over_tcp)
{
    for (int over_tcp = 0; over_tcp < 2; over_tcp++) {
        struct probe probe = probe_create(2, 1);

        for (size_t host = 0; host < 2; host++) {
            *ARRAY_APPEND(probe.links) = (struct probed_link){ host, !host, 10, host ? 1000 : 2000, 2000 };
            probe.ranks.items[host].tcp_from = over_tcp ? !host : -1;
        }
        char *text = judged(&probe, judge_links);
        assert_contains(text, over_tcp ? "No problems" : "slow-link");
        free(text);
    }
}

TEST(tcp_for_want_of_locked_memory_says_so)
{
    static const char *const rows[][2] = {
        { "", "built for this network" },
        { "ib_iface.c:1230 UCX  ERROR mlx5_0: ibv_create_cq(cqe=4096) failed: Cannot allocate memory : "
          "Please set max locked memory (ulimit -l) to 'unlimited' (current: 64 kbytes)\n",
          "ulimit" },
    };

    for (size_t i = 0; i < COUNT_OF(rows); i++) {
        struct probe probe = probe_create(2, 1);

        ARRAY_FOREACH (struct probed_host, host, probe.hosts)
            *ARRAY_APPEND(host->devices.nics) = (struct device){ .kind = DEVICE_FABRIC,
                                                                 .name = xstrdup("mlx5_0:1"),
                                                                 .cpus = range_create(0, CORES) };
        probe.hosts.items[0].log = xstrdup(rows[i][0]);
        probe.ranks.items[1].tcp_from = 0;
        char *text = judged(&probe, judge_tcp);
        assert_contains(text, rows[i][1]);
        free(text);
    }
}

TEST(a_busy_process_counts_only_if_it_cannot_move_to_an_idle_core)
{
    static const struct {
        int cpu_count;
        const char *verdict;
    } cases[] = { { 1, "(solver, pid 7) is busy on CPU 0 of node001, where rank 0 runs, while" },
                  { CORES, "No problems" } };

    unsetenv("MPITUNER_IGNORE_LOAD");
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        struct probe probe = probe_create(1, 1);

        hwloc_bitmap_only(probe.ranks.items->cpus, 0);
        *ARRAY_APPEND(probe.hosts.items->busy) =
            (struct busy_task){ 7, 0, xstrdup("solver"), range_create(0, cases[i].cpu_count) };
        char *text = judged(&probe, judge_load);
        assert_contains(text, cases[i].verdict);
        assert_true(i || strstr(text, "1-111 are idle"));
        free(text);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(lists_fold),
        cmocka_unit_test(thousands_of_ranks_fit_a_screen_and_the_odd_node_shows),
        cmocka_unit_test(nodes_that_all_differ_still_fit_a_screen),
        cmocka_unit_test(a_layout_that_cuts_across_domains_is_named),
        cmocka_unit_test(a_far_gpu_is_named_unless_even_sharing_forces_it),
        cmocka_unit_test(a_gpu_of_the_ranks_own_domain_is_nearer_than_one_of_the_next),
        cmocka_unit_test(slow_nodes_and_links_are_told_apart),
        cmocka_unit_test(half_the_bandwidth_is_a_fault_except_over_tcp),
        cmocka_unit_test(tcp_for_want_of_locked_memory_says_so),
        cmocka_unit_test(a_busy_process_counts_only_if_it_cannot_move_to_an_idle_core),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
