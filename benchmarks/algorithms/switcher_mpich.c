/* MPICH reads its control variables at every call, so a write acts at once on the same communicator. */
#include "benchmarks/algorithms/switcher.h"

#include "benchmarks/algorithms/control.h"
#include "benchmarks/algorithms/mpich_names.h"
#include "common/memory.h"
#include "common/strlist.h"

#include <assert.h>
#include <ctype.h>
#include <stdlib.h>
#include <string.h>

#define PREFIX "MPIR_CVAR_"

enum { FALLBACK_ERROR = 0, FALLBACK_SILENT = 2 };
enum { DEVICE_COLLECTIVES_ALL = 0, DEVICE_COLLECTIVES_PERCOLL = 2 };

struct setting {
    char name[96];
    int value;
};

/* What force() has overwritten. Like the variables themselves, it belongs to the process. */
static struct setting overwritten[5];
static size_t overwritten_count;

static struct setting setting_of(const char *collective, const char *suffix, int value)
{
    struct setting setting = { .value = value };

    snprintf(setting.name, sizeof setting.name, PREFIX "%s%s", collective, suffix);
    for (char *letter = setting.name; *letter; letter++)
        *letter = (char)toupper((unsigned char)*letter);
    return setting;
}

static bool setting_apply(struct setting setting)
{
    struct setting before = setting;

    if (!control_read_int(setting.name, &before.value))
        return false;
    assert(overwritten_count < COUNT_OF(overwritten));
    overwritten[overwritten_count++] = before;
    return control_write_int(setting.name, setting.value);
}

static char *control_name_under(const char *variable, const char *own_alias)
{
    const char *const aliases[] = { "MPICH_", own_alias };

    for (size_t i = 0; i < COUNT_OF(aliases); i++)
        if (starts_with(variable, aliases[i]))
            return xformat(PREFIX "%s", variable + strlen(aliases[i]));
    return xstrdup(variable);
}

static char *mpich_control_name(const char *variable)
{
    return control_name_under(variable, "MPIR_PARAM_");
}

static char *mvapich_control_name(const char *variable)
{
    return control_name_under(variable, "MVP_");
}

/* The only source of numbers for force(). MPICH accepts any number, then aborts or skips the collective. */
static struct algorithms mpich_list(const char *collective)
{
    char *description = control_description(setting_of(collective, "_INTRA_ALGORITHM", 0).name);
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

static bool variation_apply(const struct mpich_variation *variation)
{
    struct setting setting = { .value = variation->value };

    snprintf(setting.name, sizeof setting.name, "%s", variation->variable);
    return setting_apply(setting);
}

static bool mpich_force(const struct algorithm *algorithm, struct cell *cell)
{
    const struct setting per_collective = setting_of("", "DEVICE_COLLECTIVES", DEVICE_COLLECTIVES_PERCOLL);
    const char *collective = cell->bench->name;
    const struct mpich_variation *variation = mpich_variation_find(collective, algorithm->name);
    int devices;

    /* The device layer takes a collective first, unless it is told to leave that one alone. */
    return control_read_int(per_collective.name, &devices) &&
           (devices != DEVICE_COLLECTIVES_ALL || setting_apply(per_collective)) &&
           setting_apply(setting_of(collective, "_DEVICE_COLLECTIVE", 0)) &&
           setting_apply(setting_of("", "COLLECTIVE_FALLBACK", FALLBACK_SILENT)) &&
           (!variation || variation_apply(variation)) &&
           setting_apply(setting_of(collective, "_INTRA_ALGORITHM", algorithm->number));
}

static void mpich_probe(const struct algorithm *algorithm, const struct cell *cell, struct outcome *outcome)
{
    /* The calls inside smp always fall back. Made an error, that fails on MPICH 4 and hangs on MPICH 5. */
    if (!same_text(algorithm->name, "smp"))
        control_write_int(PREFIX "COLLECTIVE_FALLBACK", FALLBACK_ERROR);
    const int code = cell->bench->run(cell);
    control_write_int(PREFIX "COLLECTIVE_FALLBACK", FALLBACK_SILENT);

    /* It was the fallback only if the same call works once that is allowed. */
    if (team_any(cell->team, code != MPI_SUCCESS)) {
        outcome_note_call(outcome, cell->bench->run(cell));
        outcome_set(outcome, STATUS_IGNORED,
                    "%s does not apply to this call, so MPICH runs another algorithm", algorithm->name);
    }
}

static void mpich_restore(struct cell *cell)
{
    (void)cell;
    while (overwritten_count) {
        const struct setting *setting = &overwritten[--overwritten_count];

        control_write_int(setting->name, setting->value);
    }
}

const struct switcher switcher_mpich = {
    .version_prefix = "MPICH Version:",
    .control_name = mpich_control_name,
    .list = mpich_list,
    .obstacle = mpich_obstacle,
    .force = mpich_force,
    .probe = mpich_probe,
    .restore = mpich_restore,
};

const struct switcher switcher_mvapich = {
    .version_prefix = "MVAPICH Version:",
    .control_name = mvapich_control_name,
    .list = mpich_list,
    .obstacle = mpich_obstacle,
    .force = mpich_force,
    .probe = mpich_probe,
    .restore = mpich_restore,
};
