/* Writes the rating page's markup around rating.css and rating.js. */
#include "workers/explain/study/page.h"

static const unsigned char style[] = {
#include "rating.css.inc"
};
static const unsigned char script[] = {
#include "rating.js.inc"
};

/* Escapes every argument. */
G_GNUC_PRINTF(2, 3) static void add(GString *html, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *text = g_markup_vprintf_escaped(format, arguments);
    va_end(arguments);
    g_string_append(html, text);
}

static void add_findings(GString *html, const struct lexicon *lexicon, const struct chain *chain,
                         bool present)
{
    bool said[LEXICON_MAX_CONCEPTS] = {false};
    for (int i = 0; i < chain->count; i++)
        said[chain->statements[i].term] |= chain->statements[i].present == present;
    add(html, "<dt>%s</dt><dd><ul class=\"%s\">", present ? "Present" : "Absent",
        present ? "present" : "absent");
    size_t start = html->len;
    for (int term = 0; term < lexicon->count; term++)
        if (said[term])
            add(html, "<li>%s</li>", lexicon->terms[term].phrase);
    g_string_append(html, html->len > start ? "" : "<li class=\"none\">none listed</li>");
    g_string_append(html, "</ul></dd>\n");
}

static void add_item(GString *html, const struct study_page *page, size_t item, const char *others)
{
    static const char *const degrees[] = {"Very likely", "Likely", "Cannot tell", "Likely",
                                          "Very likely"};
    add(html, "<fieldset id=\"item-%zu\"><legend>%zu of %zu</legend>\n<dl>", item + 1, item + 1,
        page->count);
    add_findings(html, page->lexicon, page->chains[item], true);
    add_findings(html, page->lexicon, page->chains[item], false);
    g_string_append(html, "</dl><div class=\"scale\">\n");
    for (int letter = 'A'; letter <= 'E'; letter++)
        add(html,
            "<label><input type=\"radio\" name=\"%zu\" value=\"%c\"><b>%c</b> %s <span>%s</span>"
            "</label>\n",
            item + 1, letter, letter, degrees[letter - 'A'],
            letter < 'C'   ? others
            : letter > 'C' ? page->lexicon->classes[page->target]
                           : "");
    g_string_append(html, "</div></fieldset>\n");
}

static void add_head(GString *html)
{
    g_string_append_printf(
        html,
        "<!DOCTYPE html>\n<html lang=\"en\"><head><meta charset=\"utf-8\">\n"
        "<meta name=\"viewport\" content=\"width=device-width, initial-scale=1\">\n"
        "<meta http-equiv=\"Content-Security-Policy\" content=\"default-src 'none'; "
        "style-src 'unsafe-inline'; script-src 'unsafe-inline'\">\n"
        "<title>Rate the findings</title>\n<style>\n%s</style></head>\n",
        (const char *)style);
}

static void add_introduction(GString *html, const struct study_page *page, const char *others)
{
    add(html,
        "<body data-page=\"%s\">\n"
        "<header><div><progress max=\"%zu\" value=\"0\" aria-labelledby=\"count\"></progress>"
        "<span id=\"count\" role=\"status\"></span>\n"
        "<button id=\"next\">Next unrated</button><button id=\"save\">Save ratings</button></div>\n"
        "<p id=\"unkept\" role=\"alert\" hidden>This browser does not keep your ratings. Save them "
        "before you close or reload the page.</p></header>\n"
        "<main><h1>Rate the findings</h1>\n"
        "<p>Each item lists findings about a case. From these alone, judge how likely the case is "
        "<strong>%s</strong> or <strong>%s</strong>. Take each item by itself: a finding that is "
        "not listed may be present or absent.</p>\n"
        "<p>Click a letter, or press <kbd>A</kbd> to <kbd>E</kbd>. Your ratings stay in this "
        "browser and are sent nowhere. At the end, press <em>Save ratings</em> and return that "
        "file.</p>\n"
        "<noscript><p>Saving needs JavaScript, which is switched off.</p></noscript>\n",
        page->name, page->count, others, page->lexicon->classes[page->target]);
}

char *study_page_html(const struct study_page *page)
{
    char **classes = page->lexicon->classes;
    g_autofree char *others = page->lexicon->class_count == 2
                                  ? g_strdup(classes[1 - page->target])
                                  : g_strconcat("not ", classes[page->target], NULL);
    GString *html = g_string_new(NULL);
    add_head(html);
    add_introduction(html, page, others);
    for (size_t item = 0; item < page->count; item++)
        add_item(html, page, item, others);
    g_string_append_printf(html,
                           "<footer>For research only. This is no medical device.</footer></main>\n"
                           "<script>\n%s</script></body></html>\n",
                           (const char *)script);
    return g_string_free(html, FALSE);
}
