/* An example's objects are those that it owns and those that they link to. Besides the views' own
 * concepts there are derived ones: a property of a value, as in size(A, V), small(V), and having
 * the same value as another object. */
#include "workers/reasoners/folder/table.h"

#include <math.h>
#include <string.h>

/* Double negation keeps the variable `Value` free for the next such goal. */
#define BY_VALUE "\\+ \\+ "

struct members {
    int count; /* may pass the limit, but then the rest are not kept */
    term_id terms[FACTS_MAX_OBJECTS];
    float chances[FACTS_MAX_OBJECTS];
};

/* What a view becomes. Indices are -1 where there is none. */
struct mapping {
    bool reached; /* it says something of an example or an object */
    bool pulls;   /* it links to objects that the example does not own */
    int concept, relation;
    int *derived; /* for each view, the concept of that property of this one's value */
};

struct builder {
    const struct views *views;
    struct mapping *mappings;
    struct schema *schema;
    struct folder_table *table;
    int most_objects;
};

char *goal_fill(const char *goal, const char *first, const char *second)
{
    GString *out = g_string_new(NULL);
    for (; *goal; goal++) {
        if (*goal == *FIRST || *goal == *SECOND)
            g_string_append(out, *goal == *FIRST ? first : second);
        else
            g_string_append_c(out, *goal);
    }
    return g_string_free(out, false);
}

bool goal_is_by_value(const char *goal)
{
    return strstr(goal, BY_VALUE);
}

static int member_index(const struct members *members, term_id term)
{
    for (int i = 0; i < MIN(members->count, FACTS_MAX_OBJECTS); i++)
        if (members->terms[i] == term)
            return i;
    return -1;
}

static int add_member(struct members *members, term_id term, float chance)
{
    int index = member_index(members, term);
    if (index >= 0)
        return index;
    if (members->count < FACTS_MAX_OBJECTS) {
        members->terms[members->count] = term;
        members->chances[members->count] = chance;
    }
    return members->count++;
}

static struct members members_of(const struct builder *builder, term_id example)
{
    const struct views *views = builder->views;
    struct members members = {0};
    EACH_CLAIM(claim, views, example)
    if (views_at(views, claim->view)->role == VIEW_OWNS)
        add_member(&members, claim->second, claim->chance);
    for (int owned = MIN(members.count, FACTS_MAX_OBJECTS), i = 0; i < owned; i++)
        EACH_CLAIM(claim, views, members.terms[i])
    if (views_at(views, claim->view)->role == VIEW_LINK &&
        add_member(&members, claim->second, members.chances[i] * claim->chance) >= owned)
        builder->mappings[claim->view].pulls = true;
    return members;
}

static void mark_reached(struct builder *builder, term_id term, bool example)
{
    EACH_CLAIM(claim, builder->views, term)
    builder->mappings[claim->view].reached |=
        views_at(builder->views, claim->view)->of_example == example;
}

static bool survey(struct builder *builder, GError **error)
{
    const struct task *task = builder->views->task;
    for (uint32_t i = 0; i < task->example_count; i++) {
        struct members members = members_of(builder, *task_example(task, i));
        if (members.count > FACTS_MAX_OBJECTS) {
            g_autofree char *name = views_prolog_of(builder->views, *task_example(task, i));
            return error_input(error, "example %s has more than the limit of %d objects", name,
                               FACTS_MAX_OBJECTS);
        }
        builder->most_objects = MAX(builder->most_objects, members.count);
        mark_reached(builder, *task_example(task, i), true);
        for (int k = 0; k < members.count; k++)
            mark_reached(builder, members.terms[k], false);
    }
    return true;
}

static enum concept_scope scope_of(const struct view *view)
{
    return view->of_example ? CONCEPT_OF_IMAGE : CONCEPT_OF_OBJECT;
}

static GPtrArray *new_goals(struct builder *builder)
{
    GPtrArray *goals = g_ptr_array_new_with_free_func(g_free);
    g_ptr_array_add(builder->table->tests, goals);
    return goals;
}

/* Takes ownership of the goal. */
static int add_property(struct builder *builder, const char *name, enum concept_scope scope,
                        char *goal)
{
    g_ptr_array_add(new_goals(builder), goal);
    return schema_add_concept(builder->schema, name, CONCEPT_CATEGORICAL, scope,
                              (const char *[]){name, NULL});
}

static int add_relation(struct builder *builder, const char *name, const char *goal)
{
    g_ptr_array_add(builder->table->relations, g_strconcat(FIRST " \\== " SECOND ", ", goal, NULL));
    schema_add_listed_relation(builder->schema, name, builder->most_objects);
    return builder->schema->relation_count - 1;
}

static void add_values(struct builder *builder, const struct view *view)
{
    g_autoptr(GPtrArray) names = g_ptr_array_new_null_terminated(0, g_free, true);
    GPtrArray *goals = view->role == VIEW_VALUE ? new_goals(builder) : NULL;
    for (unsigned i = 0; i < view->values->len; i++) {
        term_id value = g_array_index(view->values, term_id, i);
        g_autofree char *text = views_prolog_of(builder->views, value);
        g_ptr_array_add(names, views_name_of(builder->views, value));
        g_autofree char *name = g_strdup_printf("%s_%s", view->name, (char *)names->pdata[i]);
        if (goals)
            g_ptr_array_add(goals, goal_fill(view->goal, FIRST, text));
        else
            add_property(builder, name, scope_of(view), goal_fill(view->goal, FIRST, text));
    }
    if (goals)
        schema_add_concept(builder->schema, view->name, CONCEPT_CATEGORICAL, scope_of(view),
                           (const char *const *)names->pdata);
}

static void add_derived(struct builder *builder, const struct view *view, struct mapping *mapping)
{
    const struct views *views = builder->views;
    g_autofree char *own = goal_fill(view->goal, FIRST, "Value");
    mapping->derived = g_new(int, views->items->len);
    for (unsigned i = 0; i < views->items->len; i++)
        mapping->derived[i] = -1;
    for (unsigned i = 0; i < view->values->len; i++) {
        EACH_CLAIM(claim, views, g_array_index(view->values, term_id, i))
        {
            const struct view *property = views_at(views, claim->view);
            if (property->role != VIEW_PROPERTY || !view_can_describe(property, view) ||
                mapping->derived[claim->view] >= 0)
                continue;
            g_autofree char *name = g_strdup_printf("%s_%s", property->name, view->name);
            g_autofree char *test = goal_fill(property->goal, "Value", NULL);
            mapping->derived[claim->view] = add_property(
                builder, name, scope_of(view), g_strdup_printf(BY_VALUE "(%s, %s)", own, test));
        }
    }
    if (view->of_example)
        return;
    g_autofree char *name = g_strdup_printf("sharing_%s_with", view->name);
    g_autofree char *other = goal_fill(view->goal, SECOND, "Value");
    g_autofree char *goal = g_strdup_printf(BY_VALUE "(%s, %s)", own, other);
    mapping->relation = add_relation(builder, name, goal);
}

static void add_member_goals(struct builder *builder)
{
    const struct views *views = builder->views;
    for (unsigned i = 0; i < views->items->len; i++) {
        const struct view *owner = views_at(views, i);
        if (owner->role != VIEW_OWNS || !builder->mappings[i].reached)
            continue;
        g_ptr_array_add(builder->table->members, g_strdup(owner->goal));
        g_autofree char *owned = goal_fill(owner->goal, FIRST, "Owned");
        for (unsigned k = 0; k < views->items->len; k++) {
            if (!builder->mappings[k].pulls)
                continue;
            g_autofree char *link = goal_fill(views_at(views, k)->goal, "Owned", SECOND);
            g_ptr_array_add(builder->table->members, g_strjoin(", ", owned, link, NULL));
        }
    }
}

static void map_view(struct builder *builder, const struct view *view, struct mapping *mapping)
{
    mapping->concept = builder->schema->concept_count;
    if (view->role == VIEW_PROPERTY) {
        add_property(builder, view->name, scope_of(view), g_strdup(view->goal));
    } else if (view->role == VIEW_OWNS && builder->table->members->len > 1) {
        add_property(builder, view->name, CONCEPT_OF_OBJECT, goal_fill(view->goal, "Scene", FIRST));
    } else if (view->role == VIEW_NUMBER) {
        g_ptr_array_add(new_goals(builder), g_strdup(view->goal));
        schema_add_concept(builder->schema, view->name, CONCEPT_NUMERIC, scope_of(view), NULL);
    } else if (view->role == VIEW_VALUE || view->role == VIEW_VALUES) {
        add_values(builder, view);
    } else {
        mapping->concept = -1;
    }
    if (view->role == VIEW_LINK)
        mapping->relation = add_relation(builder, view->name, view->goal);
    if (view->role == VIEW_NUMBER || view->role == VIEW_VALUE)
        add_derived(builder, view, mapping);
}

static bool build_schema(struct builder *builder, GError **error)
{
    add_member_goals(builder);
    for (unsigned i = 0; i < builder->views->items->len; i++) {
        builder->mappings[i].concept = builder->mappings[i].relation = -1;
        if (builder->mappings[i].reached)
            map_view(builder, views_at(builder->views, i), &builder->mappings[i]);
        if (MAX(builder->schema->concept_count, builder->schema->relation_count) >
            SCHEMA_MAX_CONCEPTS)
            return error_input(error, "the facts make more than the limit of %d concepts",
                               SCHEMA_MAX_CONCEPTS);
    }
    return builder->schema->concept_count > 0 || builder->most_objects > 0 ||
           error_input(error, "no fact of a body_pred is about an example or its objects");
}

static float *cell_of(const struct builder *builder, int concept, float *row)
{
    return row + builder->schema->concepts[concept].column;
}

static void fill_derived(const struct builder *builder, const struct claim *claim, float *row)
{
    const int *derived = builder->mappings[claim->view].derived;
    EACH_CLAIM(property, builder->views, claim->second)
    {
        if (derived[property->view] >= 0) {
            float *cell = cell_of(builder, derived[property->view], row);
            *cell = MIN(*cell + claim->chance * property->chance, 1);
        }
    }
}

static void fill_concepts(const struct builder *builder, term_id term, bool example, float *row)
{
    for (int i = 0; i < builder->schema->concept_count; i++)
        if (builder->schema->concepts[i].kind == CONCEPT_NUMERIC &&
            (builder->schema->concepts[i].scope == CONCEPT_OF_IMAGE) == example)
            *cell_of(builder, i, row) = NAN;
    EACH_CLAIM(claim, builder->views, term)
    {
        const struct view *view = views_at(builder->views, claim->view);
        int concept = builder->mappings[claim->view].concept;
        double number;
        if (view->of_example != example || concept < 0 || view->role == VIEW_OWNS)
            continue;
        if (view->role == VIEW_PROPERTY)
            *cell_of(builder, concept, row) = claim->chance;
        else if (view->role != VIEW_NUMBER) /* the columns of several values are adjacent too */
            cell_of(builder, concept, row)[view_index_of(view, claim->second)] = claim->chance;
        else if (claim->chance > 0.5f &&
                 term_number(builder->views->task->terms, claim->second, &number))
            *cell_of(builder, concept, row) = (float)CLAMP(number, -G_MAXFLOAT, G_MAXFLOAT);
        if (builder->mappings[claim->view].derived)
            fill_derived(builder, claim, row);
    }
}

static void fill_relations(const struct builder *builder, const struct members *members, int a,
                           float *row)
{
    const struct views *views = builder->views;
    EACH_CLAIM(claim, views, members->terms[a])
    {
        int relation = builder->mappings[claim->view].relation;
        if (relation < 0)
            continue;
        float *cells = row + builder->schema->relations[relation].column;
        for (int b = 0; b < members->count; b++) {
            if (views_at(views, claim->view)->role == VIEW_LINK) {
                cells[b] = members->terms[b] == claim->second ? claim->chance : cells[b];
                continue;
            }
            EACH_CLAIM(other, views, members->terms[b])
            if (other->view == claim->view && other->second == claim->second)
                cells[b] = MIN(cells[b] + claim->chance * other->chance, 1);
        }
    }
}

static void add_scene(const struct builder *builder, term_id example)
{
    struct facts *facts = builder->table->facts;
    struct members members = members_of(builder, example);
    size_t scene = facts_add_scene(facts, members.count);
    fill_concepts(builder, example, true, facts_image(facts, scene));
    for (int i = 0; i < members.count; i++) {
        float *row = facts_object(facts, scene, i);
        row[OBJECT_PRESENCE] = members.chances[i];
        fill_concepts(builder, members.terms[i], false, row);
        fill_relations(builder, &members, i, row);
    }
    EACH_CLAIM(claim, builder->views, example)
    {
        int concept = builder->mappings[claim->view].concept;
        if (views_at(builder->views, claim->view)->role == VIEW_OWNS && concept >= 0)
            *cell_of(builder, concept,
                     facts_object(facts, scene, member_index(&members, claim->second))) = 1;
    }
}

struct folder_table *folder_table_create(const struct views *views, GError **error)
{
    const struct task *task = views->task;
    g_autoptr(FolderTable) table = g_new0(struct folder_table, 1);
    g_autoptr(Schema) schema = schema_create();
    g_autofree struct mapping *mappings = g_new0(struct mapping, views->items->len + 1);
    table->labels = g_new(bool, task->example_count);
    table->tests = g_ptr_array_new_with_free_func((GDestroyNotify)g_ptr_array_unref);
    table->relations = g_ptr_array_new_with_free_func(g_free);
    table->members = g_ptr_array_new_with_free_func(g_free);
    struct builder builder = {views, mappings, schema, table, 0};
    if (survey(&builder, error) && build_schema(&builder, error))
        table->facts = facts_create(schema);
    for (uint32_t i = 0; table->facts && i < task->example_count; i++) {
        table->labels[i] = i < task->positive_count;
        add_scene(&builder, *task_example(task, i));
    }
    for (unsigned i = 0; i < views->items->len; i++)
        g_free(mappings[i].derived);
    return table->facts ? g_steal_pointer(&table) : NULL;
}

void folder_table_destroy(struct folder_table *table)
{
    facts_destroy(table->facts);
    g_free(table->labels);
    g_ptr_array_unref(table->tests);
    g_ptr_array_unref(table->relations);
    g_ptr_array_unref(table->members);
    g_free(table);
}
