#include "workers/reasoners/ilp/task.h"

#include <string.h>

static guint hash_signature(const void *key)
{
    const struct task_predicate *predicate = key;
    return predicate->name * 31 + predicate->arity;
}

static gboolean same_signature(const void *first, const void *second)
{
    const struct task_predicate *a = first, *b = second;
    return a->name == b->name && a->arity == b->arity;
}

static void free_predicate(void *data)
{
    struct task_predicate *predicate = data;
    g_array_unref(predicate->rules);
    g_free(predicate->facts);
    g_free(predicate);
}

const struct task_predicate *task_find(const struct task *task, term_id name, uint32_t arity)
{
    return g_hash_table_lookup(task->by_signature,
                               &(struct task_predicate){.name = name, .arity = arity});
}

static struct task_predicate *define(struct task *task, term_id name, uint32_t arity)
{
    struct task_predicate signature = {.name = name, .arity = arity};
    struct task_predicate *predicate = g_hash_table_lookup(task->by_signature, &signature);
    if (!predicate) {
        predicate = g_memdup2(&signature, sizeof signature);
        predicate->rules = g_array_new(false, false, sizeof(struct task_rule));
        g_ptr_array_add(task->predicates, predicate);
        g_hash_table_add(task->by_signature, predicate);
    }
    return predicate;
}

static void add_fact(struct task_predicate *predicate, const term_id *arguments)
{
    if (predicate->fact_count == predicate->fact_capacity) {
        predicate->fact_capacity = 2 * predicate->fact_capacity + 4;
        predicate->facts = g_renew(term_id, predicate->facts,
                                   (size_t)predicate->fact_capacity * predicate->arity + 1);
    }
    term_id *row = predicate->facts + (size_t)predicate->fact_count++ * predicate->arity;
    for (uint32_t i = 0; i < predicate->arity; i++)
        row[i] = arguments[i];
}

static void add_rule(struct task *task, struct task_rule rule)
{
    term_id name = term_name(task->terms, rule.head);
    g_array_append_val(define(task, name, term_arity(task->terms, rule.head))->rules, rule);
}

/* Whether a directive leaves the meaning of the clauses around it alone. */
static bool only_declares(const struct terms *terms, term_id directive)
{
    return term_is(terms, directive, "discontiguous", 1) ||
           term_is(terms, directive, "style_check", 1) || term_is(terms, directive, "dynamic", 1) ||
           term_is(terms, directive, "multifile", 1) ||
           (term_is(terms, directive, "table", 1) &&
            term_is(terms, term_arguments(terms, directive)[0], "/", 2));
}

static void read_clauses(struct task *task, struct reader *reader, GError **error)
{
    struct terms *terms = task->terms;
    const term_id neck = term_atom(terms, ":-"), query = term_atom(terms, "?-"),
                  grammar = term_atom(terms, "-->"), matching = term_atom(terms, "=>"),
                  module = term_atom(terms, ":");
    struct statement clause;
    while (!task->opaque && reader_next(reader, &clause, error)) {
        if (clause.arity == 1 && (clause.name == neck || clause.name == query))
            task->opaque = !only_declares(terms, clause.arguments[0]);
        else if (clause.name == grammar || clause.name == matching || clause.name == module)
            task->opaque = true;
        else if (clause.arity == 2 && clause.name == neck)
            add_rule(task, (struct task_rule){clause.arguments[0], clause.arguments[1],
                                              clause.variable_count});
        else if (clause.variable_count > 0)
            add_rule(task, (struct task_rule){
                               term_compound(terms, clause.name, clause.arity, clause.arguments),
                               TERM_NONE, clause.variable_count});
        else
            add_fact(define(task, clause.name, clause.arity), clause.arguments);
    }
}

static bool load_background(struct task *task, GError **error)
{
    g_autoptr(GError) cause = NULL;
    struct reader *reader = reader_open(task->terms, DIALECT_PROLOG, task->background_path, &cause);
    if (reader)
        read_clauses(task, reader, &cause);
    reader_destroy(reader);
    if (cause)
        return error_input(error, "%s", cause->message);
    const struct declaration *head = &task->bias->head;
    if (task_find(task, head->name, head->arity))
        return error_input(error, "%s: defines %s/%u, which is the predicate to be learned",
                           task->background_path, term_at(task->terms, head->name)->text,
                           head->arity);
    return true;
}

static bool read_examples(struct task *task, struct reader *reader,
                          struct task_predicate by_label[2], GError **error)
{
    struct terms *terms = task->terms;
    const struct declaration *head = &task->bias->head;
    const term_id pos = term_atom(terms, "pos"), neg = term_atom(terms, "neg"),
                  neck = term_atom(terms, ":-");
    struct statement clause;
    while (reader_next(reader, &clause, error)) {
        if (clause.name == neck && clause.arity == 1 && only_declares(terms, clause.arguments[0]))
            continue;
        if ((clause.name != pos && clause.name != neg) || clause.arity != 1)
            return reader_error(reader, clause.offset, error,
                                "expected a fact pos(Example) or neg(Example)");
        term_id example = clause.arguments[0];
        if (term_name(terms, example) != head->name || term_arity(terms, example) != head->arity)
            return reader_error(reader, clause.offset, error,
                                "this is no example of the head_pred, %s/%u",
                                term_at(terms, head->name)->text, head->arity);
        if (clause.variable_count > 0)
            return reader_error(reader, clause.offset, error,
                                "an example may not hold variables; quote a name that starts "
                                "with a capital letter or an underscore");
        add_fact(&by_label[clause.name == neg], term_arguments(terms, example));
    }
    return !*error;
}

static bool load_examples(struct task *task, const char *folder, GError **error)
{
    g_autofree char *path = g_build_filename(folder, "exs.pl", NULL);
    g_autoptr(GError) cause = NULL;
    uint32_t arity = task->bias->head.arity;
    struct task_predicate by_label[2] = {{.arity = arity}, {.arity = arity}};
    struct reader *reader = reader_open(task->terms, DIALECT_PROLOG, path, &cause);
    if (reader && read_examples(task, reader, by_label, &cause) && by_label[0].fact_count == 0)
        error_input(&cause, "%s: there are no positive examples", path);
    reader_destroy(reader);

    task->positive_count = by_label[0].fact_count;
    for (uint32_t i = 0; i < by_label[1].fact_count; i++)
        add_fact(&by_label[0], by_label[1].facts + (size_t)i * arity);
    g_free(by_label[1].facts);
    task->example_count = by_label[0].fact_count;
    task->examples = by_label[0].facts;
    return !cause || error_input(error, "%s", cause->message);
}

static bool load_bias(struct task *task, const char *folder, struct bias_overrides overrides,
                      GError **error)
{
    g_autofree char *path = g_build_filename(folder, "bias.pl", NULL);
    struct reader *reader = task->bias_reader = reader_open(task->terms, DIALECT_ASP, path, error);
    task->bias = reader ? bias_read(task->terms, reader, overrides, error) : NULL;
    return task->bias != NULL;
}

struct task *task_load(const char *folder, struct bias_overrides overrides, GError **error)
{
    struct task *task = g_new0(struct task, 1);
    task->terms = terms_create();
    task->background_path = g_build_filename(folder, "bk.pl", NULL);
    task->predicates = g_ptr_array_new_with_free_func(free_predicate);
    task->by_signature = g_hash_table_new(hash_signature, same_signature);
    if (load_bias(task, folder, overrides, error) && load_background(task, error) &&
        load_examples(task, folder, error))
        return task;
    task_destroy(task);
    return NULL;
}

void task_destroy(struct task *task)
{
    if (!task)
        return;
    g_hash_table_unref(task->by_signature);
    g_ptr_array_unref(task->predicates);
    bias_destroy(task->bias);
    reader_destroy(task->bias_reader);
    terms_destroy(task->terms);
    g_free(task->background_path);
    g_free(task->examples);
    g_free(task);
}

void task_write_example(GString *out, const struct task *task, uint32_t example)
{
    const struct declaration *head = &task->bias->head;
    term_write(out, task->terms,
               term_compound(task->terms, head->name, head->arity, task_example(task, example)));
}
