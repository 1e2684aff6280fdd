/* The nodes of a cluster that SimGrid simulates, from its platform file. */
#include "tuner/batch/allocation.h"

#include <inttypes.h>
#include <limits.h>
#include <regex.h>
#include <stdlib.h>
#include <string.h>

#include "common/file.h"
#include "common/hash.h"

enum { MOST_PLATFORM_BYTES = 64 << 20, MOST_HOSTS = 1 << 17, MOST_CORES = 4096 };

/* The value of an attribute of one XML tag, or else `fallback`. The caller frees it. */
static char *attribute_of(const char *tag, const char *name, const char *fallback)
{
    char *expression = xformat("[[:space:]]%s[[:space:]]*=[[:space:]]*[\"']([^\"']*)", name), *value = NULL;
    regmatch_t match[2];
    regex_t pattern;

    if (!regcomp(&pattern, expression, REG_EXTENDED)) {
        if (!regexec(&pattern, tag, 2, match, 0))
            value = xstrndup(tag + match[1].rm_so, (size_t)(match[1].rm_eo - match[1].rm_so));
        regfree(&pattern);
    }
    free(expression);
    return value ? value : xstrdup(fallback);
}

/* radical="0-3,8" */
static void cluster_read(const char *tag, struct strlist *hosts)
{
    char *prefix = attribute_of(tag, "prefix", ""), *suffix = attribute_of(tag, "suffix", ""),
         *radical = attribute_of(tag, "radical", "");
    struct strlist ranges = { 0 };

    strlist_split(&ranges, radical, ", ");
    for (size_t i = 0; i < ranges.count; i++) {
        char *end;
        const long first = strtol(ranges.items[i], &end, 10),
                   last = *end == '-' ? strtol(end + 1, NULL, 10) : first;

        for (long number = first; number <= last && number < LONG_MAX && hosts->count < MOST_HOSTS; number++)
            strlist_addf(hosts, "%s%ld%s", prefix, number, suffix);
    }
    strlist_clear(&ranges);
    free(prefix);
    free(suffix);
    free(radical);
}

/* Returns the fewest cores of any host. */
static long hosts_read(const char *xml, struct strlist *hosts)
{
    long fewest = MOST_CORES;

    for (const char *at = xml; at && (at = strchr(at, '<'));
         at = starts_with(at, "<!--") ? strstr(at, "-->") : at + 1) {
        char *tag = xstrndup(at, strcspn(at + 1, "<>") + 1);
        const size_t name = strcspn(tag, " \t\r\n"), before = hosts->count;

        if (starts_with(tag, "<cluster") && name == strlen("<cluster"))
            cluster_read(tag, hosts);
        else if (starts_with(tag, "<host") && name == strlen("<host") && hosts->count < MOST_HOSTS)
            strlist_take(hosts, attribute_of(tag, "id", ""));
        char *core = hosts->count > before ? attribute_of(tag, "core", "1") : NULL;
        const long cores = core ? strtol(core, NULL, 10) : fewest;
        fewest = cores > 0 && cores < fewest ? cores : fewest;
        free(core);
        free(tag);
    }
    return fewest;
}

int allocation_simulate(const char *platform, struct allocation *allocation, struct error *err)
{
    char *xml = file_read(platform, MOST_PLATFORM_BYTES, NULL, err), synthetic[32];
    hwloc_topology_t topology;

    if (!xml) {
        err->exit_status = EXIT_BAD_INPUT;
        return -1;
    }
    snprintf(synthetic, sizeof synthetic, "core:%ld pu:1", hosts_read(xml, &allocation->hosts));
    const uint64_t digest = hash_text(xml);
    free(xml);
    if (!allocation->hosts.count)
        return fail_input(err, "the platform %s has no <cluster> or <host>; it must be SimGrid's XML",
                          platform);
    if (hwloc_topology_init(&topology) || hwloc_topology_set_synthetic(topology, synthetic) ||
        hwloc_topology_load(topology))
        return fail_errno(err, "hwloc cannot model the platform's nodes");
    struct node *node = ARRAY_APPEND(allocation->nodes);
    node_from_topology(topology, node);
    hwloc_topology_destroy(topology);
    /* A changed platform then counts as another CPU, so that its timings are never mixed with these. */
    node->cpu = xformat("simulated, platform %08" PRIx64, digest >> 32);
    node->host = xstrdup(allocation->hosts.items[0]);
    allocation->origin = xstrdup("simulated");
    return 0;
}
