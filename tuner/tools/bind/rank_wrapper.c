/* What `mpituner bind` does in each rank. */
#include "tuner/tools/bind/bind.h"

#include "tuner/launcher/rank_process.h"
#include "tuner/model/placement.h"
#include "tuner/os/environment.h"
#include "tuner/topology/rank_order.h"

#include <errno.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

struct rank {
    struct local_rank local;
    struct node node;
    struct offer offer;
    bool is_foreign; /* the topology is another machine's, so no rank is bound */
    struct mapping mapping;
    const struct share *share;
};

static int node_read(const char *xml, struct rank *rank, struct error *err)
{
    struct devices devices = { 0 };

    if (devices_describe(xml, &rank->node, &devices, err))
        return -1;
    const long cpus = node_count_cpus(&rank->node);
    rank->is_foreign = !topology_is_local(xml) && cpus != sysconf(_SC_NPROCESSORS_ONLN);
    if (topology_file(xml) && (!rank->is_foreign || getenv("HWLOC_FSROOT")))
        gpu_driver_consult(&devices.gpus);
    if (rank->is_foreign && !rank->local.rank)
        fprintf(stderr,
                "mpituner: warning: the topology has %ld CPUs and this machine %ld, so the variables are set "
                "but no rank is bound\n",
                cpus, sysconf(_SC_NPROCESSORS_ONLN));
    offer_make(&devices, NULL, &rank->offer);
    devices_clear(&devices);
    return 0;
}

/* A list that does not hold this task's own CPUs is left over from an outer step. */
static bool slurm_masks_read(const struct rank *rank, hwloc_bitmap_t *given)
{
    const struct node *node = &rank->node;
    bool known = local_rank_slurm_masks(&rank->local, given);

    for (int other = 0; known && other < rank->local.count; other++)
        known = node_count_touched(node, LEVEL_CORE, given[other], NULL) > 0;
    return known && (rank->is_foreign || hwloc_bitmap_isequal(given[rank->local.rank], node->allowed));
}

static void share_find(int threads, struct rank *rank)
{
    const struct local_rank *local = &rank->local;
    /* Each rank must reach the same mapping, so GPUs that only this one knows of are left out of it. */
    const struct offer common =
        local->has_own_gpus ? (struct offer){ .nics = rank->offer.nics } : rank->offer;
    hwloc_bitmap_t *given = xcalloc((size_t)local->count, sizeof(hwloc_bitmap_t));
    const int cpus = hwloc_bitmap_weight(rank->node.allowed);

    for (int other = 0; other < local->count; other++)
        given[other] = checked(hwloc_bitmap_alloc());
    const bool listed = slurm_masks_read(rank, given);
    const bool alone = !listed && local->count > 1 && local_rank_is_confined(local, cpus);
    for (int other = 0; !listed && other < local->count; other++)
        hwloc_bitmap_copy(given[other], rank->node.allowed);
    if (alone)
        mapping_make_alone(&rank->node, &common, rank->node.allowed, &rank->mapping);
    else
        mapping_make(&(struct mapping_request){ &rank->node, &common, local->count, threads, given, listed },
                     &rank->mapping);
    rank->share = &rank->mapping.items[alone ? 0 : local->rank];
    if (local->has_own_gpus)
        share_follow_gpus(&rank->node, &rank->offer, rank->share);
    if (!listed && !alone && !local->rank && local->count > cpus)
        fprintf(stderr, "mpituner: warning: %d ranks share the %d CPU%s that the job has on this node\n",
                local->count, cpus, plural((size_t)cpus));
    const int own = hwloc_bitmap_weight(rank->share->cpus);
    if (!local->rank && own < threads)
        fprintf(stderr,
                "mpituner: warning: a rank gets %d CPU%s for its %d threads; ask for more CPUs, or use fewer "
                "ranks or threads\n",
                own, plural((size_t)own), threads);
    for (int other = 0; other < local->count; other++)
        hwloc_bitmap_free(given[other]);
    free(given);
}

static int slot_take(struct local_rank *local, struct error *err)
{
    struct rank_order order = { 0 };
    struct strlist environment = { 0 };
    int rc = rank_order_load(&order, err);

    environment_inherit(&environment);
    const struct rank_identity who = rank_identity_of(&environment);
    const int ranks = (int)order.ranks.count;

    if (!rc && who.rank >= 0 && who.rank < ranks && (!who.size || who.size == ranks) &&
        order.ranks.items[who.rank].slot < local->count)
        local->rank = order.ranks.items[who.rank].slot;
    else if (!rc)
        rc = fail_input(err, "the rank order is for %d ranks on %d node%s, which this launch does not have",
                        ranks, order.nodes, plural((size_t)order.nodes));
    strlist_clear(&environment);
    rank_order_clear(&order);
    return rc;
}

static int rank_prepare(const struct wrapper_request *request, struct rank *rank, struct error *err)
{
    if (local_rank_find(request->ranks, &rank->local, err) ||
        (request->follows_order && slot_take(&rank->local, err)) || node_read(request->xml, rank, err))
        return -1;
    if (!rank->is_foreign &&
        affinity_narrow(rank->local.has_launchers_cpus ? rank->local.launcher : 0, rank->node.allowed, err))
        return -1;
    if (!node_count_allowed(&rank->node, LEVEL_CORE))
        return fail(err, "the topology has none of the CPUs that this process may use; give --input that of "
                         "this node, or leave it out");
    if (request->mps && rank->offer.vendor == DEVICE_AMD)
        return fail_input(err, "--mps is for NVIDIA's GPUs, and this node has AMD's; leave it out");
    if (request->mps && rank->local.has_own_gpus)
        return fail_input(err,
                          "one MPS daemon must see the GPUs of all ranks, but Slurm gave each task its own; "
                          "ask for them with --gpus-per-node, or add --gpu-bind=none");
    share_find(request->threads, rank);
    return 0;
}

/* Takes over `value`. */
static void gpus_export(const struct offer *offer, char *value)
{
    if (*value) {
        setenv(offer_gpu_variable(offer), value, 1);
        for (const char *const *companion = offer_gpu_companions(offer); *companion; companion++)
            if (strchr(*companion, '='))
                putenv((char *)*companion);
            else
                unsetenv(*companion);
    }
    free(value);
}

/* The daemon gets all the job's GPUs, and renumbers them from 0 for its clients. */
static int mps_enter(struct rank *rank, struct error *err)
{
    struct strlist *ids = &rank->offer.gpu_ids;

    gpus_export(&rank->offer, strlist_join(ids, ","));
    for (size_t place = 0; place < ids->count; place++)
        if (!strchr(ids->items[place], '-')) {
            free(ids->items[place]);
            ids->items[place] = xformat("%zu", place);
        }
    return mps_join(&rank->local, err);
}

static int share_apply(const struct rank *rank, struct error *err)
{
    char *cpus = cpus_text(rank->share->cpus), *gpus = offer_gpu_value(&rank->offer, rank->share->gpus),
         *nics = offer_nic_value(&rank->offer, rank->share->nics);
    char *summary =
        xformat("cpus=%s%s%s%s%s", cpus, *gpus ? " gpus=" : "", gpus, *nics ? " nics=" : "", nics);

    setenv(BOUND_VARIABLE, summary, 1);
    gpus_export(&rank->offer, gpus);
    if (*nics)
        setenv(NET_DEVICES, nics, 1);
    /* Intel MPI would bind the rank again in MPI_Init. */
    if (getenv("I_MPI_PIN_INFO"))
        setenv("I_MPI_PIN", "0", 1);
    for (const char *const *name = rebinding_switches; *name; name++)
        setenv(*name, "0", 1);
    free(summary);
    free(nics);
    free(cpus);
    return rank->is_foreign ? 0 : affinity_set(rank->share->cpus, err);
}

static int program_exec(const struct strlist *program, struct error *err)
{
    execvp(program->items[0], program->items);
    return fail_input(err, "cannot run %s: %s", program->items[0], strerror(errno));
}

/* Gives its wait status. Launchers signal the program themselves, so only requests to end are passed on: a
 * second SIGUSR1 could start a second checkpoint. */
static int child_await(pid_t child, const sigset_t *awaited)
{
    int status = 0;

    while (!waitpid(child, &status, WNOHANG)) {
        const int number = sigwaitinfo(awaited, NULL);

        if (number > 0 && number != SIGCHLD && number != SIGUSR1 && number != SIGUSR2)
            kill(child, number);
    }
    return status;
}

/* Slurm kills what is left of a step once its tasks have ended, so the task must outlast the daemon. */
static int program_run_as_child(const struct strlist *program, int mps_connection, struct error *err)
{
    static const int signals[] = { SIGCHLD, SIGTERM, SIGINT, SIGHUP, SIGQUIT, SIGUSR1, SIGUSR2 };
    sigset_t awaited, before;

    sigemptyset(&awaited);
    for (size_t i = 0; i < COUNT_OF(signals); i++)
        sigaddset(&awaited, signals[i]);
    signal(SIGCHLD, SIG_DFL);
    sigprocmask(SIG_BLOCK, &awaited, &before);
    const pid_t child = fork();
    if (child < 0)
        return fail_errno(err, "cannot start %s", program->items[0]);
    if (!child) {
        prctl(PR_SET_PDEATHSIG, SIGKILL);
        sigprocmask(SIG_SETMASK, &before, NULL);
        return program_exec(program, err);
    }
    const int status = child_await(child, &awaited);
    mps_leave(mps_connection);
    if (WIFSIGNALED(status)) {
        setrlimit(RLIMIT_CORE, &(struct rlimit){ 0 }); /* ours would replace the program's */
        sigprocmask(SIG_SETMASK, &before, NULL);
        raise(WTERMSIG(status));
    }
    return WIFEXITED(status) ? WEXITSTATUS(status) : EXIT_COULD_NOT;
}

int rank_wrapper_run(const struct wrapper_request *request, struct error *err)
{
    struct rank rank = { 0 };
    int mps_connection = -1;
    const bool failed = rank_prepare(request, &rank, err) ||
                        (request->mps && (mps_connection = mps_enter(&rank, err)) < 0) ||
                        share_apply(&rank, err);

    mapping_clear(&rank.mapping);
    offer_clear(&rank.offer);
    node_clear(&rank.node);
    if (failed)
        return -1;
    return request->mps ? program_run_as_child(request->program, mps_connection, err)
                        : program_exec(request->program, err);
}
