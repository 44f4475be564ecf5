#include "workers/explain/intake/labels.h"

#include <math.h>
#include <string.h>

#include "logic/rule.h"
#include "workers/data/words.h"
#include "workers/explain/cases/lexicon.h"

static const struct schema_concept *find_target(const struct dataset *dataset, const char *given,
                                                GError **error)
{
    const struct schema *schema = dataset_truth(dataset)->schema;
    g_autoptr(GPtrArray) names = g_ptr_array_new_null_terminated(1, NULL, true);
    for (int i = 0; i < schema->concept_count; i++)
        if (schema->concepts[i].scope == CONCEPT_OF_IMAGE)
            g_ptr_array_add(names, schema->concepts[i].name);
    const char *const *known = (const char *const *)names->pdata;
    bool automatic = g_str_equal(given, "auto");
    const char *const *wanted = WORDS(automatic ? dataset_usual_target(dataset) : given);
    const char *const *usual = WORDS("label", "class", "diagnosis", "target", "outcome");
    for (const char *const *name = *wanted ? wanted : usual; *name; name++)
        if (words_find(known, *name) >= 0)
            return &schema->concepts[schema_find(schema, *name)];
    g_autofree char *list = g_strjoinv(", ", (char **)names->pdata);
    if (!names->len)
        error_input(error, "has no classes; make them by rules, with the setting 'labelling'");
    else if (automatic)
        error_input(error, "name the column to explain as the target; there are %s", list);
    else
        error_unknown(error, "target", given, known);
    return NULL;
}

static void read_values(struct labels *labels, const struct facts *truth,
                        const struct schema_concept *target)
{
    for (int value = 0; value < target->width; value++)
        g_ptr_array_add(labels->classes, g_strdup(target->values[value]));
    for (size_t image = 0; image < truth->scene_count; image++)
        labels->of_image[image] = facts_value(target, facts_image(truth, image));
}

/* Classes that a table numbers 0, 1, 2 and so on. */
static bool read_numbers(struct labels *labels, const struct facts *truth,
                         const struct schema_concept *target, GError **error)
{
    for (int value = 0; value < LEXICON_MAX_CLASSES; value++)
        g_ptr_array_add(labels->classes, g_strdup_printf("%d", value));
    for (size_t image = 0; image < truth->scene_count; image++) {
        float number = facts_image(truth, image)[target->column];
        if (!isnan(number) &&
            (number != floorf(number) || number < 0 || number >= LEXICON_MAX_CLASSES))
            return error_input(error, "the target '%s' has the number %g, which is no class",
                               target->name, number);
        labels->of_image[image] = isnan(number) ? LABEL_UNKNOWN : (int)number;
    }
    return true;
}

static bool read_rule(struct labels *labels, const struct facts *truth, char *definition,
                      GError **error)
{
    char *colon = strchr(definition, ':');
    if (!colon)
        return error_input(error, "labelling: expected NAME: RULE, not '%s'", definition);
    *colon = '\0';
    g_autoptr(Rule) rule = rule_parse(truth->schema, g_strstrip(colon + 1), error);
    if (!rule) {
        g_prefix_error(error, "labelling: class '%s': ", g_strstrip(definition));
        return false;
    }
    for (size_t image = 0; image < truth->scene_count; image++)
        if (rule_holds(rule, truth, image))
            labels->of_image[image] = labels->of_image[image] == LABEL_UNKNOWN
                                          ? (int)labels->classes->len
                                          : LABEL_LEFT_OUT;
    g_ptr_array_add(labels->classes, g_utf8_make_valid(g_strstrip(definition), -1));
    return true;
}

/* One rule gives two classes: where it holds, and where it does not. */
static bool read_rules(struct labels *labels, const struct facts *truth, const char *text,
                       GError **error)
{
    for (size_t image = 0; image < truth->scene_count; image++)
        labels->of_image[image] = LABEL_UNKNOWN;
    g_auto(GStrv) definitions = g_strsplit(text, ";", -1);
    for (char **definition = definitions; *definition; definition++)
        if (*g_strstrip(*definition) && !read_rule(labels, truth, *definition, error))
            return false;
    bool single = labels->classes->len == 1;
    if (single)
        g_ptr_array_add(labels->classes, g_strconcat("not ", labels->classes->pdata[0], NULL));
    for (size_t image = 0; image < truth->scene_count; image++)
        if (labels->of_image[image] == LABEL_UNKNOWN)
            labels->of_image[image] = single ? 1 : LABEL_LEFT_OUT;
    return true;
}

static void drop_empty_classes(struct labels *labels, size_t images)
{
    unsigned count = labels->classes->len;
    g_autofree int *places = g_new0(int, count + 1);
    for (size_t image = 0; image < images; image++)
        if (labels->of_image[image] >= 0)
            places[labels->of_image[image]] = 1;
    for (unsigned label = 0, kept = 0; label < count; label++) {
        if (places[label])
            places[label] = (int)kept++;
        else
            g_ptr_array_remove_index(labels->classes, kept);
    }
    for (size_t image = 0; image < images; image++)
        if (labels->of_image[image] >= 0)
            labels->of_image[image] = places[labels->of_image[image]];
}

static bool read_target(struct labels *labels, const struct dataset *dataset, const char *name,
                        GError **error)
{
    const struct schema_concept *target = find_target(dataset, name, error);
    if (!target)
        return false;
    labels->target = target->name;
    if (target->kind != CONCEPT_CATEGORICAL)
        return read_numbers(labels, dataset_truth(dataset), target, error);
    read_values(labels, dataset_truth(dataset), target);
    return true;
}

bool labels_read(struct labels *labels, const struct dataset *dataset,
                 const struct explain_request *request, GError **error)
{
    const struct facts *truth = dataset_truth(dataset);
    labels->classes = g_ptr_array_new_null_terminated(1, g_free, true);
    labels->of_image = g_new(int, truth->scene_count);
    if (*request->options.labelling ? !read_rules(labels, truth, request->options.labelling, error)
                                    : !read_target(labels, dataset, request->target, error))
        return false;
    drop_empty_classes(labels, truth->scene_count);
    return (labels->classes->len >= 2 && labels->classes->len <= LEXICON_MAX_CLASSES) ||
           error_input(error, "an explanation needs from 2 to %d classes, and the cases are of %u",
                       LEXICON_MAX_CLASSES, labels->classes->len);
}

void labels_clear(struct labels *labels)
{
    g_clear_pointer(&labels->classes, g_ptr_array_unref);
    g_clear_pointer(&labels->of_image, g_free);
}
