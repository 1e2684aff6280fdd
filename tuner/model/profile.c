#include "tuner/model/profile.h"

#include "tuner/model/public.h"

#include <math.h>
#include <stdlib.h>

const char *const call_kind_names[] = { "send",  "receive", "wait", "collective", "nonblocking-collective",
                                        "other", NULL };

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
