/* Writes and reads a profile's file. */
#include "tuner/model/profile.h"

#include "common/file.h"
#include "common/version.h"
#include "tuner/model/json_map.h"

#include <stdlib.h>

#define LARGEST_BIN_BYTES 0x1p62
enum { TIME_DIGITS = 7, SHARE_DIGITS = 4 };

struct map_context {
    const struct profile *profile;
    bool call_waits; /* waiting was measured in the call whose bins come next */
};

bool is_bin_size(const cJSON *item)
{
    if (!json_is_whole(item, 0, LARGEST_BIN_BYTES))
        return false;
    const size_t bytes = (size_t)item->valuedouble;
    return !(bytes & (bytes - 1));
}

static void waiting_map(struct json_map *map, const char *key, double *seconds, bool was_measured)
{
    if (map_has(map, key, was_measured))
        map_amount(map, key, seconds, TIME_DIGITS, KEY_REQUIRED);
}

static void rank_map(struct json_map *map, void *value)
{
    const struct profile *profile = ((struct map_context *)map->context)->profile;
    struct profile_rank *rank = value;

    map_require(map, json_is_whole(json_get(map->in, "node"), 0, (double)profile->hosts.count - 1),
                "\"node\" must be an index into the %zu \"hosts\"", profile->hosts.count);
    map_count(map, "node", &rank->node, KEY_REQUIRED);
    map_amount(map, "elapsed_s", &rank->elapsed_s, TIME_DIGITS, KEY_REQUIRED);
    map_amount(map, "mpi_s", &rank->mpi_s, TIME_DIGITS, KEY_REQUIRED);
    waiting_map(map, "waiting_s", &rank->waiting_s, profile->has_waiting);
    waiting_map(map, "late_s", &rank->late_s, profile->has_waiting);
    map_amount(map, "queued_s", &rank->queued_s, TIME_DIGITS, KEY_UNLESS_EMPTY);
    map_require(map, rank->mpi_s <= rank->elapsed_s, "\"mpi_s\" exceeds \"elapsed_s\"");
}

static void bin_map(struct json_map *map, void *value)
{
    struct profile_bin *bin = value;
    char size[24];

    map_require(map, is_bin_size(json_get(map->in, "max_bytes")),
                "\"max_bytes\" must be 0 or a power of two");
    if (map->out) { /* as a number, cJSON would round 2^53 to what is no power of two */
        snprintf(size, sizeof size, "%zu", bin->max_bytes);
        cJSON_AddRawToObject(map->out, "max_bytes", size);
    } else if (!map->is_damaged)
        bin->max_bytes = (size_t)json_number(map->in, "max_bytes", 0);
    map_count(map, "ranks", &bin->ranks, KEY_REQUIRED);
    map_amount(map, "count", &bin->count, ALL_DIGITS, KEY_REQUIRED);
    map_amount(map, "bytes", &bin->bytes, ALL_DIGITS, KEY_REQUIRED);
    map_amount(map, "seconds", &bin->seconds, TIME_DIGITS, KEY_REQUIRED);
    waiting_map(map, "waiting_s", &bin->waiting_s, ((struct map_context *)map->context)->call_waits);
}

static void call_map(struct json_map *map, void *value)
{
    struct map_context *context = map->context;
    struct profile_call *call = value;

    map_require(map, json_text(map->in, "name") && json_text(map->in, "kind"),
                "a call needs a \"name\" and a \"kind\"");
    map_text(map, "name", &call->name, KEY_REQUIRED);
    map_choice(map, "kind", &call->kind, call_kind_names);
    if (map_has(map, "buffers", call->buffers != BUFFERS_HOST))
        map_choice(map, "buffers", &call->buffers, buffers_names);
    map_amount(map, "count", &call->count, ALL_DIGITS, KEY_REQUIRED);
    map_amount(map, "seconds", &call->seconds, TIME_DIGITS, KEY_REQUIRED);
    context->call_waits = context->profile->has_waiting && call->kind == CALL_COLLECTIVE;
    waiting_map(map, "waiting_s", &call->waiting_s, context->call_waits);
    if (map_has(map, "bins", true))
        MAP_LIST(map, "bins", bin_map, call->bins);
}

static void site_map(struct json_map *map, void *value)
{
    struct profile_site *site = value;

    map_require(map, json_text(map->in, "call") && json_text(map->in, "place"),
                "a site needs a \"call\" and a \"place\"");
    map_text(map, "call", &site->call, KEY_REQUIRED);
    map_text(map, "place", &site->place, KEY_REQUIRED);
    map_amount(map, "count", &site->count, ALL_DIGITS, KEY_REQUIRED);
    map_amount(map, "seconds", &site->seconds, TIME_DIGITS, KEY_REQUIRED);
}

/* Two ranks, and then amounts. `form` names them. */
static void row_read(struct json_map *map, const char *form, double *values, size_t count)
{
    const size_t ranks = ((struct map_context *)map->context)->profile->per_rank.count;
    const cJSON *item = cJSON_IsArray(map->in) ? map->in->child : NULL;
    size_t i = 0;

    for (; i < count && item; i++, item = item->next) {
        if (i < 2 ? !json_is_whole(item, 0, (double)ranks - 1)
                  : !cJSON_IsNumber(item) || item->valuedouble < 0 || item->valuedouble > LARGEST_AMOUNT)
            break;
        values[i] = item->valuedouble;
    }
    map_require(map, i == count && !item, "expected %s, with ranks below %zu", form, ranks);
}

static void pair_read(struct json_map *map, void *pair)
{
    double row[4] = { 0 };

    row_read(map, "[from, to, messages, bytes]", row, COUNT_OF(row));
    *(struct profile_pair *)pair = (struct profile_pair){ (int)row[0], (int)row[1], row[2], row[3] };
}

static void blocked_read(struct json_map *map, void *blocked)
{
    double row[3] = { 0 };

    row_read(map, "[rank, peer, seconds]", row, COUNT_OF(row));
    *(struct profile_blocked *)blocked = (struct profile_blocked){ (int)row[0], (int)row[1], row[2] };
}

static void peers_write(cJSON *json, const struct profile *profile)
{
    cJSON *pairs = cJSON_AddArrayToObject(json, "pairs"), *list = cJSON_AddArrayToObject(json, "blocked");

    ARRAY_FOREACH (const struct profile_pair, pair, profile->pairs) {
        const double row[] = { pair->from, pair->to, pair->messages, pair->bytes };

        cJSON_AddItemToArray(pairs, checked(cJSON_CreateDoubleArray(row, COUNT_OF(row))));
    }
    ARRAY_FOREACH (const struct profile_blocked, blocked, profile->blocked) {
        cJSON *row = checked(cJSON_CreateIntArray((const int[]){ blocked->rank, blocked->peer }, 2));

        cJSON_AddItemToArray(row, json_rounded(blocked->seconds, TIME_DIGITS));
        cJSON_AddItemToArray(list, row);
    }
}

static void hosts_check(struct json_map *map, const struct profile *profile)
{
    bool *is_used = xcalloc(profile->hosts.count, sizeof *is_used);

    ARRAY_FOREACH (const struct profile_rank, rank, profile->per_rank)
        is_used[rank->node] = true;
    for (size_t i = 0; i < profile->hosts.count; i++)
        map_require(map, is_used[i], "no rank ran on the host \"%s\"", profile->hosts.items[i]);
    free(is_used);
}

/* An absent list is an empty one. */
static void measurements_map(struct json_map *map, struct profile *profile)
{
    map_flag(map, "waiting", &profile->has_waiting, KEY_OPTIONAL);
    map_flag(map, "threads", &profile->has_threads, KEY_OPTIONAL);
    map_flag(map, "partial", &profile->is_partial, KEY_OPTIONAL);
    map_texts(map, "hosts", &profile->hosts, KEY_OPTIONAL);
    MAP_LIST(map, "per_rank", rank_map, profile->per_rank);
    hosts_check(map, profile);
    if (map_has(map, "calls", true))
        MAP_LIST(map, "calls", call_map, profile->calls);
    if (map_has(map, "sites", true))
        MAP_LIST(map, "sites", site_map, profile->sites);
    if (map->out)
        peers_write(map->out, profile);
    if (json_get(map->in, "pairs"))
        MAP_LIST(map, "pairs", pair_read, profile->pairs);
    if (json_get(map->in, "blocked"))
        MAP_LIST(map, "blocked", blocked_read, profile->blocked);
    if (map_has(map, "unlisted_bytes", true))
        map_amount(map, "unlisted_bytes", &profile->unlisted_bytes, ALL_DIGITS, KEY_REQUIRED);
    if (map_has(map, "unbinned_calls", true))
        map_amount(map, "unbinned_calls", &profile->unbinned_calls, ALL_DIGITS, KEY_REQUIRED);
}

static void share_add(cJSON *object, const char *key, double share)
{
    cJSON_AddItemToObject(object, key, json_rounded(share, SHARE_DIGITS));
}

cJSON *profile_to_json(const struct profile *profile)
{
    cJSON *json = checked(cJSON_CreateObject());

    cJSON_AddNumberToObject(json, "format", PROFILE_FORMAT);
    json_add_text(json, "mpituner", MPITUNER_VERSION);
    cJSON_AddItemToObject(json, "command", json_from_strings(&profile->command));
    json_add_text(json, "library", profile->library);
    cJSON_AddNumberToObject(json, "ranks", profile->ranks);
    cJSON_AddNumberToObject(json, "nodes", profile->nodes);
    cJSON_AddNumberToObject(json, "ranks_per_node", profile->ranks_per_node);
    cJSON_AddItemToObject(json, "elapsed_s", json_rounded(profile->elapsed_s, TIME_DIGITS));
    share_add(json, "parallel_efficiency", profile->efficiency.parallel);
    share_add(json, "communication_efficiency", profile->efficiency.communication);
    share_add(json, "load_balance", profile->efficiency.load_balance);
    share_add(json, "load_balance_in", profile->efficiency.load_balance_in);
    share_add(json, "load_balance_out", profile->efficiency.load_balance_out);
    measurements_map(
        &(struct json_map){ .out = json, .context = &(struct map_context){ .profile = profile } },
        (struct profile *)profile);
    return json;
}

static int profile_read(const cJSON *json, struct profile *profile, struct error *err)
{
    const int format = json_count(json, "format", 0), ranks = cJSON_GetArraySize(json_get(json, "per_rank"));
    const char *writer = json_text(json, "mpituner");
    struct json_map map = { .in = json, .context = &(struct map_context){ .profile = profile } };

    if (format > PROFILE_FORMAT)
        return fail_input(err,
                          "it has format %d, and this mpituner reads format %d; use mpituner %.40s or later",
                          format, PROFILE_FORMAT, writer ? writer : "of the version that wrote it");
    if (!format || !ranks)
        return fail_input(err,
                          "this is not a profile; make one with `mpituner profile -o FILE -- LAUNCH LINE`");
    if (ranks > MOST_PROFILE_RANKS)
        return fail_input(err, "it has %d ranks, and the limit is %d", ranks, MOST_PROFILE_RANKS);
    if (json_get(json, "ranks") && json_count(json, "ranks", 0) != ranks)
        return fail_input(err, "\"ranks\" disagrees with the %d entries of \"per_rank\"", ranks);
    if (!JSON_KEYS_FIT(json, JSON_TEXTS, "command", "hosts"))
        return fail_input(err, "\"command\" and \"hosts\" must be lists of strings");
    if (!JSON_KEYS_FIT(json, JSON_BOOL, "waiting", "threads"))
        return fail_input(err, "\"waiting\" and \"threads\" must be true or false");
    json_read_strings(json_get(json, "command"), &profile->command);
    profile->library = xstrdup(json_text(json, "library"));
    measurements_map(&map, profile);
    if (map.is_damaged)
        return fail_input(err, "%s", map.problem.text);
    profile_derive(profile);
    return 0;
}

struct profile *profile_load(const char *path, struct error *err)
{
    char *text = file_read_text(path, MOST_PROFILE_BYTES, err);

    if (!text)
        return NULL;
    struct profile *profile = xcalloc(1, sizeof *profile);
    cJSON *json = NULL;

    if (!*text)
        fail_input(err, "the file is empty");
    else
        json = json_parse(text, err);
    if (!json || profile_read(json, profile, err)) {
        fail_within(err, "%s", path);
        profile_destroy(profile);
        profile = NULL;
    }
    cJSON_Delete(json);
    free(text);
    return profile;
}
