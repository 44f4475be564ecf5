/* Studies and splits: roles never overlap, sets nest, and shortages are explained. */
#include "tests/support/scratch_folder.h"
#include "workers/data/splits/study.h"

static struct study *open_study(const char *pairs)
{
    g_auto(GStrv) words = g_strsplit(pairs, " ", -1);
    g_autoptr(json_t) given = settings_from_pairs(words, NULL);
    g_autoptr(GError) error = NULL;
    struct study *study = study_open(given, &error);
    assert_no_error(error);
    return study;
}

static struct rule *parse(const struct study *study, const char *text)
{
    struct rule *rule = rule_parse(study_schema(study), text, NULL);
    assert_non_null(rule);
    return rule;
}

/* Images are told apart by their digests, so these checks do not rely on keys. */
static GHashTable *create_roles(void)
{
    return g_hash_table_new_full(g_int64_hash, g_int64_equal, g_free, NULL);
}

static void give_role(GHashTable *roles, const struct dataset *dataset, size_t image,
                      const char *role)
{
    uint64_t digest = dataset_digest(dataset, image);
    const char *earlier = g_hash_table_lookup(roles, &digest);
    if (earlier)
        assert_string_equal(earlier, role);
    g_hash_table_insert(roles, g_memdup2(&digest, sizeof digest), (void *)role);
}

static void check_set(const struct study *study, const struct image_set *set,
                      const struct rule *rule, GHashTable *roles, const char *role)
{
    assert_non_null(set);
    g_autoptr(Dataset) dataset = study_dataset(study, set->keys, set->count, NULL);
    g_autoptr(ImageSet) distinct = study_union(study, &set, 1);
    assert_int_equal(distinct->count, set->count);
    size_t positives = 0;
    for (size_t i = 0; i < set->count; i++) {
        give_role(roles, dataset, i, role);
        if (rule) {
            assert_int_equal(set->labels[i], rule_holds(rule, dataset_truth(dataset), i));
            positives += set->labels[i];
        }
    }
    assert_true(!rule || 5 * positives == set->count);
}

static void check_fold(const struct study *study, int fold, const char *rule_text)
{
    g_autoptr(GHashTable) roles = create_roles();
    g_autoptr(Rule) rule = parse(study, rule_text);
    g_autoptr(ImageSet) held_out = study_held_out(study, fold);
    g_autoptr(ImageSet) test = study_test_examples(study, rule, fold, NULL);
    check_set(study, held_out, NULL, roles, "test");
    check_set(study, test, rule, roles, "test");
    for (uint64_t seed = 0; seed < 3; seed++) {
        g_autoptr(ImageSet) train = study_train_examples(study, rule, seed, fold, 0, NULL);
        check_set(study, train, rule, roles, "reasoner");
        g_autoptr(Pool) pool = study_pool(study, seed, fold, "1%", NULL);
        for (size_t i = 0; i < pool->count; i++)
            give_role(roles, pool->dataset, pool->images[i], "perception");
    }
}

static void rendered_roles_never_overlap(G_GNUC_UNUSED void **state)
{
    g_autoptr(Study) study = open_study("pool=900 held_out=100 train_size=100 test_size=200");
    check_fold(study, 0, "exists blue sphere in front of yellow cube");
    check_fold(study, 0, "all sphere are blue");
}

static void more_labels_extend_fewer(G_GNUC_UNUSED void **state)
{
    g_autoptr(Study) study = open_study("pool=1000");
    g_autoptr(Pool) few = study_pool(study, 1, 0, "1%", NULL);
    g_autoptr(Pool) same = study_pool(study, 1, 0, "700", NULL);
    g_autoptr(Pool) fewer = study_pool(study, 1, 0, "70", NULL);
    g_autoptr(Pool) many = study_pool(study, 1, 0, "0.02", NULL);
    g_autoptr(Pool) other = study_pool(study, 2, 0, "1%", NULL);
    assert_true(few->labelled == 700 && few->count == 1000);
    assert_true(many->labelled == 1400 && many->count == 1400);
    for (size_t i = 0; i < few->count; i++)
        assert_int_equal(dataset_digest(few->dataset, few->images[i]),
                         dataset_digest(many->dataset, many->images[i]));
    assert_string_equal(few->hash.text, same->hash.text);
    assert_string_not_equal(few->hash.text, fewer->hash.text);
    assert_string_not_equal(few->hash.text, other->hash.text);
}

static size_t union_size(const struct study *study, const struct image_set *a,
                         const struct image_set *b)
{
    g_autoptr(ImageSet) both = study_union(study, (const struct image_set *[]){a, b}, 2);
    return both->count;
}

static void examples_are_shared_and_stable(G_GNUC_UNUSED void **state)
{
    g_autoptr(Study) study = open_study("train_size=100");
    g_autoptr(Study) grown = open_study("train_size=500 pool=50 held_out=7 test_size=50");
    g_autoptr(Rule) rule = parse(study, "exists large red sphere");
    g_autoptr(Rule) second = parse(study, "exists small green cube");
    g_autoptr(ImageSet) small = study_train_examples(study, rule, 1, 0, 0, NULL);
    g_autoptr(ImageSet) large = study_train_examples(grown, rule, 1, 0, 0, NULL);
    g_autoptr(ImageSet) beside = study_train_examples(grown, second, 1, 0, 0, NULL);
    g_autoptr(ImageSet) again = study_train_examples(grown, rule, 1, 0, 100, NULL);
    assert_string_equal(small->hash.text, again->hash.text);
    assert_int_equal(union_size(study, small, large), 500);
    assert_in_range(union_size(study, large, beside), 500, 650);
}

static void impossible_rules_and_keys_are_refused(G_GNUC_UNUSED void **state)
{
    g_autoptr(Study) study = open_study("");
    g_autoptr(Rule) never = parse(study, "exists red blue");
    GError *error = NULL;
    assert_null(study_train_examples(study, never, 1, 0, 0, &error));
    assert_error_says(&error, "too few positives: the rule holds for only 0 of");
    assert_null(study_train_examples(study, never, 1, 0, 4, &error));
    assert_error_says(&error, "train_size 4 is too small");
    assert_null(study_dataset(study, (uint64_t[]){UINT64_MAX}, 1, &error));
    assert_error_says(&error, "has no image");
}

/* Writes one part of a data set of tiny images, of which every third shows a cube. */
static void write_part(void **state, const char *part, int annotated, int unlisted)
{
    g_autoptr(json_t) scenes = json_array();
    for (int i = 0; i < annotated + unlisted; i++) {
        g_autofree char *name = g_strdup_printf("%d.png", i);
        g_autofree char *file = g_strdup_printf("images/%s/%s", part, name);
        const uint8_t pixel[] = {(uint8_t)i, (uint8_t)(i >> 8), (uint8_t)*part};
        assert_true(image_save(scratch_folder_write(state, file, "", 0), (struct image_size){1, 1},
                               pixel, NULL));
        if (i < annotated)
            json_array_append_new(scenes,
                                  json_pack("{ss s[{ss ss ss ss s[ii] s[ii]}]}", "image_filename",
                                            name, "objects", "shape", i % 3 ? "sphere" : "cube",
                                            "color", "red", "size", "small", "material", "metal",
                                            "3d_coords", 0, 0, "pixel_coords", 0, 0));
    }
    g_autoptr(json_t) tree = json_pack("{sO}", "scenes", scenes);
    g_autofree char *text = json_dumps(tree, 0);
    g_autofree char *file = g_strdup_printf("scenes/CLEVR_%s_scenes.json", part);
    scratch_folder_write(state, file, text, strlen(text));
}

static struct study *open_written(void **state)
{
    g_autoptr(json_t) given = json_pack("{ss}", "data", *state);
    struct study *study = study_open(given, NULL);
    assert_non_null(study);
    return study;
}

static void small_data_is_cross_validated(void **state)
{
    write_part(state, "train", 208, 5);
    write_part(state, "val", 12, 0);
    g_autoptr(Study) study = open_written(state);
    assert_int_equal(study_folds(study), 5);
    g_autoptr(GHashTable) tested = create_roles();
    for (int fold = 0; fold < 5; fold++) {
        check_fold(study, fold, "exists cube");
        g_autoptr(ImageSet) held_out = study_held_out(study, fold);
        check_set(study, held_out, NULL, tested, &"01234"[fold]);
    }
    assert_int_equal(g_hash_table_size(tested), 220);
    g_autoptr(Pool) pool = study_pool(study, 1, 0, "50%", NULL);
    assert_true(pool->count == 106 + 5 && pool->labelled == 53);

    GError *error = NULL;
    g_autoptr(Rule) rare = parse(study, "exists cylinder");
    g_autoptr(Rule) always = parse(study, "exists red");
    g_autoptr(Rule) common = parse(study, "exists cube");
    assert_null(study_train_examples(study, rare, 1, 0, 0, &error));
    assert_error_says(&error, "too few positives: the rule holds for 0 of the 70 images");
    assert_null(study_train_examples(study, always, 1, 0, 0, &error));
    assert_error_says(&error, "too few negatives: the rule holds for 70 of the 70 images");
    g_autoptr(ImageSet) pooled_later = study_test_examples(study, rare, 0, NULL);
    assert_non_null(pooled_later);
    assert_null(study_train_examples(study, common, 1, 0, 500, &error));
    assert_error_says(&error, "train_size is 500, but the images set aside");
    assert_null(study_pool(study, 1, 0, "107", &error));
    assert_error_says(&error, "the pool has 106");
}

static void overlap_never_reaches_the_test_images(void **state)
{
    write_part(state, "train", 100, 0);
    g_autoptr(json_t) given = json_pack("{ss sb si}", "data", *state, "overlap", 1, "negatives", 0);
    g_autoptr(Study) study = study_open(given, NULL);
    g_autoptr(Rule) rule = parse(study, "exists cube");
    for (int fold = 0; fold < study_folds(study); fold++) {
        g_autoptr(Pool) pool = study_pool(study, 1, fold, "100%", NULL);
        g_autoptr(ImageSet) train = study_train_examples(study, rule, 1, fold, 0, NULL);
        g_autoptr(ImageSet) test = study_test_examples(study, rule, fold, NULL);
        assert_true(pool->labelled == 80 && train->count == 80 && test->count == 20);
        for (size_t i = 0; i < test->count; i++)
            for (size_t j = 0; j < train->count; j++)
                assert_true(test->keys[i] != train->keys[j] && test->keys[i] != pool->images[j]);
    }
    GError *error = NULL;
    assert_null(study_validation(study, 0, &error));
    assert_error_says(&error, "set overlap: false");
}

static void large_data_keeps_the_publishers_split(void **state)
{
    write_part(state, "train", 300, 0);
    write_part(state, "val", 2100, 0);
    g_autoptr(Study) study = open_written(state);
    assert_int_equal(study_folds(study), 1);
    check_fold(study, 0, "exists cube");
    g_autoptr(Pool) pool = study_pool(study, 1, 0, "100%", NULL);
    assert_int_equal(pool->labelled, 300);
    for (size_t i = 0; i < pool->count; i++)
        assert_int_equal(dataset_part(pool->dataset, pool->images[i]), DATASET_TRAIN);
}

static void levels_are_shares_or_counts(G_GNUC_UNUSED void **state)
{
    const struct {
        const char *level;
        size_t count;
    } cases[] = {{"1%", 700},  {"0.01", 700},   {"700", 700}, {"0.1 %", 70},
                 {"1", 70000}, {"100%", 70000}, {"2", 2},     {"1e-9", 1}};
    size_t count;
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        assert_true(split_labelled(cases[i].level, 70000, &count, NULL));
        assert_int_equal(count, cases[i].count);
    }
    const char *wrong[] = {"",    "%",   "0",   "0%",  "-1",  "101%",
                           "1.5", "1%%", "0,5", "nan", "inf", "all"};
    for (size_t i = 0; i < G_N_ELEMENTS(wrong); i++)
        assert_false(split_labelled(wrong[i], 70000, &count, NULL));
}

static void check_split(const struct dataset *dataset, struct split_request request, size_t pool,
                        size_t labelled, size_t held_out)
{
    g_autoptr(GHashTable) roles = create_roles();
    for (request.seed = 0; request.seed < 2; request.seed++) {
        g_autoptr(Split) split = split_create(dataset, &request, NULL);
        assert_int_equal(split->pool_count, pool);
        assert_int_equal(split->labelled, labelled);
        assert_int_equal(split->held_out_count, held_out);
        for (size_t i = 0; i < pool; i++) {
            give_role(roles, dataset, split->pool[i], "pool");
            assert_true(i >= labelled || dataset_is_annotated(dataset, split->pool[i]));
        }
        for (size_t i = 0; i < held_out; i++)
            give_role(roles, dataset, split->held_out[i], "held out");
    }
    assert_int_equal(g_hash_table_size(roles), pool + held_out);
}

static void plain_splits(void **state)
{
    write_part(state, "train", 208, 5);
    write_part(state, "val", 12, 0);
    g_autoptr(Dataset) small = dataset_open(*state, NULL);
    check_split(small, (struct split_request){.held_out = SPLIT_AUTOMATIC}, 192, 187, 33);
    check_split(small, (struct split_request){"50%", .held_out = 60}, 165, 80, 60);
    check_split(small, (struct split_request){0}, 225, 220, 0);
    GError *error = NULL;
    assert_null(split_create(small, &(struct split_request){.held_out = 220}, &error));
    assert_error_says(&error, "leaves none to train on");

    g_autoptr(Dataset) drawn = dataset_open("rendered:300", NULL);
    check_split(drawn, (struct split_request){"70", .held_out = SPLIT_AUTOMATIC}, 300, 70, 1000);
    check_split(drawn, (struct split_request){.held_out = 10}, 300, 300, 10);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(rendered_roles_never_overlap),
        cmocka_unit_test(more_labels_extend_fewer),
        cmocka_unit_test(examples_are_shared_and_stable),
        cmocka_unit_test(impossible_rules_and_keys_are_refused),
        scratch_folder_test(small_data_is_cross_validated),
        scratch_folder_test(overlap_never_reaches_the_test_images),
        scratch_folder_test(large_data_keeps_the_publishers_split),
        cmocka_unit_test(levels_are_shares_or_counts),
        scratch_folder_test(plain_splits),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
