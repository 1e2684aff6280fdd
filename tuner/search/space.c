#include "tuner/search/space.h"

#include <stdlib.h>
#include <strings.h>

size_t space_launch_settings(const struct space *space)
{
    return space->settings.count + space->thresholds.count;
}

bool space_is_empty(const struct space *space)
{
    return !space_launch_settings(space) && !space->algorithms.count && !space->on_application.count;
}

const struct setting core_binding = { KNOB_BIND, "bind", "core", { 0 } };

bool setting_needs_bound_ranks(const struct setting *setting)
{
    return setting_places_threads(setting) && setting->value && strcasecmp(setting->value, "false") != 0;
}

void space_clear(struct space *space)
{
    ARRAY_FOREACH (struct setting, setting, space->settings)
        setting_clear(setting);
    ARRAY_FOREACH (struct setting, setting, space->on_application)
        setting_clear(setting);
    ARRAY_FOREACH (struct setting, setting, space->dormant)
        setting_clear(setting);
    ARRAY_FOREACH (struct offered_row, row, space->left_out)
        free(row->obstacle);
    ARRAY_FOREACH (struct algorithm_choice, choice, space->algorithms) {
        free(choice->collective);
        free(choice->name);
    }
    ARRAY_FOREACH (struct exclusion, exclusion, space->exclusions)
        exclusion_clear(exclusion);
    free(space->settings.items);
    free(space->on_application.items);
    free(space->dormant.items);
    free(space->thresholds.items);
    free(space->left_out.items);
    free(space->algorithms.items);
    free(space->exclusions.items);
    *space = (struct space){ 0 };
}
