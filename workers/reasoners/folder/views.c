#include "workers/reasoners/folder/views.h"

#include <string.h>

#include "logic/schema.h"

/* The most middle arguments of one predicate, and the most values where an object has several. */
enum { MAX_MIDDLES = 256, MAX_TAGS = 64, FEW_FACTS = 20 };

/* A fact of the background, before it is given to a view. */
struct fact {
    const term_id *arguments;
    float chance;
};

struct gatherer {
    struct views *views;
    GArray *claims;
    bool *is_example; /* for each term */
};

char *views_prolog_of(const struct views *views, term_id term)
{
    GString *text = g_string_new(NULL);
    term_write(text, views->task->terms, term);
    return g_string_free(text, false);
}

char *views_name_of(const struct views *views, term_id id)
{
    const struct term *term = term_at(views->task->terms, id);
    return term->kind == TERM_ATOM ? g_utf8_make_valid(term->text, -1) : views_prolog_of(views, id);
}

static void view_free(void *data)
{
    struct view *view = data;
    g_free(view->name);
    g_free(view->goal);
    g_array_unref(view->values);
    g_hash_table_unref(view->indices);
    g_free(view);
}

static bool is_number(const struct views *views, term_id term)
{
    return term_number(views->task->terms, term, &(double){0});
}

/* Appends the facts `P::goal` of a predicate. */
static bool add_probabilistic(struct views *views, const struct declaration *predicate,
                              GArray *facts, GError **error)
{
    const struct task *task = views->task;
    const struct task_predicate *all = task_find(task, term_atom(task->terms, "::"), 2);
    for (size_t i = 0; all && i < all->fact_count; i++) {
        term_id goal = all->facts[2 * i + 1];
        double chance = -1;
        if (term_name(task->terms, goal) != predicate->name ||
            term_arity(task->terms, goal) != predicate->arity)
            continue;
        if (!term_number(task->terms, all->facts[2 * i], &chance) ||
            !(chance >= 0 && chance <= 1)) {
            g_autofree char *text = views_prolog_of(views, goal);
            return error_input(error, "the probability of %s is no number from 0 to 1", text);
        }
        views->probabilistic = true;
        g_array_append_vals(facts, &(struct fact){term_arguments(task->terms, goal), (float)chance},
                            1);
    }
    return true;
}

static bool list_facts(struct views *views, const struct declaration *declared, GArray *facts,
                       GError **error)
{
    const struct task_predicate *predicate =
        task_find(views->task, declared->name, declared->arity);
    g_autofree char *name = views_prolog_of(views, declared->name);
    if (predicate && predicate->rules->len > 0)
        return error_input(error, "%s/%u is defined by rules, and this reasoner reads only facts",
                           name, declared->arity);
    for (size_t i = 0; predicate && i < predicate->fact_count; i++)
        g_array_append_vals(facts, &(struct fact){predicate->facts + i * declared->arity, 1}, 1);
    if (!add_probabilistic(views, declared, facts, error))
        return false;
    if (facts->len > 0 && (declared->arity < 1 || declared->arity > 3))
        return error_input(error, "%s/%u: this reasoner reads facts of one to three arguments",
                           name, declared->arity);
    return true;
}

static bool is_example_argument(const struct gatherer *gatherer, const struct declaration *declared,
                                unsigned position, const struct fact *facts, size_t count)
{
    const struct bias *bias = gatherer->views->task->bias;
    if (bias->typed)
        return declared->types[position] == bias->head.types[0];
    for (size_t i = 0; i < count; i++) {
        term_id term = facts[i].arguments[position];
        if (gatherer->is_example[term] && (position == 0 || !is_number(gatherer->views, term)))
            return true;
    }
    return false;
}

/* Makes a view of facts that have the same middle argument, if any. */
static void add_view(struct gatherer *gatherer, const struct declaration *declared,
                     const struct fact *facts, size_t count)
{
    struct views *views = gatherer->views;
    unsigned last = declared->arity - 1;
    bool forward = is_example_argument(gatherer, declared, 0, facts, count);
    bool swapped = !forward && is_example_argument(gatherer, declared, last, facts, count);
    unsigned first = swapped ? last : 0, second = last - first;
    g_autofree char *name = views_prolog_of(views, declared->name);
    g_autofree char *middle = last == 2 ? views_prolog_of(views, facts->arguments[1]) : NULL;
    struct view view = {views_name_of(views, middle ? facts->arguments[1] : declared->name),
                        last == 0 ? g_strdup_printf("%s(" FIRST ")", name)
                                  : g_strdup_printf("%s(%s, %s%s%s)", name,
                                                    swapped ? SECOND : FIRST, middle ? middle : "",
                                                    middle ? ", " : "", swapped ? FIRST : SECOND),
                        forward || swapped,
                        last == 0 ? VIEW_PROPERTY : VIEW_UNUSABLE,
                        {declared->types[first], declared->types[second]},
                        g_array_new(false, false, sizeof(term_id)),
                        g_hash_table_new(NULL, NULL),
                        declared,
                        last > 0 && declared->inputs >> second & 1};
    for (const struct fact *fact = facts; fact < facts + count; fact++) {
        struct claim claim = {fact->arguments[first], last ? fact->arguments[second] : TERM_NONE,
                              (int)views->items->len, fact->chance};
        g_array_append_val(gatherer->claims, claim);
        if (last > 0 && !g_hash_table_contains(view.indices, GUINT_TO_POINTER(claim.second))) {
            g_hash_table_insert(view.indices, GUINT_TO_POINTER(claim.second),
                                GUINT_TO_POINTER(view.values->len));
            g_array_append_val(view.values, claim.second);
        }
    }
    g_ptr_array_add(views->items, g_memdup2(&view, sizeof view));
}

static int by_middle(const void *a, const void *b)
{
    term_id first = ((const struct fact *)a)->arguments[1];
    term_id second = ((const struct fact *)b)->arguments[1];
    return (first > second) - (first < second);
}

static bool add_predicate(struct gatherer *gatherer, const struct declaration *declared,
                          GError **error)
{
    g_autoptr(GArray) list = g_array_new(false, false, sizeof(struct fact));
    if (!list_facts(gatherer->views, declared, list, error))
        return false;
    if (declared->arity == 3)
        g_array_sort(list, by_middle);
    const struct fact *facts = (const struct fact *)(void *)list->data;
    for (size_t start = 0, end = 0, made = 0; start < list->len; start = end) {
        while (end < list->len && (declared->arity < 3 || !by_middle(facts + start, facts + end)))
            end++;
        add_view(gatherer, declared, facts + start, end - start);
        if (++made > MAX_MIDDLES)
            return error_input(error,
                               "%s/3: this reasoner takes the middle argument for a name, as in "
                               "has(Object, colour, red), but there are over %d of them",
                               term_at(gatherer->views->task->terms, declared->name)->text,
                               MAX_MIDDLES);
    }
    return true;
}

/* A counting sort, which keeps the order of the views. */
static void index_claims(struct views *views, const GArray *claims, size_t terms)
{
    views->claims = g_new(struct claim, claims->len + 1);
    views->starts = g_new0(uint32_t, terms + 2);
    for (unsigned i = 0; i < claims->len; i++)
        views->starts[g_array_index(claims, struct claim, i).first + 2]++;
    for (size_t term = 2; term < terms + 2; term++)
        views->starts[term] += views->starts[term - 1];
    for (unsigned i = 0; i < claims->len; i++) {
        struct claim claim = g_array_index(claims, struct claim, i);
        views->claims[views->starts[claim.first + 1]++] = claim;
    }
}

struct survey {
    size_t claims;
    bool several; /* some first argument has two values at once */
};

static void survey_claims(const struct views *views, size_t count, struct survey *surveys)
{
    float sum = 0;
    for (const struct claim *claim = views->claims; claim < views->claims + count; claim++) {
        bool again = claim > views->claims && claim[-1].first == claim->first &&
                     claim[-1].view == claim->view;
        if (again && claim[-1].second == claim->second)
            continue;
        sum = again ? sum + claim->chance : claim->chance;
        surveys[claim->view].claims++;
        surveys[claim->view].several |= sum > 1.05f;
    }
}

bool view_can_describe(const struct view *describing, const struct view *view)
{
    return !describing->of_example && describing->types[0] == view->types[1];
}

static bool is_described(const struct views *views, const struct view *view, term_id value)
{
    EACH_CLAIM(claim, views, value)
    if (view_can_describe(views_at(views, claim->view), view))
        return true;
    return false;
}

/* `owned` marks the terms that examples are known to own. */
static enum view_role role_of(const struct views *views, const struct view *view,
                              struct survey survey, const bool *owned)
{
    bool numbers = true, described = false, objects = true;
    size_t count = view->values->len;
    for (size_t i = 0; i < count; i++) {
        term_id value = g_array_index(view->values, term_id, i);
        numbers = numbers && is_number(views, value);
        described = described || is_described(views, view, value);
        objects = objects && owned[value];
    }
    bool shared = 2 * count <= survey.claims;
    /* Objects may be named by numbers, which only types or several values at once can show. */
    bool counted = survey.several || (view->types[0] && view->types[0] == view->types[1]);
    if (!view->of_example && objects && (!numbers || counted))
        return VIEW_LINK;
    if (numbers && !survey.several && !(view->of_example && described && !shared))
        return VIEW_NUMBER;
    if (!survey.several && count <= SCHEMA_MAX_VALUES &&
        (shared || (!described && count <= FEW_FACTS)))
        return VIEW_VALUE;
    if (described || (view->of_example && survey.several && !shared))
        return view->of_example ? VIEW_OWNS : VIEW_LINK;
    return count <= MAX_TAGS ? VIEW_VALUES : VIEW_UNUSABLE;
}

static void assign_roles(struct views *views, size_t claims, size_t terms)
{
    g_autofree struct survey *surveys = g_new0(struct survey, views->items->len + 1);
    g_autofree bool *owned = g_new0(bool, terms);
    survey_claims(views, claims, surveys);
    for (int of_example = 1; of_example >= 0; of_example--) {
        for (unsigned i = 0; i < views->items->len; i++) {
            struct view *view = views_at(views, i);
            if (view->of_example != of_example || view->role == VIEW_PROPERTY)
                continue;
            view->role = role_of(views, view, surveys[i], owned);
            for (unsigned k = 0; view->role == VIEW_OWNS && k < view->values->len; k++)
                owned[g_array_index(view->values, term_id, k)] = true;
        }
    }
}

static bool check_task(const struct task *task, GError **error)
{
    const struct task_predicate *doubted = task_find(task, term_atom(task->terms, "::"), 2);
    if (task->bias->head.arity != 1)
        return error_input(error,
                           "this reasoner labels single examples, such as f(Scene), but the "
                           "head_pred has %u arguments",
                           task->bias->head.arity);
    if (task->opaque || (doubted && doubted->rules->len > 0))
        return error_input(error, "this reasoner reads only ground facts, but there are directives "
                                  "or clauses whose effect only Prolog knows");
    return true;
}

struct views *views_create(const struct task *task, GError **error)
{
    if (!check_task(task, error))
        return NULL;
    size_t terms = task->terms->count + 1;
    g_autoptr(Views) views = g_new0(struct views, 1);
    g_autoptr(GArray) claims = g_array_new(false, false, sizeof(struct claim));
    g_autofree bool *is_example = g_new0(bool, terms);
    views->task = task;
    views->items = g_ptr_array_new_with_free_func(view_free);
    for (uint32_t i = 0; i < task->example_count; i++)
        is_example[*task_example(task, i)] = true;
    struct gatherer gatherer = {views, claims, is_example};
    for (unsigned i = 0; i < task->bias->body->len; i++)
        if (!add_predicate(&gatherer, &g_array_index(task->bias->body, struct declaration, i),
                           error))
            return NULL;
    index_claims(views, claims, terms);
    assign_roles(views, claims->len, terms);
    return g_steal_pointer(&views);
}

void views_destroy(struct views *views)
{
    g_ptr_array_unref(views->items);
    g_free(views->claims);
    g_free(views->starts);
    g_free(views);
}
