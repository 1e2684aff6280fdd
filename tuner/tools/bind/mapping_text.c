#include "tuner/tools/bind/bind.h"

#include "tuner/format/document.h"

#include <stdlib.h>

/* Takes over `value`. The farthest device decides the remark. */
static void devices_cell(const struct node *node, const struct device_list *devices,
                         hwloc_const_bitmap_t places, hwloc_const_bitmap_t cpus, char *value,
                         struct table *table)
{
    static const char *const remarks[] = { [DISTANCE_LOCAL] = "",
                                           [DISTANCE_PARTLY] = "",
                                           [DISTANCE_DOMAIN] = "",
                                           [DISTANCE_SOCKET] = " (other domain)",
                                           [DISTANCE_REMOTE] = " (other socket)" };
    enum distance farthest = DISTANCE_LOCAL;

    for (int place = -1; (place = hwloc_bitmap_next(places, place)) >= 0;)
        if (device_distance(node, &devices->items[place], cpus) > farthest)
            farthest = device_distance(node, &devices->items[place], cpus);
    if (devices->count)
        table_add_cell(table, "%s%s", value, remarks[farthest]);
    free(value);
}

static void idle_cores_note(const struct node *node, const struct mapping *mapping, struct document *document)
{
    const int cores = node_count_allowed(node, LEVEL_CORE), ranks = (int)mapping->count;
    const int each = node_count_touched(node, LEVEL_CORE, mapping->items[0].cpus, NULL),
              idle = cores - each * ranks;

    if (ranks > cores)
        document_paragraph(document, "%d ranks share %d cores through their hardware threads.", ranks, cores);
    else if (cores / ranks > each)
        document_paragraph(document,
                           "%d of %d cores stay idle, to keep ranks equal and local; see --threads-per-rank.",
                           idle, cores);
    else if (idle)
        document_paragraph(document, "%d of %d cores stay%s idle, to keep ranks equal.", idle, cores,
                           idle == 1 ? "s" : "");
}

void mapping_write_text(const struct node *node, const struct offer *offer, const struct mapping *mapping,
                        FILE *out)
{
    struct document document = { 0 };
    struct table *table = document_table(&document, NULL);

    TABLE_ADD_COLUMNS(table, ALIGN_RIGHT, "Rank", "Cores");
    TABLE_ADD_COLUMNS(table, ALIGN_LEFT, "CPUs", "NUMA");
    if (offer->gpus.count)
        table_add_column(table, offer_gpu_variable(offer), ALIGN_LEFT);
    if (offer->nics.count)
        table_add_column(table, NET_DEVICES, ALIGN_LEFT);
    ARRAY_FOREACH (const struct share, share, *mapping) {
        table_add_cell(table, "%td", share - mapping->items);
        table_add_cell(table, "%d", node_count_touched(node, LEVEL_CORE, share->cpus, NULL));
        table_take_cell(table, cpus_text(share->cpus));
        table_take_cell(table, node_touched_text(node, LEVEL_NUMA, share->cpus));
        devices_cell(node, &offer->gpus, share->gpus, share->cpus, offer_gpu_value(offer, share->gpus),
                     table);
        devices_cell(node, &offer->nics, share->nics, share->cpus, offer_nic_value(offer, share->nics),
                     table);
    }
    idle_cores_note(node, mapping, &document);
    document_write(&document, DOCUMENT_TEXT, out);
    document_clear(&document);
}

void mapping_write_json(const struct node *node, const struct offer *offer, const struct mapping *mapping,
                        FILE *out)
{
    cJSON *ranks = checked(cJSON_CreateArray());

    (void)node;
    ARRAY_FOREACH (const struct share, share, *mapping) {
        cJSON *rank = json_append_object(ranks);

        cJSON_AddNumberToObject(rank, "local_rank", (double)(share - mapping->items));
        json_take_text(rank, "cpus", cpus_text(share->cpus));
        cJSON *gpus = cJSON_AddArrayToObject(rank, "gpus"), *nics = cJSON_AddArrayToObject(rank, "nics");
        for (int place = -1; (place = hwloc_bitmap_next(share->gpus, place)) >= 0;) {
            const struct device *device = &offer->gpus.items[place];
            cJSON *gpu = json_append_object(gpus);

            cJSON_AddItemToObject(gpu, "index",
                                  device->index < 0 ? cJSON_CreateNull() : cJSON_CreateNumber(device->index));
            json_add_text(gpu, "pci", device->pci);
        }
        for (int place = -1; (place = hwloc_bitmap_next(share->nics, place)) >= 0;)
            cJSON_AddItemToArray(nics, cJSON_CreateString(offer->nics.items[place].name));
    }
    json_write_indented(ranks, out);
}
