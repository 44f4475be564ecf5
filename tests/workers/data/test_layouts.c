/* Users' own layouts and the published ones, read from small copies that the tests write. */
#include <math.h>
#include <string.h>

#include "tests/support/scratch_folder.h"
#include "workers/data/splits/order.h"
#include "workers/data/splits/study.h"
#include "workers/data/words.h"

/* Single quotes stand for double ones. */
static void write_text(void **state, const char *name, const char *quoted)
{
    g_autofree char *text = g_strdelimit(g_strdup(quoted), "'", '"');
    scratch_folder_write(state, name, text, strlen(text));
}

/* Images of 4 by 2 pixels, equal only if their `content` is. */
static void write_image(void **state, const char *name, uint32_t content)
{
    uint32_t rgb[6] = {content};
    assert_true(image_save(scratch_folder_write(state, name, "", 0), (struct image_size){4, 2},
                           (uint8_t *)rgb, NULL));
}

static void write_images(void **state, const char *const *names)
{
    for (; *names; names++)
        write_image(state, *names, g_str_hash(*names));
}

static void describe_row(GString *text, const struct schema *schema, enum concept_scope scope,
                         const float *row)
{
    for (int i = 0; i < schema->concept_count; i++) {
        const struct schema_concept *entry = &schema->concepts[i];
        if (entry->scope != scope)
            continue;
        if (entry->kind == CONCEPT_CATEGORICAL && facts_value(entry, row) >= 0)
            g_string_append_printf(text, " %s=%s", entry->name,
                                   entry->values[facts_value(entry, row)]);
        else if (entry->kind == CONCEPT_NUMERIC && !isnan(row[entry->column]))
            g_string_append_printf(text, " %s:%g", entry->name, row[entry->column]);
    }
}

/* Compares each image, as "FILE PART concept=value number:2 [X,Y concept=value]", with a line. */
static void assert_reads(void **state, const char *const *lines)
{
    g_autoptr(GError) error = NULL;
    g_autoptr(Dataset) dataset = dataset_open(*state, &error);
    assert_no_error(error);
    const struct facts *truth = dataset_truth(dataset);
    assert_int_equal(truth->scene_count, g_strv_length((char **)lines));
    for (size_t image = 0; image < truth->scene_count; image++) {
        g_autoptr(GString) text = g_string_new(dataset_file(dataset, image) + strlen(*state) + 1);
        g_string_append_printf(text, " %s", dataset_part_names[dataset_part(dataset, image)]);
        describe_row(text, truth->schema, CONCEPT_OF_IMAGE, facts_image(truth, image));
        for (int i = 0; i < facts_objects_in(truth, image); i++) {
            const float *row = facts_object(truth, image, i);
            g_string_append_printf(text, " [%g,%g", row[OBJECT_X], row[OBJECT_Y]);
            describe_row(text, truth->schema, CONCEPT_OF_OBJECT, row);
            g_string_append_c(text, ']');
        }
        assert_string_equal(text->str, lines[image]);
        assert_int_equal(dataset_is_annotated(dataset, image), strpbrk(text->str, "=:[") != NULL);
    }
}

static void assert_refused_with(void **state, const char *name, const char *text,
                                const char *message)
{
    GError *error = NULL;
    write_text(state, name, text);
    assert_null(dataset_open(*state, &error));
    assert_int_equal(error_status(error), ERROR_INPUT);
    assert_error_says(&error, message);
}

static void a_table_is_inferred_and_overridden(void **state)
{
    write_images(state,
                 WORDS("p/a.png", "p/B.PNG", "p/c.png", "p/d.png", "p/e.png", "masks/m.png"));
    write_text(state, "labels.csv",
               "id;Photo;Site;width;ulcer;grade\n1;a.png;Upper  Arm;1,5;TRUE;1\n"
               "2;C:\\work\\p\\b.png;back.;n/a;no;2.0\n3;c;upper arm;20;;3\n4;./p/d.png;;;;\n");
    assert_reads(state, WORDS("p/a.png train grade:1 site=upper arm ulcer=yes width:1.5",
                              "p/B.PNG train grade:2 site=back ulcer=no",
                              "p/c.png train grade:3 site=upper arm width:20", "p/d.png train",
                              "p/e.png train"));
    write_text(state, "groundwork.yaml",
               "ignore: [Width, ulcer]\nmissing: [3]\nconcepts:\n  grade: categorical\n");
    assert_reads(state,
                 WORDS("p/a.png train grade=1 site=upper arm", "p/B.PNG train grade=2 site=back",
                       "p/c.png train site=upper arm", "p/d.png train", "p/e.png train"));
    assert_refused_with(state, "groundwork.yaml", "ignore: [widht]", "did you mean 'width'");
    assert_refused_with(state, "groundwork.yaml", "\ngruop: id",
                        "groundwork.yaml:2:1: unknown key 'gruop'");
    assert_refused_with(state, "groundwork.yaml", "concepts: {site: [back]}",
                        "labels.csv:2: Site: unknown value 'upper arm'");
    assert_refused_with(state, "groundwork.yaml", "concepts: {site: text}",
                        "must be numeric, categorical or");
}

static void doubtful_tables_are_refused(void **state)
{
    write_images(state, WORDS("a.png", "b.png", "x/c.png", "y/c.png"));
    const char *cases[][2] = {
        {"f,v\na.png,1\nz.png,2\n", "t.csv:3: no PNG or JPEG image 'z.png'"},
        {"f,v\na.png,1\nw/c.png,2\n", "no PNG or JPEG image 'w/c.png'"},
        {"f,v\na.png,1\nc.png,2\n", "'c.png' could be"},
        {"f,v\na.png,1\nA.PNG,2\n", "a.png is listed twice"},
        {"a.png,1\nb.png,2\n", "has no header"},
        {"f,v\na.png,'1,250'\nb.png,900\n", "t.csv:2: v: '1,250' is not a plain number"},
        {"f;v\na.png;1.250\nb.png;900\n", "'1.250' is not a plain number"},
        {"f,v\na.png,3\nb.png,big\n", "'big' is not a plain number"},
        {"f,v,split\na.png,3,train\nb.png,4,tset\n", "unknown part 'tset'"},
        {"f,v\na.png,x\nb.png,x\n", "has no concepts: 'v' is not used: it has only one value"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++)
        assert_refused_with(state, "t.csv", cases[i][0], cases[i][1]);
    assert_refused_with(state, "u.csv", "", "has several tables");
}

static void a_folder_for_each_class(void **state)
{
    write_images(state, WORDS("set/test/Cat/1.png"));
    assert_refused_with(state, "set/notes.txt", "", "has images but no labels");
    write_images(state, WORDS("set/train/cat/1.png", "set/train/dog/old/1.png",
                              "set/train/unlabelled/2.png"));
    assert_reads(state,
                 WORDS("set/test/Cat/1.png test class=cat", "set/train/cat/1.png train class=cat",
                       "set/train/dog/old/1.png train class=dog",
                       "set/train/unlabelled/2.png train"));
}

static void a_copy_of_a_test_image_is_not_trained_on(void **state)
{
    write_images(state, WORDS("train/benign/1.png", "train/malignant/2.png"));
    write_image(state, "train/malignant/3.png", 7);
    write_image(state, "test/malignant/4.png", 7);
    assert_reads(state, WORDS("test/malignant/4.png test malignant=yes",
                              "train/benign/1.png train malignant=no",
                              "train/malignant/2.png train malignant=yes",
                              "train/malignant/3.png train malignant=yes"));
    g_autoptr(Dataset) dataset = dataset_open(*state, NULL);
    g_autoptr(Split) split = split_create(dataset, &(struct split_request){0}, NULL);
    assert_int_equal(split->pool_count, 2);
    assert_int_equal(split->pool[0] + split->pool[1], 1 + 2);
}

#define COCO(annotations)                                                                          \
    "{'categories':[{'id':1,'name':'Nut'},{'id':2,'name':'bolt'}],'images':["                      \
    "{'id':7,'file_name':'a.png','attributes':{'lit':true}},"                                      \
    "{'id':'x','file_name':'b.png','width':40,'height':20}],'annotations':[" annotations "]}"

static void coco_files_for_each_part(void **state)
{
    const char *val = "valid/_annotations.coco.json";
    write_images(state, WORDS("train/a.png", "train/b.png", "valid/a.png", "valid/b.png"));
    write_text(
        state, "train/_annotations.coco.json",
        COCO("{'image_id':'x','category_id':1,'bbox':[0,0,20,10],'attributes':{'mass':2.5}},"
             "{'image_id':7,'category_id':2,'bbox':[2,1,2,1]},"
             "{'image_id':'x','category_id':2,'bbox':[20,0,20,20],'attributes':{'mass':null}}"));
    write_text(state, val, COCO("{'image_id':7,'category_id':1,'iscrowd':1,'bbox':[0,0,1,1]}"));
    write_text(state, "groundwork.yaml", "concepts: {lit: categorical}");
    assert_reads(
        state, WORDS("train/a.png train lit=true [0.75,0.75 category=bolt]",
                     "train/b.png train [0.25,0.25 category=nut mass:2.5] [0.75,0.5 category=bolt]",
                     "valid/a.png val lit=true", "valid/b.png val"));
    assert_refused_with(state, val, COCO("{'image_id':8}"),
                        "annotations[0]: no image has the id '8'");
    assert_refused_with(state, val, COCO("{'image_id':7,'category_id':3}"),
                        "no category has the id '3'");
    assert_refused_with(state, val, COCO("{'image_id':7,'bbox':[1,2,3]}"),
                        "bbox must be four numbers");
    assert_refused_with(state, val, COCO("{'image_id':7,'bbox':[50,0,1,1]}"),
                        "outside its image of 4x2");
    assert_refused_with(state, val, "{'categories':[", "coco.json:1:15: not UTF-8 JSON");
}

static void ham10000_from_kaggle_and_dataverse(void **state)
{
    write_images(state, WORDS("HAM10000_images_part_1/I_1.png", "HAM10000_images_part_2/I_2.png",
                              "ham10000_images_part_1/I_1.png", "masks/I_1_segmentation.png"));
    write_text(state, "hmnist_8_8_L.csv", "pixel0000\n");
    write_text(state, "HAM10000_metadata.tab",
               "lesion_id\timage_id\tdx\tdx_type\tage\tsex\tlocalization\tdataset\n"
               "'L1'\t'I_1'\t'bcc'\t'histo'\t80.0\t'male'\t'back'\t'a'\n"
               "'L2'\t'I_2'\t'nv'\t'follow_up'\t\t'female'\t'unknown'\t'b'\n");
    assert_reads(state,
                 WORDS("HAM10000_images_part_1/I_1.png train age:80 dx=bcc malignant=yes sex=male",
                       "HAM10000_images_part_2/I_2.png train dx=nv malignant=no sex=female"));
}

static void isic_needs_lesions_before_it_is_split(void **state)
{
    write_images(state, WORDS("Input/I_1.png", "Input/I_2.png"));
    write_text(state, "Truth/ISIC2018_Task3_Training_GroundTruth.csv",
               "image,MEL,NV,BCC,AKIEC,BKL,DF,VASC\nI_1,1.0,0,0,0,0,0,0\nI_2,0,0,0,0,0,0,1.0\n");
    assert_reads(state, WORDS("Input/I_1.png train dx=mel malignant=yes",
                              "Input/I_2.png train dx=vasc malignant=no"));
    GError *error = NULL;
    g_autoptr(Dataset) without = dataset_open(*state, NULL);
    assert_null(split_create(without, &(struct split_request){0}, &error));
    assert_error_says(&error, "several images can show one lesion");
    write_text(state, "ISIC2018_Task3_Training_LesionGroupings.csv",
               "image,lesion_id\nI_2,L\nI_1,L\n");
    g_autoptr(Dataset) with = dataset_open(*state, NULL);
    g_autoptr(Order) order = order_create(with, false, NULL);
    assert_int_equal(order_units(order), 1);
}

static void clevr_hans_has_classes(void **state)
{
    write_images(state, WORDS("train/images/a.png", "test/images/a.png"));
    write_text(state, "train/CLEVR_HANS_scenes_train.json",
               "{'info':'','scenes':[{'image_filename':'a.png','class_id':2}]}");
    write_text(state, "test/CLEVR_HANS_scenes_test.json",
               "{'scenes':[{'image_filename':'a.png','class_id':0}]}");
    write_text(state, "test/scenes/a.json",
               "{'image_filename':'a.png','objects':[{'shape':'cube','color':'gray','size':'large',"
               "'material':'metal','3d_coords':[0,0],'pixel_coords':[1,1]}]}");
    assert_reads(state, WORDS("train/images/a.png train class=2",
                              "test/images/a.png test class=0 [0.25,0.5 shape=cube color=gray "
                              "size=large material=metal]"));
}

static void clevrtex_is_split_by_index(void **state)
{
    g_autoptr(GPtrArray) lines = g_ptr_array_new_null_terminated(1, g_free, TRUE);
    for (int i = 0; i < 10; i++) {
        const char *shape = i % 2 ? "monkey" : "cube";
        g_autofree char *stem =
            g_strdup_printf("clevrtex_full/%d/CLEVRTEX_full_%06d", 9 + i / 5, i);
        g_autofree char *image = g_strconcat(stem, ".png", NULL),
                        *mask = g_strconcat(stem, "_flat.png", NULL);
        g_autofree char *file = g_strconcat(stem, ".json", NULL);
        g_autofree char *text =
            g_strdup_printf("{'objects':[{'shape':'%s','material':'m%d','color':'c%d','3d_coords':["
                            "1,2,0.4],'pixel_coords':[3,1,9.5]}]}",
                            shape, i % 3, i % 2);
        write_images(state, WORDS(image, mask));
        write_text(state, file, text);
        g_ptr_array_add(lines, g_strdup_printf("%s %s [0.75,0.5 material=m%d shape=%s]", image,
                                               dataset_part_names[MAX(2 - i, 0)], i % 3, shape));
    }
    assert_reads(state, (const char *const *)lines->pdata);
    assert_refused_with(state, "clevrtex_outd/0/CLEVRTEX_outd_000000.json", "{}",
                        "give the folder of one");
}

enum { PATIENTS = 150, SHOTS = 3 };

/* Each patient has three images. One in four patients is ill; some labels are missing. */
static void write_clinic(void **state)
{
    g_autoptr(GString) text = g_string_new("image,Patient ID,spots,ill\n");
    for (int i = 0; i < PATIENTS * SHOTS; i++) {
        g_autofree char *name = g_strdup_printf("%d.png", i);
        int patient = i % PATIENTS;
        write_image(state, name, i);
        g_string_append_printf(text, "%s,p%d,%s,%s\n", name, patient,
                               i % 7 < 2     ? ""
                               : patient % 4 ? "few"
                                             : "many",
                               i % 7 == 0    ? ""
                               : patient % 4 ? "no"
                                             : "yes");
    }
    write_text(state, "t.csv", text->str);
}

static struct study *open_clinic(void **state, const char *split_by)
{
    g_autoptr(json_t) given = json_pack("{ss ss ss si}", "data", *state, "target", "Ill",
                                        "split_by", split_by, "negatives", 0);
    struct study *study = study_open(given, NULL);
    assert_non_null(study);
    return study;
}

static void a_level_can_count_the_reasoners_images(void **state)
{
    write_clinic(state);
    g_autoptr(json_t) given = json_pack("{ss ss}", "data", *state, "level_of", "training");
    g_autoptr(Study) study = study_open(given, NULL);
    g_autoptr(Pool) half = study_pool(study, 1, 0, "50%", NULL);
    g_autoptr(ImageSet) others = study_validation(study, 0, NULL);
    size_t annotated = 0;
    while (annotated < half->count && dataset_is_annotated(half->dataset, half->images[annotated]))
        annotated++;
    assert_int_equal(half->labelled, (annotated + others->count + 1) / 2);
    GError *error = NULL;
    assert_null(study_pool(study, 1, 0, "100%", &error));
    assert_error_says(&error, "but the pool has");
}

/* Returns the number of patients that have images in more than one role. */
static int patients_in_two_roles(const struct study *study, int fold)
{
    unsigned roles[PATIENTS] = {0};
    g_autoptr(Rule) rule = rule_parse(study_label_schema(study), "ill=yes", NULL);
    g_autoptr(ImageSet) train = study_train_examples(study, rule, 1, fold, 0, NULL);
    g_autoptr(ImageSet) test = study_test_examples(study, rule, fold, NULL);
    g_autoptr(Pool) pool = study_pool(study, 1, fold, "100%", NULL);
    for (int role = 0; role < 2; role++) {
        const struct image_set *set = role ? test : train;
        for (size_t i = 0; i < set->count; i++) {
            roles[set->keys[i] % PATIENTS] |= 1u << role;
            assert_int_not_equal(set->keys[i] % 7, 0);
            assert_int_equal(set->labels[i], set->keys[i] % PATIENTS % 4 == 0);
        }
    }
    for (size_t i = 0; i < pool->count; i++) {
        roles[pool->images[i] % PATIENTS] |= 4;
        assert_int_equal(i < pool->labelled, pool->images[i] % 7 >= 2);
    }
    assert_int_equal(schema_find(dataset_truth(pool->dataset)->schema, "ill"), -1);
    int count = 0;
    for (int patient = 0; patient < PATIENTS; patient++)
        count += __builtin_popcount(roles[patient]) > 1;
    return count;
}

static void groups_stay_together_and_the_target_is_hidden(void **state)
{
    write_clinic(state);
    g_autoptr(Study) study = open_clinic(state, "group");
    for (int fold = 0; fold < study_folds(study); fold++)
        assert_int_equal(patients_in_two_roles(study, fold), 0);
    g_autoptr(Dataset) facts = study_dataset(study, (uint64_t[]){4}, 1, NULL);
    assert_int_equal(dataset_truth(facts)->schema->concept_count, 1);
    assert_int_equal(
        facts_value(&study_schema(study)->concepts[0], facts_image(dataset_truth(facts), 0)), 1);

    g_autoptr(Study) careless = open_clinic(state, "image");
    assert_true(patients_in_two_roles(careless, 0) > PATIENTS / 2);

    g_autoptr(Split) split =
        split_create(study_base(study), &(struct split_request){.held_out = 50}, NULL);
    for (size_t i = 0; i < split->pool_count; i++)
        for (size_t j = 0; j < split->held_out_count; j++)
            assert_int_not_equal(split->pool[i] % PATIENTS, split->held_out[j] % PATIENTS);
}

static void real_ham10000_has_the_published_counts(G_GNUC_UNUSED void **state)
{
    g_autofree char *path = real_data_or_skip("ham10000");
    g_autoptr(Dataset) dataset = dataset_open(path, NULL);
    g_autoptr(Order) order = order_create(dataset, false, NULL);
    g_autoptr(Rule) rule =
        rule_parse(dataset_truth(dataset)->schema, "dx=mel and localization=back", NULL);
    size_t positives = 0;
    for (size_t image = 0; image < dataset_truth(dataset)->scene_count; image++)
        positives += rule_holds(rule, dataset_truth(dataset), image);
    assert_int_equal(order_units(order), 7470);
    assert_int_equal(positives, 324);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        scratch_folder_test(a_table_is_inferred_and_overridden),
        scratch_folder_test(doubtful_tables_are_refused),
        scratch_folder_test(a_folder_for_each_class),
        scratch_folder_test(a_copy_of_a_test_image_is_not_trained_on),
        scratch_folder_test(coco_files_for_each_part),
        scratch_folder_test(ham10000_from_kaggle_and_dataverse),
        scratch_folder_test(isic_needs_lesions_before_it_is_split),
        scratch_folder_test(clevr_hans_has_classes),
        scratch_folder_test(clevrtex_is_split_by_index),
        scratch_folder_test(a_level_can_count_the_reasoners_images),
        scratch_folder_test(groups_stay_together_and_the_target_is_hidden),
        cmocka_unit_test(real_ham10000_has_the_published_counts),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
