#include "workers/explain/consult.h"

#include <string.h>

#include "workers/data/readers/cells.h"
#include "workers/data/readers/listing.h"
#include "workers/data/words.h"
#include "workers/explain/cases/beliefs.h"
#include "workers/explain/intake/meanings.h"
#include "workers/explain/intake/sight.h"
#include "workers/explain/outcome.h"
#include "workers/explain/vector.h"
#include "workers/nn/tensor_file.h"
#include "workers/perception/perceiver.h"

struct consultant {
    char *folder;
    int threads;
    struct explainer *explainer;
    const struct lexicon *lexicon;
    /* Whichever the explainer has is opened for the first image. */
    struct backbone *backbone;
    struct perceiver *perceiver;
};

struct consultant *consultant_open(const char *folder, int threads, GError **error)
{
    struct explainer *explainer = explainer_read(folder, error);
    if (!explainer)
        return NULL;
    struct consultant *consultant = g_new(struct consultant, 1);
    *consultant = (struct consultant){g_strdup(folder), threads, explainer,
                                      .lexicon = explainer->rules->lexicon};
    return consultant;
}

void consultant_destroy(struct consultant *consultant)
{
    if (!consultant)
        return;
    backbone_close(consultant->backbone);
    perceiver_destroy(consultant->perceiver);
    explainer_destroy(consultant->explainer);
    g_free(consultant->folder);
    g_free(consultant);
}

const struct lexicon *consultant_lexicon(const struct consultant *consultant)
{
    return consultant->lexicon;
}

static void clear_query(void *entry)
{
    struct query *query = entry;
    g_free(query->id);
    g_free(query->findings);
    g_free(query->sighting);
}

GArray *consultant_queries(void)
{
    GArray *queries = g_array_new(false, false, sizeof(struct query));
    g_array_set_clear_func(queries, clear_query);
    return queries;
}

/* Appends a query of which nothing is known. */
static struct query *add_query(const struct consultant *consultant, GArray *queries, const char *id)
{
    size_t width = (size_t)consultant->lexicon->count;
    struct query query = {g_utf8_make_valid(id, -1),
                          memset(g_malloc(width), FINDING_UNKNOWN, width), NULL};
    g_array_append_val(queries, query);
    return &g_array_index(queries, struct query, queries->len - 1);
}

static bool read_column(const struct consultant *consultant, const struct tabular *table, int first,
                        struct query *queries, GError **error)
{
    const json_t *meanings = consultant->explainer->meanings;
    const char *name = meanings_column(meanings, first);
    int column = tabular_need(table, name ? name : consultant->lexicon->terms[first].name, error);
    for (size_t row = 0; column >= 0 && row < tabular_rows(table); row++)
        if (!meanings_read_cell(meanings, consultant->lexicon, first,
                                tabular_cell(table, row, column), queries[row].findings, error))
            return tabular_blame(table, row, column, error);
    return column >= 0;
}

static bool read_table(const struct consultant *consultant, const char *path, GArray *queries,
                       GError **error)
{
    const struct lexicon *lexicon = consultant->lexicon;
    g_autoptr(Tabular) table = tabular_read(path, NULL, error);
    if (!table)
        return false;
    if (!tabular_rows(table))
        return error_input(error, "%s: lists no cases", path);
    unsigned start = queries->len;
    int ids = listing_find_identifiers(table);
    for (size_t row = 0; row < tabular_rows(table); row++) {
        g_autofree char *number = g_strdup_printf("%zu", row + 1);
        add_query(consultant, queries, ids < 0 ? number : tabular_cell(table, row, ids));
    }
    for (int first = 0; first < lexicon->count; first += lexicon->terms[first].size)
        if (!read_column(consultant, table, first, &g_array_index(queries, struct query, start),
                         error))
            return false;
    return true;
}

static const char *eyes_text(const struct consultant *consultant, const char *key)
{
    return json_string_value(json_object_get(consultant->explainer->eyes, key));
}

static bool open_backbone(struct consultant *consultant, GError **error)
{
    const char *name = eyes_text(consultant, "backbone");
    const struct narrator *narrator = consultant->explainer->narrator;
    if (!(consultant->backbone = backbone_open(name, (struct backbone_options){0}, error)))
        return false;
    if (g_strcmp0(backbone_hash(consultant->backbone).text, eyes_text(consultant, "hash")) != 0 ||
        !narrator || narrator->probes->width != sight_width(consultant->backbone))
        return error_input(error, "%s: not the weights that %s was trained on", name,
                           consultant->folder);
    return backbone_start(consultant->backbone, NN_DEVICE_CPU, consultant->threads, error);
}

static bool open_perceiver(struct consultant *consultant, GError **error)
{
    g_autofree char *path = g_build_filename(consultant->folder, EXPLAINER_PERCEPTION, NULL);
    struct hash hash;
    if (!hash_file(path, &hash, error))
        return false;
    if (!g_str_equal(hash.text, eyes_text(consultant, "perception")))
        return error_input(error, "%s: not the model that the explainer was trained on", path);
    consultant->perceiver = perceiver_open(path, NN_DEVICE_CPU, 1, error);
    return consultant->perceiver;
}

static bool sight_image(struct consultant *consultant, const char *path, struct query *query,
                        GError **error)
{
    if (!consultant->backbone && !open_backbone(consultant, error))
        return false;
    const struct probe_set *probes = consultant->explainer->narrator->probes;
    g_autofree float *features = g_new(float, probes->width);
    if (!sight_of_file(consultant->backbone, path, features, error))
        return false;
    query->sighting = g_new(float, sighting_width(consultant->lexicon));
    probes_standardise(probes, features);
    probes_sight(probes, features, query->sighting);
    return true;
}

static bool perceive_image(struct consultant *consultant, const char *path, struct query *query,
                           GError **error)
{
    if (!consultant->perceiver && !open_perceiver(consultant, error))
        return false;
    struct image_size size = perceiver_size(consultant->perceiver);
    g_autofree uint8_t *rgb = g_malloc(image_bytes(size));
    g_autoptr(Facts) facts = facts_create(perceiver_schema(consultant->perceiver));
    if (!image_load(path, size, rgb, NULL, error) ||
        !perceiver_run(consultant->perceiver, rgb, 1, facts, error))
        return false;
    meanings_find(consultant->explainer->meanings, facts, NULL, query->findings);
    return true;
}

bool consultant_read(struct consultant *consultant, const char *path, GArray *queries,
                     GError **error)
{
    if (words_end_in(path, WORDS(".csv", ".tsv", ".tab")))
        return read_table(consultant, path, queries, error);
    bool perceives = eyes_text(consultant, "perception");
    if (!perceives && !eyes_text(consultant, "backbone"))
        return error_input(error,
                           "%s: was trained without images, so it explains only rows of a CSV "
                           "file, which %s is not",
                           consultant->folder, path);
    g_autoptr(GPtrArray) files = g_ptr_array_new_with_free_func(g_free);
    if (!image_find(path, files, error))
        return false;
    for (unsigned i = 0; i < files->len; i++)
        if (!(perceives ? perceive_image
                        : sight_image)(consultant, files->pdata[i],
                                       add_query(consultant, queries, files->pdata[i]), error))
            return false;
    return true;
}

static float *recall_sighting(const struct consultant *consultant, size_t index, size_t count,
                              GError **error)
{
    size_t width = sighting_width(consultant->lexicon);
    g_autofree char *path = g_build_filename(consultant->folder, OUTCOME_SIGHTINGS, NULL);
    g_autoptr(TensorFile) file = tensor_file_read(path, error);
    g_autofree float *all = vector_create(count, width);
    return file && tensor_file_get(file, "sightings", all, count * width, error)
               ? g_memdup2(all + index * width, width * sizeof *all)
               : NULL;
}

bool consultant_recall(const struct consultant *consultant, const char *id, GArray *queries,
                       GError **error)
{
    struct casebook_search search = {.id = id};
    g_autoptr(Casebook) casebook = casebook_find(consultant->folder, &search, error);
    if (!casebook)
        return false;
    const struct cases *cases = casebook->cases;
    if (cases->lexicon->count != consultant->lexicon->count)
        return error_input(error, "%s: the cases and the explainer are of different experiments",
                           consultant->folder);
    struct query *query = add_query(consultant, queries, id);
    memcpy(query->findings, cases_findings(cases, 0), (size_t)cases->lexicon->count);
    if (!consultant->explainer->narrator)
        return true;
    query->sighting = recall_sighting(consultant, search.index, search.total, error);
    return query->sighting;
}

/* The first concept that is read from a column, or -1. */
static int first_of_column(const struct consultant *consultant, const char *name)
{
    for (int i = 0; i < consultant->lexicon->count; i++) {
        const char *column = meanings_column(consultant->explainer->meanings, i);
        if (column && consultant->lexicon->terms[i].group && g_ascii_strcasecmp(column, name) == 0)
            return i;
    }
    return -1;
}

static bool parse_value(const struct consultant *consultant, int first, const char *value,
                        struct chain *corrections, GError **error)
{
    int8_t findings[LEXICON_MAX_CONCEPTS];
    if (!meanings_read_cell(consultant->explainer->meanings, consultant->lexicon, first, value,
                            findings, error))
        return false;
    const int8_t *present =
        memchr(findings + first, FINDING_PRESENT, (size_t)consultant->lexicon->terms[first].size);
    if (!present)
        return error_input(error, "a correction needs a value");
    chain_append(corrections, (int)(present - findings), true);
    return true;
}

static bool parse_correction(const struct consultant *consultant, const char *text,
                             struct chain *corrections, GError **error)
{
    const char *equals = strrchr(text, '=');
    bool whole = !equals || lexicon_find(consultant->lexicon, text) >= 0;
    g_autofree char *name = whole ? g_strdup(text) : g_strndup(text, (size_t)(equals - text));
    int first = whole ? -1 : first_of_column(consultant, name);
    if (first >= 0)
        return parse_value(consultant, first, equals + 1, corrections, error);
    int term = lexicon_need(consultant->lexicon, name, error);
    if (term < 0)
        return false;
    g_autofree char *answer = words_fold(whole ? "yes" : equals + 1);
    int present = MAX(cell_truth(answer), words_find(WORDS("absent", "present"), answer));
    if (present < 0)
        return error_input(error, "expected yes or no, not '%s'", answer);
    chain_append(corrections, term, present);
    return true;
}

bool consultant_parse(const struct consultant *consultant, const char *text,
                      struct chain *corrections, GError **error)
{
    g_autofree char *valid = g_utf8_make_valid(text, -1);
    if (parse_correction(consultant, valid, corrections, error))
        return true;
    g_prefix_error(error, "%s: ", valid);
    return false;
}

struct chain consultant_answer(const struct consultant *consultant, const struct query *query,
                               const struct chain *corrections)
{
    const struct explainer *explainer = consultant->explainer;
    if (query->sighting)
        return narrator_tell(explainer->narrator, explainer->rules, explainer->budget,
                             query->sighting, corrections);
    g_autofree int8_t *findings = g_memdup2(query->findings, (size_t)consultant->lexicon->count);
    for (int i = 0; i < corrections->count; i++)
        findings_set(consultant->lexicon, findings, corrections->statements[i].term,
                     corrections->statements[i].present);
    return explainer_tell(explainer, findings);
}
