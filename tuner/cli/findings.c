#include "tuner/cli/findings.h"

#include "tuner/cli/recommend.h"

int findings_print(const struct results *results, const struct plan *plan, enum output_format format,
                   bool is_finished, struct error *err)
{
    if (!plan_is_study(plan))
        return recommend_print(
            results, &(struct recommend_config){ .format = (int)format, .omits_next = !is_finished }, err);
    /* One job under two libraries is old against new, and no scaling. */
    if (format == OUTPUT_TEXT && plan->libraries.count == 2 && results->targets.count == 2) {
        pair_findings_print(results->directory);
        return 0;
    }
    return study_findings_print ? study_findings_print(results, plan, format, err) : 0;
}
