#include "tuner/render/site/site_sheet.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { MOST_SCALES = 6, DAY_LENGTH = sizeof "2000-01-01" - 1 };

bool target_has_origin(const struct target *target, enum origin origin)
{
    ARRAY_FOREACH (const struct survey, survey, target->surveys)
        if (survey->origin == origin)
            return true;
    return false;
}

struct table *sheet_open(struct sheet *sheet, const char *caption)
{
    sheet->table = document_table(sheet->document, caption);
    ARRAY_FOREACH (const struct advice, advice, sheet->selection->advice) {
        const struct target *first = sheet->selection->advice.items->target, *target = advice->target;

        sheet->names_library |= !same_text(first->mpi, target->mpi) ||
                                target_survey(first)->origin != target_survey(target)->origin;
        sheet->names_shape |= shape_compare(&first->shape, &target->shape) != 0;
    }
    if (sheet->names_library)
        table_add_column(sheet->table, "Library", ALIGN_LEFT);
    if (sheet->names_shape)
        table_add_column(sheet->table, "Shape", ALIGN_LEFT);
    return sheet->table;
}

void sheet_row(struct sheet *sheet, const struct target *target)
{
    const enum origin origin = target_survey(target)->origin;
    size_t place = sheet->targets.count;

    while (place && sheet->targets.items[place - 1] != target) /* most often among the last */
        place--;
    if (!place)
        *ARRAY_APPEND(sheet->targets) = target;
    if (sheet->names_library && origin != ORIGIN_SIMULATED)
        table_add_cell(sheet->table, "%s", target->mpi);
    else if (sheet->names_library)
        table_add_cell(sheet->table, "%s (%s)", target->mpi, origin_names[origin]);
    if (sheet->names_shape)
        table_add_cell(sheet->table, "%s", shape_format(&target->shape).text);
}

void sheet_speedup(struct sheet *sheet, struct interval gain)
{
    table_add_cell(sheet->table, "%s", factor_format(exp(gain.median)).text);
    table_add_cell(sheet->table, "%s", factor_range_format(speedup_of(gain)).text);
}

void sheet_effects(struct sheet *sheet, const struct contrast *contrast)
{
    table_take_cell(sheet->table, effects_describe(&contrast->faster, ON_PAGE));
    table_take_cell(sheet->table, effects_describe(&contrast->slower, ON_PAGE));
}

char *versions_describe(const struct target *target, const struct survey *survey)
{
    if (!survey->library)
        return same_text(target->mpi, UNNAMED_LIBRARY) ? xstrdup("not recorded")
                                                       : xformat("%s (version not recorded)", target->mpi);
    return xformat("%s%s%s", survey->library, survey->ucx ? " with UCX " : "",
                   survey->ucx ? survey->ucx : "");
}

/* "Measured on 2026-03-01.", if any of the sheet's surveys has this origin. */
static void origin_write(const struct sheet *sheet, enum origin origin, FILE *out)
{
    static const char *const leads[] = { [ORIGIN_MEASURED] = "Measured",
                                         [ORIGIN_IMPORTED] = "Imported from logs made",
                                         [ORIGIN_SIMULATED] = "Simulated, not measured," };
    const char *first = NULL, *last = NULL;
    bool found = false, lacks_date = false;

    for (size_t i = 0; i < sheet->targets.count; i++)
        ARRAY_FOREACH (const struct survey, survey, sheet->targets.items[i]->surveys) {
            found |= survey->origin == origin;
            lacks_date |= survey->origin == origin && !survey->date;
            if (survey->origin != origin || !survey->date)
                continue;
            first = !first || strcmp(survey->date, first) < 0 ? survey->date : first;
            last = !last || strcmp(survey->date, last) > 0 ? survey->date : last;
        }
    if (first && strncmp(first, last, DAY_LENGTH) != 0)
        fprintf(out, "%s from %.*s to %.*s", leads[origin], DAY_LENGTH, first, DAY_LENGTH, last);
    else if (first)
        fprintf(out, "%s on %.*s", leads[origin], DAY_LENGTH, first);
    if (lacks_date && !first && origin == ORIGIN_IMPORTED)
        fputs("Imported from logs", out); /* few benchmarks write a date */
    else if (lacks_date)
        fprintf(out, "%s at an unknown date", first ? " or" : leads[origin]);
    fputs(found ? ". " : "", out);
}

/* "Cluster: a. ", if any survey knows the text at that offset. */
static void fact_write(const struct sheet *sheet, const char *name, size_t offset, FILE *out)
{
    struct strlist values = { 0 };

    for (size_t i = 0; i < sheet->targets.count; i++)
        ARRAY_FOREACH (const struct survey, survey, sheet->targets.items[i]->surveys) {
            const char *value = *(char *const *)((const char *)survey + offset);

            if (value)
                strlist_add_once(&values, value);
        }
    char *list = strlist_join(&values, "; ");

    if (values.count)
        fprintf(out, "%s: %s. ", name, list);
    free(list);
    strlist_clear(&values);
}

static void stack_write(const struct sheet *sheet, FILE *out)
{
    struct strlist versions = { 0 }, scales = { 0 };

    for (size_t i = 0; i < sheet->targets.count; i++) {
        const struct target *target = sheet->targets.items[i];

        strlist_add_once(&scales, shape_format(&target->shape).text);
        ARRAY_FOREACH (const struct survey, survey, target->surveys) {
            char *text = versions_describe(target, survey);

            strlist_add_once(&versions, text);
            free(text);
        }
    }
    char *version_list = strlist_join(&versions, "; "), *scale_list = strlist_join(&scales, "; ");

    fprintf(out, "Versions: %s. Scale: ", version_list);
    if (scales.count > MOST_SCALES)
        fprintf(out, "%zu job sizes, from %s to %s.", scales.count, scales.items[0],
                scales.items[scales.count - 1]);
    else
        fprintf(out, "%s.", scale_list);
    free(version_list);
    free(scale_list);
    strlist_clear(&versions);
    strlist_clear(&scales);
}

char *sheet_source(const struct sheet *sheet)
{
    struct text text;
    FILE *out = text_open(&text);

    for (enum origin origin = ORIGIN_MEASURED; origin <= ORIGIN_SIMULATED; origin++)
        origin_write(sheet, origin, out);
    fact_write(sheet, "Cluster", offsetof(struct survey, cluster), out);
    fact_write(sheet, "Partition", offsetof(struct survey, partition), out);
    fact_write(sheet, "Interconnect", offsetof(struct survey, interconnect), out);
    stack_write(sheet, out);
    return text_close(&text);
}

static void source_add(const struct sheet *sheet)
{
    struct table *table = sheet->table;
    char *source = sheet->command ? sheet_source(sheet) : NULL;

    for (enum origin origin = ORIGIN_IMPORTED; origin <= ORIGIN_SIMULATED; origin++) {
        bool found = false;

        for (size_t i = 0; i < sheet->targets.count; i++)
            found |= target_has_origin(sheet->targets.items[i], origin);
        if (found) {
            char *caption = xformat("%s (%s)", table->caption, origin_names[origin]);

            free(table->caption);
            table->caption = caption;
        }
    }
    if (source)
        table_set_source(table, source, sheet->command);
    free(source);
}

void sheet_close(struct sheet *sheet, const char *legend)
{
    if (sheet->table->cells.count) {
        source_add(sheet);
        if (legend)
            document_paragraph(sheet->document, "%s", legend);
    } else
        document_remove_last(sheet->document);
    free(sheet->targets.items);
    *sheet = (struct sheet){ sheet->selection, sheet->document, .command = sheet->command };
}
