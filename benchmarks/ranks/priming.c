#include "benchmarks/ranks/priming.h"

#include "common/memory.h"

enum { WINDOW = 12, WINDOWS = 26, LONGEST_MESSAGE_BYTES = 64000, TAG_PRIMING = 100 };

/* Just under the usual and the tuned eager limits, so that one of them fills a slot. */
static const int message_sizes[] = { 4000, 8000, 16000, 32000, LONGEST_MESSAGE_BYTES };

/* For each size. */
#define LONGEST_PRIMING_S 20e-3

static void window_exchange(const struct team *node, int distance, char *buffers, int bytes)
{
    const int to = (node->index + distance) % node->size;
    const int from = (node->index + node->size - distance) % node->size;
    MPI_Request requests[2 * WINDOW];
    MPI_Status statuses[2 * WINDOW];

    for (int i = 0; i < WINDOW; i++) {
        MPI_Irecv(buffers + (i + 1) * bytes, bytes, MPI_BYTE, from, TAG_PRIMING, node->comm,
                  &requests[2 * i]);
        MPI_Isend(buffers, bytes, MPI_BYTE, to, TAG_PRIMING, node->comm, &requests[2 * i + 1]);
    }
    MPI_Waitall(2 * WINDOW, requests, statuses);
}

static void neighbours_prime(const struct team *node, int distance, char *buffers)
{
    for (size_t size = 0; size < COUNT_OF(message_sizes); size++) {
        const double deadline = MPI_Wtime() + LONGEST_PRIMING_S;

        for (int i = 0; i < WINDOWS && !team_any(node, MPI_Wtime() > deadline); i++)
            window_exchange(node, distance, buffers, message_sizes[size]);
    }
}

void priming_run(const struct team *node)
{
    /* Not from malloc, whose mmap threshold would rise when it is freed. */
    static char buffers[(WINDOW + 1) * LONGEST_MESSAGE_BYTES];

    /* The partners of trees and of recursive doubling. */
    for (int distance = 1; distance < node->size; distance *= 2) {
        neighbours_prime(node, distance, buffers);
        if (2 * distance != node->size)
            neighbours_prime(node, node->size - distance, buffers);
    }
}
