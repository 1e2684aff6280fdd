#include "tuner/analysis/carry_over.h"
#include "tuner/model/tunables.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

/* Crossing from one node to several changes more than any doubling. */
#define NETWORK_DISTANCE 4.0

static double doublings(double a, double b)
{
    return fabs(log2(a / b));
}

double shape_distance(const struct shape *a, const struct shape *b)
{
    return doublings(a->nodes, b->nodes) + doublings(a->ranks_per_node, b->ranks_per_node) +
           doublings(a->threads_per_rank, b->threads_per_rank) +
           doublings(a->gpus_per_node + 1.0, b->gpus_per_node + 1.0) +
           ((a->nodes == 1) != (b->nodes == 1) ? NETWORK_DISTANCE : 0);
}

/* Given the choice, UCX itself moves from rc to dc as jobs grow. */
static bool needs_rc(const char *transports)
{
    return *transports != '^' && strstr(transports, "rc") && !strstr(transports, "dc");
}

static bool grows_with_ranks(const struct advice *advice, const char *name)
{
    const struct tunable *row = tunable_find(name);

    return row && row->cost == COST_PER_PEER &&
           candidate_find(&advice->target->candidates.items[advice->candidate], KNOB_VARIABLE, name);
}

static void recipe_narrow(struct advice *advice)
{
    struct recipe *part = xcalloc(1, sizeof *part);

    *part = *advice->recipe;
    part->variables.items = NULL;
    part->variables.count = 0;
    ARRAY_FOREACH (const struct recipe_variable, variable, advice->recipe->variables)
        if (!grows_with_ranks(advice, variable->name))
            *ARRAY_APPEND(part->variables) = *variable;
    advice->whole_recipe = advice->recipe;
    advice->recipe = part;
}

void carry_over(struct advice *advice, const struct shape *other)
{
    struct strlist *doubts = &advice->notes;
    const struct shape *measured = &advice->target->shape;

    recipe_narrow(advice);
    strlist_addf(doubts, "the launch line starts %s, not %s, and the result was confirmed only there",
                 shape_format(measured).text, shape_format(other).text);
    if (measured->nodes == 1 && other->nodes > 1)
        strlist_add(doubts, "one node says nothing about the network, or about the distribution over nodes");
    ARRAY_FOREACH (const struct advised_setting, advised, advice->verdict->settings) {
        const struct setting *setting = advised->setting;
        char *label = setting_label(setting);

        if (setting->knob == KNOB_ALGORITHM)
            strlist_add_once(doubts, "the algorithm rules suit the ranks that were measured; a tuning file "
                                     "is fenced to those, and changes nothing for others");
        else if (setting->knob < KNOB_VARIABLE)
            strlist_addf(doubts, "%s may not carry over: other ranks will be neighbours", label);
        else if (grows_with_ranks(advice, setting->name))
            strlist_addf(doubts,
                         "%s is left out, since the memory that it takes grows with the ranks; the gain was "
                         "measured with it",
                         label);
        else if (same_text(setting->name, "UCX_TLS") && setting->value && needs_rc(setting->value) &&
                 shape_ranks(other) > shape_ranks(measured))
            strlist_addf(
                doubts,
                "%s may fail: rc needs adapter memory for every pair of ranks, and large jobs need dc",
                label);
        else
            strlist_addf(doubts, "%s may gain less, or lose", label);
        free(label);
    }
}
