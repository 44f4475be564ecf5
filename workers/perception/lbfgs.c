#include "workers/perception/lbfgs.h"

#include "workers/nn/ops/team.h"

enum { MEMORY = 8, MAX_HALVINGS = 30 };

#define SUFFICIENT_FALL 1e-4 /* Armijo's condition: this share of what the slope promises */
#define NEGLIGIBLE_FALL 3e-5 /* as a share of the value */

struct place {
    float *point, *gradient;
    double value;
};

/* An earlier step, the change of the gradient over it, and their product. */
struct memory {
    float *step, *change;
    double curvature;
};

struct lbfgs {
    size_t size;
    lbfgs_function *function;
    void *context;
    struct place here, trial;
    float *direction;
    struct memory memories[MEMORY]; /* the latest first */
    int remembered;
    float *block; /* holds all the vectors */
};

static double dot(const float *a, const float *b, size_t size)
{
    double sum = 0;
    SIMD_SUM(sum)
    for (size_t i = 0; i < size; i++)
        sum += (double)a[i] * b[i];
    return sum;
}

/* out = a + factor * b */
static void combine(float *out, const float *a, double factor, const float *b, size_t size)
{
    SIMD
    for (size_t i = 0; i < size; i++)
        out[i] = a[i] + (float)factor * b[i];
}

struct lbfgs *lbfgs_create(size_t size, lbfgs_function *function, void *context)
{
    struct lbfgs *search = g_new(struct lbfgs, 1);
    float *block = g_new0(float, (5 + 2 * MEMORY) * size);
    *search = (struct lbfgs){.size = size,
                             .function = function,
                             .context = context,
                             .here = {block, block + size, 0},
                             .trial = {block + 2 * size, block + 3 * size, 0},
                             .direction = block + 4 * size,
                             .block = block};
    for (size_t i = 0; i < MEMORY; i++)
        search->memories[i] =
            (struct memory){block + (5 + 2 * i) * size, block + (6 + 2 * i) * size, 0};
    search->here.value = function(context, search->here.point, search->here.gradient);
    return search;
}

void lbfgs_destroy(struct lbfgs *search)
{
    if (search)
        g_free(search->block);
    g_free(search);
}

/* The gradient times the estimate of the inverse Hessian, which points uphill. */
static void find_direction(struct lbfgs *search)
{
    size_t size = search->size;
    const struct memory *memories = search->memories;
    float *direction = memcpy(search->direction, search->here.gradient, size * sizeof(float));
    double shares[MEMORY] = {0};
    int remembered = search->remembered;
    for (int i = 0; i < remembered; i++) {
        shares[i] = dot(memories[i].step, direction, size) / memories[i].curvature;
        combine(direction, direction, -shares[i], memories[i].change, size);
    }
    double scale = remembered ? memories->curvature / dot(memories->change, memories->change, size)
                              : 1 / sqrt(1 + dot(direction, direction, size));
    for (size_t i = 0; i < size; i++)
        direction[i] *= (float)scale;
    for (int i = remembered - 1; i >= 0; i--) {
        double back = dot(memories[i].change, direction, size) / memories[i].curvature;
        combine(direction, direction, shares[i] - back, memories[i].step, size);
    }
}

static bool find_lower_place(struct lbfgs *search)
{
    struct place *here = &search->here, *trial = &search->trial;
    double slope = dot(here->gradient, search->direction, search->size);
    for (int halvings = 0; slope > 0 && halvings < MAX_HALVINGS; halvings++) {
        double length = ldexp(1, -halvings);
        combine(trial->point, here->point, -length, search->direction, search->size);
        trial->value = search->function(search->context, trial->point, trial->gradient);
        if (trial->value <= here->value - SUFFICIENT_FALL * length * slope)
            return true;
    }
    return false;
}

static void remember(struct lbfgs *search)
{
    struct memory latest = search->memories[MEMORY - 1];
    combine(latest.step, search->trial.point, -1, search->here.point, search->size);
    combine(latest.change, search->trial.gradient, -1, search->here.gradient, search->size);
    latest.curvature = dot(latest.step, latest.change, search->size);
    memmove(search->memories + 1, search->memories, (MEMORY - 1) * sizeof latest);
    search->memories[0] = latest;
    search->remembered = latest.curvature > 0 ? MIN(search->remembered + 1, MEMORY) : 0;
}

bool lbfgs_step(struct lbfgs *search)
{
    find_direction(search);
    if (!find_lower_place(search))
        return false;
    remember(search);
    struct place before = search->here;
    search->here = search->trial;
    search->trial = before;
    return before.value - search->here.value > NEGLIGIBLE_FALL * fabs(before.value);
}

const float *lbfgs_point(const struct lbfgs *search)
{
    return search->here.point;
}

double lbfgs_value(const struct lbfgs *search)
{
    return search->here.value;
}
