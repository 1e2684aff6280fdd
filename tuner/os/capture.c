/* The output of a command that must succeed. Apart from process.c, so that the fuzzers can answer for it. */
#include "tuner/os/process.h"

#include <stdlib.h>

enum { ANSWER_TIMEOUT_S = 60 };

int process_capture(const struct strlist *argv, const struct strlist *environment, double timeout_s,
                    char **output, size_t *length, struct error *err)
{
    const struct process process = { .argv = argv, .environment = environment, .timeout_s = timeout_s };
    struct process_result result = { 0 };
    char *text;
    const int rc =
        process_collect(&process, &result, &text, length, err) ? -1 : process_check(&result, text, err);

    if (rc || !output)
        free(text);
    else
        *output = text;
    return rc;
}

char *program_ask(const char *program, const char *argument, const struct strlist *environment,
                  struct error *err)
{
    const struct strlist argv = { (char *[]){ (char *)program, (char *)argument, NULL }, 2 };
    char *answer = NULL;

    process_capture(&argv, environment, ANSWER_TIMEOUT_S, &answer, NULL, err);
    return answer;
}
