/* The side of the probe that runs in each rank. */
#include "tuner/tools/check/probe.h"

#include "common/file.h"
#include "common/probe_protocol.h"
#include "tuner/launcher/launcher.h"
#include "tuner/launcher/local_rank.h"
#include "tuner/launcher/rank_process.h"
#include "tuner/mpi/family.h"
#include "tuner/mpi/ucx_log.h"
#include "tuner/os/environment.h"
#include "tuner/os/proc_files.h"
#include "tuner/topology/offer.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/utsname.h>
#include <unistd.h>

/* Frees the bitmap. */
static void bitmap_add(cJSON *facts, const char *key, hwloc_bitmap_t bitmap)
{
    json_take_text(facts, key, cpus_text(bitmap));
    hwloc_bitmap_free(bitmap);
}

/* Takes the first number of a list. */
static void count_add(cJSON *facts, const char *key, const char *variable)
{
    const char *value = getenv(variable);

    if (value)
        cJSON_AddNumberToObject(facts, key, (double)strtol(value, NULL, 10));
}

/* By PCI address, since Slurm may number them from 0 for each task; failing that, as the variable has them.
 */
static void gpus_add(const struct devices *devices, cJSON *array)
{
    struct offer offer = { 0 };

    offer_make(devices, NULL, &offer);
    for (size_t i = 0; i < offer.gpus.count; i++)
        cJSON_AddItemToArray(array, cJSON_CreateString(offer.gpus.items[i].pci ? offer.gpus.items[i].pci
                                                                               : offer.gpu_ids.items[i]));
    offer_clear(&offer);
}

static int compare_addresses(const void *a, const void *b)
{
    return strcmp(((const struct device *)a)->pci, ((const struct device *)b)->pci);
}

/* The numbers that a confined task sees are not the node's. */
static void gpus_unconfine(struct device_list *gpus)
{
    if (gpus->count && gpus->items[gpus->count - 1].denied)
        qsort(gpus->items, gpus->count, sizeof *gpus->items, compare_addresses);
}

static hwloc_bitmap_t nics_chosen(const struct device_list *nics)
{
    hwloc_bitmap_t chosen = checked(hwloc_bitmap_alloc());
    const char *value = getenv(NET_DEVICES);
    struct strlist names = { 0 };

    strlist_split(&names, value ? value : "", "^,");
    ARRAY_FOREACH (const struct device, nic, *nics)
        if (value && nic_is_listed(nic, &names) != (*value == '^'))
            hwloc_bitmap_set(chosen, (unsigned)nic->index);
    strlist_clear(&names);
    return chosen;
}

/* mpiexec starts its daemons as a step, or runs in one, and its ranks inherit that step's variables. */
static hwloc_bitmap_t daemon_cpus(const struct rank_identity *identity)
{
    hwloc_bitmap_t cpus = checked(hwloc_bitmap_alloc());
    struct strlist environment = { 0 };

    environment_inherit(&environment);
    if (identity->step == NO_STEP)
        step_cpus_read(&environment, cpus);
    strlist_clear(&environment);
    return cpus;
}

/* The caller frees the text, and `complaints`. */
static char *facts_make(const char *host, const struct rank_identity *identity, const struct devices *devices,
                        const char *openmp, char **complaints)
{
    cJSON *facts = checked(cJSON_CreateObject());
    struct text text;

    json_add_text(facts, "host", host);
    cJSON_AddNumberToObject(facts, "launcher_rank", identity->rank);
    count_add(facts, "threads", "OMP_NUM_THREADS");
    count_add(facts, "cpus_asked", ASKED_CPUS_VARIABLE);
    count_add(facts, "job_cpus", JOB_CPUS_VARIABLE);
    count_add(facts, "job_gpus", JOB_GPUS_VARIABLE);
    gpus_add(devices, cJSON_AddArrayToObject(facts, "gpus"));
    bitmap_add(facts, "nics", nics_chosen(&devices->nics));
    bitmap_add(facts, "first_cpus", thread_cpus(0));
    bitmap_add(facts, "daemon_cpus", daemon_cpus(identity));
    *complaints = probe_team_add(openmp, facts);
    json_write_line(facts, text_open(&text));
    return text_close(&text);
}

/* The ranks, and whatever starts them, have the directory among their arguments. */
static bool is_of_probe(pid_t pid, const char *directory)
{
    size_t length = 0;
    char *arguments = proc_read(pid, "cmdline", &length);
    const bool is = !length || memmem(arguments, length, directory, strlen(directory)); /* or of the kernel */

    free(arguments);
    return is;
}

static int host_write(const char *directory, const struct node *node, const struct devices *devices,
                      const char *complaints, struct error *err)
{
    char *path = xformat("%s/" PROBE_HOST_PREFIX "%s", directory, node->host);
    struct strlist all = { 0 }, relevant = { 0 };

    environment_inherit(&all);
    probe_variables_select(&all, &relevant);
    cJSON *host = probe_host_to_json(node, devices, &relevant);
    json_add_text(host, "openmp_complaints", complaints);
    probe_busy_add(is_of_probe, directory, host);
    const int rc = json_save(host, path, err);
    free(path);
    strlist_clear(&relevant);
    strlist_clear(&all);
    return rc;
}

/* The first rank to arrive describes its host. Its log goes to a file, since the launch line may send the
 * output anywhere. So does that of rank 0, where libraries print their summaries. */
static int host_files_write(const char *directory, const struct node *node, const struct devices *devices,
                            const char *complaints, bool is_rank_0, struct error *err)
{
    char *path = xformat("%s/" PROBE_LOG_PREFIX "%s", directory, node->host);
    int log = open(path, O_WRONLY | O_APPEND | O_CREAT | O_EXCL | O_CLOEXEC, 0600), rc = 0;

    if (log >= 0)
        rc = host_write(directory, node, devices, complaints, err);
    else if (errno != EEXIST)
        rc = fail_errno(err, "error: run check in a directory that all nodes share; %s cannot write to %s",
                        node->host, directory);
    else if (is_rank_0)
        log = open(path, O_WRONLY | O_APPEND | O_CLOEXEC);
    if (log >= 0 && !rc) {
        dup2(log, STDOUT_FILENO);
        dup2(log, STDERR_FILENO);
    }
    free(path);
    return rc;
}

int probe_rank_run(char *const *arguments, struct error *err)
{
    const char *directory = arguments[0], *bench = arguments[1], *links = arguments[2];
    struct strlist environment = { 0 };
    struct node node = { 0 };
    struct devices devices = { 0 };
    struct utsname system = { 0 };

    environment_inherit(&environment);
    const struct rank_identity identity = rank_identity_of(&environment);
    uname(&system);
    if (!devices_describe(NULL, &node, &devices, err)) {
        char *output = xformat("%s/" PROBE_JOB_PREFIX "%s-%ld", directory, system.nodename, (long)getpid());
        char *complaints,
            *facts = facts_make(system.nodename, &identity, &devices, arguments[3], &complaints);

        gpus_unconfine(&devices.gpus);
        free(node.host);
        node.host = xstrdup(system.nodename);
        ucx_log_enable(&environment);
        mpi_logs_enable(&environment);
        if (!host_files_write(directory, &node, &devices, complaints, identity.rank == 0, err)) {
            execle(bench, bench, PROBE_OPTION, output, facts, links, (char *)NULL, environment.items);
            fail_errno(err, "cannot run %s", bench);
        }
        free(output);
        free(facts);
        free(complaints);
    }
    node_clear(&node);
    devices_clear(&devices);
    strlist_clear(&environment);
    return -1;
}
