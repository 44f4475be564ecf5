/* Reads a file of scenes, a passage to each thread.
 *
 * Without a schema, that of the first passage is tried. If a later one has a new concept or value,
 * the rest is only surveyed and the file is read again, from memory if it is a pipe.
 */
#include <string.h>

#include "base/passages.h"
#include "logic/facts_scene.h"
#include "logic/facts_survey.h"
#include "logic/facts_text.h"

/* One thread's passage, and what came of it. */
struct share {
    struct passage passage;
    struct scene_reader *scenes; /* or NULL */
    struct survey *survey;       /* or NULL */
    GError *error;
};

struct pass {
    struct passages passages;
    int threads;
    const struct schema *schema; /* kept alive by `scenes` */
    struct scene_reader *scenes; /* NULL once the schema that was tried has failed */
    struct survey *survey;       /* NULL if the schema is certain */
    GString *copy;               /* of the text, or NULL */
};

static bool take_line(void *context, const struct json_node *tree, GError **error)
{
    struct share *share = context;
    return (!share->survey || survey_add(share->survey, tree, error)) &&
           (!share->scenes || scene_reader_add(share->scenes, tree, error));
}

static bool survey_passage(struct survey *survey, const struct passage *passage, GError **error)
{
    return passage_visit(passage, take_line, &(struct share){.survey = survey}, error);
}

static bool next_passage(struct pass *pass, struct passage *passage, GError **error)
{
    if (!passages_next(&pass->passages, passage, error))
        return false;
    if (pass->copy)
        g_string_append_len(pass->copy, passage->text->str, (gssize)passage->text->len);
    return true;
}

static void work(const struct pass *pass, struct share *share)
{
    share->scenes = pass->scenes ? scene_reader_create(pass->schema) : NULL;
    share->survey = pass->survey ? survey_copy(pass->survey) : NULL;
    passage_visit(&share->passage, take_line, share, &share->error);
}

/* `surveyed` is the size that the survey had when the share was begun. */
static bool collect(struct pass *pass, struct share *share, size_t surveyed, GError **error)
{
    if (pass->survey && (share->error || survey_size(share->survey) > surveyed)) {
        g_clear_pointer(&pass->scenes, scene_reader_destroy);
        return survey_passage(pass->survey, &share->passage, error);
    }
    if (share->error) {
        g_propagate_error(error, g_steal_pointer(&share->error));
        return false;
    }
    if (pass->scenes)
        scene_reader_absorb(pass->scenes, share->scenes);
    return true;
}

/* Works through `count` shares whose passages are read. */
static bool take_round(struct pass *pass, struct share *shares, int count, GError **error)
{
    size_t surveyed = pass->survey ? survey_size(pass->survey) : 0;
#pragma omp parallel for schedule(dynamic) num_threads(MIN(count, pass->threads))
    for (int i = 0; i < count; i++)
        work(pass, &shares[i]);
    bool sound = true;
    for (int i = 0; i < count; i++) {
        sound = sound && collect(pass, &shares[i], surveyed, error);
        scene_reader_destroy(shares[i].scenes);
        survey_destroy(shares[i].survey);
        g_clear_error(&shares[i].error);
    }
    return sound;
}

static bool try_schema(struct pass *pass, const struct passage *first, GError **error)
{
    g_autoptr(Schema) guess = NULL;
    if (pass->survey) {
        if (!survey_passage(pass->survey, first, error))
            return false;
        pass->schema = guess = survey_schema(pass->survey);
    }
    pass->scenes = scene_reader_create(pass->schema);
    return true;
}

static bool read_through(struct pass *pass, GError **error)
{
    enum { SHARES_A_THREAD = 4 };
    int room = SHARES_A_THREAD * pass->threads, count = 0;
    g_autofree struct share *shares = g_new0(struct share, room);
    for (int i = 0; i < room; i++)
        shares[i].passage.text = g_string_new(NULL);
    bool sound = next_passage(pass, &shares[0].passage, error) &&
                 try_schema(pass, &shares[0].passage, error);
    while (sound && shares[count].passage.text->len > 0) {
        count = (count + 1) % room;
        sound = (count > 0 || take_round(pass, shares, room, error)) &&
                next_passage(pass, &shares[count].passage, error);
    }
    sound = sound && (count == 0 || take_round(pass, shares, count, error));
    for (int i = 0; i < room; i++)
        g_string_free(shares[i].passage.text, TRUE);
    return sound;
}

/* Reads what was surveyed once more, from `start` in the file or else from the copy. */
static bool read_again(struct pass *pass, off_t start, GError **error)
{
    g_autoptr(Schema) schema = survey_schema(pass->survey);
    FILE *file = pass->copy ? fmemopen(pass->copy->str, pass->copy->len, "r") : pass->passages.file;
    if (!file || (!pass->copy && fseeko(file, start, SEEK_SET) != 0))
        return error_errno(error, ERROR_INPUT, pass->passages.path);
    struct pass again = {{file, pass->passages.path, 0}, pass->threads, .schema = schema};
    bool sound = read_through(&again, error);
    pass->scenes = again.scenes;
    if (pass->copy)
        fclose(file);
    return sound;
}

struct facts *facts_text_read(const char *path, const struct schema *schema, const bool *needed,
                              int threads, GPtrArray *images, GError **error)
{
    bool piped = strcmp(path, "-") == 0;
    FILE *file = piped ? stdin : fopen(path, "re");
    if (!file) {
        error_errno(error, ERROR_INPUT, path);
        return NULL;
    }
    off_t start = ftello(file);
    g_autoptr(Survey) survey = schema ? NULL : survey_create();
    g_autoptr(GString) copy = survey && start < 0 ? g_string_new(NULL) : NULL;
    struct pass pass = {
        {file, piped ? "standard input" : path, 0}, threads, schema, NULL, survey, copy};
    bool sound = read_through(&pass, error) && (pass.scenes || read_again(&pass, start, error));
    if (!piped)
        fclose(file);
    g_autoptr(SceneReader) scenes = pass.scenes;
    struct facts *facts =
        sound ? scene_reader_finish(scenes, schema ? needed : NULL, images, error) : NULL;
    if (sound && !facts)
        g_prefix_error(error, "%s: ", pass.passages.path);
    return facts;
}
