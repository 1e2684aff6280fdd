#include "tuner/render/profile/profile.h"

#include "tuner/format/chart_axis.h"
#include "tuner/render/shell.h"

#include <math.h>
#include <stdlib.h>

enum { SCREEN_ROWS = 8, SHARE_DIGITS = 4 };

#define NOTABLE_SHARE 0.10
#define LARGEST_QUOTED_SPEEDUP 100

static struct short_text gain_words(const struct profile_verdict *verdict)
{
    struct short_text words = { "nearly all of the run" };

    if (verdict->most_speedup < LARGEST_QUOTED_SPEEDUP)
        snprintf(words.text, sizeof words.text, "%.2fx", verdict->most_speedup);
    return words;
}

static void imbalance_explain(const struct profile *profile, const struct profile_verdict *verdict, FILE *out)
{
    const struct efficiency *efficiency = &profile->efficiency;

    fprintf(out, "Imbalance holds this run back: ranks spend %.0f%% of it waiting for the work of others. ",
            100 * verdict->imbalance_share);
    if (1 - efficiency->load_balance < verdict->imbalance_share / 2)
        fputs("They take turns to be late. ", out);
    else
        fprintf(out, "Rank %d computes longest%s. ", verdict->busiest_rank,
                efficiency->load_balance_out < efficiency->load_balance_in
                    ? ", and the difference lies mostly between nodes"
                    : "");
    fprintf(
        out,
        "Launch settings will not help with that; the most that tuning MPI could gain is %s. To see where "
        "the work is uneven, take a trace with Score-P, Extrae or HPCToolkit.",
        gain_words(verdict).text);
}

static void communication_explain(const struct profile *profile, const struct profile_verdict *verdict,
                                  FILE *out)
{
    const struct crossing *crossing = &verdict->crossing;
    const bool prefers_cyclic = crossing->cyclic < crossing->block;
    const double least = fmin(crossing->block, crossing->cyclic);

    fprintf(out,
            "Launch settings may help: communication takes %.0f%% of this run, so the most that tuning could "
            "gain is %s, if it took no time at all. ",
            100 * verdict->transfer_share, gain_words(verdict).text);
    if (crossing->now - least >= NOTABLE_SHARE)
        fprintf(out, "A %s distribution would cut the bytes that cross nodes from %.0f%% to %.0f%%. ",
                prefers_cyclic ? "cyclic" : "block", 100 * crossing->now, 100 * least);
    fputs("To find the settings, give this file to `mpituner sweep --profile`.", out);
    if (!profile->has_waiting)
        fputs(" Some of that time may be waiting, which --waiting tells apart.", out);
}

static void crowding_explain(const struct profile_verdict *verdict, FILE *out)
{
    fprintf(out,
            "Threads wait for a CPU: one of rank %d did so for %.0f%% of this run, which distorts the "
            "figures below. "
            "Threads, ranks or other jobs share cores; `mpituner check -- LAUNCH LINE` names the cause.",
            verdict->queued_rank, 100 * verdict->queued_share);
}

static char *verdict_words(const struct profile *profile, const struct profile_verdict *verdict)
{
    struct text text;
    FILE *out = text_open(&text);

    if (verdict->queued_share > 0) {
        crowding_explain(verdict, out);
        return text_close(&text);
    }
    switch (verdict->bottleneck) {
    case BOTTLENECK_COMPUTATION:
        fprintf(
            out,
            "Computation takes %.0f%% of this run. Launch settings will not help: the most that tuning MPI "
            "could gain is %s. Look at the compute loops with MAQAO or VTune.",
            100 * profile->efficiency.parallel, gain_words(verdict).text);
        break;
    case BOTTLENECK_IMBALANCE:
        imbalance_explain(profile, verdict, out);
        break;
    case BOTTLENECK_COMMUNICATION:
        communication_explain(profile, verdict, out);
        break;
    case BOTTLENECK_FILES:
        fprintf(
            out,
            "MPI takes %.0f%% of this run, mostly for files, so the most that tuning could gain is %s. "
            "Sweep the benchmarks file_write_all and file_read_all, and look at the file system's striping.",
            100 * verdict->transfer_share, gain_words(verdict).text);
        break;
    }
    return text_close(&text);
}

static void gpu_buffers_note(const struct profile *profile, struct document *document)
{
    struct strlist names = { 0 };
    enum buffers buffers = BUFFERS_HOST;

    ARRAY_FOREACH (const struct profile_call, call, profile->calls)
        if (call->buffers) {
            strlist_add(&names, call->name);
            buffers = call->buffers;
        }
    char *list = strlist_join(&names, ", ");

    if (buffers)
        document_paragraph(document,
                           "The program passes %s buffers to %s. A plan with this profile tunes for those, "
                           "so give it \"gpus_per_node\".",
                           buffers_titles[buffers], list);
    free(list);
    strlist_clear(&names);
}

void profile_add_summary(const struct profile *profile, struct document *document)
{
    const struct profile_verdict verdict = profile_judge(profile);
    char *words = verdict_words(profile, &verdict);
    struct text command;

    shell_write_words(&profile->command, text_open(&command));
    char *line = text_close(&command);
    document_paragraph(document, "Profile%s%s: %d rank%s on %d node%s%s%s, %s from MPI_Init %s.",
                       *line ? " of" : "", line, profile->ranks, plural((size_t)profile->ranks),
                       profile->nodes, plural((size_t)profile->nodes), profile->library ? " with " : "",
                       profile->library ? profile->library : "",
                       quantity_format(QUANTITY_TIME, profile->elapsed_s * 1e6).text,
                       profile->is_partial ? "on, of a run that was stopped" : "to MPI_Finalize");
    document_paragraph(document, "%s", words);
    gpu_buffers_note(profile, document);
    if (profile->is_command_cut)
        document_paragraph(document, "The launch line is not published.");
    if (profile->has_waiting)
        document_paragraph(document,
                           "Note: --waiting puts a barrier before each collective, and its cost counts as "
                           "communication. Take a profile for tuning without it.");
    if (profile->has_threads)
        document_paragraph(document,
                           "Note: threads were in MPI at the same time. A rank counts as in MPI while any "
                           "of its threads is, and the calls' times add up over threads.");
    if (profile->unlisted_bytes > 0)
        document_paragraph(document,
                           "Note: only each rank's busiest peers are listed, with %.0f%% of the bytes.",
                           100 * verdict.crossing.bytes / (verdict.crossing.bytes + profile->unlisted_bytes));
    if (profile->unbinned_calls > 0)
        document_paragraph(document,
                           "Note: %.0f calls are in the totals, but lack a size, peer or site, because a "
                           "table of the profiler was full.",
                           profile->unbinned_calls);
    free(line);
    free(words);
}

void profile_write_text(const struct profile *profile, FILE *out)
{
    struct document document = { 0 };

    profile_add_summary(profile, &document);
    profile_add_tables(profile, SCREEN_ROWS, &document);
    document_write(&document, DOCUMENT_TEXT, out);
    document_clear(&document);
}

void profile_write_json(const struct profile *profile, FILE *out)
{
    const struct profile_verdict verdict = profile_judge(profile);
    cJSON *json = profile_to_json(profile), *crossing = cJSON_AddObjectToObject(json, "crossing_nodes"),
          *object = cJSON_AddObjectToObject(json, "verdict");

    cJSON_AddItemToObject(crossing, "now", json_rounded(verdict.crossing.now, SHARE_DIGITS));
    cJSON_AddItemToObject(crossing, "block", json_rounded(verdict.crossing.block, SHARE_DIGITS));
    cJSON_AddItemToObject(crossing, "cyclic", json_rounded(verdict.crossing.cyclic, SHARE_DIGITS));
    json_add_text(object, "cause", bottleneck_names[verdict.bottleneck]);
    cJSON_AddItemToObject(object, "most_speedup", json_rounded(verdict.most_speedup, SHARE_DIGITS));
    json_take_text(object, "text", verdict_words(profile, &verdict));
    json_write_indented(json, out);
}
