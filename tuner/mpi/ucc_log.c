#include "tuner/mpi/ucc_log.h"

#include <fnmatch.h>
#include <string.h>

#include "tuner/os/environment.h"

void ucc_log_enable(struct strlist *environment)
{
    environment_set(environment, "UCC_LOG_LEVEL", "info");
    environment_set(environment, "UCC_LOG_FILE", NULL);
}

enum status ucc_log_judge(const char *log, const struct setting *setting, char **evidence)
{
    const bool is_selection = !fnmatch("UCC_@(TL|CL)_*_TUNE", setting->name, FNM_EXTMATCH);

    /* It prints its selection for each communicator that it serves. */
    if (!strstr(log, "ucc_coll_score_map.c")) {
        *evidence = xstrdup("the library does not use UCC");
        return STATUS_IGNORED;
    }
    if (is_selection && strstr(log, "failed to parse UCC_")) {
        *evidence = xstrdup("UCC cannot parse this value, and uses its default");
        return STATUS_IGNORED;
    }
    *evidence = xstrdup(is_selection ? "UCC built its selection with it"
                                     : "the library uses UCC, which does not report reading it");
    return is_selection ? STATUS_OK : STATUS_UNVERIFIED;
}
