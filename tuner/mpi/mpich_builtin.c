#include "tuner/mpi/mpich_builtin.h"

#include "common/memory.h"

#include <fcntl.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

/* Every build holds the shared-memory module's tree. Only the module itself holds a leaf as a string. */
#define SHARED_MEMORY_LEAF "algorithm=MPIDI_POSIX_mpi_bcast_release_gather"
/* A key that MPICH's parser gained in 4.3, as it did the names of trees. MVAPICH's version does not tell. */
#define KEY_OF_NEWER_PARSERS "topo_overhead="

/* What tells each tree from the other, and from the shared-memory module's. */
static const char *const layer_marks[LAYER_COUNT] = {
    [LAYER_ALGORITHMS] = "\"algorithm=MPIR_Allreduce_intra_",
    [LAYER_COMPOSITIONS] = "\"composition=MPIDI_",
};

/* Appends, once each, the rest of every C string from where `start` occurs in it. */
static void strings_find(const char *bytes, size_t length, const char *start, struct strlist *found)
{
    const char *const end = bytes + length;

    for (const char *at = bytes; (at = memmem(at, (size_t)(end - at), start, strlen(start)));) {
        const char *nul = memchr(at, '\0', (size_t)(end - at));

        if (!nul)
            return;
        strlist_add_once(found, at);
        at = nul;
    }
}

static int library_scan(const char *file, struct strlist *trees, struct mpich_builtin *builtin,
                        struct error *err)
{
    const int fd = open(file, O_RDONLY | O_CLOEXEC);
    struct stat info;
    char *bytes = MAP_FAILED;
    int rc = 0;

    if (fd >= 0 && !fstat(fd, &info))
        bytes = mmap(NULL, (size_t)info.st_size, PROT_READ, MAP_PRIVATE, fd, 0);
    if (bytes == MAP_FAILED)
        rc = fail_errno(err, "cannot read the library %s", file);
    else {
        strings_find(bytes, (size_t)info.st_size, "{\"collective=", trees);
        strings_find(bytes, (size_t)info.st_size, "algorithm=MPIR_", &builtin->leaf_keys);
        builtin->has_shared_memory =
            memmem(bytes, (size_t)info.st_size, SHARED_MEMORY_LEAF, sizeof SHARED_MEMORY_LEAF);
        builtin->reads_tree_names =
            memmem(bytes, (size_t)info.st_size, KEY_OF_NEWER_PARSERS, sizeof KEY_OF_NEWER_PARSERS);
        munmap(bytes, (size_t)info.st_size);
    }
    if (fd >= 0)
        close(fd);
    return rc;
}

/* With several, there is no telling which one the library uses. */
static cJSON *tree_pick(const struct strlist *trees, enum mpich_layer layer, struct error *err)
{
    const char *text = NULL;
    size_t matches = 0;

    for (size_t i = 0; i < trees->count; i++)
        if (strstr(trees->items[i], layer_marks[layer])) {
            text = trees->items[i];
            matches++;
        }
    if (matches == 1)
        return json_parse(text, err);
    fail(err, "it holds %s tree of %s", matches ? "more than one" : "no",
         layer == LAYER_ALGORITHMS ? "algorithms" : "compositions");
    return NULL;
}

static int builtin_read(const char *file, struct mpich_builtin *builtin, struct error *err)
{
    struct strlist trees = { 0 };
    int rc = library_scan(file, &trees, builtin, err);

    for (int layer = 0; layer < LAYER_COUNT && !rc; layer++)
        if (!(builtin->trees[layer] = tree_pick(&trees, layer, err)))
            rc = fail_within(err, "cannot find the built-in selection rules of %s", file);
    strlist_clear(&trees);
    return rc;
}

const struct mpich_builtin *mpich_builtin_get(const char *file, struct error *err)
{
    static struct known_file {
        struct known_file *next;
        char *file;
        struct mpich_builtin builtin;
        bool has_failed;
        struct error problem;
    } * known;
    struct known_file *found = known;

    while (found && !same_text(found->file, file))
        found = found->next;
    if (!found) {
        found = xcalloc(1, sizeof *found);
        *found = (struct known_file){ .next = known, .file = xstrdup(file) };
        found->has_failed = builtin_read(file, &found->builtin, &found->problem);
        known = found;
    }
    if (found->has_failed)
        *err = found->problem;
    return found->has_failed ? NULL : &found->builtin;
}
