#include "base/progress.h"

#include <glib.h>
#include <stdio.h>
#include <unistd.h>

enum { BAR_WIDTH = 20, REDRAW_US = 200 * 1000, LINE_US = 15 * 1000 * 1000 };

struct progress progress_start(const char *label)
{
    int64_t now = g_get_monotonic_time();
    return (struct progress){label, now, now, -1, isatty(STDERR_FILENO)};
}

void progress_update(struct progress *progress, double share, const char *note)
{
    int64_t now = g_get_monotonic_time();
    share = CLAMP(share, 0, 1);
    if (progress->first_share < 0)
        progress->first_share = share;
    if (now - progress->shown < (progress->terminal ? REDRAW_US : LINE_US))
        return;
    progress->shown = now;

    g_autoptr(GString) line = g_string_new(progress->label);
    if (progress->terminal) {
        int filled = (int)(share * BAR_WIDTH);
        g_string_append_printf(line, " [%.*s%*s]", filled,
                               "====================", BAR_WIDTH - filled, "");
    }
    g_string_append_printf(line, " %3.0f%%", 100 * share);
    if (share > progress->first_share) {
        double elapsed = (double)(now - progress->started) / G_USEC_PER_SEC;
        long left = (long)(elapsed * (1 - share) / (share - progress->first_share));
        g_string_append_printf(line, ", %ld:%02ld left", left / 60, left % 60);
    }
    if (note)
        g_string_append_printf(line, ", %s", note);
    if (progress->terminal)
        fprintf(stderr, "\r%.79s\033[K", line->str);
    else
        fprintf(stderr, "%s\n", line->str);
}

void progress_clear(const struct progress *progress)
{
    if (progress->terminal)
        fputs("\r\033[K", stderr);
}
