#include "common/file.h"
#include "common/memory.h"
#include "tests/unit/unit.h"
#include "tuner/topology/interconnect.h"

#include <stdlib.h>

static void attribute_write(const char *classes, const char *name, const char *text)
{
    struct error err;
    char *path = xformat("%s/%s", classes, name),
         *directory = xstrndup(path, (size_t)(strrchr(path, '/') - path));

    assert_int_equal(directory_create(directory, &err), 0);
    assert_int_equal(file_replace(path, text, &err), 0);
    free(directory);
    free(path);
}

/* Each row adds a file to the node of the rows before. */
TEST(the_fastest_network_that_is_up_is_named)
{
    static const struct {
        const char *file, *text, *words;
    } rows[] = {
        { "net/lo/operstate", "unknown\n", "" },
        { "net/veth0/operstate", "up\n", "virtual Ethernet" },
        { "net/veth0/speed", "10000\n", "virtual Ethernet" },
        { "net/eth0/device/uevent", "DRIVER=igb\n", "virtual Ethernet" },
        { "net/eth0/operstate", "up\n", "Ethernet" },
        { "net/eth0/speed", "-1\n", "Ethernet" },
        { "net/eth0/speed", "2500\n", "Ethernet, 1 port of 2.5 Gbit/s" },
        { "infiniband/mlx5_0/ports/1/link_layer", "Ethernet\n", "Ethernet, 1 port of 2.5 Gbit/s" },
        { "infiniband/mlx5_0/ports/1/state", "4: ACTIVE\n", "Ethernet with RDMA" },
        { "infiniband/mlx5_0/ports/1/rate", "25 Gb/sec (1X EDR)\n",
          "Ethernet with RDMA, 1 port of 25 Gbit/s" },
        { "infiniband/mlx5_1/ports/1/link_layer", "InfiniBand\n", NULL },
        { "infiniband/mlx5_1/ports/1/rate", "200 Gb/sec (4X HDR)\n", NULL },
        { "infiniband/mlx5_1/ports/1/state", "1: DOWN\n", "Ethernet with RDMA, 1 port of 25 Gbit/s" },
        { "infiniband/mlx5_1/ports/1/state", "4: ACTIVE\n", "InfiniBand, 1 port of 200 Gbit/s" },
        { "infiniband/mlx5_1/ports/2/link_layer", "InfiniBand\n", NULL },
        { "infiniband/mlx5_1/ports/2/state", "4: ACTIVE\n", NULL },
        { "infiniband/mlx5_1/ports/2/rate", "100 Gb/sec (4X EDR)\n", "InfiniBand, 1 port of 200 Gbit/s" },
        { "infiniband/mlx5_1/ports/2/rate", "200 Gb/sec (4X HDR)\n", "InfiniBand, 2 ports of 200 Gbit/s" },
        { "infiniband/hfi1_0/ports/1/state", "4: ACTIVE\n", "Omni-Path" },
        { "cxi/cxi0/uevent", "\n", "Slingshot" },
    };
    char classes[] = "/tmp/interconnect-XXXXXX";

    assert_non_null(mkdtemp(classes));
    for (size_t i = 0; i < COUNT_OF(rows); i++) {
        attribute_write(classes, rows[i].file, rows[i].text);
        char *words = interconnect_describe(classes);

        if (rows[i].words)
            assert_string_equal(words ? words : "", rows[i].words);
        free(words);
    }
    directory_remove(classes);
}

int main(void)
{
    const struct CMUnitTest tests[] = { cmocka_unit_test(the_fastest_network_that_is_up_is_named) };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
