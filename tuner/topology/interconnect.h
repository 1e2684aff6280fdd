/* A node's fastest network in words, for readers. devices.h has its adapters, but hwloc knows no link's rate.
 */
#ifndef TUNER_TOPOLOGY_INTERCONNECT_H
#define TUNER_TOPOLOGY_INTERCONNECT_H

#define SYSFS_CLASSES "/sys/class"

/* "InfiniBand, 2 ports of 200 Gbit/s", from the ports that are up. It holds no name that a site chose.
 * NULL if there is no network. The caller frees it. */
char *interconnect_describe(const char *classes);

#endif
