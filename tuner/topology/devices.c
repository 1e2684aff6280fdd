#include "tuner/topology/devices.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum pci_vendor { PCI_NVIDIA = 0x10de, PCI_AMD = 0x1002, PCI_CRAY = 0x17db };
enum pci_class { PCI_ETHERNET = 0x0200, PCI_VGA = 0x0300, PCI_ACCELERATOR = 0x1200 };
enum { PORTS_MAX = 8, GIDS_MAX = 256, UNNUMBERED = 1 << 20 };

static const char PORT_ACTIVE[] = "4"; /* IBV_PORT_ACTIVE */

static struct device *device_add(hwloc_topology_t topology, hwloc_obj_t pci, enum device_kind kind,
                                 struct device_list *list)
{
    const struct hwloc_pcidev_attr_s *at = &pci->attr->pcidev;
    struct device *device = ARRAY_APPEND(*list);

    device->kind = kind;
    device->pci = xformat("%04x:%02x:%02x.%x", at->domain, at->bus, at->dev, at->func);
    device->cpus = checked(hwloc_bitmap_dup(hwloc_get_non_io_ancestor_obj(topology, pci)->cpuset));
    /* A GPU's own memory can be a NUMA node without CPUs. */
    if (hwloc_bitmap_iszero(device->cpus))
        hwloc_bitmap_copy(device->cpus, hwloc_topology_get_topology_cpuset(topology));
    device->bridges = checked(hwloc_bitmap_alloc());
    for (hwloc_obj_t above = pci->parent; above->type == HWLOC_OBJ_BRIDGE; above = above->parent)
        hwloc_bitmap_set(device->bridges, above->logical_index);
    return device;
}

static bool is_gpu(hwloc_obj_t pci)
{
    const struct hwloc_pcidev_attr_s *at = &pci->attr->pcidev;
    /* AMD's display chips on server boards (Rage XL, ES1000) compute nothing. */
    const bool console = at->vendor_id == PCI_AMD && (at->device_id == 0x4752 || at->device_id == 0x515e);

    return (at->vendor_id == PCI_NVIDIA || at->vendor_id == PCI_AMD) && !console &&
           (at->class_id >> 8 == PCI_VGA >> 8 || at->class_id == PCI_ACCELERATOR);
}

static void gpu_add(hwloc_topology_t topology, hwloc_obj_t pci, struct device_list *gpus)
{
    const bool amd = pci->attr->pcidev.vendor_id == PCI_AMD;
    struct device *gpu = device_add(topology, pci, amd ? DEVICE_AMD : DEVICE_NVIDIA, gpus);

    gpu->index = UNNUMBERED;
    for (hwloc_obj_t os = pci->io_first_child; os; os = os->next_sibling) {
        const char *uuid = hwloc_obj_get_info_by_name(os, amd ? "AMDUUID" : "NVIDIAUUID");
        const char *name = os->name ? os->name : "";

        if (!gpu->name)
            gpu->name = xstrdup(hwloc_obj_get_info_by_name(os, "GPUModel"));
        if (uuid && !gpu->uuid)
            gpu->uuid = xformat("%s%s", amd ? "GPU-" : "", uuid);
        /* CUDA can be told to number by PCI address. ROCm cannot, so use its numbers: OpenCL's, which comes
         * from the runtime itself, before that of the management library. */
        if (amd && starts_with(name, "opencl") && strchr(name, 'd'))
            gpu->index = (int)strtol(strchr(name, 'd') + 1, NULL, 10);
        else if (amd && starts_with(name, "rsmi") && gpu->index == UNNUMBERED)
            gpu->index = (int)strtol(name + strlen("rsmi"), NULL, 10);
    }
}

static void ports_add(hwloc_topology_t topology, hwloc_obj_t pci, hwloc_obj_t os, struct device_list *nics)
{
    const enum device_kind kind =
        pci->attr->pcidev.class_id == PCI_ETHERNET ? DEVICE_RDMA_ETHERNET : DEVICE_FABRIC;

    for (int port = 1; port <= PORTS_MAX; port++) {
        char *key = xformat("Port%dState", port);
        const char *state = hwloc_obj_get_info_by_name(os, key);

        if (state ? !strcmp(state, PORT_ACTIVE) : port == 1)
            device_add(topology, pci, kind, nics)->name = xformat("%s:%d", os->name, port);
        free(key);
    }
}

/* From hwloc 3 a device has several types, and an OpenFabrics device is a network device too. */
static bool is_named(hwloc_obj_t os, unsigned long type)
{
    if (os->type != HWLOC_OBJ_OS_DEVICE || !os->name)
        return false;
#if HWLOC_API_VERSION >= 0x30000
    const unsigned long types = os->attr->osdev.types;

    return type == (types & HWLOC_OBJ_OSDEV_OPENFABRICS ? HWLOC_OBJ_OSDEV_OPENFABRICS : types);
#else
    return os->attr->osdev.type == type;
#endif
}

/* An iWARP port's only GID is its MAC address and zeroes, which hwloc leaves out as if it were unset. */
static bool is_iwarp(hwloc_obj_t pci, hwloc_obj_t os)
{
    bool lacks_gid = pci->attr->pcidev.class_id == PCI_ETHERNET &&
                     same_text(hwloc_obj_get_info_by_name(os, "Port1State"), PORT_ACTIVE);

    for (int gid = 0; lacks_gid && gid < GIDS_MAX; gid++) {
        char *key = xformat("Port1GID%d", gid);

        lacks_gid = !hwloc_obj_get_info_by_name(os, key);
        free(key);
    }
    return lacks_gid;
}

/* UCX reaches these adapters through their IP interfaces alone. */
static bool is_foreign_to_ucx(hwloc_obj_t pci, hwloc_obj_t os)
{
    return same_text(os->subtype, "BXI") || starts_with(os->name, "cxi") || starts_with(os->name, "usnic") ||
           is_iwarp(pci, os);
}

/* An RDMA adapter also has an IP interface, which is not listed beside it. */
static void nic_add(hwloc_topology_t topology, hwloc_obj_t pci, struct device_list *nics)
{
    const enum device_kind kind = pci->attr->pcidev.vendor_id == PCI_CRAY ? DEVICE_FABRIC : DEVICE_ETHERNET;
    bool rdma = false;

    for (hwloc_obj_t os = pci->io_first_child; os; os = os->next_sibling)
        if (is_named(os, HWLOC_OBJ_OSDEV_OPENFABRICS) && !is_foreign_to_ucx(pci, os)) {
            ports_add(topology, pci, os, nics);
            rdma = true;
        }
    for (hwloc_obj_t os = pci->io_first_child; os && !rdma; os = os->next_sibling)
        if (is_named(os, HWLOC_OBJ_OSDEV_NETWORK) && !is_foreign_to_ucx(pci, os))
            device_add(topology, pci, kind, nics)->name = xstrdup(os->name);
}

static void list_truncate(struct device_list *list, size_t count)
{
    while (list->count > count) {
        struct device *device = &list->items[--list->count];

        free(device->name);
        free(device->uuid);
        free(device->pci);
        hwloc_bitmap_free(device->cpus);
        hwloc_bitmap_free(device->bridges);
    }
}

static int gpu_compare(const void *left, const void *right)
{
    const struct device *a = left, *b = right;

    if (a->kind != b->kind)
        return a->kind < b->kind ? -1 : 1;
    return a->index != b->index ? (a->index > b->index) - (a->index < b->index) : strcmp(a->pci, b->pci);
}

static int nic_compare(const void *left, const void *right)
{
    return strverscmp(((const struct device *)left)->name, ((const struct device *)right)->name);
}

static void list_order(struct device_list *list, int (*compare)(const void *, const void *))
{
    if (list->count)
        qsort(list->items, list->count, sizeof *list->items, compare);
    for (size_t i = 0; i < list->count; i++)
        list->items[i].index = (int)i;
}

static void devices_read(hwloc_topology_t topology, struct devices *devices)
{
    for (hwloc_obj_t pci = NULL; (pci = hwloc_get_next_pcidev(topology, pci));)
        if (is_gpu(pci))
            gpu_add(topology, pci, &devices->gpus);
        else
            nic_add(topology, pci, &devices->nics);
    list_order(&devices->gpus, gpu_compare);
    list_order(&devices->nics, nic_compare);
    /* Beside NVIDIA's GPUs, one of AMD's is the processor's own graphics. */
    for (size_t i = 0; i < devices->gpus.count; i++)
        if (devices->gpus.items[i].kind != devices->gpus.items[0].kind)
            list_truncate(&devices->gpus, i);
}

/* Left alone, hwloc starts the GPUs' runtimes and visits every CPU, which can take seconds. */
static void discovery_limit(hwloc_topology_t topology)
{
#if HWLOC_API_VERSION >= 0x20100
    static const char *const slow[] = { "x86", "pci", "cuda", "nvml", "rsmi", "opencl", "levelzero", "gl" };

    for (size_t i = 0; i < COUNT_OF(slow); i++)
        hwloc_topology_set_components(topology, HWLOC_TOPOLOGY_COMPONENTS_FLAG_BLACKLIST, slow[i]);
#endif
    hwloc_topology_set_cache_types_filter(topology, HWLOC_TYPE_FILTER_KEEP_STRUCTURE);
    hwloc_topology_set_io_types_filter(topology, HWLOC_TYPE_FILTER_KEEP_IMPORTANT);
    /* Otherwise a device beside CPUs that the job may not use would seem near to all the others. */
    hwloc_topology_set_flags(topology, HWLOC_TOPOLOGY_FLAG_WHOLE_SYSTEM);
}

/* hwloc would read its variables itself, but describe this machine if they were wrong. */
static int topology_load(hwloc_topology_t topology, const char *xml, struct error *err)
{
    const char *synthetic = xml ? NULL : getenv("HWLOC_SYNTHETIC");

    if (xml && access(xml, R_OK))
        return fail_input(err, "cannot read %s: %s", xml, strerror(errno));
    if (xml && (hwloc_topology_set_xml(topology, xml) || hwloc_topology_load(topology)))
        return fail_input(err,
                          "%s is not a topology that hwloc " HWLOC_VERSION " can load; write one with "
                          "`lstopo FILE.xml`, or from hwloc 3 with `lstopo --export-xml-flags v2 FILE.xml`",
                          xml);
    if (synthetic && hwloc_topology_set_synthetic(topology, synthetic))
        return fail_input(err, "HWLOC_SYNTHETIC is not a topology that hwloc can load: %s", synthetic);
    return xml || !hwloc_topology_load(topology) ? 0 : fail_errno(err, "hwloc cannot describe this machine");
}

const char *topology_file(const char *xml)
{
    const char *inherited = getenv("HWLOC_XMLFILE");

    return xml || !inherited || !*inherited ? xml : inherited;
}

bool topology_is_local(const char *xml)
{
    return !topology_file(xml) && !getenv("HWLOC_SYNTHETIC");
}

static const char *host_name(hwloc_topology_t topology)
{
#if HWLOC_API_VERSION >= 0x30000
    return hwloc_get_info_by_name(hwloc_topology_get_infos(topology), "HostName");
#else
    return hwloc_obj_get_info_by_name(hwloc_get_root_obj(topology), "HostName");
#endif
}

int devices_describe(const char *xml, struct node *node, struct devices *devices, struct error *err)
{
    hwloc_topology_t topology;

    if (hwloc_topology_init(&topology))
        return fail_errno(err, "cannot start hwloc");
    discovery_limit(topology);
    const int rc = topology_load(topology, topology_file(xml), err);
    if (!rc) {
        hwloc_obj_t root = hwloc_get_root_obj(topology),
                    package = hwloc_get_obj_by_type(topology, HWLOC_OBJ_PACKAGE, 0);

        node_from_topology(topology, node);
        node->host = xstrdup(host_name(topology));
        node->cpu = xstrdup(hwloc_obj_get_info_by_name(package ? package : root, "CPUModel"));
        devices_read(topology, devices);
        if (hwloc_topology_is_thissystem(topology))
            gpu_driver_consult(&devices->gpus);
    }
    hwloc_topology_destroy(topology);
    return rc;
}

struct device *device_list_add(struct device_list *list, const struct device *device)
{
    struct device *copy = ARRAY_APPEND(*list);

    *copy = *device;
    copy->name = xstrdup(device->name);
    copy->uuid = xstrdup(device->uuid);
    copy->pci = xstrdup(device->pci);
    copy->cpus = checked(hwloc_bitmap_dup(device->cpus));
    copy->bridges = checked(hwloc_bitmap_dup(device->bridges));
    return copy;
}

void device_list_clear(struct device_list *list)
{
    list_truncate(list, 0);
    free(list->items);
    *list = (struct device_list){ 0 };
}

void devices_clear(struct devices *devices)
{
    device_list_clear(&devices->gpus);
    device_list_clear(&devices->nics);
}

bool nic_is_called(const struct device *nic, const char *name)
{
    return starts_with(nic->name, name) && (!nic->name[strlen(name)] || nic->name[strlen(name)] == ':');
}

bool nic_is_listed(const struct device *nic, const struct strlist *names)
{
    for (size_t i = 0; i < names->count; i++)
        if (nic_is_called(nic, names->items[i]))
            return true;
    return false;
}

enum device_kind devices_fastest_network(const struct devices *devices)
{
    enum device_kind fastest = DEVICE_ETHERNET;

    ARRAY_FOREACH (const struct device, nic, devices->nics)
        if (nic->kind > fastest)
            fastest = nic->kind;
    return fastest;
}
