/* What UCC's own log says of its variables. */
#ifndef TUNER_MPI_UCC_LOG_H
#define TUNER_MPI_UCC_LOG_H

#include "common/status.h"
#include "tuner/model/candidate.h"

void ucc_log_enable(struct strlist *environment);
/* Sets `evidence`, for the caller to free. */
enum status ucc_log_judge(const char *log, const struct setting *setting, char **evidence);

#endif
