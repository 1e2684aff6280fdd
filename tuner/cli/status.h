#ifndef TUNER_CLI_STATUS_H
#define TUNER_CLI_STATUS_H

#include <stdio.h>

#include "tuner/cli/command.h"
#include "tuner/sweep/campaign.h"

/* "2 nodes: running; 0 of 2 searches finished, 12 launches ...". The caller frees it. */
char *status_line(const struct campaign_part *part, const struct plan *plan);
/* `directory` is as the user typed it. */
void status_print_jobs(const struct campaign *campaign, const struct plan *plan, const char *directory,
                       FILE *out);
/* What to do next, most often a command. The caller frees it. */
char *status_next_step(const struct campaign *campaign, const struct plan *plan, const char *directory);

#endif
