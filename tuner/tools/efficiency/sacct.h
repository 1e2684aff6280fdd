/* Asking Slurm what jobs have used. */
#ifndef TUNER_TOOLS_EFFICIENCY_SACCT_H
#define TUNER_TOOLS_EFFICIENCY_SACCT_H

#include "common/strlist.h"
#include "tuner/tools/efficiency/accounting.h"

/* Fills an empty `jobs` with those of `ids` that Slurm knows. The controller fills in where accounting lags
 * or, if `has_accounting` comes back false, does not exist. Free with accounting_clear() in any case. */
int sacct_query(const struct strlist *ids, struct accounting *jobs, bool *has_accounting, struct error *err);
/* Those of `ids` that no job answers to. */
struct strlist sacct_missing_ids(const struct strlist *ids, const struct accounting *jobs);

#endif
