#include "config.h"
#include "tuner/cli/command.h"
#include "tuner/os/process.h"
#include "tuner/tools/topo/topology.h"

#include <stdlib.h>

enum { UCX_INFO_TIMEOUT_S = 60 };

struct topo_config {
    const char *input;
    enum output_format format;
};

static const struct option_spec options[] = {
    OPTION_VALUE(struct topo_config, input, "input", "XML", option_text,
                 "describe the node in this file, as `lstopo FILE.xml` writes it"),
    OPTION_FORMAT(struct topo_config),
    { 0 },
};

static int transports_list(struct transports *transports, struct error *err)
{
    char *program = program_find("ucx_info", NULL), *text = NULL;
    struct strlist argv = { 0 };

    if (!program && !(*MPITUNER_UCX_INFO && (program = program_find(MPITUNER_UCX_INFO, NULL))))
        return fail(err, "ucx_info is not on PATH");
    strlist_take(&argv, program);
    strlist_add(&argv, "-d");
    const int rc = process_capture(&argv, NULL, UCX_INFO_TIMEOUT_S, &text, NULL, err);
    if (!rc)
        transports_parse(text, transports);
    free(text);
    strlist_clear(&argv);
    return rc;
}

static int topo_run(const void *given, const struct strlist *operands, struct error *err)
{
    const struct topo_config *config = given;
    const bool is_local = topology_is_local(config->input);
    struct node node = { 0 };
    struct devices devices = { 0 };
    struct transports transports = { 0 };
    struct error unlisted;

    (void)operands;
    const bool failed = devices_describe(config->input, &node, &devices, err) ||
                        (is_local && affinity_narrow(0, node.allowed, err));
    if (!failed) {
        const char *why = !is_local                                 ? "a topology does not record them"
                          : transports_list(&transports, &unlisted) ? unlisted.text
                                                                    : NULL;

        (config->format == OUTPUT_JSON ? topology_write_json : topology_write_text)(
            &(struct topology_view){ &node, &devices, &transports, why }, stdout);
    }
    transports_clear(&transports);
    devices_clear(&devices);
    node_clear(&node);
    return failed ? -1 : EXIT_DONE;
}

const struct command topo_command = {
    { .name = "mpituner topo",
      .usage = "[OPTIONS]",
      .summary = "Show a node's NUMA domains, cores, GPUs, NICs and UCX transports.",
      .example = "srun -N1 --exclusive mpituner topo",
      .options = options },
    sizeof(struct topo_config),
    0,
    0,
    .run = topo_run,
};
