#include "workers/perception/stack.h"

#include <stdlib.h>
#include <string.h>

enum { MAX_KERNEL = 11, MAX_CHANNELS = 1024, MAX_VALUES = 1 << 26 };

static bool parse_layer(const char *word, struct stack_layer *layer)
{
    char *rest;
    long kernel = strtol(word, &rest, 10);
    if (g_ascii_tolower(*rest) != 'x' || strtol(rest + 1, &rest, 10) != kernel)
        return false;
    long stride = *rest == '/' ? strtol(rest + 1, &rest, 10) : 1;
    long channels = *rest == ':' ? strtol(rest + 1, &rest, 10) : 0;
    bool residual = *rest == '+';
    if (rest[residual] || stride < 1 || stride > kernel || kernel > MAX_KERNEL || channels < 1 ||
        channels > MAX_CHANNELS || (stride == 1 && kernel % 2 == 0))
        return false;
    *layer = (struct stack_layer){(int)kernel, (int)stride, (int)(kernel - stride + 1) / 2,
                                  (int)channels, residual};
    return true;
}

bool stack_parse(const char *name, const char *text, struct stack *stack, GError **error)
{
    g_auto(GStrv) words = g_strsplit_set(text, " ,", -1);
    stack->count = 0;
    for (char **word = words; *word; word++) {
        if (!**word)
            continue;
        if (stack->count == STACK_MAX_LAYERS)
            return error_input(error, "%s: more than %d layers", name, STACK_MAX_LAYERS);
        if (!parse_layer(*word, &stack->layers[stack->count++]))
            return error_input(
                error,
                "%s: '%s' is not a layer such as 3x3:64, 3x3:64+ or 2x2/2:64 (kernels "
                "up to %d, odd unless strided; up to %d channels)",
                name, *word, MAX_KERNEL, MAX_CHANNELS);
    }
    return stack->count > 0 || error_input(error, "%s: no layers", name);
}

bool stack_fit(const char *name, const struct stack *stack, struct nn_shape *shape, GError **error)
{
    for (int i = 0; i < stack->count; i++) {
        const struct stack_layer *layer = &stack->layers[i];
        if (layer->residual && (layer->stride > 1 || layer->channels != shape->channels))
            return error_input(error,
                               "%s: layer %d is residual, so it must keep %d channels and "
                               "have stride 1",
                               name, i + 1, shape->channels);
        if (shape->height % layer->stride || shape->width % layer->stride)
            return error_input(error,
                               "%s: the stride of layer %d does not divide its %d x %d input; "
                               "change width or height",
                               name, i + 1, shape->width, shape->height);
        if ((int64_t)nn_rows(*shape) * MAX(shape->channels, layer->channels) > MAX_VALUES)
            return error_input(error, "%s: layer %d has over %d values an image", name, i + 1,
                               MAX_VALUES);
        *shape = (struct nn_shape){shape->planes, shape->height / layer->stride,
                                   shape->width / layer->stride, layer->channels};
    }
    return true;
}
