/* The GPUs and network adapters of a node, and the CPUs that are near each. */
#ifndef TUNER_TOPOLOGY_DEVICES_H
#define TUNER_TOPOLOGY_DEVICES_H

#include "tuner/topology/node.h"

enum device_kind {
    DEVICE_NVIDIA,
    DEVICE_AMD,
    /* Adapters, from the slowest kind to the fastest. */
    DEVICE_ETHERNET,
    DEVICE_RDMA_ETHERNET,
    DEVICE_FABRIC, /* InfiniBand, Omni-Path or Slingshot */
};

struct device {
    enum device_kind kind;
    int index;           /* its place in its list; for a GPU, the number that its vendor's runtime gives it */
    char *name;          /* an adapter's, as UCX_NET_DEVICES takes it; a GPU's model, or NULL */
    char *uuid;          /* a GPU's, as "GPU-...", or NULL */
    char *pci;           /* "0000:1b:00.0" */
    hwloc_bitmap_t cpus; /* the nearest, whether or not the job may use them */
    hwloc_bitmap_t bridges; /* the PCI bridges above it; two devices are the closer the more they share */
    bool denied; /* a GPU that this process may not open, and that its runtime therefore does not count */
};

struct device_list {
    struct device *items;
    size_t count;
};

struct devices {
    struct device_list gpus; /* of one vendor, in its order */
    struct device_list nics; /* a port each, by name, without those that are known to be down */
};

/* Describes the machine in hwloc's XML file `xml` or, if that is NULL, this one. The node's levels cover all
 * of it, and `allowed` what this process's control group permits, whatever the process is bound to. */
int devices_describe(const char *xml, struct node *node, struct devices *devices, struct error *err);
/* `xml`, or else the file that HWLOC_XMLFILE puts in the place of this machine, or else NULL. */
const char *topology_file(const char *xml);
/* Whether neither a file nor HWLOC_SYNTHETIC stands in for this machine. */
bool topology_is_local(const char *xml);
void devices_clear(struct devices *devices);

/* Matches this machine's GPUs with the driver's by PCI address, and orders and numbers them as the runtime
 * will. Those that this process may not open, as under Slurm's ConstrainDevices, come last. Without a driver,
 * nothing changes. Like hwloc, it looks under HWLOC_FSROOT. */
void gpu_driver_consult(struct device_list *gpus);

/* Appends a copy, and returns it. */
struct device *device_list_add(struct device_list *list, const struct device *device);
void device_list_clear(struct device_list *list);

/* Whether an entry of UCX_NET_DEVICES means this port. From UCX 1.22, "mlx5_0" means all of that adapter's.
 */
bool nic_is_called(const struct device *nic, const char *name);
bool nic_is_listed(const struct device *nic, const struct strlist *names);
/* The kind of the node's fastest adapters; DEVICE_ETHERNET if it has none. */
enum device_kind devices_fastest_network(const struct devices *devices);

#endif
