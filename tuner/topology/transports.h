/* UCX's transports on a node, and the values of UCX_TLS that are worth trying there. */
#ifndef TUNER_TOPOLOGY_TRANSPORTS_H
#define TUNER_TOPOLOGY_TRANSPORTS_H

#include "common/buffers.h"
#include "common/memory.h"
#include "common/strlist.h"

enum transport_kind { TRANSPORT_LOOPBACK, TRANSPORT_INTRA_NODE, TRANSPORT_NETWORK, TRANSPORT_ACCELERATOR };

struct transport {
    char *name;
    enum transport_kind kind;
    struct strlist devices;
};

struct transports {
    struct transport *items;
    size_t count;
};

/* Reads the output of `ucx_info -d`, leaving out the devices that it could not open. */
void transports_parse(const char *text, struct transports *transports);
void transports_clear(struct transports *transports);

/* Adds values of UCX_TLS for a job on `nodes` nodes. Each of them reaches other nodes, so that advice from
 * one node cannot break a job on two. */
void transports_choices(const struct transports *transports, int nodes, struct strlist *values);
/* Whether any but tcp reaches other nodes. */
bool transports_have_rdma(const struct transports *transports);
/* Adds those that each leave out one of the optional ways to move GPU memory. */
void transports_gpu_choices(const struct transports *transports, struct strlist *values);
/* The vendor whose GPU memory they can move; BUFFERS_HOST if there is none. */
enum buffers transports_gpus(const struct transports *transports);
/* Adds values of UCX_NET_DEVICES: the devices of the fastest kind of network, if there are several. */
void transports_device_choices(const struct transports *transports, struct strlist *values);
/* Whether a job on several nodes could run under this value of UCX_TLS. */
bool transports_reach_other_nodes(const struct transports *transports, const char *value);

#endif
