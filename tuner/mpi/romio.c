#include "tuner/mpi/romio.h"

#include <stdlib.h>
#include <string.h>

#include "common/file.h"
#include "tuner/plan/environment.h"

#define FILE_VARIABLE "ROMIO_HINTS"

/* ROMIO reads no more of the file than this. */
enum { MOST_FILE_BYTES = 4096 };

const char *const romio_usual_hints[][2] = {
    { "romio_cb_write", "enable" },
    { "romio_cb_write", "disable" },
    { "romio_cb_read", "enable" },
    { "romio_cb_read", "disable" },
    { NULL, NULL },
};

int romio_apply_hints(const struct strlist *environment, const struct candidate *candidate,
                      struct recipe *recipe, struct error *err)
{
    if (!candidate_find(candidate, KNOB_HINT, NULL))
        return 0;
    const char *site_file = environment_get(environment, FILE_VARIABLE);
    char *site_hints = site_file ? file_read(site_file, MOST_FILE_BYTES, NULL, err) : xstrdup("");
    struct text text;

    if (!site_hints)
        return fail_within(err, FILE_VARIABLE);
    FILE *out = text_open(&text);
    /* Of two lines for one hint, the first counts. */
    ARRAY_FOREACH (const struct setting, hint, *candidate)
        if (hint->knob == KNOB_HINT)
            fprintf(out, "%s %s\n", hint->name, hint->value);
    fputs(site_hints, out);
    recipe_set_file(recipe, FILE_VARIABLE, "romio-hints.txt", text_close(&text));
    free(text.data);
    free(site_hints);
    return 0;
}

void romio_log_enable(struct strlist *environment)
{
    environment_set(environment, "ROMIO_PRINT_HINTS", "1");
}

/* Its lines are "key = romio_cb_write    value = enable". It lists the hints that it does not know too. */
enum status romio_log_judge(const char *log, const struct setting *hint, char **evidence)
{
    static const char *const known[] = { "cb_buffer_size",
                                         "cb_nodes",
                                         "cb_config_list",
                                         "ind_rd_buffer_size",
                                         "ind_wr_buffer_size",
                                         "romio_cb_read",
                                         "romio_cb_write",
                                         "romio_ds_read",
                                         "romio_ds_write",
                                         "romio_no_indep_rw",
                                         NULL };
    char *key = xformat("key = %s ", hint->name), value[256] = "";
    const char *line = strstr(log, key);
    const bool is_listed = line && sscanf(line + strlen(key), " value = %255s", value) == 1;

    free(key);
    if (is_listed && same_text(value, hint->value)) {
        const bool is_known = is_one_of(hint->name, known);

        *evidence =
            xstrdup(is_known ? "ROMIO reported using it" : "ROMIO read it, but may not know the name");
        return is_known ? STATUS_OK : STATUS_UNVERIFIED;
    }
    *evidence = is_listed ? xformat("ROMIO used %s instead", value)
                          : xstrdup(strstr(log, "key = cb_") ? "ROMIO did not take it"
                                                             : "no file was opened through ROMIO");
    return STATUS_IGNORED;
}
