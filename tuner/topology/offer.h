/* The GPUs and adapters that a job's environment leaves to it, and the variables that select among them. */
#ifndef TUNER_TOPOLOGY_OFFER_H
#define TUNER_TOPOLOGY_OFFER_H

#include "tuner/topology/devices.h"

#define CUDA_VISIBLE "CUDA_VISIBLE_DEVICES"
#define ROCR_VISIBLE "ROCR_VISIBLE_DEVICES"
#define NET_DEVICES "UCX_NET_DEVICES"

struct offer {
    enum device_kind vendor;
    /* In the order that a program would see them. One that the topology does not show, such as a MIG
     * instance, has no `pci`, and is near every CPU. */
    struct device_list gpus;
    struct strlist gpu_ids;  /* what selects each, in the vendor's variable: a number or a UUID */
    struct device_list nics; /* none if the choice is not ours to make */
};

/* `environment` is a list of NAME=VALUE, or NULL for our own. */
void offer_make(const struct devices *devices, const struct strlist *environment, struct offer *offer);
void offer_clear(struct offer *offer);

const char *offer_gpu_variable(const struct offer *offer);
/* What must change beside that variable for its value to mean what we do: NAME=VALUE to set, or NAME to
 * unset. Ends in NULL. */
const char *const *offer_gpu_companions(const struct offer *offer);
/* The values of the variables for these places in `gpus` or `nics`. The caller frees them. */
char *offer_gpu_value(const struct offer *offer, hwloc_const_bitmap_t places);
char *offer_nic_value(const struct offer *offer, hwloc_const_bitmap_t places);

#endif
