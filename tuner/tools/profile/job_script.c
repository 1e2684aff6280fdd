#include "tuner/tools/profile/job_script.h"

#include "common/file.h"
#include "tuner/launcher/launcher.h"

#include <string.h>
#include <sys/stat.h>

enum { START_BYTES = 512 };

/* Returns false for anything but a plain file of text. */
static bool start_read(const char *path, char start[START_BYTES])
{
    struct stat status;
    FILE *in = !stat(path, &status) && S_ISREG(status.st_mode) ? fopen(path, "re") : NULL;

    if (!in)
        return false;
    const size_t length = fread(start, 1, START_BYTES - 1, in);

    fclose(in);
    start[length] = '\0';
    return strlen(start) == length;
}

bool is_job_script(const char *word)
{
    char start[START_BYTES];

    return start_read(word, start) && (!launcher_named(word) || same_text(strrchr(word, '.'), ".sh"));
}

void job_script_command(const struct strlist *words, struct strlist *argv)
{
    char start[START_BYTES];

    if (is_job_script(words->items[0]) && start_read(words->items[0], start)) {
        /* As the kernel reads it: a program, and at most one argument. */
        char *rest = starts_with(start, "#!") ? start + strlen("#!") : start + strlen(start);

        for (char *end = rest + strcspn(rest, "\r\n"); *end = '\0', end > rest && strchr(" \t", end[-1]);)
            end--;
        rest += strspn(rest, " \t");
        strlist_add(argv, *rest ? strsep(&rest, " \t") : "bash");
        if (rest && *rest)
            strlist_add(argv, rest + strspn(rest, " \t"));
    }
    strlist_add_all(argv, words);
}
