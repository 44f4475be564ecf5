#include "tests/fuzz/targets/target.h"

#include <string.h>

#include "base/rng.h"
#include "tests/fuzz/targets/files.h"

const struct fuzz_target fuzz_targets[] = {
    {"message", NULL, fuzz_message},
    {"batch", NULL, fuzz_batch},
    {"job", NULL, fuzz_job},
    {"journal", NULL, fuzz_journal},
    {"host_file", "hosts", fuzz_host_file},
    {"slurm_hosts", NULL, fuzz_slurm_hosts},
    {"contact", "contact.json", fuzz_contact},
    {"status", NULL, fuzz_status},
    {"rule", NULL, fuzz_rule},
    {"facts", "facts.jsonl", fuzz_facts},
    {"theory", "theory.json", fuzz_theory},
    {"prolog", NULL, fuzz_prolog},
    {"bias", NULL, fuzz_bias},
    {"task", NULL, fuzz_task},
    {"safetensors", "tensors.safetensors", fuzz_safetensors},
    {"model", NULL, fuzz_model},
    {"backbone", NULL, fuzz_backbone},
    {"stack", NULL, fuzz_stack},
    {"image", "image.png", fuzz_image},
    {"png_rows", NULL, fuzz_png_rows},
    {"npz", "arrays.npz", fuzz_npz},
    {"scenes", "scenes.json", fuzz_scenes},
    {"description", "groundwork.yaml", fuzz_description},
    {"table", "labels.csv", fuzz_dataset},
    {"ham10000", "HAM10000_metadata.csv", fuzz_dataset},
    {"coco", "annotations.json", fuzz_dataset},
    {"clevrtex", "CLEVRTEX_full_000000.json", fuzz_dataset},
    {"casebook", NULL, fuzz_casebook},
    {"explainer", NULL, fuzz_explainer},
    {"reply", NULL, fuzz_reply},
    {"ratings", NULL, fuzz_ratings},
    {"report", NULL, fuzz_report},
    {"explained", NULL, fuzz_explained},
    {0},
};

bool fuzz_run(const struct fuzz_target *target, const char *scratch, const void *bytes, size_t size,
              GError **error)
{
    g_setenv("HF_HUB_OFFLINE", "1", TRUE); /* a model may name a backbone to download */
    g_autofree char *copy = g_malloc0(size + 1);
    if (size > 0)
        memcpy(copy, bytes, size);
    g_autofree char *folder = g_build_filename(scratch, target->name, NULL);
    g_autofree char *path = target->file ? fuzz_write(folder, target->file, copy, size) : NULL;
    bool accepted = target->run(&(struct fuzz_input){copy, size, folder, path}, error);
    g_assert_true(accepted == (*error == NULL));
    return accepted;
}

const struct schema *fuzz_schema(void)
{
    static struct schema *schema;
    if (schema)
        return schema;
    schema = schema_create();
    schema_add_concept(schema, "shape", CONCEPT_CATEGORICAL, CONCEPT_OF_OBJECT,
                       (const char *[]){"cube", "sphere", NULL});
    schema_add_concept(schema, "color", CONCEPT_CATEGORICAL, CONCEPT_OF_OBJECT,
                       (const char *[]){"red", "blue", "off-white", NULL});
    schema_add_concept(schema, "area", CONCEPT_NUMERIC, CONCEPT_OF_OBJECT, NULL);
    schema_add_concept(schema, "ill", CONCEPT_CATEGORICAL, CONCEPT_OF_IMAGE,
                       (const char *[]){"no", "yes", NULL});
    int position =
        schema_add_concept(schema, "position", CONCEPT_POSITION, CONCEPT_OF_OBJECT, NULL);
    schema_add_relation(schema, "left", position, (const float[]){-1, 0}, 0.2f);
    return schema;
}

struct facts *fuzz_scene(const struct schema *schema)
{
    struct facts *facts = facts_create(schema);
    struct rng rng = rng_keyed(1, 0, 0);
    facts_add_scene(facts, 3);
    for (int i = 0; i < 3 * schema->object_width; i++)
        facts->objects[i] = rng_uniform(&rng);
    for (int i = 0; i < schema->image_width; i++)
        facts->images[i] = rng_uniform(&rng);
    return facts;
}
