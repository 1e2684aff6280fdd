#include "benchmarks/harness/records_csv.h"

#include "benchmarks/harness/table.h"
#include "benchmarks/ranks/loaded.h"
#include "common/version.h"

#include <stdlib.h>
#include <string.h>

/* Named as the records' keys. */
static const char *const columns[] = {
    "benchmark", "bytes",          "median_us",     "mb_per_s",        "parameters",   "algorithm",
    "status",    "min_us",         "mean_us",       "p95_us",          "p99_us",       "rank_mean_us",
    "samples",   "messages_per_s", "overlapped_us", "overlap_percent", "value",        "unit",
    "detail",    "nodes",          "ranks",         "library",         "library_file", "method",
};

void csv_heading_write(FILE *out)
{
    for (size_t i = 0; i < COUNT_OF(columns); i++)
        fprintf(out, "%s%c", columns[i], i + 1 < COUNT_OF(columns) ? ',' : '\n');
}

static void text_write(const char *text, FILE *out)
{
    const char *quote = strpbrk(text, ",;\t\"\r\n") ? "\"" : "";

    fputs(quote, out);
    for (; *text; text++)
        fprintf(out, "%c%s", *text, *text == '"' ? "\"" : "");
    fputs(quote, out);
}

static void field_write(const cJSON *value, FILE *out)
{
    struct strlist words = { 0 };
    const cJSON *member;

    if (cJSON_IsNumber(value))
        strlist_take(&words, checked(cJSON_PrintUnformatted(value)));
    else if (cJSON_IsString(value))
        strlist_add(&words, value->valuestring);
    cJSON_ArrayForEach (member, value)
        strlist_addf(&words, "%s=%s", member->string, member->valuestring);
    char *text = strlist_join(&words, " ");

    text_write(text, out);
    free(text);
    strlist_clear(&words);
}

void csv_result_write(const struct world *world, cJSON *record, FILE *out)
{
    cJSON_AddNumberToObject(record, "nodes", world->nodes);
    cJSON_AddNumberToObject(record, "ranks", world->all.size);
    json_take_text(record, "library", library_title(world));
    json_take_text(record, "library_file", loaded_library_file());
    cJSON_AddNumberToObject(record, "method", MPITUNER_METHOD_VERSION);
    for (size_t i = 0; i < COUNT_OF(columns); i++) {
        field_write(json_get(record, columns[i]), out);
        fputc(i + 1 < COUNT_OF(columns) ? ',' : '\n', out);
    }
    cJSON_Delete(record);
}
