#include "tuner/model/paths.h"

char *sweep_plan_path(const char *directory)
{
    return xformat("%s/plan.json", directory);
}

char *sweep_tuning_directory(const struct results *results)
{
    return xformat("%s/tuning", results->directory);
}

char *sweep_jobs_directory(const char *directory)
{
    return xformat("%s/jobs", directory);
}
