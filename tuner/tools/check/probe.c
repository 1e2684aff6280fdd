#include "tuner/tools/check/probe.h"

#include "common/file.h"
#include "tuner/model/shape.h"
#include "tuner/mpi/family.h"
#include "tuner/tools/check/spelling.h"

#include <fnmatch.h>
#include <stdlib.h>
#include <string.h>

enum { MOST_FILE_BYTES = 1 << 30 };

static const char *const role_keys[ROLE_COUNT] = { "gpus", "nics" };

struct records {
    cJSON **items;
    size_t count;
};

static hwloc_bitmap_t bitmap_read(const cJSON *object, const char *key)
{
    hwloc_bitmap_t bitmap = checked(hwloc_bitmap_alloc());
    const char *list = json_text(object, key);

    if (list)
        cpus_parse(list, bitmap);
    return bitmap;
}

const struct device_list *probed_host_devices(const struct probed_host *host, enum device_role role)
{
    return role == ROLE_GPU ? &host->devices.gpus : &host->devices.nics;
}

static void devices_write(const struct device_list *list, cJSON *array)
{
    ARRAY_FOREACH (const struct device, device, *list) {
        cJSON *object = json_append_object(array);

        cJSON_AddNumberToObject(object, "kind", device->kind);
        json_add_text(object, "name", device->name);
        json_add_text(object, "pci", device->pci);
        json_take_text(object, "cpus", cpus_text(device->cpus));
    }
}

static void devices_read(const cJSON *array, struct device_list *list)
{
    const cJSON *object;

    cJSON_ArrayForEach (object, array) {
        const struct device device = { .kind = (enum device_kind)json_count(object, "kind", DEVICE_ETHERNET),
                                       .index = (int)list->count,
                                       .name = xstrdup(json_text(object, "name")),
                                       .pci = xstrdup(json_text(object, "pci")),
                                       .cpus = bitmap_read(object, "cpus") };

        *ARRAY_APPEND(*list) = device;
    }
}

char *probe_directory_create(const char *parent, struct error *err)
{
    char *name = xformat("%s/.mpituner-check-XXXXXX", parent ? parent : ".");
    char *directory = mkdtemp(name) ? checked(realpath(name, NULL)) : NULL;

    if (!directory)
        fail_errno(err, "run check in a directory that you can write to and that all nodes share");
    free(name);
    return directory;
}

void probe_variables_select(const struct strlist *environment, struct strlist *selected)
{
    for (size_t i = 0; i < environment->count; i++) {
        char *name = xstrndup(environment->items[i], strcspn(environment->items[i], "="));
        char *meant = variable_meant(name);

        if (variable_affects_mpi(name) || meant || !fnmatch("*_NUM_THREADS", name, 0))
            strlist_add(selected, environment->items[i]);
        free(meant);
        free(name);
    }
}

static void busy_read(const cJSON *array, struct probed_host *host)
{
    const cJSON *task;

    cJSON_ArrayForEach (task, array)
        *ARRAY_APPEND(host->busy) =
            (struct busy_task){ json_count(task, "pid", 0), json_count(task, "cpu", 0),
                                xstrdup(json_text(task, "name")), bitmap_read(task, "cpus") };
}

static void team_read(const cJSON *record, struct probed_rank *rank)
{
    const cJSON *thread;
    hwloc_bitmap_t first = bitmap_read(record, "first_cpus");

    rank->first_cpu_count = hwloc_bitmap_weight(first);
    cJSON_ArrayForEach (thread, json_get(record, "team")) {
        hwloc_bitmap_t cpus = bitmap_read(thread, "cpus");

        /* One that the runtime leaves unbound follows its rank, which MPI_Init may have moved since. */
        if (hwloc_bitmap_isequal(cpus, first))
            hwloc_bitmap_copy(cpus, rank->cpus);
        *ARRAY_APPEND(rank->team) = cpus;
    }
    hwloc_bitmap_free(first);
}

cJSON *probe_host_to_json(const struct node *node, const struct devices *devices,
                          const struct strlist *environment)
{
    cJSON *object = node_to_json(node);

    devices_write(&devices->gpus, cJSON_AddArrayToObject(object, role_keys[ROLE_GPU]));
    devices_write(&devices->nics, cJSON_AddArrayToObject(object, role_keys[ROLE_NIC]));
    cJSON_AddItemToObject(object, "environment", json_from_strings(environment));
    return object;
}

static int host_read(const char *directory, const char *name, struct probed_host *host, struct error *err)
{
    char *path = xformat("%s/" PROBE_HOST_PREFIX "%s", directory, name);
    char *log_path = xformat("%s/" PROBE_LOG_PREFIX "%s", directory, name);
    cJSON *object = json_load(path, MOST_FILE_BYTES, err);
    const bool is_sound = object && (node_from_json(object, &host->node) || !fail(err, "it is damaged")) &&
                          (host->log = file_read(log_path, MOST_FILE_BYTES, NULL, err));

    devices_read(json_get(object, role_keys[ROLE_GPU]), &host->devices.gpus);
    devices_read(json_get(object, role_keys[ROLE_NIC]), &host->devices.nics);
    json_read_strings(json_get(object, "environment"), &host->environment);
    host->openmp_complaints = xstrdup(json_text(object, "openmp_complaints"));
    busy_read(json_get(object, "busy"), host);
    cJSON_Delete(object);
    free(log_path);
    free(path);
    return is_sound ? 0 : fail_within(err, "the probe's description of %s", name);
}

/* The search starts at the previous rank's host, since launchers fill nodes or go round them. */
static struct probed_host *host_find(const char *directory, const char *name, size_t previous,
                                     struct probe *probe, struct error *err)
{
    for (size_t i = 0; i < probe->hosts.count; i++) {
        struct probed_host *known = &probe->hosts.items[(previous + i) % probe->hosts.count];

        if (same_text(known->node.host, name))
            return known;
    }
    struct probed_host *host = ARRAY_APPEND(probe->hosts);
    return host_read(directory, name, host, err) ? NULL : host;
}

/* MPI calls every single-rank job's process 0, so the launcher's number says more. */
static int rank_of(const cJSON *record)
{
    const int rank = json_count(record, "rank", 0);

    return rank ? rank : json_count(record, "launcher_rank", 0);
}

static int job_read(const char *directory, const char *name, struct probe *probe, struct records *ranks,
                    struct error *err)
{
    char *path = xformat("%s/%s", directory, name);
    char *text = file_read(path, MOST_FILE_BYTES, NULL, err), *rest = text;
    cJSON *job = text ? json_parse(strsep(&rest, "\n"), err) : NULL;
    int rc = job ? 0 : -1;

    while (!rc && rest && *rest) {
        cJSON *record = json_parse(strsep(&rest, "\n"), err);

        if (json_text(record, "host") && rank_of(record) < MOST_RANKS)
            *ARRAY_APPEND(*ranks) = record;
        else {
            cJSON_Delete(record);
            rc = fail(err, "the probe's file %s is damaged", name);
        }
    }
    if (probe->job_count++)
        cJSON_Delete(job);
    else
        probe->job = job;
    free(text);
    free(path);
    return rc;
}

static int compare_records(const void *a, const void *b)
{
    return rank_of(*(cJSON *const *)a) - rank_of(*(cJSON *const *)b);
}

/* One that the topology does not show, such as a MIG instance, joins the host's list under its name. */
static hwloc_bitmap_t gpus_read(const cJSON *record, struct device_list *gpus)
{
    hwloc_bitmap_t seen = checked(hwloc_bitmap_alloc());
    struct strlist ids = { 0 };

    json_read_strings(json_get(record, role_keys[ROLE_GPU]), &ids);
    for (size_t i = 0; i < ids.count; i++) {
        size_t at = 0;

        while (at < gpus->count &&
               !same_text(gpus->items[at].pci ? gpus->items[at].pci : gpus->items[at].name, ids.items[i]))
            at++;
        if (at == gpus->count)
            *ARRAY_APPEND(*gpus) = (struct device){ .index = (int)at,
                                                    .name = xstrdup(ids.items[i]),
                                                    .cpus = checked(hwloc_bitmap_alloc_full()) };
        hwloc_bitmap_set(seen, (unsigned)at);
    }
    strlist_clear(&ids);
    return seen;
}

static void links_read(const cJSON *record, size_t to, struct probe *probe)
{
    const cJSON *link;

    cJSON_ArrayForEach (link, json_get(record, "links")) {
        const size_t sender = (size_t)json_count(link, "from", 0);

        if (sender < probe->ranks.count && probe->ranks.items[sender].host != to)
            *ARRAY_APPEND(probe->links) =
                (struct probed_link){ probe->ranks.items[sender].host, to, json_number(link, "latency_us", 0),
                                      json_number(link, "mb_per_s", 0),
                                      json_number(link, "shared_mb_per_s", 0) };
    }
}

static int ranks_read(const char *directory, const struct records *records, struct probe *probe,
                      struct error *err)
{
    const bool is_one_job = probe->job_count == 1 && !probe->is_running;
    size_t host = 0;

    for (size_t i = 0; i < records->count; i++) {
        const cJSON *record = records->items[i];
        struct probed_host *found = host_find(directory, json_text(record, "host"), host, probe, err);

        if (!found)
            return -1;
        host = (size_t)(found - probe->hosts.items);
        *ARRAY_APPEND(probe->ranks) = (struct probed_rank){
            .rank = is_one_job ? (int)i : rank_of(record),
            .host = host,
            .cpus = bitmap_read(record, "cpus"),
            .devices = { gpus_read(record, &found->devices.gpus), bitmap_read(record, role_keys[ROLE_NIC]) },
            .daemon_cpus = bitmap_read(record, "daemon_cpus"),
            .threads = json_count(record, "threads", 0),
            .cpus_asked = json_count(record, "cpus_asked", 0),
            .job_cpus = json_count(record, "job_cpus", 0),
            .job_gpus = json_count(record, "job_gpus", 0),
            .tcp_from = is_one_job ? json_count(record, "tcp_from", -1) : -1,
        };
        team_read(record, &probe->ranks.items[i]);
    }
    for (size_t i = 0; i < probe->ranks.count; i++) {
        const struct probed_rank *rank = &probe->ranks.items[i];

        *ARRAY_APPEND(probe->hosts.items[rank->host].ranks) = rank;
    }
    for (size_t i = 0; is_one_job && i < records->count; i++)
        links_read(records->items[i], probe->ranks.items[i].host, probe);
    return 0;
}

int probe_read(const char *directory, struct probe *probe, struct error *err)
{
    struct records records = { 0 };
    struct strlist jobs = { 0 };
    int rc = 0;

    directory_glob(directory, PROBE_JOB_PREFIX "*", &jobs);
    for (size_t i = 0; i < jobs.count && !rc; i++)
        rc = job_read(directory, basename(jobs.items[i]), probe, &records, err);
    strlist_clear(&jobs);
    if ((probe->job_count > 1 || probe->is_running) && records.count)
        qsort((void *)records.items, records.count, sizeof(cJSON *), compare_records);
    if (!rc)
        rc = ranks_read(directory, &records, probe, err);
    for (size_t i = 0; i < records.count; i++)
        cJSON_Delete(records.items[i]);
    free((void *)records.items);
    return rc;
}

void probe_clear(struct probe *probe)
{
    ARRAY_FOREACH (struct probed_rank, rank, probe->ranks) {
        hwloc_bitmap_free(rank->cpus);
        hwloc_bitmap_free(rank->daemon_cpus);
        for (size_t i = 0; i < rank->team.count; i++)
            hwloc_bitmap_free(rank->team.items[i]);
        free((void *)rank->team.items);
        for (enum device_role role = 0; role < ROLE_COUNT; role++)
            hwloc_bitmap_free(rank->devices[role]);
    }
    ARRAY_FOREACH (struct probed_host, host, probe->hosts) {
        node_clear(&host->node);
        devices_clear(&host->devices);
        strlist_clear(&host->environment);
        free(host->log);
        free(host->openmp_complaints);
        ARRAY_FOREACH (struct busy_task, task, host->busy) {
            free(task->name);
            hwloc_bitmap_free(task->cpus);
        }
        free(host->busy.items);
        free((void *)host->ranks.items);
    }
    free(probe->ranks.items);
    free(probe->hosts.items);
    free(probe->links.items);
    free(probe->gpu_trial.failure);
    cJSON_Delete(probe->job);
    free(probe->culprit);
    *probe = (struct probe){ 0 };
}
