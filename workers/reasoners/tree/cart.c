#include "workers/reasoners/tree/cart.h"

#include "logic/proviso.h"
#include "workers/reasoners/validation.h"

/* The prices of a leaf that are tried, in training errors: half of one, and rising by half. */
enum { PRICES = 20 };
static const double LOWEST_PRICE = 0.5;

/* The rise of the threshold that is not worth another round. */
static const double SETTLED = 0.005;

/* The F1 below which facts are so weak that cuts at one half are not tried. */
static const double STRONG_FACTS = 0.8;

/* Those that a path with cuts at one half may have beyond all the questions of the free tree. */
enum { EXTRA_QUESTIONS = 3 };

struct pruning {
    double price;     /* of a leaf */
    double threshold; /* the rate of positives above which a leaf says yes */
};

/* The questions on each path that the final tree gets even if it has to stop. */
enum { LEAST_DEPTH = 3 };

struct grower {
    const struct reasoner_options *options;
    int least_depth;
    const struct features *features;
    GArray *nodes;
    struct tally tallies[LEVELS]; /* zero between uses */
};

static struct cart_node *node_at(const GArray *nodes, int index)
{
    return &g_array_index(nodes, struct cart_node, index);
}

static double gini(struct tally tally)
{
    return (double)(tally.positive * (tally.total - tally.positive)) / (double)tally.total;
}

/* `scenes` has the positive ones first. */
static struct cut best_cut(struct grower *grower, const uint8_t *column, const uint32_t *scenes,
                           struct tally all)
{
    struct tally *tallies = grower->tallies;
    int high = 0;
    for (int64_t i = 0; i < all.total; i++) {
        int level = column[scenes[i]];
        tallies[level] = tally_plus(tallies[level], (struct tally){1, i < all.positive});
        high = MAX(high, level);
    }
    struct cut cut = feature_best_cut(tallies, 0, high, all, gini);
    for (int level = 0; level <= high; level++)
        tallies[level] = (struct tally){0};
    return cut;
}

/* Moves the scenes below the cut to the front, keeping each side in order, and tallies them. */
static struct tally divide(const struct features *features, const struct cart_node *node,
                           uint32_t *scenes)
{
    const uint8_t *column = features_column(features, node->feature);
    g_autofree uint32_t *old = g_memdup2(scenes, node->tally.total * sizeof *scenes);
    struct tally below = {0};
    for (int64_t i = 0; i < node->tally.total; i++) {
        if (column[old[i]] < node->level) {
            below.positive += i < node->tally.positive;
            scenes[below.total++] = old[i];
        }
    }
    for (int64_t i = 0, at = below.total; i < node->tally.total; i++)
        if (column[old[i]] >= node->level)
            scenes[at++] = old[i];
    return below;
}

static void grow(struct grower *grower, uint32_t *scenes, struct tally tally, int depth)
{
    struct cart_node node = {-1, 0, 0, tally, false};
    double gain = 1e-9;
    bool mixed = tally.positive > 0 && tally.positive < tally.total;
    bool may_ask = mixed && depth < grower->options->max_depth &&
                   (depth < grower->least_depth || !reasoner_must_stop(grower->options));
    for (int i = 0; may_ask && i < grower->features->count; i++) {
        struct cut cut = best_cut(grower, features_column(grower->features, i), scenes, tally);
        if (cut.gain > gain) {
            node = (struct cart_node){i, cut.level, 0, tally, false};
            gain = cut.gain + 1e-9; /* of equals the first wins, which is the shorter */
        }
    }
    int index = (int)grower->nodes->len;
    g_array_append_val(grower->nodes, node);
    if (node.feature < 0)
        return;
    struct tally below = divide(grower->features, &node, scenes);
    grow(grower, scenes, below, depth + 1);
    node_at(grower->nodes, index)->yes = (int)grower->nodes->len;
    grow(grower, scenes + below.total, tally_minus(tally, below), depth + 1);
}

/* Grows a full tree on the scenes outside a fold, or on all of them if that is -1. */
static GArray *grow_without(const struct features *features, const uint8_t *folds, int fold,
                            const struct reasoner_options *options)
{
    g_autofree uint32_t *scenes = g_new(uint32_t, features->scenes);
    struct tally tally = {0};
    for (int label = 1; label >= 0; label--) {
        tally.positive = tally.total;
        for (size_t scene = 0; scene < features->scenes; scene++)
            if (features->labels[scene] == label && folds[scene] != fold)
                scenes[tally.total++] = (uint32_t)scene;
    }
    struct grower grower = {options,
                            fold < 0 ? LEAST_DEPTH : 0,
                            features,
                            g_array_new(false, false, sizeof(struct cart_node)),
                            {{0}}};
    grow(&grower, scenes, tally, 0);
    return grower.nodes;
}

/* Appends the subtree of least weighed errors plus price for each leaf, and returns that sum. */
static double prune_into(GArray *pruned, const GArray *nodes, int index, struct pruning pruning)
{
    struct cart_node node = *node_at(nodes, index);
    double if_no = 2 * (1 - pruning.threshold) * (double)node.tally.positive;
    double if_yes = 2 * pruning.threshold * (double)(node.tally.total - node.tally.positive);
    double as_leaf = pruning.price + MIN(if_no, if_yes);
    node.verdict = if_yes < if_no;
    int at = (int)pruned->len;
    g_array_append_val(pruned, node);
    if (node.feature < 0)
        return as_leaf;
    double as_question = prune_into(pruned, nodes, index + 1, pruning);
    node_at(pruned, at)->yes = (int)pruned->len;
    as_question += prune_into(pruned, nodes, node.yes, pruning);
    if (as_question < as_leaf)
        return as_question;
    g_array_set_size(pruned, at + 1);
    *node_at(pruned, at) = (struct cart_node){-1, 0, 0, node.tally, node.verdict};
    return as_leaf;
}

static GArray *prune(const GArray *nodes, struct pruning pruning)
{
    GArray *pruned = g_array_new(false, false, sizeof(struct cart_node));
    prune_into(pruned, nodes, 0, pruning);
    return pruned;
}

bool cart_predict(const GArray *nodes, const struct features *features, size_t scene)
{
    const struct cart_node *node = node_at(nodes, 0);
    while (node->feature >= 0)
        node = features_column(features, node->feature)[scene] >= node->level
                   ? node_at(nodes, node->yes)
                   : node + 1;
    return node->verdict;
}

/* Full trees, each grown without one fold. */
struct trial {
    const struct features *features;
    const uint8_t *folds;
    int fold_count;
    GArray **trees;
};

static struct confusion cross_validate(const struct trial *trial, struct pruning pruning)
{
    const struct features *features = trial->features;
    struct confusion tally = {0};
    for (int fold = 0; fold < trial->fold_count; fold++) {
        g_autoptr(GArray) pruned = prune(trial->trees[fold], pruning);
        for (size_t scene = 0; scene < features->scenes; scene++)
            if (trial->folds[scene] == fold)
                confusion_add(&tally, &features->labels[scene],
                              &(bool){cart_predict(pruned, features, scene)}, 1);
    }
    return tally;
}

/* Sets the highest price whose F1 is within a standard error of the best, and returns the best. */
static struct confusion choose_price(const struct trial *trial, struct pruning *pruning)
{
    struct confusion best = {0};
    double enough = 0;
    struct pruning tried = {LOWEST_PRICE, pruning->threshold};
    for (int step = 0; step < PRICES; step++, tried.price *= 1.5) {
        struct confusion tally = cross_validate(trial, tried);
        double f1 = confusion_f1(tally);
        if (f1 > confusion_f1(best)) {
            best = tally;
            enough = f1 - (1 - f1) / sqrt((double)(tally.fn + tally.fp + 1));
        }
        if (f1 >= enough)
            pruning->price = tried.price;
    }
    return best;
}

/* Starts from the F1 of always answering yes, and raises the threshold with each F1 reached. */
static struct pruning choose_pruning(const struct trial *trial, struct tally all,
                                     struct confusion *reached)
{
    struct pruning pruning = {0, (double)all.positive / (double)(all.total + all.positive)};
    for (;;) {
        *reached = choose_price(trial, &pruning);
        double threshold = confusion_f1(*reached) / 2;
        if (threshold < pruning.threshold + SETTLED)
            return pruning;
        pruning.threshold = threshold;
    }
}

/* Stores the cross-validated result in `reached`, unless it has to stop. */
static GArray *fit(const struct features *features, const struct reasoner_options *options,
                   struct confusion *reached)
{
    g_autofree uint8_t *folds = validation_folds(features->labels, features->scenes, options);
    g_autofree GArray **trees = g_new(GArray *, options->folds + 1);
#pragma omp parallel for schedule(dynamic) num_threads(options->threads)
    for (int fold = -1; fold < options->folds; fold++)
        trees[fold + 1] = grow_without(features, folds, fold, options);
    struct trial trial = {features, folds, options->folds, trees + 1};
    struct pruning untried = {log((double)features->scenes) / 2, 0.5};
    GArray *pruned =
        prune(trees[0], reasoner_must_stop(options)
                            ? untried
                            : choose_pruning(&trial, node_at(trees[0], 0)->tally, reached));
    for (int fold = 0; fold <= options->folds; fold++)
        g_array_unref(trees[fold]);
    return pruned;
}

/* For features that are whole numbers, where every cut can lie at a half. */
static GArray *fit_plainly(const struct features *features, const struct reasoner_options *options,
                           struct confusion *reached)
{
    GArray *nodes = fit(features, options, reached);
    for (int i = 0; i < (int)nodes->len; i++) {
        struct cart_node *node = node_at(nodes, i);
        if (node->feature >= 0)
            node->level = feature_plain_level(features->rules->pdata[node->feature], node->level);
    }
    return nodes;
}

static bool reads_truly(const GArray *nodes, const struct features *features)
{
    for (int i = 0; i < (int)nodes->len; i++) {
        const struct cart_node *node = node_at(nodes, i);
        if (node->feature >= 0 &&
            proviso_is_due(feature_cut(features->rules->pdata[node->feature], node->level)))
            return false;
    }
    return true;
}

static double training_f1(const GArray *nodes, const struct features *features)
{
    struct confusion tally = {0};
    for (size_t scene = 0; scene < features->scenes; scene++)
        confusion_add(&tally, &features->labels[scene],
                      &(bool){cart_predict(nodes, features, scene)}, 1);
    return confusion_f1(tally);
}

GArray *cart_fit(const struct features *features, const struct reasoner_options *options)
{
    struct confusion freely = {0}, plainly = {0};
    if (features->certain)
        return fit_plainly(features, options, &plainly);
    g_autoptr(GArray) tree = fit(features, options, &freely);
    if (confusion_f1(freely) < STRONG_FACTS || reads_truly(tree, features))
        return g_steal_pointer(&tree);
    g_autofree uint8_t *levels = features_round(features);
    struct features rounded = *features;
    rounded.levels = levels;
    struct reasoner_options shallow = *options; /* a far deeper tree would be no easier to read */
    shallow.max_depth = MIN(options->max_depth, (int)tree->len / 2 + EXTRA_QUESTIONS);
    g_autoptr(GArray) plain = fit_plainly(&rounded, &shallow, &plainly);
    if (training_f1(plain, &rounded) > training_f1(tree, &rounded)) {
        freely.tp--; /* a truer reading is worth one missed positive */
        freely.fn++;
    }
    bool as_good = !reasoner_must_stop(options) && confusion_f1(plainly) >= confusion_f1(freely);
    return as_good ? g_steal_pointer(&plain) : g_steal_pointer(&tree);
}
