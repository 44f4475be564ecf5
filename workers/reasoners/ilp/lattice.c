#include "workers/reasoners/ilp/lattice.h"

#include <math.h>
#include <string.h>

#include "workers/reasoners/ilp/arena.h"
#include "workers/reasoners/ilp/refine.h"

#define FILTER_WORDS 8
#define PARENTS_AT_ONCE 256
#define BATCH_BYTES ((size_t)4 << 20)
#define BYTES_PER_KEY 48       /* in a level, with room to grow */
#define ROWS_PER_EXAMPLE 4     /* times the width: the budget for testing one candidate */
#define SAMENESS_PENALTY 0.03f /* on the promise, each time the nodes with one cover double */

struct refinement {
    struct literal literal;
    uint32_t index; /* of the key in the level */
    uint64_t key;
};

/* The work of one call of lattice_advance. */
struct expansion {
    struct lattice *lattice;
    struct level next;
    size_t node_size;
    struct node **parents; /* the current few */
    GArray *refinements[PARENTS_AT_ONCE];
    char *batch; /* nodes that await examination */
    enum finding *findings;
    uint32_t batch_count, batch_capacity;
};

static size_t node_size(const struct lattice *lattice)
{
    return sizeof(struct node) + lattice->hunt->sample->words * sizeof(uint64_t);
}

static struct level level_start(void)
{
    return (struct level){false, tuples_start(2, 0), g_ptr_array_new()};
}

static void level_finish(struct level *level)
{
    tuples_finish(&level->keys);
    g_ptr_array_unref(level->nodes);
}

struct lattice *lattice_create(struct hunt *hunt, const GArray *outlines, uint32_t width)
{
    struct lattice *lattice = g_new(struct lattice, 1);
    *lattice = (struct lattice){.hunt = hunt,
                                .outlines = outlines,
                                .width = width,
                                .finished = g_ptr_array_new(),
                                .frontier = g_ptr_array_new(),
                                .newest = level_start(),
                                .arena = arena_create()};
    for (guint i = 0; i < outlines->len; i++) {
        struct node *node = arena_take(lattice->arena, node_size(lattice));
        *node = (struct node){.outline = i, .open = true};
        memcpy(node->cover, hunt->sample->all, hunt->sample->words * sizeof *node->cover);
        g_ptr_array_add(lattice->frontier, node);
    }
    return lattice;
}

void lattice_destroy(struct lattice *lattice)
{
    g_ptr_array_unref(lattice->finished);
    g_ptr_array_unref(lattice->frontier);
    level_finish(&lattice->newest);
    arena_destroy(lattice->arena);
    g_free(lattice);
}

void lattice_program(const struct lattice *lattice, const struct node *node,
                     struct program *program)
{
    memcpy(program, &g_array_index(lattice->outlines, struct program, node->outline),
           offsetof(struct program, literals));
    for (const struct node *step = node; step->parent; step = step->parent)
        program->literal_count++;
    for (uint32_t i = program->literal_count; node->parent; node = node->parent)
        program->literals[--i] = node->literal;
}

static void note_cut(struct lattice *lattice)
{
    if (!lattice->cut_at)
        lattice->cut_at = lattice->length;
}

static int by_promise(const void *first, const void *second)
{
    const struct node *a = *(struct node *const *)first, *b = *(struct node *const *)second;
    return (a->promise < b->promise) - (a->promise > b->promise);
}

/* Drops the nodes that the bounds have since ruled out, then all but the most promising. */
static void narrow(struct lattice *lattice, GPtrArray *nodes)
{
    const struct hunt *hunt = lattice->hunt;
    guint kept = 0;
    for (guint i = 0; i < nodes->len; i++) {
        struct node *node = nodes->pdata[i];
        uint32_t size =
            lattice->length +
            g_array_index(lattice->outlines, struct program, node->outline).clause_count;
        if (bounds_admit(&hunt->bounds, node->cover, size, 0) &&
            !bounds_outdone(&hunt->bounds, node->cover, size))
            nodes->pdata[kept++] = node;
    }
    g_ptr_array_set_size(nodes, (gint)kept);
    if (nodes->len <= lattice->width)
        return;
    struct tuples covers = tuples_start(2, nodes->len);
    g_autofree uint32_t *repeats = g_new0(uint32_t, nodes->len);
    for (guint i = 0; i < nodes->len; i++) {
        struct node *node = nodes->pdata[i];
        uint64_t hash = bits_hash(node->cover, hunt->sample->words) + node->outline;
        uint32_t repeat = ++repeats[tuples_add_key(&covers, hash)];
        node->promise =
            bounds_promise(&hunt->bounds, node->cover) - SAMENESS_PENALTY * log2f((float)repeat);
    }
    tuples_finish(&covers);
    g_ptr_array_sort(nodes, by_promise);
    g_ptr_array_set_size(nodes, (gint)lattice->width);
    note_cut(lattice);
}

/* The variables that a node's literals have. */
static uint32_t variables_of(const struct node *node)
{
    uint32_t variables = 0;
    for (; node && node->parent; node = node->parent)
        variables |= node->literal.variable_set;
    return variables;
}

/* A component that a literal closes stays closed by it whatever else is added. So each keeps a
 * Bloom filter of the other literals, in which all variables outside `known` look alike. */
static uint32_t filter_bit(const struct literal *literal, uint32_t known)
{
    uint64_t code = literal->symbol;
    for (uint32_t i = 0; i < literal->arity; i++)
        code = code << 4 |
               (known >> literal->variables[i] & 1 ? literal->variables[i] : BIAS_MAX_VARS);
    return (uint32_t)(hash_step(0, code) >> 40) % (FILTER_WORDS * 64);
}

static uint32_t head_variables(const struct language *language)
{
    return (1u << language_symbol(language, LANGUAGE_TARGET)->arity) - 1;
}

static void build_filter(const struct expansion *expansion, uint32_t job)
{
    struct node *parent = expansion->parents[job];
    uint32_t known = variables_of(parent) | head_variables(expansion->lattice->hunt->language);
    uint64_t filter[FILTER_WORDS] = {0};
    for (guint i = 0; i < expansion->refinements[job]->len; i++) {
        const struct refinement *refinement =
            &g_array_index(expansion->refinements[job], struct refinement, i);
        if (expansion->next.nodes->pdata[refinement->index])
            bits_set(filter, filter_bit(&refinement->literal, known));
    }
    parent->viable = arena_copy(expansion->lattice->arena, filter, sizeof filter);
}

static void list_refinements(void *context, uint32_t job, struct tester *tester)
{
    struct expansion *expansion = context;
    const struct language *language = tester->language;
    const struct node *parent = expansion->parents[job];
    struct program program;
    lattice_program(expansion->lattice, parent, &program);
    g_autoptr(GArray) literals = g_array_sized_new(false, false, sizeof(struct literal), 256);
    refine_program(language, &program, parent->lax, literals);

    const uint64_t *viable = parent->parent ? parent->parent->viable : NULL;
    uint32_t older = variables_of(parent->parent), known = older | head_variables(language);
    uint32_t linking =
        older & ~language_given(language, language_symbol(language, LANGUAGE_TARGET));
    uint32_t newer = parent->literal.variable_set & ~known, count = 0, keyed = UINT32_MAX;
    uint64_t key = program.clause_count > 1 ? program_key(language, &program) : 0, others = 0;
    GArray *refinements = g_array_set_size(expansion->refinements[job], literals->len);
    for (int last = program.literal_count++, i = 0; i < (int)literals->len; i++) {
        const struct literal *literal = &g_array_index(literals, struct literal, i);
        if (viable && literal->variable_set & linking && !(literal->variable_set & newer) &&
            !bits_test(viable, filter_bit(literal, known)))
            continue;
        program.literals[last] = *literal;
        if (program.clause_count > 1 && literal->clause != keyed)
            others = key - program_clause_key(language, &program, keyed = literal->clause, last);
        g_array_index(refinements, struct refinement, count++) = (struct refinement){
            *literal, 0, others + program_clause_key(language, &program, literal->clause, -1)};
    }
    g_array_set_size(refinements, count);
}

static struct node *batch_node(const struct expansion *expansion, uint32_t index)
{
    return (struct node *)(expansion->batch + index * expansion->node_size);
}

static void examine_job(void *context, uint32_t job, struct tester *tester)
{
    struct expansion *expansion = context;
    const struct lattice *lattice = expansion->lattice;
    const struct hunt *hunt = lattice->hunt;
    struct node *node = batch_node(expansion, job);
    *node =
        (struct node){.parent = node->parent, .literal = node->literal, .outline = node->outline};
    struct program program;
    lattice_program(lattice, node, &program);
    int64_t budget = (int64_t)ROWS_PER_EXAMPLE * lattice->width * hunt->sample->words * 64;
    uint64_t key = tuples_key_at(&expansion->next.keys, expansion->next.nodes->len + job);
    expansion->findings[job] = examine(hunt, tester, &lattice->newest, &program, key, budget, node);
}

/* Returns false when memory or time has run out. */
static bool examine_batch(struct expansion *expansion)
{
    struct lattice *lattice = expansion->lattice;
    hunt_run(lattice->hunt, expansion->batch_count, examine_job, expansion);
    for (uint32_t i = 0; i < expansion->batch_count; i++) {
        void *entry = NULL;
        if (expansion->findings[i] == FINDING_TOO_COSTLY) {
            entry = LEVEL_UNKNOWN;
            note_cut(lattice);
        } else if (expansion->findings[i] == FINDING_USEFUL) {
            struct node *node =
                arena_copy(lattice->arena, batch_node(expansion, i), expansion->node_size);
            if (node->finished)
                g_ptr_array_add(lattice->finished, node);
            if (node->open)
                g_ptr_array_add(lattice->frontier, entry = node);
        }
        g_ptr_array_add(expansion->next.nodes, entry);
    }
    expansion->batch_count = 0;
    size_t keys = (size_t)expansion->next.keys.count + lattice->newest.keys.count;
    lattice->full = arena_size(lattice->arena) + keys * BYTES_PER_KEY > LATTICE_MAX_BYTES;
    return !lattice->full && !stop_due(lattice->hunt->stop);
}

/* Returns false if it had to stop. */
static bool expand(struct expansion *expansion, uint32_t parent_count)
{
    struct lattice *lattice = expansion->lattice;
    hunt_run(lattice->hunt, parent_count, list_refinements, expansion);
    for (uint32_t i = 0; i < parent_count; i++) {
        const struct node *parent = expansion->parents[i];
        for (guint j = 0; j < expansion->refinements[i]->len; j++) {
            struct refinement *refinement =
                &g_array_index(expansion->refinements[i], struct refinement, j);
            uint32_t before = expansion->next.keys.count;
            refinement->index = tuples_add_key(&expansion->next.keys, refinement->key);
            if (refinement->index < before)
                continue;
            *batch_node(expansion, expansion->batch_count++) = (struct node){
                .parent = parent, .literal = refinement->literal, .outline = parent->outline};
            if (expansion->batch_count == expansion->batch_capacity && !examine_batch(expansion))
                return false;
        }
    }
    if (!examine_batch(expansion))
        return false;
    /* Only a component without debts has had every literal tried. */
    bool components = program_is_component(lattice->hunt->language,
                                           (const struct program *)lattice->outlines->data);
    for (uint32_t i = 0; components && i < parent_count; i++)
        if (expansion->parents[i]->finished)
            build_filter(expansion, i);
    return true;
}

void lattice_advance(struct lattice *lattice)
{
    g_autoptr(GPtrArray) parents = lattice->frontier;
    lattice->frontier = g_ptr_array_new();
    lattice->length++;
    g_ptr_array_set_size(lattice->finished, 0);
    narrow(lattice, parents);

    struct expansion expansion = {
        .lattice = lattice, .next = level_start(), .node_size = node_size(lattice)};
    expansion.batch_capacity =
        (uint32_t)CLAMP(BATCH_BYTES / expansion.node_size, 16, MIN(4096, 64 * parents->len + 16));
    g_autofree char *batch = expansion.batch =
        g_malloc_n(expansion.batch_capacity, expansion.node_size);
    g_autofree enum finding *findings = expansion.findings =
        g_new(enum finding, expansion.batch_capacity);
    uint32_t lists = MIN(parents->len, PARENTS_AT_ONCE);
    for (uint32_t i = 0; i < lists; i++)
        expansion.refinements[i] = g_array_new(false, false, sizeof(struct refinement));
    for (guint first = 0; first < parents->len; first += lists) {
        expansion.parents = (struct node **)parents->pdata + first;
        if (!expand(&expansion, MIN(parents->len - first, lists))) {
            note_cut(lattice);
            break;
        }
    }
    expansion.next.exhaustive = !lattice->cut_at;
    for (uint32_t i = 0; i < lists; i++)
        g_array_unref(expansion.refinements[i]);
    level_finish(&lattice->newest);
    lattice->newest = expansion.next;
}
