/* One screen, fit for a reply to the ticket; and the same as JSON. */
#include "tuner/tune/ticket.h"

#include "tuner/batch/scheduler.h"
#include "tuner/format/chart_axis.h"
#include "tuner/format/prose.h"
#include "tuner/render/profile/profile.h"
#include "tuner/render/shell.h"
#include "tuner/tune/job.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#define POOR_EFFICIENCY 0.7
#define NOTABLE_SHARE 0.01

enum { INDENT = 2, HANG = 4, MOST_FAULTS = 6, MOST_CALLS = 3, GAIN_DIGITS = 4 };

static bool has_changes(const struct ticket *ticket)
{
    return ticket->tuned || ticket->by_hand.count;
}

static bool has_several_lines(const struct ticket *ticket)
{
    ARRAY_FOREACH (const struct tuned_line, line, ticket->lines)
        if (line != ticket->main && line->longest->began_mpi)
            return true;
    return false;
}

static void heading_write(const struct ticket *ticket, FILE *out)
{
    const struct profile *profile = ticket->profile;
    const char *name = ticket->is_from_line ? "The launch" : ticket->name;
    const size_t launches = recording_count_mpi(&ticket->recording);

    if (!profile)
        prose_print(out, 0, "%s was not tuned: %s.", name, ticket->obstacle);
    else
        prose_print(out, 0, "%s: %d rank%s on %d node%s with %s, %s%s%s.", name, profile->ranks,
                    plural((size_t)profile->ranks), profile->nodes, plural((size_t)profile->nodes),
                    profile->library ? profile->library : "MPI", profile->is_partial ? "the first " : "",
                    quantity_format(QUANTITY_TIME, profile->elapsed_s * 1e6).text,
                    launches > 1 ? " in the longest of its launches" : "");
    if (profile && ticket->obstacle)
        prose_print(out, 0, "No settings were tried: %s.", ticket->obstacle);
}

static void faults_write(const struct ticket *ticket, FILE *out)
{
    struct strlist sentences = { 0 };

    ARRAY_FOREACH (const struct tuned_line, line, ticket->lines) {
        char *where = has_several_lines(ticket)
                          ? xformat("Launch %d: ", line->order.launches.items[0]->number)
                          : xstrdup("");

        if (line->inspection.failure)
            strlist_addf(&sentences, "%sthe line was not checked: %s.", where, line->inspection.failure);
        if (line->inspection.is_wrapped)
            strlist_addf(&sentences, "%sthe line was checked without its wrapper, so not for binding.",
                         where);
        ARRAY_FOREACH (const struct fault, fault, line->inspection.faults)
            if (fault->is_mended && ticket->gain_kind != GAIN_REFUTED)
                strlist_addf(&sentences, "%s%s. The change below ends that.", where, fault->what);
            else
                strlist_addf(&sentences, "%s%s. Fix: %s.", where, fault->what, fault->fix);
        free(where);
    }
    fputs("\nWhat is wrong\n", out);
    for (size_t i = 0; i < sentences.count && i < MOST_FAULTS; i++)
        prose_print(out, HANG, "%*s%s", INDENT, "", sentences.items[i]);
    if (sentences.count > MOST_FAULTS)
        fprintf(out, "  %zu more are in " JSON_REPORT_NAME ".\n", sentences.count - MOST_FAULTS);
    if (!sentences.count)
        fputs("  Nothing in the launch line.\n", out);
    strlist_clear(&sentences);
}

static void time_write(const struct ticket *ticket, FILE *out)
{
    const struct profile *profile = ticket->profile;
    const struct profile_verdict verdict = profile_judge(profile);
    const double total_s = profile->elapsed_s * profile->ranks;
    struct strlist calls = { 0 };

    fprintf(
        out,
        "\nWhere the time goes\n  %.0f%% computing, %.0f%% communicating, %.0f%% waiting for other ranks.\n",
        100 * profile->efficiency.parallel, 100 * verdict.transfer_share, 100 * verdict.imbalance_share);
    ARRAY_FOREACH (const struct profile_call, call, profile->calls)
        if (calls.count < MOST_CALLS && call->seconds > NOTABLE_SHARE * total_s)
            strlist_addf(&calls, "%s %.0f%%", call->name, 100 * call->seconds / total_s);
    char *list = strlist_join(&calls, ", ");
    if (calls.count && profile->sites.count)
        prose_print(out, HANG, "  %s; most at %s.", list, profile->sites.items->place);
    if (verdict.queued_share > 0)
        fprintf(out, "  These times mislead: rank %d waited for a core for %.0f%% of the run.\n",
                verdict.queued_rank, 100 * verdict.queued_share);
    else if (ticket_is_starved(ticket))
        fputs("  These times include waiting for a core.\n", out);
    free(list);
    strlist_clear(&calls);
}

/* What can help, where settings cannot. */
static void otherwise_write(const struct ticket *ticket, FILE *out)
{
    const struct profile *profile = ticket->profile;
    const struct profile_verdict verdict = profile_judge(profile);

    if (verdict.bottleneck == BOTTLENECK_COMPUTATION)
        prose_print(
            out, INDENT,
            "  Settings cannot help: MPI that took no time would gain %.2fx. Look at the program's loops "
            "with "
            "perf, MAQAO or VTune, and at its own file access, which counts as computing, with Darshan.",
            verdict.most_speedup);
    else if (verdict.bottleneck == BOTTLENECK_IMBALANCE)
        prose_print(
            out, INDENT,
            "  Settings cannot help with the imbalance: the others wait for rank %d, which computes longest. "
            "Divide the work more evenly; a trace from Score-P or Extrae shows where.",
            verdict.busiest_rank);
    else if (verdict.bottleneck == BOTTLENECK_FILES)
        prose_print(
            out, INDENT,
            "  Settings cannot help: the time goes to MPI-IO. Write less often, or stripe the files over "
            "more servers; Darshan shows which files.");
    else if (ticket->has_raced)
        prose_print(out, INDENT, "  Keep the settings: none was clearly faster.");
    else
        fputs("  Settings may help, but no trial of them was finished.\n", out);
    if (profile->ranks > 1 && profile->efficiency.parallel < POOR_EFFICIENCY &&
        verdict.bottleneck != BOTTLENECK_FILES)
        prose_print(
            out, INDENT,
            "  With ranks idle or in MPI for %.0f%% of the run, fewer ranks would waste fewer core-hours; "
            "`mpituner scale` finds how many.",
            100 * (1 - profile->efficiency.parallel));
}

static void changes_write(const struct ticket *ticket, FILE *out)
{
    char *reasons = strlist_join(&ticket->reasons, ", ");
    struct strlist lines = { 0 };

    if (*reasons)
        prose_print(out, HANG, "  Faster in fresh launches: %s.", reasons);
    strlist_split(&lines, ticket->diff ? ticket->diff : "", "\n");
    for (size_t i = 0; i < lines.count; i++)
        fprintf(out, "  %s\n", prose_flatten(lines.items[i]));
    if (ticket->tuned && !ticket->diff)
        fprintf(out, "  See %s/" TUNED_NAME ".\n", ticket->directory);
    if (ticket->by_hand.count)
        fputs("  By hand, since no edit of the script was sure to be right:\n", out);
    for (size_t i = 0; i < ticket->by_hand.count; i++)
        fprintf(out, "    %s\n", ticket->by_hand.items[i]);
    free(reasons);
    strlist_clear(&lines);
}

static void gain_write(const struct ticket *ticket, FILE *out)
{
    const struct interval speedup = ticket->speedup;

    fputs("\nThe gain\n", out);
    if (ticket->gain_kind == GAIN_MEASURED)
        prose_print(
            out, INDENT, "  Measured: %.2fx (95%% interval %.2fx to %.2fx)%s, in %d runs of each script.%s",
            speedup.median, speedup.low, speedup.high, speedup.low > 1 ? "" : ", which may be no gain",
            ticket->options->runs, ticket->options->check ? " All passed the check." : "");
    else if (ticket->gain_kind ==
             GAIN_PREDICTED) /* its interval is the replay's, and would promise too much */
        prose_print(out, INDENT,
                    "  Predicted: %.2fx%s, from a replay of the program's messages. --runs 5 measures it.",
                    speedup.median, has_several_lines(ticket) ? " for that launch" : "");
    else
        prose_print(out, INDENT, "  Not measured, since the program ran only once. --runs 5 measures it.");
}

static void next_write(const struct ticket *ticket, FILE *out)
{
    const struct scheduler *scheduler = scheduler_of_job();
    const bool is_job = scheduler && job_has_directives(scheduler, ticket->text);
    struct strlist words = { 0 };

    if (ticket->tuned) {
        strlist_addf(&words, "%s/" TUNED_NAME, ticket->directory);
        strlist_add_all(&words, &(struct strlist){ ticket->words.items + 1, ticket->words.count - 1 });
    } else
        strlist_addf(&words, "%s/" PROFILE_NAME, ticket->directory);
    fprintf(out, "\nNext:%s%s", !ticket->tuned || is_job ? " " : "",
            !ticket->tuned ? "mpituner profile"
            : is_job       ? scheduler->submit_line
                           : "");
    shell_write_words(&words, out);
    fputc('\n', out);
    strlist_clear(&words);
}

void ticket_write_text(const struct ticket *ticket, FILE *out)
{
    heading_write(ticket, out);
    if (ticket->main)
        faults_write(ticket, out);
    if (ticket->profile)
        time_write(ticket, out);
    if (ticket->profile || has_changes(ticket))
        fputs("\nWhat to change\n", out);
    if (has_changes(ticket)) {
        changes_write(ticket, out);
        gain_write(ticket, out);
        if (ticket->profile && ticket_is_starved(ticket))
            fputs("  No settings were tried, since ranks lacked cores. Tune it again once they have them.\n",
                  out);
    } else if (ticket->profile && ticket_is_starved(ticket))
        fputs("  First give the ranks cores that no other thread or job uses. Then tune it again.\n", out);
    else if (ticket->profile)
        otherwise_write(ticket, out);
    if (ticket->notes.count || (ticket->tuned && ticket_needs_its_place(ticket)))
        fputc('\n', out);
    for (size_t i = 0; i < ticket->notes.count; i++)
        prose_print(out, (int)strlen("Note: "), "Note: %s.", ticket->notes.items[i]);
    if (ticket->tuned && ticket_needs_its_place(ticket))
        fputs("Note: the script uses its own path, so copy " TUNED_NAME " beside it first.\n", out);
    if (ticket->tuned || ticket->profile)
        next_write(ticket, out);
}

static cJSON *profile_json(const struct profile *profile)
{
    struct error impossible;
    struct text text;

    profile_write_json(profile, text_open(&text));
    cJSON *json = json_parse(text_close(&text), &impossible);
    free(text.data);
    return json;
}

void ticket_write_json(const struct ticket *ticket, FILE *out)
{
    cJSON *root = checked(cJSON_CreateObject());
    struct error unread;

    cJSON_AddNumberToObject(root, "format", 1);
    cJSON_AddNumberToObject(root, "status", ticket->status);
    json_add_text(root, "obstacle", ticket->obstacle);
    cJSON *findings = cJSON_AddArrayToObject(root, "findings");
    ARRAY_FOREACH (const struct tuned_line, line, ticket->lines) {
        cJSON *checked_line =
            line->inspection.findings ? json_parse(line->inspection.findings, &unread) : NULL;
        const cJSON *problem;

        cJSON_ArrayForEach (problem, json_get(checked_line, "problems")) {
            cJSON *copy = cJSON_Duplicate(problem, true);

            cJSON_AddNumberToObject(copy, "launch", line->order.launches.items[0]->number);
            cJSON_AddItemToArray(findings, copy);
        }
        cJSON_Delete(checked_line);
    }
    cJSON_AddItemToObject(root, "profile",
                          ticket->profile ? profile_json(ticket->profile) : cJSON_CreateNull());
    cJSON_AddItemToObject(root, "recommendations", cJSON_Duplicate(ticket->recommendations, true));
    const bool has_gain = ticket->gain_kind == GAIN_PREDICTED || ticket->gain_kind == GAIN_MEASURED;
    cJSON *gain = has_gain ? cJSON_AddObjectToObject(root, "gain") : cJSON_AddNullToObject(root, "gain");
    if (has_gain) {
        cJSON_AddBoolToObject(gain, "measured", ticket->gain_kind == GAIN_MEASURED);
        cJSON_AddItemToObject(gain, "speedup", json_rounded(ticket->speedup.median, GAIN_DIGITS));
        cJSON_AddItemToObject(gain, "low", json_rounded(ticket->speedup.low, GAIN_DIGITS));
        cJSON_AddItemToObject(gain, "high", json_rounded(ticket->speedup.high, GAIN_DIGITS));
    }
    json_take_text(root, "script", ticket->tuned ? ticket_file(ticket, TUNED_NAME) : NULL);
    cJSON_AddItemToObject(root, "by_hand", json_from_strings(&ticket->by_hand));
    cJSON_AddItemToObject(root, "notes", json_from_strings(&ticket->notes));
    json_write_indented(root, out);
}
