#include "workers/reasoners/ilp/background.h"

#include <string.h>

#include "base/file.h"

static bool in_prolog_library(const struct terms *terms, const struct declaration *declared)
{
    static const char names[] = " "
#include "prolog_names.inc"
        ;
    g_autofree char *item =
        g_strdup_printf(" %s/%u ", term_at(terms, declared->name)->text, declared->arity);
    return strstr(names, item) != NULL;
}

static bool start_prolog(struct background *background, const struct declaration *declared,
                         GError **error)
{
    const struct task *task = background->task;
    if (background->prolog)
        return true;
    background->prolog = file_load_module("prolog", "groundwork_prolog", error);
    if (!background->prolog) {
        g_prefix_error(error, "%s: %s/%u needs SWI-Prolog, but ", task->background_path,
                       term_at(task->terms, declared->name)->text, declared->arity);
        return false;
    }
    return background->prolog->start(task->terms, task->background_path, error);
}

static struct relation *prolog_relation(const struct prolog *prolog,
                                        const struct declaration *declared)
{
    if (!prolog->defines(declared->name, declared->arity))
        return NULL;
    g_autoptr(GArray) values = g_array_new(false, false, sizeof(term_id));
    if (!prolog->facts(declared->name, declared->arity, values))
        return relation_computed(prolog, declared->name, declared->arity);
    return relation_stored(
        tuples_of((term_id *)values->data, values->len / declared->arity, declared->arity));
}

bool background_relation(struct background *background, const struct declaration *declared,
                         struct relation **relation, GError **error)
{
    const struct task *task = background->task;
    *relation = NULL;
    if (!task->opaque) {
        const struct task_predicate *predicate = task_find(task, declared->name, declared->arity);
        if (predicate && !datalog_evaluate(task, predicate, background->stop, relation, error))
            return false;
        if (*relation || (!predicate && !in_prolog_library(task->terms, declared)))
            return true;
    }
    if (!start_prolog(background, declared, error))
        return false;
    *relation = prolog_relation(background->prolog, declared);
    return true;
}
