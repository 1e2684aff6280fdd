/* The size of a call that has succeeded. Only arguments that are significant on this rank are read. */
#ifndef BENCHMARKS_PROFILE_SIZE_H
#define BENCHMARKS_PROFILE_SIZE_H

#include "benchmarks/profile/call.h"
#include "benchmarks/profile/peers.h"

/* From the roles `count` and `type`. */
uint64_t message_bytes(const struct arguments *arguments);
/* As mpituner-bench means it. Where blocks differ, their mean. */
uint64_t collective_bytes(const struct arguments *arguments, const struct peer_group *group);

#endif
