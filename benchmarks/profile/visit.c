#include "benchmarks/profile/visit.h"

#include "benchmarks/profile/gpu_buffers.h"
#include "benchmarks/profile/python.h"
#include "benchmarks/profile/run.h"
#include "benchmarks/profile/ticks.h"

#include <sched.h>
#include <stdatomic.h>
#include <stdlib.h>

enum { FIRST_LOOKS = 32 };

/* Held for nanoseconds, and never across a call that blocks. A mutex costs twice as much. */
static atomic_flag is_locked = ATOMIC_FLAG_INIT;
static _Thread_local bool is_inside __attribute__((tls_model("initial-exec")));

static void lock(void)
{
    while (run.needs_lock && atomic_flag_test_and_set_explicit(&is_locked, memory_order_acquire))
        sched_yield();
}

static void unlock(void)
{
    atomic_flag_clear_explicit(&is_locked, memory_order_release);
}

/* The call may set its requests to null, so they are read first. Without memory, none is followed. */
static MPI_Status *requests_keep(struct visit *visit)
{
    const struct arguments *arguments = &visit->arguments;
    const int count = has(arguments, ROLE_length) ? int_of(arguments, ROLE_length) : 1;
    const void *requests = *pointer_slot(arguments, ROLE_requests);
    MPI_Status *statuses = visit->statuses;

    visit->given.items = visit->requests;
    if (count > FEW_REQUESTS) {
        statuses = visit->allocated = malloc((size_t)count * (sizeof(MPI_Status) + sizeof(MPI_Request)));
        if (!statuses)
            return NULL;
        visit->given.items = (MPI_Request *)(statuses + count);
    }
    for (int i = 0; requests && i < count; i++)
        visit->given.items[visit->given.count++] = request_at(arguments, requests, i);
    return statuses;
}

static void statuses_supply(struct visit *visit, MPI_Status *statuses)
{
    const struct arguments *arguments = &visit->arguments;
    const enum role role = has(arguments, ROLE_status) ? ROLE_status : ROLE_statuses;

    if (statuses && has(arguments, role) && status_is_ignored(arguments, *pointer_slot(arguments, role)))
        *pointer_slot(arguments, role) = statuses;
}

void visit_enter(struct visit *visit, enum call_id id, struct binding binding, void *const *slots)
{
    const struct call *call = &calls[id];

    visit->arguments = (struct arguments){ call, binding, slots };
    visit->is_counted = run.is_active && !is_inside;
    /* Also within a call: libraries free their communicators from attribute callbacks. */
    if (run.is_active && call->action == ACTION_FORGET) {
        lock();
        traffic_forget(&visit->arguments);
        unlock();
    }
    if (!visit->is_counted)
        return;
    is_inside = true;
    lock();
    visit->entered = ticks();
    if (run.threads_inside++)
        run.has_overlap = true;
    else
        run.inside_since = visit->entered;
    unlock();
    visit->given = (struct given_requests){ 0 };
    visit->waiting = (struct waiting){ 0 };
    visit->allocated = NULL;
    if (call->action == ACTION_START || call->action == ACTION_COMPLETE)
        statuses_supply(visit, requests_keep(visit));
    else if (has(&visit->arguments, ROLE_status))
        statuses_supply(visit, visit->statuses);
    else if (MEASURES_WAITING && call_kind_of(call) == CALL_COLLECTIVE && call->action != ACTION_NEIGHBORS)
        visit->waiting = waiting_measure(comm_of(&visit->arguments));
}

int visit_leave(struct visit *visit, const void *site, int result)
{
    if (!visit->is_counted)
        return result;
    lock();
    const uint64_t left = ticks();
    const struct cost cost = { ticks_between(visit->entered, left), visit->waiting.own_ns };

    if (!--run.threads_inside)
        run.mpi_ticks += ticks_between(run.inside_since, left);
    run.late_ns += visit->waiting.caused_ns;
    if (result == MPI_SUCCESS)
        traffic_record(&visit->arguments, visit->given, cost);
    if (python_made_call(site)) {
        unlock();
        site = python_site(site);
        lock();
    }
    const uint64_t of_site = tally_call(visit->arguments.call, site, cost);

    /* The first few calls from a site, and then ever fewer. */
    if (of_site && (of_site < FIRST_LOOKS || !(of_site & (of_site - 1))))
        gpu_buffers_look(&visit->arguments);
    unlock();
    if (visit->allocated)
        free(visit->allocated);
    is_inside = false;
    return result;
}
