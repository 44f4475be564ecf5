#include "tests/support/small_task.h"

#include "base/file.h"
#include "base/rng.h"

#define MOST_BODY 4

static uint32_t tuple_count(uint32_t arity)
{
    return 1u << 2 * arity;
}

static uint32_t digit(uint32_t tuple, uint32_t position)
{
    return tuple >> 2 * position & (SMALL_CONSTANTS - 1);
}

static void draw_predicates(struct small_task *task, struct rng *rng)
{
    for (uint32_t index = 0; index < SMALL_PREDICATES; index++) {
        struct small_predicate *predicate = &task->predicates[index];
        bool ternary = index == 1 && task->kind != SMALL_RECURSIVE && rng_below(rng, 3) == 0;
        predicate->arity = ternary ? 3 : index < 3 && rng_below(rng, 5) ? 2 : 1 + rng_below(rng, 2);
        for (uint32_t i = 0; i < predicate->arity; i++)
            predicate->types[i] = task->typed && rng_below(rng, 3) == 0;
        predicate->inputs = task->directed ? rng_below(rng, 1u << predicate->arity) : 0;
        uint32_t shape = rng_below(rng, 4), tuples = tuple_count(predicate->arity);
        float density = rng_between(rng, 0.15f, 0.6f);
        for (uint32_t tuple = 0; shape > 0 && tuple < tuples; tuple++) {
            bool holds = rng_uniform(rng) < density;
            predicate->rows |= (uint64_t)holds << tuple;
            if (shape == 1 && predicate->arity == 2) /* symmetric */
                predicate->rows |= (uint64_t)holds << (digit(tuple, 0) * 4 + digit(tuple, 1));
        }
        for (uint32_t key = 0; shape == 0 && key < tuples / 4; key++) /* a function */
            predicate->rows |= UINT64_C(1) << (key + rng_below(rng, 4) * tuples / 4);
        predicate->rows |= !predicate->rows;
    }
}

struct small_task small_task_random(enum small_kind kind, uint64_t seed)
{
    struct rng rng = rng_keyed(seed, kind, 0);
    struct small_task task = {.kind = kind};
    bool plain = kind != SMALL_RECURSIVE;
    task.typed = rng_below(&rng, 2);
    task.directed = rng_below(&rng, 3) == 0;
    task.non_datalog = plain && rng_below(&rng, 4) == 0;
    task.negation = plain && rng_below(&rng, 5) == 0;
    task.once = rng_below(&rng, 5) == 0;
    task.one_var = task.typed && rng_below(&rng, 4) == 0;
    task.ban = rng_below(&rng, 5) == 0;
    task.max_vars = plain ? 3 + rng_below(&rng, 2) : 3;
    task.max_body = plain ? 3 + (task.max_vars == 3 || (task.typed && !task.negation)) : 2;
    draw_predicates(&task, &rng);
    uint32_t tuples[16], count = tuple_count(task.predicates[0].arity);
    for (uint32_t i = 0; i < count; i++)
        tuples[i] = i;
    rng_shuffle(&rng, tuples, count);
    uint32_t wanted = plain ? 4 + rng_below(&rng, SMALL_EXAMPLES - 3) : 7;
    task.example_count = MIN(count, wanted);
    task.positives = rng_below(&rng, 1u << task.example_count) | 1;
    task.positives |= plain ? 0 : rng_below(&rng, 1u << task.example_count);
    /* Hundreds of copies hide the other examples from a search's first sample. */
    bool crowded = kind == SMALL_EXACT && rng_below(&rng, 4) == 0;
    for (uint32_t i = 0; i < task.example_count; i++) {
        task.examples[i] = tuples[i];
        task.copies[i] = kind == SMALL_NOISY     ? 1 + rng_below(&rng, 8)
                         : crowded && i % 3 == 0 ? 500
                                                 : 1;
    }
    return task;
}

static void write_atom(GString *out, uint32_t predicate, uint32_t arity, uint32_t tuple)
{
    g_string_append_printf(out, "p%u", predicate);
    for (uint32_t i = 0; i < arity; i++)
        g_string_append_printf(out, "%cc%u", i ? ',' : '(', digit(tuple, i));
    g_string_append_c(out, ')');
}

static void write_declaration(GString *out, const struct small_task *task, uint32_t index)
{
    const struct small_predicate *predicate = &task->predicates[index];
    g_string_append_printf(out, "%s_pred(p%u,%u).\n", index ? "body" : "head", index,
                           predicate->arity);
    for (int directions = 0; directions < 2; directions++) {
        if (directions ? !task->directed : !task->typed)
            continue;
        g_string_append_printf(out, "%s(p%u,(", directions ? "direction" : "type", index);
        for (uint32_t i = 0; i < predicate->arity; i++)
            g_string_append(out, directions            ? predicate->inputs >> i & 1 ? "in," : "out,"
                                 : predicate->types[i] ? "t1,"
                                                       : "t0,");
        g_string_append(out, ")).\n");
    }
}

static void save(const char *folder, const char *name, const GString *text)
{
    g_autofree char *path = g_build_filename(folder, name, NULL);
    if (!file_write_quickly(path, text->str, text->len, NULL))
        g_error("cannot write %s", path);
}

void small_task_write(const struct small_task *task, const char *folder)
{
    g_autoptr(GString) bias = g_string_new(NULL), facts = g_string_new(NULL),
                       examples = g_string_new(NULL);
    g_string_printf(bias, "max_vars(%u). max_body(%u).\n%s%s%s%s", task->max_vars, task->max_body,
                    task->kind == SMALL_RECURSIVE ? "enable_recursion.\n" : "",
                    task->non_datalog ? "non_datalog.\n" : "",
                    task->once ? ":- clause(C), #count{Vars : body_literal(C,p1,_,Vars)} > 1.\n"
                               : "",
                    task->one_var ? ":- clause(C), #count{V : var_type(C,V,t0)} != 1.\n" : "");
    if (task->ban)
        g_string_append(bias, "bad_body(p2,(0,)).\n:- body_literal(_,p2,_,(0,_)).\n");
    for (uint32_t index = 0; index < SMALL_PREDICATES; index++) {
        write_declaration(bias, task, index);
        for (uint32_t tuple = 0; index > 0 && tuple < 64; tuple++) {
            if (task->predicates[index].rows >> tuple & 1) {
                write_atom(facts, index, task->predicates[index].arity, tuple);
                g_string_append(facts, ".\n");
            }
        }
    }
    for (uint32_t i = 0; i < task->example_count; i++) {
        for (uint32_t copy = 0; copy < task->copies[i]; copy++) {
            g_string_append(examples, task->positives >> i & 1 ? "pos(" : "neg(");
            write_atom(examples, 0, task->predicates[0].arity, task->examples[i]);
            g_string_append(examples, ").\n");
        }
    }
    save(folder, "bias.pl", bias);
    save(folder, "bk.pl", facts);
    save(folder, "exs.pl", examples);
}

struct small_literal {
    uint32_t predicate, arguments; /* the variables, as a tuple */
    bool negated;
    uint32_t variables, inputs;
    uint32_t typed[2]; /* the variables that it gives each type */
    uint64_t truth[4]; /* a bit for each assignment, read as a tuple */
};

struct small_rule {
    uint32_t length;
    const struct small_literal *body[MOST_BODY];
};

static void tabulate(const struct small_task *task, struct small_literal *literal, uint64_t rows)
{
    for (uint32_t word = 0; word < 4; word++)
        literal->truth[word] = 0;
    for (uint32_t assignment = 0; assignment < tuple_count(task->max_vars); assignment++) {
        uint32_t tuple = 0;
        for (uint32_t i = 0; i < task->predicates[literal->predicate].arity; i++)
            tuple |= digit(assignment, digit(literal->arguments, i)) << 2 * i;
        literal->truth[assignment / 64] |= ((rows >> tuple & 1) ^ literal->negated)
                                           << assignment % 64;
    }
}

static struct small_literal literal_of(const struct small_task *task, uint32_t index,
                                       uint32_t arguments, bool negated)
{
    const struct small_predicate *predicate = &task->predicates[index];
    struct small_literal literal = {.predicate = index, .arguments = arguments, .negated = negated};
    for (uint32_t i = 0; i < predicate->arity; i++) {
        uint32_t variable = 1u << digit(arguments, i);
        literal.variables |= variable;
        literal.typed[predicate->types[i]] |= variable;
        literal.inputs |= negated || predicate->inputs >> i & 1 ? variable : 0;
    }
    tabulate(task, &literal, predicate->rows);
    return literal;
}

static GArray *all_literals(const struct small_task *task)
{
    GArray *literals = g_array_new(false, false, sizeof(struct small_literal));
    for (uint32_t index = task->kind != SMALL_RECURSIVE; index < SMALL_PREDICATES; index++) {
        uint32_t arity = task->predicates[index].arity;
        for (uint32_t code = 0; code < tuple_count(arity) << task->negation; code++) {
            struct small_literal literal =
                literal_of(task, index, code % tuple_count(arity), code >= tuple_count(arity));
            if ((uint32_t)__builtin_popcount(literal.variables) == arity &&
                literal.variables >> task->max_vars == 0 &&
                !(task->ban && index == 2 && digit(code, 0) == 0))
                g_array_append_val(literals, literal);
        }
    }
    return literals;
}

static bool is_legal(const struct small_task *task, const struct small_literal *head,
                     const struct small_rule *rule)
{
    uint32_t typed[2] = {head->typed[0], head->typed[1]}, used = 0, limited = 0, recursive = 0;
    uint32_t linked = head->variables, bound = task->directed ? head->inputs : head->variables;
    uint32_t given = bound;
    for (uint32_t i = 0; i < rule->length * rule->length; i++) {
        const struct small_literal *literal = rule->body[i % rule->length];
        linked |= literal->variables & linked ? literal->variables : 0;
        bound |= literal->inputs & ~bound ? 0 : literal->variables;
    }
    for (uint32_t i = 0; i < rule->length; i++) {
        const struct small_literal *literal = rule->body[i];
        typed[0] |= literal->typed[0];
        typed[1] |= literal->typed[1];
        used |= literal->variables;
        limited += literal->predicate == 1;
        recursive += literal->predicate == 0;
        /* A recursive call must change one of the given arguments. */
        uint32_t given_digits = (given & 1 ? 3 : 0) | (given & 2 ? 12 : 0);
        if (literal->inputs & ~bound ||
            (literal->predicate == 0 && !((literal->arguments ^ head->arguments) & given_digits)))
            return false;
    }
    return !(typed[0] & typed[1]) && !(used & ~linked) && recursive <= 1 &&
           (task->non_datalog || !(head->variables & ~used)) && !(task->once && limited > 1) &&
           !(task->one_var && __builtin_popcount(typed[0]) != 1);
}

static void extend(const struct small_task *task, const struct small_literal *head,
                   const GArray *literals, guint first, struct small_rule rule, GArray *rules)
{
    if (rule.length > 0 && is_legal(task, head, &rule))
        g_array_append_val(rules, rule);
    for (guint i = first; rule.length < task->max_body && i < literals->len; i++) {
        struct small_rule longer = rule;
        longer.body[longer.length++] = &g_array_index(literals, struct small_literal, i);
        extend(task, head, literals, i + 1, longer, rules);
    }
}

static GArray *all_rules(const struct small_task *task, const GArray *literals)
{
    GArray *rules = g_array_new(false, false, sizeof(struct small_rule));
    struct small_literal head = literal_of(task, 0, task->predicates[0].arity == 2 ? 4 : 0, false);
    extend(task, &head, literals, 0, (struct small_rule){0}, rules);
    return rules;
}

/* The target's tuples that the rule derives, when `known` are those that hold already. */
static uint64_t derive(const struct small_task *task, const struct small_rule *rule, uint64_t known)
{
    uint64_t truth[4] = {UINT64_MAX, UINT64_MAX, UINT64_MAX, UINT64_MAX};
    for (uint32_t i = 0; i < rule->length; i++) {
        struct small_literal literal = *rule->body[i];
        if (literal.predicate == 0)
            tabulate(task, &literal, known);
        for (uint32_t word = 0; word < 4; word++)
            truth[word] &= literal.truth[word];
    }
    uint64_t tuples = truth[0] | truth[1] | truth[2] | truth[3];
    for (uint32_t half = 32; half >= tuple_count(task->predicates[0].arity); half /= 2)
        tuples = (tuples | tuples >> half) & ((UINT64_C(1) << half) - 1);
    return tuples;
}

static uint32_t examples_among(const struct small_task *task, uint64_t tuples)
{
    uint32_t covered = 0;
    for (uint32_t i = 0; i < task->example_count; i++)
        covered |= (uint32_t)(tuples >> task->examples[i] & 1) << i;
    return covered;
}

static uint32_t count_copies(const struct small_task *task, uint32_t examples)
{
    uint32_t count = 0;
    for (uint32_t i = 0; i < task->example_count; i++)
        count += examples >> i & 1 ? task->copies[i] : 0;
    return count;
}

uint32_t small_task_optimum(const struct small_task *task, uint32_t penalty, bool thrifty)
{
    g_autoptr(GArray) literals = all_literals(task), rules = all_rules(task, literals);
    uint32_t sets = 1u << task->example_count, best = UINT32_MAX;
    g_autofree uint32_t *smallest = g_new(uint32_t, sets); /* the size that covers just this set */
    for (uint32_t set = 0; set < sets; set++)
        smallest[set] = set ? UINT16_MAX : 0;
    for (guint i = 0; i < rules->len; i++) {
        const struct small_rule *rule = &g_array_index(rules, struct small_rule, i);
        uint32_t covered = examples_among(task, derive(task, rule, 0)), size = rule->length + 1;
        if (size >= smallest[covered])
            continue;
        uint32_t wrong = count_copies(task, covered & ~task->positives);
        if ((wrong && task->kind != SMALL_NOISY) ||
            (thrifty && count_copies(task, covered & task->positives) <= size + wrong))
            continue;
        for (uint32_t set = 0; set < sets; set++)
            smallest[set | covered] = MIN(smallest[set | covered], smallest[set] + size);
    }
    for (uint32_t set = 0; set < sets; set++)
        if (smallest[set] < UINT16_MAX)
            best = MIN(best, smallest[set] + penalty * count_copies(task, task->positives & ~set) +
                                 count_copies(task, set & ~task->positives));
    return best;
}

uint32_t small_task_recursive_optimum(const struct small_task *task)
{
    g_autoptr(GArray) literals = all_literals(task), rules = all_rules(task, literals);
    const struct small_rule *each = (const struct small_rule *)rules->data;
    uint32_t best = SMALL_NO_SOLUTION;
    for (guint base = 0; base < rules->len; base++) {
        uint64_t start = derive(task, &each[base], 0);
        if (!start || examples_among(task, start) & ~task->positives)
            continue;
        /* The target's literals are listed first, and so are the rules that call it. */
        for (guint step = 0; step < rules->len && each[step].body[0]->predicate == 0; step++) {
            uint32_t size = each[base].length + each[step].length + 2;
            uint64_t known = start;
            for (uint64_t before = 0; size < best && known != before;) {
                before = known;
                known |= derive(task, &each[step], known);
            }
            if (size < best && examples_among(task, known) == task->positives)
                best = size;
        }
    }
    return best;
}
