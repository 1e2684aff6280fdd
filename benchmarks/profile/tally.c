#include "benchmarks/profile/tally.h"

#include "benchmarks/profile/gpu_buffers.h"
#include "benchmarks/profile/python.h"
#include "benchmarks/profile/table.h"

#include <inttypes.h>
#include <link.h>
#include <stdlib.h>
#include <string.h>

/* All ranks together list about so many pairs: every one, up to 512 ranks. */
enum { PAIRS_IN_ALL = 512 * 512, LEAST_PAIRS_EACH = 16, MOST_BLOCKING_PEERS = 8 };
/* A key holds the call in its top bits, above an address or a bin's two sizes. */
enum { ID_SHIFT = 54, EXPONENT_SHIFT = 32, LARGEST_EXPONENT = 62 };

struct sum {
    uint64_t key;
    uint64_t count;
    uint64_t bytes;
    struct cost cost;
};

struct peer {
    int rank; /* set for sorting */
    uint64_t messages;
    uint64_t bytes;
    uint64_t blocked_ticks;
};

TABLE(bins, struct sum, 13)
TABLE(sites, struct sum, 12)

static struct sum totals[ALL_IDS];
static struct peer *peers; /* with room after them for a sorted copy */
static int peer_count;
static uint64_t overflows;

bool tally_open(int world_size)
{
    peer_count = world_size;
    peers = calloc(2 * (size_t)world_size, sizeof *peers);
    return peers != NULL;
}

static uint64_t key_of(const struct call *call, uint64_t detail)
{
    return (uint64_t)(call - calls + 1) << ID_SHIFT | (detail & ((UINT64_C(1) << ID_SHIFT) - 1));
}

static const struct call *call_of(uint64_t key)
{
    return &calls[(key >> ID_SHIFT) - 1];
}

/* `sum` is NULL if its table is full. */
static void sum_add(struct sum *sum, uint64_t bytes, struct cost cost)
{
    if (!sum) {
        overflows++;
        return;
    }
    sum->count++;
    sum->bytes += bytes;
    sum->cost.ticks += cost.ticks;
    sum->cost.waiting_ns += cost.waiting_ns;
}

uint64_t tally_call(const struct call *call, const void *site, struct cost cost)
{
    struct sum *of_site = sites_find(key_of(call, (uintptr_t)site), true);

    sum_add(&totals[call - calls], 0, cost);
    sum_add(of_site, 0, cost);
    return of_site ? of_site->count : 0;
}

void tally_bin(const struct call *call, uint64_t bytes, int ranks, struct cost cost)
{
    /* 0 for no bytes; otherwise the bin ends at 2^(order - 1). */
    const uint64_t order = bytes <= 1 ? bytes : 65 - (uint64_t)__builtin_clzll(bytes - 1);
    const uint64_t key = key_of(call, order << EXPONENT_SHIFT | (uint32_t)ranks);

    sum_add(order <= LARGEST_EXPONENT ? bins_find(key, true) : NULL, bytes, cost);
}

void tally_overflow(void)
{
    overflows++;
}

void tally_message(int peer, uint64_t bytes)
{
    if (peer < 0)
        return;
    peers[peer].messages++;
    peers[peer].bytes += bytes;
}

void tally_blocked(int peer, uint64_t blocked_ticks)
{
    if (peer >= 0)
        peers[peer].blocked_ticks += blocked_ticks;
}

void json_string_write(const char *text, FILE *out)
{
    fputc('"', out);
    for (const unsigned char *c = (const unsigned char *)text; *c; c++)
        fprintf(out, *c < ' ' || *c == '"' || *c == '\\' ? "\\u%04x" : "%c", *c);
    fputc('"', out);
}

/* Leaves the object open. */
static void sum_write(const struct call *call, const struct sum *sum, double ns_per_tick, bool *is_first,
                      FILE *out)
{
    fprintf(out,
            "%s\n{\"call\":\"%s\",\"kind\":%d,\"count\":%" PRIu64 ",\"bytes\":%" PRIu64
            ",\"ns\":%.0f,\"waiting_ns\":%" PRIu64,
            *is_first ? "" : ",", call->name, (int)call_kind_of(call), sum->count, sum->bytes,
            (double)sum->cost.ticks * ns_per_tick, sum->cost.waiting_ns);
    *is_first = false;
}

static void totals_write(double ns_per_tick, FILE *out)
{
    bool is_first = true;

    for (size_t id = 0; id < ALL_IDS; id++)
        if (totals[id].count) {
            sum_write(&calls[id], &totals[id], ns_per_tick, &is_first, out);
            if (gpu_buffers_of(&calls[id]))
                fprintf(out, ",\"buffers\":\"%s\"", gpu_buffers_of(&calls[id]));
            fputc('}', out);
        }
}

static void bins_write(double ns_per_tick, FILE *out)
{
    bool is_first = true;

    for (const struct sum *bin = bins; bin < bins + sizeof bins / sizeof *bins; bin++)
        if (bin->key) {
            const uint8_t order = (uint8_t)(bin->key >> EXPONENT_SHIFT);

            sum_write(call_of(bin->key), bin, ns_per_tick, &is_first, out);
            fprintf(out, ",\"max_bytes\":%" PRIu64 ",\"ranks\":%" PRIu32 "}",
                    order ? UINT64_C(1) << (order - 1) : 0, (uint32_t)bin->key);
        }
}

static void sites_write(double ns_per_tick, FILE *out)
{
    char *program = realpath("/proc/self/exe", NULL);
    bool is_first = true;

    for (const struct sum *site = sites; site < sites + sizeof sites / sizeof *sites; site++) {
        /* One byte before the return address lies within the call instruction. */
        const uintptr_t address = (site->key & ((UINT64_C(1) << ID_SHIFT) - 1)) - 1;
        const char *place = python_place(address + 1);
        struct link_map *object = NULL;
        Dl_info info;

        if (!site->key || !(place || dladdr1((void *)address, &info, (void **)&object, RTLD_DL_LINKMAP)))
            continue;
        sum_write(call_of(site->key), site, ns_per_tick, &is_first, out);
        if (place)
            fputs(",\"place\":", out);
        else
            fprintf(out, ",\"address\":\"0x%" PRIxPTR "\",\"object\":", address - object->l_addr);
        json_string_write(place ? place : *object->l_name || !program ? object->l_name : program, out);
        fputc('}', out);
    }
    free(program);
}

static int descending(uint64_t a, uint64_t b)
{
    return (a < b) - (a > b);
}

static int by_traffic(const void *first, const void *second)
{
    const struct peer *a = first, *b = second;

    return a->bytes != b->bytes ? descending(a->bytes, b->bytes) : descending(a->messages, b->messages);
}

static int by_blocking(const void *first, const void *second)
{
    return descending(((const struct peer *)first)->blocked_ticks,
                      ((const struct peer *)second)->blocked_ticks);
}

static void peers_write(double ns_per_tick, FILE *out)
{
    const int share = PAIRS_IN_ALL / peer_count, most = share > LEAST_PAIRS_EACH ? share : LEAST_PAIRS_EACH;
    struct peer *sorted = memcpy(peers + peer_count, peers, (size_t)peer_count * sizeof *peers);
    uint64_t unlisted_bytes = 0;

    for (int i = 0; i < peer_count; i++)
        sorted[i].rank = i;
    qsort(sorted, (size_t)peer_count, sizeof *sorted, by_traffic);
    fputs("\"sent\":[", out);
    for (int i = 0; i < peer_count && sorted[i].messages; i++)
        if (i < most)
            fprintf(out, "%s{\"peer\":%d,\"count\":%" PRIu64 ",\"bytes\":%" PRIu64 "}", i ? "," : "",
                    sorted[i].rank, sorted[i].messages, sorted[i].bytes);
        else
            unlisted_bytes += sorted[i].bytes;
    fprintf(out, "],\n\"unlisted_bytes\":%" PRIu64 ",\"blocked\":[", unlisted_bytes);
    qsort(sorted, (size_t)peer_count, sizeof *sorted, by_blocking);
    for (int i = 0; i < peer_count && i < MOST_BLOCKING_PEERS && sorted[i].blocked_ticks; i++)
        fprintf(out, "%s{\"peer\":%d,\"ns\":%.0f}", i ? "," : "", sorted[i].rank,
                (double)sorted[i].blocked_ticks * ns_per_tick);
    fputc(']', out);
}

void tally_write(double ns_per_tick, FILE *out)
{
    fprintf(out, "\"overflows\":%" PRIu64 ",\"calls\":[", overflows);
    totals_write(ns_per_tick, out);
    fputs("],\n\"bins\":[", out);
    bins_write(ns_per_tick, out);
    fputs("],\n\"sites\":[", out);
    sites_write(ns_per_tick, out);
    fputs("],\n", out);
    peers_write(ns_per_tick, out);
}
