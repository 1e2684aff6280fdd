#include "tuner/search/progress.h"

#include "common/strlist.h"
#include "common/units.h"
#include "tuner/os/process.h"

#include <math.h>
#include <stdarg.h>
#include <stdlib.h>
#include <unistd.h>

#define WIPE_LINE "\r\033[K"
#define LOG_INTERVAL_S 30.0

struct progress progress_create(FILE *out)
{
    return (struct progress){ .out = out,
                              .is_terminal = isatty(fileno(out)) && !same_text(getenv("TERM"), "dumb") };
}

void progress_finish(struct progress *progress)
{
    if (progress->line_is_open)
        fputs(WIPE_LINE, progress->out);
    progress->line_is_open = false;
}

void progress_update(struct progress *progress, const char *activity, size_t launches, double seconds_left)
{
    const double now = monotonic_seconds();

    if (!progress->out || (!progress->is_terminal && activity == progress->logged_activity &&
                           now - progress->logged_at < LOG_INTERVAL_S))
        return;
    progress_finish(progress);
    fprintf(progress->out, "  %s: launch %zu, about %s left%s", activity, launches + 1,
            duration_format(fmax(1, round(seconds_left))).text, progress->is_terminal ? "" : "\n");
    progress->line_is_open = progress->is_terminal;
    progress->logged_activity = activity;
    progress->logged_at = now;
}

void progress_say(struct progress *progress, const char *format, ...)
{
    va_list args;

    if (!progress->out)
        return;
    progress_finish(progress);
    va_start(args, format);
    vfprintf(progress->out, format, args);
    va_end(args);
    fputc('\n', progress->out);
}
