#include "tuner/tools/bind/bind.h"
#include "tuner/cli/command.h"
#include "tuner/os/environment.h"

#include <stdint.h>
#include <stdlib.h>

enum mapping_format { MAPPING_TEXT, MAPPING_JSON, MAPPING_SH };

struct bind_config {
    int ranks;
    int threads;
    const char *input;
    bool mps;
    bool follows_order;
    enum mapping_format format;
};

static const char *const format_names[] = { "text", "json", "sh", NULL };
static mapping_writer *const writers[] = { mapping_write_text, mapping_write_json, mapping_write_sh };

static const struct option_spec options[] = {
    OPTION_VALUE(struct bind_config, ranks, "ranks-per-node", "N", option_count,
                 "without a program, print the mapping for this many ranks"),
    OPTION_VALUE(
        struct bind_config, threads, "threads-per-rank", "N", option_count,
        "give each rank at least this many cores, even if far from its GPU; otherwise OMP_NUM_THREADS"),
    OPTION_VALUE(struct bind_config, input, "input", "XML", option_text,
                 "the node's topology, as `lstopo FILE.xml` writes it"),
    OPTION_FLAG(struct bind_config, mps, "mps",
                "run NVIDIA's MPS daemon on each node for as long as its ranks run"),
    OPTION_FLAG(struct bind_config, follows_order, "order",
                "place each rank on its node as the advised rank order says"),
    { .name = "format",
      .value_name = "FORMAT",
      .parse = option_choice,
      .offset = offsetof(struct bind_config, format),
      .fallback = "text",
      .choices = format_names,
      .help = "how to print the mapping; sh is a wrapper that needs no mpituner" },
    { 0 },
};

static int threads_wanted(const struct bind_config *config)
{
    const char *inherited = getenv("OMP_NUM_THREADS");
    const long threads = config->threads ? config->threads : inherited ? strtol(inherited, NULL, 10) : 1;

    return threads < 1 ? 1 : threads > MOST_LOCAL_RANKS ? MOST_LOCAL_RANKS : (int)threads;
}

/* This shell's variables may be meant for quite another machine than the file's. */
static void offer_preview(const struct bind_config *config, const struct devices *devices,
                          struct offer *offer)
{
    struct strlist environment = { 0 };

    environment_inherit(&environment);
    offer_make(devices, &environment, offer);
    if (topology_file(config->input) && !offer->nics.count) {
        environment_set(&environment, NET_DEVICES, NULL);
        offer_clear(offer);
        offer_make(devices, &environment, offer);
    }
    if (offer->gpus.count < devices->gpus.count)
        fprintf(stderr, "mpituner: warning: only %zu of the %zu GPUs are visible here; see %s\n",
                offer->gpus.count, devices->gpus.count, offer_gpu_variable(offer));
    strlist_clear(&environment);
}

static int room_check(const struct bind_config *config, const struct node *node, struct error *err)
{
    const int cpus = hwloc_bitmap_weight(node->allowed), cores = node_count_allowed(node, LEVEL_CORE);

    if (config->ranks > MOST_LOCAL_RANKS)
        return fail_input(err, "a node may have at most %d ranks, not %d", MOST_LOCAL_RANKS, config->ranks);
    if (config->ranks > cpus || !cores)
        return fail_input(
            err,
            "%d ranks cannot have CPUs of their own: the node has %d cores with %d hardware threads; "
            "lower --ranks-per-node",
            config->ranks, cores, cpus);
    if (config->threads > 1 && config->threads > cores / config->ranks)
        return fail_input(err,
                          "%d ranks cannot have %d cores each: the node has %d; "
                          "lower --ranks-per-node or --threads-per-rank",
                          config->ranks, config->threads, cores);
    return 0;
}

static void mapping_print(const struct bind_config *config, const struct node *node,
                          const struct devices *devices)
{
    hwloc_bitmap_t *given = xcalloc((size_t)config->ranks, sizeof(hwloc_bitmap_t));
    struct offer offer = { 0 };
    struct mapping mapping = { 0 };

    for (int rank = 0; rank < config->ranks; rank++)
        given[rank] = node->allowed;
    offer_preview(config, devices, &offer);
    mapping_make(
        &(struct mapping_request){ node, &offer, config->ranks, threads_wanted(config), given, false },
        &mapping);
    writers[config->format](node, &offer, &mapping, stdout);
    mapping_clear(&mapping);
    offer_clear(&offer);
    free(given);
}

static int bind_run(const void *given, const struct strlist *operands, struct error *err)
{
    const struct bind_config *config = given;
    struct node node = { 0 };
    struct devices devices = { 0 };

    if (operands->count && config->format != MAPPING_TEXT)
        return fail_input(err, "--format prints the mapping, and runs no program; leave out one of the two");
    if (operands->count)
        return rank_wrapper_run(&(struct wrapper_request){ config->input, config->ranks,
                                                           threads_wanted(config), config->mps,
                                                           config->follows_order, operands },
                                err);
    if (config->mps || config->follows_order)
        return fail_input(err, "--%s needs a program to run; name it after --",
                          config->mps ? "mps" : "order");
    if (!config->ranks)
        return fail_input(err, "name a program after --, or give --ranks-per-node to print the mapping");
    const bool failed = devices_describe(config->input, &node, &devices, err) ||
                        (topology_is_local(config->input) && affinity_narrow(0, node.allowed, err)) ||
                        room_check(config, &node, err);
    if (!failed)
        mapping_print(config, &node, &devices);
    devices_clear(&devices);
    node_clear(&node);
    return failed ? -1 : EXIT_DONE;
}

const struct command bind_command = {
    { .name = "mpituner bind",
      .usage = "[OPTIONS] -- PROGRAM... | --ranks-per-node N [OPTIONS]",
      .summary = "Give each rank its own cores and the nearest GPU and NIC.",
      .example = "srun -N2 -n8 mpituner bind -- ./program",
      .options = options,
      .runs_program = true },
    sizeof(struct bind_config),
    0,
    SIZE_MAX,
    .run = bind_run,
};
