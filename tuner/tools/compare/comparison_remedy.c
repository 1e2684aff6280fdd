/* The commands that get the data which a comparison lacks. */
#include "tuner/tools/compare/comparison_steps.h"

#include "tuner/model/paths.h"
#include "tuner/render/shell.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#define TURNS_ADVICE                                                                                         \
    "# Best: let the libraries take turns on the same nodes. Give `mpituner compare` a --module or an\n"     \
    "# --mpi for each.\n"

/* As the user named it, less any slash at its end. The caller frees it. */
static char *path_of(const struct source *source)
{
    char *path = xstrdup(source->path ? source->path : source->results->directory);

    for (size_t end = strlen(path); end > 1 && path[end - 1] == '/'; end--)
        path[end - 1] = '\0';
    return path;
}

/* Clears `words`. */
static void command_write(const char *command, struct strlist *words, FILE *out)
{
    fprintf(out, "mpituner %s", command);
    shell_write_words(words, out);
    fputc('\n', out);
    strlist_clear(words);
}

static void operand_add(const char *path, const char *mpi, struct strlist *words)
{
    strlist_addf(words, "%s%s%s%s", *path == '-' ? "./" : "", path, mpi ? ":" : "", mpi ? mpi : "");
}

static void sources_add(const struct comparison_request *request, int side, struct strlist *words)
{
    ARRAY_FOREACH (const struct source, source, request->sources[side]) {
        char *path = path_of(source);

        operand_add(path, source->mpi, words);
        free(path);
    }
}

static void options_add(const struct comparison_request *request, struct strlist *words)
{
    strlist_addf(words, "--threshold=%g", 100 * (request->threshold - 1));
    if (request->reference)
        strlist_addf(words, "--reference=%s", request->reference);
}

static void turns_ask(const struct comparison_request *request, FILE *out)
{
    struct strlist words = { 0 };
    double spent_s = 0;

    ARRAY_FOREACH (struct target *const, target, request->sources[SIDE_OLD].items->results->targets)
        spent_s += target_seconds(*target);
    sources_add(request, SIDE_OLD, &words);
    sources_add(request, SIDE_NEW, &words);
    options_add(request, &words);
    strlist_addf(&words, "--budget=%.0fm", 1 + ceil(3 * spent_s / 60));
    fputs("# Let them take more turns. On a cluster, run this inside a job.\n", out);
    command_write("compare", &words, out);
}

static void sweeps_ask(const struct comparison_request *request, FILE *out)
{
    struct strlist sides[SIDE_COUNT] = { 0 }, words = { 0 }, asked = { 0 };
    const size_t held = request->sources[SIDE_OLD].count < request->sources[SIDE_NEW].count
                            ? request->sources[SIDE_OLD].count
                            : request->sources[SIDE_NEW].count;

    fputs(TURNS_ADVICE
          "# Or repeat the sweeps, each in a job of its own and with the software of its side.\n",
          out);
    for (int side = 0; side < SIDE_COUNT; side++)
        sources_add(request, side, &sides[side]);
    for (size_t copy = held + 1; copy == held + 1 || copy <= LEAST_ALLOCATIONS; copy++)
        for (int side = 0; side < SIDE_COUNT; side++) {
            const struct source *source = request->sources[side].items;
            char *path = path_of(source), *again = xformat("%s.%zu", path, copy);

            operand_add(again, source->mpi, &sides[side]);
            if (!strlist_contains(&asked, again)) {
                strlist_take(&words, sweep_plan_path(path));
                strlist_add(&words, "-o");
                strlist_add(&words, again);
                command_write("sweep", &words, out);
            }
            strlist_take(&asked, again);
            free(path);
        }
    strlist_add(&sides[SIDE_OLD], "vs");
    strlist_add_all(&sides[SIDE_OLD], &sides[SIDE_NEW]);
    options_add(request, &sides[SIDE_OLD]);
    command_write("compare", &sides[SIDE_OLD], out);
    strlist_clear(&sides[SIDE_NEW]);
    strlist_clear(&asked);
}

char *remedy_make(const struct comparison_request *request)
{
    const struct source *old = request->sources[SIDE_OLD].items, *new = request->sources[SIDE_NEW].items;
    struct text text;
    FILE *out = text_open(&text);

    if (results_are_imported(old->results) || results_are_imported(new->results))
        fputs(
            TURNS_ADVICE
            "# Or run each benchmark three times or more a side, in separate jobs, alternately if you can.\n"
            "# Import the new logs as you did these, or name all the benchmark's files, with `vs` between\n"
            "# the old and the new.\n",
            out);
    else if (request_is_of_one_sweep(request))
        turns_ask(request, out);
    else
        sweeps_ask(request, out);
    return text_close(&text);
}

char *example_side_make(const struct comparison_request *request)
{
    for (int side = 0; side < SIDE_COUNT; side++)
        ARRAY_FOREACH (const struct source, source, request->sources[side])
            ARRAY_FOREACH (struct target *const, target, source->results->targets) {
                if (source->mpi || same_text((*target)->mpi, source->results->targets.items[0]->mpi))
                    continue;
                char *path = path_of(source), *operand = xformat("%s:%s", path, (*target)->mpi),
                     *quoted = shell_quote(operand);

                free(path);
                free(operand);
                return quoted;
            }
    return NULL;
}
