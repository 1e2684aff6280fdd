#include "benchmarks/harness/mpich_names.h"

#include "common/memory.h"
#include "common/strlist.h"

#include <stdlib.h>
#include <string.h>

#define NAME_LETTERS "abcdefghijklmnopqrstuvwxyz0123456789_"
#define SEPARATOR " - "

/* Older releases drop the line breaks between the "name - text" entries, which glues each name to the word
 * before it. This list finds the seam. Numbers always come from an entry's position. */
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

static void lines_read(const char *text, struct strlist *names)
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
        lines_read(description, &names);
    else
        glued_entries_read(description, &names);
    /* Unless the list starts with value 0, positions are not values. */
    for (size_t i = 1; i < names.count && same_text(names.items[0], "auto"); i++) {
        const char *name = names.items[i];
        struct algorithm algorithm = { .number = (int)i };

        /* On host buffers, ccl runs the automatic choice and no probe shows it. */
        if (!*name || same_text(name, "ccl") || strlen(name) >= sizeof algorithm.name)
            continue;
        snprintf(algorithm.name, sizeof algorithm.name, "%s", name);
        *ARRAY_APPEND(algorithms) = algorithm;
    }
    strlist_clear(&names);
    return algorithms;
}
