/* What differs between launchers. Each is one file and one row in launcher.c. */
#ifndef TUNER_LAUNCHER_LAUNCHER_H
#define TUNER_LAUNCHER_LAUNCHER_H

#include "tuner/model/placement.h"
#include "tuner/model/recipe.h"
#include "tuner/model/shape.h"
#include "tuner/topology/node.h"
#include "tuner/topology/rank_order.h"

/* In a launch line, `mpituner order` replaces these: by a file with each rank's host on a line, and by each
 * rank's node number, with commas between. */
#define ORDER_HOSTS "{hosts}"
#define ORDER_NODES "{node-numbers}"

/* Everything is borrowed. */
struct launch_request {
    const char *version_text; /* the launcher's answer to --version */
    const struct shape *shape;
    struct placement placement;
    const struct node *node; /* a typical one */

    const char *platform; /* of a simulated cluster */
    const struct strlist *hosts;
    const char *plugin;       /* for srun's --mpi */
    const char *bootstrap;    /* how Intel's mpiexec reaches the job's nodes, or NULL */
    bool has_slot_per_thread; /* in the list of hosts that it gets from the scheduler */
};

struct launcher {
    const char *name;
    const char *programs[5]; /* patterns for what it is called in a user's launch line; they end in NULL */
    bool (*recognise)(const char *version_text);
    /* Adds its arguments, and any variables, to a recipe whose launch line holds just the program.
     * Fails with the reason if it has no options for the placement. */
    int (*describe)(const struct launch_request *request, struct recipe *recipe, struct error *err);
    bool takes_order; /* describe() knows SPREAD_PROFILE */

    /* The variables that tell a rank its number and the count of ranks, on its node and in the job. They are
     * NULL if it sets none of its own. */
    const char *local_rank_variable, *local_size_variable;
    const char *rank_variables[2], *size_variable;
    bool is_imitated; /* srun may set its variables too, except local_size_variable */

    /* The options that `mpituner check` suggests, or NULL. A number takes the place of '#'. */
    const char *bind_one_core, *bind_cores, *ranks_per_node;

    /* How the libraries that come with this launcher start under srun instead. Each may be NULL. */
    const char *srun_plugin;
    const char *pmi_library_variable; /* must name Slurm's libpmi2 */
};

extern const struct launcher flux_launcher, hydra_launcher, intel_hydra_launcher, openmpi_launcher,
    pals_launcher, smpirun_launcher, srun_launcher;
/* Ends in NULL. srun comes last: an mpiexec starts its daemons with srun, and its ranks inherit the variables
 * that those were given. */
extern const struct launcher *const launchers[];

/* Never NULL: an unknown launcher gets the MPI standard's -n and no placement. */
const struct launcher *launcher_find(const char *version_text);
/* The first that may have this program's name, or NULL. Only the version tells one mpiexec from another. */
const struct launcher *launcher_named(const char *program);
/* The one that started a process with this environment, or NULL. */
const struct launcher *launcher_of_rank(const struct strlist *environment);

/* Options for a user to add. `launcher` may be NULL. The caller frees the result. */
char *launcher_binding_options(const struct launcher *launcher, int cores_per_rank);
char *launcher_ranks_per_node_option(const struct launcher *launcher, int ranks);

/* As launcher->describe(), and also for BIND_NEAREST and a rank order, whose wrappers are the same under
 * every launcher. */
int launcher_describe(const struct launcher *launcher, const struct launch_request *request,
                      struct recipe *recipe, struct error *err);

/* Puts `mpituner order` before the launcher, which then finds ORDER_HOSTS or ORDER_NODES filled in. Those
 * list only the `first` ranks, unless that is 0. */
void launch_follow_order(size_t first, struct recipe *recipe);
/* Whether the binding goes by lists of CPUs, which pinning_make() gives. */
bool launch_request_lists_cpus(const struct launch_request *request);
/* For a launcher that takes no such lists: adds a wrapper that binds each rank, whose place on its node is in
 * `local_rank_variable`. The launcher must leave the ranks unbound. */
int launch_request_wrap(const struct launch_request *request, const char *local_rank_variable,
                        struct recipe *recipe, struct error *err);

#endif
