#include "tuner/analysis/profile_demand.h"

#include "benchmarks/ops/catalog.h"
#include "common/hash.h"

#include <ctype.h>
#include <float.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#define REPLAY "replay"
#define LEAST_CELL_SHARE 0.01
#define LEAST_WEIGHT 1e-6
/* What a message costs beyond its bytes, so that empty ones count too. */
#define MESSAGE_OVERHEAD_BYTES 64.0
#define LEAST_FACTOR (1.0 / 64)
#define MOST_FACTOR 8.0

enum { MOST_CELLS = 16, MOST_SENT = 32, MOST_RECEIVED = 1024, ELEMENT_BYTES = 8, MOST_CELL_BYTES = 64 << 20 };

/* One benchmark, over the sizes between two powers of two. */
struct tally {
    char *benchmark;
    size_t max_bytes;
    double count, bytes, seconds;
};

struct tallies {
    struct tally *items;
    size_t count;
};

static struct tally *tally_for(struct tallies *tallies, const char *benchmark, size_t max_bytes)
{
    max_bytes = max_bytes < ELEMENT_BYTES     ? ELEMENT_BYTES
                : max_bytes > MOST_CELL_BYTES ? MOST_CELL_BYTES
                                              : max_bytes;
    ARRAY_FOREACH (struct tally, tally, *tallies)
        if (tally->max_bytes == max_bytes && same_text(tally->benchmark, benchmark))
            return tally;
    struct tally *added = ARRAY_APPEND(*tallies);

    *added = (struct tally){ .benchmark = xstrdup(benchmark), .max_bytes = max_bytes };
    return added;
}

/* The caller frees it. NULL if there is none: the neighbours of our benchmarks are not the program's. */
static char *benchmark_for(const char *call)
{
#define NAME_OF(name, in_default_set) #name,
    static const char *const names[] = { BENCHMARK_CATALOG(NAME_OF) NULL };
    char *name = xstrdup(starts_with(call, "MPI_") ? call + strlen("MPI_") : call);

    for (char *c = name; *c; c++)
        *c = (char)tolower((unsigned char)*c);
    if (is_one_of(name, names) && !strstr(name, "neighbor"))
        return name;
    free(name);
    return NULL;
}

/* `wait_s` is what waiting for one non-blocking collective takes. */
static void collectives_tally(const struct profile *profile, double wait_s, struct tallies *tallies)
{
    ARRAY_FOREACH (const struct profile_call, call, profile->calls) {
        const bool is_blocking = call->kind == CALL_COLLECTIVE;
        char *benchmark =
            is_blocking || call->kind == CALL_NONBLOCKING_COLLECTIVE ? benchmark_for(call->name) : NULL;

        ARRAY_FOREACH (const struct profile_bin, bin, call->bins) {
            if (!benchmark || bin->ranks != profile->ranks)
                continue;
            struct tally *tally = tally_for(tallies, benchmark, bin->max_bytes);

            tally->count += bin->count;
            tally->bytes += bin->bytes;
            tally->seconds +=
                is_blocking ? bin->seconds - bin->waiting_s : bin->seconds + wait_s * bin->count;
        }
        free(benchmark);
    }
}

/* Shares `seconds` among the sizes as the sends, receives and waits that moved something shared theirs. */
static void messages_tally(const struct profile *profile, double seconds, struct tallies *tallies)
{
    double binned_s = 0;

    ARRAY_FOREACH (const struct profile_call, call, profile->calls)
        ARRAY_FOREACH (const struct profile_bin, bin, call->bins) {
            if (call->kind != CALL_SEND && call->kind != CALL_RECEIVE && call->kind != CALL_WAIT)
                continue;
            struct tally *tally = tally_for(tallies, REPLAY, bin->max_bytes);

            tally->count += call->kind == CALL_SEND ? bin->count : 0;
            tally->bytes += call->kind == CALL_SEND ? bin->bytes : 0;
            tally->seconds += bin->seconds;
        }
    ARRAY_FOREACH (const struct tally, tally, *tallies)
        binned_s += tally->count > 0 ? tally->seconds : 0;
    ARRAY_FOREACH (struct tally, tally, *tallies)
        tally->seconds = tally->count > 0 && binned_s > 0 ? tally->seconds * seconds / binned_s : 0;
}

static double pair_load(const struct profile_pair *pair)
{
    return pair->from == pair->to ? 0 : pair->bytes + MESSAGE_OVERHEAD_BYTES * pair->messages;
}

static int by_sender_then_load(const void *left, const void *right)
{
    const struct profile_pair *a = left, *b = right;
    const int lighter = (pair_load(a) < pair_load(b)) - (pair_load(a) > pair_load(b));

    return a->from != b->from ? a->from - b->from : lighter ? lighter : a->to - b->to;
}

/* Each pair's message is in proportion to its traffic, and that of the typical byte has factor 1. */
static char *pattern_make(const struct profile *profile)
{
    const size_t count = profile->pairs.count;
    double load = 0, squares = 0;

    ARRAY_FOREACH (const struct profile_pair, pair, profile->pairs) {
        load += pair_load(pair);
        squares += pair_load(pair) * pair_load(pair);
    }
    if (!(load > 0))
        return NULL;
    struct profile_pair *pairs =
        memcpy(xcalloc(count, sizeof *pairs), profile->pairs.items, count * sizeof *pairs);
    int *sent = xcalloc((size_t)profile->ranks, sizeof *sent),
        *received = xcalloc((size_t)profile->ranks, sizeof *received);
    struct text text;
    FILE *out = text_open(&text);

    qsort(pairs, count, sizeof *pairs, by_sender_then_load);
    for (const struct profile_pair *pair = pairs; pair < pairs + count; pair++) {
        const double factor = fmin(MOST_FACTOR, pair_load(pair) * load / squares);

        if (factor >= LEAST_FACTOR && sent[pair->from]++ < MOST_SENT && received[pair->to]++ < MOST_RECEIVED)
            fprintf(out, "%d %d %.3g\n", pair->from, pair->to, factor);
    }
    free(pairs);
    free(sent);
    free(received);
    return text_close(&text);
}

static int longest_first(const void *left, const void *right)
{
    const struct tally *a = left, *b = right;

    return (a->seconds < b->seconds) - (a->seconds > b->seconds);
}

/* The mean, in whole elements. */
static size_t size_of(const struct tally *tally)
{
    const double elements = fmax(1, ceil(tally->bytes / fmax(1, tally->count) / ELEMENT_BYTES));

    return strstr(tally->benchmark, "barrier")
               ? 0
               : (size_t)fmin(elements * ELEMENT_BYTES, (double)tally->max_bytes);
}

static uint64_t digest_of(const struct demand *demand)
{
    struct text text;
    FILE *out = text_open(&text);

    ARRAY_FOREACH (const struct demand_cell, cell, demand->cells)
        fprintf(out, "%s %zu %.4g\n", cell->benchmark, cell->bytes, cell->weight);
    fputs(demand->pattern ? demand->pattern : "", out);
    char *described = text_close(&text);
    const uint64_t digest = hash_text(described);

    free(described);
    return digest;
}

struct demand profile_demand(const struct profile *profile)
{
    struct demand demand = { .pattern = pattern_make(profile) };
    struct tallies tallies = { 0 };
    double started[CALL_OTHER + 1] = { 0 }, seconds[CALL_OTHER + 1] = { 0 }, mpi_s = 0, modelled_s = 0;

    ARRAY_FOREACH (const struct profile_pair, pair, profile->pairs)
        if (pair_load(pair) > 0)
            *ARRAY_APPEND(demand.flows) = (struct flow){ pair->from, pair->to, pair_load(pair) };
    ARRAY_FOREACH (const struct profile_call, call, profile->calls) {
        mpi_s += call->seconds - call->waiting_s;
        seconds[call->kind] += call->seconds;
        ARRAY_FOREACH (const struct profile_bin, bin, call->bins)
            started[call->kind] += bin->count;
    }
    const double requests = started[CALL_SEND] + started[CALL_RECEIVE],
                 wait_s = seconds[CALL_WAIT] / fmax(1, requests + started[CALL_NONBLOCKING_COLLECTIVE]);

    if (demand.pattern)
        messages_tally(profile, seconds[CALL_SEND] + seconds[CALL_RECEIVE] + wait_s * requests, &tallies);
    collectives_tally(profile, wait_s, &tallies);
    ARRAY_FOREACH (const struct tally, tally, tallies)
        modelled_s += tally->seconds;
    /* The rest of the time in MPI is waiting for the busiest rank, which no setting shortens. */
    const double share = mpi_s > 0 ? 1 - profile->efficiency.communication : 0,
                 whole_s = fmax(DBL_MIN, fmax(mpi_s, modelled_s));

    demand.unmodelled = fmax(0, mpi_s - modelled_s) / whole_s * share;
    if (tallies.items)
        qsort(tallies.items, tallies.count, sizeof *tallies.items, longest_first);
    ARRAY_FOREACH (struct tally, tally, tallies)
        if (demand.cells.count < MOST_CELLS && tally->seconds > LEAST_CELL_SHARE * modelled_s)
            *ARRAY_APPEND(demand.cells) =
                (struct demand_cell){ tally->benchmark, size_of(tally),
                                      fmax(LEAST_WEIGHT, tally->seconds / whole_s * share) };
        else
            free(tally->benchmark);
    if (!demand.cells.count)
        *ARRAY_APPEND(demand.cells) = (struct demand_cell){ xstrdup("barrier"), 0, LEAST_WEIGHT };
    demand.digest = digest_of(&demand);
    free(tallies.items);
    return demand;
}
