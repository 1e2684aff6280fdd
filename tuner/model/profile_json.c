#include "tuner/model/profile.h"

#include "common/version.h"

enum { TIME_DIGITS = 7, SHARE_DIGITS = 4 };

static void seconds_add(cJSON *object, const char *key, double seconds)
{
    cJSON_AddItemToObject(object, key, json_rounded(seconds, TIME_DIGITS));
}

static void share_add(cJSON *object, const char *key, double share)
{
    cJSON_AddItemToObject(object, key, json_rounded(share, SHARE_DIGITS));
}

static void call_add(cJSON *list, const struct profile_call *call, bool has_waiting)
{
    cJSON *object = json_append_object(list);

    json_add_text(object, "name", call->name);
    json_add_text(object, "kind", call_kind_names[call->kind]);
    cJSON_AddNumberToObject(object, "count", call->count);
    seconds_add(object, "seconds", call->seconds);
    if (has_waiting)
        seconds_add(object, "waiting_s", call->waiting_s);
    cJSON *bins = cJSON_AddArrayToObject(object, "bins");
    ARRAY_FOREACH (const struct profile_bin, bin, call->bins) {
        cJSON *item = json_append_object(bins);
        char size[24];

        /* As a number, cJSON would round 2^53 to what is no power of two. */
        snprintf(size, sizeof size, "%zu", bin->max_bytes);
        cJSON_AddRawToObject(item, "max_bytes", size);
        cJSON_AddNumberToObject(item, "ranks", bin->ranks);
        cJSON_AddNumberToObject(item, "count", bin->count);
        cJSON_AddNumberToObject(item, "bytes", bin->bytes);
        seconds_add(item, "seconds", bin->seconds);
        if (has_waiting)
            seconds_add(item, "waiting_s", bin->waiting_s);
    }
}

static void ranks_add(cJSON *list, const struct profile *profile)
{
    ARRAY_FOREACH (const struct profile_rank, rank, profile->per_rank) {
        cJSON *item = json_append_object(list);

        cJSON_AddNumberToObject(item, "node", rank->node);
        seconds_add(item, "elapsed_s", rank->elapsed_s);
        seconds_add(item, "mpi_s", rank->mpi_s);
        if (profile->has_waiting) {
            seconds_add(item, "waiting_s", rank->waiting_s);
            seconds_add(item, "late_s", rank->late_s);
        }
    }
}

static void sites_add(cJSON *list, const struct profile *profile)
{
    ARRAY_FOREACH (const struct profile_site, site, profile->sites) {
        cJSON *item = json_append_object(list);

        json_add_text(item, "call", site->call);
        json_add_text(item, "place", site->place);
        cJSON_AddNumberToObject(item, "count", site->count);
        seconds_add(item, "seconds", site->seconds);
    }
}

static void peers_add(cJSON *json, const struct profile *profile)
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
    seconds_add(json, "elapsed_s", profile->elapsed_s);
    share_add(json, "parallel_efficiency", profile->efficiency.parallel);
    share_add(json, "communication_efficiency", profile->efficiency.communication);
    share_add(json, "load_balance", profile->efficiency.load_balance);
    share_add(json, "load_balance_in", profile->efficiency.load_balance_in);
    share_add(json, "load_balance_out", profile->efficiency.load_balance_out);
    cJSON_AddBoolToObject(json, "waiting", profile->has_waiting);
    cJSON_AddBoolToObject(json, "threads", profile->has_threads);
    cJSON_AddItemToObject(json, "hosts", json_from_strings(&profile->hosts));
    ranks_add(cJSON_AddArrayToObject(json, "per_rank"), profile);
    cJSON *calls = cJSON_AddArrayToObject(json, "calls");
    ARRAY_FOREACH (const struct profile_call, call, profile->calls)
        call_add(calls, call, profile->has_waiting && call->kind == CALL_COLLECTIVE);
    sites_add(cJSON_AddArrayToObject(json, "sites"), profile);
    peers_add(json, profile);
    cJSON_AddNumberToObject(json, "unlisted_bytes", profile->unlisted_bytes);
    cJSON_AddNumberToObject(json, "unbinned_calls", profile->unbinned_calls);
    return json;
}
