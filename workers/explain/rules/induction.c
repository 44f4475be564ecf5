/* The candidates are never all in memory. A gate enters the regression when the loss falls faster
 * along it than its penalty rises, and those slopes follow, for all gates at once, from the sums of
 * the residuals over the cases that have each pair of concepts. */
#include "workers/explain/rules/induction.h"

#include <string.h>

#include "workers/explain/rules/regression.h"
#include "workers/explain/vector.h"

enum { ENTRANTS = 24, ROUNDS = 3, LEAST_SUPPORT = 3, STEPS = 6, PATIENCE = 2 };

/* Single concepts are nearly free. XOR spans twice the range of the AND that it contains. */
#define PRICE_SINGLE 0.02f
#define PRICE_XOR 2.0f
/* About the deviation, from case to case, of what more gates do to the likelihood. They must gain
 * more than its standard error. */
#define LUCK 0.1
/* With many classes, most cases are plainly not of a given one. Residuals under this, for each
 * class beyond two, are left out of the search for candidates, though not of the fit. */
#define NEGLIGIBLE 1e-5f

static const struct penalty logic_path[STEPS] = {{12, 3},   {7, 3},       {4, 2},
                                                 {2.5f, 1}, {1.5f, 0.3f}, {0.7f, 0.1f}};
static const struct penalty linear_path[STEPS] = {{0, 30}, {0, 10},   {0, 3},
                                                  {0, 1},  {0, 0.3f}, {0, 0.1f}};

struct induction {
    const struct lesson *lesson;
    const float *beliefs;
    enum induction_kind kind;
    struct regression *regression;
    GArray *gates;  /* one for each column */
    float *support; /* pair sums of ones */
};

struct entrant {
    struct gate gate;
    float slope; /* over its price */
};

/* Returns [concepts][concepts] sums of `values` over the training rows that have both concepts,
 * filled on the diagonal and above it. */
static float *pair_sums(const struct induction *induction, const float *values)
{
    size_t width = (size_t)induction->lesson->lexicon->count;
    float *sums = vector_create(width, width);
    float negligible = NEGLIGIBLE * (float)(induction->lesson->lexicon->class_count - 2);
    for (size_t row = 0; row < induction->lesson->train; row++) {
        if (fabsf(values[row]) < negligible)
            continue;
        const float *beliefs = induction->beliefs + row * width;
        for (size_t a = 0; a < width; a++) {
            float share = values[row] * beliefs[a];
            if (share == 0)
                continue;
            sums[a * width + a] += share;
            vector_add(sums + a * width + a + 1, share, beliefs + a + 1, width - a - 1);
        }
    }
    return sums;
}

/* Splits a pair's sums among the rows of a truth table. */
static void quarter(const float *sums, size_t width, struct gate pair, float total, float rows[4])
{
    rows[3] = sums[pair.a * width + pair.b];
    rows[2] = sums[pair.a * width + pair.a] - rows[3];
    rows[1] = sums[pair.b * width + pair.b] - rows[3];
    rows[0] = total - rows[1] - rows[2] - rows[3];
}

static float price_of(struct gate gate)
{
    return gate.a == gate.b ? PRICE_SINGLE : gate.table == GATE_XOR ? PRICE_XOR : 1;
}

static int by_falling_slope(const void *a, const void *b)
{
    float first = ((const struct entrant *)a)->slope, second = ((const struct entrant *)b)->slope;
    return (first < second) - (first > second);
}

/* The other eleven tables are constants, single concepts and negations of these five. */
static void consider_pair(const struct induction *induction, const float *sums, struct gate pair,
                          float threshold, GArray *entrants)
{
    size_t width = (size_t)induction->lesson->lexicon->count;
    float support[4], slopes[4];
    quarter(induction->support, width, pair, (float)induction->lesson->train, support);
    if (MIN(MIN(support[0], support[1]), MIN(support[2], support[3])) < LEAST_SUPPORT)
        return;
    quarter(sums, width, pair, 0, slopes); /* the bias keeps the residuals' total at 0 */
    for (int row = 0; row <= 4; row++) {
        pair.table = (uint8_t)(row < 4 ? 1 << row : GATE_XOR);
        struct entrant entrant = {pair, fabsf(row < 4 ? slopes[row] : slopes[1] + slopes[2]) /
                                            price_of(pair)};
        if (entrant.slope > threshold)
            g_array_append_val(entrants, entrant);
    }
}

static GArray *find_entrants(const struct induction *induction, float threshold)
{
    const struct lexicon *lexicon = induction->lesson->lexicon;
    GArray *entrants = g_array_new(false, false, sizeof(struct entrant));
    g_autofree float *residuals = g_new(float, induction->lesson->train);
    for (int label = regression_first_class(induction->regression); label < lexicon->class_count;
         label++) {
        regression_residuals(induction->regression, label, residuals);
        g_autofree float *sums = pair_sums(induction, residuals);
        for (int a = 0; a < lexicon->count; a++)
            for (int b = lexicon->terms[a].first + lexicon->terms[a].size; b < lexicon->count; b++)
                consider_pair(induction, sums, (struct gate){(int16_t)a, (int16_t)b, 0}, threshold,
                              entrants);
    }
    g_array_sort(entrants, by_falling_slope);
    return entrants;
}

/* Returns false if the gate is already there. */
static bool admit(struct induction *induction, struct gate gate)
{
    for (unsigned i = 0; i < induction->gates->len; i++) {
        struct gate other = g_array_index(induction->gates, struct gate, i);
        if (other.a == gate.a && other.b == gate.b && other.table == gate.table)
            return false;
    }
    const struct lesson *lesson = induction->lesson;
    float *values = regression_add(induction->regression, price_of(gate));
    for (size_t row = 0; row < lesson->count; row++)
        values[row] = gate_value(gate, induction->beliefs + row * lesson->lexicon->count);
    g_array_append_val(induction->gates, gate);
    return true;
}

/* One round of gates coming and going. Returns false if none came. */
static bool exchange_gates(struct induction *induction, struct penalty penalty)
{
    g_autoptr(GArray) entrants = find_entrants(induction, penalty.l1);
    int admitted = 0;
    for (unsigned i = 0; i < entrants->len && admitted < ENTRANTS; i++)
        admitted += admit(induction, g_array_index(entrants, struct entrant, i).gate);
    if (admitted)
        regression_solve(induction->regression, penalty);
    for (unsigned i = induction->gates->len; i-- > (unsigned)induction->lesson->lexicon->count;) {
        if (!regression_uses(induction->regression, i)) {
            regression_drop(induction->regression, i);
            g_array_remove_index_fast(induction->gates, i);
        }
    }
    return admitted;
}

static void copy_centred(float *to, const float *from, int count)
{
    float mean = 0;
    for (int i = 0; i < count; i++)
        mean += from[i] / (float)count;
    for (int i = 0; i < count; i++)
        to[i] = from[i] - mean;
}

static struct rules *extract(const struct induction *induction)
{
    const struct lesson *lesson = induction->lesson;
    const struct regression *regression = induction->regression;
    int classes = lesson->lexicon->class_count;
    struct rules *rules = rules_create(lesson->lexicon, (int)induction->gates->len);
    rules->count = 0;
    for (unsigned i = 0; i < induction->gates->len; i++) {
        if (!regression_uses(regression, i))
            continue;
        rules->gates[rules->count] = g_array_index(induction->gates, struct gate, i);
        copy_centred(rules_weights(rules, rules->count++),
                     regression_column(regression, i)->weights, classes);
    }
    copy_centred(rules_weights(rules, rules->count), regression->bias, classes);
    for (int label = 0; label <= classes; label++)
        lesson_prevalence(lesson, label < classes ? label : -1, rules_prevalence(rules, label));
    rules->lean = lesson_lean(lesson, regression->scores, 0);
    return rules;
}

static void advance(struct induction *induction, size_t step)
{
    bool linear = induction->kind == INDUCE_LINEAR;
    struct penalty penalty = linear ? linear_path[step] : logic_path[step];
    regression_solve(induction->regression, penalty);
    for (int round = 0; !linear && round < ROUNDS; round++)
        if (!exchange_gates(induction, penalty))
            break;
}

static struct induction start(const struct lesson *lesson, const float *beliefs,
                              enum induction_kind kind)
{
    struct induction induction = {lesson,
                                  beliefs,
                                  kind,
                                  regression_create(lesson),
                                  g_array_new(false, false, sizeof(struct gate)),
                                  NULL};
    for (int i = 0; i < lesson->lexicon->count; i++)
        admit(&induction, (struct gate){(int16_t)i, (int16_t)i, GATE_FIRST});
    g_autofree float *ones = g_new(float, lesson->train);
    for (size_t row = 0; row < lesson->train; row++)
        ones[row] = 1;
    if (kind != INDUCE_LINEAR)
        induction.support = pair_sums(&induction, ones);
    return induction;
}

static void finish(struct induction *induction)
{
    regression_destroy(induction->regression);
    g_array_unref(induction->gates);
    g_free(induction->support);
}

static bool is_better(const struct induction *induction, struct merit merit, struct merit best)
{
    double cases = (double)MAX(induction->lesson->count - induction->lesson->train, 1);
    return induction->kind == INDUCE_NERD ? merit.likelihood > best.likelihood + LUCK / sqrt(cases)
                                          : merit_exceeds(merit, best);
}

/* Returns the rules of the best step, and gives that step. */
static struct rules *follow_path(struct induction *induction, size_t *chosen)
{
    const struct lesson *lesson = induction->lesson;
    struct rules *best = NULL;
    struct merit best_merit = {0};
    for (size_t step = 0, failures = 0; step < STEPS && failures < PATIENCE; step++) {
        advance(induction, step);
        struct merit merit = lesson_merit(lesson, induction->regression->scores, lesson->train);
        failures = best && merit.likelihood < best_merit.likelihood ? failures + 1 : 0;
        if (!best || is_better(induction, merit, best_merit)) {
            rules_destroy(best);
            best = extract(induction);
            best_merit = merit;
            *chosen = step;
        }
    }
    return best;
}

struct rules *induce_rules(const struct lesson *lesson, const float *beliefs,
                           enum induction_kind kind)
{
    size_t chosen = 0;
    struct induction induction = start(lesson, beliefs, kind);
    struct rules *rules = follow_path(&induction, &chosen);
    finish(&induction);
    if (!lesson->refit)
        return rules;
    struct lesson whole = *lesson;
    whole.train = whole.count;
    induction = start(&whole, beliefs, kind);
    for (size_t step = 0; step <= chosen; step++)
        advance(&induction, step);
    rules_destroy(rules);
    rules = extract(&induction);
    finish(&induction);
    return rules;
}
