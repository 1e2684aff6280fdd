#include "tuner/os/setup.h"

#include "common/memory.h"
#include "tuner/os/environment.h"
#include "tuner/os/process.h"

#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

/* $1 is the code. The file $2 gets the environment, or else the number of the line that failed; the script
 * is one line, so that bash counts the code's lines. A login shell would define `module` too, but it resets
 * PATH. Unlike set -e, the trap spares functions and sourced files: vendors' scripts let commands fail. */
static const char script[] =
    "readonly mpituner_code=$1 mpituner_report=$2; "
    "set --; "
    "for mpituner_file in \"${MODULESHOME:+$MODULESHOME/init/bash}\" "
    "    /etc/profile.d/{modules,lmod,z00_lmod}.sh /usr/share/{lmod/lmod,modules,Modules}/init/bash; do "
    "    declare -F module || . \"$mpituner_file\"; "
    "done >/dev/null 2>&1; "
    "mpituner_stop() { "
    "    ((${#FUNCNAME[@]} == 1)) || return 0; "
    "    [[ $3 == *mpituner_code* ]] || printf %s \"$2\" >|\"$mpituner_report\"; "
    "    exit \"$1\"; "
    "}; "
    "trap 'mpituner_stop $? $LINENO \"$BASH_COMMAND\"' ERR; "
    "eval \"$mpituner_code\"; "
    "/usr/bin/env -0 >|\"$mpituner_report\"";

static void environment_replace(struct strlist *environment, const char *entries, size_t length)
{
    static const char *const shell_variables[] = { "SHLVL", "_", "PWD", "OLDPWD" };
    struct strlist left = { 0 };

    for (const char *entry = entries; entry < entries + length; entry += strlen(entry) + 1)
        strlist_add(&left, entry);
    for (size_t i = 0; i < COUNT_OF(shell_variables); i++)
        environment_set(&left, shell_variables[i], environment_get(environment, shell_variables[i]));
    strlist_clear(environment);
    *environment = left;
}

int setup_run(const char *code, double timeout_s, struct strlist *environment, struct error *err)
{
    static const char *const bash[] = { "bash", "--norc", "-c", script, "setup" };
    const int report_fd = memfd_create("setup", MFD_CLOEXEC);
    struct strlist argv = { 0 };
    size_t length;

    if (report_fd < 0)
        return fail_errno(err, "cannot run the setup");
    for (size_t i = 0; i < COUNT_OF(bash); i++)
        strlist_add(&argv, bash[i]);
    strlist_add(&argv, code);
    strlist_addf(&argv, "/proc/%d/fd/%d", (int)getpid(), report_fd);
    int rc = process_capture(&argv, environment, timeout_s, NULL, NULL, err);
    char *report = process_output(report_fd, &length);

    /* Only an environment holds a NUL. */
    if (rc && length && length == strlen(report))
        fail_within(err, "line %s of the setup failed", report);
    else if (rc)
        fail_within(err, "the setup failed");
    else if (!length)
        rc = fail_input(err, "the setup ended its shell, so its variables are lost; remove its exit or exec");
    else
        environment_replace(environment, report, length);
    free(report);
    close(report_fd);
    strlist_clear(&argv);
    return rc;
}
