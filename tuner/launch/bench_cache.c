#include "tuner/launch/bench_cache.h"

#include "common/file.h"
#include "common/hash.h"
#include "common/memory.h"
#include "tuner/launch/bench_build.h"
#include "tuner/os/process.h"

#include <fcntl.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

#define ENTRY_PATTERN "bench-+([0-9a-f])-+([0-9a-f])"
#define KEPT_S (90 * 24 * 3600.0)
#define MAYBE_IN_USE_S (24 * 3600.0)

enum { MOST_PROGRAM_BYTES = 256 << 20, MOST_ENTRIES = 100 };

char *bench_cache_directory(void)
{
    const char *own = getenv(CACHE_VARIABLE), *caches = getenv("XDG_CACHE_HOME"), *home = getenv("HOME");

    if (own && *own)
        return path_absolute(own);
    if (caches && *caches == '/')
        return xformat("%s/mpituner", caches);
    return home && *home == '/' ? xformat("%s/.cache/mpituner", home) : NULL;
}

static bool is_ours_alone(const char *path)
{
    struct stat status;

    return !lstat(path, &status) && status.st_uid == geteuid() && !(status.st_mode & (S_IWGRP | S_IWOTH));
}

char *bench_cache_find(const char *directory, const char *entry)
{
    char *folder = xformat("%s/%s", directory, entry), *path = xformat("%s/mpituner-bench", folder);

    if (is_ours_alone(folder) && is_ours_alone(path))
        utimensat(AT_FDCWD, folder, NULL, 0);
    else {
        free(path);
        path = NULL;
    }
    free(folder);
    return path;
}

static int program_copy(const char *from, const char *to, struct error *err)
{
    size_t length;
    char *bytes = file_read(from, MOST_PROGRAM_BYTES, &length, err);
    const int rc = bytes ? program_replace(to, bytes, length, err) : -1;

    free(bytes);
    return rc;
}

int bench_cache_store(const char *directory, const char *entry, const char *bench, struct error *err)
{
    char *folder = xformat("%s/%s", directory, entry), *path = xformat("%s/mpituner-bench", folder);
    const bool failed = directory_create_for(READERS_OWNER, folder, err) || program_copy(bench, path, err);

    free(folder);
    free(path);
    return failed ? -1 : 0;
}

void bench_cache_keep_only(const char *directory, const struct strlist *kept)
{
    struct strlist folders = { 0 };

    directory_glob(directory, ENTRY_PATTERN, &folders);
    for (size_t i = 0; i < folders.count; i++)
        if (!strlist_contains(kept, basename(folders.items[i])))
            directory_remove(folders.items[i]);
    strlist_clear(&folders);
}

struct folder_use {
    const char *path;
    time_t last;
};

static int latest_first(const void *a, const void *b)
{
    const time_t first = ((const struct folder_use *)a)->last, second = ((const struct folder_use *)b)->last;

    return (first < second) - (first > second);
}

/* Of the folders that match, it leaves the latest used, unless that was long ago. */
static void folders_prune(const char *directory, const char *pattern)
{
    ARRAY_OF(struct folder_use) uses = { 0 };
    struct strlist folders = { 0 };
    struct stat status;

    directory_glob(directory, pattern, &folders);
    for (size_t i = 0; i < folders.count; i++)
        if (!lstat(folders.items[i], &status) && status.st_uid == geteuid())
            *ARRAY_APPEND(uses) = (struct folder_use){ folders.items[i], status.st_mtime };
    if (uses.count)
        qsort(uses.items, uses.count, sizeof *uses.items, latest_first);
    for (size_t i = 0; i < uses.count; i++) {
        const double idle_s = difftime(time(NULL), uses.items[i].last);

        if (idle_s > (i < MOST_ENTRIES ? KEPT_S : MAYBE_IN_USE_S))
            directory_remove(uses.items[i].path);
    }
    free(uses.items);
    strlist_clear(&folders);
}

char *bench_cache_scratch(const char *directory)
{
    char *scratch = xformat("%s/bench-running", directory);
    struct error unwritable;

    if (directory_create_for(READERS_OWNER, scratch, &unwritable) || access(scratch, W_OK)) {
        free(scratch);
        return NULL;
    }
    folders_prune(scratch, "bench-??????"); /* of commands that were killed */
    return scratch;
}

/* Another command may have been quicker, and a file that is replaced is lost to other nodes that run it. */
static void entry_keep(const char *directory, const char *entry, const char *bench)
{
    char *rival = bench_cache_find(directory, entry);
    struct error unwritable;

    if (!rival && !bench_cache_store(directory, entry, bench, &unwritable))
        folders_prune(directory, ENTRY_PATTERN);
    free(rival);
}

/* `directory` may be NULL. */
static bool entry_copy(const char *directory, const char *entry, const char *target)
{
    char *path = directory ? bench_cache_find(directory, entry) : NULL;
    struct error unusable;
    const bool is_copied = path && !program_copy(path, target, &unusable);

    free(path);
    return is_copied;
}

/* What another machine built from the same sources for the same library, as a login node does for nodes
 * without a compiler. Returns the entry's name, for the caller to free; or NULL. */
static char *relative_copy(const char *directory, uint64_t subject, const char *target)
{
    char *pattern = xformat("bench-%016" PRIx64 "-*", subject), *entry = NULL;
    struct strlist folders = { 0 };

    directory_glob(directory, pattern, &folders);
    for (size_t i = 0; i < folders.count && !entry; i++)
        if (entry_copy(directory, basename(folders.items[i]), target))
            entry = xstrdup(basename(folders.items[i]));
    strlist_clear(&folders);
    free(pattern);
    return entry;
}

/* Frees `text`. */
static uint64_t hash_take(char *text)
{
    const uint64_t hash = hash_text(text);

    free(text);
    return hash;
}

int bench_obtain(const char *mpicc, const char *library, const struct strlist *environment,
                 const char *target, char **entry, struct error *err)
{
    const struct build_inputs inputs = bench_build_inputs(mpicc, library, environment);
    const uint64_t subject = hash_take(inputs.subject), tools = hash_take(inputs.tools);
    char *directory = bench_cache_directory(), *relative;
    int rc = 0;

    *entry = xformat("bench-%016" PRIx64 "-%016" PRIx64, subject, tools);
    if (!entry_copy(directory, *entry, target)) {
        rc = mpicc ? bench_build(mpicc, library, environment, target, err)
                   : bench_build_for_abi(library, environment, target, err);
        if (!rc && directory)
            entry_keep(directory, *entry, target);
    }
    if (rc && directory && !process_interrupted() && (relative = relative_copy(directory, subject, target))) {
        free(*entry);
        *entry = relative;
        rc = 0;
    }
    free(directory);
    return rc;
}
