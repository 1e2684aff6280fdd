#include "tuner/model/profile.h"

#include "common/file.h"
#include "tuner/model/public.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#define LARGEST_AMOUNT 1e24 /* beyond any run, and small enough that sums stay finite */
#define LARGEST_BIN_BYTES 0x1p62

const char *const call_kind_names[] = { "send",  "receive", "wait", "collective", "nonblocking-collective",
                                        "other", NULL };

typedef int item_reader(const cJSON *item, struct profile *profile, struct error *err);

static bool is_amount(const cJSON *item)
{
    return cJSON_IsNumber(item) && item->valuedouble >= 0 && item->valuedouble <= LARGEST_AMOUNT;
}

static int amount_read(const cJSON *object, const char *key, double *amount, struct error *err)
{
    const cJSON *item = json_get(object, key);

    if (!is_amount(item))
        return fail_input(err, "\"%s\" must be a number from 0 to %g", key, LARGEST_AMOUNT);
    *amount = item->valuedouble;
    return 0;
}

static int optional_read(const cJSON *object, const char *key, double *amount, struct error *err)
{
    return json_get(object, key) ? amount_read(object, key, amount, err) : 0;
}

static int rank_read(const cJSON *item, struct profile *profile, struct error *err)
{
    struct profile_rank *rank = ARRAY_APPEND(profile->per_rank);

    if (!json_is_whole(json_get(item, "node"), 0, (double)profile->hosts.count - 1))
        return fail_input(err, "\"node\" must be an index into the %zu \"hosts\"", profile->hosts.count);
    rank->node = json_count(item, "node", 0);
    if (amount_read(item, "elapsed_s", &rank->elapsed_s, err) ||
        amount_read(item, "mpi_s", &rank->mpi_s, err) ||
        optional_read(item, "waiting_s", &rank->waiting_s, err) ||
        optional_read(item, "late_s", &rank->late_s, err))
        return -1;
    return rank->mpi_s > rank->elapsed_s ? fail_input(err, "\"mpi_s\" exceeds \"elapsed_s\"") : 0;
}

bool is_bin_size(const cJSON *item)
{
    if (!json_is_whole(item, 0, LARGEST_BIN_BYTES))
        return false;
    const size_t bytes = (size_t)item->valuedouble;
    return !(bytes & (bytes - 1));
}

static int bin_read(const cJSON *item, struct profile *profile, struct error *err)
{
    struct profile_bin *bin = ARRAY_APPEND(profile->calls.items[profile->calls.count - 1].bins);
    const cJSON *size = json_get(item, "max_bytes");

    if (!is_bin_size(size))
        return fail_input(err, "\"max_bytes\" must be 0 or a power of two");
    bin->max_bytes = (size_t)size->valuedouble;
    if ((bin->ranks = json_count(item, "ranks", -1)) < 0)
        return fail_input(err, "\"ranks\" must be a whole number");
    if (amount_read(item, "count", &bin->count, err) || amount_read(item, "bytes", &bin->bytes, err) ||
        amount_read(item, "seconds", &bin->seconds, err))
        return -1;
    return optional_read(item, "waiting_s", &bin->waiting_s, err);
}

/* An absent list is an empty one. */
static int list_read(const cJSON *object, const char *key, item_reader *read, struct profile *profile,
                     struct error *err)
{
    const cJSON *list = json_get(object, key), *item;
    size_t index = 0;

    if (list && !cJSON_IsArray(list))
        return fail_input(err, "\"%s\" must be a list", key);
    cJSON_ArrayForEach (item, list) {
        if (read(item, profile, err))
            return fail_within(err, "%s[%zu]", key, index);
        index++;
    }
    return 0;
}

static int call_read(const cJSON *item, struct profile *profile, struct error *err)
{
    struct profile_call *call = ARRAY_APPEND(profile->calls);
    const char *kind = json_text(item, "kind");

    if (!(call->name = xstrdup(json_text(item, "name"))) || !kind)
        return fail_input(err, "a call needs a \"name\" and a \"kind\"");
    if (!is_one_of(kind, call_kind_names))
        return fail_unknown(err, "kind", kind, call_kind_names);
    while (!same_text(kind, call_kind_names[call->kind]))
        call->kind++;
    if (amount_read(item, "count", &call->count, err) || amount_read(item, "seconds", &call->seconds, err) ||
        optional_read(item, "waiting_s", &call->waiting_s, err))
        return -1;
    return list_read(item, "bins", bin_read, profile, err);
}

static int site_read(const cJSON *item, struct profile *profile, struct error *err)
{
    struct profile_site *site = ARRAY_APPEND(profile->sites);

    site->call = xstrdup(json_text(item, "call"));
    site->place = xstrdup(json_text(item, "place"));
    if (!site->call || !site->place)
        return fail_input(err, "a site needs a \"call\" and a \"place\"");
    if (amount_read(item, "count", &site->count, err))
        return -1;
    return amount_read(item, "seconds", &site->seconds, err);
}

/* Two ranks, and then amounts. */
static bool row_read(const cJSON *row, const struct profile *profile, double *values, size_t count)
{
    const cJSON *item = cJSON_IsArray(row) ? row->child : NULL;

    for (size_t i = 0; i < count; i++, item = item->next) {
        if (!item || !(i < 2 ? json_is_whole(item, 0, (double)profile->per_rank.count - 1) : is_amount(item)))
            return false;
        values[i] = item->valuedouble;
    }
    return !item;
}

static int pair_read(const cJSON *item, struct profile *profile, struct error *err)
{
    double row[4];

    if (!row_read(item, profile, row, COUNT_OF(row)))
        return fail_input(err, "expected [from, to, messages, bytes], with ranks below %zu",
                          profile->per_rank.count);
    *ARRAY_APPEND(profile->pairs) = (struct profile_pair){ (int)row[0], (int)row[1], row[2], row[3] };
    return 0;
}

static int blocked_read(const cJSON *item, struct profile *profile, struct error *err)
{
    double row[3];

    if (!row_read(item, profile, row, COUNT_OF(row)))
        return fail_input(err, "expected [rank, peer, seconds], with ranks below %zu",
                          profile->per_rank.count);
    *ARRAY_APPEND(profile->blocked) = (struct profile_blocked){ (int)row[0], (int)row[1], row[2] };
    return 0;
}

static int hosts_check(const struct profile *profile, struct error *err)
{
    bool *is_used = xcalloc(profile->hosts.count, sizeof *is_used);
    int rc = 0;

    ARRAY_FOREACH (const struct profile_rank, rank, profile->per_rank)
        is_used[rank->node] = true;
    for (size_t i = 0; i < profile->hosts.count && !rc; i++)
        if (!is_used[i])
            rc = fail_input(err, "no rank ran on the host \"%s\"", profile->hosts.items[i]);
    free(is_used);
    return rc;
}

static int profile_read(const cJSON *json, struct profile *profile, struct error *err)
{
    const int format = json_count(json, "format", 0), ranks = cJSON_GetArraySize(json_get(json, "per_rank"));
    const char *writer = json_text(json, "mpituner");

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
    json_read_strings(json_get(json, "hosts"), &profile->hosts);
    profile->library = xstrdup(json_text(json, "library"));
    profile->has_waiting = cJSON_IsTrue(json_get(json, "waiting"));
    profile->has_threads = cJSON_IsTrue(json_get(json, "threads"));
    if (list_read(json, "per_rank", rank_read, profile, err) || hosts_check(profile, err) ||
        list_read(json, "calls", call_read, profile, err) ||
        list_read(json, "sites", site_read, profile, err) ||
        list_read(json, "pairs", pair_read, profile, err) ||
        list_read(json, "blocked", blocked_read, profile, err) ||
        optional_read(json, "unlisted_bytes", &profile->unlisted_bytes, err) ||
        optional_read(json, "unbinned_calls", &profile->unbinned_calls, err))
        return -1;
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

void profile_make_public(struct profile *profile)
{
    if (!profile)
        return;
    char *program = public_program(&profile->command);

    profile->is_command_cut = profile->command.count > (program != NULL);
    strlist_clear(&profile->command);
    if (program)
        strlist_take(&profile->command, program);
}

void profile_destroy(struct profile *profile)
{
    if (!profile)
        return;
    ARRAY_FOREACH (struct profile_call, call, profile->calls) {
        free(call->name);
        free(call->bins.items);
    }
    ARRAY_FOREACH (struct profile_site, site, profile->sites) {
        free(site->call);
        free(site->place);
    }
    strlist_clear(&profile->command);
    strlist_clear(&profile->hosts);
    free(profile->library);
    free(profile->per_rank.items);
    free(profile->calls.items);
    free(profile->sites.items);
    free(profile->pairs.items);
    free(profile->blocked.items);
    free(profile);
}

/* Of nothing, nothing is lost. */
static double ratio(double part, double whole)
{
    return whole > 0 ? fmin(part / whole, 1) : 1;
}

/* The POP method's figures, with load balance split as TALP splits it: at the busiest node's mean. */
void profile_derive(struct profile *profile)
{
    struct node_load {
        int ranks;
        double useful_s;
    } *loads = xcalloc(profile->hosts.count, sizeof *loads);
    double mean_s = 0, greatest_s = 0, busiest_node_s = 0;

    profile->ranks = (int)profile->per_rank.count;
    profile->nodes = (int)profile->hosts.count;
    profile->ranks_per_node = 0;
    profile->elapsed_s = 0;
    ARRAY_FOREACH (const struct profile_rank, rank, profile->per_rank) {
        const double useful_s = rank->elapsed_s - rank->mpi_s;

        profile->elapsed_s = fmax(profile->elapsed_s, rank->elapsed_s);
        greatest_s = fmax(greatest_s, useful_s);
        mean_s += useful_s / profile->ranks;
        loads[rank->node].ranks++;
        loads[rank->node].useful_s += useful_s;
    }
    for (int node = 0; node < profile->nodes; node++) {
        busiest_node_s = fmax(busiest_node_s, loads[node].useful_s / loads[node].ranks);
        if (loads[node].ranks > profile->ranks_per_node)
            profile->ranks_per_node = loads[node].ranks;
    }
    profile->efficiency = (struct efficiency){ .parallel = ratio(mean_s, profile->elapsed_s),
                                               .communication = ratio(greatest_s, profile->elapsed_s),
                                               .load_balance = ratio(mean_s, greatest_s),
                                               .load_balance_in = ratio(busiest_node_s, greatest_s),
                                               .load_balance_out = ratio(mean_s, busiest_node_s) };
    free(loads);
}
