#include "tuner/search/space.h"

#include <stdlib.h>

bool space_is_empty(const struct space *space)
{
    return !space->settings.count && !space->algorithms.count;
}

void space_clear(struct space *space)
{
    ARRAY_FOREACH (struct setting, setting, space->settings)
        setting_clear(setting);
    ARRAY_FOREACH (struct algorithm_choice, choice, space->algorithms) {
        free(choice->collective);
        free(choice->name);
    }
    ARRAY_FOREACH (struct exclusion, exclusion, space->exclusions)
        exclusion_clear(exclusion);
    free(space->settings.items);
    free(space->algorithms.items);
    free(space->exclusions.items);
    *space = (struct space){ 0 };
}
