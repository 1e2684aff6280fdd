#include "common/file.h"
#include "tuner/cli/command.h"
#include "tuner/tools/efficiency/efficiency_text.h"
#include "tuner/tools/efficiency/sacct.h"

#include <stdint.h>
#include <stdlib.h>
#include <string.h>

enum { MOST_LISTING_BYTES = 64 << 20, MOST_IDS = 5000 };

struct efficiency_config {
    const char *listing_path;
    int format;
};

static const struct option_spec options[] = {
    { .name = "from",
      .value_name = "FILE",
      .parse = option_text,
      .offset = offsetof(struct efficiency_config, listing_path),
      .help = "read a saved listing of sacct -P, or - for standard input, instead of asking Slurm" },
    OPTION_DOCUMENT_FORMAT(struct efficiency_config),
    { 0 },
};

/* sacct ends with a fatal error on other text, and takes 0 or an overflow for another job. */
static int id_check(const char *id, struct error *err)
{
    const size_t digits = strspn(id, "0123456789");
    const bool has_part = id[digits] == '_' || id[digits] == '+';
    const size_t part_digits = has_part ? strspn(id + digits + 1, "0123456789") : 0;
    const char *rest = id + digits + (part_digits ? 1 + part_digits : 0);

    if (digits && *rest == '.' && rest[1])
        return fail_input(err, "%.100s is a step; give its job, %.*s", id, (int)(rest - id), id);
    if (!digits || *id == '0' || *rest || strtod(id, NULL) >= 0x1p31 || part_digits > 9)
        return fail_input(
            err, "\"%.200s\" is not a job's id, such as 12, 12_3 or 12+0; a saved listing goes after --from",
            id);
    return 0;
}

static int ids_read(const struct strlist *operands, struct strlist *ids, struct error *err)
{
    for (size_t i = 0; i < operands->count; i++)
        strlist_split(ids, operands->items[i], ", \t\r\n");
    if (ids->count > MOST_IDS)
        return fail_input(err, "%zu ids are more than the limit of %d; give --from a listing of sacct -P",
                          ids->count, MOST_IDS);
    for (size_t i = 0; i < ids->count; i++)
        if (id_check(ids->items[i], err))
            return -1;
    return 0;
}

static const char *listing_name(const char *path)
{
    return same_text(path, "-") ? "standard input" : path;
}

static int listing_load(const char *path, const struct strlist *ids, struct accounting *jobs,
                        struct error *err)
{
    const bool is_piped = !strcmp(path, "-");
    char *text = file_read_text(is_piped ? "/dev/stdin" : path, MOST_LISTING_BYTES, err);

    if (!text)
        return -1;
    int rc = accounting_parse(text, jobs, err);
    if (!rc && !jobs->count)
        rc = fail_input(err, "the listing holds no jobs; without -j or -S, sacct lists only today's");
    if (!rc && ids->count)
        accounting_keep(jobs, ids->items);
    free(text);
    return rc ? fail_within(err, "%s", listing_name(path)) : 0;
}

static void jobs_print(const struct accounting *jobs, bool has_accounting, int format)
{
    const struct job_usages usages = usages_assess(jobs, has_accounting);
    struct document document = { 0 };

    if (format == FORMAT_JSON)
        efficiency_write_json(usages, stdout);
    else {
        efficiency_describe(usages, &document);
        document_write(&document, (enum document_format)format, stdout);
    }
    fflush(stdout); /* before any message on what is missing */
    document_clear(&document);
    free(usages.items);
}

static int missing_refuse(const struct strlist *ids, const struct accounting *jobs, const char *listing_path,
                          struct error *err)
{
    struct strlist missing = sacct_missing_ids(ids, jobs);
    char *names = strlist_join(&missing, ", ");
    int rc = 0;

    if (missing.count && listing_path)
        rc = fail_input(err, "%s holds no job %.1000s", listing_name(listing_path), names);
    else if (missing.count)
        rc = fail_input(err,
                        "Slurm shows no job %.1000s; it may be another user's, on another cluster, or purged",
                        names);
    free(names);
    strlist_clear(&missing);
    return rc;
}

static int efficiency_run(const void *raw_config, const struct strlist *operands, struct error *err)
{
    const struct efficiency_config *config = raw_config;
    struct strlist ids = { 0 };
    struct accounting jobs = { 0 };
    bool has_accounting = true;
    int rc = ids_read(operands, &ids, err);

    if (!rc && config->listing_path)
        rc = listing_load(config->listing_path, &ids, &jobs, err);
    else if (!rc && ids.count)
        rc = sacct_query(&ids, &jobs, &has_accounting, err);
    else if (!rc)
        rc = fail_input(
            err, "give the ids of jobs, or --from a listing saved with: sacct -P -o " ACCOUNTING_COLUMNS);
    if (!rc && jobs.count)
        jobs_print(&jobs, has_accounting, config->format);
    if (!rc && !has_accounting)
        rc = fail(
            err, "this cluster keeps no accounting, so the CPU time and memory of its jobs are not recorded; "
                 "to measure them, start the program under /usr/bin/time -v");
    if (!rc)
        rc = missing_refuse(&ids, &jobs, config->listing_path, err);
    accounting_clear(&jobs);
    strlist_clear(&ids);
    return rc;
}

const struct command efficiency_command = {
    { .name = "mpituner efficiency",
      .usage = "JOBID... | --from FILE [JOBID...] [OPTIONS]",
      .summary = "Show what jobs used of their cores, memory and time, and what to ask for next.",
      .example = "mpituner efficiency 48213",
      .options = options },
    sizeof(struct efficiency_config),
    0,
    SIZE_MAX,
    .run = efficiency_run,
};
