#include "tuner/tools/import/import_osu.h"

#include <string.h>

static const char *const devices[] = { "cuda", "rocm", "openacc", "sycl", "managed", "gpu", NULL };

/* Each place is the first word of its text. */
static struct name memory_between(const char *from, const char *to)
{
    struct name places;

    snprintf(places.text, sizeof places.text, "%.*s to %.*s", (int)strcspn(from, " "), from,
             (int)strcspn(to, " "), to);
    return name_of(places.text);
}

struct name memory_of_line(const char *text)
{
    const char *first = text_after(text, "Send Buffer on");

    first = first ? first : text_after(text, "Rank 0 Memory on");
    const char *second = first ? strcasestr(first, " on ") : NULL;
    return second ? memory_between(first, second + strlen(" on ")) : name_of("");
}

/* For one of the two arguments that may end OSU's command line; or NULL. */
static const char *place_of(const char *word)
{
    static const char *const managed[] = { "M", "MD", "MH", NULL };

    return same_text(word, "D")       ? "device"
           : same_text(word, "H")     ? "host"
           : is_one_of(word, managed) ? "managed"
                                      : NULL;
}

struct name memory_of_command(const char *text, const char *program)
{
    const char *arguments = strstr(text, program);
    const bool is_launch = strstr(text, "mpirun") || strstr(text, "mpiexec") || strstr(text, "srun");
    struct name memory = name_of(arguments && is_launch ? HOST_MEMORY : "");
    struct strlist words = { 0 };

    strlist_split(&words, arguments ? arguments : "", " ");
    for (size_t i = 1; i < words.count; i++) {
        const char *word = words.items[i],
                   *value = text_after(word, word[1] == '-' ? "--accelerator=" : "-d");

        if (is_one_of(value ? value : word, devices))
            memory = name_of(value ? value : word);
        else if (place_of(words.items[i - 1]) && place_of(word))
            memory = memory_between(place_of(words.items[i - 1]), place_of(word));
    }
    strlist_clear(&words);
    return memory;
}

struct name memory_of_path(const char *path)
{
    static const char *const denials[] = { "host", "cpu", "no", "non", "without", NULL };
    struct strlist words = { 0 };
    const char *device = HOST_MEMORY;
    bool is_denied = false;

    strlist_split(&words, name_of(basename(path)).text, "_");
    for (size_t i = 0; i < words.count; i++) {
        device = is_one_of(words.items[i], devices) ? words.items[i] : device;
        is_denied |= is_one_of(words.items[i], denials);
    }
    const struct name memory = name_of(is_denied ? HOST_MEMORY : device);
    strlist_clear(&words);
    return memory;
}
