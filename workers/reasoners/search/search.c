#include "workers/reasoners/search/search.h"

#include <string.h>

#include "workers/reasoners/search/catalogue.h"
#include "workers/reasoners/search/edits.h"
#include "workers/reasoners/search/likelihood.h"
#include "workers/reasoners/search/reading.h"

enum {
    SHORTLIST = 4,         /* offers for a gap that get scored by likelihood */
    GROWN_CLAUSES = 2,     /* new clauses that are grown to full length before they are judged */
    SMALL_VOCABULARY = 64, /* terms that are all tried by likelihood */
    RESCORED = 40,         /* drafts that survive a restart */
    SHORT = 6,             /* the size of three plain statements */
};

/* The nats by which a short rule without a mistake may trail the best and still be chosen. */
static const double EXACT_ALLOWANCE = 5;

static const float error_rates[] = {0, 0.005f, 0.02f, 0.05f, 0.1f, 0.2f};

struct candidate {
    struct draft draft;
    struct fit fit;
    double score;
    bool exact;    /* on the likeliest facts */
    bool expanded; /* or not worth expanding */
};

struct search {
    const struct reasoner_options *options;
    struct vocabulary *vocabulary;
    struct catalogue *catalogue;
    struct likelihood *likelihood;
    struct gap *gap;
    uint64_t *covered;     /* scratch */
    GPtrArray *candidates; /* owned; best first after each expansion */
    GHashTable *lengths;   /* from the hash of a coverage to the shortest draft that has it */
    GHashTable *seen;      /* drafts, as GBytes */
    int64_t nodes;
    const struct candidate *parent; /* being expanded */
    bool relational;                /* whether relations may be used yet */
    bool plain;                     /* whether drafts are scored on the likeliest facts alone */
};

/* The best literals for a place in a draft. */
struct shortlist {
    const struct draft *draft;
    struct place place;
    int count;
    struct offer offers[SHORTLIST];
};

double finding_score(const struct reasoner_options *options, double cost, double length, int size)
{
    return cost * (1 + options->parsimony * size) + length;
}

static struct candidate *candidate_at(const struct search *search, unsigned index)
{
    return g_ptr_array_index(search->candidates, index);
}

static int compare_candidates(const void *a, const void *b)
{
    double first = (*(struct candidate *const *)a)->score;
    double second = (*(struct candidate *const *)b)->score;
    return (first > second) - (first < second);
}

/* search->covered must be the draft's. */
static struct candidate assess(struct search *search, const struct draft *draft)
{
    const struct planes *planes = search->vocabulary->planes;
    double plain_cost = likelihood_plain_cost(search->likelihood, search->covered);
    double cost =
        search->plain ? plain_cost : likelihood_cost(search->likelihood, draft, plain_cost);
    double length = draft_length(search->vocabulary, draft);
    struct tally in = tally_of(planes, search->covered, planes->all);
    bool exact = in.positive == in.total &&
                 in.positive == tally_of(planes, planes->all, planes->all).positive;
    int size = draft_size(search->vocabulary, draft);
    return (struct candidate){*draft,
                              {cost, plain_cost, length},
                              finding_score(search->options, cost, length, size),
                              exact,
                              false};
}

/* A good draft with an idle part added still scores well, but leads nowhere new. */
static bool is_padding(const struct candidate *candidate, const struct candidate *parent)
{
    return parent && candidate->fit.length > parent->fit.length &&
           parent->fit.cost - candidate->fit.cost <
               0.25 * (candidate->fit.length - parent->fit.length);
}

static bool is_admitted(const struct search *search, const struct draft *draft)
{
    const struct reasoner_limits *limits = &search->options->limits;
    g_autoptr(Rule) rule = limits->admits ? draft_to_rule(search->vocabulary, draft) : NULL;
    return !rule || limits->admits(limits->context, rule);
}

/* Of drafts that say the same of the likeliest facts only the shortest count, so every part of
 * a rule changes some verdict, and none is there merely to reshape probabilities. */
static void propose(struct search *search, const struct draft *draft)
{
    uint64_t doubts;
    if (!draft_doubts(search->vocabulary, draft, &doubts) || !is_admitted(search, draft))
        return;
    draft_cover(search->vocabulary, draft, -1, search->covered);
    void *key =
        GSIZE_TO_POINTER(planes_hash(search->covered, search->vocabulary->planes->words) ^ doubts);
    size_t length = 1 + (size_t)lround(1e4 * draft_length(search->vocabulary, draft));
    size_t shortest = GPOINTER_TO_SIZE(g_hash_table_lookup(search->lengths, key));
    struct draft sorted = *draft;
    draft_sort(&sorted);
    if ((shortest && shortest < length) ||
        !g_hash_table_add(search->seen,
                          g_bytes_new(sorted.clauses, sorted.count * sizeof *sorted.clauses)))
        return;
    g_hash_table_insert(search->lengths, key, GSIZE_TO_POINTER(length));
    struct candidate *candidate = g_new(struct candidate, 1);
    *candidate = assess(search, &sorted);
    candidate->expanded = is_padding(candidate, search->parent);
    g_ptr_array_add(search->candidates, candidate);
}

static void propose_with(struct search *search, struct draft draft, struct place place,
                         struct literal literal)
{
    draft_put(&draft, place, literal);
    propose(search, &draft);
}

static void shortlist_add(const struct search *search, struct shortlist *list, struct offer offer)
{
    int at = list->count;
    while (at > 0 && offer.cost < list->offers[at - 1].cost)
        at--;
    if (at == SHORTLIST || isinf(offer.cost))
        return;
    struct draft filled = *list->draft;
    draft_put(&filled, list->place, offer.literal);
    if (!is_admitted(search, &filled))
        return;
    list->count = MIN(list->count + 1, SHORTLIST);
    memmove(list->offers + at + 1, list->offers + at, (list->count - 1 - at) * sizeof offer);
    list->offers[at] = offer;
}

/* The catalogue's best literals for the open gap. */
static struct shortlist consult_catalogue(struct search *search, const struct draft *draft,
                                          struct place place)
{
    struct shortlist list = {.draft = draft, .place = place};
    unsigned count =
        search->relational ? search->catalogue->entries->len : search->catalogue->unrelated;
    for (unsigned i = 0; i < count; i++) {
        const struct catalogue_entry *entry = catalogue_entry(search->catalogue, i);
        shortlist_add(search, &list, gap_fill(search->gap, &entry->description, &entry->ladder));
    }
    search->nodes += count;
    return list;
}

/* The best edits of the literal in the open gap. Its neighbours in the clause serve as anchors,
 * which is how "a sphere and a cube" becomes "a sphere behind a cube". */
static struct shortlist try_edits(struct search *search, const struct draft *draft,
                                  struct place place)
{
    const struct clause *clause = &draft->clauses[place.clause];
    g_autoptr(GArray) anchors = g_array_copy(search->catalogue->anchors);
    for (int i = 0; i < clause->count; i++)
        if (i != place.literal &&
            !description_of_image(search->vocabulary, &clause->literals[i].description))
            g_array_append_val(anchors, clause->literals[i].description);
    if (!search->relational)
        g_array_set_size(anchors, 0);
    g_autoptr(GArray) edits = g_array_new(false, false, sizeof(struct description));
    edits_list(search->vocabulary, clause->literals[place.literal].description, anchors, edits);
    struct shortlist list = {.draft = draft, .place = place};
    for (unsigned i = 0; i < edits->len; i++) {
        const struct description *edited = &g_array_index(edits, struct description, i);
        shortlist_add(search, &list, gap_fill(search->gap, edited, gap_count(search->gap, edited)));
    }
    search->nodes += edits->len;
    return list;
}

static void propose_offers(struct search *search, const struct shortlist *list)
{
    for (int i = 0; i < list->count; i++)
        propose_with(search, *list->draft, list->place, list->offers[i].literal);
}

/* Proposes a test of the image with each value of its concept put in or taken out. */
static void propose_regroupings(struct search *search, const struct draft *draft,
                                struct place place)
{
    struct literal literal = draft->clauses[place.clause].literals[place.literal];
    int term = literal.description.terms[0];
    int subject = vocabulary_term(search->vocabulary, term)->key.subject;
    for (int value = 0; value < search->vocabulary->basic; value++) {
        const struct term_key *key = &vocabulary_term(search->vocabulary, value)->key;
        if (key->kind != RULE_VALUE || key->subject != subject)
            continue;
        literal.description.terms[0] = vocabulary_toggle(search->vocabulary, term, value);
        if (literal.description.terms[0] >= 0)
            propose_with(search, *draft, place, literal);
    }
}

/* Proposes each basic description that is in doubt, and its negation. */
static void propose_doubtful(struct search *search, const struct draft *draft, struct place place)
{
    for (int term = 0; term < search->vocabulary->basic; term++) {
        struct description description = {1, {term}};
        if (!description_in_doubt(search->vocabulary, &description))
            continue;
        propose_with(search, *draft, place, (struct literal){description, 1, RULE_UNBOUNDED});
        propose_with(search, *draft, place, (struct literal){description, 0, 0});
    }
}

/* Noise misleads the likeliest facts most about these edits, so all are scored by likelihood:
 * moving a bound, and dropping or adding a term. */
static void propose_small_edits(struct search *search, const struct draft *draft,
                                struct place place)
{
    struct literal literal = draft->clauses[place.clause].literals[place.literal];
    if (description_of_image(search->vocabulary, &literal.description)) {
        propose_regroupings(search, draft, place);
        propose_doubtful(search, draft, place);
        return;
    }
    static const int moves[][2] = {{-1, 0}, {1, 0}, {0, -1}, {0, 1}, {-1, -1}, {1, 1}};
    for (size_t i = 0; i < G_N_ELEMENTS(moves); i++) {
        bool open = literal.high == RULE_UNBOUNDED;
        struct literal moved = {literal.description, literal.low + moves[i][0],
                                open ? literal.high : literal.high + moves[i][1]};
        if (moved.low >= open && moved.low <= moved.high &&
            (open ? moved.low : moved.high + 1) <= LADDER_RUNGS)
            propose_with(search, *draft, place, moved);
    }
    for (int i = 0; i < literal.description.count; i++)
        propose_with(search, *draft, place,
                     (struct literal){description_without(literal.description, i), literal.low,
                                      literal.high});
    for (int term = 0; term < MIN(search->vocabulary->basic, SMALL_VOCABULARY); term++) {
        struct literal longer = literal;
        if (!vocabulary_term(search->vocabulary, term)->key.negated &&
            description_add(search->vocabulary, &longer.description, term))
            propose_with(search, *draft, place, longer);
    }
}

static void vary_literal(struct search *search, const struct draft *draft, struct place place)
{
    struct draft shorter = *draft;
    draft_remove(&shorter, place);
    propose(search, &shorter);
    propose_small_edits(search, draft, place);
    draft_open(draft, place, search->gap);
    struct shortlist others = consult_catalogue(search, draft, place);
    struct shortlist edits = try_edits(search, draft, place);
    propose_offers(search, &others);
    propose_offers(search, &edits);
}

/* Proposes the best literals to end a clause with, and returns them. */
static struct shortlist extend(struct search *search, const struct draft *draft, int clause)
{
    struct place place = {clause, draft->clauses[clause].count};
    if (place.literal == search->options->max_literals)
        return (struct shortlist){0};
    draft_open(draft, place, search->gap);
    struct shortlist list = consult_catalogue(search, draft, place);
    propose_offers(search, &list);
    propose_doubtful(search, draft, place);
    return list;
}

/* A new clause may make the draft worse until it has all its literals. */
static void grow_clause(struct search *search, struct draft draft, struct offer offer)
{
    struct place place = {draft.count, 0};
    for (;; place.literal++) {
        draft_put(&draft, place, offer.literal);
        struct shortlist list = extend(search, &draft, place.clause);
        double reached = offer.cost - literal_length(search->vocabulary, &offer.literal);
        if (list.count == 0 || list.offers[0].cost >= reached)
            return;
        offer = list.offers[0];
    }
}

static void expand(struct search *search, const struct draft *draft)
{
    for (int clause = 0; clause < draft->count; clause++) {
        struct draft shorter = *draft;
        draft_remove_clause(&shorter, clause);
        propose(search, &shorter);
        for (int literal = 0;
             literal < draft->clauses[clause].count && !reasoner_must_stop(search->options);
             literal++)
            vary_literal(search, draft, (struct place){clause, literal});
        extend(search, draft, clause);
    }
    if (draft->count == search->options->max_clauses)
        return;
    struct shortlist starts = extend(search, draft, draft->count);
    for (int i = 0; i < MIN(starts.count, draft->count ? GROWN_CLAUSES : SHORTLIST); i++)
        grow_clause(search, *draft, starts.offers[i]);
}

static bool may_go_on(const struct search *search)
{
    return search->nodes < search->options->nodes && !reasoner_must_stop(search->options);
}

/* Expands the best unexpanded draft until `patience` in a row have not bettered the best. */
static void explore(struct search *search)
{
    for (int idle = 0; idle < search->options->patience && may_go_on(search);) {
        unsigned next = 0;
        while (next < search->candidates->len && candidate_at(search, next)->expanded)
            next++;
        if (next == search->candidates->len)
            return;
        const struct candidate *best = candidate_at(search, 0);
        candidate_at(search, next)->expanded = true;
        search->parent = candidate_at(search, next);
        expand(search, &search->parent->draft);
        search->parent = NULL;
        g_ptr_array_sort(search->candidates, compare_candidates);
        idle = candidate_at(search, 0) == best ? idle + 1 : 0;
    }
}

/* Fits the error rate to the best few drafts. Returns whether it changed. */
static bool fit_error_rate(struct search *search)
{
    if (reasoner_must_stop(search->options))
        return false;
    float before = search->vocabulary->error_rate, best = before;
    double lowest = candidate_at(search, 0)->score - 1; /* a change must gain a nat */
    for (size_t i = 0; i < G_N_ELEMENTS(error_rates); i++) {
        likelihood_set_error_rate(search->likelihood, error_rates[i]);
        for (unsigned k = 0; k < MIN(search->candidates->len, SHORTLIST); k++) {
            draft_cover(search->vocabulary, &candidate_at(search, k)->draft, -1, search->covered);
            double reached = assess(search, &candidate_at(search, k)->draft).score;
            if (reached < lowest) {
                lowest = reached;
                best = error_rates[i];
            }
        }
    }
    likelihood_set_error_rate(search->likelihood, best);
    return best != before;
}

/* Starts afresh from the best drafts and the empty one. */
static void restart(struct search *search)
{
    g_autoptr(GPtrArray) old = search->candidates;
    search->candidates = g_ptr_array_new_with_free_func(g_free);
    g_hash_table_remove_all(search->lengths);
    g_hash_table_remove_all(search->seen);
    for (unsigned i = 0; i < MIN(old->len, RESCORED); i++)
        propose(search, &((struct candidate *)old->pdata[i])->draft);
    propose(search, &(struct draft){0});
    expand(search, &(struct draft){0});
    g_ptr_array_sort(search->candidates, compare_candidates);
    explore(search);
}

/* A rare clause has no descriptions in a catalogue that was made for all the labels. Makes one for
 * the scenes that the best draft leaves uncovered, and returns whether any of them is positive. */
static bool catalogue_the_rest(struct search *search)
{
    const struct draft *best = &candidate_at(search, 0)->draft;
    if (best->count == 0 || best->count == search->options->max_clauses)
        return false;
    draft_open(best, (struct place){best->count, 0}, search->gap);
    if (search->gap->undecided.positive == 0)
        return false;
    catalogue_destroy(search->catalogue);
    search->catalogue = catalogue_create(search->vocabulary, search->gap, false, search->options);
    return true;
}

/* Relations come second, since a few of them can mimic a plain rule well enough to hide it. */
static void run(struct search *search)
{
    restart(search);
    if (fit_error_rate(search))
        restart(search);
    search->relational = search->vocabulary->planes->facts->schema->relation_count > 0;
    if (search->relational && !reasoner_must_stop(search->options))
        restart(search);
    if (fit_error_rate(search))
        restart(search);
    for (double before = INFINITY; candidate_at(search, 0)->score < before && may_go_on(search) &&
                                   catalogue_the_rest(search);) {
        before = candidate_at(search, 0)->score;
        candidate_at(search, 0)->expanded = false;
        explore(search);
    }
}

/* Puts a copy of the candidate first. */
static void promote(struct search *search, const struct candidate *candidate)
{
    g_ptr_array_insert(search->candidates, 0, g_memdup2(candidate, sizeof *candidate));
}

/* The best draft of a search on the likeliest facts, assessed like any other. */
static struct candidate search_plainly(struct search *search)
{
    GPtrArray *kept = search->candidates;
    search->candidates = g_ptr_array_new_with_free_func(g_free);
    for (unsigned i = 0; i < MIN(kept->len, RESCORED); i++)
        g_ptr_array_add(search->candidates, g_memdup2(kept->pdata[i], sizeof(struct candidate)));
    search->plain = true;
    restart(search);
    search->plain = false;
    struct draft draft = candidate_at(search, 0)->draft;
    g_ptr_array_unref(search->candidates);
    search->candidates = kept;
    draft_cover(search->vocabulary, &draft, -1, search->covered);
    return assess(search, &draft);
}

static void prefer_what_reads_truly(struct search *search)
{
    struct fit best = candidate_at(search, 0)->fit;
    if (!reading_falls_short(best) || !may_go_on(search))
        return;
    struct candidate plain = search_plainly(search);
    if (reading_is_truer(plain.fit, best, search->vocabulary->planes->scenes))
        promote(search, &plain);
}

/* A dozen labels cannot pay for the length of even a short rule, but one that gets them all right
 * is the answer that is wanted. Doubtful facts make mistakes, so there it only replaces `false`. */
static void prefer_what_is_exact(struct search *search)
{
    const struct candidate *best = candidate_at(search, 0);
    if (best->exact || (best->draft.count > 0 && !search->vocabulary->planes->certain))
        return;
    for (unsigned i = 1; i < search->candidates->len; i++) {
        const struct candidate *other = candidate_at(search, i);
        if (other->score > best->score + EXACT_ALLOWANCE)
            return;
        if (other->exact && draft_size(search->vocabulary, &other->draft) <= SHORT) {
            promote(search, other);
            return;
        }
    }
}

/* Whether a runner-up is worth offering: it is no copy of the best, nor a worse reading. */
static bool is_rival(const struct search *search, const struct candidate *other)
{
    const struct candidate *best = candidate_at(search, 0);
    return other->score >= best->score &&
           memcmp(&other->draft, &best->draft, sizeof best->draft) != 0 &&
           !reading_is_truer(best->fit, other->fit, search->vocabulary->planes->scenes);
}

int findings_search(struct examples examples, const struct reasoner_options *options,
                    struct finding *findings, int room)
{
    g_autoptr(Vocabulary) vocabulary = vocabulary_create(examples);
    g_autoptr(Gap) gap = gap_create(vocabulary);
    g_autoptr(GHashTable) lengths = g_hash_table_new(NULL, NULL);
    g_autoptr(GHashTable) seen =
        g_hash_table_new_full(g_bytes_hash, g_bytes_equal, (GDestroyNotify)g_bytes_unref, NULL);
    g_autofree uint64_t *covered = g_new(uint64_t, vocabulary->planes->words);
    struct search search = {.options = options,
                            .vocabulary = vocabulary,
                            .catalogue = catalogue_create(vocabulary, gap, false, options),
                            .likelihood = likelihood_create(vocabulary),
                            .gap = gap,
                            .covered = covered,
                            .candidates = g_ptr_array_new_with_free_func(g_free),
                            .lengths = lengths,
                            .seen = seen};
    run(&search);
    prefer_what_reads_truly(&search);
    prefer_what_is_exact(&search);
    int count = 0;
    for (unsigned i = 0; i < MIN((unsigned)room, search.candidates->len); i++) {
        const struct draft *draft = &candidate_at(&search, i)->draft;
        if (i > 0 && !is_rival(&search, candidate_at(&search, i)))
            continue;
        findings[count++] =
            (struct finding){draft_to_rule(vocabulary, draft), draft_length(vocabulary, draft),
                             draft_size(vocabulary, draft), vocabulary->error_rate};
    }
    likelihood_destroy(search.likelihood);
    catalogue_destroy(search.catalogue);
    g_ptr_array_unref(search.candidates);
    return count;
}
