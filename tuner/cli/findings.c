#include "tuner/cli/findings.h"

#include "tuner/cli/recommend.h"

int findings_print(const struct results *results, const struct plan *plan, enum output_format format,
                   struct error *err)
{
    if (!plan_is_study(plan))
        return recommend_print(results, &(struct recommend_config){ .format = (int)format }, err);
    return study_findings_print ? study_findings_print(results, plan, format, err) : 0;
}
