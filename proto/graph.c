#include "proto/graph.h"

#include <string.h>

#include "base/tree.h"
#include "proto/pack.h"

struct graph_index {
    GPtrArray *tasks;
    GArray *rows;
    GHashTable *by_id;     /* id text to index + 1 */
    GHashTable *digests;   /* an object within a spec to its struct hash */
    GHashTable *seen_rows; /* hash texts */
    GByteArray *scratch;
    GString *history; /* the hash of each task and row, in the order of their arrival */
};

static void free_task(void *data)
{
    struct task *task = data;
    g_free(task->label);
    json_decref(task->spec);
    json_decref(task->inputs);
    g_free(task->parents);
    g_free(task);
}

static void clear_row(void *row)
{
    json_decref(((struct row *)row)->cells);
}

struct graph *graph_create(void)
{
    struct graph *graph = g_new0(struct graph, 1);
    graph->index = g_new(struct graph_index, 1);
    *graph->index = (struct graph_index){
        .tasks = g_ptr_array_new_with_free_func(free_task),
        .rows = g_array_new(FALSE, FALSE, sizeof(struct row)),
        .by_id = g_hash_table_new(g_str_hash, g_str_equal),
        .digests = g_hash_table_new_full(NULL, NULL, tree_release, g_free),
        .seen_rows = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL),
        .scratch = g_byte_array_new(),
        .history = g_string_new(NULL),
    };
    g_array_set_clear_func(graph->index->rows, clear_row);
    return graph;
}

void graph_destroy(struct graph *graph)
{
    if (!graph)
        return;
    struct graph_index *index = graph->index;
    g_ptr_array_unref(index->tasks);
    g_array_unref(index->rows);
    g_hash_table_unref(index->by_id);
    g_hash_table_unref(index->digests);
    g_hash_table_unref(index->seen_rows);
    g_byte_array_unref(index->scratch);
    g_string_free(index->history, TRUE);
    g_free(index);
    g_free(graph);
}

static const char *digest_of(struct graph_index *index, json_t *object)
{
    struct hash *digest = g_hash_table_lookup(index->digests, object);
    if (!digest) {
        digest = g_new(struct hash, 1);
        *digest = hash_json(object);
        g_hash_table_insert(index->digests, json_incref(object), digest);
    }
    return digest->text;
}

/* Large tables of settings are shared by thousands of tasks, so each enters by its digest. */
static struct hash hash_members(struct graph_index *index, const char *prefix, json_t *members)
{
    msgpack_packer packer = pack_into(g_byte_array_set_size(index->scratch, 0));
    pack_text(&packer, prefix);
    const char *key;
    json_t *value;
    json_object_foreach (members, key, value) {
        pack_text(&packer, key);
        if (json_is_object(value))
            pack_text(&packer, digest_of(index, value));
        else
            pack_tree(&packer, value);
    }
    return hash_bytes(index->scratch->data, index->scratch->len);
}

uint32_t graph_add(struct graph *graph, const struct task *task)
{
    struct graph_index *index = graph->index;
    struct hash id = hash_members(index, task->kind, task->spec);
    int64_t found = graph_find(graph, id.text);
    if (found >= 0)
        return (uint32_t)found;
    struct task *copy = g_memdup2(task, sizeof *task);
    copy->id = id;
    copy->label = g_strdup(task->label);
    copy->parents = g_memdup2(task->parents, task->parent_count * sizeof *task->parents);
    json_incref(copy->spec);
    json_incref(copy->inputs);
    g_string_append(index->history, id.text);
    g_ptr_array_add(index->tasks, copy);
    graph->tasks = (struct task **)index->tasks->pdata;
    graph->task_count = index->tasks->len;
    g_hash_table_insert(index->by_id, copy->id.text, GUINT_TO_POINTER(index->tasks->len));
    return index->tasks->len - 1;
}

void graph_add_row(struct graph *graph, uint32_t task, json_t *cells)
{
    struct graph_index *index = graph->index;
    struct hash key = hash_members(index, graph->tasks[task]->id.text, cells);
    if (!g_hash_table_add(index->seen_rows, g_strdup(key.text)))
        return;
    g_string_append(index->history, key.text);
    struct row row = {task, json_incref(cells)};
    g_array_append_val(index->rows, row);
    graph->rows = (struct row *)(void *)index->rows->data;
    graph->row_count = index->rows->len;
}

struct hash graph_digest(const struct graph *graph)
{
    return hash_bytes(graph->index->history->str, graph->index->history->len);
}

int64_t graph_find(const struct graph *graph, const char *id)
{
    return (int64_t)GPOINTER_TO_UINT(g_hash_table_lookup(graph->index->by_id, id)) - 1;
}
