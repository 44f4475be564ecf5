/* Gates, distillation and the budget, on random rules and cases. */
#include <string.h>

#include "base/rng.h"
#include "tests/support/check.h"
#include "workers/data/words.h"
#include "workers/explain/cases/beliefs.h"
#include "workers/explain/narrator/ridge.h"
#include "workers/explain/rules/budget.h"
#include "workers/explain/rules/distil.h"
#include "workers/explain/scores/scores.h"
#include "workers/explain/vector.h"

enum { TRIALS = 300, MOST = 32 };

/* Five groups or single concepts, and two or three classes. */
static struct lexicon *random_lexicon(struct rng *rng)
{
    struct lexicon *lexicon = rng_below(rng, 2) ? lexicon_create(WORDS("a", "b"), 1)
                                                : lexicon_create(WORDS("a", "b", "c"), -1);
    for (int group = 0; group < 5; group++) {
        char name[] = {(char)('p' + group), 0};
        for (uint32_t i = 0, size = 1 + rng_below(rng, 3); i < size; i++) {
            char member[] = {name[0], (char)('0' + i), 0};
            lexicon_add(lexicon, member, member, size > 1 ? name : NULL,
                        group % 2 ? "odd" : "even");
        }
    }
    return lexicon;
}

static struct rules *random_rules(struct rng *rng)
{
    g_autoptr(Lexicon) lexicon = random_lexicon(rng);
    struct rules *rules = rules_create(lexicon, 12);
    for (int i = 0; i < rules->count; i++) {
        int16_t a = (int16_t)rng_below(rng, (uint32_t)lexicon->count);
        int16_t b = (int16_t)rng_below(rng, (uint32_t)lexicon->count);
        rules->gates[i] = lexicon->terms[a].first == lexicon->terms[b].first
                              ? (struct gate){a, a, GATE_FIRST}
                              : (struct gate){a, b, (uint8_t)(1 + rng_below(rng, GATE_ALL - 1))};
        rules_weights(rules, i)[0] = rng_normal(rng);
        rules_weights(rules, i)[1 + rng_below(rng, (uint32_t)lexicon->class_count - 1)] =
            -rules_weights(rules, i)[0];
    }
    for (int label = 0; label <= lexicon->class_count; label++) {
        for (int i = 0; i < lexicon->count; i++)
            rules_prevalence(rules, label)[i] = rng_between(rng, 0.1f, 0.9f);
        beliefs_normalise(lexicon, rules_prevalence(rules, label));
    }
    return rules;
}

/* Draws each group as the beliefs say, and leaves a share of them unknown. */
static void draw(const struct lexicon *lexicon, const float *beliefs, float unknown,
                 struct rng *rng, int8_t *findings)
{
    for (int first = 0; first < lexicon->count; first += lexicon->terms[first].size) {
        int size = lexicon->terms[first].size, member = 0;
        for (float left = rng_uniform(rng); member < size && left >= beliefs[first + member];
             member++)
            left -= beliefs[first + member];
        bool known = rng_uniform(rng) >= unknown;
        for (int i = 0; i < size; i++)
            findings[first + i] = (int8_t)(known ? i == (size > 1 ? MIN(member, size - 1) : member)
                                                 : FINDING_UNKNOWN);
    }
}

static bool clauses_hold(const struct gate_clause *clauses, size_t count, const int8_t *findings)
{
    bool all = true;
    for (const struct gate_clause *clause = clauses; clause < clauses + count; clause++)
        all &= findings[clause->either[0].term] == clause->either[0].present ||
               findings[clause->either[1].term] == clause->either[1].present;
    return all;
}

static bool gate_holds(struct gate gate, const int8_t *findings)
{
    return gate.table >> (2 * findings[gate.a] + findings[gate.b]) & 1;
}

static void every_gate_means_the_same_as_its_clauses(G_GNUC_UNUSED void **state)
{
    for (int table = 0; table <= GATE_ALL; table++) {
        struct gate gate = {0, 1, (uint8_t)table};
        struct gate_clause clauses[GATE_MAX_CLAUSES];
        int count = gate_clauses(gate, clauses);
        for (int row = 0; row < 4; row++) {
            int8_t findings[] = {(int8_t)(row >> 1), (int8_t)(row & 1)};
            assert_int_equal(clauses_hold(clauses, (size_t)count, findings), table >> row & 1);
            assert_float_equal(gate_value(gate, (float[]){findings[0], findings[1]}),
                               (table >> row & 1), 0);
        }
    }
}

/* Whether `other` makes true each rule of the class that `findings` does. */
static bool keeps_activated_rules(const struct rules *rules, int label, const int8_t *findings,
                                  const int8_t *other)
{
    bool all = true;
    for (int i = 0; i < rules->count; i++) {
        float weight = rules_weights(rules, i)[label];
        if (weight != 0 && gate_holds(rules->gates[i], findings) == (weight > 0))
            all &= gate_holds(rules->gates[i], other) == (weight > 0);
    }
    return all;
}

static void pooled_clauses_mean_the_same_as_the_activated_rules(G_GNUC_UNUSED void **state)
{
    size_t outcomes[2] = {0};
    for (uint64_t trial = 0; trial < TRIALS; trial++) {
        struct rng rng = rng_keyed(1, trial, 0);
        g_autoptr(Rules) rules = random_rules(&rng);
        int8_t findings[MOST], other[MOST], said[MOST];
        draw(rules->lexicon, rules_prior(rules), 0, &rng, findings);
        g_autoptr(GArray) pool = distil_clauses(rules, findings, 0);
        g_auto(Chain) chain = distil_chain(rules, findings, 0);
        chain_findings(&chain, rules->lexicon, said);
        const struct gate_clause *clauses = (const struct gate_clause *)(void *)pool->data;
        assert_true(!pool->len || clauses_hold(clauses, pool->len, said));
        for (int i = 0; pool->len && i < 50; i++) {
            draw(rules->lexicon, rules_prior(rules), 0, &rng, other);
            bool holds = clauses_hold(clauses, pool->len, other);
            assert_int_equal(holds, keeps_activated_rules(rules, 0, findings, other));
            outcomes[holds]++;
        }
    }
    assert_true(outcomes[false] > 100 && outcomes[true] > 100);
}

static void assert_true_and_tidy(const struct chain *chain, const struct lexicon *lexicon,
                                 const int8_t *findings)
{
    for (int i = 0; i < chain->count; i++) {
        struct chain_statement statement = chain->statements[i];
        assert_int_equal(findings[statement.term], statement.present);
        for (int j = 0; j < i; j++) {
            struct chain_statement earlier = chain->statements[j];
            assert_true(earlier.present >= statement.present);
            assert_int_not_equal(earlier.term, statement.term);
            assert_false(earlier.present && lexicon->terms[earlier.term].first ==
                                                lexicon->terms[statement.term].first);
        }
    }
}

static void every_statement_is_true_of_its_case(G_GNUC_UNUSED void **state)
{
    int statements = 0;
    for (uint64_t trial = 0; trial < TRIALS; trial++) {
        struct rng rng = rng_keyed(2, trial, 0);
        g_autoptr(Rules) rules = random_rules(&rng);
        int8_t findings[MOST];
        draw(rules->lexicon, rules_prior(rules), 0.2f, &rng, findings);
        struct budget budget = {(int)rng_below(&rng, 5), 0.9};
        for (int label = 0; label < rules->lexicon->class_count; label++) {
            g_auto(Chain) chain = budget_chain(rules, budget, findings, label);
            assert_true_and_tidy(&chain, rules->lexicon, findings);
            assert_true(!budget.statements || chain.count <= budget.statements);
            statements += chain.count;
        }
    }
    assert_true(statements > TRIALS);
}

static int shortest_that_suffices(const struct rules *rules, struct budget budget,
                                  const struct chain *whole)
{
    int shortest = G_MAXINT;
    for (unsigned mask = 1; mask < 1u << whole->count; mask++) {
        g_auto(Chain) part = {.diagnosis = whole->diagnosis};
        for (int i = 0; i < whole->count; i++)
            if (mask >> i & 1)
                chain_append(&part, whole->statements[i].term, whole->statements[i].present);
        if (budget_suffices(rules, budget, &part))
            shortest = MIN(shortest, part.count);
    }
    return shortest;
}

static void the_budget_keeps_a_shortest_chain_that_suffices(G_GNUC_UNUSED void **state)
{
    struct budget budget = {5, 0.9};
    int tried = 0, agreeing = 0;
    for (uint64_t trial = 0; trial < TRIALS; trial++) {
        struct rng rng = rng_keyed(3, trial, 0);
        g_autoptr(Rules) rules = random_rules(&rng);
        int8_t findings[MOST], said[MOST];
        float beliefs[MOST];
        draw(rules->lexicon, rules_prior(rules), 0, &rng, findings);
        g_auto(Chain) chain =
            distil_chain(rules, findings, rules_diagnose_findings(rules, findings));
        int shortest = shortest_that_suffices(rules, budget, &chain);
        if (shortest > budget.statements)
            continue;
        budget_trim(rules, budget, &chain);
        assert_int_equal(chain.count, shortest);
        assert_int_equal(rules_judge(rules, &chain), chain.diagnosis);
        chain_findings(&chain, rules->lexicon, said);
        beliefs_settle(rules->lexicon, rules_prior(rules), said, beliefs);
        for (int i = 0; i < 20; i++, tried++) {
            draw(rules->lexicon, beliefs, 0, &rng, findings);
            agreeing += rules_diagnose_findings(rules, findings) == chain.diagnosis;
        }
    }
    assert_true(tried > 2000 && agreeing > budget.certainty * tried);
}

static struct lexicon *clinic_lexicon(void)
{
    struct lexicon *lexicon = lexicon_create(WORDS("mole", "melanoma"), 1);
    lexicon_add(lexicon, "net=none", "no net", "net", "pattern");
    lexicon_add(lexicon, "net=fine", "fine net", "net", "pattern");
    lexicon_add(lexicon, "net=coarse", "coarse net", "net", "pattern");
    lexicon_add(lexicon, "black", "black", NULL, "colour");
    lexicon_add(lexicon, "dots", "dots", NULL, "pattern");
    lexicon_add(lexicon, "red", "red", NULL, "colour");
    lexicon_add(lexicon, "blue", "blue", NULL, "colour");
    return lexicon;
}

static void a_worked_case_is_inferred_ordered_and_told(G_GNUC_UNUSED void **state)
{
    g_autoptr(Lexicon) lexicon = clinic_lexicon();
    g_autoptr(Rules) rules = rules_create(lexicon, 5);
    /* Against melanoma: no net, a fine net, red or blue. For it: black or blue, and dots. */
    const struct gate gates[] = {
        {0, 0, GATE_FIRST}, {1, 1, GATE_FIRST}, {5, 6, 14}, {3, 6, 14}, {4, 4, GATE_FIRST}};
    for (int i = 0; i < 5; i++) {
        rules->gates[i] = gates[i];
        rules_weights(rules, i)[0] = -(rules_weights(rules, i)[1] = i < 3 ? -1 : 1);
    }
    memcpy(rules_prevalence(rules, 1), (float[]){0.05f, 0.05f, 0.9f, 0.7f, 0.5f, 0.4f, 0.1f},
           7 * sizeof(float));
    g_auto(Chain) chain =
        budget_chain(rules, (struct budget){0, 0.9}, (int8_t[]){0, 0, 1, 1, 1, 0, 0}, 1);
    g_autofree char *text = chain_text(&chain, lexicon);
    assert_string_equal(
        text, "Present: coarse net; dots; black. Absent: blue; red. Diagnosis: melanoma.");
}

static void a_chain_leaves_out_what_it_implies(G_GNUC_UNUSED void **state)
{
    g_autoptr(Lexicon) lexicon = lexicon_create(WORDS("a", "b"), 1);
    for (const char *const *name = WORDS("cube", "red cube", "ball", "red ball"); *name; name++)
        lexicon_add(lexicon, *name, *name, NULL, "objects");
    lexicon_imply(lexicon, 1, 0);
    lexicon_imply(lexicon, 3, 2);
    g_auto(Chain) chain = chain_of_findings(lexicon, (int8_t[]){1, 1, 0, 0}, 0);
    chain_drop_implied(&chain, lexicon);
    g_autofree char *text = chain_text(&chain, lexicon);
    assert_string_equal(text, "Present: red cube. Absent: ball. Diagnosis: a.");
    int8_t findings[4];
    chain_findings(&chain, lexicon, findings);
    assert_memory_equal(findings, ((int8_t[]){1, 1, 0, 0}), sizeof findings);
}

static void scores_count_a_missing_answer_as_wrong(G_GNUC_UNUSED void **state)
{
    g_autoptr(Lexicon) lexicon = clinic_lexicon();
    g_autoptr(Cases) cases = cases_create(lexicon);
    for (int i = 0; i < 4; i++)
        cases_add(cases, "", NULL, DATASET_TEST, i < 3)[3] =
            (int8_t)(i ? FINDING_PRESENT : FINDING_UNKNOWN);
    struct chain_statement said[] = {{3, true}, {4, true}, {5, false}};
    struct chain chains[] = {{said, 1, 1}, {said, 3, 1}, {NULL, 0, -1}, {NULL, 0, 1}};
    g_autoptr(GArray) test = cases_labelled(cases, DATASET_TEST);
    struct scores scores = scores_of_chains(cases, test, chains, NULL);
    assert_float_equal(scores.values[SCORE_ACCURACY], 0.5, 1e-6);
    assert_float_equal(scores.values[SCORE_F1], 2.0 / 3, 1e-6);
    assert_float_equal(scores.values[SCORE_CONCEPT_ACCURACY], 2.0 / 3, 1e-6);
    assert_float_equal(scores.values[SCORE_PRESENT], 0.75, 1e-6);
    assert_float_equal(scores.values[SCORE_ABSENT], 0.25, 1e-6);
}

enum { ROWS = 12, WIDTH = 20 };

/* Centres the first `rows` rows, shifts the rest with them, and fits those. */
static void fit_first(float *features, const float *targets, size_t rows, float *weights,
                      float *left_out)
{
    float means[WIDTH] = {0};
    for (size_t row = 0; row < rows; row++)
        vector_add(means, 1 / (float)rows, features + row * WIDTH, WIDTH);
    for (size_t row = 0; row < ROWS; row++)
        vector_add(features + row * WIDTH, -1, means, WIDTH);
    g_autoptr(Ridge) ridge = ridge_create(features, rows, WIDTH);
    ridge_penalise(ridge, 3);
    ridge_fit(ridge, targets, weights, left_out);
}

static void a_left_out_prediction_is_that_of_a_fit_without_the_row(G_GNUC_UNUSED void **state)
{
    struct rng rng = rng_keyed(4, 0, 0);
    float features[ROWS * WIDTH], targets[ROWS], weights[WIDTH + 1], left_out[ROWS];
    for (int i = 0; i < ROWS * WIDTH; i++)
        targets[i / WIDTH] = features[i] = rng_normal(&rng);
    fit_first(features, targets, ROWS, weights, left_out);
    fit_first(features, targets, ROWS - 1, weights, left_out);
    assert_float_equal(
        left_out[ROWS - 1],
        vector_dot(weights, features + (size_t)(ROWS - 1) * WIDTH, WIDTH) + weights[WIDTH], 1e-4);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_gate_means_the_same_as_its_clauses),
        cmocka_unit_test(pooled_clauses_mean_the_same_as_the_activated_rules),
        cmocka_unit_test(every_statement_is_true_of_its_case),
        cmocka_unit_test(the_budget_keeps_a_shortest_chain_that_suffices),
        cmocka_unit_test(a_worked_case_is_inferred_ordered_and_told),
        cmocka_unit_test(a_chain_leaves_out_what_it_implies),
        cmocka_unit_test(scores_count_a_missing_answer_as_wrong),
        cmocka_unit_test(a_left_out_prediction_is_that_of_a_fit_without_the_row),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
