/* A study: which images one job uses for what (docs/data.md).
 *
 * Images have three roles: perception's pool, the reasoners' training images, and test images, on
 * which both are scored. Only the first two can overlap, and only if asked to. Every answer is a
 * pure function of the settings, the data and the arguments, so processes agree without talking and
 * nothing changes when a grid gains a rule, seed, level or size. Nothing here draws or decodes a
 * pixel. A study is for one thread at a time.
 */
#ifndef WORKERS_DATA_SPLITS_STUDY_H
#define WORKERS_DATA_SPLITS_STUDY_H

#include "base/settings.h"
#include "logic/rule.h"
#include "workers/data/dataset.h"
#include "workers/data/splits/split.h"

/* A count of 0 leaves the choice to the study; the table's help says what it chooses. */
struct study_options {
    const char *data; /* a path, or "rendered" or the name of another style */
    int data_seed;
    int pool, held_out, train_size, test_size;
    int folds;
    double reasoner_share;
    bool overlap;
    int min_positives, negatives;
    const char *target, *concepts; /* names with commas between them */
    enum { STUDY_BY_GROUP, STUDY_BY_IMAGE } split_by;
    enum { STUDY_OF_POOL, STUDY_OF_TRAINING } level_of;
};

extern const struct setting study_settings[];

struct study;

/* `given` is a flat object of study_settings, or NULL. Data on disk is read and checked here. */
struct study *study_open(const json_t *given, GError **error);
void study_destroy(struct study *study); /* accepts NULL */

typedef struct study Study;
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Study, study_destroy)

const struct study_options *study_options(const struct study *study);

/* The data set that pools get, in which a key is an image's number; NULL if scenes are rendered. */
const struct dataset *study_base(const struct study *study);

/* For people: "HAM10000", say, or a name that marks rendered images as such. */
const char *study_layout(const struct study *study);

/* The concepts that perception and the reasoners see. */
const struct schema *study_schema(const struct study *study);

/* All the data's concepts, the target included: what the rules that label images may mention. */
const struct schema *study_label_schema(const struct study *study);

/* False for annotations without images, which allow reasoning on true facts only. */
bool study_has_images(const struct study *study);

/* 1, or the number of cross-validation folds, each of which needs its own models. */
int study_folds(const struct study *study);

/* Images named by keys. A key is below 2^53 and means the same image throughout a study, so the
 * sets of different rules and sizes can be merged and perceived once. */
struct image_set {
    uint64_t *keys;
    bool *labels; /* whether the rule holds; NULL unless these are a rule's examples */
    size_t count;
    struct hash hash; /* of the images' contents, order and labels: for task ids */
};

void image_set_destroy(struct image_set *set); /* accepts NULL */

typedef struct image_set ImageSet;
G_DEFINE_AUTOPTR_CLEANUP_FUNC(ImageSet, image_set_destroy)

/* Perception's training images, ready for a train_request. `level` is as for split_labelled; on
 * rendered data a share is of 70,000, and the pool grows if the labelled images outnumber it. */
struct pool {
    struct dataset *dataset;
    uint32_t *images; /* the labelled ones first; a higher level's begin with a lower level's */
    size_t count, labelled;
    struct hash hash; /* of all the above: for task ids */
};

struct pool *study_pool(const struct study *study, uint64_t seed, int fold, const char *level,
                        GError **error);
void pool_destroy(struct pool *pool); /* accepts NULL */

typedef struct pool Pool;
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Pool, pool_destroy)

/* The test images on which perception is scored, the same for every seed. */
struct image_set *study_held_out(const struct study *study, int fold);

/* As many of the reasoners' images, for choosing among models without looking at the test.
 * Having none is bad input. */
struct image_set *study_validation(const struct study *study, int fold, GError **error);

/* A rule's examples, `negatives` to one positive, shuffled. Too few of either is bad input,
 * which the caller prefixes with the rule's name; a fold's test examples are pooled with the
 * others' and need no minimum. A larger `size` contains a smaller; 0 means the setting train_size.
 * The test examples are the same for every seed. */
struct image_set *study_train_examples(const struct study *study, const struct rule *rule,
                                       uint64_t seed, int fold, int size, GError **error);
struct image_set *study_test_examples(const struct study *study, const struct rule *rule, int fold,
                                      GError **error);

/* Whether an image has true facts to reason from, as one with only an outcome has not (scarce.h).
 */
bool study_is_described(const struct study *study, uint64_t key);

/* Those of a rule's examples that are described. For `training`, too few positives or negatives
 * among them are bad input. */
struct image_set *study_described(const struct study *study, const struct image_set *examples,
                                  bool training, GError **error);

/* The images of all the sets, once each, by ascending key. */
struct image_set *study_union(const struct study *study, const struct image_set *const *sets,
                              size_t count);

/* A new data set whose image i is keys[i]: dataset_truth gives their true facts and dataset_read
 * their pixels. A key that is not this study's is bad input. */
struct dataset *study_dataset(const struct study *study, const uint64_t *keys, size_t count,
                              GError **error);

#endif
