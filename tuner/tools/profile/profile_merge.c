#include "tuner/os/proc_files.h"
#include "tuner/tools/profile/profiler.h"

#include "common/file.h"
#include "tuner/mpi/family.h"

#include <math.h>
#include <search.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { MOST_NOTE_BYTES = 8192, MOST_RANK_BYTES = 64 << 20, MOST_SITES = 20 };

/* Numbers texts in the order in which they are first seen. All zeroes is empty. */
struct numbering {
    void *tree;
    size_t count;
};

struct numbered {
    size_t number;
    char text[];
};

struct raw_site {
    char *call;
    char *object;
    char *address; /* empty if `object` is the place itself */
    double count;
    double seconds;
};

struct merge {
    struct profile *profile;
    bool was_stopped;
    struct numbering hosts, calls, site_numbers;
    ARRAY_OF(struct raw_site) sites;
};

static int by_text(const void *a, const void *b)
{
    return strcmp(((const struct numbered *)a)->text, ((const struct numbered *)b)->text);
}

static size_t number_of(struct numbering *numbering, const char *text)
{
    struct numbered *fresh = xcalloc(1, sizeof *fresh + strlen(text) + 1);

    fresh->number = numbering->count;
    memcpy(fresh->text, text, strlen(text) + 1);
    const struct numbered *kept = *(struct numbered **)checked(tsearch(fresh, &numbering->tree, by_text));
    const size_t number = kept->number;
    if (number == numbering->count)
        numbering->count++;
    else
        free(fresh);
    return number;
}

static const char *text_of(const cJSON *item, const char *key)
{
    const char *text = json_text(item, key);

    return text ? text : "";
}

static double seconds_of(const cJSON *item, const char *key)
{
    return json_number(item, key, 0) * 1e-9;
}

static struct profile_call *call_of(struct merge *merge, const cJSON *item)
{
    const size_t index = number_of(&merge->calls, text_of(item, "call"));
    const int kind = json_count(item, "kind", CALL_OTHER);

    if (index == merge->profile->calls.count)
        *ARRAY_APPEND(merge->profile->calls) =
            (struct profile_call){ .name = xstrdup(text_of(item, "call")),
                                   .kind = kind < CALL_OTHER ? (enum call_kind)kind : CALL_OTHER };
    return &merge->profile->calls.items[index];
}

static int by_size(const void *first, const void *second)
{
    const struct profile_bin *a = first, *b = second;

    return a->ranks != b->ranks ? b->ranks - a->ranks
                                : (a->max_bytes > b->max_bytes) - (a->max_bytes < b->max_bytes);
}

/* The bins stay sorted. */
static void bin_add(struct profile_call *call, const cJSON *item)
{
    const struct profile_bin key = { .max_bytes = (size_t)json_number(item, "max_bytes", 0),
                                     .ranks = json_count(item, "ranks", 0) };
    struct profile_bin *bin =
        call->bins.count ? bsearch(&key, call->bins.items, call->bins.count, sizeof key, by_size) : NULL;

    if (!bin) {
        for (bin = ARRAY_APPEND(call->bins); bin > call->bins.items && by_size(bin - 1, &key) > 0; bin--)
            *bin = bin[-1];
        *bin = key;
    }
    bin->count += json_number(item, "count", 0);
    bin->bytes += json_number(item, "bytes", 0);
    bin->seconds += seconds_of(item, "ns");
    bin->waiting_s += seconds_of(item, "waiting_ns");
}

static void site_add(struct merge *merge, const cJSON *item)
{
    const char *call = text_of(item, "call"),
               *object = text_of(item, json_text(item, "place") ? "place" : "object"),
               *address = text_of(item, "address");
    char *key = xformat("%s %s %s", address, call, object);
    const size_t index = number_of(&merge->site_numbers, key);

    if (index == merge->sites.count)
        *ARRAY_APPEND(merge->sites) =
            (struct raw_site){ xstrdup(call), xstrdup(object), xstrdup(address), 0, 0 };
    merge->sites.items[index].count += json_number(item, "count", 0);
    merge->sites.items[index].seconds += seconds_of(item, "ns");
    free(key);
}

static void rank_add(struct merge *merge, const cJSON *json)
{
    struct profile *profile = merge->profile;
    const int index = (int)profile->per_rank.count;
    struct profile_rank *rank = ARRAY_APPEND(profile->per_rank);
    const cJSON *item;

    rank->node = (int)number_of(&merge->hosts, text_of(json, "host"));
    if ((size_t)rank->node == profile->hosts.count)
        strlist_add(&profile->hosts, text_of(json, "host"));
    rank->elapsed_s = seconds_of(json, "elapsed_ns");
    rank->mpi_s = fmin(seconds_of(json, "mpi_ns"), rank->elapsed_s);
    rank->late_s = seconds_of(json, "late_ns");
    rank->queued_s = load_is_ignored() ? 0 : seconds_of(json, "queued_ns");
    if (!index)
        mpi_family_find(text_of(json, "library"), &profile->library);
    profile->has_threads |= cJSON_IsTrue(json_get(json, "threads"));
    profile->unlisted_bytes += json_number(json, "unlisted_bytes", 0);
    profile->unbinned_calls += json_number(json, "overflows", 0);
    cJSON_ArrayForEach (item, json_get(json, "calls")) {
        struct profile_call *call = call_of(merge, item);

        call->count += json_number(item, "count", 0);
        call->seconds += seconds_of(item, "ns");
        call->waiting_s += seconds_of(item, "waiting_ns");
        rank->waiting_s += seconds_of(item, "waiting_ns");
        buffers_parse(json_text(item, "buffers"), &call->buffers);
    }
    cJSON_ArrayForEach (item, json_get(json, "bins"))
        bin_add(call_of(merge, item), item);
    cJSON_ArrayForEach (item, json_get(json, "sites"))
        site_add(merge, item);
    cJSON_ArrayForEach (item, json_get(json, "sent"))
        *ARRAY_APPEND(profile->pairs) =
            (struct profile_pair){ index, json_count(item, "peer", 0), json_number(item, "count", 0),
                                   json_number(item, "bytes", 0) };
    cJSON_ArrayForEach (item, json_get(json, "blocked"))
        *ARRAY_APPEND(profile->blocked) =
            (struct profile_blocked){ index, json_count(item, "peer", 0), seconds_of(item, "ns") };
}

/* The library counts in 64 bits. */
static bool counters_are_sound(const cJSON *object)
{
    const cJSON *member;

    cJSON_ArrayForEach (member, object)
        if (cJSON_IsNumber(member) && !json_is_whole(member, 0, 0x1p64))
            return false;
    return cJSON_IsObject(object);
}

/* Later steps index by the peers, and profile_load() must take what is stored. */
static bool rank_is_sound(const cJSON *json, int ranks)
{
    static const char *const lists[] = { "calls", "bins", "sites", "sent", "blocked" };
    bool is_sound = counters_are_sound(json) && json_text(json, "host") &&
                    cJSON_IsNumber(json_get(json, "elapsed_ns")) && cJSON_IsNumber(json_get(json, "mpi_ns"));

    for (const char *const *key = lists; key < lists + COUNT_OF(lists); key++) {
        const bool is_of_peers = same_text(*key, "sent") || same_text(*key, "blocked");
        const cJSON *list = json_get(json, *key), *item;

        is_sound &= cJSON_IsArray(list) != 0;
        cJSON_ArrayForEach (item, list)
            is_sound &= counters_are_sound(item) &&
                        (is_of_peers ? json_is_whole(json_get(item, "peer"), 0, ranks - 1)
                                     : json_text(item, "call") != NULL) &&
                        (!same_text(*key, "bins") || is_bin_size(json_get(item, "max_bytes")));
    }
    return is_sound;
}

static int rank_read(struct merge *merge, const char *directory, int rank, int ranks, struct error *err)
{
    char *path = xformat(RANK_FILE_FORMAT, directory, rank);

    if (merge->was_stopped && access(path, F_OK)) {
        free(path);
        path = xformat(SNAPSHOT_FILE_FORMAT, directory, rank);
        merge->profile->is_partial = true;
    }
    char *text = file_read(path, MOST_RANK_BYTES, NULL, err);
    cJSON *json = text ? json_parse(text, err) : NULL;
    const int rc = json && rank_is_sound(json, ranks) ? 0 : -1;

    if (!rc)
        rank_add(merge, json);
    else if (json)
        fail(err,
             "the part of rank %d of %d is damaged; the program may have overwritten the profiler's memory, "
             "so check it with a sanitizer",
             rank, ranks);
    else if (text)
        fail(err, "rank %d of %d could not finish writing its part; the disk may be full", rank, ranks);
    else if (merge->was_stopped)
        fail(err, "the run was stopped before rank %d of %d had anything to show", rank, ranks);
    else
        fail(
            err,
            "rank %d of %d did not reach MPI_Finalize: it crashed, was killed or left without calling it; or "
            "its node does not share the directory of the output",
            rank, ranks);
    cJSON_Delete(json);
    free(text);
    free(path);
    return rc;
}

static char *note_read(const char *directory, const char *name)
{
    struct error ignored;
    char *path = xformat("%s/%s", directory, name), *text = file_read(path, MOST_NOTE_BYTES, NULL, &ignored);

    free(path);
    return text;
}

/* Returns how many ranks began, or -1. */
static int start_read(const char *directory, struct error *err)
{
    char *obstacle = note_read(directory, OBSTACLE_FILE), *started = note_read(directory, STARTED_FILE);
    long ranks = started ? strtol(started, NULL, 10) : 0;

    if (obstacle)
        ranks = fail(err, "%s", obstacle);
    else if (ranks < 1)
        ranks =
            fail(err, "rank 0 did not come through MPI_Init with the profile library. The job may have ended "
                      "before that, the launch line may replace LD_PRELOAD, or the "
                      "nodes may not share the directory of the output");
    else if (ranks > MOST_PROFILE_RANKS)
        ranks = fail(err, "the job had %ld ranks, and the limit is %d", ranks, MOST_PROFILE_RANKS);
    free(obstacle);
    free(started);
    return (int)ranks;
}

static int descending(double a, double b)
{
    return (a < b) - (a > b);
}

static int calls_by_time(const void *a, const void *b)
{
    return descending(((const struct profile_call *)a)->seconds, ((const struct profile_call *)b)->seconds);
}

static int sites_by_time(const void *a, const void *b)
{
    return descending(((const struct raw_site *)a)->seconds, ((const struct raw_site *)b)->seconds);
}

/* The stop may have come between two ranks' snapshots, which must not look like imbalance. */
static void spans_equalise(struct profile *profile)
{
    double mean_s = 0;

    ARRAY_FOREACH (const struct profile_rank, rank, profile->per_rank)
        mean_s += rank->elapsed_s / (double)profile->per_rank.count;
    ARRAY_FOREACH (struct profile_rank, rank, profile->per_rank) {
        const double factor = rank->elapsed_s > 0 ? mean_s / rank->elapsed_s : 0;

        rank->mpi_s = fmin(rank->mpi_s * factor, mean_s);
        rank->waiting_s = fmin(rank->waiting_s * factor, rank->mpi_s);
        rank->elapsed_s = mean_s;
    }
}

static void merge_finish(struct merge *merge, place_namer *name_place)
{
    struct profile *profile = merge->profile;

    if (profile->is_partial)
        spans_equalise(profile);
    if (profile->calls.count)
        qsort(profile->calls.items, profile->calls.count, sizeof *profile->calls.items, calls_by_time);
    if (merge->sites.count)
        qsort(merge->sites.items, merge->sites.count, sizeof *merge->sites.items, sites_by_time);
    ARRAY_FOREACH (const struct raw_site, site, merge->sites)
        if (profile->sites.count < MOST_SITES)
            *ARRAY_APPEND(profile->sites) =
                (struct profile_site){ xstrdup(site->call),
                                       *site->address ? name_place(site->object, site->address)
                                                      : xstrdup(site->object),
                                       site->count, site->seconds };
    profile_derive(profile);
}

struct profile *profile_merge(const char *directory, place_namer *name_place, struct error *err)
{
    struct merge merge = { .profile = xcalloc(1, sizeof *merge.profile),
                           .was_stopped = profiler_has_note(directory, STOPPED_FILE) ||
                                          profiler_has_note(directory, SAMPLED_FILE) };
    const int ranks = start_read(directory, err);
    int rc = ranks < 0 ? -1 : 0;

    for (int rank = 0; rank < ranks && !rc; rank++)
        rc = rank_read(&merge, directory, rank, ranks, err);
    if (rc)
        profile_destroy(merge.profile);
    else
        merge_finish(&merge, name_place);
    ARRAY_FOREACH (struct raw_site, site, merge.sites) {
        free(site->call);
        free(site->object);
        free(site->address);
    }
    free(merge.sites.items);
    tdestroy(merge.hosts.tree, free);
    tdestroy(merge.calls.tree, free);
    tdestroy(merge.site_numbers.tree, free);
    return rc ? NULL : merge.profile;
}
