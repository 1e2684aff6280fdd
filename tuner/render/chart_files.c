#include "tuner/render/chart_files.h"

#include "common/file.h"
#include "common/hash.h"
#include "common/memory.h"
#include "common/overwrite.h"

#include <dirent.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { MOST_CHART_BYTES = 64 << 20 };

/* Ends each file. It tells a chart from a copy that the user keeps under another name. */
static char *mark_of(const char *section, const char *name)
{
    return xformat("<!-- mpituner %016" PRIx64 " %016" PRIx64 " -->", hash_text(section), hash_text(name));
}

void chart_files_add(struct chart_files *files, const char *section, const char *name, const char *svg)
{
    char *file = xformat("%s-%s.svg", section, name), *mark = mark_of(section, file);

    strlist_take(&files->names, file);
    strlist_addf(&files->texts, "%s%s\n", svg, mark);
    free(mark);
}

static bool is_of_section(const char *path, const char *name, const char *section)
{
    if (!starts_with(name, section) || !file_is_own(path, OWN_CHART))
        return false;
    struct error ignored;
    char *text = file_read(path, MOST_CHART_BYTES, NULL, &ignored), *mark = mark_of(section, name);
    const bool is_marked = text && strstr(text, mark);

    free(mark);
    free(text);
    return is_marked;
}

static int stale_remove(const struct chart_files *files, const char *directory, struct error *err)
{
    DIR *listing = opendir(directory);
    int rc = 0;

    if (!listing)
        return fail_errno(err, "cannot read %s", directory);
    for (const struct dirent *entry; !rc && (entry = readdir(listing));) {
        if (strlist_contains(&files->names, entry->d_name))
            continue;
        char *path = xformat("%s/%s", directory, entry->d_name);

        for (size_t i = 0; i < files->sections.count && !rc; i++)
            if (is_of_section(path, entry->d_name, files->sections.items[i]) && unlink(path))
                rc = fail_errno(err, "cannot remove the outdated %s", path);
        free(path);
    }
    closedir(listing);
    return rc;
}

int chart_files_save(struct chart_files *files, const char *directory, struct error *err)
{
    struct strlist paths = { 0 };
    int rc = directory_create(directory, err);

    for (size_t i = 0; i < files->names.count && !rc; i++) {
        strlist_addf(&paths, "%s/%s", directory, files->names.items[i]);
        rc = replacement_check(paths.items[i], OWN_CHART, err);
    }
    for (size_t i = 0; i < paths.count && !rc; i++)
        rc = file_replace(paths.items[i], files->texts.items[i], err);
    rc = rc ? rc : stale_remove(files, directory, err);
    strlist_clear(&paths);
    strlist_clear(&files->names);
    strlist_clear(&files->texts);
    strlist_clear(&files->sections);
    return rc;
}
