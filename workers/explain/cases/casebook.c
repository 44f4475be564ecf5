/* Writes and reads explanation.json and chains.jsonl. */
#include "workers/explain/cases/casebook.h"

#include <string.h>

#include "base/file.h"
#include "base/tree.h"
#include "base/words.h"

#define MAX_BYTES ((size_t)1 << 32)

enum { LINES_AT_ONCE = 256 };

const char *const chain_method_names[] = {"nerd", "wise", "all_concepts", "nerd_rd", NULL};
const char *const chain_source_names[] = {"teaching", "truth", "predicted", NULL};

struct casebook *casebook_create(struct cases *cases, json_t *about)
{
    struct casebook *casebook = g_new0(struct casebook, 1);
    casebook->cases = cases;
    casebook->about = about;
    return casebook;
}

void casebook_destroy(struct casebook *casebook)
{
    if (!casebook)
        return;
    for (int source = 0; source < CHAIN_SOURCES; source++) {
        for (int method = 0; method < CHAIN_METHODS; method++) {
            struct chain *chains = casebook->chains[source][method];
            for (size_t i = 0; chains && i < casebook->cases->count; i++)
                chain_clear(&chains[i]);
            g_free(chains);
        }
    }
    cases_destroy(casebook->cases);
    json_decref(casebook->about);
    g_free(casebook);
}

static struct chain *column_of(struct casebook *casebook, int source, int method, size_t count)
{
    struct chain **chains = &casebook->chains[source][method];
    if (!*chains) {
        *chains = g_new0(struct chain, count);
        for (size_t i = 0; i < count; i++)
            (*chains)[i].diagnosis = -1;
    }
    return *chains;
}

struct chain *casebook_column(struct casebook *casebook, enum chain_source source,
                              enum chain_method method)
{
    return column_of(casebook, (int)source, (int)method, casebook->cases->count);
}

const struct chain *casebook_chain(const struct casebook *casebook, size_t index,
                                   enum chain_source source, enum chain_method method)
{
    const struct chain *chains = casebook->chains[source][method];
    return chains && chains[index].diagnosis >= 0 ? &chains[index] : NULL;
}

GArray *casebook_taught(const struct casebook *casebook)
{
    GArray *which = cases_labelled(casebook->cases, DATASET_TRAIN);
    unsigned kept = 0;
    for (unsigned i = 0; i < which->len; i++) {
        uint32_t index = g_array_index(which, uint32_t, i);
        if (casebook_chain(casebook, index, CHAIN_TEACHING, CHAIN_NERD))
            g_array_index(which, uint32_t, kept++) = index;
    }
    return g_array_set_size(which, kept);
}

static json_t *names_with(const struct cases *cases, size_t index, enum finding_kind finding)
{
    json_t *names = json_array();
    for (int term = 0; term < cases->lexicon->count; term++)
        if (cases_findings(cases, index)[term] == finding)
            json_array_append_new(names, json_string(cases->lexicon->terms[term].name));
    return names;
}

static json_t *chains_to_json(const struct casebook *casebook, size_t index)
{
    json_t *sources = json_object();
    for (int source = 0; source < CHAIN_SOURCES; source++) {
        g_autoptr(json_t) methods = json_object();
        for (int method = 0; method < CHAIN_METHODS; method++) {
            const struct chain *chain = casebook_chain(casebook, index, source, method);
            if (!chain)
                continue;
            json_t *object = json_object();
            chain_to_json(chain, casebook->cases->lexicon, object);
            json_object_set_new(methods, chain_method_names[method], object);
        }
        if (json_object_size(methods))
            json_object_set(sources, chain_source_names[source], methods);
    }
    return sources;
}

json_t *casebook_describe_case(const struct cases *cases, size_t index)
{
    const struct case_entry *entry = &cases->entries[index];
    const char *label = entry->label < 0 ? NULL : cases->lexicon->classes[entry->label];
    return json_pack("{ss ss ss? so so}", "id", entry->id, "split",
                     dataset_part_names[entry->split], "label", label, "concepts",
                     names_with(cases, index, FINDING_PRESENT), "unknown",
                     names_with(cases, index, FINDING_UNKNOWN));
}

static json_t *case_to_json(const struct casebook *casebook, size_t index)
{
    const struct cases *cases = casebook->cases;
    const struct case_entry *entry = &cases->entries[index];
    json_t *line = casebook_describe_case(cases, index);
    enum chain_source source = casebook_chain(casebook, index, CHAIN_PREDICTED, CHAIN_NERD)
                                   ? CHAIN_PREDICTED
                                   : CHAIN_TRUTH;
    const struct chain *chain = casebook_chain(casebook, index, source, CHAIN_NERD);
    chain_to_json(chain ? chain : &(struct chain){.diagnosis = -1}, cases->lexicon, line);
    json_object_set_new(line, "facts", json_string(chain_source_names[source]));
    json_t *image = entry->image ? json_string(entry->image) : NULL;
    json_object_set_new(line, "image", image ? image : json_null());
    json_object_set_new(line, "chains", chains_to_json(casebook, index));
    return line;
}

bool casebook_write_summary(const json_t *about, const struct lexicon *lexicon, const char *folder,
                            GError **error)
{
    g_autoptr(json_t) summary = json_pack("{si}", "version", CASEBOOK_VERSION);
    json_object_update(summary, (json_t *)about);
    json_object_update_new(summary, lexicon_to_json(lexicon));
    return tree_write(folder, CASEBOOK_SUMMARY, summary, error);
}

bool casebook_write(const struct casebook *casebook, const char *folder, int threads,
                    GError **error)
{
    size_t count = casebook->cases->count;
    g_autoptr(GString) text = g_string_new(NULL);
#pragma omp parallel for ordered schedule(dynamic) num_threads(threads)
    for (size_t first = 0; first < count; first += LINES_AT_ONCE) {
        g_autoptr(GString) lines = g_string_new(NULL);
        for (size_t i = first; i < MIN(first + LINES_AT_ONCE, count); i++) {
            g_autoptr(json_t) line = case_to_json(casebook, i);
            tree_append_line(lines, line, JSON_COMPACT);
        }
#pragma omp ordered
        g_string_append_len(text, lines->str, (gssize)lines->len);
    }
    g_autofree char *chains = g_build_filename(folder, CASEBOOK_CHAINS, NULL);
    return file_write(chains, text->str, text->len, error) &&
           casebook_write_summary(casebook->about, casebook->cases->lexicon, folder, error);
}

static struct casebook *read_summary(const char *path, GError **error)
{
    g_autoptr(json_t) about = tree_load(path, MAX_BYTES, 0, error);
    if (!about)
        return NULL;
    g_autoptr(Lexicon) lexicon = NULL;
    if (tree_int(about, "version") != CASEBOOK_VERSION)
        error_input(error, "not version %d of the format; run `groundwork explain` again",
                    CASEBOOK_VERSION);
    else
        lexicon = lexicon_from_json(about, error);
    if (!lexicon) {
        g_prefix_error(error, "%s: ", path);
        return NULL;
    }
    return casebook_create(cases_create(lexicon), g_steal_pointer(&about));
}

static bool mark(const struct lexicon *lexicon, const struct json_node *names,
                 enum finding_kind finding, int8_t *findings, GError **error)
{
    NODE_EACH (name, NODE_ARRAY, names) {
        int term = lexicon_need(lexicon, name->text, error);
        if (term < 0)
            return false;
        findings[term] = (int8_t)finding;
    }
    return true;
}

static bool read_case(struct cases *cases, const struct json_node *line, GError **error)
{
    const struct lexicon *lexicon = cases->lexicon;
    const char *id = node_string(node_member(line, "id"));
    const char *split = node_string(node_member(line, "split"));
    const char *name = node_string(node_member(line, "label"));
    int part = split ? words_find(dataset_part_names, split) : -1;
    if (!id || part < 0)
        return error_input(error, "a case needs an \"id\" and a \"split\": train, val or test");
    int label = name ? lexicon_need_class(lexicon, name, error) : -1;
    if (name && label < 0)
        return false;
    int8_t *findings = cases_add(cases, id, node_string(node_member(line, "image")), part, label);
    return mark(lexicon, node_member(line, "concepts"), FINDING_PRESENT, findings, error) &&
           mark(lexicon, node_member(line, "unknown"), FINDING_UNKNOWN, findings, error);
}

/* Reads the chains of the last case into columns with `room` for all the file's lines. */
static bool read_chains(struct casebook *casebook, const struct json_node *sources, size_t room,
                        GError **error)
{
    for (int source = 0; source < CHAIN_SOURCES; source++) {
        const struct json_node *methods = node_member(sources, chain_source_names[source]);
        for (int method = 0; method < CHAIN_METHODS; method++) {
            const struct json_node *object = node_member(methods, chain_method_names[method]);
            if (object && !chain_from_json(column_of(casebook, source, method, room) +
                                               casebook->cases->count - 1,
                                           casebook->cases->lexicon, object, error))
                return false;
        }
    }
    return true;
}

static size_t count_lines(const char *text)
{
    size_t count = 1;
    for (; (text = strchr(text, '\n')); text++)
        count++;
    return count;
}

/* Without an escape, a line can have an id only if it has those very bytes. */
static bool may_have(const char *line, const char *id)
{
    return strstr(line, id) || strchr(line, '\\');
}

/* Keeps every case or, with a `search`, only the first that has its id. */
static struct casebook *read_casebook(const char *folder, struct casebook_search *search,
                                      GError **error)
{
    g_autofree char *summary = g_build_filename(folder, CASEBOOK_SUMMARY, NULL);
    g_autofree char *path = g_build_filename(folder, CASEBOOK_CHAINS, NULL);
    g_autoptr(Casebook) casebook = read_summary(summary, error);
    g_autofree char *text = casebook ? file_read(path, MAX_BYTES, NULL, error) : NULL;
    if (!text)
        return NULL;
    g_autoptr(JsonView) view = json_view_create();
    size_t room = search ? 1 : count_lines(text), number = 0;
    for (char *rest = text, *line; (line = strsep(&rest, "\n"));) {
        number++;
        if (!line[strspn(line, " \t\r")])
            continue;
        if (search) {
            search->total++;
            if (casebook->cases->count || !may_have(line, search->id))
                continue;
            search->index = search->total - 1;
        }
        const struct json_node *tree = json_view_parse(view, line, strlen(line), error);
        if (tree && search && g_strcmp0(node_string(node_member(tree, "id")), search->id) != 0)
            continue;
        if (!tree || !read_case(casebook->cases, tree, error) ||
            !read_chains(casebook, node_member(tree, "chains"), room, error)) {
            g_prefix_error(error, "%s:%zu: ", path, number);
            return NULL;
        }
    }
    return g_steal_pointer(&casebook);
}

struct casebook *casebook_read(const char *folder, GError **error)
{
    return read_casebook(folder, NULL, error);
}

struct casebook *casebook_find(const char *folder, struct casebook_search *search, GError **error)
{
    g_autoptr(Casebook) casebook = read_casebook(folder, search, error);
    if (!casebook || casebook->cases->count)
        return g_steal_pointer(&casebook);
    error_input(error, "%s/%s: no case has the id '%s'", folder, CASEBOOK_CHAINS, search->id);
    return NULL;
}
