#include "benchmarks/ranks/links.h"

#include <dirent.h>
#include <linux/tcp.h>
#include <math.h>
#include <netinet/in.h>
#include <sched.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>

enum { TCP_TEST_BYTES = 256 << 10, LARGE_BYTES = 2 << 20, SMALL_BYTES = 8 };
enum { MOST_ROUNDS = 63, PASSES = 2, LEAST_TRIES = 2, LARGE_TRIES = 8, SMALL_TRIES = 100, FIGURE_DIGITS = 4 };
#define ENOUGH_S 0.1
#define RETRIES_S 10.0
#define SLOW_SHARE 0.75 /* of the best bandwidth */

struct arrival {
    int rank; /* of the sender */
    double small_s, large_s;
    double shared_s; /* large_s while other pairs were at work */
};

/* The launch line under test may well put several ranks on one core. */
static void request_await(MPI_Request *request)
{
    MPI_Status status;
    int is_done;

    while (!MPI_Test(request, &is_done, &status) && !is_done)
        sched_yield();
}

static void exchange(MPI_Comm comm, int to, const void *out, int out_bytes, int from, void *in, int in_bytes)
{
    MPI_Request receive, send;

    MPI_Irecv(in, in_bytes, MPI_BYTE, from, 0, comm, &receive);
    MPI_Isend(out, out_bytes, MPI_BYTE, to, 0, comm, &send);
    request_await(&send);
    request_await(&receive);
}

/* MPI_COMM_NULL on all but the first rank of each node. */
static MPI_Comm leaders_create(const struct world *world)
{
    MPI_Comm leaders;

    MPI_Comm_split(world->all.comm, world->node.index ? MPI_UNDEFINED : 0, world->all.index, &leaders);
    return leaders;
}

/* The kernel's count holds for every library, whatever its log says. */
static double tcp_bytes_received(void)
{
    DIR *descriptors = opendir("/proc/self/fd");
    double bytes = 0;

    for (const struct dirent *entry; descriptors && (entry = readdir(descriptors));) {
        struct tcp_info info = { 0 };
        socklen_t size = sizeof info;

        if (*entry->d_name != '.' &&
            !getsockopt((int)strtol(entry->d_name, NULL, 10), IPPROTO_TCP, TCP_INFO, &info, &size))
            bytes += (double)info.tcpi_bytes_received;
    }
    if (descriptors)
        closedir(descriptors);
    return bytes;
}

int links_find_tcp(const struct world *world)
{
    int *out = xcalloc(1, TCP_TEST_BYTES), *in = xcalloc(1, TCP_TEST_BYTES);
    const int nodes = world->nodes, node = world->node_index, place = world->node.index;
    MPI_Comm leaders = leaders_create(world), neighbours;

    MPI_Comm_dup(world->node.comm, &neighbours);
    *out = world->all.index;
    *in = -1;
    const double before = tcp_bytes_received();
    team_rest(&world->all);
    if (!place && nodes > 1)
        exchange(leaders, (node + 1) % nodes, out, TCP_TEST_BYTES, (node + nodes - 1) % nodes, in,
                 TCP_TEST_BYTES);
    if (place < 2 && world->node.size > 1)
        exchange(neighbours, place ? MPI_PROC_NULL : 1, out, TCP_TEST_BYTES, place ? 0 : MPI_PROC_NULL, in,
                 TCP_TEST_BYTES);
    const int sender = tcp_bytes_received() - before >= TCP_TEST_BYTES ? *in : -1;
    team_rest(&world->all);
    if (!place)
        MPI_Comm_free(&leaders);
    MPI_Comm_free(&neighbours);
    free(out);
    free(in);
    return sender;
}

/* The shortest time from asking for a message to having it. Noise only ever adds to that. */
static double fetches_time(MPI_Comm comm, int peer, void *buffer, int bytes, int most_tries)
{
    const char wants_more = 1, has_enough = 0;
    double shortest_s = INFINITY, spent_s = 0;

    for (int tries = 0; tries < most_tries && (tries < LEAST_TRIES || spent_s < ENOUGH_S); tries++) {
        const double start = MPI_Wtime();

        exchange(comm, peer, &wants_more, 1, peer, buffer, bytes);
        const double took_s = MPI_Wtime() - start;
        shortest_s = fmin(shortest_s, took_s);
        spent_s += took_s;
    }
    exchange(comm, peer, &has_enough, 1, MPI_PROC_NULL, NULL, 0);
    return shortest_s;
}

static void fetches_serve(MPI_Comm comm, int peer, const void *buffer, int bytes)
{
    for (;;) {
        char wants_more = 0;

        exchange(comm, MPI_PROC_NULL, NULL, 0, peer, &wants_more, 1);
        if (!wants_more)
            return;
        exchange(comm, peer, buffer, bytes, MPI_PROC_NULL, NULL, 0);
    }
}

/* One direction after the other, since a fault may slow only one. */
static void pair_time(const struct world *world, MPI_Comm leaders, int peer, void *buffer,
                      struct arrival *arrival)
{
    exchange(leaders, peer, &world->all.index, sizeof(int), peer, &arrival->rank, sizeof(int));
    for (int turn = 0; turn < 2; turn++)
        if (turn == (world->node_index < peer)) {
            arrival->small_s =
                fmin(arrival->small_s, fetches_time(leaders, peer, buffer, SMALL_BYTES, SMALL_TRIES));
            arrival->large_s =
                fmin(arrival->large_s, fetches_time(leaders, peer, buffer, LARGE_BYTES, LARGE_TRIES));
        } else {
            fetches_serve(leaders, peer, buffer, SMALL_BYTES);
            fetches_serve(leaders, peer, buffer, LARGE_BYTES);
        }
}

/* A round-robin tournament on a circle of an odd number of nodes. The one that a round leaves over meets
 * the node outside the circle, if there is one. */
static int opponent(int node, int round, int circle)
{
    if (node == circle)
        return round * ((circle + 1) / 2) % circle;
    const int other = (round - node + circle) % circle;
    return other == node ? circle : other;
}

/* Pairs of one round can be in each other's way, as on a shared uplink. So slow ones get a turn alone. */
static void slow_pairs_retry(const struct world *world, const struct team *team, MPI_Comm leaders, int circle,
                             void *buffer, struct arrival *arrivals)
{
    const double start = MPI_Wtime();
    double best_rate = 0;

    for (int round = 0; round < MOST_ROUNDS; round++) {
        arrivals[round].shared_s = arrivals[round].large_s;
        best_rate = fmax(best_rate, 1 / arrivals[round].large_s);
    }
    team_rest(team);
    best_rate = team_max(team, best_rate);
    for (int round = 0; round < MOST_ROUNDS && round < circle; round++) {
        const int peer = opponent(team->index, round, circle);
        bool is_slow = peer < team->size && 1 / arrivals[round].large_s < SLOW_SHARE * best_rate;

        for (int next; (next = team_first(team, is_slow)) < team->size;) {
            if (team_any(team, MPI_Wtime() - start > RETRIES_S))
                return;
            if (next == team->index || next == peer) {
                pair_time(world, leaders, peer, buffer, &arrivals[round]);
                is_slow = false;
            }
            team_rest(team);
        }
    }
}

static void tournament_run(const struct world *world, MPI_Comm leaders, cJSON *links)
{
    const int circle = world->nodes - (world->nodes % 2 == 0),
              rounds = circle < MOST_ROUNDS ? circle : MOST_ROUNDS;
    struct arrival arrivals[MOST_ROUNDS];
    void *buffer = xcalloc(1, LARGE_BYTES);
    MPI_Comm comm;

    MPI_Comm_dup(leaders, &comm);
    const struct team team = team_of_comm(comm);
    memset(buffer, 1, LARGE_BYTES);
    for (int round = 0; round < MOST_ROUNDS; round++)
        arrivals[round] = (struct arrival){ -1, INFINITY, INFINITY, INFINITY };
    for (int turn = 0; turn < PASSES * rounds; turn++) {
        const int round = turn % rounds, peer = opponent(world->node_index, round, circle);

        team_rest(&team);
        if (peer < world->nodes)
            pair_time(world, leaders, peer, buffer, &arrivals[round]);
    }
    slow_pairs_retry(world, &team, leaders, circle, buffer, arrivals);
    for (const struct arrival *arrival = arrivals; arrival < arrivals + MOST_ROUNDS; arrival++) {
        if (arrival->rank < 0)
            continue;
        cJSON *link = json_append_object(links);
        cJSON_AddNumberToObject(link, "from", arrival->rank);
        cJSON_AddItemToObject(link, "latency_us", json_rounded(1e6 * arrival->small_s / 2, FIGURE_DIGITS));
        cJSON_AddItemToObject(link, "mb_per_s",
                              json_rounded(1e-6 * LARGE_BYTES / arrival->large_s, FIGURE_DIGITS));
        cJSON_AddItemToObject(link, "shared_mb_per_s",
                              json_rounded(1e-6 * LARGE_BYTES / arrival->shared_s, FIGURE_DIGITS));
    }
    MPI_Comm_free(&comm);
    free(buffer);
}

void links_time(const struct world *world, cJSON *links)
{
    MPI_Comm leaders = leaders_create(world);

    if (!world->node.index) {
        tournament_run(world, leaders, links);
        MPI_Comm_free(&leaders);
    }
    team_rest(&world->all);
}
