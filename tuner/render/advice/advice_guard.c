#include "tuner/render/advice/advice_guard.h"

#include "tuner/render/shell.h"

#include <stdlib.h>
#include <string.h>

/* What each family's program prints for --version, with blanks squeezed, before and after the number. */
static const struct teller {
    const char *family, *program, *before, *after;
} tellers[] = {
    { "MPICH ", "mpichversion", "MPICH Version: ", " " },
    { "MVAPICH ", "mpichversion", "MVAPICH Version: ", " " },
    { "Open MPI ", "ompi_info", "Open MPI v", " " },
    { "Intel MPI ", "mpiexec.hydra", "OS, Version ", " Build" },
};

static const struct teller *teller_of(const struct survey *survey)
{
    for (size_t i = 0; survey->library && i < COUNT_OF(tellers); i++)
        if (starts_with(survey->library, tellers[i].family))
            return &tellers[i];
    return NULL;
}

bool variable_is_advised(const struct advice *advice, const struct recipe_variable *variable)
{
    ARRAY_FOREACH (const struct survey, survey, advice->target->surveys) {
        const struct recipe_variable *usual = recipe_find(&survey->recipe, variable->name);

        if (usual && same_text(usual->value, variable->value))
            return false;
    }
    return true;
}

bool advice_needs_release(const struct advice *advice)
{
    return advice->confirmed && teller_of(target_survey(advice->target)) &&
           candidate_find(&advice->target->candidates.items[advice->candidate], KNOB_ALGORITHM, NULL);
}

void guard_add_file(struct guard *guard, const char *path)
{
    char *word = shell_quote(path);

    *ARRAY_APPEND(guard->conditions) = (struct condition){
        xformat("grep -qs . %s", word),
        xformat("the tuning file %s is missing or unreadable", path),
    };
    free(word);
}

/* PREFIX/bin/PROGRAM, for a library anywhere under PREFIX/lib or PREFIX/lib64. The caller frees it. */
static char *measured_program(const char *library_file, const char *program)
{
    const char *end = library_file;

    for (const char *at = library_file; (at = strchr(at, '/')); at++)
        if (starts_with(at, "/lib/") || starts_with(at, "/lib64/"))
            end = at;
    char *path = xformat("%.*s/bin/%s", (int)(end - library_file), library_file, program);
    char *word = shell_quote(path);
    free(path);
    return word;
}

void guard_add_release(struct guard *guard, const struct advice *advice, bool trusts_measured)
{
    if (!advice_needs_release(advice))
        return;
    const struct survey *survey = target_survey(advice->target);
    const struct teller *teller = teller_of(survey);
    char *answer = xformat("%s%s%s", teller->before, survey->library + strlen(teller->family), teller->after),
         *expected = shell_quote(answer);
    struct text test;
    FILE *out = text_open(&test);

    if (trusts_measured && survey->library_file) {
        char *measured = measured_program(survey->library_file, teller->program);

        fprintf(out, "\"$(command -v %s | grep -Ev '^(/usr)?/bin/' || printf %%s %s)\"", teller->program,
                measured);
        free(measured);
    } else
        fputs(teller->program, out);
    /* grep -q would leave early, which fails the pipeline under pipefail. */
    fprintf(out, " --version 2>/dev/null | tr -s '\\t\\n' '  ' | grep -F %s >/dev/null", expected);
    *ARRAY_APPEND(guard->conditions) = (struct condition){
        text_close(&test),
        xformat("the rules are for %s, and %s does not report that release", survey->library,
                teller->program),
    };
    free(expected);
    free(answer);
}

void guard_add_gpus(struct guard *guard, const struct advice *advice)
{
    if (advice->may_crash_gpu_jobs)
        *ARRAY_APPEND(guard->conditions) = (struct condition){
            xstrdup(GUARD_NO_GPU),
            xstrdup("there are GPUs here, and the advised UCX_TLS has no transport for their memory"),
        };
}

void guard_clear(struct guard *guard)
{
    ARRAY_FOREACH (struct condition, condition, guard->conditions) {
        free(condition->test);
        free(condition->reason);
    }
    free(guard->conditions.items);
    *guard = (struct guard){ 0 };
}
