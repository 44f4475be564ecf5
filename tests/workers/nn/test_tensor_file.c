/* Safetensors files, and half precision. */
#include "tests/support/scratch_folder.h"
#include "workers/nn/half.h"
#include "workers/nn/tensor_file.h"

static void tensors_and_notes_come_back(void **state)
{
    const float values[6] = {1, -2, 3.5f, 0, 1e-30f, 6};
    const char *path = scratch_folder_path(state, "file");
    g_autoptr(TensorFile) made = tensor_file_create();
    tensor_file_add(made, "x", (int[]){2, 3, 0}, values);
    tensor_file_add_note(made, "note", json_integer(7));
    assert_true(tensor_file_write(made, path, NULL));

    g_autoptr(TensorFile) file = tensor_file_read(path, NULL);
    float got[6];
    assert_true(tensor_file_get(file, "x", got, 6, NULL));
    assert_memory_equal(got, values, sizeof got);
    g_autoptr(json_t) note = tensor_file_note(file, "note");
    assert_int_equal(json_integer_value(note), 7);
    assert_int_equal(tensor_file_extent(file, "x", 1), 3);
    assert_int_equal(tensor_file_extent(file, "x", 2), 0);
    assert_int_equal(tensor_file_extent(file, "y", 0), 0);
    g_autoptr(GError) error = NULL;
    assert_false(tensor_file_get(file, "x", NULL, 5, &error));
    assert_error_says(&error, "should hold 5 values");
}

static void both_16_bit_types_are_widened(void **state)
{
    const char *header = "{\"h\":{\"dtype\":\"F16\",\"data_offsets\":[0,4]},"
                         "\"b\":{\"dtype\":\"BF16\",\"data_offsets\":[4,6]}}";
    uint64_t length = strlen(header);
    g_autoptr(GString) bytes = g_string_new_len((const char *)&length, sizeof length);
    g_string_append_len(g_string_append(bytes, header), "\x00\xc1\x00\x7c\x20\xc0", 6);
    g_autoptr(TensorFile) file =
        tensor_file_read(scratch_folder_write(state, "file", bytes->str, bytes->len), NULL);
    float got[3];
    assert_true(tensor_file_get(file, "h", got, 2, NULL) &&
                tensor_file_get(file, "b", got + 2, 1, NULL));
    assert_true(got[0] == -2.5f && !isfinite(got[1]) && got[2] == -2.5f);
}

static void other_files_are_refused(void **state)
{
    g_autoptr(GError) error = NULL;
    assert_null(tensor_file_read(*state, &error));
    assert_error_says(&error, "not a regular file");
    assert_null(tensor_file_read(scratch_folder_write(state, "empty", "", 0), &error));
    assert_error_says(&error, "empty: not a safetensors file");
    assert_null(tensor_file_read(scratch_folder_write(state, "text", "version https://git-lfs", 23),
                                 &error));
    assert_error_says(&error, "text: not a safetensors file");
}

static void halves_round_to_nearest_and_ties_to_even(void **state)
{
    (void)state;
    const nn_half largest = 0x7bff;
    assert_true(nn_from_half(1) == 0x1p-24f && nn_from_half(0x3c00) == 1);
    for (nn_half half = 0; half < largest; half++) {
        float low = nn_from_half(half), high = nn_from_half(half + 1), middle = (low + high) / 2;
        assert_int_equal(nn_to_half(low), half);
        assert_int_equal(nn_to_half(nextafterf(middle, low)), half);
        assert_int_equal(nn_to_half(middle), half + half % 2);
        assert_int_equal(nn_to_half(-nextafterf(middle, high)), (half + 1) | 0x8000);
    }
    assert_int_equal(nn_to_half(1e9f), largest);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        scratch_folder_test(tensors_and_notes_come_back),
        scratch_folder_test(both_16_bit_types_are_widened),
        scratch_folder_test(other_files_are_refused),
        cmocka_unit_test(halves_round_to_nearest_and_ties_to_even),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
