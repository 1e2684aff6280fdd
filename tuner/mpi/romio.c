#include "tuner/mpi/romio.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "common/file.h"
#include "tuner/os/environment.h"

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

/* Those that a launch of the default gets. The caller frees them. */
static char *site_hints_read(const struct strlist *environment, const char *system_file, struct error *err)
{
    const char *named = environment_get(environment, FILE_VARIABLE);
    const bool is_named = named && *named;

    if (!is_named && access(system_file, R_OK))
        return xstrdup("");
    return file_read(is_named ? named : system_file, MOST_FILE_BYTES, NULL, err);
}

int romio_apply_hints(const struct strlist *environment, const char *system_file,
                      const struct candidate *candidate, struct recipe *recipe, struct error *err)
{
    if (!candidate_find(candidate, KNOB_HINT, NULL))
        return 0;
    char *site_hints = site_hints_read(environment, system_file, err);
    struct text text;
    int rc = 0;

    if (!site_hints)
        return fail_within(err, FILE_VARIABLE);
    FILE *out = text_open(&text);
    /* Of two lines for one hint, the first counts. */
    ARRAY_FOREACH (const struct setting, hint, *candidate)
        if (hint->knob == KNOB_HINT)
            fprintf(out, "%s %s\n", hint->name, hint->value);
    fputs(site_hints, out);
    if (strlen(text_close(&text)) < MOST_FILE_BYTES)
        recipe_set_file(recipe, FILE_VARIABLE, "romio-hints.txt", text.data);
    else
        rc = fail(err,
                  "with the site's hints, it would overrun the %d bytes that ROMIO reads; name a shorter "
                  "file in " FILE_VARIABLE,
                  MOST_FILE_BYTES);
    free(text.data);
    free(site_hints);
    return rc;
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
