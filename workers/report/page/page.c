#include "workers/report/page/page.h"

#include <string.h>

#include "workers/report/draw/svg.h"
#include "workers/report/page/escape.h"
#include "workers/report/page/forms.h"

enum { DOWNLOADS_ALLOWANCE = 600 * 1000, MOST_DOWNLOAD_ENTRIES = 4000, MAX_DEPTH = 16 };

#define POLICY                                                                                     \
    "default-src 'none'; img-src data:; style-src 'unsafe-inline'; script-src 'unsafe-inline'"
#define EXPORT_HINT "<code>groundwork report --export DIR</code>"

static const unsigned char style[] = {
#include "page.css.inc"
};
static const unsigned char script[] = {
#include "page.js.inc"
};

/* An open element: where it starts, and where its contents do. */
struct opening {
    size_t start, contents;
    bool hidden; /* there was no room for it */
};

struct page {
    struct export *export;
    GString *body, *contents; /* the second is the table of contents */
    char *section;
    struct opening openings[MAX_DEPTH]; /* the section's is the first */
    int depth;
    size_t head_size, limit, download_bytes;
    int left_out;
};

struct page *page_create(struct export *export)
{
    struct page *page = g_new(struct page, 1);
    *page = (struct page){export, g_string_new(NULL), g_string_new(NULL), .limit = SIZE_MAX};
    return page;
}

static bool is_hidden(const struct page *page)
{
    return page->openings[page->depth].hidden;
}

bool page_shows(const struct page *page)
{
    return !is_hidden(page) && page->body->len < page->limit;
}

bool page_exports(const struct page *page)
{
    return page->export->folder != NULL;
}

/* Whether there is room for one more item, which is counted if not. */
static bool admit(struct page *page)
{
    page->left_out += !page_shows(page) && !is_hidden(page);
    return page_shows(page);
}

bool page_wants(struct page *page)
{
    return page_exports(page) || admit(page);
}

void page_printf(struct page *page, const char *format, ...)
{
    if (is_hidden(page))
        return;
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *markup = g_markup_vprintf_escaped(format, arguments);
    va_end(arguments);
    g_string_append(page->body, markup);
}

void page_open(struct page *page, const char *class_name, const char *label)
{
    g_assert(page->depth + 1 < MAX_DEPTH);
    struct opening opening = {page->body->len, 0, !admit(page)};
    page->openings[++page->depth] = opening;
    if (label)
        page_printf(page, "<div class=\"%s\" data-label=\"%s\">", class_name, label);
    else
        page_printf(page, "<div class=\"%s\">", class_name);
    page->openings[page->depth].contents = page->body->len;
}

void page_close(struct page *page)
{
    struct opening opening = page->openings[page->depth--];
    if (page->body->len == opening.contents)
        g_string_truncate(page->body, opening.start);
    else
        g_string_append(page->body, "</div>\n");
}

static void end_section(struct page *page)
{
    g_autofree char *title = g_steal_pointer(&page->section);
    if (!title) {
        page->head_size = page->body->len;
    } else if (page->body->len == page->openings[0].contents) {
        g_string_truncate(page->body, page->openings[0].start);
    } else {
        if (page->left_out > 0)
            page_printf(page,
                        "<p class=\"notice omitted\">To keep the page small, %d more %s left out "
                        "here. " EXPORT_HINT " writes every table and figure.</p>",
                        page->left_out, page->left_out == 1 ? "part is" : "parts are");
        g_string_append(page->body, "</section>\n");
        g_autofree char *anchor = g_ascii_strdown(title, -1);
        g_string_append_printf(page->contents, "<a href=\"#%s\">%s</a>", anchor, title);
    }
}

void page_section(struct page *page, const char *title, const char *introduction, size_t allowance)
{
    end_section(page);
    g_autofree char *anchor = g_ascii_strdown(title, -1);
    page->section = g_strdup(title);
    page->left_out = 0;
    page->limit = page->body->len + allowance;
    page->openings[0].start = page->body->len;
    page_printf(page, "<section id=\"%s\"><h2>%s</h2>", anchor, title);
    if (*introduction)
        page_printf(page, "<p class=lead>%s</p>\n", introduction);
    page->openings[0].contents = page->body->len;
}

static void offer_downloads(struct page *page, const struct sheet *sheet)
{
    if (sheet->entries->len > MOST_DOWNLOAD_ENTRIES)
        return;
    g_autoptr(GString) markup = g_string_new(NULL);
    g_autoptr(GString) text = g_string_new(NULL);
    for (size_t i = 0; i < G_N_ELEMENTS(forms); i++) {
        forms[i].append(g_string_truncate(text, 0), sheet);
        g_string_append_printf(markup, "<template data-form=%s data-ending=%s>", forms[i].name,
                               forms[i].ending);
        escape_html(markup, text->str);
        g_string_append(markup, "</template>");
    }
    if (page->download_bytes + markup->len > DOWNLOADS_ALLOWANCE)
        return;
    page->download_bytes += markup->len;
    page->limit += markup->len;
    g_string_append(page->body, markup->str);
}

static void show_sheet(struct page *page, const char *name, const struct sheet *sheet)
{
    size_t room = page->limit - page->body->len;
    page_printf(page,
                "<div class=\"card sheet\" data-name=\"%s\"><header><h3>%s</h3></header><p>%s</p>"
                "<div class=scroll tabindex=0>",
                name, sheet->title, sheet->caption);
    guint shown = forms_append_html(page->body, sheet, room);
    page_printf(page, "</div>");
    if (shown < sheet_rows(sheet))
        page_printf(page,
                    "<p class=\"notice omitted\">To keep the page small, it shows %u of this "
                    "table's %u rows. " EXPORT_HINT " writes them all.</p>",
                    shown, sheet_rows(sheet));
    for (guint i = 0; i < sheet->notes->len; i++)
        page_printf(page, "<p class=note>%s</p>", (const char *)sheet->notes->pdata[i]);
    offer_downloads(page, sheet);
    page_printf(page, "</div>\n");
}

void page_sheet(struct page *page, struct sheet *sheet)
{
    if (sheet->entries->len > 0) {
        g_autofree char *name = export_name(page->export, sheet->title);
        export_sheet(page->export, name, sheet);
        if (admit(page))
            show_sheet(page, name, sheet);
    }
    sheet_destroy(sheet);
}

void page_figure(struct page *page, const char *title, struct drawing *drawing,
                 struct drawing *wide)
{
    g_autofree char *name = export_name(page->export, title);
    export_figure(page->export, name, drawing, title);
    if (admit(page)) {
        page_printf(page, "<figure class=\"card%s\" data-name=\"%s\">", wide ? " wide" : "", name);
        svg_append(page->body, wide ? wide : drawing, title);
        page_printf(page, "</figure>\n");
    }
    drawing_destroy(drawing);
    drawing_destroy(wide);
}

void page_export_figure(struct page *page, const char *title, struct drawing *drawing)
{
    g_autofree char *name = export_name(page->export, title);
    export_figure(page->export, name, drawing, title);
    drawing_destroy(drawing);
}

GString *page_finish(struct page *page, const char *title)
{
    end_section(page);
    GString *html = g_string_new(
        PAGE_SIGNATURE "<html lang=en><head><meta charset=utf-8>\n"
                       "<meta name=viewport content=\"width=device-width,initial-scale=1\">\n"
                       "<meta http-equiv=Content-Security-Policy content=\"" POLICY "\">\n"
                       "<link rel=icon href=\"data:,\"><title>");
    escape_html(html, title);
    g_string_append_printf(html, " · Groundwork</title>\n<style>%s</style></head>\n<body>", style);
    g_string_append_len(html, page->body->str, (gssize)page->head_size);
    g_string_append_printf(html, "<nav><div>%s</div></nav>\n<main>", page->contents->str);
    g_string_append(html, page->body->str + page->head_size);
    g_string_append_printf(html,
                           "</main>\n<footer>Made by Groundwork " GROUNDWORK_VERSION
                           ". " EXPORT_HINT
                           " writes every table as CSV, Markdown and LaTeX, and every figure as "
                           "SVG and PDF.</footer>\n<script>%s</script></body></html>\n",
                           script);
    g_string_free(page->body, TRUE);
    g_string_free(page->contents, TRUE);
    g_free(page);
    return html;
}
