#include "tuner/tools/topo/topology.h"

#include "tuner/format/document.h"
#include "tuner/topology/cpu_split.h"

#include <stdlib.h>

static const char *const device_kinds[] = { "NVIDIA", "AMD", "Ethernet", "RDMA over Ethernet", "fabric" };
static const char *const transport_kinds[] = { "loopback", "intra-node", "network", "accelerator" };

static int level_count(const struct node *node, enum level level)
{
    return (int)node->levels[level].count;
}

static void summary_add(const struct node *node, struct document *document)
{
    const int sockets = level_count(node, LEVEL_SOCKET), domains = level_count(node, LEVEL_NUMA),
              cores = level_count(node, LEVEL_CORE), threads = node_count_cpus(node);

    document_paragraph(document, "%s: %d socket%s, %d NUMA domain%s, %d core%s, %d hardware thread%s",
                       node->host ? node->host : "Node", sockets, plural((size_t)sockets), domains,
                       plural((size_t)domains), cores, plural((size_t)cores), threads,
                       plural((size_t)threads));
    if (hwloc_bitmap_weight(node->allowed) < threads) {
        char *allowed = cpus_text(node->allowed);

        document_paragraph(document, "Only CPUs %s may be used here.", allowed);
        free(allowed);
    }
}

static void domains_add(const struct node *node, struct document *document)
{
    struct table *table = document_table(document, node->cpu);

    TABLE_ADD_COLUMNS(table, ALIGN_LEFT, "NUMA", "Socket", "Cores", "CPUs");
    for (int domain = 0; domain < level_count(node, LEVEL_NUMA); domain++) {
        hwloc_const_bitmap_t cpus = node->levels[LEVEL_NUMA].items[domain];

        table_add_cell(table, "%d", domain);
        table_take_cell(table, node_touched_text(node, LEVEL_SOCKET, cpus));
        table_take_cell(table, node_touched_text(node, LEVEL_CORE, cpus));
        table_take_cell(table, cpus_text(cpus));
    }
}

static void place_add(const struct node *node, const struct device *device, struct table *table)
{
    table_add_cell(table, "%s", device->pci);
    table_take_cell(table, node_touched_text(node, LEVEL_NUMA, device->cpus));
    table_take_cell(table, node_touched_text(node, LEVEL_CORE, device->cpus));
}

static void devices_add(const struct node *node, const struct devices *devices, struct document *document)
{
    if (devices->gpus.count || devices->nics.count) {
        struct table *table = document_table(document, NULL);

        TABLE_ADD_COLUMNS(table, ALIGN_LEFT, "Device", "PCI address", "NUMA", "Nearest cores", "Kind");
        ARRAY_FOREACH (const struct device, gpu, devices->gpus) {
            table_take_cell(table, gpu->denied ? xstrdup("GPU") : xformat("GPU %d", gpu->index));
            place_add(node, gpu, table);
            table_add_cell(table, "%s%s", gpu->name ? gpu->name : device_kinds[gpu->kind],
                           gpu->denied ? " (not accessible here)" : "");
        }
        for (int kind = DEVICE_FABRIC; kind >= DEVICE_ETHERNET; kind--)
            ARRAY_FOREACH (const struct device, nic, devices->nics)
                if ((int)nic->kind == kind) {
                    table_add_cell(table, "%s", nic->name);
                    place_add(node, nic, table);
                    table_add_cell(table, "%s", device_kinds[nic->kind]);
                }
    }
    if (!devices->gpus.count || !devices->nics.count)
        document_paragraph(document, "No %s.",
                           devices->gpus.count   ? "network adapter"
                           : devices->nics.count ? "GPU"
                                                 : "GPU and no network adapter");
}

/* "posix, sysv" or "tcp (eth0, lo)". */
static char *transports_text(const struct transports *transports, enum transport_kind kind)
{
    struct strlist names = { 0 };

    ARRAY_FOREACH (const struct transport, transport, *transports) {
        char *devices = strlist_join(&transport->devices, ", ");

        if (transport->kind == kind)
            strlist_take(&names, kind == TRANSPORT_NETWORK ? xformat("%s (%s)", transport->name, devices)
                                                           : xstrdup(transport->name));
        free(devices);
    }
    char *text = names.count ? strlist_join(&names, ", ") : xstrdup("none");
    strlist_clear(&names);
    return text;
}

static void transports_add(const struct topology_view *view, struct document *document)
{
    if (view->why_no_transports) {
        document_paragraph(document, "UCX's transports are unknown: %s.", view->why_no_transports);
        return;
    }
    struct table *table = document_table(document, NULL);

    TABLE_ADD_COLUMNS(table, ALIGN_LEFT, "UCX", "Transports");
    for (enum transport_kind kind = 0; kind < COUNT_OF(transport_kinds); kind++) {
        table_add_cell(table, "%s", transport_kinds[kind]);
        table_take_cell(table, transports_text(view->transports, kind));
    }
}

static void layouts_add(const struct node *node, struct document *document)
{
    struct shapes layouts = { 0 };
    struct strlist words = { 0 };

    numa_layouts(node, &layouts);
    ARRAY_FOREACH (const struct shape, layout, layouts) {
        const int idle =
            node_count_allowed(node, LEVEL_CORE) - layout->ranks_per_node * layout->threads_per_rank;

        if (idle)
            strlist_addf(&words, "%dx%d (%d idle)", layout->ranks_per_node, layout->threads_per_rank, idle);
        else
            strlist_addf(&words, "%dx%d", layout->ranks_per_node, layout->threads_per_rank);
    }
    char *list = strlist_join(&words, ", ");
    document_paragraph(document, "Ranks x threads within NUMA domains: %s", list);
    free(list);
    strlist_clear(&words);
    free(layouts.items);
}

void topology_write_text(const struct topology_view *view, FILE *out)
{
    struct document document = { 0 };

    summary_add(view->node, &document);
    domains_add(view->node, &document);
    devices_add(view->node, view->devices, &document);
    transports_add(view, &document);
    layouts_add(view->node, &document);
    document_write(&document, DOCUMENT_TEXT, out);
    document_clear(&document);
}

static void place_write(const struct node *node, hwloc_const_bitmap_t cpus, cJSON *object)
{
    static const char *const keys[LEVEL_COUNT] = { "cores", "numa_domains", "sockets" };

    for (enum level level = 0; level < LEVEL_COUNT; level++)
        json_take_text(object, keys[level], node_touched_text(node, level, cpus));
    json_take_text(object, "cpus", cpus_text(cpus));
}

static void devices_write(const struct node *node, const struct device_list *devices, cJSON *array)
{
    ARRAY_FOREACH (const struct device, device, *devices) {
        cJSON *object = json_append_object(array);

        if (device->kind < DEVICE_ETHERNET)
            cJSON_AddItemToObject(object, "index",
                                  device->denied ? cJSON_CreateNull() : cJSON_CreateNumber(device->index));
        json_add_text(object, "name", device->name);
        json_add_text(object, "kind", device_kinds[device->kind]);
        json_add_text(object, "pci", device->pci);
        place_write(node, device->cpus, object);
    }
}

void topology_write_json(const struct topology_view *view, FILE *out)
{
    const struct node *node = view->node;
    cJSON *root = checked(cJSON_CreateObject());
    struct shapes layouts = { 0 };

    cJSON_AddNumberToObject(root, "format", 1);
    json_add_text(root, "host", node->host);
    json_add_text(root, "cpu", node->cpu);
    cJSON_AddNumberToObject(root, "sockets", level_count(node, LEVEL_SOCKET));
    cJSON_AddNumberToObject(root, "cores", level_count(node, LEVEL_CORE));
    cJSON_AddNumberToObject(root, "hardware_threads", node_count_cpus(node));
    json_take_text(root, "allowed", cpus_text(node->allowed));
    cJSON *array = cJSON_AddArrayToObject(root, "numa_domains");
    for (int domain = 0; domain < level_count(node, LEVEL_NUMA); domain++)
        place_write(node, node->levels[LEVEL_NUMA].items[domain], json_append_object(array));
    devices_write(node, &view->devices->gpus, cJSON_AddArrayToObject(root, "gpus"));
    devices_write(node, &view->devices->nics, cJSON_AddArrayToObject(root, "nics"));
    array = view->why_no_transports ? cJSON_CreateNull() : cJSON_CreateArray();
    cJSON_AddItemToObject(root, "transports", array);
    ARRAY_FOREACH (const struct transport, transport, *view->transports) {
        cJSON *object = json_append_object(array);

        json_add_text(object, "name", transport->name);
        json_add_text(object, "kind", transport_kinds[transport->kind]);
        cJSON_AddItemToObject(object, "devices", json_from_strings(&transport->devices));
    }
    array = cJSON_AddArrayToObject(root, "layouts");
    numa_layouts(node, &layouts);
    ARRAY_FOREACH (const struct shape, layout, layouts) {
        cJSON *object = json_append_object(array);

        cJSON_AddNumberToObject(object, "ranks_per_node", layout->ranks_per_node);
        cJSON_AddNumberToObject(object, "threads_per_rank", layout->threads_per_rank);
    }
    free(layouts.items);
    json_write_indented(root, out);
}
