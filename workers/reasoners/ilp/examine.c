#include "workers/reasoners/ilp/examine.h"

#include <string.h>

struct examination {
    const struct hunt *hunt;
    struct tester *tester;
    const struct program *program;
    struct node *node;
    int64_t budget;
    const struct node
        *without[PROGRAM_MAX_LITERALS]; /* the candidate less each literal, if known */
};

/* Whether a component is still one without the literal `index`. */
static bool hangs_together(const struct language *language, const struct program *program,
                           uint32_t index)
{
    const struct symbol *head = language_symbol(language, LANGUAGE_TARGET);
    uint32_t linking = ~language_given(language, head), last = program->literal_count - 1u;
    uint32_t reached = program->literals[last].variable_set;
    uint64_t left = ((UINT64_C(1) << last) - 1) & ~(UINT64_C(1) << index), before;
    do {
        before = left;
        for (uint64_t rest = left; rest; rest &= rest - 1) {
            uint32_t variables = program->literals[bits_lowest(rest)].variable_set;
            if (variables & reached & linking) {
                reached |= variables;
                left &= ~(rest & -rest);
            }
        }
    } while (left && left != before);
    return !left && reached & ((1u << head->arity) - 1);
}

static bool has_debt_without(const struct language *language, const struct program *program,
                             uint32_t index)
{
    struct program rest;
    memcpy(&rest, program,
           offsetof(struct program, literals) + program->literal_count * sizeof *rest.literals);
    rest.literals[index] = rest.literals[--rest.literal_count];
    return program_review(language, &rest, 0).debt != DEBT_NONE;
}

/* A candidate covers no more than it does without any one literal. Returns false if it contains a
 * candidate that was closed. */
static bool inherit(struct examination *examination, const struct level *below, uint64_t key)
{
    const struct language *language = examination->hunt->language;
    const struct program *program = examination->program;
    struct node *node = examination->node;
    bool component = program_is_component(language, program);
    uint32_t words = examination->hunt->sample->words, keyed = UINT32_MAX;
    uint64_t others = 0; /* the keys of all rules but `keyed` */
    memcpy(node->cover, node->parent->cover, words * sizeof *node->cover);
    examination->without[program->literal_count - 1] = node->parent;
    for (uint32_t i = program->literal_count - 1u; i-- > 0;) {
        examination->without[i] = NULL;
        if (component && !hangs_together(language, program, i))
            continue;
        uint32_t clause = program->literals[i].clause;
        if (program->clause_count > 1 && clause != keyed)
            others = key - program_clause_key(language, program, keyed = clause, -1);
        uint64_t part_key = others + program_clause_key(language, program, clause, (int)i);
        uint32_t index = tuples_find_key(&below->keys, part_key);
        if (index == TUPLES_ABSENT
                ? component && below->exhaustive && !has_debt_without(language, program, i)
                : !below->nodes->pdata[index])
            return false;
        if (index == TUPLES_ABSENT || below->nodes->pdata[index] == LEVEL_UNKNOWN)
            continue;
        examination->without[i] = below->nodes->pdata[index];
        bits_and(node->cover, node->cover, examination->without[i]->cover, words);
    }
    return true;
}

/* Whether the other literals imply this one wherever they hold of a negative. Then neither this
 * candidate nor any refinement needs it. */
static bool is_implied(const struct examination *examination, uint32_t index)
{
    const struct program *program = examination->program;
    const struct language *language = examination->hunt->language;
    const struct sample *sample = examination->hunt->sample;
    const struct symbol *head = language_symbol(language, LANGUAGE_TARGET);
    const struct node *node = examination->node, *rest = examination->without[index];
    if (!rest || !rest->finished || (node->met & ~rest->met & language_needs(language, head)) ||
        !bits_subset(sample_negatives(sample, rest->cover), sample_negatives(sample, node->cover),
                     sample->negative_words))
        return false;
    uint32_t bound = language_given(language, head);
    for (uint32_t i = 0; i < program->literal_count; i++)
        bound |= i == index ? 0 : program->literals[i].variable_set;
    if (program->literals[index].variable_set & ~bound)
        return false;
    tester_load(examination->tester, program, &program->literals[index], examination->budget);
    return !tester_exceeds(examination->tester, node->cover, 0) && !examination->tester->exhausted;
}

/* Whether the rule that just grew calls only the background and, by itself, covers too many
 * negatives. */
static bool is_lax(const struct examination *examination)
{
    const struct language *language = examination->hunt->language;
    struct program single;
    program_extract(examination->program, examination->node->literal.clause, &single);
    if (single.clauses[0].head != LANGUAGE_TARGET || single.clauses[0].recursive)
        return false;
    for (uint32_t i = 0; i < single.literal_count; i++)
        if (!language_symbol(language, single.literals[i].symbol)->relation)
            return false;
    tester_load(examination->tester, &single, NULL, examination->budget);
    uint32_t most =
        bounds_most_negatives(&examination->hunt->bounds, program_size(examination->program));
    return tester_exceeds(examination->tester, examination->node->cover, most);
}

/* How many literals a program with this review has yet to get, at least. */
static uint32_t literals_owed(const struct language *language, const struct program *program,
                              struct review review)
{
    uint32_t lengths[BIAS_MAX_CLAUSES] = {0}, owed = 0;
    for (uint32_t i = 0; i < program->literal_count; i++)
        lengths[program->literals[i].clause]++;
    for (uint32_t clause = 0; clause < program->clause_count; clause++) {
        /* A recursive call with one input needs another literal to make that input. */
        uint32_t inputs = language_symbol(language, program->clauses[clause].head)->inputs;
        if (lengths[clause] == 0)
            owed += program->clauses[clause].recursive && bits_in_word(inputs) == 1 ? 2 : 1;
        else
            owed += review.debt && review.debt != DEBT_CALL && review.clause == clause;
    }
    return MAX(owed, review.debt != DEBT_NONE);
}

/* Whether testing could rule out a candidate with this debt. */
static bool is_testable(const struct hunt *hunt, const struct program *program,
                        struct review review)
{
    if (review.debt == DEBT_INPUT)
        return program->clause_count == 1 && !hunt->language->computed && !hunt->language->negating;
    return !review.debt ||
           (review.debt >= DEBT_LINK &&
            program->literals[program->literal_count - 1].clause + 1 == program->clause_count);
}

static struct review take_stock(const struct examination *examination)
{
    const struct program *program = examination->program;
    const struct language *language = examination->hunt->language;
    struct node *node = examination->node;
    uint32_t clause = node->literal.clause;
    node->lax = (uint8_t)(node->parent->lax & ~(1u << clause));
    struct review review = program_review(language, program, node->lax);
    if (program->clause_count > 1 && (!review.debt || review.clause > clause) &&
        is_lax(examination)) {
        node->lax |= (uint8_t)(1u << clause);
        review = program_review(language, program, node->lax);
    }
    node->met = review.met;
    return review;
}

static bool test_positives(const struct examination *examination, uint32_t size)
{
    const struct bounds *bounds = &examination->hunt->bounds;
    uint64_t *cover = examination->node->cover;
    uint64_t slack = weights_sum(bounds->weights, cover) - bounds_least_weight(bounds, size);
    return tester_filter_positives(examination->tester, cover, bounds->weights->of, slack) &&
           bounds_admit(bounds, cover, size, 0) && !bounds_outdone(bounds, cover, size);
}

static bool meets_needs(const struct examination *examination)
{
    const struct language *language = examination->hunt->language;
    return !program_is_component(language, examination->program) ||
           !(language_needs(language, language_symbol(language, LANGUAGE_TARGET)) &
             ~examination->node->met);
}

/* Whether the candidate is a column that no further literal can improve. */
static bool is_final(const struct examination *examination)
{
    const struct hunt *hunt = examination->hunt;
    const struct node *node = examination->node;
    return node->finished && meets_needs(examination) &&
           bits_count(sample_negatives(hunt->sample, node->cover), hunt->sample->negative_words) <=
               hunt->bounds.noisy;
}

enum finding examine(const struct hunt *hunt, struct tester *tester, const struct level *below,
                     const struct program *program, uint64_t key, int64_t budget, struct node *node)
{
    struct examination examination;
    examination.hunt = hunt;
    examination.tester = tester;
    examination.program = program;
    examination.node = node;
    examination.budget = budget;
    const struct bounds *bounds = &hunt->bounds;
    uint32_t size = program_size(program);
    if (!inherit(&examination, below, key) || !bounds_admit(bounds, node->cover, size, 0))
        return FINDING_USELESS;
    struct review review = take_stock(&examination);
    uint32_t owed = literals_owed(hunt->language, program, review);
    if (owed && !bounds_admit(bounds, node->cover, size + owed, 0))
        return FINDING_USELESS;

    tester->exhausted = false;
    bool testable = is_testable(hunt, program, review);
    if (testable)
        tester_load(tester, program, NULL, budget);
    if (!owed && tester->joining && !bounds_admit(bounds, node->cover, size + 1, 0) &&
        (!meets_needs(&examination) ||
         tester_exceeds(tester, node->cover, bounds_most_negatives(bounds, size))))
        return FINDING_USELESS;
    if (testable && !test_positives(&examination, size + owed))
        return tester->exhausted ? FINDING_TOO_COSTLY : FINDING_USELESS;
    if (!review.debt)
        tester_filter(tester, node->cover, hunt->sample->positive_words, hunt->sample->words);
    if (tester->exhausted)
        return FINDING_TOO_COSTLY;
    node->finished = !review.debt && !tester->doubtful;
    for (uint32_t i = 0;
         node->finished && tester->joining && program_is_component(hunt->language, program) &&
         i < program->literal_count;
         i++)
        if (is_implied(&examination, i))
            return FINDING_USELESS;

    node->open =
        owed || (!is_final(&examination) && bounds_admit(bounds, node->cover, size + 1, 0) &&
                 !bounds_outdone(bounds, node->cover, size + 1));
    return node->open || node->finished ? FINDING_USEFUL : FINDING_USELESS;
}
