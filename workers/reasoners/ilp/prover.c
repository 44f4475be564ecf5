#include "workers/reasoners/ilp/prover.h"

#include <string.h>

#include "workers/reasoners/ilp/arena.h"

#define LEVELS_BETWEEN_CHECKS 16

/* A goal is run once a round. When it comes up beneath itself it gives the answers of the round
 * before, and rounds go on until they find nothing new. */
struct goal {
    struct rows answers;
    uint32_t round;
    bool running;
};

struct prover {
    const struct language *language;
    const struct clause *clauses;
    uint32_t clause_count;
    struct tuples calls; /* the symbol, then the arguments */
    struct goal *goals;  /* by call */
    uint32_t goal_capacity;
    struct tuples found; /* the call, then an answer to it; only for calls with several */
    GArray *pending;     /* the answers of the running goals, as a stack of term_id */
    struct arena *arena;
    struct proof proof;
    uint32_t depth, round;
    bool grew, may_ask;
    int64_t steps_left;
};

/* One rule being tried on one goal. */
struct frame {
    const struct clause *clause;
    uint32_t arity;
    bool ground; /* one answer is enough */
    term_id values[BIAS_MAX_VARS];
};

struct prover *prover_create(const struct language *language)
{
    uint32_t arity = language_symbol(language, LANGUAGE_TARGET)->arity;
    for (uint32_t i = language->first_invented; i < language->symbols->len; i++)
        arity = MAX(arity, language_symbol(language, i)->arity);
    struct prover *prover = g_new(struct prover, 1);
    *prover = (struct prover){.language = language,
                              .calls = tuples_start(1 + arity, 0),
                              .found = tuples_start(1 + arity, 0),
                              .pending = g_array_new(false, false, sizeof(term_id)),
                              .arena = arena_create()};
    return prover;
}

void prover_destroy(struct prover *prover)
{
    if (!prover)
        return;
    tuples_finish(&prover->calls);
    tuples_finish(&prover->found);
    g_free(prover->goals);
    g_array_unref(prover->pending);
    arena_destroy(prover->arena);
    g_free(prover);
}

static struct rows solve(struct prover *prover, uint32_t symbol, const term_id *pattern);

static struct rows answer_call(struct prover *prover, const struct literal *literal,
                               const term_id *pattern, uint32_t unbound)
{
    const struct symbol *symbol = language_symbol(prover->language, literal->symbol);
    if (unbound & symbol->inputs)
        return (struct rows){NULL, ROWS_UNDECIDED};
    if (!symbol->relation)
        return solve(prover, literal->symbol, pattern);
    struct rows rows = {NULL, 0};
    if (prover->may_ask) {
        rows = relation_find(symbol->relation, pattern);
    } else if (!relation_recall(symbol->relation, pattern, &rows)) {
        prover->proof.unasked = prover->proof.diverged = true;
        prover->steps_left = 0;
    }
    if (symbol->negated && rows.count != ROWS_UNDECIDED)
        return (struct rows){pattern, rows.count == 0};
    return rows;
}

/* Pushes the answers of the body from `position` on. Returns true when no more are wanted. */
static bool run(struct prover *prover, struct frame *frame, uint32_t position)
{
    if (position == frame->clause->length) {
        g_array_append_vals(prover->pending, frame->values, frame->arity);
        return frame->ground;
    }
    if (--prover->steps_left < 0)
        return prover->proof.diverged = true;
    const struct literal *literal = &frame->clause->body[position];
    term_id pattern[BIAS_MAX_ARITY] = {0};
    uint32_t unbound = 0;
    for (uint32_t i = 0; i < literal->arity; i++) {
        pattern[i] = frame->values[literal->variables[i]];
        unbound |= (uint32_t)(pattern[i] == TERM_NONE) << i;
    }
    struct rows rows = answer_call(prover, literal, pattern, unbound);
    if (rows.count == ROWS_UNDECIDED) {
        prover->proof.guessed = true;
        /* Such a call may have run up to Prolog's limit, and so may the next thousand. */
        if (stop_due(prover->language->background.stop))
            prover->steps_left = 0;
        rows = (struct rows){pattern, 1};
    }
    bool done = false;
    for (uint32_t row = 0; row < rows.count && !done; row++, rows.values += literal->arity) {
        for (uint32_t i = 0; i < literal->arity; i++)
            frame->values[literal->variables[i]] = rows.values[i];
        done = run(prover, frame, position + 1);
    }
    for (uint32_t i = 0; i < literal->arity; i++)
        frame->values[literal->variables[i]] = pattern[i];
    return done;
}

/* Moves the answers above `base` from the stack to the goal, without duplicates. */
static void keep_answers(struct prover *prover, uint32_t call, uint32_t arity, guint base)
{
    g_assert(arity > 0);
    struct rows *known = &prover->goals[call].answers;
    uint32_t offered = (prover->pending->len - base) / arity, count = 0;
    term_id *kept =
        arena_take(prover->arena, (size_t)(known->count + offered) * arity * sizeof *kept);
    for (uint32_t i = 0; i < known->count + offered; i++) {
        uint32_t entry[1 + BIAS_MAX_ARITY] = {call};
        const term_id *answer =
            i < known->count
                ? known->values + (size_t)i * arity
                : &g_array_index(prover->pending, term_id, base + (i - known->count) * arity);
        for (uint32_t j = 0; j < arity; j++)
            kept[(size_t)count * arity + j] = entry[1 + j] = answer[j];
        count +=
            known->count + offered == 1 || tuples_insert(&prover->found, entry) || i < known->count;
    }
    prover->grew |= count > known->count;
    *known = (struct rows){kept, count};
    g_array_set_size(prover->pending, base);
}

static void try_clauses(struct prover *prover, uint32_t call, uint32_t symbol, struct frame *frame)
{
    guint base = prover->pending->len;
    prover->goals[call].round = prover->round;
    prover->goals[call].running = true;
    prover->depth++;
    for (uint32_t i = 0; i < prover->clause_count; i++) {
        frame->clause = &prover->clauses[i];
        if (frame->clause->head == symbol && run(prover, frame, 0))
            break;
    }
    prover->depth--;
    prover->goals[call].running = false;
    if (prover->pending->len > base)
        keep_answers(prover, call, frame->arity, base);
}

static bool runs_away(const struct prover *prover, const struct frame *frame)
{
    const struct language *language = prover->language;
    for (uint32_t i = 0; (prover->depth + 1) % LEVELS_BETWEEN_CHECKS == 0 && i < frame->arity; i++)
        if (term_list_length(language->task->terms, frame->values[i]) > language->max_list)
            return true;
    return prover->depth == language->max_depth;
}

static struct rows solve(struct prover *prover, uint32_t symbol, const term_id *pattern)
{
    struct frame frame = {.arity = language_symbol(prover->language, symbol)->arity,
                          .ground = true};
    uint32_t key[1 + BIAS_MAX_ARITY] = {symbol};
    for (uint32_t i = 0; i < frame.arity; i++)
        frame.ground &= (frame.values[i] = key[1 + i] = pattern[i]) != TERM_NONE;
    uint32_t before = prover->calls.count, call = tuples_add(&prover->calls, key);
    if (call == prover->goal_capacity) {
        prover->goal_capacity = 2 * call + 1;
        prover->goals = g_renew(struct goal, prover->goals, prover->goal_capacity);
    }
    struct goal *goal = &prover->goals[call];
    if (call == before)
        *goal = (struct goal){0};
    prover->proof.cyclic |= goal->running;
    if (goal->round == prover->round || (frame.ground && goal->answers.count > 0))
        return goal->answers;
    if (runs_away(prover, &frame))
        prover->proof.diverged = true;
    else
        try_clauses(prover, call, symbol, &frame);
    return prover->goals[call].answers;
}

struct proof prover_test(struct prover *prover, const struct clause *clauses, uint32_t count,
                         const term_id *example, uint32_t patience, bool may_ask)
{
    struct proof *proof = &prover->proof;
    prover->clauses = clauses;
    prover->clause_count = count;
    prover->may_ask = may_ask;
    prover->round = 0;
    prover->steps_left = (int64_t)PROVER_STEPS_PER_LEVEL * prover->language->max_depth * patience;
    *proof = (struct proof){0};
    tuples_clear(&prover->calls);
    tuples_clear(&prover->found);
    arena_reset(prover->arena);
    do {
        prover->round++;
        prover->grew = false;
        proof->holds = solve(prover, LANGUAGE_TARGET, example).count > 0;
    } while (!proof->holds && proof->cyclic && prover->grew && !proof->diverged);
    return *proof;
}
