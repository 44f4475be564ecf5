#include "workers/explain/methods.h"

#include <string.h>

#include "base/rng.h"
#include "workers/explain/baselines/joint.h"
#include "workers/explain/baselines/wise.h"
#include "workers/explain/cases/beliefs.h"
#include "workers/explain/rules/induction.h"
#include "workers/explain/vector.h"

enum { STREAM_REMOVAL = 0x5201 };

static struct chain state_everything(const struct lexicon *lexicon, const int8_t *findings,
                                     int diagnosis)
{
    struct chain chain = {g_new(struct chain_statement, lexicon->count), 0, diagnosis};
    for (int i = 0; i < lexicon->count; i++)
        if (findings[i] != FINDING_UNKNOWN)
            chain.statements[chain.count++] = (struct chain_statement){(int16_t)i, findings[i]};
    return chain;
}

/* NeRD-RD: one or two statements fewer, though never none. */
static void remove_at_random(struct explain_outcome *outcome, enum chain_source source,
                             uint64_t seed)
{
    struct chain *shortened = casebook_column(outcome->casebook, source, CHAIN_NERD_RD);
    for (size_t i = 0; i < outcome->casebook->cases->count; i++) {
        const struct chain *whole = casebook_chain(outcome->casebook, i, source, CHAIN_NERD);
        if (!whole)
            continue;
        struct rng rng = rng_keyed(seed, STREAM_REMOVAL, i);
        struct chain *chain = &shortened[i];
        *chain = chain_copy(whole);
        for (uint32_t left = 1 + rng_below(&rng, 2); left > 0 && chain->count > 1; left--)
            chain_remove(chain, (int)rng_below(&rng, (uint32_t)chain->count));
        if (source != CHAIN_TEACHING)
            chain->diagnosis = rules_judge(outcome->explainer->rules, chain);
    }
}

static void finish_source(struct explain_outcome *outcome, enum chain_source source, bool checkable,
                          uint64_t seed)
{
    remove_at_random(outcome, source, seed);
    for (enum chain_method method = 0; method < CHAIN_METHODS; method++)
        outcome_score_chains(outcome, source, method, checkable);
}

/* Many cases have the same findings, and finding the shortest chain is the slowest step. */
static void tell_cases(const struct explainer *explainer, const struct cases *cases,
                       struct chain *chains, int threads)
{
    g_autofree size_t *first = g_new(size_t, cases->count); /* the earliest case that is the same */
    g_autoptr(GHashTable) seen =
        g_hash_table_new_full(g_bytes_hash, g_bytes_equal, (GDestroyNotify)g_bytes_unref, NULL);
    for (size_t i = 0; i < cases->count; i++) {
        GBytes *key = g_bytes_new_static(cases_findings(cases, i), (size_t)cases->lexicon->count);
        const size_t *same = g_hash_table_lookup(seen, key);
        first[i] = same ? *same : i;
        g_hash_table_replace(seen, key, &first[i]);
    }
#pragma omp parallel for schedule(dynamic, 16) num_threads(threads)
    for (size_t i = 0; i < cases->count; i++)
        if (first[i] == i)
            chains[i] = explainer_tell(explainer, cases_findings(cases, i));
    for (size_t i = 0; i < cases->count; i++)
        if (first[i] != i)
            chains[i] = chain_copy(&chains[first[i]]);
}

static void make_teaching_chains(struct explain_outcome *outcome, const struct lesson *lesson,
                                 enum chain_source source, uint64_t seed)
{
    const struct explainer *explainer = outcome->explainer;
    for (size_t row = 0; row < lesson->train; row++) {
        for (enum chain_method method = 0; method < CHAIN_NERD_RD; method++) {
            const struct chain *own =
                casebook_chain(outcome->casebook, lesson->cases[row], source, method);
            struct chain *chain =
                casebook_column(outcome->casebook, CHAIN_TEACHING, method) + lesson->cases[row];
            *chain = method == CHAIN_NERD && own->diagnosis != lesson->labels[row]
                         ? budget_chain(explainer->rules, explainer->budget,
                                        lesson_findings(lesson, row), lesson->labels[row])
                         : chain_copy(own);
            chain->diagnosis = lesson->labels[row];
        }
    }
    remove_at_random(outcome, CHAIN_TEACHING, seed);
}

void methods_on_concepts(struct explain_outcome *outcome, const struct lesson *lesson,
                         enum chain_source source, uint64_t seed)
{
    struct casebook *casebook = outcome->casebook;
    const struct cases *cases = casebook->cases;
    g_autofree float *beliefs = lesson_beliefs(lesson);
    g_autoptr(Rules) linear = induce_rules(lesson, beliefs, INDUCE_LINEAR);
    g_autoptr(Wise) tree = wise_grow(lesson, lesson->findings);
    tell_cases(outcome->explainer, cases, casebook_column(casebook, source, CHAIN_NERD),
               outcome->threads);
    for (size_t i = 0; i < cases->count; i++) {
        const int8_t *findings = cases_findings(cases, i);
        casebook_column(casebook, source, CHAIN_WISE)[i] = wise_chain(tree, findings);
        casebook_column(casebook, source, CHAIN_ALL_CONCEPTS)[i] =
            state_everything(cases->lexicon, findings, rules_diagnose_findings(linear, findings));
    }
    finish_source(outcome, source, source == CHAIN_TRUTH, seed);
    make_teaching_chains(outcome, lesson, source, seed);
}

/* The cases as the models on features get them. */
struct view {
    struct explain_outcome *outcome;
    const struct lesson *lesson;
    const float *features; /* standardised, for each case */
    float *taught;         /* the same for each row of the lesson */
    float *sightings;      /* for each row of the lesson */
    float *beliefs;        /* the same without the classes */
};

/* Returns rows of `size` bytes, which start `stride` bytes apart in `from`, for the caller to free.
 * `rows` says which, and is NULL for the first `count`. */
static void *gather(const void *from, size_t stride, size_t size, const uint32_t *rows,
                    size_t count)
{
    char *gathered = g_malloc_n(count, size);
    for (size_t i = 0; i < count; i++)
        memcpy(gathered + i * size, (const char *)from + (rows ? rows[i] : i) * stride, size);
    return gathered;
}

static void score_black_box(const struct view *view)
{
    const struct lexicon *lexicon = view->lesson->lexicon;
    size_t count = view->outcome->casebook->cases->count, width = sighting_width(lexicon);
    g_autofree float *evidence =
        gather(view->sightings + lexicon->count, width * sizeof(float),
               lexicon->class_count * sizeof(float), NULL, view->lesson->count);
    float lean = lesson_lean(view->lesson, evidence, 0);
    g_autofree int *diagnoses = g_new(int, count);
    for (size_t i = 0; i < count; i++)
        diagnoses[i] =
            rules_choose(lexicon, view->outcome->sightings + i * width + lexicon->count, lean);
    outcome_score_baseline(view->outcome, "black_box", diagnoses, NULL);
}

static struct chain state_beliefs(const struct rules *rules, const float *beliefs)
{
    int8_t findings[LEXICON_MAX_CONCEPTS];
    beliefs_findings(rules->lexicon, beliefs, findings);
    return state_everything(rules->lexicon, findings, rules_diagnose(rules, beliefs));
}

static void score_bottleneck(const struct view *view, const char *method, struct bottleneck model)
{
    const struct cases *cases = view->outcome->casebook->cases;
    g_autofree struct chain *chains = g_new0(struct chain, cases->count);
    for (size_t i = 0; i < cases->count; i++) {
        float sighting[LEXICON_MAX_CONCEPTS + LEXICON_MAX_CLASSES];
        if (cases->entries[i].split == DATASET_TRAIN)
            continue;
        probes_sight(model.probes, view->features + i * model.probes->width, sighting);
        chains[i] = state_beliefs(model.rules, sighting);
    }
    outcome_score_baseline(view->outcome, method, NULL, chains);
    for (size_t i = 0; i < cases->count; i++)
        chain_clear(&chains[i]);
}

/* Scores a bottleneck model trained both ways, and returns the sequential one's rules. */
static struct rules *try_bottleneck(const struct view *view, enum induction_kind kind,
                                    uint64_t seed)
{
    bool linear = kind == INDUCE_LINEAR;
    struct bottleneck sequential = {view->outcome->explainer->narrator->probes,
                                    induce_rules(view->lesson, view->beliefs, kind)};
    score_bottleneck(view, linear ? "cbm_sequential" : "logic_sequential", sequential);
    g_auto(Bottleneck) joint = joint_train(view->lesson, view->taught, sequential, seed);
    score_bottleneck(view, linear ? "cbm_joint" : "logic_joint", joint);
    return sequential.rules;
}

static void predict_chains(const struct view *view, struct subject nerd, const struct rules *linear)
{
    const struct lesson *lesson = view->lesson;
    const struct lexicon *lexicon = lesson->lexicon;
    struct casebook *casebook = view->outcome->casebook;
    g_autofree int8_t *believed = g_malloc_n(lesson->count, (size_t)lexicon->count);
    for (size_t row = 0; row < lesson->count; row++)
        beliefs_findings(lexicon, view->beliefs + row * lexicon->count,
                         believed + row * lexicon->count);
    g_autoptr(Wise) tree = wise_grow(lesson, believed);
    for (size_t i = 0; i < casebook->cases->count; i++) {
        const float *sighting = view->outcome->sightings + i * sighting_width(lexicon);
        int8_t findings[LEXICON_MAX_CONCEPTS];
        beliefs_findings(lexicon, sighting, findings);
        casebook_column(casebook, CHAIN_PREDICTED, CHAIN_NERD)[i] =
            subject_answer(nerd, sighting, &(struct chain){0});
        casebook_column(casebook, CHAIN_PREDICTED, CHAIN_WISE)[i] = wise_chain(tree, findings);
        casebook_column(casebook, CHAIN_PREDICTED, CHAIN_ALL_CONCEPTS)[i] =
            state_beliefs(linear, sighting);
    }
}

static void sight_cases(struct explain_outcome *outcome, const struct probe_set *probes,
                        float *features)
{
    size_t count = outcome->casebook->cases->count, width = sighting_width(probes->lexicon);
    outcome->sightings = vector_create(count, width);
    for (size_t i = 0; i < count; i++) {
        probes_standardise(probes, features + i * probes->width);
        probes_sight(probes, features + i * probes->width, outcome->sightings + i * width);
    }
}

void methods_on_features(struct explain_outcome *outcome, const struct lesson *lesson,
                         float *features, size_t width, uint64_t seed)
{
    struct explainer *explainer = outcome->explainer;
    size_t row_bytes = width * sizeof(float), sighted = sighting_width(lesson->lexicon);
    g_autofree float *taught = gather(features, row_bytes, row_bytes, lesson->cases, lesson->count);
    g_autofree float *sightings = vector_create(lesson->count, sighted);
    struct probe_set *probes = probes_fit(lesson, taught, width, sightings);
    g_autofree float *beliefs = gather(sightings, sighted * sizeof(float),
                                       lesson->lexicon->count * sizeof(float), NULL, lesson->count);
    explainer->narrator =
        narrator_learn(lesson, explainer->rules, probes, sightings,
                       outcome->casebook->chains[CHAIN_TEACHING][CHAIN_NERD], seed);
    sight_cases(outcome, probes, features);

    struct view view = {outcome, lesson, features, taught, sightings, beliefs};
    struct subject nerd = {explainer->rules, explainer->narrator, explainer->budget};
    score_black_box(&view);
    g_autoptr(Rules) linear = try_bottleneck(&view, INDUCE_LINEAR, seed);
    rules_destroy(try_bottleneck(&view, INDUCE_LOGIC, seed));
    predict_chains(&view, nerd, linear);
    finish_source(outcome, CHAIN_PREDICTED, true, seed);
    outcome_intervene(outcome, chain_method_names[CHAIN_NERD], nerd);
    outcome_intervene(outcome, "cbm_sequential", (struct subject){.rules = linear});
}
