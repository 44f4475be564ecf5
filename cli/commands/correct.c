/* groundwork correct: changes what is known of one case, and shows the new chain and diagnosis. */
#include <stdio.h>

#include "base/cores.h"
#include "base/tree.h"
#include "cli/command.h"
#include "workers/explain/consult.h"

static gboolean as_json;

static const GOptionEntry options[] = {
    {"json", 0, 0, G_OPTION_ARG_NONE, &as_json, "Print both chains as one JSON object", NULL},
    {0},
};

/* An id comes first, since cases are often named after their images. */
static bool find_case(struct consultant *consultant, const char *name, GArray *queries,
                      GError **error)
{
    bool is_file = g_file_test(name, G_FILE_TEST_IS_REGULAR);
    if (!consultant_recall(consultant, name, queries, is_file ? NULL : error) &&
        !(is_file && consultant_read(consultant, name, queries, error)))
        return false;
    return queries->len == 1 ||
           error_input(error, "%s: has %u cases, and corrections are for one", name, queries->len);
}

static bool run(char **operands, GError **error)
{
    g_autoptr(Consultant) consultant = consultant_open(operands[0], cores_available(), error);
    g_autoptr(GArray) queries = consultant_queries();
    g_auto(Chain) corrections = {0};
    for (char **text = operands + 2; consultant && *text; text++)
        if (!consultant_parse(consultant, *text, &corrections, error))
            return false;
    if (!consultant || !find_case(consultant, operands[1], queries, error))
        return false;
    const struct query *query = &g_array_index(queries, struct query, 0);
    g_autoptr(json_t) both = json_pack("{ss s{} s{}}", "id", query->id, "before", "after");
    for (int corrected = 0; corrected < 2; corrected++) {
        const char *stage = corrected ? "after" : "before";
        g_auto(Chain) chain =
            consultant_answer(consultant, query, corrected ? &corrections : &(struct chain){0});
        g_autofree char *text = chain_text(&chain, consultant_lexicon(consultant));
        chain_to_json(&chain, consultant_lexicon(consultant), json_object_get(both, stage));
        if (!as_json)
            printf("%-7s %s\n", stage, text);
    }
    if (as_json)
        tree_print_line(stdout, both, JSON_COMPACT);
    return true;
}

const struct command command_correct = {
    .name = "correct",
    .operands = "DIR CASE CONCEPT=VALUE...",
    .summary = "Correct a concept of an explained case or image, and see the new diagnosis",
    .examples = "  groundwork correct why 612 pigment_network=atypical\n"
                "  groundwork correct why lesion.jpg Nodule=no Ulcer=yes\n",
    .min_operands = 3,
    .max_operands = G_MAXINT,
    .options = options,
    .run = run,
};
