#include "tuner/plan/slurm_keys.h"

#include <stdlib.h>
#include <string.h>

#include "common/memory.h"
#include "tuner/plan/plan.h"

int slurm_line_read(const cJSON *item, void *field, struct error *err)
{
    if (field_text(item, field, err))
        return -1;
    return strpbrk(*(char **)field, "\r\n") ? fail_input(err, "sbatch cannot carry a line break in an option")
                                            : 0;
}

static int reserved_check(const char *option, struct error *err)
{
    static const struct {
        const char *name, *letter, *instead;
    } reserved[] = {
        { "--nodes", "-N", "use the plan's \"nodes\"" },
        { "--time", "-t", "use \"time\" in \"slurm\"" },
        { "--job-name", "-J", "mpituner finds its jobs by their names" },
        { "--output", "-o", "logs go to the sweep's directory" },
        { "--error", "-e", "logs go to the sweep's directory" },
        { "--array", "-a", "there is one job for each node count" },
        { "--clusters", "-M", "mpituner looks for its jobs on this cluster only; log in to the other" },
        { "--wait", "-W", "use `mpituner submit --wait`" },
        { "--wrap", NULL, "mpituner writes the script" },
        { "--signal", NULL, "mpituner uses it to stop before the time limit" },
    };

    for (size_t i = 0; i < COUNT_OF(reserved); i++)
        if ((starts_with(option, reserved[i].name) && strcspn(option, "= ") == strlen(reserved[i].name)) ||
            (reserved[i].letter && starts_with(option, reserved[i].letter)))
            return fail_input(err, "%s cannot be given here; %s", reserved[i].name, reserved[i].instead);
    return 0;
}

/* Joins an option and its value into one word: "--qos debug" and "-q", "debug" are both common. */
static void option_add(struct strlist *options, const char *option)
{
    const size_t name = strcspn(option, "= ");
    char *last = options->count ? options->items[options->count - 1] : NULL;

    if (*option != '-' && last) {
        options->items[options->count - 1] = xformat("%s%s%s", last, last[1] == '-' ? "=" : "", option);
        free(last);
    } else if (option[name] == ' ')
        strlist_addf(options, "%.*s%s%s", (int)name, option, option[1] == '-' ? "=" : "",
                     option + name + strspn(option + name, " "));
    else
        strlist_add(options, option);
}

static int option_read(const cJSON *item, void *field, struct error *err)
{
    struct strlist *options = field;
    const char *last = options->count ? options->items[options->count - 1] : NULL;
    const bool awaits_value = last && (last[1] == '-' ? !strchr(last, '=') : strlen(last) == 2);
    char *option = NULL;
    int rc = slurm_line_read(item, &option, err) ? -1 : reserved_check(option, err);

    if (!rc && (*option == '-' ? !option[1] : !awaits_value))
        rc = fail_expected(item, "an option such as \"--qos=debug\"", err);
    else if (!rc && strstr(option, " -") && !memchr(option, '=', strcspn(option, " ")))
        rc = fail_expected(item, "one option in each item of the list", err);
    if (!rc)
        option_add(options, option);
    free(option);
    return rc;
}

int slurm_options_read(const cJSON *item, void *field, struct error *err)
{
    struct plan_job *job = field;

    return cJSON_IsArray(item) && !item->child ? 0 : fields_read_each(item, option_read, &job->options, err);
}
