#include "benchmarks/algorithms/switcher.h"

#include "common/strlist.h"

static const struct switcher *const switchers[] = { &switcher_mpich, &switcher_mvapich, &switcher_openmpi,
                                                    NULL };

const struct switcher *switcher_find(const struct world *world)
{
    for (size_t i = 0; switchers[i]; i++)
        if (starts_with(world->library, switchers[i]->version_prefix))
            return switchers[i];
    return NULL;
}

void switcher_prepare(void)
{
    struct world world = { 0 };
    int length;

    MPI_Get_library_version(world.library, &length);
    const struct switcher *switcher = switcher_find(&world);
    if (switcher && switcher->prepare)
        switcher->prepare();
}

struct algorithms switcher_list(const struct switcher *switcher, const struct bench *bench)
{
    if (!switcher || bench->kind != BENCH_COLLECTIVE)
        return (struct algorithms){ 0 };
    return switcher->list(bench->name);
}
