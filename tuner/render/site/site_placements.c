/* Which programs the advised placements suit, and which they slow. */
#include "tuner/render/site/site_sheet.h"

#include "tuner/render/advice/placement_words.h"

#include <stdlib.h>

/* The benchmarks in which one setting made the rest of the advice faster, and slower. */
struct placement_note {
    char *lead;
    struct strlist faster, slower;
    bool is_measured;
};

static void names_gather(const struct effects *effects, struct strlist *names)
{
    ARRAY_FOREACH (const struct effect, effect, *effects)
        strlist_add_once(names, effect->benchmark);
}

static void note_add(struct placement_note *note, struct document *document)
{
    char *faster = strlist_join(&note->faster, ", "), *slower = strlist_join(&note->slower, ", ");

    if (note->is_measured)
        document_paragraph(document, "%s. Of the benchmarks that ran, it clearly sped up %s, and slowed %s.",
                           note->lead, *faster ? faster : "no single one", *slower ? slower : "none");
    else
        document_paragraph(document, "%s.", note->lead);
    free(faster);
    free(slower);
    free(note->lead);
    strlist_clear(&note->faster);
    strlist_clear(&note->slower);
}

/* Libraries and shapes that share a placement share its paragraph. */
void site_add_placements(struct sheet *sheet)
{
    ARRAY_OF(struct placement_note) notes = { 0 };

    ARRAY_FOREACH (const struct advice, advice, sheet->selection->advice)
        for (size_t i = 0; i < advice->verdict->settings.count; i++) {
            const struct setting *setting = advice->verdict->settings.items[i].setting;
            const struct contrast *contrast = &advice->measurements->placements[i];
            char *patterns = placement_patterns_describe(setting, &advice->target->shape);
            struct placement_note *note = NULL;

            if (!patterns)
                continue;
            char *label = setting_label(setting), *lead = xformat("The setting %s %s", label, patterns);

            ARRAY_FOREACH (struct placement_note, other, notes)
                note = same_text(other->lead, lead) ? other : note;
            if (!note) {
                note = ARRAY_APPEND(notes);
                *note = (struct placement_note){ .lead = xstrdup(lead) };
            }
            note->is_measured |= contrast->estimate.rounds > 0;
            names_gather(&contrast->faster, &note->faster);
            names_gather(&contrast->slower, &note->slower);
            free(lead);
            free(label);
            free(patterns);
        }
    ARRAY_FOREACH (struct placement_note, note, notes)
        note_add(note, sheet->document);
    free(notes.items);
}
