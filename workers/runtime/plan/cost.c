#include "workers/runtime/plan/cost.h"

/* Seconds for one image in a training step, at 240 x 160 and in the paper's network. */
static const double DEFAULT_STEP = 1 / 700.0, PAPER_STEP = 0.15, GPU_SPEED_UP = 30;

/* Seconds to render or decode an image, and to pass it through a backbone. */
static const double DECODING = 0.001, RESNET_IMAGE = 0.02, DINOV2_IMAGE = 0.06;

static double step_seconds(const struct recipe *recipe, bool gpu)
{
    double pixels = (double)recipe->width * recipe->height;
    double seconds = recipe->preset == PRESET_PAPER ? PAPER_STEP * pixels / (64 * 64)
                                                    : DEFAULT_STEP * pixels / (240 * 160);
    if (*recipe->backbone)
        seconds = DEFAULT_STEP / 4;
    return gpu ? seconds / GPU_SPEED_UP : seconds;
}

double cost_of_decoding(const struct recipe *recipe, bool gpu)
{
    double backbone =
        recipe->architecture == ARCHITECTURE_RESNET_SLOTS ? RESNET_IMAGE : DINOV2_IMAGE;
    return DECODING + (*recipe->backbone ? backbone / (gpu ? GPU_SPEED_UP : 1) : 0);
}

double cost_of_importing(void)
{
    return 2e-5;
}

double cost_of_perceiving(const struct recipe *recipe, bool gpu)
{
    return (*recipe->backbone ? 0 : DECODING) + recipe->views * step_seconds(recipe, gpu) / 6;
}

double cost_of_training(const struct recipe *recipe, size_t pool, bool gpu)
{
    if (recipe->architecture == ARCHITECTURE_DINOV2_CENTRE) /* with a sixth of the pool labelled */
        return 0.2 + 4e-4 * (double)pool;
    return 0.2 + (double)recipe_steps(recipe, pool) * recipe->batch * step_seconds(recipe, gpu);
}

double cost_of_reasoning(size_t images)
{
    return 0.02 + 4e-5 * (double)images;
}

double cost_of_explaining(size_t cases, bool from_images, bool gpu)
{
    double image = 2 * DECODING + DINOV2_IMAGE / (gpu ? GPU_SPEED_UP : 1);
    return (double)cases * (2e-4 + (from_images ? image : 0));
}
