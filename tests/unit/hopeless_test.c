#include "tests/unit/unit.h"
#include "tuner/sweep/hopeless.h"

#define RDMA "# Transport: tcp\n# Device: eth0\n# Transport: rc_mlx5\n# Device: mlx5_0:1\n"
#define ETHERNET "# Transport: tcp\n# Device: eth0\n"
#define OVER_RC "UCX  INFO    ep_cfg[1]: tag(rc_mlx5/mlx5_0:1);\n"
#define OVER_TCP "UCX  INFO    ep_cfg[1]: tag(tcp/eth0);\n"

TEST(sockets_and_too_many_connections_are_not_tried)
{
    static const struct {
        char *name, *value;
        const char *listing, *log;
        int nodes;
        bool is_hopeless;
    } rows[] = {
        { "UCX_TLS", "self,sm,tcp,cuda_copy", RDMA, OVER_RC, 2, true },
        { "UCX_TLS", "self,sm,tcp", RDMA, OVER_TCP, 2, false },
        { "UCX_TLS", "self,sm,tcp", ETHERNET, NULL, 2, false },
        { "UCX_TLS", "self,posix,tcp,rc_mlx5", RDMA, OVER_RC, 16, false },
        { "OMPI_MCA_pml", "ob1", RDMA, OVER_RC, 2, true },
        { "OMPI_MCA_pml", "ob1", RDMA, OVER_RC, 1, false },
        { "OMPI_MCA_pml", "ob1", RDMA, OVER_TCP, 2, false },
        { "OMPI_MCA_pml", "ob1", RDMA, "[n1:7] selected ob1 best priority 20\n", 2, false },
        { "FI_PROVIDER", "tcp", "", "MPI startup(): libfabric provider: cxi\n", 2, true },
        { "FI_PROVIDER", "tcp", RDMA, "MPI startup(): libfabric provider: tcp;ofi_rxm\n", 2, false },
        { "FI_PROVIDER", "verbs", RDMA, "MPI startup(): libfabric provider: mlx\n", 2, false },
        { "UCX_TLS", "self,sm,rc_x", RDMA, OVER_RC, 4, false },
        { "UCX_TLS", "self,sm,rc_x", RDMA, OVER_RC, 16, true },
        { "UCX_TLS", "self,sm,dc_x", RDMA, OVER_RC, 16, false },
    };

    for (size_t i = 0; i < COUNT_OF(rows); i++) {
        const struct setting setting = { KNOB_VARIABLE, rows[i].name, rows[i].value, { 0 } };
        struct transports transports = { 0 };

        transports_parse(rows[i].listing, &transports);
        if (!setting_hopelessness(&setting, &(struct shape){ rows[i].nodes, 112, 1, 0, BUFFERS_HOST },
                                  &transports, rows[i].log) == rows[i].is_hopeless)
            fail_msg("row %zu", i);
        transports_clear(&transports);
    }
}

TEST(a_step_for_each_of_many_ranks_needs_large_messages)
{
    static const struct {
        char *collective, *name;
        int ranks;
        bool by_size, is_hopeless;
    } rows[] = {
        { "bcast", "basic_linear", 255, true, false }, { "bcast", "basic_linear", 256, true, true },
        { "bcast", "binomial", 1792, true, false },    { "gather", "basic_linear", 1792, true, false },
        { "allreduce", "ring", 1024, true, false },    { "allreduce", "ring", 1792, true, true },
        { "allreduce", "lr", 256, false, true },       { "allreduce", "smp_rsag_lr", 1792, false, false },
        { "alltoall", "pairwise", 1792, true, false }, { "alltoall", "pair", 256, false, true },
        { "barrier", "double_ring", 256, true, true }, { "allreduce", "7", 1792, true, false },
        { "alltoall", "two_proc", 32, true, true },    { "barrier", "ompi_two_procs", 2, false, false },
        { "alltoall", "rdb", 256, false, true },       { "allgather", "rdb", 256, false, false },
    };
    const struct sizes sizes = { (size_t[]){ 8, 1 << 20 }, 2 };

    for (size_t i = 0; i < COUNT_OF(rows); i++) {
        const struct algorithm_choice choice = { rows[i].collective, rows[i].name,
                                                 .by_size = rows[i].by_size };

        if (!algorithm_hopelessness(&choice, &(struct shape){ rows[i].ranks, 1, 1, 0, BUFFERS_HOST },
                                    &sizes) == rows[i].is_hopeless)
            fail_msg("row %zu", i);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(sockets_and_too_many_connections_are_not_tried),
        cmocka_unit_test(a_step_for_each_of_many_ranks_needs_large_messages),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
