#include "tuner/render/advice/placement_words.h"

#include "tuner/model/placement.h"

#define NEIGHBOURS "exchange mostly with the next rank, as in a halo exchange or a ring"
#define STRAY_THREADS "start more threads than they ask cores for"
#define OWN_CACHE "depend on staying near their cache and memory"

struct patterns {
    const char *does, *suits, *slows;
};

static struct patterns distribution_patterns(struct placement placement, const struct shape *shape)
{
    if (placement.over_nodes == SPREAD_PROFILE)
        return (struct patterns){ "follows the traffic of one profiled run", "exchange as that run did",
                                  "have other partners" };
    if (placement.over_nodes == SPREAD_CYCLIC && shape->nodes > 1)
        return (struct patterns){ "puts consecutive ranks on different nodes",
                                  "exchange mostly between ranks a multiple of the node count apart",
                                  NEIGHBOURS };
    if (placement.over_sockets == SPREAD_CYCLIC)
        return (struct patterns){
            "puts consecutive ranks on different sockets",
            "need the memory bandwidth of all sockets, or exchange between distant ranks", NEIGHBOURS
        };
    return (struct patterns){ "keeps consecutive ranks together", NEIGHBOURS,
                              "exchange mostly between distant ranks, or leave a socket's memory unused" };
}

static struct patterns binding_patterns(enum binding binding)
{
    switch (binding) {
    case BIND_NONE:
        return (struct patterns){ "lets ranks move between CPUs", STRAY_THREADS, OWN_CACHE };
    case BIND_NUMA:
    case BIND_SOCKET:
        return (struct patterns){ "lets ranks move within a part of the node", STRAY_THREADS,
                                  "depend on the cache of one core" };
    case BIND_NEAREST:
        return (struct patterns){ "gives each rank its own cores, and the nearest GPU and adapter",
                                  "move much data through those", "choose devices by themselves" };
    default:
        return (struct patterns){ "keeps each rank on its own CPUs", OWN_CACHE, STRAY_THREADS };
    }
}

char *placement_patterns_describe(const struct setting *setting, const struct shape *shape)
{
    if (!setting_places_ranks(setting))
        return NULL;
    const struct placement placement = placement_of(&(struct candidate){ (struct setting *)setting, 1 });
    const struct patterns patterns = setting->knob == KNOB_DISTRIBUTION
                                         ? distribution_patterns(placement, shape)
                                         : binding_patterns(placement.binding);

    return xformat("%s. That suits programs that %s, and can slow those that %s", patterns.does,
                   patterns.suits, patterns.slows);
}
