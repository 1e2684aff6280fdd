/* Libraries' logs, the small files that launches read and leave, and a plan's keys as options. */
#include "benchmarks/cell/pair_file.c" /* NOLINT(bugprone-suspicious-include): it is in no library */
#include "tests/fuzz/targets.h"

#include "common/roster.h"
#include "tuner/launch/step.h"
#include "tuner/model/known_faults.h"
#include "tuner/mpi/libfabric.h"
#include "tuner/mpi/romio.h"
#include "tuner/mpi/ucc_log.h"
#include "tuner/plan/plan_options.h"
#include "tuner/topology/rank_order.h"

static const char *listing;

static char *listing_answer(const struct mpi_library *library, const char *const *words)
{
    (void)library;
    (void)words;
    return xstrdup(listing);
}

static bool family_ask(const struct mpi_family *family, const struct mpi_launch *launch,
                       const struct setting *setting)
{
    struct strlist offered = { 0 };
    char *evidence = NULL;

    if (family->offer)
        family->offer(launch->library, launch->shape, &offered);
    if (family->list_algorithms)
        family->list_algorithms(launch->library, &offered);
    const bool applied = family->judge && family->judge(launch, setting, &evidence) == STATUS_OK && evidence;
    strlist_clear(&offered);
    free(evidence);
    return applied;
}

static bool layer_ask(enum status (*judge)(const char *, const struct setting *, char **), const char *log,
                      const struct setting *setting)
{
    char *evidence = NULL;
    const bool applied = judge(log, setting, &evidence) == STATUS_OK;

    require(evidence, "a judgement has evidence", log);
    free(evidence);
    return applied;
}

/* NAME=VALUE on the first line, and the library's version on the second. The rest is what its launch and its
 * tools print. */
bool library_log_read(const char *text)
{
    char *copy = xstrdup(text), *log = copy, *value = strsep(&log, "\n"), *version_text = strsep(&log, "\n");
    struct strlist environment = { 0 };
    bool applied = false;

    strlist_add(&environment, value);
    char *name = strsep(&value, "="), *version = NULL;
    if (log && value) {
        const struct setting setting = { KNOB_VARIABLE, name, value, ALL_SIZES };
        const struct mpi_library library = { version_text, .environment = &environment,
                                             .ask = listing_answer };
        const struct shape shape = { 2, 1, 1, 0, BUFFERS_HOST };
        const struct mpi_family *family = mpi_family_find(version_text, &version);

        listing = log;
        known_fault(version, &setting);
        /* Open MPI keeps its first listing, so it has a row of its own. */
        applied =
            family != &openmpi_family &&
            family_ask(family, &(struct mpi_launch){ &library, &shape, &environment, .log = log }, &setting);
        applied |= layer_ask(romio_log_judge, log, &setting);
        applied |= layer_ask(ucc_log_judge, log, &setting);
        applied |= starts_with(name, RXM_PREFIX) && layer_ask(rxm_log_judge, log, &setting);
    }
    strlist_clear(&environment);
    free(version);
    free(copy);
    return applied;
}

bool pairs_read(const char *text)
{
    struct own_pairs pairs = { .rank = 1, .ranks = 4 };
    struct error err;
    const bool found = !pair_file_read("input", &pairs, &err);

    ARRAY_FOREACH (const struct listed_pair, pair, pairs)
        require(pair->from >= 0 && pair->from < pairs.ranks && pair->to >= 0 && pair->to < pairs.ranks &&
                    isfinite(pair->factor),
                "a pair lies within the job", text);
    free(pairs.items);
    return found;
}

static bool named_order_read(const char *text)
{
    struct rank_order order = { 0 };
    struct error err;
    const bool found = !rank_order_load(&order, &err);

    if (found) {
        require(rank_order_period(&order) <= order.ranks.count, "a period lies within the order", text);
        free(rank_order_text(&order));
    }
    rank_order_clear(&order);
    return found;
}

bool rank_order_read(const char *text)
{
    return read_under((char *[]){ RANK_ORDER_VARIABLE "=input", NULL }, named_order_read, text);
}

/* The benchmark's --progress file, or the roster of a group. */
bool progress_read(const char *text)
{
    struct step step = step_parse(text);
    struct roster roster;
    struct error err;
    const bool found = !roster_read("input", &roster, &err) || step.benchmark;

    free(step_describe(&step, "it hung"));
    step_clear(&step);
    return found;
}

/* The first line is a list of counts, and each other one that of a --module. */
bool plan_options_read(const char *text)
{
    const struct option_spec spec = { .name = "nodes" };
    struct plan_options options = { 0 };
    struct error err;
    char *copy = xstrdup(text), *rest = copy;
    int rc = option_counts(&spec, strsep(&rest, "\n"), &options.nodes, &err);

    while (!rc && rest && *rest)
        rc = option_module(&spec, strsep(&rest, "\n"), &options.libraries, &err);
    struct plan *plan = rc ? NULL : plan_with_options(NULL, &options, &err);
    const bool found = plan != NULL;

    ARRAY_FOREACH (struct library_entry, entry, options.libraries) {
        require(!strpbrk(entry->setup, "$`'\"\\;&|<>()*?\n"), "a module's name is no shell code", text);
        library_entry_clear(entry);
    }
    plan_destroy(plan);
    free(options.libraries.items);
    free(options.nodes.items);
    free(copy);
    return found;
}
