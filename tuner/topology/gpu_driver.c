/* What the kernel's GPU drivers say, read from /proc and /sys, since starting a runtime takes seconds. */
#include "tuner/topology/devices.h"

#include "common/file.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define NVIDIA_GPUS "%s/proc/driver/nvidia/gpus"
#define AMD_NODES "%s/sys/class/kfd/kfd/topology/nodes"

enum { LONGEST_FILE = 1 << 16, MOST_AMD_NODES = 256 };

/* Takes over `path`. */
static void lines_read(char *path, struct strlist *lines)
{
    struct error absent;
    char *text = file_read(path, LONGEST_FILE, NULL, &absent);

    if (text)
        strlist_split(lines, text, "\n");
    free(text);
    free(path);
}

/* What follows `key` on its line, or "". */
static const char *field(const struct strlist *lines, const char *key)
{
    for (size_t i = 0; i < lines->count; i++)
        if (starts_with(lines->items[i], key))
            return lines->items[i] + strlen(key) + strspn(lines->items[i] + strlen(key), " \t");
    return "";
}

/* Takes over `path`. A control group's ban shows here too, and unlike open() this wakes no GPU. */
static bool is_accessible(char *path, int mode)
{
    const bool accessible = !access(path, mode);

    free(path);
    return accessible;
}

static void text_replace(char **text, char *newer)
{
    free(*text);
    *text = newer;
}

static void nvidia_list(const char *root, const struct device_list *gpus, struct device_list *usable)
{
    ARRAY_FOREACH (const struct device, gpu, *gpus) {
        struct strlist lines = { 0 };

        lines_read(xformat(NVIDIA_GPUS "/%s/information", root, gpu->pci), &lines);
        const char *minor = field(&lines, "Device Minor:"), *uuid = field(&lines, "GPU UUID:");
        if (*minor && is_accessible(xformat("%s/dev/nvidia%s", root, minor), R_OK | W_OK)) {
            struct device *copy = device_list_add(usable, gpu);

            text_replace(&copy->name, xstrdup(field(&lines, "Model:")));
            /* Question marks stand in until the GPU has been used once. */
            if (*uuid && !strchr(uuid, '?'))
                text_replace(&copy->uuid, xstrdup(uuid));
        }
        strlist_clear(&lines);
    }
}

/* ROCm counts the driver's nodes in order. A partitioned GPU is several, which differ in the PCI function. */
static void amd_list(const char *root, const struct device_list *gpus, struct device_list *usable)
{
    for (int id = 0; id < MOST_AMD_NODES && is_accessible(xformat(AMD_NODES "/%d", root, id), F_OK); id++) {
        struct strlist lines = { 0 };

        lines_read(xformat(AMD_NODES "/%d/properties", root, id), &lines);
        const unsigned long location = strtoul(field(&lines, "location_id "), NULL, 10);
        const unsigned long long unique = strtoull(field(&lines, "unique_id "), NULL, 10);
        char *slot = xformat("%04lx:%02lx:%02lx.", strtoul(field(&lines, "domain "), NULL, 10), location >> 8,
                             location >> 3 & 0x1f);
        const bool opens =
            strtol(field(&lines, "simd_count "), NULL, 10) > 0 &&
            is_accessible(xformat("%s/dev/dri/renderD%s", root, field(&lines, "drm_render_minor ")),
                          R_OK | W_OK);

        ARRAY_FOREACH (const struct device, gpu, *gpus)
            if (opens && starts_with(gpu->pci, slot)) {
                text_replace(&device_list_add(usable, gpu)->uuid,
                             unique ? xformat("GPU-%016llx", unique) : NULL);
                break;
            }
        free(slot);
        strlist_clear(&lines);
    }
}

void gpu_driver_consult(struct device_list *gpus)
{
    const char *given = getenv("HWLOC_FSROOT"), *root = given ? given : "";
    const bool amd = gpus->count && gpus->items[0].kind == DEVICE_AMD;
    struct device_list ordered = { 0 };

    if (!is_accessible(amd ? xformat(AMD_NODES, root) : xformat(NVIDIA_GPUS, root), F_OK))
        return;
    (amd ? amd_list : nvidia_list)(root, gpus, &ordered);
    ARRAY_FOREACH (const struct device, gpu, *gpus) {
        bool listed = false;

        ARRAY_FOREACH (const struct device, usable, ordered)
            listed |= !strcmp(usable->pci, gpu->pci);
        if (!listed)
            device_list_add(&ordered, gpu)->denied = true;
    }
    for (size_t i = 0; i < ordered.count; i++)
        ordered.items[i].index = (int)i;
    device_list_clear(gpus);
    *gpus = ordered;
}
