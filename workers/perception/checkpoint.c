/* A checkpoint is a safetensors file of the optimiser's blocks, the scales and the current
 * lesson, with the counters as metadata. It does not depend on the device or the ranks. */
#include <string.h>

#include "workers/nn/tensor_file.h"
#include "workers/perception/trainer.h"

static const char *const block_names[] = {[NN_WEIGHTS] = "weights",
                                          [NN_AVERAGE] = "average",
                                          [NN_MOMENT] = "moment",
                                          [NN_VARIANCE] = "variance"};

enum { SCALES = 2 * (SCHEMA_MAX_CONCEPTS + 1) };

#define COUNTERS "{ss sI sf sI sI sI sI}"

bool checkpoint_save(const struct trainer *trainer, GError **error)
{
    const struct feed *feed = trainer->feed;
    size_t count = trainer->model->network.graph.parameter_count;
    g_autoptr(TensorFile) file = tensor_file_create();
    g_autofree float *values = g_new(float, count);
    for (size_t block = 0; block < G_N_ELEMENTS(block_names); block++) {
        if (!trainer_read(trainer, (enum nn_block)block, values, error))
            return false;
        tensor_file_add(file, block_names[block], (int[]){(int)count, 0}, values);
    }
    tensor_file_add(file, "scales", (int[]){SCALES, 0}, (const float *)trainer->model->scales);
    tensor_file_add(file, "lesson", (int[]){(int)feed->lesson_size, 0}, feed->lesson);
    tensor_file_add_note(
        file, "groundwork_checkpoint",
        json_pack(COUNTERS, "run", trainer->identity.text, "step", (json_int_t)trainer->step,
                  "share", trainer->share, "withheld", (json_int_t)trainer->withheld, "labelled",
                  (json_int_t)feed->labelled_drawn, "unlabelled",
                  (json_int_t)feed->unlabelled_drawn, "lesson", (json_int_t)feed->lesson_number));
    tensor_file_add_note(file, "losses", json_incref(trainer->losses));
    return tensor_file_write(file, trainer->request->checkpoint, error);
}

static bool restore(struct trainer *trainer, const struct tensor_file *file, GError **error)
{
    struct feed *feed = trainer->feed;
    g_autoptr(json_t) counters = tensor_file_note(file, "groundwork_checkpoint");
    const char *run;
    json_int_t step, withheld, labelled, unlabelled, lesson;
    if (json_unpack(counters, COUNTERS, "run", &run, "step", &step, "share", &trainer->share,
                    "withheld", &withheld, "labelled", &labelled, "unlabelled", &unlabelled,
                    "lesson", &lesson) != 0)
        return error_input(error, "not a Groundwork checkpoint");
    if (strcmp(run, trainer->identity.text) != 0)
        return error_input(error, "the checkpoint is of a run with other data, labels, settings or "
                                  "seed; remove it or name another file");
    if (step < 0 || labelled < 0 || unlabelled < 0 || (size_t)withheld > trainer->withheld)
        return error_input(error, "the checkpoint's counters are damaged");
    g_autoptr(json_t) losses = tensor_file_note(file, "losses");
    json_array_extend(trainer->losses, losses);
    trainer->step = step;
    trainer->withheld = (size_t)withheld;
    feed->labelled_drawn = labelled;
    feed->unlabelled_drawn = unlabelled;
    feed->lesson_number = lesson;

    size_t count = trainer->model->network.graph.parameter_count;
    g_autofree float *values = g_new(float, count);
    for (size_t block = 0; block < G_N_ELEMENTS(block_names); block++)
        if (!tensor_file_get(file, block_names[block], values, count, error) ||
            !nn_write(trainer->engine, (enum nn_block)block, values, error))
            return false;
    return tensor_file_get(file, "scales", (float *)trainer->model->scales, SCALES, error) &&
           tensor_file_get(file, "lesson", feed->lesson, feed->lesson_size, error);
}

bool checkpoint_load(struct trainer *trainer, GError **error)
{
    g_autoptr(TensorFile) file = tensor_file_read(trainer->request->checkpoint, error);
    if (!file)
        return false;
    if (restore(trainer, file, error))
        return true;
    g_prefix_error(error, "%s: ", trainer->request->checkpoint);
    return false;
}
