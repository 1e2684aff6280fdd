#include "tuner/topology/offer.h"

#include "tuner/os/environment.h"

#include <stdlib.h>
#include <string.h>
#include <strings.h>

enum { LONGEST_INDEX = 4 };

/* -1 unless `id` is a number. */
static int index_of(const char *id)
{
    return id[strspn(id, "0123456789")] || strlen(id) > LONGEST_INDEX ? -1 : (int)strtol(id, NULL, 10);
}

static void gpu_offer(struct offer *offer, const struct device *gpu, const char *id)
{
    if (strlist_contains(&offer->gpu_ids, id))
        return;
    strlist_add(&offer->gpu_ids, id);
    if (gpu)
        device_list_add(&offer->gpus, gpu);
    else
        *ARRAY_APPEND(offer->gpus) = (struct device){ .kind = offer->vendor,
                                                      .index = index_of(id),
                                                      .cpus = checked(hwloc_bitmap_alloc_full()),
                                                      .bridges = checked(hwloc_bitmap_alloc()) };
}

/* As the runtimes do, takes the start of a UUID for the whole, and stops at the first entry that is wrong. */
static void gpus_select(const struct device_list *gpus, const char *value, struct offer *offer)
{
    struct strlist ids = { 0 };

    strlist_split(&ids, value, ", ");
    for (size_t i = 0; i < ids.count; i++) {
        const char *id = ids.items[i];
        const int index = index_of(id);
        const bool is_uuid = starts_with(id, "GPU-") || starts_with(id, "MIG-");
        const struct device *found = NULL;

        ARRAY_FOREACH (const struct device, gpu, *gpus)
            if (!gpu->denied &&
                (is_uuid ? gpu->uuid && !strncasecmp(gpu->uuid, id, strlen(id)) : gpu->index == index))
                found = gpu;
        if (!found && !is_uuid && (index < 0 || gpus->count))
            break;
        gpu_offer(offer, found, id);
    }
    strlist_clear(&ids);
}

/* HIP selects again among the GPUs that ROCm shows, and takes CUDA's variable for its own. Slurm gives them
 * all one value, and means it once. */
static void hip_select(const struct strlist *environment, struct offer *offer)
{
    const char *own = environment_get(environment, "HIP_VISIBLE_DEVICES");
    const char *value = own ? own : environment_get(environment, CUDA_VISIBLE);
    struct offer narrower = { .vendor = offer->vendor };
    struct strlist ids = { 0 };

    if (!value || same_text(value, environment_get(environment, ROCR_VISIBLE)))
        return;
    strlist_split(&ids, value, ", ");
    for (size_t i = 0; i < ids.count; i++) {
        const int place = index_of(ids.items[i]);

        if (place < 0 || (size_t)place >= offer->gpus.count)
            break;
        gpu_offer(&narrower, &offer->gpus.items[place], offer->gpu_ids.items[place]);
    }
    strlist_clear(&ids);
    offer_clear(offer);
    *offer = narrower;
}

static void gpus_offer(const struct device_list *gpus, const struct strlist *environment, struct offer *offer)
{
    const bool only_rocm =
        environment_get(environment, ROCR_VISIBLE) && !environment_get(environment, CUDA_VISIBLE);

    offer->vendor = gpus->count ? gpus->items[0].kind : only_rocm ? DEVICE_AMD : DEVICE_NVIDIA;
    const char *value = environment_get(environment, offer_gpu_variable(offer));
    if (value)
        gpus_select(gpus, value, offer);
    ARRAY_FOREACH (const struct device, gpu, *gpus) {
        char *id = xformat("%d", gpu->index);

        if (!value && !gpu->denied)
            gpu_offer(offer, gpu, id);
        free(id);
    }
    if (offer->vendor == DEVICE_AMD)
        hip_select(environment, offer);
}

static bool names_are_known(const struct strlist *names, const struct device_list *nics)
{
    bool known = true;

    for (size_t i = 0; known && i < names->count; i++) {
        known = false;
        ARRAY_FOREACH (const struct device, nic, *nics)
            known |= nic_is_called(nic, names->items[i]);
    }
    return known;
}

/* Plain Ethernet ports are often down or on different networks, so ranks are dealt to them only on request.
 * A list that names something else, or adapters of several kinds, is no choice among equals. */
static void nics_offer(const struct devices *devices, const char *value, struct device_list *nics)
{
    const enum device_kind fastest = devices_fastest_network(devices);
    const bool is_open = !value || !strcmp(value, "all");
    struct strlist names = { 0 };
    bool alike = true;

    if (!is_open)
        strlist_split(&names, value, ", ");
    ARRAY_FOREACH (const struct device, nic, devices->nics)
        if (is_open ? nic->kind == fastest && fastest != DEVICE_ETHERNET : nic_is_listed(nic, &names)) {
            device_list_add(nics, nic);
            alike &= nic->kind == nics->items[0].kind;
        }
    if (!is_open && (!alike || !names_are_known(&names, nics)))
        device_list_clear(nics);
    strlist_clear(&names);
}

void offer_make(const struct devices *devices, const struct strlist *environment, struct offer *offer)
{
    struct strlist own = { 0 };

    if (!environment) {
        environment_inherit(&own);
        environment = &own;
    }
    gpus_offer(&devices->gpus, environment, offer);
    nics_offer(devices, environment_get(environment, NET_DEVICES), &offer->nics);
    strlist_clear(&own);
}

void offer_clear(struct offer *offer)
{
    device_list_clear(&offer->gpus);
    device_list_clear(&offer->nics);
    strlist_clear(&offer->gpu_ids);
}

const char *offer_gpu_variable(const struct offer *offer)
{
    return offer->vendor == DEVICE_AMD ? ROCR_VISIBLE : CUDA_VISIBLE;
}

const char *const *offer_gpu_companions(const struct offer *offer)
{
    static const char *const nvidia[] = { "CUDA_DEVICE_ORDER=PCI_BUS_ID", NULL };
    static const char *const amd[] = { "HIP_VISIBLE_DEVICES", CUDA_VISIBLE, "GPU_DEVICE_ORDINAL", NULL };

    return offer->vendor == DEVICE_AMD ? amd : nvidia;
}

static char *value_join(const struct offer *offer, bool of_gpus, hwloc_const_bitmap_t places)
{
    struct text text;
    FILE *out = text_open(&text);

    for (int place = -1; (place = hwloc_bitmap_next(places, place)) >= 0;)
        fprintf(out, "%s%s", place == hwloc_bitmap_first(places) ? "" : ",",
                of_gpus ? offer->gpu_ids.items[place] : offer->nics.items[place].name);
    return text_close(&text);
}

char *offer_gpu_value(const struct offer *offer, hwloc_const_bitmap_t places)
{
    return value_join(offer, true, places);
}

char *offer_nic_value(const struct offer *offer, hwloc_const_bitmap_t places)
{
    return value_join(offer, false, places);
}
