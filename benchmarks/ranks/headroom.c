#include "benchmarks/ranks/headroom.h"

#include "common/file.h"
#include "common/memory.h"
#include "common/strlist.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>

enum { LARGEST_FILE_BYTES = 1 << 20, KIB = 1024 };

struct cgroup_version {
    const char *controller; /* as /proc/self/cgroup names it */
    const char *mount, *limit, *usage;
    const char *cache_keys[2]; /* in memory.stat: page cache, which counts as usage but gives way */
};

static const struct cgroup_version cgroup_versions[] = {
    { ":memory:",
      "/sys/fs/cgroup/memory",
      "memory.limit_in_bytes",
      "memory.usage_in_bytes",
      { "total_inactive_file ", "total_active_file " } },
    { "0::", "/sys/fs/cgroup", "memory.max", "memory.current", { "inactive_file ", "active_file " } },
};

static struct strlist lines_read(const char *directory, const char *name)
{
    struct strlist lines = { 0 };
    struct error ignored;
    char *path = xformat("%s/%s", directory, name);
    char *text = file_read(path, LARGEST_FILE_BYTES, NULL, &ignored);

    if (text)
        strlist_split(&lines, text, "\n");
    free(text);
    free(path);
    return lines;
}

/* The number after `key` at the start of a line. */
static double number_read(const char *directory, const char *name, const char *key, double fallback)
{
    struct strlist lines = lines_read(directory, name);
    double number = fallback;

    for (size_t i = 0; i < lines.count; i++)
        if (starts_with(lines.items[i], key)) {
            const char *digits = lines.items[i] + strlen(key);
            char *end;
            const double value = strtod(digits, &end);

            number = end == digits ? fallback : value;
        }
    strlist_clear(&lines);
    return number;
}

static double cgroup_headroom(const struct cgroup_version *version, const char *directory)
{
    const double limit = number_read(directory, version->limit, "", INFINITY);
    double used = number_read(directory, version->usage, "", 0);

    for (size_t i = 0; i < COUNT_OF(version->cache_keys); i++)
        used -= number_read(directory, "memory.stat", version->cache_keys[i], 0);
    return limit - fmax(used, 0);
}

/* A container mounts its own cgroup at the top, where the walk ends in any case. */
static double hierarchy_headroom(const struct cgroup_version *version, const char *root, const char *cgroup)
{
    char *directory = xformat("%s%s%s/", root, version->mount, cgroup);
    const char *below_mount = directory + strlen(root) + strlen(version->mount);
    double least = INFINITY;

    for (char *slash; (slash = strrchr(below_mount, '/'));) {
        *slash = '\0';
        least = fmin(least, cgroup_headroom(version, directory));
    }
    free(directory);
    return least;
}

double headroom_of_node(const char *root)
{
    struct strlist cgroups = lines_read(root, "proc/self/cgroup");
    double least = KIB * number_read(root, "proc/meminfo", "MemAvailable:", INFINITY);

    for (size_t i = 0; i < cgroups.count; i++)
        for (size_t v = 0; v < COUNT_OF(cgroup_versions); v++) {
            const struct cgroup_version *version = &cgroup_versions[v];
            const char *found = strstr(cgroups.items[i], version->controller);

            if (found)
                least = fmin(least, hierarchy_headroom(version, root, found + strlen(version->controller)));
        }
    strlist_clear(&cgroups);
    return fmax(least, 0);
}

static double rlimit_headroom(int resource, const char *status_key)
{
    struct rlimit limit;

    if (getrlimit(resource, &limit) || limit.rlim_cur == RLIM_INFINITY)
        return INFINITY;
    return fmax((double)limit.rlim_cur - KIB * number_read("/proc/self", "status", status_key, 0), 0);
}

double headroom_of_process(void)
{
    return fmin(rlimit_headroom(RLIMIT_AS, "VmSize:"), rlimit_headroom(RLIMIT_DATA, "VmData:"));
}
