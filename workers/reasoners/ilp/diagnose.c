#include "workers/reasoners/ilp/diagnose.h"

#define WIDTH 512
#define PROGRAM_WIDTH 32 /* with recursion or invention, wider bounds multiply the work */
#define MORE_VARIABLES 3
#define MORE_LITERALS 5
#define MOST_PAIRS 50

struct inquiry {
    GString *out;
    const struct language *language;
    const struct task *task;
    struct search_options options;
    uint32_t positive;
    uint64_t *members; /* the positive and the negatives in question */
};

static void write_pair(const struct inquiry *inquiry, const char *before, const char *between,
                       uint32_t negative)
{
    g_string_append(inquiry->out, before);
    task_write_example(inquiry->out, inquiry->task, inquiry->positive);
    g_string_append(inquiry->out, between);
    if (negative)
        task_write_example(inquiry->out, inquiry->task, negative);
}

/* Returns a positive that is also a negative, or TUPLES_ABSENT. */
static uint32_t find_contradiction(const struct task *task)
{
    struct tuples negatives =
        tuples_of(task_example(task, task->positive_count),
                  task->example_count - task->positive_count, task->bias->head.arity);
    uint32_t positive = 0;
    while (positive < task->positive_count &&
           tuples_find(&negatives, task_example(task, positive)) == TUPLES_ABSENT)
        positive++;
    tuples_finish(&negatives);
    return positive < task->positive_count ? positive : TUPLES_ABSENT;
}

static bool occurs(const struct language *language, term_id value, term_id type)
{
    for (uint32_t index = 1; index < language->first_invented; index++) {
        const struct symbol *symbol = language_symbol(language, index);
        for (uint32_t i = 0; i < symbol->arity; i++) {
            term_id pattern[BIAS_MAX_ARITY] = {0};
            pattern[i] = value;
            if (symbol->types[i] == type && (symbol->relation->prolog || symbol->negated ||
                                             relation_find(symbol->relation, pattern).count > 0))
                return true;
        }
    }
    return false;
}

static bool has_unknown_value(const struct inquiry *inquiry)
{
    const struct symbol *head = language_symbol(inquiry->language, LANGUAGE_TARGET);
    for (uint32_t i = 0; i < head->arity; i++) {
        term_id value = task_example(inquiry->task, inquiry->positive)[i];
        if (!(language_needs(inquiry->language, head) >> i & 1) ||
            occurs(inquiry->language, value, head->types[i]))
            continue;
        write_pair(inquiry, "No rule can cover ", ": no body_pred has a fact about ", 0);
        term_write(inquiry->out, inquiry->task->terms, value);
        g_string_append(inquiry->out, head->types[i] ? " in an argument of its type." : ".");
        return true;
    }
    return false;
}

static uint32_t count_variables(const struct language *language, const struct clause *clause)
{
    uint32_t variables = (1u << language_symbol(language, clause->head)->arity) - 1;
    for (uint32_t i = 0; i < clause->length; i++)
        variables |= clause->body[i].variable_set;
    return bits_in_word(variables);
}

static bool needs_wider_bounds(const struct inquiry *inquiry)
{
    struct bias bias = *inquiry->language->bias;
    struct language wider = *inquiry->language;
    wider.bias = &bias;
    bias.max_vars = MIN(bias.max_vars + MORE_VARIABLES, BIAS_MAX_VARS);
    bias.max_body = MIN(bias.max_body + MORE_LITERALS, BIAS_MAX_BODY);
    struct search_options options = inquiry->options;
    options.max_width = bias.recursion || bias.invention ? PROGRAM_WIDTH : WIDTH;
    struct search_result result = ilp_search(&wider, &options);
    uint32_t variables = inquiry->language->bias->max_vars,
             literals = inquiry->language->bias->max_body;
    for (guint i = 0; i < result.hypothesis->clauses->len; i++) {
        const struct clause *clause = &g_array_index(result.hypothesis->clauses, struct clause, i);
        variables = MAX(variables, count_variables(&wider, clause));
        literals = MAX(literals, clause->length);
    }
    bool found = result.hypothesis->size > 0;
    hypothesis_destroy(result.hypothesis);
    if (found) {
        write_pair(inquiry, "The bounds are too tight: ", " can be covered with ", 0);
        g_string_append_printf(inquiry->out, "max_vars(%u) and max_body(%u).", variables, literals);
    }
    return found;
}

/* Separates the positive from one negative after another, skipping those that an earlier rule
 * already excludes, until one resists. */
static bool has_double(const struct inquiry *inquiry)
{
    uint32_t words = bits_words(inquiry->task->example_count);
    struct search_options options = inquiry->options;
    for (int pairs = 0; pairs < MOST_PAIRS; pairs++) {
        uint32_t negative = bits_next(inquiry->members, words, inquiry->task->positive_count);
        if (negative == words * 64)
            return false;
        g_autofree uint64_t *pair = g_new0(uint64_t, words);
        bits_set(pair, inquiry->positive);
        bits_set(pair, negative);
        options.members = pair;
        struct search_result result = ilp_search(inquiry->language, &options);
        g_autofree uint64_t *holding =
            hypothesis_run(result.hypothesis, inquiry->language, inquiry->members);
        bool separated = result.hypothesis->size > 0;
        hypothesis_destroy(result.hypothesis);
        if (!separated && result.end == SEARCH_OPTIMAL) {
            write_pair(inquiry, "No rule can tell the positive ", " from the negative ", negative);
            g_string_append(inquiry->out,
                            "; add a body_pred that does, or try --negation or --noisy.");
        }
        if (!separated)
            return result.end == SEARCH_OPTIMAL;
        bits_and(inquiry->members, inquiry->members, holding, words);
    }
    return false;
}

void diagnose_positive(GString *out, const struct language *language,
                       const struct search_options *options, uint32_t positive)
{
    const struct task *task = language->task;
    uint32_t contradicted = find_contradiction(task);
    if (contradicted != TUPLES_ABSENT) {
        task_write_example(out, task, contradicted);
        g_string_append(out, " is both a positive and a negative example; try --noisy.");
        return;
    }
    g_autofree uint64_t *members = g_new0(uint64_t, bits_words(task->example_count));
    bits_set(members, positive);
    for (uint32_t i = task->positive_count; i < task->example_count; i++)
        bits_set(members, i);
    struct inquiry inquiry = {out,
                              language,
                              task,
                              {.threads = options->threads,
                               .stop = options->stop,
                               .members = members,
                               .max_width = WIDTH},
                              positive,
                              members};
    if (!has_unknown_value(&inquiry) && !needs_wider_bounds(&inquiry) && !has_double(&inquiry))
        write_pair(&inquiry, "No rule within the bias covers ",
                   " and no negative; look at the types, directions, constraints and bounds.", 0);
}
