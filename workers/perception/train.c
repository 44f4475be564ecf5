#include "workers/perception/train.h"

#include "workers/perception/calibrate.h"
#include "workers/perception/concepts.h"
#include "workers/perception/linear_fit.h"
#include "workers/perception/loss_curve.h"
#include "workers/perception/observe.h"
#include "workers/perception/schedule.h"
#include "workers/perception/trainer.h"
#include "workers/perception/world.h"

enum {
    REPORT_STEPS = 20, /* between looks at the loss, the clock and the wish to stop */
    CHECKPOINT_SECONDS = 30,
    MIN_WITHHELD = 16, /* fewer would say nothing about calibration */
    MAX_WITHHELD = 300,
    MAX_WORLD_IMAGES = 400,
};

/* The withheld labels calibrate the model at this share of the run, then join the training. */
#define CALIBRATE_AT 0.75

static double now(void)
{
    return (double)g_get_monotonic_time() / G_USEC_PER_SEC;
}

static bool leads(const struct train_request *request)
{
    return !request->group || request->group->rank == 0;
}

static bool diverged(const struct trainer *trainer, const char *what, GError **error)
{
    const char *checkpoint = trainer->request->checkpoint;
    bool kept = checkpoint && g_file_test(checkpoint, G_FILE_TEST_EXISTS);
    return error_failed(error,
                        "training diverged: the %s became NaN or infinite by step %" G_GINT64_FORMAT
                        "; lower rate and muon_rate%s%s",
                        what, trainer->step, kept ? ". The last good checkpoint is " : "",
                        kept ? checkpoint : "");
}

bool trainer_read(const struct trainer *trainer, enum nn_block block, float *values, GError **error)
{
    if (!nn_read(trainer->engine, block, values, error))
        return false;
    for (size_t i = 0; i < trainer->model->network.graph.parameter_count; i++)
        if (!isfinite(values[i]))
            return diverged(trainer, "weights", error);
    return true;
}

static bool identify(struct trainer *trainer, GError **error)
{
    const struct train_request *request = trainer->request;
    struct hash from = {""}, data = dataset_hash(request->dataset);
    struct hash pool = hash_bytes(request->images, request->image_count * sizeof *request->images);
    if (request->from && !hash_file(request->from, &from, error))
        return false;
    g_autoptr(json_t) inputs = json_pack("[i o s s I I f s]", PERCEPTION_VERSION,
                                         settings_dump(recipe_settings, request->recipe), data.text,
                                         pool.text, (json_int_t)request->labelled,
                                         (json_int_t)request->seed, request->minutes, from.text);
    trainer->identity = hash_json(inputs);
    return true;
}

static bool make_model(struct trainer *trainer, GError **error)
{
    const struct train_request *request = trainer->request;
    int most_objects = 0;
    for (size_t scene = 0; scene < request->labelled; scene++)
        most_objects = MAX(most_objects, facts_objects_in(trainer->labels, scene));
    trainer->model =
        model_create(request->recipe, trainer->labels->schema, most_objects, request->seed, error);
    if (!trainer->model)
        return false;
    concepts_standardise(trainer->model, trainer->labels);
    network_weigh_heat(&trainer->model->network, trainer->labels);
    if (!request->from)
        return true;
    g_autoptr(Model) source = model_load(request->from, error);
    if (!source)
        return false;
    if (model_adopt(trainer->model, source, error))
        return true;
    g_prefix_error(error, "%s: ", request->from);
    return false;
}

static bool show_images(struct trainer *trainer, GError **error)
{
    const struct train_request *request = trainer->request;
    const struct recipe *recipe = request->recipe;
    size_t used =
        recipe->unlabelled == UNLABELLED_IGNORE ? request->labelled : request->image_count;
    if (trainer->model->backbone)
        trainer->features =
            features_open(trainer->model->backbone, request->dataset, request->images, used,
                          request->cache, request->device, request->threads, error);
    else
        trainer->pixels =
            pixels_open(request->dataset, (struct image_size){recipe->width, recipe->height},
                        request->images, used, request->cache, request->threads, error);
    if (!trainer->pixels && !trainer->features)
        return false;
    const uint8_t *stored =
        trainer->pixels ? trainer->pixels->rgb : (const uint8_t *)trainer->features->values;
    return nn_set_images(trainer->engine, stored, request->images, used, error);
}

static bool start_engine(struct trainer *trainer, GError **error)
{
    const struct train_request *request = trainer->request;
    const struct group *group = request->group;
    struct nn_options options = {
        .device = request->device,
        .threads = request->threads,
        .gpu = group ? group->local_rank : 0,
        .batch = trainer->feed->count,
        .reducer = group && group->size > 1 ? &group->reducer : NULL,
    };
    return (trainer->engine = nn_engine_create(&trainer->model->network.graph, options, error)) &&
           nn_write(trainer->engine, NN_WEIGHTS, trainer->model->weights, error) &&
           nn_write(trainer->engine, NN_AVERAGE, trainer->model->weights, error) &&
           show_images(trainer, error);
}

static bool set_up(struct trainer *trainer, GError **error)
{
    const struct train_request *request = trainer->request;
    if (request->labelled == 0) {
        error_input(error, "training needs at least one labelled image");
        return false;
    }
    trainer->labels =
        facts_select(dataset_truth(request->dataset), request->images, request->labelled);
    trainer->has_objects = g_new(bool, request->labelled);
    for (size_t i = 0; i < request->labelled; i++)
        trainer->has_objects[i] = dataset_has_objects(request->dataset, request->images[i]);
    trainer->withheld =
        MIN((size_t)(request->recipe->calibration_share * (double)request->labelled), MAX_WITHHELD);
    if (trainer->withheld < MIN_WITHHELD)
        trainer->withheld = 0;
    if (!identify(trainer, error) || !make_model(trainer, error) ||
        !(trainer->feed =
              feed_create(trainer->model, trainer->labels, trainer->has_objects,
                          request->image_count, request->seed, request->group, error)) ||
        !start_engine(trainer, error))
        return false;
    /* A checkpoint appears only after a report, which no rank passes before all have been here. */
    return !request->checkpoint || !g_file_test(request->checkpoint, G_FILE_TEST_EXISTS) ||
           checkpoint_load(trainer, error);
}

/* Perceives the last `count` labelled images, and hands them with their labels to `fit`. */
static bool fit_on_labels(struct trainer *trainer, size_t count,
                          void (*fit)(struct model *, const struct facts *, const struct facts *),
                          GError **error)
{
    g_autofree uint32_t *images = g_new(uint32_t, count);
    for (size_t i = 0; i < count; i++)
        images[i] = (uint32_t)(trainer->labels->scene_count - count + i);
    g_autoptr(Facts) truth = facts_select(trainer->labels, images, count);
    g_autoptr(Facts) predicted = facts_create(truth->schema);
    if (!observe(trainer->engine, trainer->model, images, count, predicted, error))
        return false;
    fit(trainer->model, truth, predicted);
    return true;
}

static void fit_world(struct model *model, const struct facts *truth, const struct facts *predicted)
{
    world_fit(truth, predicted, model->world);
}

static bool take_step(struct trainer *trainer, GError **error)
{
    const struct train_request *request = trainer->request;
    struct feed *feed = trainer->feed;
    if (trainer->withheld > 0 && trainer->share >= CALIBRATE_AT) {
        if (!fit_on_labels(trainer, trainer->withheld, calibrate, error))
            return false;
        trainer->withheld = 0;
    }
    struct nn_update update =
        schedule_update(request->recipe, trainer->step, trainer->share, request->from != NULL);
    return feed_next(feed, trainer->engine, trainer->step, trainer->share, trainer->withheld,
                     error) &&
           nn_train(trainer->engine, feed->samples, feed->targets, &update, error);
}

/* What the ranks agree on at a report. Times are rank 0's. */
struct report {
    double loss, time;
    bool stop;
};

/* Passes on the progress, and returns whether any rank wishes to stop. */
static bool asked_to_stop(const struct trainer *trainer, double loss)
{
    const struct train_request *request = trainer->request;
    double stops = request->on_progress &&
                   !request->on_progress(request->context, MIN(trainer->share, 1), loss);
    group_sum(request->group, &stops, 1);
    return stops > 0;
}

static bool stopped(const struct trainer *trainer, GError **error)
{
    return error_failed(error, "training was stopped at step %" G_GINT64_FORMAT, trainer->step);
}

static bool make_report(struct trainer *trainer, int steps, struct report *report, GError **error)
{
    const struct train_request *request = trainer->request;
    double sums[NN_LOSS_COUNT + 1]; /* the losses, then the time */
    if (!nn_take_losses(trainer->engine, sums, error))
        return false;
    sums[NN_LOSS_COUNT] = leads(request) ? now() : 0;
    group_sum(request->group, sums, G_N_ELEMENTS(sums));
    double loss = sums[NN_LOSS_TOTAL] / steps;
    if (!isfinite(loss))
        return diverged(trainer, "loss", error);
    loss_curve_add(trainer->losses, trainer->step, steps, sums);
    *report = (struct report){loss, sums[NN_LOSS_COUNT], asked_to_stop(trainer, loss)};
    return true;
}

/* Rank 0 writes; the others wait, since a launcher ends the job when its first rank exits. */
static bool save_together(struct trainer *trainer, GError **error)
{
    double failures = leads(trainer->request) && !checkpoint_save(trainer, error);
    group_sum(trainer->request->group, &failures, 1);
    return failures == 0 ||
           (leads(trainer->request) ? false : error_failed(error, "rank 0 could not checkpoint"));
}

/* With a time limit, the share advances at the pace that would end the run on time, which is
 * worked out afresh at each report. `deadline` is on rank 0's clock. */
static bool run_steps(struct trainer *trainer, double deadline, GError **error)
{
    const struct train_request *request = trainer->request;
    int64_t total = recipe_steps(request->recipe, request->image_count), first = trainer->step;
    double clock[] = {leads(request) ? now() : 0, leads(request) ? deadline : 0}, pace = 0;
    group_sum(request->group, clock, G_N_ELEMENTS(clock));
    double started = clock[0], saved = started;
    for (int steps = 1; trainer->share < 1; steps++) {
        if (!take_step(trainer, error))
            return false;
        trainer->step++;
        trainer->share =
            request->minutes > 0 ? trainer->share + pace : (double)trainer->step / (double)total;
        bool unpaced = request->minutes > 0 && pace == 0;
        if (trainer->step % REPORT_STEPS != 0 && trainer->share < 1 && !unpaced)
            continue;
        struct report report = {0};
        if (!make_report(trainer, steps, &report, error))
            return false;
        steps = 0;
        double step_time = (report.time - started) / (double)(trainer->step - first);
        pace = (1 - trainer->share) * step_time / MAX(clock[1] - report.time, step_time);
        if (request->checkpoint && (report.stop || report.time - saved > CHECKPOINT_SECONDS)) {
            if (!save_together(trainer, error))
                return false;
            saved = report.time;
        }
        if (report.stop && trainer->share < 1)
            return stopped(trainer, error);
    }
    return true;
}

/* The convex fit takes seconds, so it has no checkpoint, and each rank does all of it. */
static bool run_linear_fit(struct trainer *trainer, GError **error)
{
    const struct train_request *request = trainer->request;
    g_autoptr(LinearFit) fit = linear_fit_create(trainer->model, trainer->features, request->images,
                                                 trainer->labels, trainer->feed->weights);
    int64_t most = recipe_steps(request->recipe, request->image_count);
    while (trainer->share < 1) {
        double loss, improving = linear_fit_step(fit, &loss);
        group_sum(request->group, &improving, 1); /* unlike processors may round differently */
        trainer->step++;
        trainer->share = improving > 0 ? (double)trainer->step / (double)most : 1;
        loss_curve_add(trainer->losses, trainer->step, 1,
                       (double[NN_LOSS_COUNT]){[NN_LOSS_TOTAL] = loss});
        if (asked_to_stop(trainer, loss) && trainer->share < 1)
            return stopped(trainer, error);
    }
    linear_fit_finish(fit);
    return nn_write(trainer->engine, NN_AVERAGE, trainer->model->weights, error);
}

static bool finish(struct trainer *trainer, GError **error)
{
    struct model *model = trainer->model;
    return trainer_read(trainer, NN_AVERAGE, model->weights, error) &&
           fit_on_labels(trainer, MIN(trainer->labels->scene_count, MAX_WORLD_IMAGES), fit_world,
                         error) &&
           model_save(model, trainer->request->out, error) &&
           (!trainer->request->losses ||
            loss_curve_save(trainer->losses, trainer->request->losses, error));
}

bool train_model(const struct train_request *request, GError **error)
{
    g_autoptr(json_t) losses = json_array();
    struct trainer trainer = {.request = request, .losses = losses};
    double started = now();
    bool done = set_up(&trainer, error);
    if (done) {
        /* Decoding the images counts towards a time limit, but gets at most half of it. */
        double allowed = 60 * request->minutes * (1 - trainer.share);
        done = (request->recipe->architecture == ARCHITECTURE_DINOV2_CENTRE
                    ? run_linear_fit(&trainer, error)
                    : run_steps(&trainer, MAX(started + allowed, now() + allowed / 2), error)) &&
               (!leads(request) || finish(&trainer, error));
    }
    nn_engine_destroy(trainer.engine);
    feed_destroy(trainer.feed);
    model_destroy(trainer.model);
    pixels_close(trainer.pixels);
    features_close(trainer.features);
    g_free(trainer.has_objects);
    facts_destroy(trainer.labels);
    return done;
}
