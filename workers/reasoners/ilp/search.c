#include "workers/reasoners/ilp/search.h"

#include "workers/reasoners/ilp/conjoin.h"
#include "workers/reasoners/ilp/incumbent.h"
#include "workers/reasoners/ilp/offers.h"
#include "workers/reasoners/ilp/refine.h"

#define FIRST_WIDTH 32
#define MAX_WIDTH (1u << 24)
#define GROWTH 4
#define WHOLE_WIDTHS 512
#define LEVELS_PAST_CUT 3      /* a pass that has left something out goes this much deeper */
#define CONJOIN_PER_WIDTH 1000 /* budgets, for each unit of width */
#define COMBINE_PER_WIDTH 4000
#define MAX_OUTLINES 20000
#define SMALLEST_PROGRAM 4
#define UNTHRIFTY_WIDTH 512

struct search {
    struct incumbent *incumbent;
    struct hunt *hunt;
    GArray *single, *outlines; /* struct program: the one outline of a plain rule, and the others */
    uint32_t width, max_width;
    bool abridged, full;
    uint32_t whole_size; /* every smaller program that covers all positives has been seen */
};

static bool must_leave(const struct search *search)
{
    return search->incumbent->outdated || stop_due(search->hunt->stop);
}

/* Every column smaller than `unseen` has been offered to the pool. */
static void set_least_size(struct search *search, uint32_t unseen)
{
    const GPtrArray *columns = search->hunt->pool->columns;
    for (guint i = 0; i < columns->len; i++)
        unseen = MIN(unseen, ((const struct column *)columns->pdata[i])->size);
    search->hunt->bounds.least_size = unseen;
}

static void offer_finished(const struct search *search, const struct lattice *lattice)
{
    struct hunt *hunt = search->hunt;
    struct offers *offers = offers_open(hunt);
    const struct sample *sample = hunt->sample;
    uint32_t needs =
        language_needs(hunt->language, language_symbol(hunt->language, LANGUAGE_TARGET));
    for (guint i = 0; i < lattice->finished->len && !stop_due(hunt->stop); i++) {
        const struct node *node = lattice->finished->pdata[i];
        struct program program;
        lattice_program(lattice, node, &program);
        uint32_t negatives =
            bits_count(sample_negatives(sample, node->cover), sample->negative_words);
        if ((program.clause_count > 1 || !(needs & ~node->met)) &&
            bounds_admit(&hunt->bounds, node->cover, program_size(&program), negatives))
            offers_add(offers, &program, node->cover);
    }
    offers_close(offers);
}

static void combine_news(struct search *search)
{
    if (search->incumbent->combined_version != search->hunt->pool->version)
        incumbent_improve(search->incumbent, (int64_t)search->width * COMBINE_PER_WIDTH / 8, false);
}

/* Whether to build another level. If not, a lattice that has open nodes counts as cut. */
static bool goes_deeper(const struct search *search, struct lattice *lattice, uint32_t past_cut)
{
    if (lattice->frontier->len == 0)
        return false;
    past_cut += g_bit_storage(lattice->width / FIRST_WIDTH) / 4;
    return !lattice->full && (!lattice->cut_at || lattice->length < lattice->cut_at + past_cut) &&
           !must_leave(search);
}

static bool end_pass(struct search *search, struct lattice *lattice)
{
    bool complete = !lattice->cut_at && !must_leave(search);
    search->full |= lattice->full;
    lattice_destroy(lattice);
    return complete;
}

/* Each pass returns whether it has offered the pool every useful column of its kind. */
static bool pass_over_rules(struct search *search)
{
    const struct bounds *bounds = &search->hunt->bounds;
    uint32_t max_body = search->hunt->language->bias->max_body;
    struct lattice *lattice = lattice_create(search->hunt, search->single, search->width);
    struct conjoiner *conjoiner = conjoiner_create(lattice);
    bool complete = true;
    for (uint32_t length = 1;
         length <= max_body && length + 1 < bounds->best && !must_leave(search); length++) {
        set_least_size(search,
                       search->outlines->len ? MIN(length + 1, SMALLEST_PROGRAM) : length + 1);
        uint32_t shortest = length;
        if (goes_deeper(search, lattice, LEVELS_PAST_CUT)) {
            lattice_advance(lattice);
            offer_finished(search, lattice);
            if (program_is_component(search->hunt->language,
                                     (const struct program *)search->single->data))
                conjoiner_collect(conjoiner);
        } else if (search->incumbent->selection->len > 0) {
            length = MIN(length + 1, max_body);
        }
        if (length > 1)
            complete &= conjoiner_search(conjoiner, shortest, length,
                                         (int64_t)search->width * CONJOIN_PER_WIDTH);
        combine_news(search);
    }
    conjoiner_destroy(conjoiner);
    return end_pass(search, lattice) && complete;
}

static bool pass_over_programs(struct search *search, uint32_t width)
{
    struct lattice *lattice = lattice_create(search->hunt, search->outlines, width);
    while (goes_deeper(search, lattice, 2 * LEVELS_PAST_CUT)) {
        set_least_size(search, MAX(lattice->length + 3, SMALLEST_PROGRAM));
        lattice_advance(lattice);
        offer_finished(search, lattice);
        combine_news(search);
    }
    return end_pass(search, lattice);
}

/* Recursion usually explains all the positives at once, and small programs that do so are few.
 * Looks at them size by size, for as long as the width suffices. */
static void pass_over_whole_programs(struct search *search)
{
    struct bounds *bounds = &search->hunt->bounds;
    uint32_t positives = search->hunt->sample->positive_count;
    bounds->least_positives = bounds->noisy ? positives / 2 : positives;
    while (search->whole_size < MIN(bounds->best, PROGRAM_MAX_LITERALS)) {
        bounds->most_size = search->whole_size;
        if (!pass_over_programs(search, search->width * WHOLE_WIDTHS))
            break;
        search->whole_size++;
    }
    bounds->least_positives = bounds->most_size = 0;
}

static uint32_t count_branching(const struct language *language)
{
    uint32_t count = 0;
    for (guint i = 0; i < language->relations->len; i++)
        count += ((const struct relation *)language->relations->pdata[i])->branched;
    return count;
}

static bool pass_over_all(struct search *search)
{
    uint32_t branching = count_branching(search->hunt->language);
    bool complete = pass_over_rules(search);
    if (search->outlines->len > 0) {
        uint32_t before = search->hunt->bounds.best;
        pass_over_whole_programs(search);
        complete &= search->hunt->bounds.best == before &&
                    pass_over_programs(search, search->width * GROWTH);
    }
    if (count_branching(search->hunt->language) == branching)
        return complete;
    search->whole_size = SMALLEST_PROGRAM;
    return false;
}

/* One round. Returns whether the selection is now proved the best for the sample. */
static bool advance(struct search *search)
{
    struct incumbent *incumbent = search->incumbent;
    int64_t budget = (int64_t)search->width * COMBINE_PER_WIDTH;
    combine_news(search);
    if (incumbent->outdated)
        return false;
    incumbent_weigh(incumbent, budget);
    uint32_t before = search->hunt->bounds.best;
    bool complete = pass_over_all(search), unbeaten = false;
    if (must_leave(search))
        return false;
    bool decided = false;
    int64_t most = search->max_width ? budget : INT64_MAX / GROWTH / GROWTH;
    for (; complete && !decided && budget <= most && !must_leave(search); budget *= GROWTH) {
        decided = incumbent_challenge(incumbent, budget * GROWTH, &unbeaten);
        if (unbeaten)
            return true;
        incumbent_improve(incumbent, decided ? budget * GROWTH : budget / GROWTH, true);
    }
    if (!complete)
        incumbent_improve(incumbent, budget, false);
    bool improved = search->hunt->bounds.best < before;
    if (!decided)
        search->width = MIN(search->width * (improved ? 2 : 2 * GROWTH), MAX_WIDTH);
    else if (!improved)
        incumbent->generosity *= 1.25;
    return false;
}

static enum search_end run(struct search *search)
{
    while (!stop_due(search->hunt->stop)) {
        if (search->full || (search->max_width && search->width > search->max_width))
            return SEARCH_TOO_LARGE;
        bool proved = advance(search);
        if (!proved && !search->incumbent->outdated)
            continue;
        if (!incumbent_enlarge(search->incumbent))
            return search->abridged ? SEARCH_TOO_LARGE : SEARCH_OPTIMAL;
        search->whole_size = SMALLEST_PROGRAM;
    }
    return SEARCH_STOPPED;
}

struct search_result ilp_search(const struct language *language,
                                const struct search_options *options)
{
    struct search_result result = {0};
    struct search search = {.incumbent = incumbent_create(language, options, &result),
                            .width = FIRST_WIDTH,
                            .max_width = options->max_width,
                            .whole_size = SMALLEST_PROGRAM,
                            .abridged = language->abridged};
    search.hunt = &search.incumbent->hunt;
    g_autoptr(GArray) single = search.single = g_array_new(false, false, sizeof(struct program));
    g_array_append_vals(single, &(struct program){.clause_count = 1}, 1);
    g_autoptr(GArray) outlines = search.outlines =
        refine_outlines(language, MAX_OUTLINES, &search.abridged);

    result.end = run(&search);
    if (result.end == SEARCH_OPTIMAL && options->noisy) {
        /* Rules that each cost more than they save can still pay if they share their negatives.
         * There are far more of those, so they are tried only if the task has been easy. */
        search.hunt->bounds.thrifty = false;
        search.max_width = UNTHRIFTY_WIDTH;
        if (run(&search) != SEARCH_OPTIMAL)
            result.end = SEARCH_OPTIMAL_THRIFTY;
    }
    incumbent_destroy(search.incumbent);
    return result;
}
