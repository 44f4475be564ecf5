#include "workers/reasoners/ilp/relation.h"

#include <string.h>

#include "workers/reasoners/ilp/arena.h"

/* A column is indexed by direct addressing if that takes at most this many entries a row. */
#define DIRECT_ENTRIES_PER_ROW 16
#define DIRECT_ENTRIES_FREE 512

static void column_range(const struct tuples *table, uint32_t column, uint32_t *base,
                         uint32_t *span)
{
    uint32_t least = UINT32_MAX, most = 0;
    for (uint32_t row = 0; row < table->count; row++) {
        least = MIN(least, tuples_at(table, row)[column]);
        most = MAX(most, tuples_at(table, row)[column]);
    }
    *base = least;
    *span = table->count ? most - least + 1 : 0;
}

struct relation *relation_stored(struct tuples rows)
{
    struct relation *relation = g_new(struct relation, 1);
    *relation = (struct relation){.arity = rows.width, .table = rows};
    relation->indexes = g_malloc0_n((size_t)1 << rows.width, sizeof *relation->indexes);
    for (uint32_t column = 0; column < rows.width; column++) {
        uint32_t base, span;
        column_range(&rows, column, &base, &span);
        g_autofree uint64_t *seen = g_new0(uint64_t, bits_words(span));
        for (uint32_t row = 0; row < rows.count; row++)
            bits_set(seen, tuples_at(&rows, row)[column] - base);
        relation->distinct[column] = bits_count(seen, bits_words(span));
    }
    return relation;
}

struct relation *relation_computed(const struct prolog *prolog, term_id name, uint32_t arity)
{
    struct relation *relation = g_new(struct relation, 1);
    *relation = (struct relation){.arity = arity,
                                  .table = tuples_start(arity, 0),
                                  .prolog = prolog,
                                  .name = name,
                                  .answers = g_array_new(false, false, sizeof(struct rows)),
                                  .arena = arena_create()};
    return relation;
}

void relation_destroy(struct relation *relation)
{
    if (!relation)
        return;
    for (uint32_t i = 0; relation->indexes && i < 1u << relation->arity; i++) {
        struct relation_index *index = relation->indexes[i];
        if (!index)
            continue;
        tuples_finish(&index->groups);
        g_free(index->starts);
        g_free(index->rows);
        g_free(index);
    }
    g_free((void *)relation->indexes);
    tuples_finish(&relation->table);
    g_clear_pointer(&relation->answers, g_array_unref);
    arena_destroy(relation->arena);
    g_free(relation);
}

static void gather(const term_id *row, uint32_t columns, term_id *key)
{
    for (; columns; columns &= columns - 1)
        *key++ = row[bits_lowest(columns)];
}

/* Finds each row's group and returns the number of groups. */
static uint32_t assign_groups(struct relation_index *index, const struct tuples *table,
                              uint32_t columns, uint32_t *group_of)
{
    if (bits_in_word(columns) == 1)
        column_range(table, bits_lowest(columns), &index->base, &index->span);
    if (index->span > (size_t)table->count * DIRECT_ENTRIES_PER_ROW + DIRECT_ENTRIES_FREE)
        index->span = 0;
    if (!index->span)
        index->groups = tuples_start(bits_in_word(columns), columns ? table->count : 0);
    for (uint32_t row = 0; row < table->count; row++) {
        term_id key[BIAS_MAX_ARITY] = {0};
        gather(tuples_at(table, row), columns, key);
        group_of[row] = index->span ? key[0] - index->base : tuples_add(&index->groups, key);
    }
    return index->span ? index->span : index->groups.count;
}

/* A counting sort, which keeps the file's order within each group. */
static struct relation_index *build_index(const struct tuples *table, uint32_t columns)
{
    struct relation_index *index = g_new(struct relation_index, 1);
    *index = (struct relation_index){.arity = table->width, .unique = true};
    g_autofree uint32_t *group_of = g_new(uint32_t, table->count);
    uint32_t groups = assign_groups(index, table, columns, group_of);
    index->starts = g_new0(uint32_t, (size_t)groups + 1);
    for (uint32_t row = 0; row < table->count; row++)
        index->unique &= ++index->starts[group_of[row]] == 1;
    for (uint32_t group = 0; group < groups; group++)
        index->starts[group + 1] += index->starts[group];
    index->rows = g_new(term_id, (size_t)table->count * table->width + 1);
    for (uint32_t row = table->count; row-- > 0;)
        gather(tuples_at(table, row), (1u << table->width) - 1,
               index->rows + (size_t)--index->starts[group_of[row]] * table->width);
    return index;
}

const struct relation_index *relation_index(struct relation *relation, uint32_t columns)
{
    static GMutex building;
    if (!relation->indexes[columns]) {
        g_mutex_lock(&building);
        if (!relation->indexes[columns])
            relation->indexes[columns] = build_index(&relation->table, columns);
        g_mutex_unlock(&building);
    }
    return relation->indexes[columns];
}

static struct rows ask_prolog(struct relation *relation, const term_id *pattern)
{
    g_autoptr(GArray) values = g_array_new(false, false, sizeof(term_id));
    if (!relation->prolog->call(relation->name, relation->arity, pattern, values))
        return (struct rows){NULL, ROWS_UNDECIDED};
    relation->branched |= values->len > relation->arity;
    return (struct rows){arena_copy(relation->arena, values->data, values->len * sizeof(term_id)),
                         values->len / relation->arity};
}

struct rows relation_find(struct relation *relation, const term_id *pattern)
{
    if (relation->prolog) {
        uint32_t call = tuples_add(&relation->table, pattern);
        if (call == relation->answers->len) {
            struct rows answer = ask_prolog(relation, pattern);
            g_array_append_val(relation->answers, answer);
        }
        return g_array_index(relation->answers, struct rows, call);
    }
    uint32_t columns = 0;
    for (uint32_t i = 0; i < relation->arity; i++)
        columns |= (uint32_t)(pattern[i] != TERM_NONE) << i;
    term_id key[BIAS_MAX_ARITY] = {0};
    gather(pattern, columns, key);
    return relation_index_find(relation_index(relation, columns), key);
}

bool relation_recall(struct relation *relation, const term_id *pattern, struct rows *rows)
{
    if (!relation->prolog) {
        *rows = relation_find(relation, pattern);
        return true;
    }
    uint32_t call = tuples_find(&relation->table, pattern);
    if (call != TUPLES_ABSENT)
        *rows = g_array_index(relation->answers, struct rows, call);
    return call != TUPLES_ABSENT;
}
