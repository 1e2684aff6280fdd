#include "common/file.h"

#include "common/memory.h"
#include "common/strlist.h"
#include "common/units.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <fnmatch.h>
#include <ftw.h>
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

char *file_read(const char *path, size_t most_bytes, size_t *length, struct error *err)
{
    FILE *in = fopen(path, "re");
    struct text text;
    char block[16384];
    size_t total = 0;
    int rc = 0;

    if (!in) {
        fail_errno(err, "cannot read %s", path);
        return NULL;
    }
    text_open(&text);
    for (size_t got; total <= most_bytes && (got = fread(block, 1, sizeof block, in)); total += got)
        fwrite(block, 1, got, text.out);
    if (ferror(in))
        rc = fail_errno(err, "cannot read %s", path);
    else if (total > most_bytes)
        rc = fail_input(err, "%s is larger than the limit of %s", path, bytes_format(most_bytes).text);
    fclose(in);
    char *data = text_try_close(&text);
    if (!rc && !data)
        rc = fail(err, "there is not enough memory to read %s; see `ulimit -v`, or use another node", path);
    if (rc) {
        free(data);
        return NULL;
    }
    if (length)
        *length = total;
    return data;
}

size_t byte_order_mark_length(const char *text)
{
    static const char mark[] = "\xef\xbb\xbf";

    return starts_with(text, mark) ? strlen(mark) : 0;
}

char *file_read_text(const char *path, size_t most_bytes, struct error *err)
{
    size_t length = 0;
    char *text = file_read(path, most_bytes, &length, err);

    if (text && strlen(text) == length) {
        const size_t mark = byte_order_mark_length(text);

        return memmove(text, text + mark, length - mark + 1);
    }
    if (text)
        fail(err,
             "%s is not plain text: it holds NUL bytes, as UTF-16, workbooks and compressed files do; unpack "
             "it, or save it as UTF-8",
             path);
    err->exit_status = EXIT_BAD_INPUT;
    free(text);
    return NULL;
}

void path_set_readers(const char *path, enum readers readers)
{
    struct stat status;

    if (readers == READERS_BY_UMASK || lstat(path, &status) || S_ISLNK(status.st_mode))
        return;
    const mode_t mode = status.st_mode & ALLPERMS, reading = S_ISDIR(status.st_mode) ? 0555 : 0444;
    chmod(path, readers == READERS_ALL ? mode | reading : mode & ~(mode_t)(S_IRWXG | S_IRWXO));
}

int file_replace(const char *path, const char *text, struct error *err)
{
    return file_replace_for(READERS_BY_UMASK, path, text, err);
}

static int bytes_replace(enum readers readers, mode_t mode, const char *path, const char *bytes,
                         size_t length, struct error *err)
{
    char host[64] = "";

    gethostname(host, sizeof host - 1); /* jobs on two nodes can have the same pid */
    char *temporary = xformat("%s.%s.%ld.tmp", path, host, (long)getpid());
    const int fd = open(temporary, O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, mode);
    FILE *out = fd < 0 ? NULL : checked(fdopen(fd, "w"));

    if (out)
        path_set_readers(temporary, readers);
    const bool written =
        out && fwrite(bytes, 1, length, out) == length && !fflush(out) && !fsync(fileno(out));
    int rc = written ? 0 : fail_errno(err, "cannot write %s", path);

    if (out && fclose(out) && !rc)
        rc = fail_errno(err, "cannot write %s", path);
    if (!rc && rename(temporary, path))
        rc = fail_errno(err, "cannot write %s", path);
    if (rc)
        unlink(temporary);
    free(temporary);
    return rc;
}

int file_replace_for(enum readers readers, const char *path, const char *text, struct error *err)
{
    return bytes_replace(readers, readers == READERS_OWNER ? 0600 : 0666, path, text, strlen(text), err);
}

int program_replace(const char *path, const char *bytes, size_t length, struct error *err)
{
    return bytes_replace(READERS_BY_UMASK, 0755, path, bytes, length, err);
}

int file_check_replaceable(const char *path, struct error *err)
{
    struct stat status;

    if (!lstat(path, &status) && !S_ISREG(status.st_mode))
        return fail_input(err, "%s is not a plain file; name one", path);
    return 0;
}

int directory_create(const char *path, struct error *err)
{
    return directory_create_for(READERS_BY_UMASK, path, err);
}

int directory_create_for(enum readers readers, const char *path, struct error *err)
{
    char *partial = xformat("%s/", path);
    int rc = 0;

    for (char *slash = strchr(partial + 1, '/'); slash && !rc; slash = strchr(slash + 1, '/')) {
        struct stat existing;

        *slash = '\0';
        if (stat(partial, &existing)) {
            if (!mkdir(partial, 0777))
                path_set_readers(partial, readers);
            else if (errno != EEXIST)
                rc = fail_errno(err, "cannot create the directory %s", partial);
        } else if (!S_ISDIR(existing.st_mode))
            rc = fail_input(err, "%s is a file, not a directory", partial);
        *slash = '/';
    }
    free(partial);
    return rc;
}

static int entry_remove(const char *path, const struct stat *info, int type, struct FTW *position)
{
    (void)info, (void)type, (void)position;
    remove(path);
    return 0;
}

void directory_remove(const char *path)
{
    nftw(path, entry_remove, 16, FTW_DEPTH | FTW_PHYS);
}

char *path_absolute(const char *path)
{
    char *real = realpath(path, NULL), *here = real || *path == '/' ? NULL : checked(get_current_dir_name());

    real = real ? real : here ? xformat("%s/%s", here, path) : xstrdup(path);
    free(here);
    return real;
}

int directory_glob(const char *directory, const char *pattern, struct strlist *paths)
{
    struct dirent **entries = NULL;
    const int count = scandir(directory, &entries, NULL, versionsort);

    for (int i = 0; i < count; i++) {
        if (!fnmatch(pattern, entries[i]->d_name, FNM_PERIOD | FNM_EXTMATCH))
            strlist_addf(paths, "%s/%s", directory, entries[i]->d_name);
        free(entries[i]);
    }
    free((void *)entries);
    return count < 0 ? -1 : 0;
}
