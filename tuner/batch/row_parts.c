#include "tuner/batch/row_parts.h"

#include <stdlib.h>

#include "common/file.h"
#include "tuner/format/shell_words.h"

enum { MOST_HOST_FILE_BYTES = 256 << 20 };

static int count_order(const void *a, const void *b)
{
    return (*(const int *)a > *(const int *)b) - (*(const int *)a < *(const int *)b);
}

void cluster_take_commonest(struct cluster *cluster, struct counts *cores)
{
    int alike = 0;

    if (cores->count)
        qsort(cores->items, cores->count, sizeof *cores->items, count_order);
    for (size_t i = 0; i < cores->count; i++) {
        alike = i && cores->items[i] == cores->items[i - 1] ? alike + 1 : 1;
        if (cores->items[i] > 0 && alike >= cluster->nodes) {
            cluster->nodes = alike;
            cluster->cores_per_node = cores->items[i];
        }
    }
    free(cores->items);
    *cores = (struct counts){ 0 };
}

int host_file_read(const char *variable, struct strlist *lines, struct error *err)
{
    const char *path = getenv(variable);

    if (!path)
        return fail(err, "%s is not set; run this from the job's script, on its first node", variable);
    char *text = file_read(path, MOST_HOST_FILE_BYTES, NULL, err);
    if (!text)
        return fail_within(err, "%s", variable);
    strlist_split(lines, text, "\r\n");
    free(text);
    return lines->count ? 0 : fail(err, "%s, which %s names, lists no hosts", path, variable);
}

char *host_file_write(const struct allocation *allocation, const struct shape *shape, const char *name,
                      const struct strlist *lines)
{
    char *directory = xformat("%s/hosts-%dx%dx%d", allocation->scratch, shape->nodes, shape->ranks_per_node,
                              shape->threads_per_rank);
    char *path = xformat("%s/%s", directory, name), *joined = strlist_join(lines, "\n"),
         *text = xformat("%s\n", joined);
    struct error left_to_launcher;

    if (!directory_create(directory, &left_to_launcher))
        file_replace(path, text, &left_to_launcher);
    free(text);
    free(joined);
    free(directory);
    return path;
}

void shell_words_quote(const struct strlist *words, struct strlist *argv)
{
    for (size_t i = 0; i < words->count; i++)
        strlist_take(argv, shell_quote(words->items[i]));
}

void options_add_keys(const struct plan_job *keys, const char *partition, const char *account,
                      struct strlist *options)
{
    if (keys->partition)
        strlist_addf(options, "%s%s", partition, keys->partition);
    if (keys->account)
        strlist_addf(options, "%s%s", account, keys->account);
    strlist_add_all(options, &keys->options);
}

void options_add_list(struct strlist *options, const char *start, const struct strlist *items,
                      const char *separator, const char *end)
{
    char *list = strlist_join(items, separator);

    strlist_addf(options, "%s%s%s", start, list, end);
    free(list);
}
