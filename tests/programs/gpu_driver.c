/* A stand-in for libcuda.so.1 and libamdhip64.so. The CPU cannot touch the addresses that it hands out: their
 * data lives in a second mapping, which only its copies and gpu_aware.c reach.
 *
 * STAND_IN_GPUS        how many there are (2). CUDA_VISIBLE_DEVICES may name one of them
 * STAND_IN_MIB         the memory of each (4096)
 * STAND_IN_EXCLUSIVE   a directory for lock files, with which each GPU admits one process
 */
#include "tests/programs/gpu_driver.h"

#include <fcntl.h>
#include <limits.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <sys/mman.h>

enum { INVALID_VALUE = 1, OUT_OF_MEMORY = 2, UNAVAILABLE = 46, NO_DEVICE = 100, NO_CONTEXT = 201 };
enum { MOST_BLOCKS = 8, COMPUTE_MODE = 20, EXCLUSIVE_PROCESS = 3 };

static struct block {
    char *address, *data;
    size_t bytes;
} blocks[MOST_BLOCKS];
static size_t used_bytes;
static bool is_selected;

static long setting(const char *name, long fallback)
{
    const char *value = getenv(name);

    return value ? strtol(value, NULL, 10) : fallback;
}

static int visible_count(void)
{
    const char *visible = getenv("CUDA_VISIBLE_DEVICES");

    return visible ? *visible != '\0' : (int)setting("STAND_IN_GPUS", 2);
}

static size_t total_bytes(void)
{
    return (size_t)setting("STAND_IN_MIB", 4096) << 20;
}

bool stand_in_is_selected(void)
{
    return is_selected;
}

void *stand_in_data(const void *address, size_t bytes)
{
    for (const struct block *block = blocks; block < blocks + MOST_BLOCKS; block++) {
        const size_t offset = (uintptr_t)address - (uintptr_t)block->address;

        if (block->address && offset < block->bytes && bytes <= block->bytes - offset)
            return block->data + offset;
    }
    return NULL;
}

/* Defines a call under CUDA's name and HIP's. */
#define BOTH(cuda, hip, ...)                                                                                 \
    int cuda(__VA_ARGS__);                                                                                   \
    int hip(__VA_ARGS__) __attribute__((alias(#cuda)));                                                      \
    int cuda(__VA_ARGS__)
#define ONE(name, ...)                                                                                       \
    int name(__VA_ARGS__);                                                                                   \
    int name(__VA_ARGS__)

BOTH(cuInit, hipInit, unsigned flags)
{
    return flags ? INVALID_VALUE : visible_count() ? 0 : NO_DEVICE;
}

BOTH(cuDeviceGetCount, hipGetDeviceCount, int *count)
{
    return (*count = visible_count()) ? 0 : NO_DEVICE;
}

BOTH(cuDeviceGet, hipDeviceGet, int *device, int index)
{
    *device = index + (int)setting("CUDA_VISIBLE_DEVICES", 0);
    return index < visible_count() ? 0 : INVALID_VALUE;
}

BOTH(cuDeviceGetPCIBusId, hipDeviceGetPCIBusId, char *text, int length, int device)
{
    snprintf(text, (size_t)length, "FFFF:A%d:00.0", device);
    return 0;
}

ONE(cuDeviceGetAttribute, int *value, int attribute, int device)
{
    *value = getenv("STAND_IN_EXCLUSIVE") ? EXCLUSIVE_PROCESS : 0;
    return attribute == COMPUTE_MODE && device >= 0 ? 0 : INVALID_VALUE;
}

ONE(cuDevicePrimaryCtxRetain, void **context, int device)
{
    const char *directory = getenv("STAND_IN_EXCLUSIVE");
    char path[PATH_MAX];

    *context = blocks;
    if (!directory)
        return 0;
    snprintf(path, sizeof path, "%s/gpu%d", directory, device);
    return flock(open(path, O_RDWR | O_CREAT | O_CLOEXEC, 0600), LOCK_EX | LOCK_NB) ? UNAVAILABLE : 0;
}

ONE(cuCtxSetCurrent, void *context)
{
    is_selected = context == blocks;
    return 0;
}

ONE(hipSetDevice, int index)
{
    is_selected = index < visible_count();
    return 0;
}

BOTH(cuCtxSynchronize, hipDeviceSynchronize, void)
{
    return is_selected ? 0 : NO_CONTEXT;
}

BOTH(cuMemGetInfo_v2, hipMemGetInfo, size_t *free_bytes, size_t *all_bytes)
{
    *all_bytes = total_bytes();
    *free_bytes = *all_bytes - used_bytes;
    return is_selected ? 0 : NO_CONTEXT;
}

BOTH(cuMemAlloc_v2, hipMalloc, void **address, size_t bytes)
{
    struct block *block = blocks;

    while (block < blocks + MOST_BLOCKS && block->address)
        block++;
    if (!is_selected || !bytes)
        return is_selected ? INVALID_VALUE : NO_CONTEXT;
    if (block == blocks + MOST_BLOCKS || used_bytes + bytes > total_bytes())
        return OUT_OF_MEMORY;
    *block = (struct block){ mmap(NULL, bytes, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0),
                             mmap(NULL, bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0),
                             bytes };
    used_bytes += bytes;
    *address = block->address;
    return 0;
}

BOTH(cuMemFree_v2, hipFree, void *address)
{
    for (struct block *block = blocks; block < blocks + MOST_BLOCKS; block++)
        if (address && block->address == address) {
            munmap(block->address, block->bytes);
            munmap(block->data, block->bytes);
            used_bytes -= block->bytes;
            block->address = NULL;
            return 0;
        }
    return INVALID_VALUE;
}

BOTH(cuMemcpyHtoD_v2, hipMemcpyHtoD, void *to, const void *from, size_t bytes)
{
    void *data = stand_in_data(to, bytes);

    return data && memcpy(data, from, bytes) ? 0 : INVALID_VALUE;
}

BOTH(cuMemcpyDtoH_v2, hipMemcpyDtoH, void *to, const void *from, size_t bytes)
{
    const void *data = stand_in_data(from, bytes);

    return data && memcpy(to, data, bytes) ? 0 : INVALID_VALUE;
}
