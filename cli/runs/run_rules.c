#include "cli/runs/run_rules.h"

#include "base/file.h"
#include "coordinator/folder.h"
#include "workers/data/splits/split.h"
#include "workers/data/tabular.h"

#define RULES_FILE "rules.csv"

/* Levels that are shares are compared as shares of so many images. */
enum { NOMINAL_POOL = 70000 };

static void free_rule(void *data)
{
    struct run_rule *rule = data;
    g_free(rule->name);
    g_free(rule->reasoner);
    g_free(rule->theory_path);
    g_free(rule->model_path);
    g_free(rule);
}

bool run_rules_is_folder(const char *path)
{
    return file_exists_in(path, FOLDER_RUN_FILE);
}

static struct run_rule *read_rule(const struct tabular *table, size_t row, const char *folder)
{
    const char *model = tabular_under(table, row, "model_file");
    struct run_rule *rule = g_new(struct run_rule, 1);
    *rule = (struct run_rule){
        .name = g_strdup(tabular_under(table, row, "rule")),
        .reasoner = g_strdup(tabular_under(table, row, "reasoner")),
        .theory_path = g_strdup_printf("%s/%s.json", folder, tabular_under(table, row, "files")),
        .model_path =
            g_path_is_absolute(model) ? g_strdup(model) : g_build_filename(folder, model, NULL),
        .f1 = g_ascii_strtod(tabular_under(table, row, "f1"), NULL)};
    split_labelled(tabular_under(table, row, "supervision"), NOMINAL_POOL, &rule->labelled, NULL);
    return rule;
}

static gboolean same_name(const void *a, const void *b)
{
    return g_str_equal(((const struct run_rule *)a)->name, ((const struct run_rule *)b)->name);
}

/* Takes over `rule`. */
static void consider(GPtrArray *chosen, struct run_rule *rule)
{
    guint place;
    if (!g_ptr_array_find_with_equal_func(chosen, rule, same_name, &place)) {
        g_ptr_array_add(chosen, rule);
        return;
    }
    struct run_rule *rival = chosen->pdata[place];
    bool better = rule->labelled > rival->labelled;
    chosen->pdata[place] = better ? rule : rival;
    free_rule(better ? rival : rule);
}

static bool can_judge(const struct tabular *table, size_t row, const char *reasoner)
{
    const char *own = tabular_under(table, row, "reasoner");
    return *tabular_under(table, row, "model_file") && !g_str_equal(own, "external") &&
           (!reasoner || g_ascii_strcasecmp(own, reasoner) == 0);
}

GPtrArray *run_rules_choose(const char *folder, const char *reasoner, GError **error)
{
    g_autofree char *path = g_build_filename(folder, RULES_FILE, NULL);
    g_autoptr(GError) fault = NULL;
    g_autoptr(Tabular) table = tabular_read(path, NULL, &fault);
    g_autoptr(GPtrArray) chosen = g_ptr_array_new_with_free_func(free_rule);
    for (size_t row = 0; table && row < tabular_rows(table); row++)
        if (can_judge(table, row, reasoner))
            consider(chosen, read_rule(table, row, folder));
    if (chosen->len > 0)
        return g_steal_pointer(&chosen);
    error_input(error,
                "%s: has no rule that %s learned from a trained model's facts (%s); run the job "
                "to its end, with rules and with 'predicted' among its facts",
                folder, reasoner ? reasoner : "a built-in reasoner",
                fault ? fault->message : "see its " RULES_FILE);
    return NULL;
}
