#include "cli/init/starter.h"

#include "cli/init/proposal.h"

enum { VALUES_SHOWN = 10, CONCEPTS_SHOWN = 40 };

/* Bare if YAML can only read it as itself, and else quoted. It is one line either way: YAML takes
 * some characters beyond ASCII for line breaks, and refuses others. */
static void append_scalar(GString *out, const char *text)
{
    g_autofree char *valid = g_utf8_make_valid(text, -1);
    if (g_regex_match_simple("^[\\w/.][\\w/.=<> -]*(?<! )\\z", valid, 0, 0)) {
        g_string_append(out, valid);
        return;
    }
    g_string_append_c(out, '"');
    for (const char *at = valid; *at; at = g_utf8_next_char(at)) {
        gunichar letter = g_utf8_get_char(at);
        if (letter == '"' || letter == '\\')
            g_string_append_c(out, '\\');
        if (letter == ' ' || (g_unichar_isprint(letter) && !g_unichar_isspace(letter)))
            g_string_append_unichar(out, letter);
        else
            g_string_append_printf(out, "\\U%08X", letter);
    }
    g_string_append_c(out, '"');
}

static void append_concept(GString *out, const struct schema_concept *entry)
{
    g_string_append(out, "#   ");
    append_scalar(out, entry->name);
    g_string_append(out, entry->scope == CONCEPT_OF_OBJECT ? ", of an object: " : ": ");
    if (entry->kind != CONCEPT_CATEGORICAL)
        g_string_append(out, entry->kind == CONCEPT_NUMERIC ? "a number" : "a position");
    for (int i = 0; entry->values[i] && i <= VALUES_SHOWN; i++) {
        g_string_append(out, i ? ", " : "");
        append_scalar(out, i < VALUES_SHOWN ? entry->values[i] : "...");
    }
    g_string_append_c(out, '\n');
}

static void append_data(GString *out, const struct starter *starter)
{
    const struct study *study = starter->study;
    const struct schema *schema = study_label_schema(study);
    g_string_append_printf(out, "# %s, %zu images. The concepts are:\n", study_layout(study),
                           dataset_truth(study_base(study))->scene_count);
    for (int i = 0; i < MIN(schema->concept_count, CONCEPTS_SHOWN); i++)
        append_concept(out, &schema->concepts[i]);
    if (schema->concept_count > CONCEPTS_SHOWN)
        g_string_append(out, "#   and more, which `groundwork inspect` lists\n");
    g_string_append(out, "data: ");
    append_scalar(out, starter->data);
    g_string_append_c(out, '\n');
    if (study_folds(study) > 1)
        g_string_append_printf(out,
                               "\n# So few images are cross-validated, with a model for each fold. "
                               "1 is quicker and less exact.\nfolds: %d\n",
                               study_folds(study));
    if (study_options(study)->overlap)
        g_string_append(out, "overlap: true  # perception and the reasoners share the images that "
                             "are not tested on\n");
}

static void append_target(GString *out, const struct study *study)
{
    const struct schema *schema = study_label_schema(study);
    g_autoptr(GString) names = g_string_new(NULL);
    for (int i = 0; i < schema->concept_count; i++)
        if (proposal_is_target(study, &schema->concepts[i]))
            g_string_append_printf(names, "%s%s", names->len ? "," : "", schema->concepts[i].name);
    g_string_append(out, "\n# A target is hidden from perception and from the reasoners, which "
                         "must explain it by the\n# other concepts.");
    if (names->len == 0) {
        g_string_append(out, " With none, the rules below only show how well known ones are "
                             "recovered.\n# `groundwork init --target CONCEPT` starts a job that "
                             "has one.\n");
        return;
    }
    g_string_append(out, "\ntarget: ");
    append_scalar(out, names->str);
    g_string_append_c(out, '\n');
    if (study_has_images(study))
        g_string_append(
            out,
            "# concepts: a,b  # keeps only these. Leave out what no image shows, such as age\n");
}

static void append_rules(GString *out, json_t *rules)
{
    g_string_append(out, "\n# Each rule labels the images, and the reasoners learn from those "
                         "labels alone. Join\n# statements with `and`, `or` and `not`.\nrules:");
    if (json_object_size(rules) == 0)
        g_string_append(out, " []  # no concept has examples enough, so only perception is scored");
    const char *name;
    json_t *rule;
    json_object_foreach (rules, name, rule) {
        g_string_append(out, "\n  ");
        append_scalar(out, name);
        g_string_append(out, ": ");
        append_scalar(out, json_string_value(rule));
    }
    g_string_append(out, "\nreasoners: [ilp, tree, bayes]\n"
                         "negatives: 0  # keeps the data's own ratio of positive to negative "
                         "images\n\n"
                         "# Each repeats the experiment. Any key that is given a list is swept.\n"
                         "seeds: [1]\n");
}

static void append_model(GString *out, const struct starter *starter)
{
    g_string_append(
        out, "\n# dinov2_centre and dinov2 are pretrained, and so need few labels; they share a "
             "download of\n"
             "# 88 MB. The first attends to the middle of a picture, the second to all of it.\n"
             "# slotvae learns from your images alone, and finds objects in them.\n"
             "model:\n  architecture: ");
    append_scalar(out, starter->architecture);
    g_string_append_c(out, '\n');
    if (!starter->pretrained)
        g_string_append(out,
                        "  steps: 1000  # enough for a first look\n"
                        "  # mirror: false  # if a concept changes when left and right swap\n");
}

static void append_training(GString *out, const struct starter *starter)
{
    if (!study_has_images(starter->study)) {
        g_string_append(out, "\n# The data has annotations and no images.\nfacts: truth\n");
        return;
    }
    if (!starter->true_facts)
        g_string_append(out, "\n# Too few images have their concepts filled in to learn from those "
                             "as well.\nfacts: predicted\n");
    g_string_append(out, "\n# How many of the annotated images perception may learn from: shares "
                         "or counts.\nsupervision: [100%]\n");
    append_model(out, starter);
    g_string_append(out, "\n# For figures to publish, run with --set scale=full.\n"
                         "scales:\n"
                         "  full:\n"
                         "    seeds: [1, 2, 3, 4, 5]\n"
                         "    supervision: [10%, 25%, 100%]\n");
    if (!starter->pretrained)
        g_string_append(out, "    model: {steps: 6000}\n");
}

char *starter_text(const struct starter *starter)
{
    GString *out = g_string_new("# A job for Groundwork. `groundwork plan FILE` checks it, "
                                "`groundwork run FILE` runs it, and\n"
                                "# `groundwork help --keys` lists all that it can say.\n\n");
    append_data(out, starter);
    append_target(out, starter->study);
    append_rules(out, starter->rules);
    append_training(out, starter);
    return g_string_free(out, FALSE);
}
