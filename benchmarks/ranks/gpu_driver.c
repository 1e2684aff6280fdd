#include "benchmarks/ranks/gpu_driver.h"

#include "common/memory.h"

#include <ctype.h>
#include <dlfcn.h>
#include <stdlib.h>

enum { CUDA_COMPUTE_MODE = 20, CUDA_EXCLUSIVE_PROCESS = 3, NO_DEVICE = 100, INVALID_DEVICE = 101 };

/* Each returns 0 for success. CUDA declares its addresses as 64-bit integers, which are passed as pointers
 * are. */
static struct calls {
    int (*start)(unsigned flags);
    int (*count)(int *count);
    int (*device)(int *device, int index);
    int (*address)(char *text, int length, int device);
    int (*memory)(size_t *free_bytes, size_t *total_bytes);
    int (*allocate)(void **data, size_t bytes);
    int (*release)(void *data);
    int (*to_gpu)(void *to, const void *from, size_t bytes);
    int (*from_gpu)(void *to, const void *from, size_t bytes);
    int (*synchronise)(void);
    /* CUDA only */
    int (*attribute)(int *value, int attribute, int device);
    int (*context_retain)(void **context, int device);
    int (*context_set)(void *context);
    /* HIP only */
    int (*device_set)(int index);
} calls;

/* CUDA's names without _v2 take 32-bit sizes. */
static const struct symbol {
    void *slot;
    const char *names[BUFFERS_COUNT];
} symbols[] = {
    { &calls.start, { NULL, "cuInit", "hipInit" } },
    { &calls.count, { NULL, "cuDeviceGetCount", "hipGetDeviceCount" } },
    { &calls.device, { NULL, "cuDeviceGet", "hipDeviceGet" } },
    { &calls.address, { NULL, "cuDeviceGetPCIBusId", "hipDeviceGetPCIBusId" } },
    { &calls.memory, { NULL, "cuMemGetInfo_v2", "hipMemGetInfo" } },
    { &calls.allocate, { NULL, "cuMemAlloc_v2", "hipMalloc" } },
    { &calls.release, { NULL, "cuMemFree_v2", "hipFree" } },
    { &calls.to_gpu, { NULL, "cuMemcpyHtoD_v2", "hipMemcpyHtoD" } },
    { &calls.from_gpu, { NULL, "cuMemcpyDtoH_v2", "hipMemcpyDtoH" } },
    { &calls.synchronise, { NULL, "cuCtxSynchronize", "hipDeviceSynchronize" } },
    { &calls.attribute, { NULL, "cuDeviceGetAttribute", NULL } },
    { &calls.context_retain, { NULL, "cuDevicePrimaryCtxRetain", NULL } },
    { &calls.context_set, { NULL, "cuCtxSetCurrent", NULL } },
    { &calls.device_set, { NULL, NULL, "hipSetDevice" } },
};

static const struct vendor {
    const char *files[6];
    const char *remedy, *visible;
} vendors[BUFFERS_COUNT] = {
    [BUFFERS_CUDA] = { { "libcuda.so.1" }, "run on a node with NVIDIA's driver", "CUDA_VISIBLE_DEVICES" },
    [BUFFERS_ROCM] = { { "libamdhip64.so", "libamdhip64.so.7", "libamdhip64.so.6", "libamdhip64.so.5",
                         "/opt/rocm/lib/libamdhip64.so" },
                       "run on a node with AMD's GPUs, and load ROCm's module",
                       "ROCR_VISIBLE_DEVICES" },
};

/* One that the MPI library has loaded comes first, since two releases cannot share a process. */
static void *library_open(enum buffers buffers, struct error *err)
{
    const struct vendor *vendor = &vendors[buffers];
    void *library = NULL;

    for (const char *const *file = vendor->files; *file && !library; file++)
        library = dlopen(*file, RTLD_NOW | RTLD_NOLOAD);
    for (const char *const *file = vendor->files; *file && !library; file++)
        if (!(library = dlopen(*file, RTLD_NOW)) && file == vendor->files)
            fail(err, "no %s driver (%s); %s", buffers_titles[buffers], dlerror(), vendor->remedy);
    return library;
}

int gpu_driver_load(enum buffers buffers, struct error *err)
{
    const char *title = buffers_titles[buffers], *variable = vendors[buffers].visible,
               *visible = getenv(variable);
    void *library = library_open(buffers, err);
    int count = 0;

    if (!library)
        return -1;
    calls = (struct calls){ 0 };
    for (const struct symbol *symbol = symbols; symbol < symbols + COUNT_OF(symbols); symbol++)
        if (symbol->names[buffers] && !(*(void **)symbol->slot = dlsym(library, symbol->names[buffers])))
            return fail(err, "the %s driver is too old: it lacks %s", title, symbol->names[buffers]);
    const int started = calls.start(0);
    /* On a node without GPUs, HIP fails to start in several ways. Counting them fails in one of two. */
    const int code = started && buffers == BUFFERS_CUDA ? started : calls.count(&count);

    if (code && code != NO_DEVICE && (code != INVALID_DEVICE || buffers == BUFFERS_CUDA))
        return fail(err, "the %s driver does not start (error %d); %s", title, code, vendors[buffers].remedy);
    if (count > 0)
        return count;
    return visible ? fail(err, "no %s GPU is visible under %s=%.100s", title, variable, visible)
                   : fail(err, "no %s GPU is visible; a batch job has to ask for its GPUs", title);
}

static int device_at(int index)
{
    int device = index;

    calls.device(&device, index);
    return device;
}

void gpu_driver_address(int index, char address[PCI_ADDRESS_BYTES])
{
    if (calls.address(address, PCI_ADDRESS_BYTES, device_at(index)))
        *address = '\0';
    for (char *c = address; *c; c++)
        *c = (char)tolower((unsigned char)*c);
}

bool gpu_driver_is_exclusive(int index)
{
    int mode;

    return calls.attribute && !calls.attribute(&mode, CUDA_COMPUTE_MODE, device_at(index)) &&
           mode == CUDA_EXCLUSIVE_PROCESS;
}

int gpu_driver_select(int index, struct error *err)
{
    void *context = NULL;
    int code = calls.device_set ? calls.device_set(index) : calls.context_retain(&context, device_at(index));

    if (!code && context)
        code = calls.context_set(context);
    if (code && gpu_driver_is_exclusive(index))
        return fail(err,
                    "GPU %d is in exclusive mode, and another process has it; start one rank for each GPU, "
                    "or share them through `mpituner bind --mps`",
                    index);
    return code ? fail(err, "GPU %d cannot be used (error %d); its memory may be full", index, code) : 0;
}

void gpu_driver_memory(size_t *free_bytes, size_t *total_bytes)
{
    if (calls.memory(free_bytes, total_bytes))
        *free_bytes = *total_bytes = 0;
}

void *gpu_driver_allocate(size_t bytes)
{
    void *data;

    return calls.allocate(&data, bytes) ? NULL : data;
}

void gpu_driver_release(void *data)
{
    calls.release(data);
}

/* A copy from pageable memory may return while it is still on its way. */
bool gpu_driver_copy(void *to, const void *from, size_t bytes, enum copy_direction direction)
{
    return !bytes ||
           (!(direction == TO_GPU ? calls.to_gpu : calls.from_gpu)(to, from, bytes) && !calls.synchronise());
}
