#include "tuner/topology/interconnect.h"

#include "common/file.h"
#include "common/memory.h"
#include "common/units.h"

#include <fnmatch.h>
#include <glob.h>
#include <stdlib.h>
#include <string.h>

enum { LONGEST_ATTRIBUTE = 4096 };

/* A port is a directory under the classes, and each condition a file in it with a pattern for its text. The
 * first row with any port wins, so a fabric comes before the Ethernet that manages the node. */
static const struct network {
    const char *name, *ports;
    struct {
        const char *file, *pattern;
    } conditions[2];
    const char *rate_file; /* or NULL */
    double gbit_per_unit;
} networks[] = {
#define ACTIVE                                                                                               \
    {                                                                                                        \
        "state", "4: *"                                                                                      \
    }
#define UP                                                                                                   \
    {                                                                                                        \
        "operstate", "up*"                                                                                   \
    }
    { "Slingshot", "cxi/cxi*", .rate_file = NULL },
    /* It calls its link layer InfiniBand. */
    { "Omni-Path", "infiniband/hfi1*/ports/*", { ACTIVE }, "rate", 1 },
    { "InfiniBand", "infiniband/*/ports/*", { ACTIVE, { "link_layer", "InfiniBand*" } }, "rate", 1 },
    { "Ethernet with RDMA", "infiniband/*/ports/*", { ACTIVE, { "link_layer", "Ethernet*" } }, "rate", 1 },
    { "an RDMA fabric", "infiniband/*/ports/*", { ACTIVE }, "rate", 1 },
    { "Ethernet", "net/*", { UP, { "device/uevent", "*" } }, "speed", 0.001 },
    /* Its speed is made up. */
    { "virtual Ethernet", "net/*", { UP }, .rate_file = NULL },
};

/* NULL if there is none. The caller frees it. */
static char *attribute_read(const char *port, const char *file)
{
    struct error absent;
    char *path = xformat("%s/%s", port, file), *text = file_read(path, LONGEST_ATTRIBUTE, NULL, &absent);

    free(path);
    return text;
}

static bool port_is_of(const char *port, const struct network *network)
{
    bool fits = true;

    for (size_t i = 0; fits && i < COUNT_OF(network->conditions) && network->conditions[i].file; i++) {
        char *text = attribute_read(port, network->conditions[i].file);

        fits = text && !fnmatch(network->conditions[i].pattern, text, 0);
        free(text);
    }
    return fits;
}

/* 0 if it is unknown. */
static double port_gbit_per_s(const char *port, const struct network *network)
{
    char *text = network->rate_file ? attribute_read(port, network->rate_file) : NULL;
    const double rate = text ? strtod(text, NULL) * network->gbit_per_unit : 0;

    free(text);
    return rate > 0 ? rate : 0;
}

/* By its fastest ports. NULL if it has none. */
static char *network_describe(const char *classes, const struct network *network)
{
    char *pattern = xformat("%s/%s", classes, network->ports);
    glob_t ports = { 0 };
    double fastest = 0;
    size_t count = 0;

    glob(pattern, 0, NULL, &ports);
    for (size_t i = 0; i < ports.gl_pathc; i++) {
        if (!port_is_of(ports.gl_pathv[i], network))
            continue;
        const double rate = port_gbit_per_s(ports.gl_pathv[i], network);

        count = rate > fastest ? 1 : count + (rate == fastest);
        fastest = rate > fastest ? rate : fastest;
    }
    globfree(&ports);
    free(pattern);
    if (!(fastest > 0))
        return count ? xstrdup(network->name) : NULL;
    return xformat("%s, %zu port%s of %g Gbit/s", network->name, count, plural(count), fastest);
}

char *interconnect_describe(const char *classes)
{
    char *words = NULL;

    for (size_t i = 0; !words && i < COUNT_OF(networks); i++)
        words = network_describe(classes, &networks[i]);
    return words;
}
