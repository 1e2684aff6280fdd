/* A node on one screen. */
#ifndef TUNER_TOOLS_TOPO_TOPOLOGY_H
#define TUNER_TOOLS_TOPO_TOPOLOGY_H

#include "tuner/topology/devices.h"
#include "tuner/topology/transports.h"

/* Everything is borrowed. */
struct topology_view {
    const struct node *node;
    const struct devices *devices;
    const struct transports *transports;
    const char *why_no_transports; /* NULL if they are known */
};

void topology_write_text(const struct topology_view *view, FILE *out);
void topology_write_json(const struct topology_view *view, FILE *out);

#endif
