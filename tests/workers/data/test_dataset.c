/* Reading CLEVR's layout, from files that we write, files with faults, and the real ones. */
#include <string.h>

#include "tests/support/scratch_folder.h"
#include "workers/data/clevr.h"
#include "workers/data/synth.h"

#define LOOKS "'shape':'cube','color':'red','size':'small','material':'metal'"
#define OBJECT "{" LOOKS ",'3d_coords':[1,-2.5,0.35],'pixel_coords':[120,240,9.5]}"
#define SCENES(objects) "{'scenes':[{'image_filename':'a.png','objects':[" objects "]}]}"

static struct dataset *open_text(void **state, const char *quoted, GError **error)
{
    g_autofree char *text = g_strdelimit(g_strdup(quoted), "'", '"');
    return dataset_open(scratch_folder_write(state, "s.json", text, strlen(text)), error);
}

static struct dataset *open_whole(const char *path)
{
    g_autoptr(GError) error = NULL;
    struct dataset *dataset = dataset_open(path, &error);
    assert_no_error(error);
    return dataset;
}

static void reads_an_object(void **state)
{
    g_autoptr(Dataset) dataset = open_text(state, SCENES(OBJECT), NULL);
    const struct facts *truth = dataset_truth(dataset);
    const struct schema_concept *concepts = truth->schema->concepts;
    const char *values[] = {"cube", "red", "small", "metal"};
    const float *row = facts_object(truth, 0, 0), *position = row + concepts[CLEVR_POSITION].column;
    assert_int_equal(truth->object_count, 1);
    for (int i = 0; i < CLEVR_ATTRIBUTES; i++)
        assert_string_equal(concepts[i].values[facts_value(&concepts[i], row)], values[i]);
    assert_true(row[OBJECT_PRESENCE] == 1 && row[OBJECT_X] == 0.25f && row[OBJECT_Y] == 0.75f);
    assert_true(position[POSITION_X] == 1 && position[POSITION_Y] == -2.5f);

    GError *error = NULL;
    assert_false(dataset_read(dataset, 0, 1, 1, (uint8_t[3]){0}, &error));
    assert_error_says(&error, "has annotations but no images");
}

static void spelling_and_extras_do_not_matter(void **state)
{
    g_autoptr(Dataset) plain = open_text(state, SCENES(OBJECT), NULL);
    g_autoptr(Dataset) saved = open_text(
        state,
        "\xef\xbb\xbf{'info':{'scenes':[1]},\r\n'scenes':[{'objects':[{'mask':{'size':[3,4]},"
        "'pixel_coords':[1.2e2,240],'3d_coords':[1.0,-2.5],'Shape':'Cube','color':'RED',"
        "'size':'small','material':'metal','idx':null}],'image_filename':'b.png'}]}\r\n",
        NULL);
    assert_non_null(saved);
    assert_string_equal(dataset_hash(plain).text, dataset_hash(saved).text);
}

static void assert_fault(void **state, const char *text, const char *message)
{
    GError *error = NULL;
    assert_null(open_text(state, text, &error));
    assert_int_equal(error_status(error), ERROR_INPUT);
    assert_error_says(&error, message);
}

static void faults_name_place_and_cause(void **state)
{
    const char *cases[][2] = {
        {"", "s.json:1:1: the file is truncated"},
        {"[]", "the top level must be a JSON object"},
        {"{'questions':[]}", "scenes is missing"},
        {"{'scenes':[]}", "holds no scenes"},
        {"{'scenes':[{}]}", "scene 1: image_filename is missing"},
        {"{'scenes':[\n{'image_filename':'../a.png'}]}",
         "s.json:2:29: scene 1: image_filename '../"},
        {"{'scenes':[{'image_filename':'a'},{'image_filename':'a'}]}", "scene 2: an earlier scene"},
        {"{'scenes':[,]}", "not UTF-8 JSON"},
        {SCENES(OBJECT) "{}", "trailing garbage"},
        {SCENES(OBJECT ",{" LOOKS "}"), "scene 1: object 2: 3d_coords is missing"},
        {SCENES("{'color':'gren'}"), "unknown color 'gren'; did you mean 'green'?"},
        {SCENES("{'color':3}"), "color must be text"},
        {SCENES("{'size':'small','size':'large'}"), "size is given twice"},
        {SCENES("{'3d_coords':[1]}"), "3d_coords needs at least two numbers"},
        {SCENES("{'3d_coords':[1,null]}"), "a coordinate must be a number"},
        {SCENES("{'3d_coords':[1,1e999]}"), "out of range"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++)
        assert_fault(state, cases[i][0], cases[i][1]);
    for (size_t length = 1; length < strlen(SCENES(OBJECT)); length++) {
        g_autofree char *start = g_strndup(SCENES(OBJECT), length);
        assert_fault(state, start, "the file is truncated");
    }
}

static void assert_repetition_refused(void **state, const char *start, const char *piece, int times,
                                      const char *message)
{
    g_autoptr(GString) text = g_string_new(start);
    for (int i = 0; i < times; i++)
        g_string_append(text, piece);
    assert_fault(state, text->str, message);
}

static void limits_hold(void **state)
{
    assert_repetition_refused(state, "{'scenes':[{'objects':[", OBJECT ",", 65,
                              "more than 64 objects");
    assert_repetition_refused(state, "{'info':", "[", 100, "nested more than 64 deep");
    assert_repetition_refused(state, "{'info':'", "0123456789", 150000, "a value of more than");
}

static void written_folder_reads_back(void **state)
{
    struct synth_request request = {scratch_folder_path(state, "CLEVR_v1.0"), {5, 2}, 7, 2};
    assert_true(synth_write(&request, NULL));
    g_autoptr(Dataset) files = open_whole(*state);
    g_autoptr(Dataset) all = open_whole("rendered:5:7");
    g_autoptr(Dataset) drawn = dataset_select(all, (uint32_t[]){0, 1, 2, 3, 4, 5, 6}, 7);
    const struct facts *read = dataset_truth(files), *exact = dataset_truth(drawn);
    assert_int_equal(read->object_count, exact->object_count);
    assert_memory_equal(read->objects, exact->objects,
                        exact->object_count * exact->schema->object_width * sizeof(float));
    static uint8_t first[CLEVR_WIDTH * CLEVR_HEIGHT * 3], second[sizeof first];
    for (size_t image = 0; image < 7; image++) {
        assert_int_equal(dataset_part(files, image), image < 5 ? DATASET_TRAIN : DATASET_VAL);
        assert_true(dataset_read(files, image, CLEVR_WIDTH, CLEVR_HEIGHT, first, NULL));
        assert_true(dataset_read(drawn, image, CLEVR_WIDTH, CLEVR_HEIGHT, second, NULL));
        assert_int_equal(memcmp(first, second, sizeof first), 0);
    }
}

static void hash_follows_contents_not_place(void **state)
{
    const char *before = scratch_folder_path(state, "a"), *after = scratch_folder_path(state, "b");
    assert_true(synth_write(&(struct synth_request){before, {2, 0}, 1, 1}, NULL));
    g_autoptr(Dataset) original = open_whole(before);
    assert_int_equal(rename(before, after), 0);
    g_autoptr(Dataset) moved = open_whole(after);
    assert_string_equal(dataset_hash(original).text, dataset_hash(moved).text);
    assert_true(
        image_save(dataset_file(moved, 1), (struct image_size){1, 1}, (uint8_t[3]){0}, NULL));
    g_autoptr(Dataset) changed = open_whole(after);
    assert_string_not_equal(dataset_hash(original).text, dataset_hash(changed).text);
}

static void assert_relation_as_published(const struct facts *truth, size_t scene, json_t *lists,
                                         const struct schema_relation *relation)
{
    for (int i = 0; i < facts_objects_in(truth, scene); i++) {
        g_autoptr(json_t) related = json_array();
        for (int j = 0; j < facts_objects_in(truth, scene); j++)
            if (facts_relation(truth->schema, relation, facts_object(truth, scene, j),
                               facts_object(truth, scene, i)) > 0)
                json_array_append_new(related, json_integer(j));
        assert_true(json_equal(related, json_array_get(lists, i)));
    }
}

static void real_relations_are_reproduced(G_GNUC_UNUSED void **state)
{
    g_autofree char *path = real_data_or_skip("clevr-scenes/scenes/CLEVR_val_scenes.json");
    g_autoptr(Dataset) dataset = open_whole(path);
    g_autoptr(json_t) tree = json_load_file(path, 0, NULL);
    const struct facts *truth = dataset_truth(dataset);
    json_t *scenes = json_object_get(tree, "scenes"), *scene;
    assert_int_equal(truth->scene_count, json_array_size(scenes));
    size_t index;
    json_array_foreach (scenes, index, scene) {
        for (int i = 0; i < truth->schema->relation_count; i++) {
            const struct schema_relation *relation = &truth->schema->relations[i];
            json_t *lists =
                json_object_get(json_object_get(scene, "relationships"), relation->name);
            assert_relation_as_published(truth, index, lists, relation);
        }
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        scratch_folder_test(reads_an_object),
        scratch_folder_test(spelling_and_extras_do_not_matter),
        scratch_folder_test(faults_name_place_and_cause),
        scratch_folder_test(limits_hold),
        scratch_folder_test(written_folder_reads_back),
        scratch_folder_test(hash_follows_contents_not_place),
        cmocka_unit_test(real_relations_are_reproduced),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
