#include "workers/reasoners/ilp/incumbent.h"

#include <string.h>

#include "base/rng.h"
#include "workers/reasoners/ilp/exchange.h"

#define FIRST_POSITIVES 32
#define FIRST_NEGATIVES 32
#define LEAST_ENLARGEMENT 16
#define FIRST_GENEROSITY 1.1
#define MOST_RAISES 100

static bool is_considered(const struct incumbent *incumbent, uint32_t example)
{
    return !incumbent->options->members || bits_test(incumbent->options->members, example);
}

/* Moves up to `most` of `candidates`, from the examples `first` to `end`, into the sample. */
static uint32_t draw(struct incumbent *incumbent, const uint64_t *candidates, uint32_t first,
                     uint32_t end, uint32_t most)
{
    g_autofree uint32_t *examples = g_new(uint32_t, end - first + 1);
    uint32_t count = 0;
    for (uint32_t example = first; example < end; example++)
        if (!candidates || bits_test(candidates, example))
            examples[count++] = example;
    struct rng rng = rng_keyed(0, first, count);
    uint32_t drawn = MIN(count, most);
    for (uint32_t i = 0; i < drawn; i++) {
        uint32_t pick = rng_below(&rng, count);
        bits_set(incumbent->members, examples[pick]);
        examples[pick] = examples[--count];
    }
    return drawn;
}

static void open_sample(struct incumbent *incumbent)
{
    struct hunt *hunt = &incumbent->hunt;
    uint32_t each = (uint32_t)(hunt->bounds.penalty * COST_UNIT);
    hunt->sample = sample_create(hunt->language->task, incumbent->members);
    hunt->bounds.pool = hunt->pool = columns_create(hunt->sample);
    hunt->bounds.best = hunt->bounds.penalty * hunt->sample->positive_count;
    hunt->testers = g_new(struct tester *, hunt->threads);
    for (uint32_t i = 0; i < hunt->threads; i++)
        hunt->testers[i] = tester_create(hunt->language, hunt->sample, hunt->stop);
    incumbent->true_weights = weights_create(hunt->sample, each);
    incumbent->lowest = weights_create(hunt->sample, each);
    hunt->bounds.weights = incumbent->lowered = weights_create(hunt->sample, each);
    incumbent->selection = g_ptr_array_new();
    incumbent->combined_version = 0;
    incumbent->outdated = false;
}

static void close_sample(struct incumbent *incumbent)
{
    struct hunt *hunt = &incumbent->hunt;
    g_ptr_array_unref(incumbent->selection);
    weights_destroy(incumbent->true_weights);
    weights_destroy(incumbent->lowered);
    weights_destroy(incumbent->lowest);
    for (uint32_t i = 0; i < hunt->threads; i++)
        tester_destroy(hunt->testers[i]);
    g_free(hunt->testers);
    columns_destroy(hunt->pool);
    sample_destroy(hunt->sample);
}

/* Without noise a negative outweighs everything else. */
static uint64_t cost_of(const struct incumbent *incumbent, uint32_t size, struct score score)
{
    const struct bounds *bounds = &incumbent->hunt.bounds;
    if (!bounds->noisy && score.false_positives > 0)
        return UINT32_MAX;
    return size + (uint64_t)score.false_negatives * bounds->penalty + score.false_positives;
}

static uint64_t *run_selection(const struct incumbent *incumbent, const GPtrArray *selection,
                               struct hypothesis *hypothesis)
{
    const struct language *language = incumbent->hunt.language;
    if (!hypothesis->plain)
        return hypothesis_run(hypothesis, language, incumbent->options->members);
    uint32_t words = bits_words(language->task->example_count);
    uint64_t *holding = g_new0(uint64_t, words);
    for (guint i = 0; i < selection->len; i++) {
        struct column *column = selection->pdata[i];
        if (!column->verified) {
            struct hypothesis *single =
                hypothesis_create(language, &(GPtrArray){selection->pdata + i, 1});
            column->verified = hypothesis_run(single, language, incumbent->options->members);
            hypothesis_destroy(single);
        }
        bits_or(holding, holding, column->verified, words);
    }
    return holding;
}

static void note_wrong(struct incumbent *incumbent, const uint64_t *holding)
{
    const struct task *task = incumbent->hunt.language->task;
    memset(incumbent->wrong, 0, bits_words(task->example_count) * sizeof *incumbent->wrong);
    bool misses_sampled = false, any_wrong = false;
    for (uint32_t i = 0; i < task->example_count; i++) {
        if (bits_test(holding, i) == (i < task->positive_count) || !is_considered(incumbent, i))
            continue;
        misses_sampled |= bits_test(incumbent->members, i);
        if (bits_test(incumbent->members, i))
            continue;
        bits_set(incumbent->wrong, i);
        any_wrong = true;
        incumbent->outdated |= i >= task->positive_count;
    }
    incumbent->outdated |= any_wrong && !misses_sampled;
}

/* Runs the selection and takes it over if it is as good as promised. Returns whether it was. */
static bool adopt(struct incumbent *incumbent, const GPtrArray *selection, uint64_t promised)
{
    struct hunt *hunt = &incumbent->hunt;
    const struct task *task = hunt->language->task;
    const struct search_options *options = incumbent->options;
    struct hypothesis *hypothesis = hypothesis_create(hunt->language, selection);
    g_autofree uint64_t *holding = run_selection(incumbent, selection, hypothesis);
    struct score score = hypothesis_score(task, holding, options->members);
    uint64_t cost = cost_of(incumbent, hypothesis->size, score);
    uint64_t on_sample =
        cost_of(incumbent, hypothesis->size, hypothesis_score(task, holding, incumbent->members));
    if (on_sample <= promised) {
        g_ptr_array_set_size(incumbent->selection, 0);
        g_ptr_array_extend(incumbent->selection, (GPtrArray *)selection, NULL, NULL);
        hunt->bounds.best = (uint32_t)on_sample;
        note_wrong(incumbent, holding);
    }
    if (cost < incumbent->result_cost) {
        incumbent->result_cost = cost;
        hypothesis_destroy(incumbent->result->hypothesis);
        incumbent->result->hypothesis = g_steal_pointer(&hypothesis);
        if (options->progress)
            options->progress(incumbent->result->hypothesis->size, score, options->context);
    }
    hypothesis_destroy(hypothesis);
    return on_sample <= promised;
}

struct incumbent *incumbent_create(const struct language *language,
                                   const struct search_options *options,
                                   struct search_result *result)
{
    const struct task *task = language->task;
    /* Without noise, covering a positive is worth more than any column's size. */
    uint32_t penalty = options->noisy ? 1 : PROGRAM_MAX_LITERALS + BIAS_MAX_CLAUSES + 1;
    struct incumbent *incumbent = g_new(struct incumbent, 1);
    *incumbent = (struct incumbent){
        .hunt = {.language = language,
                 .stop = options->stop,
                 .bounds = {.penalty = penalty, .noisy = options->noisy, .thrifty = options->noisy},
                 .threads = options->threads},
        .options = options,
        .result = result,
        .result_cost = UINT64_MAX,
        .members = g_new0(uint64_t, bits_words(task->example_count)),
        .wrong = g_new0(uint64_t, bits_words(task->example_count)),
        .generosity = FIRST_GENEROSITY};
    draw(incumbent, options->members, 0, task->positive_count,
         options->noisy ? UINT32_MAX : FIRST_POSITIVES);
    draw(incumbent, options->members, task->positive_count, task->example_count,
         options->noisy ? UINT32_MAX : FIRST_NEGATIVES);
    open_sample(incumbent);
    adopt(incumbent, &(GPtrArray){0}, UINT64_MAX);
    return incumbent;
}

void incumbent_destroy(struct incumbent *incumbent)
{
    hunt_dismiss(&incumbent->hunt);
    close_sample(incumbent);
    g_free(incumbent->members);
    g_free(incumbent->wrong);
    g_free(incumbent);
}

/* Each column spreads its cost over the positives that only it covers. A positive that none covers
 * keeps its true weight, and one that several cover gets next to none. */
static void derive_weights(struct incumbent *incumbent)
{
    const struct sample *sample = incumbent->hunt.sample;
    const GPtrArray *selection = incumbent->selection;
    g_autofree uint32_t *sharers = g_new0(uint32_t, (size_t)sample->words * 64);
    for (guint i = 0; i < selection->len; i++)
        BITS_FOR (bit, ((const struct column *)selection->pdata[i])->cover, sample->words)
            sharers[bit]++;
    uint32_t *weights = incumbent->lowered->of, most = incumbent->true_weights->of[0];
    for (uint32_t bit = 0; bit < sample->positive_count; bit++)
        weights[bit] = sharers[bit] ? 1 : most;
    for (guint i = 0; i < selection->len; i++) {
        const struct column *column = selection->pdata[i];
        double cost = column->size, own = 0;
        BITS_FOR (bit, column->cover, sample->words) {
            own += bit < sample->positive_count && sharers[bit] == 1;
            cost += bit < sample->positive_count ? 0 : 1.0 / sharers[bit];
        }
        double each = cost * incumbent->generosity * (double)COST_UNIT / MAX(own, 1) + 1;
        BITS_FOR (bit, column->cover, sample->positive_words)
            if (sharers[bit] == 1)
                weights[bit] = (uint32_t)MIN(each, most);
    }
    weights_update(incumbent->lowered);
    for (uint32_t bit = 0; bit < sample->positive_count; bit++)
        incumbent->lowest->of[bit] = MIN(incumbent->lowest->of[bit], weights[bit]);
}

static struct combination combination_under(const struct incumbent *incumbent,
                                            const struct weights *weights, int64_t budget,
                                            GPtrArray *selection)
{
    const struct hunt *hunt = &incumbent->hunt;
    return (struct combination){.pool = hunt->pool,
                                .weights = weights,
                                .stop = hunt->stop,
                                .ceiling = (hunt->bounds.best - 1) * COST_UNIT,
                                .budget = budget,
                                .first = weights != incumbent->true_weights,
                                .selection = selection};
}

/* A union that fails its promise has a column that cannot be combined: the last with recursion. */
static void single_out(struct incumbent *incumbent, const GPtrArray *selection)
{
    guint index = selection->len - 1;
    while (index > 0 && ((struct column *)selection->pdata[index])->program.clause_count == 1)
        index--;
    ((struct column *)selection->pdata[index])->alone = true;
    adopt(incumbent, &(GPtrArray){selection->pdata + index, 1}, incumbent->hunt.bounds.best - 1);
}

bool incumbent_improve(struct incumbent *incumbent, int64_t budget, bool exactly)
{
    struct hunt *hunt = &incumbent->hunt;
    uint32_t before = hunt->bounds.best;
    bool sure;
    for (bool settled = false; !settled;) {
        g_autoptr(GPtrArray) selection = g_ptr_array_copy(incumbent->selection, NULL, NULL);
        struct combination combination =
            combination_under(incumbent, incumbent->true_weights, budget, selection);
        if (!incumbent->exchanged || incumbent->combined_version != hunt->pool->version)
            incumbent->exchanged =
                exchange_columns(hunt, &combination, hunt->bounds.noisy ? budget : budget / 8);
        sure = (exactly || !hunt->bounds.noisy) && combine_exactly(&combination);
        settled = !combination.found || adopt(incumbent, selection, combination.cost / COST_UNIT);
        if (!settled)
            single_out(incumbent, selection);
    }
    incumbent->combined_version = hunt->pool->version;
    if (hunt->bounds.best < before)
        derive_weights(incumbent);
    return sure;
}

/* Makes a rival that beat the selection under the lowered weights lose. Returns false if all that
 * it misses has its true weight already. */
static bool raise_weights(struct incumbent *incumbent, const GPtrArray *rival)
{
    const struct sample *sample = incumbent->hunt.sample;
    g_autofree uint64_t *covered = g_new(uint64_t, sample->words);
    uint64_t lead =
        incumbent->hunt.bounds.best * COST_UNIT - combine_cost(incumbent->lowered, rival, covered);
    uint32_t *weights = incumbent->lowered->of, most = incumbent->true_weights->of[0], raisable = 0;
    for (uint32_t bit = 0; bit < sample->positive_count; bit++)
        raisable += !bits_test(covered, bit) && weights[bit] < most;
    for (uint32_t bit = 0; raisable && bit < sample->positive_count; bit++)
        if (!bits_test(covered, bit))
            weights[bit] =
                (uint32_t)MIN(weights[bit] + weights[bit] / 8 + lead / raisable + 1, most);
    weights_update(incumbent->lowered);
    return raisable > 0;
}

void incumbent_weigh(struct incumbent *incumbent, int64_t budget)
{
    size_t bytes = incumbent->hunt.sample->positive_count * sizeof(uint32_t);
    derive_weights(incumbent);
    g_autoptr(GPtrArray) rival = g_ptr_array_new();
    for (int raises = 0; raises < MOST_RAISES && budget > 0; raises++) {
        struct combination combination =
            combination_under(incumbent, incumbent->lowered, budget, rival);
        exchange_columns(&incumbent->hunt, &combination,
                         incumbent->hunt.bounds.noisy ? budget / 64 : 0);
        if (!combination.found && !incumbent->hunt.bounds.noisy)
            combine_exactly(&combination);
        if (!combination.found || !raise_weights(incumbent, rival))
            break;
        budget = combination.budget;
    }
    memcpy(incumbent->lowest->of, incumbent->lowered->of, bytes);
}

bool incumbent_challenge(struct incumbent *incumbent, int64_t budget, bool *unbeaten)
{
    g_autoptr(GPtrArray) rival = g_ptr_array_new();
    weights_update(incumbent->lowest);
    struct combination combination = combination_under(incumbent, incumbent->lowest, budget, rival);
    bool decided = combine_exactly(&combination) || combination.found;
    *unbeaten = decided && !combination.found;
    return decided;
}

/* Tests the old pool's columns on the new sample, keeping those that are still of use. */
static void carry_over(struct incumbent *incumbent, const struct columns *old)
{
    const struct hunt *hunt = &incumbent->hunt;
    const struct sample *sample = hunt->sample;
    struct tester *tester = hunt->testers[0];
    g_autofree uint64_t *cover = g_new(uint64_t, sample->words);
    for (guint i = 0; i < old->columns->len && !stop_due(hunt->stop); i++) {
        struct column *column = old->columns->pdata[i];
        tester_load(tester, &column->program, NULL, TESTER_UNLIMITED);
        if (tester_exceeds(tester, sample->all, 0))
            continue;
        memset(cover, 0, sample->words * sizeof *cover);
        memcpy(cover, sample->all, sample->positive_words * sizeof *cover);
        tester_filter(tester, cover, 0, sample->positive_words);
        struct column *kept = tester->doubtful || tester->exhausted
                                  ? NULL
                                  : columns_offer(hunt->pool, &column->program, cover);
        if (kept) {
            kept->alone = column->alone;
            kept->verified = g_steal_pointer(&column->verified);
        }
    }
}

bool incumbent_enlarge(struct incumbent *incumbent)
{
    const struct task *task = incumbent->hunt.language->task;
    const struct sample *sample = incumbent->hunt.sample;
    uint32_t drawn = draw(incumbent, incumbent->wrong, 0, task->positive_count,
                          MAX(LEAST_ENLARGEMENT, sample->positive_count / 4)) +
                     draw(incumbent, incumbent->wrong, task->positive_count, task->example_count,
                          MAX(LEAST_ENLARGEMENT, sample->negative_count / 4));
    if (drawn == 0)
        return false;
    struct incumbent old = *incumbent;
    open_sample(incumbent);
    carry_over(incumbent, old.hunt.pool);
    close_sample(&old);
    adopt(incumbent, &(GPtrArray){0}, UINT64_MAX);
    return true;
}
