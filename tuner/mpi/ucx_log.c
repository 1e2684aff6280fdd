#include "tuner/mpi/ucx_log.h"

#include "tuner/os/environment.h"

#include <stdlib.h>
#include <string.h>

bool is_ucx_variable(const struct setting *setting)
{
    return setting->knob == KNOB_VARIABLE && starts_with(setting->name, "UCX_");
}

void ucx_names_parse(const char *listing, struct strlist *names)
{
    for (const char *line = listing; *line; line = strchrnul(line, '\n'), line += *line != '\0')
        if (starts_with(line, "UCX_"))
            strlist_take(names, xstrndup(line, strcspn(line, "=\n")));
}

void ucx_log_enable(struct strlist *environment)
{
    environment_set(environment, "UCX_LOG_LEVEL", "info");
    environment_set(environment, "UCX_LOG_FILE", NULL);
    environment_set(environment, "UCX_WARN_UNUSED_ENV_VARS", "y");
    environment_set(environment, "UCX_WARN_INVALID_CONFIG", "y");
}

bool ucx_log_lacks_locked_memory(const char *log)
{
    return log && strstr(log, "Please set max locked memory");
}

static bool has_word(const char *text, const char *word)
{
    struct strlist words = { 0 };

    strlist_split(&words, text, " ,;=");
    const bool found = strlist_contains(&words, word);
    strlist_clear(&words);
    return found;
}

/* From "[time] [host:pid :0] file:line UCX  WARN  transports 'a','b' are not available, please use ...". */
static char *absence_explain(const char *line)
{
    const char *first = strchr(line, '\''), *end = strstr(line, " not available"),
               *host = strstr(line, "] [");
    struct text text;
    FILE *out = text_open(&text);

    for (const char *c = first; c && c < end; c++)
        if (*c != '\'')
            fputc(*c, out);
    fputs(" not available", out);
    if (host)
        fprintf(out, " on %.*s", (int)strcspn(host + 3, ":]"), host + 3);
    return text_close(&text);
}

/* From "tag(sysv/memory cma/memory)": the transports that carry MPI's messages between two ranks. */
static void lanes_collect(const char *line, struct strlist *transports)
{
    const char *lanes = strstr(line, " tag(");
    struct strlist words = { 0 };

    if (!lanes || strstr(line, "tag(self/") || strstr(line, " self cfg#"))
        return;
    lanes += strlen(" tag(");
    char *inside = xstrndup(lanes, strcspn(lanes, ")"));
    strlist_split(&words, inside, " ");
    for (size_t i = 0; i < words.count; i++) {
        char *device = strstr(words.items[i], "/memory");

        if (device)
            *device = '\0';
        strlist_add_once(transports, words.items[i]);
    }
    strlist_clear(&words);
    free(inside);
}

/* How UCX's warning starts when it lacks something that this variable lists. NULL for other variables. */
static const char *absence_warning(const char *variable)
{
    static const char *const warnings[][2] = {
        { "UCX_TLS", "WARN  transport" },
        { "UCX_NET_DEVICES", "WARN  network device" },
        { "UCX_SHM_DEVICES", "WARN  intra-node device" },
        { "UCX_ACC_DEVICES", "WARN  accelerator device" },
        { "UCX_SELF_DEVICES", "WARN  loopback device" },
    };

    for (size_t i = 0; i < COUNT_OF(warnings); i++)
        if (!strcmp(variable, warnings[i][0]))
            return warnings[i][1];
    return NULL;
}

enum status ucx_log_judge(const char *log, const struct setting *setting, char **evidence)
{
    const char *warning = absence_warning(setting->name);
    struct strlist lines = { 0 }, transports = { 0 };
    bool was_read = false;

    *evidence = NULL;
    strlist_split(&lines, log, "\r\n");
    for (size_t i = 0; i < lines.count && !*evidence; i++) {
        const char *line = lines.items[i], *unused = strstr(line, "unused env"),
                   *read = strstr(line, "UCX_* env var");
        char *unused_names = xstrdup(unused);

        /* Drop the names that UCX suggests instead: "UCX_TSL (maybe: UCX_TLS?)". */
        for (char *hint = unused_names; hint && (hint = strchr(hint, '('));)
            memset(hint, ' ', strcspn(hint, ")"));
        if (unused_names && has_word(unused_names, setting->name))
            *evidence = xstrdup("UCX does not use a variable of this name");
        else if (warning && strstr(line, warning) && strstr(line, " not available"))
            *evidence = absence_explain(line);
        was_read |= read && has_word(read, setting->name);
        lanes_collect(line, &transports);
        free(unused_names);
    }
    /* UCX lists what it read only since 1.11, and cuts the list at 1 KiB. But every version obeys these. */
    was_read |= warning && transports.count;
    const enum status status = *evidence ? STATUS_IGNORED : was_read ? STATUS_OK : STATUS_UNVERIFIED;
    strlist_sort(&transports);
    char *used = strlist_join(&transports, ", ");
    if (status == STATUS_UNVERIFIED)
        *evidence = xstrdup("every rank saw it, but UCX's log does not mention it");
    else if (status == STATUS_OK)
        *evidence = warning && *used ? xformat("UCX chose %s", used) : xstrdup("UCX reported reading it");
    free(used);
    strlist_clear(&transports);
    strlist_clear(&lines);
    return status;
}
