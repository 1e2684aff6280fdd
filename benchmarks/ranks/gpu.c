#include "benchmarks/ranks/gpu.h"

#include "benchmarks/ranks/gpu_choice.h"
#include "common/hash.h"
#include "common/memory.h"

#include <dlfcn.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { TRIAL_BYTES = 8, LAST_WORDS_US = 100000 };

typedef int action_setter(int signal, const struct sigaction *action, struct sigaction *earlier);

/* For the signal handler. */
static struct {
    char *data;
    size_t bytes;
    char *complaint;
    action_setter *action_set;
    struct sigaction earlier;
} guarded;

void gpu_take(enum buffers buffers, struct gpu *gpu)
{
    *gpu = (struct gpu){ .buffers = buffers };
    if (!buffers)
        return;
    const int found = gpu_driver_load(buffers, &gpu->failure), count = found > 0 ? found : 0;
    const struct gpu_claimant claimant = gpu_claimant_of_process();
    struct gpu_option *options = xcalloc((size_t)count, sizeof *options);
    struct cpus cpus = cpus_allowed();

    for (int i = 0; i < count; i++) {
        gpu_driver_address(i, options[i].address);
        options[i].is_near = gpu_is_near("", options[i].address, &cpus);
    }
    const int index = gpu_claim(&claimant, options, count);

    if (count && !gpu_driver_select(index, &gpu->failure)) {
        gpu->failure = (struct error){ 0 };
        gpu->is_exclusive = gpu_driver_is_exclusive(index);
        memcpy(gpu->address, options[index].address, sizeof gpu->address);
    }
    free(cpus.items);
    free(options);
}

static bool is_switched_on(const char *variable)
{
    return getenv(variable) && !means_off(getenv(variable));
}

/* The caller frees it. A library's own answer to MPIX_Query_cuda_support() is often wrong either way. */
static char *remedy_find(const char *library, enum buffers buffers, control_test *control_is)
{
    const char *name = buffers_names[buffers], *transports = getenv("UCX_TLS");

    if (strstr(library, "CRAY MPICH"))
        return xstrdup(
            is_switched_on("MPICH_GPU_SUPPORT_ENABLED")
                ? "load the craype-accel module of these GPUs, which links the GTL library"
                : "set MPICH_GPU_SUPPORT_ENABLED=1, and load the craype-accel module of these GPUs");
    if (strstr(library, "Intel(R) MPI") && !is_switched_on("I_MPI_OFFLOAD") && buffers == BUFFERS_CUDA)
        return xstrdup("set I_MPI_OFFLOAD=1, which needs release 2021.12 for CUDA");
    const char *mvapich_switch = buffers == BUFFERS_CUDA ? "MV2_USE_CUDA" : "MV2_USE_ROCM";

    if (strstr(library, "MVAPICH2") && !is_switched_on(mvapich_switch))
        return xformat("set %s=1, in a build for GPUs such as MVAPICH2-GDR", mvapich_switch);
    if (strstr(library, "MPICH") && means_off(getenv("MPIR_CVAR_ENABLE_GPU")))
        return xstrdup("unset MPIR_CVAR_ENABLE_GPU");
    /* As in conda-forge's builds. */
    if (buffers == BUFFERS_CUDA && control_is("opal_built_with_cuda_support", "1") &&
        control_is("opal_cuda_support", "0"))
        return xstrdup("set OMPI_MCA_opal_cuda_support=true");
    if (transports && !ucx_tls_keeps(transports, buffers, "copy"))
        return xformat(*transports == '^' ? "do not exclude %s in UCX_TLS" : "add %s to UCX_TLS", name);
    if (starts_with(library, "Open MPI"))
        return xformat(NEEDS_OTHER_BUILD "an Open MPI and a UCX that were built --with-%s", name);
    if (starts_with(library, "MPICH"))
        return xformat(NEEDS_OTHER_BUILD "an MPICH that was built --with-%s",
                       buffers == BUFFERS_CUDA ? "cuda" : "hip");
    return xformat(NEEDS_OTHER_BUILD "a library that was built for %s", buffers_titles[buffers]);
}

/* Any other fault comes again on return, and meets the library's handler. */
static void fault_explain(int signal, siginfo_t *info, void *context)
{
    (void)context;
    if ((uintptr_t)info->si_addr - (uintptr_t)guarded.data >= guarded.bytes || info->si_code <= 0) {
        guarded.action_set(signal, &guarded.earlier, NULL);
        if (info->si_code <= 0)
            raise(signal);
        return;
    }
    /* A launcher may drop what a rank printed just before it ended. */
    if (write(STDERR_FILENO, guarded.complaint, strlen(guarded.complaint)) > 0)
        usleep(LAST_WORDS_US);
    _exit(EXIT_COULD_NOT);
}

/* Takes over `remedy`. */
static void guard_install(enum buffers buffers, char *remedy)
{
    /* UCX replaces sigaction(), to keep its own handler in place. */
    void *libc = dlopen("libc.so.6", RTLD_LAZY | RTLD_NOLOAD);

    guarded.complaint = xformat("mpituner-bench: " NOT_GPU_AWARE ": it took %s memory for the host's; %s\n",
                                buffers_titles[buffers], remedy);
    guarded.action_set = libc ? (action_setter *)dlsym(libc, "sigaction") : sigaction;
    guarded.action_set(SIGSEGV, &(struct sigaction){ .sa_sigaction = fault_explain, .sa_flags = SA_SIGINFO },
                       &guarded.earlier);
    free(remedy);
}

static int sharers_count(const struct gpu *gpu, const struct team *node)
{
    double *keys = xcalloc((size_t)node->size, sizeof *keys);
    int sharers = 0;

    keys[node->index] = (uint32_t)hash_text(gpu->address);
    team_combine(node, TEAM_SUM, keys, (size_t)node->size);
    for (int i = 0; i < node->size; i++)
        sharers += keys[i] == keys[node->index];
    free(keys);
    return sharers;
}

/* Libraries copy so short a message themselves, where a long one would fail obscurely in the kernel. Rank 0
 * meets the fault first, so that only it complains. */
static void message_try(const struct team *all, void *data)
{
    if (all->size > 1 && all->index == 0)
        MPI_Send(data, TRIAL_BYTES, MPI_BYTE, 1, 0, MPI_COMM_WORLD);
    else if (all->index == 1)
        MPI_Recv(data, TRIAL_BYTES, MPI_BYTE, 0, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    team_barrier(all);
}

int gpu_join(struct gpu *gpu, const struct world *world, control_test *control_is, struct error *err)
{
    if (!gpu->buffers)
        return 0;
    char host[MPI_MAX_PROCESSOR_NAME] = "";
    int length;

    MPI_Get_processor_name(host, &length);
    if (!*gpu->failure.text && !gpu_allocate(TRIAL_BYTES))
        fail(&gpu->failure, "the memory of its GPU is full");
    if (team_agree(&world->all,
                   *gpu->failure.text &&
                       fail(err, "rank %d on %s: %s", world->all.index, host, gpu->failure.text),
                   err)) {
        gpu->buffers = BUFFERS_HOST;
        return -1;
    }
    gpu->sharers = sharers_count(gpu, &world->node);
    guard_install(gpu->buffers, remedy_find(world->library, gpu->buffers, control_is));
    message_try(&world->all, guarded.data);
    gpu_release();
    return 0;
}

void gpus_describe(cJSON *record)
{
    struct error absent;

    for (enum buffers buffers = BUFFERS_CUDA; buffers < BUFFERS_COUNT; buffers++) {
        const int count = gpu_driver_load(buffers, &absent);

        if (count > 0) {
            json_add_text(record, "gpus", buffers_names[buffers]);
            cJSON_AddNumberToObject(record, "gpu_count", count);
            return;
        }
    }
}

void *gpu_allocate(size_t bytes)
{
    gpu_release();
    guarded.data = gpu_driver_allocate(bytes);
    guarded.bytes = guarded.data ? bytes : 0;
    return guarded.data;
}

void gpu_release(void)
{
    if (guarded.data)
        gpu_driver_release(guarded.data);
    guarded.data = NULL;
    guarded.bytes = 0;
}
