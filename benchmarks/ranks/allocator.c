#include "benchmarks/ranks/allocator.h"

#include "common/strlist.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* The range of glibc's own threshold for mmap. Freeing a larger block does not move it. */
enum { LEAST_THRESHOLD_BYTES = 128 << 10, MOST_THRESHOLD_BYTES = 32 << 20 };

static bool comes_from_heap(size_t bytes)
{
    void *block = malloc(bytes);
    const bool is_in_heap = block && (uintptr_t)block < (uintptr_t)sbrk(0);

    free(block);
    return is_in_heap;
}

static bool gets_huge_pages(void)
{
    void *block = malloc(2 * (size_t)MOST_THRESHOLD_BYTES);
    const uintptr_t middle = (uintptr_t)block + MOST_THRESHOLD_BYTES;
    FILE *in = fopen("/proc/self/smaps", "re");
    bool is_its_mapping = false, is_advised = false;
    char *line = NULL, *rest;

    for (size_t capacity = 0; in && getline(&line, &capacity, in) > 0;) {
        const uintptr_t start = strtoumax(line, &rest, 16);

        if (*rest == '-')
            is_its_mapping = start <= middle && middle < strtoumax(rest + 1, NULL, 16);
        is_advised |= is_its_mapping && starts_with(line, "VmFlags:") && strstr(line, " hg");
    }
    if (in)
        fclose(in);
    free(line);
    free(block);
    return is_advised;
}

enum obedience allocator_obeys(const char *variable)
{
    const char *value = getenv(variable);
    const size_t threshold = value ? strtoull(value, NULL, 10) : 0;

    if (same_text(variable, "MALLOC_MMAP_THRESHOLD_") && threshold / 2 > LEAST_THRESHOLD_BYTES)
        return comes_from_heap(threshold / 2) ? OBEDIENCE_SHOWN : OBEDIENCE_LACKING;
    if (same_text(variable, "GLIBC_TUNABLES") && same_text(value, "glibc.malloc.hugetlb=1"))
        return gets_huge_pages() ? OBEDIENCE_SHOWN : OBEDIENCE_LACKING;
    return OBEDIENCE_UNKNOWN;
}
