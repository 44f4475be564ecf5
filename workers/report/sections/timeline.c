/* Which worker ran which kind of task when.
 *
 * A run's starts are laid end to end. Time is cut into slices, each showing one task, so the size
 * of the figure does not grow with the number of tasks.
 */
#include <math.h>
#include <string.h>

#include "workers/report/draw/axis.h"
#include "workers/report/draw/style.h"
#include "workers/report/sections/sections.h"

enum { SLICES = 900, MOST_LANES = 96, NAMED_LANES = 16, WIDE = 860 };

struct session {
    double first, last, offset;
    GPtrArray *workers; /* the index of a name is its lane */
};

struct timeline {
    const struct run *run;
    struct session *sessions;
    double seconds;
    guint lanes, workers; /* drawn, and the most in any session */
    GPtrArray *kinds;
    const struct span **slices; /* [lanes][SLICES] */
};

static const char *kind_of(const struct span *span)
{
    return span->failed ? "failed" : span->kind ? span->kind : "earlier grid";
}

static guint index_of(GPtrArray *names, const char *name)
{
    guint index = names->len;
    if (!g_ptr_array_find(names, name, &index))
        g_ptr_array_add(names, (void *)name);
    return MIN(index, names->len - 1);
}

static void measure(struct timeline *timeline)
{
    const struct run *run = timeline->run;
    for (int s = 0; s <= run->sessions; s++)
        timeline->sessions[s] = (struct session){INFINITY, -INFINITY, 0, g_ptr_array_new()};
    for (guint i = 0; i < run->spans->len; i++) {
        const struct span *span = &g_array_index(run->spans, struct span, i);
        struct session *session = &timeline->sessions[span->session];
        session->first = fmin(session->first, span->start);
        session->last = fmax(session->last, span->start + span->length);
        index_of(session->workers, span->worker);
        index_of(timeline->kinds, kind_of(span));
        timeline->workers = MAX(timeline->workers, MAX(session->workers->len, (guint)span->cores));
    }
    for (int s = 0; s <= run->sessions; s++) {
        timeline->sessions[s].offset = timeline->seconds;
        timeline->seconds += fmax(timeline->sessions[s].last - timeline->sessions[s].first, 0);
    }
    timeline->seconds = fmax(timeline->seconds, 0.001);
    timeline->lanes = MIN(timeline->workers, MOST_LANES);
}

/* Returns false, leaving it as it was, if `only_free` and the lane is busy in that time. */
static bool occupy(const struct timeline *timeline, guint lane, const struct span *span,
                   bool only_free)
{
    const struct session *session = &timeline->sessions[span->session];
    double start = session->offset + span->start - session->first;
    int from = (int)fmin(SLICES * start / timeline->seconds, SLICES - 1);
    int to = (int)fmin(fmax(SLICES * (start + span->length) / timeline->seconds, from + 1), SLICES);
    const struct span **slices = timeline->slices + lane * SLICES;
    for (int i = from + 1; only_free && i < to - 1; i++)
        if (slices[i])
            return false;
    for (int i = from; i < to; i++)
        if (!slices[i] || span->failed || (!slices[i]->failed && span->length > slices[i]->length))
            slices[i] = span;
    return true;
}

/* The journal names only the worker that leads a training group. Its other cores are drawn on lanes
 * that are idle meanwhile. */
static void fill(const struct timeline *timeline)
{
    const GArray *spans = timeline->run->spans;
    for (int pass = 0; pass < 2; pass++)
        for (guint i = 0; i < spans->len; i++) {
            const struct span *span = &g_array_index(spans, struct span, i);
            guint own = index_of(timeline->sessions[span->session].workers, span->worker);
            if (pass == 0 && own < timeline->lanes)
                occupy(timeline, own, span, false);
            for (guint lane = 0, cores = 1;
                 pass == 1 && lane < timeline->lanes && cores < (guint)span->cores; lane++)
                cores += lane != own && occupy(timeline, lane, span, true);
        }
}

/* Neighbours of one kind are joined, unless one is long enough to be told apart. */
static void draw_lane(const struct span **slices, const char *kind, struct box lane,
                      struct drawing *figure, GArray *named)
{
    double slice = lane.width / SLICES;
    for (int from = 0, to = 1; from < SLICES; from = to++) {
        if (!slices[from] || kind_of(slices[from]) != kind)
            continue;
        while (to < SLICES && slices[to] == slices[from])
            to++;
        bool alone = (to - from) * slice >= 4;
        while (!alone && to < SLICES && slices[to] && kind_of(slices[to]) == kind &&
               (slices[to] == slices[to - 1] || slices[MIN(to + 12, SLICES - 1)] != slices[to]))
            to++;
        struct box box = {lane.x + from * slice, lane.y, (to - from) * slice - 0.6 * alone,
                          lane.height};
        drawing_box(figure, box, 0);
        if (box.height >= 9 && box.width > drawing_text_width(STYLE_SMALL(), kind) + 6)
            g_array_append_val(named, box);
    }
}

static void draw_lanes(const struct timeline *timeline, struct box first, struct drawing *figure)
{
    for (guint k = 0; k < timeline->kinds->len; k++) {
        const char *kind = timeline->kinds->pdata[k];
        g_autoptr(GArray) named = g_array_new(FALSE, FALSE, sizeof(struct box));
        drawing_path(figure, (struct paint){.fill = style_colour(k)});
        for (guint lane = 0; lane < timeline->lanes; lane++)
            draw_lane(timeline->slices + lane * SLICES, kind,
                      (struct box){first.x, first.y + lane * first.height, first.width,
                                   0.84 * first.height},
                      figure, named);
        for (guint i = 0; i < named->len; i++) {
            struct box box = g_array_index(named, struct box, i);
            drawing_text(figure, box.x + 3, box.y + box.height / 2 + 2.4,
                         (struct font){.size = 7, .colour = STYLE_PAPER}, kind);
        }
    }
}

static struct drawing *draw(const struct timeline *timeline, double width, const char *title)
{
    g_autoptr(GString) subtitle = g_string_new(NULL);
    if (timeline->workers > timeline->lanes)
        g_string_printf(subtitle, "The first %u of %u workers. ", timeline->lanes,
                        timeline->workers);
    if (timeline->run->sessions > 1)
        g_string_append(subtitle, "Dashed lines divide the run's starts.");
    struct drawing *figure = style_figure(width, title, subtitle->str);
    style_legend(figure, (const char *const *)timeline->kinds->pdata, timeline->kinds->len,
                 STYLE_KEY_SWATCH);
    double unit = timeline->seconds > 3 * 3600 ? 3600 : timeline->seconds > 300 ? 60 : 1;
    g_auto(Axis) axis = axis_create(0, timeline->seconds / unit, false, false);
    bool named = timeline->lanes <= NAMED_LANES;
    axis.start = named ? 38 : 2 * STYLE_MARGIN;
    axis.end = width - 2 * STYLE_MARGIN;
    struct box first = {axis.start, figure->height + 2, axis.end - axis.start,
                        CLAMP(190.0 / timeline->lanes, 2, 18)};
    draw_lanes(timeline, first, figure);
    for (guint lane = 0; named && lane < timeline->lanes; lane++) {
        g_autofree char *name = g_strdup_printf("worker %u", lane + 1);
        drawing_text(figure, STYLE_MARGIN, first.y + (lane + 0.42) * first.height + 2.4,
                     STYLE_SMALL(), name);
    }
    figure->height = first.y + timeline->lanes * first.height + 1;
    drawing_path(figure, (struct paint){0, STYLE_INK, 0.6, 1.5});
    for (int s = 1; s <= timeline->run->sessions; s++) {
        double x = axis_place(&axis, timeline->sessions[s].offset / unit);
        if (x > axis.start && x < axis.end)
            drawing_segment(figure, x, first.y - 3, x, figure->height);
    }
    axis_draw_below(&axis, figure, axis.start, axis.end,
                    unit == 1    ? "seconds"
                    : unit == 60 ? "minutes"
                                 : "hours");
    return figure;
}

void section_timeline(struct page *page, const struct run *run)
{
    if (run->spans->len == 0 || !page_wants(page))
        return;
    g_autofree struct session *sessions = g_new(struct session, run->sessions + 1);
    g_autoptr(GPtrArray) kinds = g_ptr_array_new();
    struct timeline timeline = {run, sessions, .kinds = kinds};
    measure(&timeline);
    g_autofree const struct span **slices = g_new0(const struct span *, timeline.lanes *SLICES);
    timeline.slices = slices;
    fill(&timeline);
    g_autofree char *title = g_strconcat("Tasks on workers: ", run->name, NULL);
    page_figure(page, title, draw(&timeline, DRAWING_COLUMN, title), draw(&timeline, WIDE, title));
    for (int s = 0; s <= run->sessions; s++)
        g_ptr_array_unref(sessions[s].workers);
}
