/* Which MPI library a program will load, also where no word of the line links one. */
#include "tuner/tools/profile/profiler.h"

#include "common/file.h"
#include "tuner/launch/linked_mpi.h"
#include "tuner/launcher/launcher.h"
#include "tuner/os/process.h"

#include <fnmatch.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { MOST_WRAPPER_BYTES = 1 << 20, QUESTION_TIMEOUT_S = 60 };

#define WORD_ENDS " \t\r\n\"';&|()<>=!"

/* The words that a script among the line's may start, with exported variables such as $EXE filled in. */
static void script_words_add(const char *word, struct strlist *words)
{
    struct error unread;
    struct strlist inner = { 0 };
    char *path = launched_file_find(word),
         *text = path ? file_read(path, MOST_WRAPPER_BYTES, NULL, &unread) : NULL;

    if (text && starts_with(text, "#!"))
        strlist_split(&inner, text, WORD_ENDS);
    for (size_t i = 0; i < inner.count; i++) {
        char *name = inner.items[i] + strspn(inner.items[i], "${");

        name[strcspn(name, "}")] = '\0';
        const char *value = *inner.items[i] == '$' ? getenv(name) : NULL;
        if (value)
            strlist_split(words, value, " ");
        else if (starts_with(basename(name), "python"))
            strlist_add_once(words, name);
    }
    strlist_clear(&inner);
    free(text);
    free(path);
}

/* Finding the module's file does not import it, so MPI does not start. */
static void mpi4py_add(const char *interpreter, struct strlist *modules)
{
    struct strlist argv = { 0 };
    struct error absent;
    char *answer = NULL;

    strlist_add(&argv, interpreter);
    strlist_split(&argv, "-B -c", " ");
    strlist_add(&argv, "import importlib.util as u; print(u.find_spec('mpi4py.MPI').origin)");
    if (!process_capture(&argv, NULL, QUESTION_TIMEOUT_S, &answer, NULL, &absent))
        strlist_split(modules, answer, "\n");
    strlist_clear(&argv);
    free(answer);
}

/* A path that stands where the program should, and is no option's value; or NULL. */
static const char *absent_program(const struct strlist *line)
{
    for (size_t i = 1; i < line->count; i++) {
        const char *word = line->items[i], *before = line->items[i - 1];
        char *path = launched_file_find(word);
        const bool is_there = path != NULL;

        free(path);
        if (is_there)
            break;
        if (!fnmatch("?(.|..)/*", word, FNM_EXTMATCH) && (*before != '-' || strchr(before, '=')) &&
            access(word, F_OK))
            return word;
    }
    return NULL;
}

char *program_mpi_find(const struct strlist *line, const struct profiler_options *options, struct error *err)
{
    struct strlist words = { 0 }, hidden = { 0 };
    struct error none;
    char *library = options->program ? NULL : linked_mpi_find(line, err);

    if (library)
        return library;
    if (options->program) {
        strlist_add(&hidden, options->program);
        fail_input(err, "--program: %s is no file that links a shared MPI library", options->program);
    } else if (launcher_named(line->items[0]) && absent_program(line))
        fail_input(err, "there is no program %s", absent_program(line));
    else {
        for (size_t i = 1; i < line->count; i++)
            script_words_add(line->items[i], &hidden);
        strlist_add_all(&words, line);
        strlist_add_all(&words, &hidden);
    }
    for (size_t i = 0; i < words.count; i++)
        if (!fnmatch("python*([0-9.])?(t)", basename(words.items[i]), FNM_EXTMATCH))
            mpi4py_add(words.items[i], &hidden);
    library = linked_mpi_find(&hidden, &none);
    strlist_clear(&words);
    strlist_clear(&hidden);
    return library;
}
