/* Semi-naive evaluation: each round joins only what the round before it found. */
#include "workers/reasoners/ilp/datalog.h"

#define MAX_GOALS 64
#define STEPS_BETWEEN_CHECKS 65536

struct table {
    const struct task_predicate *predicate;
    struct tuples rows;
    uint32_t old_count, round_count; /* the rows between them are the last round's news */
    struct relation *frozen;         /* the first round_count rows, indexed; made on demand */
};

struct goal {
    struct table *table; /* NULL for an inequality */
    const term_id *arguments;
};

struct derivation {
    struct table *head;
    const struct task_rule *source;
    uint32_t goal_count;
    struct goal goals[MAX_GOALS];
};

struct evaluation {
    const struct task *task;
    const struct stop *stop;
    GPtrArray *tables;
    GHashTable *by_predicate;
    GArray *derivations;
    uint64_t steps;
    bool abandoned;
};

static void free_table(void *data)
{
    struct table *table = data;
    tuples_finish(&table->rows);
    relation_destroy(table->frozen);
    g_free(table);
}

static struct table *table_of(struct evaluation *evaluation, const struct task_predicate *predicate)
{
    if (!predicate || predicate->arity > BIAS_MAX_ARITY)
        return NULL;
    struct table *table = g_hash_table_lookup(evaluation->by_predicate, predicate);
    if (!table) {
        table = g_new0(struct table, 1);
        table->predicate = predicate;
        table->rows = tuples_of(predicate->facts, predicate->fact_count, predicate->arity);
        g_ptr_array_add(evaluation->tables, table);
        g_hash_table_insert(evaluation->by_predicate, (void *)predicate, table);
    }
    return table;
}

/* Whether each argument is ground or a variable that is, or with `binds` becomes, bound. */
static bool has_simple_arguments(const struct terms *terms, term_id goal, bool binds, bool *bound)
{
    for (uint32_t i = 0; i < term_arity(terms, goal); i++) {
        const struct term *argument = term_at(terms, term_arguments(terms, goal)[i]);
        if (argument->kind == TERM_VARIABLE)
            bound[argument->integer] |= binds;
        if (argument->kind == TERM_VARIABLE ? !bound[argument->integer] : !argument->ground)
            return false;
    }
    return true;
}

static bool compile(struct evaluation *evaluation, struct table *head, const struct task_rule *rule)
{
    const struct terms *terms = evaluation->task->terms;
    g_autoptr(GArray) goals = g_array_new(false, false, sizeof(term_id));
    g_autofree bool *bound = g_new0(bool, rule->variable_count + 1);
    if (rule->body)
        term_conjuncts(terms, rule->body, goals);
    if (goals->len == 0 || goals->len > MAX_GOALS)
        return false;
    struct derivation derivation = {.head = head, .source = rule, .goal_count = goals->len};
    for (guint i = 0; i < goals->len; i++) {
        term_id goal = g_array_index(goals, term_id, i);
        struct table *table =
            table_of(evaluation,
                     task_find(evaluation->task, term_name(terms, goal), term_arity(terms, goal)));
        bool inequality = term_is(terms, goal, "\\=", 2) || term_is(terms, goal, "\\==", 2);
        if ((!table && (!inequality || i == 0)) || !has_simple_arguments(terms, goal, table, bound))
            return false;
        derivation.goals[i] = (struct goal){table, term_arguments(terms, goal)};
    }
    g_array_append_val(evaluation->derivations, derivation);
    return has_simple_arguments(terms, rule->head, false, bound);
}

/* Compiling a rule adds the tables that it needs, so the loop reaches all of them. */
static bool compile_all(struct evaluation *evaluation)
{
    for (guint i = 0; i < evaluation->tables->len; i++) {
        struct table *table = evaluation->tables->pdata[i];
        const GArray *rules = table->predicate->rules;
        for (guint j = 0; j < rules->len; j++)
            if (!compile(evaluation, table, &g_array_index(rules, struct task_rule, j)))
                return false;
    }
    return true;
}

/* One rule being fired, with the goal `news` matched first and only to the last round's rows. */
struct firing {
    struct evaluation *evaluation;
    const struct derivation *derivation;
    uint32_t news;
    term_id *values; /* by variable */
};

static void instantiate(const struct firing *firing, const term_id *arguments, uint32_t arity,
                        term_id *pattern)
{
    for (uint32_t i = 0; i < arity; i++) {
        const struct term *argument = term_at(firing->evaluation->task->terms, arguments[i]);
        pattern[i] = argument->ground ? arguments[i] : firing->values[argument->integer];
    }
}

static void fire_from(const struct firing *firing, uint32_t position);

static void try_row(const struct firing *firing, const struct goal *goal, const term_id *row,
                    uint32_t next)
{
    struct evaluation *evaluation = firing->evaluation;
    term_id *bound_here[BIAS_MAX_ARITY];
    uint32_t bound_count = 0;
    bool agrees = true;
    for (uint32_t i = 0; agrees && i < goal->table->rows.width; i++) {
        const struct term *argument = term_at(evaluation->task->terms, goal->arguments[i]);
        term_id *value = argument->ground ? NULL : &firing->values[argument->integer];
        if (value && !*value)
            *(bound_here[bound_count++] = value) = row[i];
        agrees = row[i] == (value ? *value : goal->arguments[i]);
    }
    if (++evaluation->steps % STEPS_BETWEEN_CHECKS == 0)
        evaluation->abandoned |= stop_due(evaluation->stop);
    if (agrees)
        fire_from(firing, next);
    while (bound_count > 0)
        *bound_here[--bound_count] = TERM_NONE;
}

static void fire_from(const struct firing *firing, uint32_t position)
{
    const struct derivation *derivation = firing->derivation;
    struct evaluation *evaluation = firing->evaluation;
    term_id pattern[BIAS_MAX_ARITY] = {0};
    position += position == firing->news;
    if (position == derivation->goal_count) {
        struct table *head = derivation->head;
        instantiate(firing, term_arguments(evaluation->task->terms, derivation->source->head),
                    head->rows.width, pattern);
        tuples_add(&head->rows, pattern);
        evaluation->abandoned |= head->rows.count > head->predicate->fact_count + DATALOG_MAX_ROWS;
        return;
    }
    const struct goal *goal = &derivation->goals[position];
    struct table *table = goal->table;
    instantiate(firing, goal->arguments, table ? table->rows.width : 2, pattern);
    if (!table) {
        if (pattern[0] != pattern[1])
            fire_from(firing, position + 1);
        return;
    }
    if (!table->frozen)
        table->frozen =
            relation_stored(tuples_of(table->rows.items, table->round_count, table->rows.width));
    struct rows rows = relation_find(table->frozen, pattern);
    for (uint32_t i = 0; i < rows.count && !evaluation->abandoned; i++)
        try_row(firing, goal, rows.values + (size_t)i * table->rows.width, position + 1);
}

static void fire(struct evaluation *evaluation, const struct derivation *derivation)
{
    g_autofree term_id *values = g_new0(term_id, derivation->source->variable_count + 1);
    for (uint32_t news = 0; news < derivation->goal_count; news++) {
        const struct goal *goal = &derivation->goals[news];
        if (!goal->table)
            continue;
        struct firing firing = {evaluation, derivation, news, values};
        for (uint32_t row = goal->table->old_count;
             row < goal->table->round_count && !evaluation->abandoned; row++)
            try_row(&firing, goal, tuples_at(&goal->table->rows, row), 0);
    }
}

/* Returns whether there are news. */
static bool start_round(struct evaluation *evaluation)
{
    bool news = false;
    for (guint i = 0; i < evaluation->tables->len; i++) {
        struct table *table = evaluation->tables->pdata[i];
        table->old_count = table->round_count;
        table->round_count = table->rows.count;
        if (table->old_count < table->round_count) {
            g_clear_pointer(&table->frozen, relation_destroy);
            news = true;
        }
    }
    return news;
}

bool datalog_evaluate(const struct task *task, const struct task_predicate *predicate,
                      const struct stop *stop, struct relation **relation, GError **error)
{
    g_autoptr(GPtrArray) tables = g_ptr_array_new_with_free_func(free_table);
    g_autoptr(GHashTable) by_predicate = g_hash_table_new(NULL, NULL);
    g_autoptr(GArray) derivations = g_array_new(false, false, sizeof(struct derivation));
    struct evaluation evaluation = {task, stop, tables, by_predicate, derivations, 0, false};
    struct table *wanted = table_of(&evaluation, predicate);
    *relation = NULL;
    if (!compile_all(&evaluation))
        return true;
    while (!evaluation.abandoned && start_round(&evaluation))
        for (guint i = 0; i < derivations->len; i++)
            fire(&evaluation, &g_array_index(derivations, struct derivation, i));
    if (evaluation.abandoned)
        return error_failed(error, "%s: gave up on deriving %s/%u: %s", task->background_path,
                            term_at(task->terms, predicate->name)->text, predicate->arity,
                            stop_due(stop) ? "time ran out"
                                           : "it has over " G_STRINGIFY(DATALOG_MAX_ROWS) " rows");
    *relation = relation_stored(wanted->rows);
    wanted->rows = (struct tuples){0};
    return true;
}
