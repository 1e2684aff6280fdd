#include "tuner/topology/transports.h"

#include <fnmatch.h>
#include <stdlib.h>
#include <string.h>

static const char *const copying_transports[] = { "posix", "sysv", NULL };
/* These move large messages in one copy, beside one of the above. */
static const char *const single_copy_transports[] = { "cma", "knem", "xpmem", NULL };

/* The names that UCX_TLS accepts for network transports, after ucp_tl_aliases in UCX's ucp_context.c. Those
 * that an alias brings in only to set up connections are left out, since "^ALIAS" keeps them. */
static const struct alias {
    const char *name;
    const char *transports[7];
} network_aliases[] = {
    { "rc_x", { "rc_mlx5" } },
    { "rc_v", { "rc_verbs" } },
    { "dc_x", { "dc_mlx5" } },
    { "ud_x", { "ud_mlx5" } },
    { "ud_v", { "ud_verbs" } },
    { "rc", { "rc_mlx5", "rc_verbs" } },
    { "dc", { "dc_mlx5" } },
    { "ud", { "ud_mlx5", "ud_verbs" } },
    { "ib", { "rc_mlx5", "rc_verbs", "dc_mlx5", "ud_mlx5", "ud_verbs", "srd" } },
    { "ugni", { "ugni_smsg", "ugni_rdma" } },
};

/* By name, since UCX prints no type before 1.12, and calls cuda_ipc intra-node. */
static enum transport_kind kind_of(const char *name)
{
    static const char *const aliases[] = { "sm", "shm", "mm", NULL };
    /* The last two use an adapter but carry no messages: a DPU's copy engine, and puts from GPU kernels. */
    static const char accelerators[] = "@(cuda|rocm|ze|gaudi|gdr_copy|gga|rc_gda)*";

    if (!strcmp(name, "self"))
        return TRANSPORT_LOOPBACK;
    if (is_one_of(name, copying_transports) || is_one_of(name, single_copy_transports) ||
        is_one_of(name, aliases))
        return TRANSPORT_INTRA_NODE;
    return !fnmatch(accelerators, name, FNM_EXTMATCH) ? TRANSPORT_ACCELERATOR : TRANSPORT_NETWORK;
}

static struct transport *transports_find(const struct transports *transports, const char *name)
{
    ARRAY_FOREACH (struct transport, transport, *transports)
        if (!strcmp(transport->name, name))
            return transport;
    return NULL;
}

static void device_add(struct transports *transports, const char *name, const char *device)
{
    struct transport *transport = transports_find(transports, name);

    if (!transport) {
        transport = ARRAY_APPEND(*transports);
        *transport = (struct transport){ .name = xstrdup(name), .kind = kind_of(name) };
    }
    strlist_add_once(&transport->devices, device);
}

/* ucx_info also lists a device that it cannot open, as when too little memory may be locked. */
static bool failed_to_open(const struct strlist *lines, size_t device_line)
{
    for (size_t i = device_line + 1; i < lines->count && !strstr(lines->items[i], " Device: "); i++)
        if (strstr(lines->items[i], "< failed to open interface >"))
            return true;
    return false;
}

void transports_parse(const char *text, struct transports *transports)
{
    struct strlist lines = { 0 };
    char name[64] = "", device[64];

    strlist_split(&lines, text, "\r\n");
    for (size_t i = 0; i < lines.count; i++)
        if (sscanf(lines.items[i], "# Transport: %63s", name) != 1 && *name &&
            sscanf(lines.items[i], "# Device: %63s", device) == 1 && !failed_to_open(&lines, i))
            device_add(transports, name, device);
    strlist_clear(&lines);
}

void transports_clear(struct transports *transports)
{
    ARRAY_FOREACH (struct transport, transport, *transports) {
        free(transport->name);
        strlist_clear(&transport->devices);
    }
    free(transports->items);
    *transports = (struct transports){ 0 };
}

/* A leading backslash turns aliases off. */
static bool name_covers(const char *name, const char *transport)
{
    for (size_t i = 0; i < COUNT_OF(network_aliases); i++)
        if (!strcmp(name, network_aliases[i].name) && is_one_of(transport, network_aliases[i].transports))
            return true;
    return !strcmp(name + (*name == '\\'), transport);
}

static void intra_node_choices(const struct transports *transports, struct strlist *choices)
{
    for (const char *const *copying = copying_transports; *copying; copying++) {
        if (!transports_find(transports, *copying))
            continue;
        strlist_add(choices, *copying);
        for (const char *const *single = single_copy_transports; *single; single++)
            if (transports_find(transports, *single))
                strlist_addf(choices, "%s,%s", *copying, *single);
    }
}

/* ",a,b" for all the transports of a kind. */
static char *all_of_kind(const struct transports *transports, enum transport_kind kind)
{
    struct text text;
    FILE *out = text_open(&text);

    ARRAY_FOREACH (const struct transport, transport, *transports)
        if (transport->kind == kind)
            fprintf(out, ",%s", transport->name);
    return text_close(&text);
}

/* By the aliases that end in _x or _v, which name one transport and add what it needs to connect. */
static void network_choices(const struct transports *transports, struct strlist *choices)
{
    for (size_t i = 0; i < COUNT_OF(network_aliases); i++)
        if (strchr(network_aliases[i].name, '_') &&
            transports_find(transports, network_aliases[i].transports[0]))
            strlist_add(choices, network_aliases[i].name);
    ARRAY_FOREACH (const struct transport, transport, *transports)
        if (transport->kind == TRANSPORT_NETWORK && !name_covers("rc", transport->name) &&
            !name_covers("dc", transport->name) && !name_covers("ud", transport->name) &&
            !starts_with(transport->name, "ugni"))
            strlist_add(choices, transport->name);
    if (transports_find(transports, "ugni_smsg"))
        strlist_add(choices, "ugni");
}

void transports_choices(const struct transports *transports, int nodes, struct strlist *values)
{
    struct strlist intra = { 0 }, networks = { 0 };
    char *every_network = all_of_kind(transports, TRANSPORT_NETWORK);
    char *accelerators = all_of_kind(transports, TRANSPORT_ACCELERATOR);

    intra_node_choices(transports, &intra);
    network_choices(transports, &networks);
    /* The two choices serve different pairs of ranks, so each is varied while UCX makes the other. A network
     * named here would stay in the advice, and rc runs out of connections in a large job. */
    for (size_t i = 0; networks.count && i < intra.count; i++)
        strlist_addf(values, "self,%s,%s%s", intra.items[i], every_network + 1, accelerators);
    for (size_t i = 0; nodes > 1 && i < networks.count; i++)
        strlist_addf(values, "self,sm,%s%s", networks.items[i], accelerators);
    strlist_clear(&intra);
    strlist_clear(&networks);
    free(every_network);
    free(accelerators);
}

bool transports_have_rdma(const struct transports *transports)
{
    ARRAY_FOREACH (const struct transport, transport, *transports)
        if (transport->kind == TRANSPORT_NETWORK && !same_text(transport->name, "tcp"))
            return true;
    return false;
}

void transports_gpu_choices(const struct transports *transports, struct strlist *values)
{
    static const char *const optional[] = { "cuda_ipc", "gdr_copy", "rocm_ipc", "rocm_gdr", NULL };

    ARRAY_FOREACH (const struct transport, transport, *transports)
        if (is_one_of(transport->name, optional))
            strlist_addf(values, "^%s", transport->name);
}

enum buffers transports_gpus(const struct transports *transports)
{
    return transports_find(transports, "cuda_copy")   ? BUFFERS_CUDA
           : transports_find(transports, "rocm_copy") ? BUFFERS_ROCM
                                                      : BUFFERS_HOST;
}

void transports_device_choices(const struct transports *transports, struct strlist *values)
{
    struct strlist fast = { 0 }, sockets = { 0 };

    ARRAY_FOREACH (const struct transport, transport, *transports)
        for (size_t i = 0; transport->kind == TRANSPORT_NETWORK && i < transport->devices.count; i++)
            if (strcmp(transport->devices.items[i], "lo") != 0)
                strlist_add_once(same_text(transport->name, "tcp") ? &sockets : &fast,
                                 transport->devices.items[i]);
    const struct strlist *devices = fast.count ? &fast : &sockets;
    if (devices->count > 1)
        strlist_add_all(values, devices);
    strlist_clear(&fast);
    strlist_clear(&sockets);
}

bool transports_reach_other_nodes(const struct transports *transports, const char *value)
{
    struct strlist names = { 0 };
    const bool excludes = *value == '^';
    bool reaches = false;

    strlist_split(&names, value + excludes, ",");
    /* Names count only for want of a listing: UCX is silent about "dc" on an adapter that has just ud. */
    for (size_t i = 0; !excludes && !transports->count && i < names.count; i++)
        reaches |= kind_of(names.items[i] + (*names.items[i] == '\\')) == TRANSPORT_NETWORK &&
                   !strstr(names.items[i], ":aux");
    ARRAY_FOREACH (const struct transport, transport, *transports) {
        bool named = false;

        for (size_t i = 0; i < names.count; i++)
            named |= name_covers(names.items[i], transport->name) || same_text(names.items[i], "all");
        reaches |= transport->kind == TRANSPORT_NETWORK && named != excludes;
    }
    strlist_clear(&names);
    return reaches;
}
