#include "workers/report/sections/chains.h"

#include <stdio.h>
#include <string.h>

#include "workers/report/results/explained.h"

enum { CASES_OF_EACH_KIND = 6 };

static bool lists(const json_t *array, const json_t *value)
{
    for (size_t i = 0; i < json_array_size(array); i++)
        if (json_equal(json_array_get(array, i), value))
            return true;
    return false;
}

static bool is_wrong(const json_t *record)
{
    return *tree_text(record, "label") &&
           strcmp(tree_text(record, "label"), tree_text(record, "prediction")) != 0;
}

/* Fills kinds[0] with wrong test cases and kinds[1] with the others. */
static void read_cases(const char *folder, json_t *kinds[2])
{
    g_autofree char *path = g_build_filename(folder, "chains.jsonl", NULL);
    g_autofree char *line = NULL;
    size_t room = 0;
    FILE *file = fopen(path, "re");
    while (file && json_array_size(kinds[0]) + json_array_size(kinds[1]) < 2 * CASES_OF_EACH_KIND &&
           getline(&line, &room, file) > 0) {
        g_autoptr(json_t) record = strstr(line, "\"test\"") ? json_loads(line, 0, NULL) : NULL;
        json_t *kind = kinds[!is_wrong(record)];
        if (strcmp(tree_text(record, "split"), "test") == 0 &&
            json_array_size(kind) < CASES_OF_EACH_KIND)
            json_array_append(kind, record);
    }
    if (file)
        fclose(file);
}

static void write_links(struct page *page, const json_t *record, bool present,
                        const json_t *phrases)
{
    size_t index;
    json_t *name;
    json_array_foreach (json_object_get(record, present ? "present" : "absent"), index, name) {
        const char *text = json_is_string(name) ? json_string_value(name) : "";
        bool contradicted = !lists(json_object_get(record, "unknown"), name) &&
                            lists(json_object_get(record, "concepts"), name) != present;
        page_printf(page, "<span class=\"%s%s\">%s %s</span>", present ? "present" : "absent",
                    contradicted ? " wrong" : "", present ? "+" : "−",
                    json_object_get(phrases, text) ? tree_text(phrases, text) : text);
    }
}

static void write_case(struct page *page, const json_t *record, const json_t *phrases)
{
    page_printf(page, "<div class=\"card case\"><header><h3>Case %s</h3>", tree_text(record, "id"));
    if (is_wrong(record))
        page_printf(page, "<span class=\"badge wrong\"><s>%s</s> %s</span>",
                    tree_text(record, "prediction"), tree_text(record, "label"));
    else
        page_printf(page, "<span class=badge>%s</span>", tree_text(record, "prediction"));
    page_printf(page, "</header><div class=chain>");
    write_links(page, record, true, phrases);
    write_links(page, record, false, phrases);
    page_printf(page, "</div><p>%s</p></div>\n", tree_text(record, "text"));
}

void chains_write(struct page *page, const char *folder, const char *seed)
{
    g_autoptr(json_t) about = tree_read(folder, EXPLAINED_FILE, NULL);
    g_autoptr(json_t) phrases = json_object();
    g_autoptr(json_t) cases = json_array();
    g_autoptr(json_t) right = json_array();
    size_t index;
    json_t *each;
    json_array_foreach (json_object_get(about, "concepts"), index, each)
        json_object_set(phrases, tree_text(each, "name"), json_object_get(each, "phrase"));
    read_cases(folder, (json_t *[]){cases, right});
    json_array_extend(cases, right);
    if (json_array_size(cases) > 0)
        page_printf(
            page,
            "<p class=target>The model's chains with seed %s, for the first test cases that "
            "it gets wrong and the first that it gets right. A dashed concept contradicts the "
            "annotation. This is a research tool and no medical device.</p>",
            seed);
    page_open(page, "grid folded", NULL);
    json_array_foreach (cases, index, each)
        write_case(page, each, phrases);
    page_close(page);
}
