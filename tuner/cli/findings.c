#include "tuner/cli/findings.h"

#include "tuner/cli/recommend.h"
#include "tuner/cli/scale.h"

int findings_print(const struct results *results, const struct plan *plan, enum output_format format,
                   struct error *err)
{
    return plan_is_study(plan)
               ? scale_print_sweep(results, plan, format, err)
               : recommend_print(results, &(struct recommend_config){ .format = (int)format }, err);
}
