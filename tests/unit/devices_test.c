#include "tests/unit/unit.h"

#include "tuner/topology/offer.h"

#include <stdlib.h>
#include <unistd.h>

#define SETS "cpuset=\"0x1\" complete_cpuset=\"0x1\" nodeset=\"0x1\" complete_nodeset=\"0x1\""
#define INFO(name, value) "<info name=\"" name "\" value=\"" value "\"/>"
#define ACTIVE INFO("Port1State", "4")
#define GID(index) INFO("Port1GID" index, "fe80:0000:0000:0000:0202:c9ff:fe00:0001")
#define VERBS(name, infos) "<object type=\"OSDev\" name=\"" name "\" osdev_type=\"3\">" infos "</object>"
#define ETH0 "<object type=\"OSDev\" name=\"eth0\" osdev_type=\"2\"/>"

/* Of a node with one PCI device. */
static struct devices devices_of(const char *pci_class, const char *children)
{
    char path[] = "/tmp/devices_test.XXXXXX";
    FILE *out = fdopen(mkstemp(path), "w");
    struct devices devices = { 0 };
    struct node node = { 0 };
    struct error err;

    assert_non_null(out);
    fprintf(out,
            "<?xml version=\"1.0\"?>\n<topology version=\"2.0\">\n"
            "<object type=\"Machine\" os_index=\"0\" " SETS
            ">" INFO("HostName", "n1") "<object type=\"NUMANode\" os_index=\"0\" " SETS
                                       "/><object type=\"PU\" os_index=\"0\" " SETS "/>"
                                       "<object type=\"PCIDev\" pci_busid=\"0000:10:00.0\" pci_type=\"%s "
                                       "[0001:0001] [0000:0000] 00\">"
                                       "%s</object></object></topology>\n",
            pci_class, children);
    assert_int_equal(fclose(out), 0);
    const int rc = devices_describe(path, &node, &devices, &err);
    unlink(path);
    assert_int_equal(rc, 0);
    assert_string_equal(node.host, "n1");
    node_clear(&node);
    return devices;
}

TEST(an_adapter_has_the_name_by_which_ucx_can_use_it)
{
    static const struct {
        const char *pci_class, *children, *name;
        enum device_kind kind;
    } rows[] = {
        { "0207", ETH0 VERBS("mlx5_0", ACTIVE GID("0")), "mlx5_0:1", DEVICE_FABRIC },
        { "0200", ETH0 VERBS("mlx5_0", ACTIVE GID("0")), "mlx5_0:1", DEVICE_RDMA_ETHERNET },
        { "0200", ETH0 VERBS("mlx5_0", ACTIVE GID("4")), "mlx5_0:1", DEVICE_RDMA_ETHERNET },
        { "0200", ETH0 VERBS("irdma0", ACTIVE), "eth0", DEVICE_ETHERNET },
        { "0200", ETH0 VERBS("usnic_0", ACTIVE GID("0")), "eth0", DEVICE_ETHERNET },
        { "0000", ETH0 "<object type=\"OSDev\" name=\"bxi0\" subtype=\"BXI\" osdev_type=\"3\"/>", "eth0",
          DEVICE_ETHERNET },
    };

    for (size_t i = 0; i < COUNT_OF(rows); i++) {
        struct devices devices = devices_of(rows[i].pci_class, rows[i].children);

        assert_int_equal(devices.nics.count, 1);
        assert_string_equal(devices.nics.items[0].name, rows[i].name);
        assert_int_equal(devices.nics.items[0].kind, rows[i].kind);
        devices_clear(&devices);
    }
}

TEST(a_name_without_a_port_means_all_ports)
{
    static const struct {
        const char *value;
        size_t ports;
    } rows[] = {
        { "mlx5_1", 2 }, { "mlx5_1:2", 1 }, { "mlx5_1,mlx5_10:1", 3 }, { "mlx5_1,lo", 0 }, { "mlx5", 0 }
    };
    struct devices devices =
        devices_of("0207", VERBS("mlx5_1", ACTIVE INFO("Port2State", "4")) VERBS("mlx5_10", ACTIVE));

    for (size_t i = 0; i < COUNT_OF(rows); i++) {
        struct strlist environment = { 0 };
        struct offer offer = { 0 };

        strlist_addf(&environment, NET_DEVICES "=%s", rows[i].value);
        offer_make(&devices, &environment, &offer);
        assert_int_equal(offer.nics.count, rows[i].ports);
        offer_clear(&offer);
        strlist_clear(&environment);
    }
    devices_clear(&devices);
}

int main(void)
{
    const struct CMUnitTest tests[] = { cmocka_unit_test(an_adapter_has_the_name_by_which_ucx_can_use_it),
                                        cmocka_unit_test(a_name_without_a_port_means_all_ports) };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
