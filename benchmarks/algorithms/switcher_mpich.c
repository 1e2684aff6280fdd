/* MPICH reads its control variables at every call, so a write acts at once on the same communicator. */
#include "benchmarks/algorithms/switcher.h"

#include "benchmarks/algorithms/mpich_names.h"
#include "common/units.h"

#include <ctype.h>
#include <stdlib.h>

#define PREFIX "MPIR_CVAR_"

enum { FALLBACK_ERROR = 0, FALLBACK_SILENT = 2 };
enum { DEVICE_COLLECTIVES_PERCOLL = 2 };

static struct short_text control_of(const char *collective, const char *suffix)
{
    struct short_text name;

    snprintf(name.text, sizeof name.text, PREFIX "%s%s", collective, suffix);
    for (char *letter = name.text; *letter; letter++)
        *letter = (char)toupper((unsigned char)*letter);
    return name;
}

/* The only source of numbers for force(). MPICH accepts any number, then aborts or skips the collective. */
static struct algorithms mpich_list(const char *collective)
{
    char *description = control_description(control_of(collective, "_INTRA_ALGORITHM").text);
    struct algorithms algorithms = mpich_names_parse(description ? description : "");
    int ranks;

    MPI_Comm_size(MPI_COMM_WORLD, &ranks);
    mpich_variations_add(collective, ranks, control_exists, &algorithms);
    free(description);
    return algorithms;
}

/* No probe can judge smp, so its conditions are worked out here. */
static const char *smp_obstacle(const struct cell *cell, const struct world *world)
{
    if (world->nodes == cell->ranks)
        return "smp needs a node with several ranks";
    /* With one level, MPICH's automatic choices do all the work, and smp would get the credit. */
    if (world->nodes == 1)
        return "smp needs several nodes";
    if (same_text(cell->bench->name, "scan") && !world->is_node_consecutive)
        return "smp needs consecutive ranks on each node";
    return NULL;
}

static const char *mpich_obstacle(const struct algorithm *algorithm, const struct cell *cell,
                                  const struct world *world)
{
    if (same_text(algorithm->name, "smp"))
        return smp_obstacle(cell, world);
    /* MPICH checks neither condition, and crashes. */
    if (same_text(algorithm->name, "noncommutative") && same_text(cell->bench->name, "reduce_scatter")) {
        if (cell->ranks & (cell->ranks - 1))
            return "noncommutative needs a power-of-two number of ranks";
        if (cell->counts[0] != cell->counts[cell->ranks - 1])
            return "noncommutative needs equal blocks";
    }
    return NULL;
}

static bool mpich_force(const struct algorithm *algorithm, struct cell *cell)
{
    static const char devices[] = PREFIX "DEVICE_COLLECTIVES";
    const char *collective = cell->bench->name;
    const struct mpich_variation *variation = mpich_variation_find(collective, algorithm->name);

    /* The device layer takes a collective first, unless it is told to leave that one alone. 0 is "all". */
    return control_exists(devices) &&
           (!control_is(devices, "0") || control_override(devices, DEVICE_COLLECTIVES_PERCOLL)) &&
           control_override(control_of(collective, "_DEVICE_COLLECTIVE").text, 0) &&
           control_override(PREFIX "COLLECTIVE_FALLBACK", FALLBACK_SILENT) &&
           (!variation || control_override(variation->variable, variation->value)) &&
           control_override(control_of(collective, "_INTRA_ALGORITHM").text, algorithm->number);
}

static void mpich_probe(const struct algorithm *algorithm, const struct cell *cell, struct outcome *outcome)
{
    /* The calls inside smp always fall back. Made an error, that fails on MPICH 4 and hangs on MPICH 5. */
    if (!same_text(algorithm->name, "smp"))
        control_write(PREFIX "COLLECTIVE_FALLBACK", FALLBACK_ERROR);
    const int code = cell->bench->run(cell);
    control_write(PREFIX "COLLECTIVE_FALLBACK", FALLBACK_SILENT);

    /* It was the fallback only if the same call works once that is allowed. */
    if (team_any(cell->team, code != MPI_SUCCESS)) {
        outcome_note_call(outcome, cell->bench->run(cell));
        outcome_set(outcome, STATUS_IGNORED,
                    "%s does not apply to this call, so MPICH runs another algorithm", algorithm->name);
    }
}

#define MPICH_SWITCHER(version, own_prefix)                                                                  \
    {                                                                                                        \
        .version_prefix = version, .control_prefix = PREFIX, .variable_prefixes = { "MPICH_", own_prefix },  \
        .list = mpich_list, .obstacle = mpich_obstacle, .force = mpich_force, .probe = mpich_probe           \
    }

const struct switcher switcher_mpich = MPICH_SWITCHER("MPICH Version:", "MPIR_PARAM_");
const struct switcher switcher_mvapich = MPICH_SWITCHER("MVAPICH Version:", "MVP_");
