#include "workers/data/readers/array_file.h"

static bool blame(const struct array *array, GError **error)
{
    g_prefix_error(error, "%s: cannot read '%s': ", array->path, array->name);
    return false;
}

static bool check_shape(const struct array *array, const size_t shape[ARRAY_MAX_RANK],
                        GError **error)
{
    for (int axis = 0; axis < ARRAY_MAX_RANK; axis++) {
        size_t length = array->shape[axis];
        if (!length || length > ARRAY_FILE_MAX_ROWS)
            return error_input(error, "axis %d has length %zu, outside the limits of 1 and %d",
                               axis, length, ARRAY_FILE_MAX_ROWS);
        if (shape[axis] && length != shape[axis])
            return error_input(error, "axis %d has length %zu, not %zu", axis, length, shape[axis]);
    }
    return true;
}

bool array_file_open(struct array *array, const char *module, const size_t shape[ARRAY_MAX_RANK],
                     GError **error)
{
    g_autofree char *symbol = g_strconcat("array_", module, NULL);
    for (int axis = 0; axis < ARRAY_MAX_RANK; axis++)
        array->shape[axis] = 1;
    return ((array->format = file_load_module(module, symbol, error)) &&
            array->format->open(array, error) && check_shape(array, shape, error)) ||
           blame(array, error);
}

bool array_file_read(struct array *array, size_t first, size_t count, void *rows, GError **error)
{
    return array->format->read(array, first, count, rows, error) || blame(array, error);
}

void array_file_close(struct array *array)
{
    if (array->format)
        array->format->close(array);
    array->format = NULL;
}
