/* SimGrid's smpirun. */
#include <stdlib.h>
#include <string.h>

#include "tuner/launcher/launcher.h"
#include "tuner/topology/layout.h"

static bool smpirun_recognise(const char *version_text)
{
    return strstr(version_text, "SimGrid version") != NULL;
}

static int smpirun_describe(const struct launch_request *request, struct recipe *recipe, struct error *err)
{
    const struct shape *shape = request->shape;
    struct strlist *line = &recipe->launch;
    struct text hosts;

    if (!request->platform)
        return fail(err, "smpirun needs a \"platform\" in the plan's entry");
    if (request->placement.binding != BIND_DEFAULT && request->placement.over_sockets == SPREAD_DEFAULT)
        return fail(err, "simulated ranks cannot be bound");
    FILE *out = text_open(&hosts);
    for (int rank = 0; rank < shape_ranks(shape); rank++)
        fprintf(out, "%s\n", request->hosts->items[placement_node(&request->placement, shape, rank)]);
    recipe_set_file(recipe, "MPITUNER_HOSTS", "hosts.txt", text_close(&hosts));
    free(hosts.data);
    /* A recipe names files through variables, so that the sweep can be moved. */
    char *smpirun = xstrdup(line->items[0]);
    strlist_clear(line);
    strlist_split(line, "sh -c", " ");
    strlist_add(line, "exec \"$0\" -hostfile \"$MPITUNER_HOSTS\" \"$@\"");
    strlist_take(line, smpirun);
    strlist_add(line, "-np");
    strlist_addf(line, "%d", shape_ranks(shape));
    strlist_add(line, "-platform");
    strlist_add(line, request->platform);
    /* Timing real computation would make runs differ. */
    strlist_split(
        line, "--cfg=smpi/simulate-computation:no --cfg=network/model:CM02 --log=root.thres:warning", " ");
    return 0;
}

const struct launcher smpirun_launcher = {
    .name = "smpirun", .recognise = smpirun_recognise, .describe = smpirun_describe, .takes_order = true
};
