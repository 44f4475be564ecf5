#include "workers/reasoners/ilp/lattice.h"

#include <math.h>
#include <string.h>

#include "workers/reasoners/ilp/arena.h"
#include "workers/reasoners/ilp/refine.h"

#define PARENTS_AT_ONCE 256
#define BATCH_BYTES ((size_t)4 << 20)
#define BYTES_PER_KEY 48       /* in a level, with room to grow */
#define ROWS_PER_EXAMPLE 4     /* times the width: the budget for testing one candidate */
#define SAMENESS_PENALTY 0.03f /* on the promise, each time the nodes with one cover double */

struct refinement {
    struct literal literal;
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
    return (struct level){tuples_start(2, 0), g_ptr_array_new()};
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
    for (uint32_t i = program->literal_count; i-- > 0; node = node->parent)
        program->literals[i] = node->literal;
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
        uint32_t repeat = ++repeats[tuples_add(&covers, TUPLE_OF_KEY(hash))];
        node->promise =
            bounds_promise(&hunt->bounds, node->cover) - SAMENESS_PENALTY * log2f((float)repeat);
    }
    tuples_finish(&covers);
    g_ptr_array_sort(nodes, by_promise);
    g_ptr_array_set_size(nodes, (gint)lattice->width);
    note_cut(lattice);
}

static void list_refinements(void *context, uint32_t job, struct tester *tester)
{
    struct expansion *expansion = context;
    const struct node *parent = expansion->parents[job];
    struct program program;
    lattice_program(expansion->lattice, parent, &program);
    g_autoptr(GArray) literals = g_array_sized_new(false, false, sizeof(struct literal), 256);
    refine_program(tester->language, &program, parent->lax, literals);
    GArray *refinements = g_array_set_size(expansion->refinements[job], literals->len);
    program.literal_count++;
    for (guint i = 0; i < literals->len; i++) {
        struct refinement *refinement = &g_array_index(refinements, struct refinement, i);
        refinement->literal = g_array_index(literals, struct literal, i);
        program.literals[program.literal_count - 1] = refinement->literal;
        refinement->key = program_key(tester->language, &program, -1);
    }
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
    struct program program;
    lattice_program(lattice, node, &program);
    int64_t budget = (int64_t)ROWS_PER_EXAMPLE * lattice->width * hunt->sample->words * 64;
    expansion->findings[job] = examine(hunt, tester, &lattice->newest, &program, budget, node);
}

static void examine_batch(struct expansion *expansion)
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
}

/* Returns false if it had to stop. */
static bool expand(struct expansion *expansion, uint32_t parent_count)
{
    struct lattice *lattice = expansion->lattice;
    hunt_run(lattice->hunt, parent_count, list_refinements, expansion);
    for (uint32_t i = 0; i < parent_count; i++) {
        const struct node *parent = expansion->parents[i];
        for (guint j = 0; j < expansion->refinements[i]->len; j++) {
            const struct refinement *refinement =
                &g_array_index(expansion->refinements[i], struct refinement, j);
            if (!tuples_insert(&expansion->next.keys, TUPLE_OF_KEY(refinement->key)))
                continue;
            *batch_node(expansion, expansion->batch_count++) = (struct node){
                .parent = parent, .literal = refinement->literal, .outline = parent->outline};
            if (expansion->batch_count < expansion->batch_capacity)
                continue;
            examine_batch(expansion);
            size_t keys = (size_t)expansion->next.keys.count + lattice->newest.keys.count;
            lattice->full = arena_size(lattice->arena) + keys * BYTES_PER_KEY > LATTICE_MAX_BYTES;
            if (lattice->full || stop_due(lattice->hunt->stop))
                return false;
        }
    }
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
    expansion.batch_capacity = (uint32_t)CLAMP(BATCH_BYTES / expansion.node_size, 16, 4096);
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
    examine_batch(&expansion);
    for (uint32_t i = 0; i < lists; i++)
        g_array_unref(expansion.refinements[i]);
    level_finish(&lattice->newest);
    lattice->newest = expansion.next;
}
