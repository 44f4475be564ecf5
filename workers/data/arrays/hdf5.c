/* Data sets in the root of an HDF5 file. */
#include <hdf5.h>
#include <string.h>

#include "workers/data/arrays/array.h"

struct source {
    hid_t file, set, space;
    hsize_t tile[ARRAY_MAX_RANK]; /* the shape of a chunk, or of the whole */
};

static void find_tile(const struct array *array, struct source *source)
{
    for (int axis = 0; axis < ARRAY_MAX_RANK; axis++)
        source->tile[axis] = array->shape[axis];
    hid_t properties = H5Dget_create_plist(source->set);
    if (H5Pget_layout(properties) == H5D_CHUNKED)
        H5Pget_chunk(properties, array->rank, source->tile);
    H5Pclose(properties);
}

static bool open_set(struct array *array, GError **error)
{
    struct source *source = array->handle = g_new(struct source, 1);
    *source = (struct source){H5I_INVALID_HID, H5I_INVALID_HID, H5I_INVALID_HID, {0}};
    H5Eset_auto2(H5E_DEFAULT, NULL, NULL);
    /* Cluster file systems often refuse the lock, and we only read. */
    hid_t access = H5Pcreate(H5P_FILE_ACCESS);
    H5Pset_file_locking(access, false, true);
    source->file = H5Fopen(array->path, H5F_ACC_RDONLY, access);
    H5Pclose(access);
    if (source->file < 0)
        return error_input(error, "not an HDF5 file, or truncated");
    if ((source->set = H5Dopen2(source->file, array->name, H5P_DEFAULT)) < 0)
        return error_input(error, "it is missing");
    source->space = H5Dget_space(source->set);
    array->rank = H5Sget_simple_extent_ndims(source->space);
    hsize_t shape[ARRAY_MAX_RANK];
    if (array->rank < 1 || array->rank > ARRAY_MAX_RANK)
        return error_input(error, "expected 1 to %d dimensions", ARRAY_MAX_RANK);
    H5Sget_simple_extent_dims(source->space, shape, NULL);
    for (int axis = 0; axis < array->rank; axis++)
        array->shape[axis] = shape[axis];
    find_tile(array, source);
    return true;
}

/* Copies a packed tile, which starts at `start` in each row, into place. */
static void scatter(const struct array *array, const hsize_t *start, const hsize_t *extent,
                    const uint8_t *tile, uint8_t *rows)
{
    size_t size = array->type, run = extent[3] * size, step = array->shape[3] * size;
    for (hsize_t row = 0; row < extent[0]; row++, rows += array_row_bytes(array)) {
        for (hsize_t y = start[1]; y < start[1] + extent[1]; y++) {
            uint8_t *target = rows + (y * array->shape[2] + start[2]) * step + start[3] * size;
            for (hsize_t x = 0; x < extent[2]; x++, target += step, tile += run) {
                if (run == 1)
                    *target = *tile;
                else
                    memcpy(target, tile, run);
            }
        }
    }
}

static bool read_tile(const struct array *array, const hsize_t *start, size_t count, uint8_t *rows)
{
    const struct source *source = array->handle;
    hsize_t extent[ARRAY_MAX_RANK] = {count};
    for (int axis = 1; axis < ARRAY_MAX_RANK; axis++)
        extent[axis] = MIN(source->tile[axis], array->shape[axis] - start[axis]);
    g_autofree uint8_t *tile = g_malloc(count * extent[1] * extent[2] * extent[3] * array->type);
    hid_t packed = H5Screate_simple(array->rank, extent, NULL);
    hid_t type = array->type == ARRAY_BYTES ? H5T_NATIVE_UINT8 : H5T_NATIVE_DOUBLE;
    bool done =
        H5Sselect_hyperslab(source->space, H5S_SELECT_SET, start, NULL, extent, NULL) >= 0 &&
        H5Dread(source->set, type, packed, source->space, H5P_DEFAULT, tile) >= 0;
    H5Sclose(packed);
    if (done)
        scatter(array, start, extent, tile, rows);
    return done;
}

/* A chunk at a time: the library is slow to interleave chunks that are thin across the rows. */
static bool read_rows(struct array *array, size_t first, size_t count, void *rows, GError **error)
{
    const hsize_t *tile = ((const struct source *)array->handle)->tile;
    for (hsize_t y = 0; y < array->shape[1]; y += tile[1])
        for (hsize_t x = 0; x < array->shape[2]; x += tile[2])
            for (hsize_t channel = 0; channel < array->shape[3]; channel += tile[3])
                if (!read_tile(array, (hsize_t[]){first, y, x, channel}, count, rows))
                    return error_input(error, "rows %zu to %zu are damaged", first,
                                       first + count - 1);
    return true;
}

static void close_set(struct array *array)
{
    struct source *source = array->handle;
    if (source->space >= 0)
        H5Sclose(source->space);
    if (source->set >= 0)
        H5Dclose(source->set);
    if (source->file >= 0)
        H5Fclose(source->file);
    g_free(source);
}

const struct array_format array_hdf5 = {open_set, read_rows, close_set};
