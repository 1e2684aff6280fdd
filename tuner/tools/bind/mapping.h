/* The mapping of `mpituner bind`, for people, for programs and as a wrapper that needs no mpituner. */
#ifndef TUNER_TOOLS_BIND_MAPPING_H
#define TUNER_TOOLS_BIND_MAPPING_H

#include "tuner/topology/mapping.h"

typedef void mapping_writer(const struct node *node, const struct offer *offer, const struct mapping *mapping,
                            FILE *out);
mapping_writer mapping_write_text, mapping_write_json, mapping_write_sh;

#endif
