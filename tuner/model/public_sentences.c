/* Stored sentences, without the output, values and paths that they quote. */
#include "tuner/model/public.h"

#include <regex.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>

#define LEFT_OUT "not published"

enum phrase { PHRASE_PLACE, PHRASE_CAUSE, PHRASE_EXIT, PHRASE_COUNT };

/* Of a fault's detail, only these are published. */
static const char *const phrases[PHRASE_COUNT] = {
    [PHRASE_PLACE] = "^(on the application: |with (CUDA|ROCm) buffers, |"
                     "in [a-z0-9_+-]+ at [0-9.]+ (B|[KMG]iB): |the check failed: )+",
    [PHRASE_CAUSE] = "^(stopped after [0-9.]+ (s|min|h)( [0-9]+ (s|min))?"
                     "|it exited without results|a wrong result"
                     "|the call failed on rank [0-9]+"
                     "|rank [0-9]+ (received (wrong data|a wrong sum|a wrong result)"
                     "|had its send buffer changed) at byte [0-9]+"
                     "|rank [0-9]+ left the barrier before rank [0-9]+ entered it"
                     "|no line of its output matches the metric)",
    [PHRASE_EXIT] = "^exit status [0-9]{1,3}$",
};

/* In other sentences, a quotation follows each of these. */
static const char *const quoting_words[] = {
    "this advice uses mpiexec",
    "failed beside others",
    " has no effect",
    "loaded another MPI library",
    "drops this rules file",
    "cannot read",
    "cannot write",
    "it did not build",
    "it cannot be run",
    "on its first run",
    "buffers, the default fails",
    "could not be validated",
};

/* 0 unless the text starts with it. */
static int phrase_length(enum phrase phrase, const char *text)
{
    static regex_t patterns[PHRASE_COUNT];
    static bool is_compiled[PHRASE_COUNT];
    regmatch_t match;

    if (!is_compiled[phrase])
        is_compiled[phrase] = !regcomp(&patterns[phrase], phrases[phrase], REG_EXTENDED);
    return is_compiled[phrase] && !regexec(&patterns[phrase], text, 1, &match, 0) ? (int)match.rm_eo : 0;
}

/* What process_explain() says of an exit or a signal, alone or in brackets after a line of output. */
static char *ending_find(const char *text)
{
    const char *bracket = strrchr(text, '(');
    char *ending =
        bracket && text[strlen(text) - 1] == ')' ? xstrndup(bracket + 1, strlen(bracket) - 2) : xstrdup(text);
    bool is_known = phrase_length(PHRASE_EXIT, ending);

    for (int number = 1; number < NSIG && !is_known; number++)
        is_known = same_text(ending, strsignal(number));
    if (is_known)
        return ending;
    free(ending);
    return NULL;
}

char *public_fault(const char *detail)
{
    const int place = phrase_length(PHRASE_PLACE, detail),
              length = phrase_length(PHRASE_CAUSE, detail + place);
    const char *rest = detail + place;
    char *cause = length                                    ? xstrndup(rest, (size_t)length)
                  : starts_with(rest, "the metric matched") ? xstrdup("the metric matched no usable number")
                                                            : ending_find(rest);
    char *text = !cause ? xformat("%.*sits message is " LEFT_OUT, place, detail)
                        : xformat("%.*s%s%s", place, detail, cause,
                                  same_text(cause, rest) ? "" : " (message " LEFT_OUT ")");

    free(cause);
    return text;
}

char *public_sentence(const char *sentence)
{
    size_t length = strlen(sentence);

    for (size_t i = 0; i < COUNT_OF(quoting_words); i++) {
        const char *found = strstr(sentence, quoting_words[i]);

        if (found && (size_t)(found - sentence) + strlen(quoting_words[i]) < length)
            length = (size_t)(found - sentence) + strlen(quoting_words[i]);
    }
    if (sentence[length])
        return xformat("%.*s (details " LEFT_OUT ")", (int)length, sentence);
    /* A program's output always comes with how it ended, whatever sentence quotes it. */
    char *ending = strchr(sentence, '(') ? ending_find(sentence) : NULL;
    const bool quotes_output = ending || strstr(sentence, "; it printed: ");

    free(ending);
    return quotes_output ? public_fault(sentence) : xstrdup(sentence);
}
