/* The bookkeeping on entering and leaving an MPI call, whatever the language. */
#ifndef BENCHMARKS_PROFILE_VISIT_H
#define BENCHMARKS_PROFILE_VISIT_H

#include "benchmarks/profile/traffic.h"
#include "benchmarks/profile/waiting.h"

enum { FEW_REQUESTS = 32 };

struct visit {
    struct arguments arguments;
    bool is_counted;
    uint64_t entered;
    struct waiting waiting;
    struct given_requests given;
    void *allocated; /* room for more than a few requests */
    MPI_Request requests[FEW_REQUESTS];
    MPI_Status statuses[FEW_REQUESTS];
};

/* It may replace an ignored status, through `slots`. Calls within a call, as when a Fortran binding uses the
 * C one, are not counted. */
void visit_enter(struct visit *visit, enum call_id id, struct binding binding, void *const *slots);
/* Returns `result`, the call's error code. */
int visit_leave(struct visit *visit, const void *site, int result);

#endif
