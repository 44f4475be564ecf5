#include "workers/explain/baselines/wise.h"

#include <math.h>
#include <string.h>

#include "workers/explain/rules/rules.h"
#include "workers/explain/vector.h"

enum { MOST_DEPTH = 14, LEAST_LEAF = 3 };

struct node {
    int term;              /* or -1 in a leaf */
    struct node *sides[2]; /* for absent and present */
    float scores[];        /* the logarithms of the classes' counts */
};

struct wise {
    const struct lexicon *lexicon;
    GPtrArray *nodes; /* owns them; the root is the first */
    int depth;
    float lean;
};

struct grower {
    const struct lesson *lesson;
    const int8_t *findings;
    GPtrArray *nodes;
};

/* The cases of a side, less their Gini impurity. */
static double purity(const uint32_t *counts, const uint32_t *without, int classes)
{
    double total = 0, squares = 0;
    for (int label = 0; label < classes; label++) {
        double count = counts[label] - (without ? without[label] : 0);
        total += count;
        squares += count * count;
    }
    return total < LEAST_LEAF ? -INFINITY : squares / total;
}

static int best_split(const struct grower *grower, const uint32_t *rows, size_t count,
                      const uint32_t *totals)
{
    int classes = grower->lesson->lexicon->class_count, width = grower->lesson->lexicon->count;
    g_autofree uint32_t *counts = g_new0(uint32_t, (size_t)width * classes);
    for (size_t i = 0; i < count; i++)
        for (int term = 0; term < width; term++)
            counts[term * classes + grower->lesson->labels[rows[i]]] +=
                grower->findings[(size_t)rows[i] * width + term] == FINDING_PRESENT;
    int best = -1;
    double best_purity = purity(totals, NULL, classes) + 1e-6;
    for (int term = 0; term < width; term++) {
        const uint32_t *with = counts + (size_t)term * classes;
        double split = purity(with, NULL, classes) + purity(totals, with, classes);
        if (split > best_purity) {
            best_purity = split;
            best = term;
        }
    }
    return best;
}

static struct node *grow(const struct grower *grower, uint32_t *rows, size_t count, int depth)
{
    const struct lexicon *lexicon = grower->lesson->lexicon;
    struct node *node = g_malloc0(sizeof *node + lexicon->class_count * sizeof(float));
    g_ptr_array_add(grower->nodes, node);
    uint32_t totals[LEXICON_MAX_CLASSES] = {0};
    for (size_t i = 0; i < count; i++)
        totals[grower->lesson->labels[rows[i]]]++;
    for (int label = 0; label < lexicon->class_count; label++)
        node->scores[label] = logf((float)totals[label] + 0.5f);
    node->term = depth < MOST_DEPTH ? best_split(grower, rows, count, totals) : -1;
    if (node->term < 0)
        return node;
    size_t absent = 0;
    for (size_t i = 0; i < count; i++) {
        uint32_t row = rows[i];
        if (grower->findings[(size_t)row * lexicon->count + node->term] != FINDING_PRESENT) {
            rows[i] = rows[absent];
            rows[absent++] = row;
        }
    }
    node->sides[0] = grow(grower, rows, absent, depth + 1);
    node->sides[1] = grow(grower, rows + absent, count - absent, depth + 1);
    return node;
}

/* `path` may be NULL. */
static const struct node *descend(const struct wise *tree, int depth, const int8_t *findings,
                                  struct chain *path)
{
    const struct node *node = tree->nodes->pdata[0];
    for (; depth > 0 && node->term >= 0; depth--) {
        bool present = findings[node->term] == FINDING_PRESENT;
        if (path && findings[node->term] != FINDING_UNKNOWN)
            chain_append(path, node->term, present);
        node = node->sides[present];
    }
    return node;
}

/* Grows the whole tree anew, from the first `count` rows. */
static void plant(struct wise *tree, const struct lesson *lesson, const int8_t *findings,
                  size_t count)
{
    g_autofree uint32_t *rows = g_new(uint32_t, count);
    for (uint32_t row = 0; row < count; row++)
        rows[row] = row;
    g_ptr_array_set_size(tree->nodes, 0);
    grow(&(struct grower){lesson, findings, tree->nodes}, rows, count, 0);
}

struct wise *wise_grow(const struct lesson *lesson, const int8_t *findings)
{
    const struct lexicon *lexicon = lesson->lexicon;
    struct wise *tree = g_new(struct wise, 1);
    *tree = (struct wise){lexicon, g_ptr_array_new_with_free_func(g_free), 0, 0};
    plant(tree, lesson, findings, lesson->train);

    size_t classes = (size_t)lexicon->class_count;
    g_autofree float *scores = vector_create(lesson->count, classes);
    struct merit best = {-1, 0};
    for (int depth = 1; depth <= MOST_DEPTH; depth++) {
        for (size_t row = 0; row < lesson->count; row++)
            memcpy(scores + row * classes,
                   descend(tree, depth, findings + row * lexicon->count, NULL)->scores,
                   classes * sizeof *scores);
        struct merit merit = lesson_merit(lesson, scores, lesson->train);
        if (merit_exceeds(merit, best)) {
            best = merit;
            tree->depth = depth;
            tree->lean = lesson_lean(lesson, scores, 0);
        }
    }
    if (lesson->refit)
        plant(tree, lesson, findings, lesson->count);
    return tree;
}

void wise_destroy(struct wise *tree)
{
    if (tree)
        g_ptr_array_unref(tree->nodes);
    g_free(tree);
}

struct chain wise_chain(const struct wise *tree, const int8_t *findings)
{
    struct chain chain = {0};
    const struct node *leaf = descend(tree, tree->depth, findings, &chain);
    chain.diagnosis = rules_choose(tree->lexicon, leaf->scores, tree->lean);
    return chain;
}
