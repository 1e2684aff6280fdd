#include "benchmarks/algorithms/mpich_names.h"

#include "common/memory.h"
#include "common/strlist.h"

#include <stdlib.h>
#include <string.h>

#define NAME_LETTERS "abcdefghijklmnopqrstuvwxyz0123456789_"
#define SEPARATOR " - "

/* Older releases drop the line breaks between the "name - text" entries, which glues each name to the word
 * before it. This list finds where the name starts. Numbers always come from an entry's position. */
static const char *const glued_names[] = {
    "auto",
    "binomial",
    "brucks",
    "dissemination",
    "k_brucks",
    "k_dissemination",
    "k_reduce_scatter_allgather",
    "nb",
    "noncommutative",
    "pairwise",
    "pairwise_sendrecv_replace",
    "pipelined_tree",
    "recexch",
    "recexch_doubling",
    "recexch_halving",
    "recursive_doubling",
    "recursive_halving",
    "reduce_scatter_allgather",
    "reduce_scatter_gather",
    "ring",
    "scatter_recursive_doubling_allgather",
    "scatter_ring_allgather",
    "scattered",
    "smp",
    "tree",
    NULL,
};

/* Without their hardware, these run another algorithm and no probe shows it. Among the last three,
 * MVAPICH 4.1 lists a broadcast that aborts when it is forced, and no tuning file can hand out any. */
static const char *const unprovable_names[] = { "ccl",         "mvapich_tuned", "osu_mcast",     "osu_sharp",
                                                "osu_knomial", "osu_pairwise",  "osu_pipelined", NULL };

#define VARIATION(collective, algorithm, key, variable, value)                                               \
    {                                                                                                        \
        collective, algorithm, key, "MPIR_CVAR_" variable, value                                             \
    }
#define RADIXES(collective, algorithm, variable)                                                             \
    VARIATION(collective, algorithm, "k", variable, 4), VARIATION(collective, algorithm, "k", variable, 8)

/* Every default radix is 2. By default, pipelined_tree has chunks of 8 KiB and tree has none. */
static const struct mpich_variation variations[] = {
    RADIXES("barrier", "k_dissemination", "BARRIER_DISSEM_KVAL"),
    RADIXES("barrier", "recexch", "BARRIER_RECEXCH_KVAL"),
    RADIXES("bcast", "tree", "BCAST_TREE_KVAL"),
    RADIXES("bcast", "pipelined_tree", "BCAST_TREE_KVAL"),
    VARIATION("bcast", "pipelined_tree", "chunk_size", "BCAST_TREE_PIPELINE_CHUNK_SIZE", 65536),
    RADIXES("allreduce", "recursive_multiplying", "ALLREDUCE_RECURSIVE_MULTIPLYING_KVAL"),
    RADIXES("allreduce", "tree", "ALLREDUCE_TREE_KVAL"),
    VARIATION("allreduce", "tree", "chunk_size", "ALLREDUCE_TREE_PIPELINE_CHUNK_SIZE", 65536),
    RADIXES("allreduce", "recexch", "ALLREDUCE_RECEXCH_KVAL"),
    RADIXES("allreduce", "k_reduce_scatter_allgather", "ALLREDUCE_RECEXCH_KVAL"),
    RADIXES("allgather", "k_brucks", "ALLGATHER_BRUCKS_KVAL"),
    RADIXES("allgather", "recexch_doubling", "ALLGATHER_RECEXCH_KVAL"),
    RADIXES("alltoall", "k_brucks", "ALLTOALL_BRUCKS_KVAL"),
};

/* The name that ends `text`, or "". After an underscore, it would be only part of an unknown one. */
static const char *glued_name(const char *text)
{
    for (const char *name = text; *name; name++)
        if (is_one_of(name, glued_names) && (name == text || name[-1] != '_'))
            return name;
    return "";
}

static void glued_entries_read(const char *text, struct strlist *names)
{
    for (const char *separator; (separator = strstr(text, SEPARATOR)); text = separator + strlen(SEPARATOR)) {
        size_t length = (size_t)(separator - text);

        while (length && text[length - 1] == ' ')
            length--;
        char *before = xstrndup(text, length);
        strlist_add(names, glued_name(before));
        free(before);
    }
}

static void line_names_read(const char *text, struct strlist *names)
{
    while ((text = strchr(text, '\n'))) {
        const size_t length = strspn(++text, NAME_LETTERS);

        if (length && starts_with(text + length + strspn(text + length, " "), "- "))
            strlist_take(names, xstrndup(text, length));
    }
}

struct algorithms mpich_names_parse(const char *description)
{
    struct algorithms algorithms = { 0 };
    struct strlist names = { 0 };

    if (strchr(description, '\n'))
        line_names_read(description, &names);
    else
        glued_entries_read(description, &names);
    /* Unless the list starts with value 0, positions are not values. */
    for (size_t i = 1; i < names.count && same_text(names.items[0], "auto"); i++) {
        const char *name = names.items[i];
        struct algorithm algorithm = { .number = (int)i };

        if (!*name || is_one_of(name, unprovable_names) || strlen(name) >= sizeof algorithm.name)
            continue;
        snprintf(algorithm.name, sizeof algorithm.name, "%s", name);
        *ARRAY_APPEND(algorithms) = algorithm;
    }
    strlist_clear(&names);
    return algorithms;
}

static struct algorithm varied(const struct mpich_variation *variation, int number)
{
    struct algorithm algorithm = { .number = number };

    snprintf(algorithm.name, sizeof algorithm.name, "%s/%s=%d", variation->algorithm, variation->key,
             variation->value);
    return algorithm;
}

void mpich_variations_add(const char *collective, int ranks, bool (*exists)(const char *variable),
                          struct algorithms *algorithms)
{
    const size_t plain_count = algorithms->count;

    for (const struct mpich_variation *row = variations; row < variations + COUNT_OF(variations); row++) {
        if (!same_text(row->collective, collective) || (same_text(row->key, "k") && row->value > ranks))
            continue;
        for (size_t i = 0; i < plain_count; i++) {
            const struct algorithm plain = algorithms->items[i];

            if (same_text(plain.name, row->algorithm) && exists(row->variable))
                *ARRAY_APPEND(*algorithms) = varied(row, plain.number);
        }
    }
}

const struct mpich_variation *mpich_variation_find(const char *collective, const char *name)
{
    for (const struct mpich_variation *row = variations; row < variations + COUNT_OF(variations); row++)
        if (same_text(row->collective, collective) && same_text(varied(row, 0).name, name))
            return row;
    return NULL;
}
