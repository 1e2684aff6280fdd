/* A hash table of fixed size, from which nothing is removed. Pages that no entry falls on take no memory. */
#ifndef BENCHMARKS_PROFILE_TABLE_H
#define BENCHMARKS_PROFILE_TABLE_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* Defines `name`, an array of entries that start with `uint64_t key`, which is 0 while they are unused.
 * name_find(key, adds) returns NULL if the key is absent and is not to be added, or the table is full. */
#define TABLE(name, type, bits)                                                                              \
    static type name[1 << (bits)];                                                                           \
    static inline type *name##_find(uint64_t key, bool adds)                                                 \
    {                                                                                                        \
        static size_t used;                                                                                  \
        return table_find(name, sizeof(type), bits, &used, key, adds);                                       \
    }

static inline void *table_find(void *entries, size_t entry_bytes, int bits, size_t *used, uint64_t key,
                               bool adds)
{
    const size_t slots = (size_t)1 << bits;

    for (size_t i = key * 0x9e3779b97f4a7c15U >> (64 - bits);; i = (i + 1) & (slots - 1)) {
        uint64_t *entry = (uint64_t *)((char *)entries + i * entry_bytes);

        if (*entry == key)
            return entry;
        if (*entry)
            continue;
        if (!adds || *used >= slots / 4 * 3)
            return NULL;
        ++*used;
        *entry = key;
        return entry;
    }
}

/* Never 0, whether the library's handles are integers or pointers. */
#define HANDLE_KEY(handle) ((uint64_t)(uintptr_t)(handle) << 1 | 1)

#endif
