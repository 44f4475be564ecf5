#include "workers/runtime/tasks/drill.h"

#include "base/rng.h"
#include "base/tree.h"

/* A scene is as large as one that perception makes of CLEVR. */
enum { SCENE_OBJECTS = 10, OBJECT_NUMBERS = 18, BATCH_SCENES = 256 };

struct drill_options {
    int tasks, failing, feeds, scenes;
    double seconds;
};

#define OPTION(field, type) #field, type, offsetof(struct drill_options, field)

const struct setting drill_settings[] = {
    {OPTION(tasks, SETTING_INT), "100", "how many tasks report a checksum", 1, 1e6, NULL},
    {OPTION(seconds, SETTING_REAL), "0", "how long each task waits", 0, 86400, NULL},
    {OPTION(failing, SETTING_INT), "0", "how many of the tasks fail every time", 0, 1e6, NULL},
    {OPTION(feeds, SETTING_INT), "0", "streams of scenes, which the tasks read in turn", 0, 1e6,
     NULL},
    {OPTION(scenes, SETTING_INT), "1000", "scenes in each stream", 1, 1e8, NULL},
    {0},
};

static uint32_t plan_feed(const struct drill_options *options, int number, struct graph *graph)
{
    g_autofree char *label = g_strdup_printf("feed %d", number);
    g_autoptr(json_t) spec = json_pack("{si si sf}", "number", number, "scenes", options->scenes,
                                       "seconds", options->seconds);
    return graph_add(graph, &(struct task){.kind = "feed",
                                           .label = label,
                                           .spec = spec,
                                           .cost = options->seconds + 1e-6 * options->scenes,
                                           .flags = TASK_KEEPS_FILES | TASK_STREAMS});
}

bool drill_plan(const json_t *given, struct graph *graph, GError **error)
{
    struct drill_options options;
    if (!settings_load(drill_settings, given, &options, error))
        return false;
    for (int number = 0; number < options.tasks; number++) {
        uint32_t feed = options.feeds ? plan_feed(&options, number % options.feeds, graph) : 0;
        g_autofree char *label = g_strdup_printf("drill %d", number);
        g_autoptr(json_t) spec = json_pack(
            "{si sf sb ss*}", "number", number, "seconds", options.seconds, "fails",
            number < options.failing, "feed", options.feeds ? graph->tasks[feed]->id.text : NULL);
        g_autoptr(json_t) cells = json_pack("{ss si}", "dataset", "drill", "seed", number);
        struct task task = {.kind = "drill",
                            .label = label,
                            .spec = spec,
                            .parents = &feed,
                            .parent_count = options.feeds > 0,
                            .cost = options.seconds + 1e-4};
        graph_add_row(graph, graph_add(graph, &task), cells);
    }
    return true;
}

static struct schema *drill_schema(void)
{
    struct schema *schema = schema_create();
    for (int i = 0; i < OBJECT_NUMBERS; i++) {
        g_autofree char *name = g_strdup_printf("number%d", i);
        schema_add_concept(schema, name, CONCEPT_NUMERIC, CONCEPT_OF_OBJECT, NULL);
    }
    return schema;
}

static void wait_for(double seconds)
{
    if (seconds > 0)
        g_usleep((gulong)(seconds * G_USEC_PER_SEC));
}

json_t *drill_feed(struct errand *errand, GError **error)
{
    g_autoptr(Schema) schema = drill_schema();
    g_autoptr(Facts) facts = facts_create(schema);
    struct rng rng = rng_keyed((uint64_t)tree_int(errand->spec, "number"), 0, 0);
    int scenes = tree_int(errand->spec, "scenes");
    for (int first = 0; first < scenes; first += BATCH_SCENES) {
        uint64_t keys[BATCH_SCENES];
        facts_clear(facts);
        for (int i = 0; i < MIN(scenes - first, BATCH_SCENES); i++) {
            keys[i] = (uint64_t)first + i;
            facts_add_scene(facts, SCENE_OBJECTS);
        }
        for (size_t i = 0; i < facts->object_count * schema->object_width; i++)
            facts->objects[i] = rng_uniform(&rng);
        wait_for(tree_real(errand->spec, "seconds") * (double)facts->scene_count / scenes);
        if (!errand_stream(errand, facts, keys, error))
            return NULL;
        link_set_share(errand->link, (double)first / scenes);
    }
    return json_pack("{ss}", "file", SHARD_FILE);
}

static void add_to_checksum(void *context, const struct facts *facts, const uint64_t *keys)
{
    struct rng *checksum = context;
    for (size_t scene = 0; scene < facts->scene_count; scene++) {
        uint64_t sum = keys[scene];
        const float *numbers = facts_object(facts, scene, 0);
        for (int i = 0; i < facts_objects_in(facts, scene) * facts->schema->object_width; i++)
            sum += (uint32_t)(int32_t)(numbers[i] * 16777216.0f);
        checksum->state = rng_next(checksum) ^ sum;
    }
}

json_t *drill_run(struct errand *errand, GError **error)
{
    struct rng checksum = rng_keyed((uint64_t)tree_int(errand->spec, "number"), 1, 0);
    const char *feed = tree_text(errand->spec, "feed");
    if (*feed) {
        g_autoptr(Schema) schema = drill_schema();
        g_autoptr(BatchReader) reader = batch_reader_create(schema, add_to_checksum, &checksum);
        if (!errand_read_stream(errand, feed, reader, error))
            return NULL;
    }
    wait_for(tree_real(errand->spec, "seconds"));
    if (tree_flag(errand->spec, "fails")) {
        error_failed(error, "this drill is meant to fail");
        return NULL;
    }
    return json_pack("{s{si}}", "metrics", "checksum", (int)rng_below(&checksum, 1000000000));
}
