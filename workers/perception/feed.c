#include "workers/perception/feed.h"

#include <string.h>

#include "workers/perception/augment.h"
#include "workers/perception/concepts.h"
#include "workers/perception/schedule.h"

enum { EXAM_STEPS = 100 }; /* between examinations of a teacher that is not ready */

struct feed *feed_create(const struct model *model, const struct facts *labels,
                         const bool *has_objects, size_t pool, uint64_t seed,
                         const struct group *group, GError **error)
{
    const struct nn_graph *graph = &model->network.graph;
    int batch = model->recipe.batch, grains = (batch + NN_GRAIN - 1) / NN_GRAIN;
    int rank = group ? group->rank : 0, ranks = group ? group->size : 1;
    if (ranks > grains) {
        error_input(error, "a batch of %d is too small for %d ranks: each needs %d images", batch,
                    ranks, NN_GRAIN);
        return NULL;
    }
    struct feed *feed = g_new(struct feed, 1);
    *feed = (struct feed){
        .model = model,
        .labels = labels,
        .has_objects = has_objects,
        .teacher = {model,
                    group,
                    {[CONCEPT_OF_OBJECT] = concepts_count(labels, CONCEPT_OF_OBJECT),
                     [CONCEPT_OF_IMAGE] = concepts_count(labels, CONCEPT_OF_IMAGE)}},
        .seed = seed,
        .unlabelled = (uint32_t)(pool - labels->scene_count),
        .first = grains * rank / ranks * NN_GRAIN,
        .lesson_number = -1,
        .lesson_size = FEED_LESSON * teacher_label_size(model),
        .labelled_deck = {seed, 0},
        .pool_deck = {seed, 1},
        .lesson_deck = {seed, 2},
    };
    feed->weights = concepts_weigh(model->schema, feed->teacher.counts[CONCEPT_OF_IMAGE],
                                   model->recipe.balance);
    feed->count = MIN(grains * (rank + 1) / ranks * NN_GRAIN, batch) - feed->first;
    feed->lesson = g_new0(float, feed->lesson_size);
    feed->samples = g_new0(struct nn_sample, feed->count);
    feed->targets =
        g_new0(float, (size_t)feed->count * graph->max_targets * nn_target_width(&graph->heads));
    return feed;
}

void feed_destroy(struct feed *feed)
{
    if (!feed)
        return;
    deck_clear(&feed->labelled_deck);
    deck_clear(&feed->pool_deck);
    deck_clear(&feed->lesson_deck);
    g_free(feed->teacher.counts[CONCEPT_OF_OBJECT]);
    g_free(feed->teacher.counts[CONCEPT_OF_IMAGE]);
    g_free(feed->weights);
    g_free(feed->lesson);
    g_free(feed->samples);
    g_free(feed->targets);
    g_free(feed);
}

/* The share of the batch that is unlabelled at this point of the run. */
static double unlabelled_share(const struct feed *feed)
{
    const struct recipe *recipe = &feed->model->recipe;
    if (recipe->unlabelled == UNLABELLED_IGNORE ||
        (recipe->unlabelled == UNLABELLED_TEACH && feed->lesson_number < 0))
        return 0;
    return MIN(recipe->unlabelled_share,
               feed->unlabelled / (double)(feed->unlabelled + feed->labels->scene_count));
}

static uint32_t unlabelled_image(struct feed *feed, int64_t n)
{
    return (uint32_t)feed->labels->scene_count + deck_card(&feed->pool_deck, feed->unlabelled, n);
}

/* Makes `number` the current lesson. */
static bool open_lesson(struct feed *feed, struct nn_engine *engine, int64_t number, double share,
                        GError **error)
{
    uint32_t size = MIN(FEED_LESSON, feed->unlabelled);
    bool due = number != feed->lesson_number;
    if (due || !feed->lesson_deck.order) /* the second: just resumed */
        for (uint32_t i = 0; i < size; i++)
            feed->lesson_images[i] = unlabelled_image(feed, number * size + i);
    feed->lesson_number = number;
    return !due || teacher_label(&feed->teacher, engine, feed->lesson_images, size, share,
                                 feed->lesson, error);
}

/* Opens the first lesson, if it is time and the teacher is good enough. */
static bool consider_teaching(struct feed *feed, struct nn_engine *engine, int64_t step,
                              double share, GError **error)
{
    const struct recipe *recipe = &feed->model->recipe;
    if (recipe->unlabelled != UNLABELLED_TEACH || feed->unlabelled == 0 ||
        feed->lesson_number >= 0 || share < recipe->teach_from)
        return true;
    bool ready = recipe->teach_accuracy == 0 || feed->labels->object_count == 0;
    if (!ready && step % EXAM_STEPS == 0 &&
        !teacher_examine(&feed->teacher, engine, feed->labels, &ready, error))
        return false;
    return !ready || open_lesson(feed, engine, 0, share, error);
}

struct draw {
    uint32_t image;
    bool has_objects;
    struct object_list objects;
    const float *whole; /* the image's own row, or NULL */
};

static bool draw_taught(struct feed *feed, struct nn_engine *engine, double share,
                        struct draw *draw, GError **error)
{
    const struct model *model = feed->model;
    uint32_t size = MIN(FEED_LESSON, feed->unlabelled);
    int64_t n = feed->unlabelled_drawn++;
    if (!open_lesson(feed, engine, n / ((int64_t)size * model->recipe.reuse), share, error))
        return false;
    uint32_t card = deck_card(&feed->lesson_deck, size, n);
    const float *rows = feed->lesson + card * teacher_label_size(model);
    *draw = (struct draw){feed->lesson_images[card],
                          true,
                          {rows, model->network.slots},
                          rows + model->network.slots * model->schema->object_width};
    return true;
}

static void build_sample(struct feed *feed, int index, struct draw draw, struct rng rng,
                         double share)
{
    const struct recipe *recipe = &feed->model->recipe;
    const struct nn_graph *graph = &feed->model->network.graph;
    struct nn_sample *sample = &feed->samples[index];
    *sample = augment_draw(feed->model, draw.image, draw.objects, &rng);
    sample->weight = 1 / (float)recipe->batch;
    sample->label_weight = draw.has_objects;
    sample->kl_weight = schedule_kl_weight(recipe, share);
    float *targets =
        feed->targets + (size_t)index * graph->max_targets * nn_target_width(&graph->heads);
    const struct network *network = &feed->model->network;
    if (network->predictions != NN_NONE)
        augment_targets(feed->model, draw.objects, sample, targets);
    targets += network->whole_target;
    memset(targets, 0, sizeof *targets * nn_target_width(&network->whole_heads));
    if (draw.whole)
        concepts_to_target(feed->model, CONCEPT_OF_IMAGE, draw.whole, feed->weights, targets);
}

bool feed_next(struct feed *feed, struct nn_engine *engine, int64_t step, double share,
               size_t withheld, GError **error)
{
    const struct recipe *recipe = &feed->model->recipe;
    if (!consider_teaching(feed, engine, step, share, error))
        return false;
    double rate = unlabelled_share(feed);
    for (int i = 0; i < recipe->batch; i++) {
        double n = (double)(step * recipe->batch + i);
        struct draw draw = {0};
        if (floor((n + 1) * rate) == floor(n * rate)) {
            uint32_t usable = (uint32_t)(feed->labels->scene_count - withheld);
            draw.image = deck_card(&feed->labelled_deck, usable, feed->labelled_drawn++);
            draw.has_objects = feed->has_objects[draw.image];
            draw.whole = facts_image(feed->labels, draw.image);
            draw.objects = objects_of(feed->labels, draw.image);
        } else if (recipe->unlabelled == UNLABELLED_RECONSTRUCT) {
            draw.image = unlabelled_image(feed, feed->unlabelled_drawn++);
        } else if (!draw_taught(feed, engine, share, &draw, error)) {
            return false;
        }
        if (i >= feed->first && i < feed->first + feed->count)
            build_sample(feed, i - feed->first, draw, rng_keyed(feed->seed, step, i), share);
    }
    return true;
}
