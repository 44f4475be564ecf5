/* A task folder's facts, seen as statements about examples and the objects that they own.
 *
 * A *view* is a body predicate of one or two arguments, the first of which it is about; a predicate
 * of three gives a view for each middle argument. Its role follows from its facts and types.
 */
#ifndef WORKERS_REASONERS_FOLDER_VIEWS_H
#define WORKERS_REASONERS_FOLDER_VIEWS_H

#include "workers/reasoners/ilp/task.h"

/* In a goal's text these stand for its two variables. */
#define FIRST "\001"
#define SECOND "\002"

enum view_role {
    VIEW_UNUSABLE, /* its values hardly ever recur */
    VIEW_PROPERTY, /* red(Object) */
    VIEW_NUMBER,   /* weight(Object, 3.5) */
    VIEW_VALUE,    /* colour(Object, red) */
    VIEW_VALUES,   /* tag(Object, old), of which there may be several */
    VIEW_OWNS,     /* contains(Example, Object) */
    VIEW_LINK,     /* touches(Object, Object) */
};

struct view {
    char *name, *goal;
    bool of_example;
    enum view_role role;
    term_id types[2];
    GArray *values;      /* the different second arguments */
    GHashTable *indices; /* from each to its place there */
    const struct declaration *declared;
    bool second_is_input; /* by its direction */
};

struct claim {
    term_id first, second; /* `second` is TERM_NONE for a property */
    int view;
    float chance;
};

struct views {
    const struct task *task;
    GPtrArray *items;
    struct claim *claims; /* by first argument, then by view */
    uint32_t *starts;     /* for each term, where the claims about it start */
    bool probabilistic;
};

/* Borrows the task. A folder that cannot be seen this way is bad input. */
struct views *views_create(const struct task *task, GError **error);
void views_destroy(struct views *views);

typedef struct views Views;
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Views, views_destroy)

static inline struct view *views_at(const struct views *views, unsigned index)
{
    return g_ptr_array_index(views->items, index);
}

static inline int view_index_of(const struct view *view, term_id value)
{
    return GPOINTER_TO_INT(g_hash_table_lookup(view->indices, GUINT_TO_POINTER(value)));
}

// NOLINTBEGIN(bugprone-macro-parentheses): the first argument is declared
#define EACH_CLAIM(each, views, term)                                                              \
    for (const struct claim *each = (views)->claims + (views)->starts[term];                       \
         (each) < (views)->claims + (views)->starts[(term) + 1]; (each)++)
// NOLINTEND(bugprone-macro-parentheses)

/* Whether `describing` can be about the second arguments of `view`, as far as types tell. */
bool view_can_describe(const struct view *describing, const struct view *view);

/* Return text for the caller to free: a term as Prolog, and as a name. */
char *views_prolog_of(const struct views *views, term_id term);
char *views_name_of(const struct views *views, term_id id);

#endif
