#include "tuner/topology/node.h"

#include <stdlib.h>
#include <string.h>
#include <sys/utsname.h>

/* Linux has at most 8192 CPUs. */
enum { MOST_CPU_DIGITS = 4 };

static const char *const level_keys[LEVEL_COUNT] = { "cores", "numa_domains", "sockets" };

static void level_read(hwloc_topology_t topology, hwloc_obj_type_t type, struct node *node, enum level level)
{
    for (hwloc_obj_t object = NULL; (object = hwloc_get_next_obj_by_type(topology, type, object));) {
        const size_t count = node->levels[level].count;

        /* High-bandwidth memory shows as a second NUMA node over the same CPUs. */
        if (!hwloc_bitmap_iszero(object->cpuset) &&
            !(count && hwloc_bitmap_intersects(node->levels[level].items[count - 1], object->cpuset)))
            *ARRAY_APPEND(node->levels[level]) = checked(hwloc_bitmap_dup(object->cpuset));
    }
}

void node_from_topology(hwloc_topology_t topology, struct node *node)
{
    static const hwloc_obj_type_t types[LEVEL_COUNT][2] = {
        { HWLOC_OBJ_CORE, HWLOC_OBJ_PU },
        { HWLOC_OBJ_NUMANODE, HWLOC_OBJ_MACHINE },
        { HWLOC_OBJ_PACKAGE, HWLOC_OBJ_MACHINE },
    };

    node->allowed = checked(hwloc_bitmap_dup(hwloc_topology_get_allowed_cpuset(topology)));
    for (enum level level = 0; level < LEVEL_COUNT; level++)
        level_read(topology, types[level][hwloc_get_nbobjs_by_type(topology, types[level][0]) <= 0], node,
                   level);
}

int node_describe_local(struct node *node, struct error *err)
{
    hwloc_topology_t topology;
    struct utsname system;

    if (uname(&system) || hwloc_topology_init(&topology))
        return fail_errno(err, "cannot describe this machine");
    if (hwloc_topology_load(topology)) {
        hwloc_topology_destroy(topology);
        return fail_errno(err, "hwloc cannot describe this machine");
    }
    node_from_topology(topology, node);
    hwloc_bitmap_t bound = checked(hwloc_bitmap_alloc());
    if (!hwloc_get_cpubind(topology, bound, HWLOC_CPUBIND_PROCESS) &&
        hwloc_bitmap_intersects(bound, node->allowed))
        hwloc_bitmap_and(node->allowed, node->allowed, bound);
    hwloc_obj_t package = hwloc_get_obj_by_type(topology, HWLOC_OBJ_PACKAGE, 0);
    const char *model = package ? hwloc_obj_get_info_by_name(package, "CPUModel") : NULL;
    node->cpu = xstrdup(model ? model : system.machine);
    node->host = xstrdup(system.nodename);
    node->kernel = xformat("%s %s", system.sysname, system.release);
    hwloc_bitmap_free(bound);
    hwloc_topology_destroy(topology);
    return 0;
}

char *cpus_text(hwloc_const_bitmap_t cpus)
{
    char *list = NULL;

    hwloc_bitmap_list_asprintf(&list, cpus);
    return checked(list);
}

/* hwloc takes "0-" for endless, and allocates up to whatever number it reads. */
bool cpus_parse(const char *list, hwloc_bitmap_t cpus)
{
    bool is_sound = true;

    for (const char *at = list; is_sound && *at;) {
        const size_t digits = strspn(at, "0123456789");

        is_sound = digits && digits <= MOST_CPU_DIGITS;
        at += digits;
        at += (*at == ',' || *at == '-') && at[1];
    }
    if (is_sound && !hwloc_bitmap_list_sscanf(cpus, list) && hwloc_bitmap_weight(cpus) >= 0)
        return true;
    hwloc_bitmap_zero(cpus);
    return false;
}

cJSON *node_to_json(const struct node *node)
{
    cJSON *object = checked(cJSON_CreateObject());

    json_add_text(object, "host", node->host);
    json_add_text(object, "cpu", node->cpu);
    json_add_text(object, "kernel", node->kernel);
    if (node->interconnect)
        json_add_text(object, "interconnect", node->interconnect);
    json_take_text(object, "allowed", cpus_text(node->allowed));
    for (enum level level = 0; level < LEVEL_COUNT; level++) {
        struct strlist lists = { 0 };

        for (size_t i = 0; i < node->levels[level].count; i++)
            strlist_take(&lists, cpus_text(node->levels[level].items[i]));
        cJSON_AddItemToObject(object, level_keys[level], json_from_strings(&lists));
        strlist_clear(&lists);
    }
    return object;
}

static bool cpus_from_json(const cJSON *item, hwloc_bitmap_t *cpus)
{
    *cpus = checked(hwloc_bitmap_alloc());
    return cJSON_IsString(item) && cpus_parse(item->valuestring, *cpus);
}

bool node_from_json(const cJSON *object, struct node *node)
{
    const cJSON *item;

    node->host = xstrdup(json_text(object, "host"));
    node->cpu = xstrdup(json_text(object, "cpu"));
    node->kernel = xstrdup(json_text(object, "kernel"));
    node->interconnect = xstrdup(json_text(object, "interconnect"));
    for (enum level level = 0; level < LEVEL_COUNT; level++) {
        cJSON_ArrayForEach (item, json_get(object, level_keys[level]))
            if (!cpus_from_json(item, ARRAY_APPEND(node->levels[level])))
                return false;
        if (!node->levels[level].count)
            return false;
    }
    return cpus_from_json(json_get(object, "allowed"), &node->allowed) && node->host;
}

void node_clear(struct node *node)
{
    for (enum level level = 0; level < LEVEL_COUNT; level++) {
        for (size_t i = 0; i < node->levels[level].count; i++)
            hwloc_bitmap_free(node->levels[level].items[i]);
        free(node->levels[level].items);
    }
    hwloc_bitmap_free(node->allowed);
    free(node->host);
    free(node->cpu);
    free(node->kernel);
    free(node->interconnect);
    *node = (struct node){ 0 };
}

int node_count_touched(const struct node *node, enum level level, hwloc_const_bitmap_t cpus, int *first)
{
    int count = 0, lowest = -1;

    for (size_t i = 0; i < node->levels[level].count; i++)
        if (hwloc_bitmap_intersects(node->levels[level].items[i], cpus) && !count++)
            lowest = (int)i;
    if (first)
        *first = lowest;
    return count;
}

hwloc_bitmap_t node_touched(const struct node *node, enum level level, hwloc_const_bitmap_t cpus)
{
    hwloc_bitmap_t touched = checked(hwloc_bitmap_alloc());

    for (size_t i = 0; i < node->levels[level].count; i++)
        if (hwloc_bitmap_intersects(node->levels[level].items[i], cpus))
            hwloc_bitmap_set(touched, (unsigned)i);
    return touched;
}

char *node_touched_text(const struct node *node, enum level level, hwloc_const_bitmap_t cpus)
{
    hwloc_bitmap_t touched = node_touched(node, level, cpus);
    char *text = cpus_text(touched);

    hwloc_bitmap_free(touched);
    return text;
}

int node_count_cpus(const struct node *node)
{
    int count = 0;

    for (size_t core = 0; core < node->levels[LEVEL_CORE].count; core++)
        count += hwloc_bitmap_weight(node->levels[LEVEL_CORE].items[core]);
    return count;
}

int node_count_allowed(const struct node *node, enum level level)
{
    return node_count_touched(node, level, node->allowed, NULL);
}

const struct node *nodes_find(const struct nodes *nodes, const char *host)
{
    const size_t length = strcspn(host, ".");

    /* Whole names first, since addresses and names in two domains can agree up to the first dot. */
    ARRAY_FOREACH (const struct node, node, *nodes)
        if (!strcmp(node->host, host))
            return node;
    ARRAY_FOREACH (const struct node, node, *nodes)
        if (strcspn(node->host, ".") == length && !strncmp(node->host, host, length))
            return node;
    return nodes->items;
}

void nodes_clear(struct nodes *nodes)
{
    ARRAY_FOREACH (struct node, node, *nodes)
        node_clear(node);
    free(nodes->items);
    *nodes = (struct nodes){ 0 };
}
