/* groundwork ask: evaluates the model of an OpenAI-compatible server on an explanation's cases. */
#include <stdio.h>

#include "base/file.h"
#include "cli/command.h"
#include "cli/options.h"
#include "cli/tuning/vlm.h"
#include "proto/process.h"
#include "workers/explain/cases/casebook.h"
#include "workers/explain/consult.h"
#include "workers/explain/vlm/evaluation.h"
#include "workers/explain/vlm/prompt.h"

enum { MAX_CONCURRENCY = 256, MAX_RETRIES = 20, MAX_SECONDS = 86400, MAX_PROMPT_BYTES = 1 << 20 };

static struct {
    char *server, *out, *model, *split, *limit, *id, **corrections, *prompt, *pixels, **fields;
    char *concurrency, *timeout, *retries, *proxy;
    gboolean intervene, restate;
} given;

static const GOptionEntry options[] = {
    {"server", 0, 0, G_OPTION_ARG_STRING, &given.server,
     "Where to send the images; its key is read from GROUNDWORK_API_KEY", "URL"},
    {"out", 0, 0, G_OPTION_ARG_FILENAME, &given.out, "The folder for answers and metrics", "DIR"},
    {"model", 0, 0, G_OPTION_ARG_STRING, &given.model, "Default: the server's only model", "NAME"},
    {"split", 0, 0, G_OPTION_ARG_STRING, &given.split, "test (the default), val or train", "NAME"},
    {"limit", 0, 0, G_OPTION_ARG_STRING, &given.limit, "Ask about only this many cases", "N"},
    {"intervene", 0, 0, G_OPTION_ARG_NONE, &given.intervene,
     "Also correct the false statements, and have the model go on from there", NULL},
    {"case", 0, 0, G_OPTION_ARG_STRING, &given.id, "Ask about one case, and print its chain", "ID"},
    {"correct", 0, 0, G_OPTION_ARG_STRING_ARRAY, &given.corrections,
     "Correct a concept of that case, and print the new diagnosis", "CONCEPT=VALUE"},
    {"restate", 0, 0, G_OPTION_ARG_NONE, &given.restate,
     "Put corrections in the question, for a server that cannot continue an answer", NULL},
    {"prompt", 0, 0, G_OPTION_ARG_FILENAME, &given.prompt, "Ask with this file's text", "FILE"},
    {"pixels", 0, 0, G_OPTION_ARG_STRING, &given.pixels, VLM_PIXELS_HELP, "N"},
    {"set", 0, 0, G_OPTION_ARG_STRING_ARRAY, &given.fields,
     "Set a field of each request, or with null remove it", "KEY=VALUE"},
    {"concurrency", 0, 0, G_OPTION_ARG_STRING, &given.concurrency,
     "Requests under way at once (default 8)", "N"},
    {"timeout", 0, 0, G_OPTION_ARG_STRING, &given.timeout, "Seconds an attempt (default 300)", "S"},
    {"retries", 0, 0, G_OPTION_ARG_STRING, &given.retries, "Further attempts (default 4)", "N"},
    {"proxy", 0, 0, G_OPTION_ARG_STRING, &given.proxy,
     "Go through this proxy; those of the environment are ignored", "URL"},
    {0},
};

static bool check_call(GError **error)
{
    if (!given.server || !given.out)
        return error_input(error, "name the server that may see the images with --server, and a "
                                  "folder for its answers with --out");
    if (given.corrections && !given.id)
        return error_input(error, "--correct needs --case");
    if (given.id && (given.intervene || given.limit || given.split))
        return error_input(error, "--case goes with none of --intervene, --limit and --split");
    return evaluation_check_folder(given.out, error);
}

static struct server *open_server(GError **error)
{
    const char *key = g_getenv("GROUNDWORK_API_KEY");
    struct server_options chosen = {given.server,   key && *key ? key : NULL, given.proxy,
                                    SERVER_TIMEOUT, SERVER_RETRIES,           vlm_stops};
    guint64 retries = SERVER_RETRIES;
    if (!option_real("timeout", given.timeout, 0.01, MAX_SECONDS, &chosen.timeout, error) ||
        !option_whole("retries", given.retries, 0, MAX_RETRIES, &retries, error))
        return NULL;
    chosen.retries = (int)retries;
    return server_open(&chosen, error);
}

static const struct server *running_server(void *server, GError **error G_GNUC_UNUSED)
{
    return server;
}

static char *read_prompt(const struct lexicon *lexicon, GError **error)
{
    size_t size;
    if (!given.prompt)
        return prompt_text(lexicon);
    g_autofree char *text = file_read(given.prompt, MAX_PROMPT_BYTES, &size, error);
    if (text && g_utf8_validate_len(text, size, NULL))
        return g_steal_pointer(&text);
    if (text)
        error_input(error, "%s: not UTF-8 text", given.prompt);
    return NULL;
}

static bool read_numbers(struct inquiry *inquiry, struct evaluation *evaluation, GError **error)
{
    guint64 pixels = PROMPT_PIXELS, concurrency = 8, limit = 0;
    int split = DATASET_TEST;
    if (!option_choice("split", given.split, dataset_part_names, &split, error) ||
        !option_whole("pixels", given.pixels, PROMPT_MIN_PIXELS, PROMPT_MAX_PIXELS, &pixels,
                      error) ||
        !option_whole("concurrency", given.concurrency, 1, MAX_CONCURRENCY, &concurrency, error) ||
        !option_whole("limit", given.limit, 1, G_MAXINT, &limit, error))
        return false;
    inquiry->pixels = (int)pixels;
    inquiry->concurrency = (int)concurrency;
    evaluation->split = split;
    evaluation->limit = limit;
    return true;
}

static bool read_corrections(const char *explanation, struct chain *corrections, GError **error)
{
    g_autoptr(Consultant) consultant = consultant_open(explanation, 1, error);
    for (char **text = given.corrections; consultant && text && *text; text++)
        if (!consultant_parse(consultant, *text, corrections, error))
            return false;
    return consultant;
}

/* A correction replaces what was said of its concept or, if it affirms one, of its whole group. */
static void apply_correction(const struct lexicon *lexicon, struct chain_statement correction,
                             struct chain *chain)
{
    for (int i = chain->count; i-- > 0;) {
        int term = chain->statements[i].term;
        if (term == correction.term ||
            (correction.present &&
             lexicon->terms[term].first == lexicon->terms[correction.term].first))
            chain_remove(chain, i);
    }
    chain_append(chain, correction.term, correction.present);
}

static bool print_answer(const struct inquiry *inquiry, size_t index, const struct chain *findings,
                         struct chain *chain, GError **error)
{
    if (!evaluation_ask_one(inquiry, index, findings, chain, error))
        return false;
    g_autofree char *text = chain_text(chain, inquiry->cases->lexicon);
    printf("%s%s\n", findings ? "after   " : given.corrections ? "before  " : "", text);
    return true;
}

static bool ask_about_case(const struct inquiry *inquiry, const char *explanation, GError **error)
{
    size_t index = 0;
    while (index < inquiry->cases->count &&
           !g_str_equal(inquiry->cases->entries[index].id, given.id))
        index++;
    if (index == inquiry->cases->count)
        return error_input(error, "%s has no case '%s'", explanation, given.id);
    g_auto(Chain) corrections = {0}, before = {0}, after = {0};
    if (!read_corrections(explanation, &corrections, error) ||
        !print_answer(inquiry, index, NULL, &before, error))
        return false;
    for (int i = 0; i < corrections.count; i++)
        apply_correction(inquiry->cases->lexicon, corrections.statements[i], &before);
    return corrections.count == 0 || print_answer(inquiry, index, &before, &after, error);
}

static bool ask_about_split(struct evaluation evaluation, const char *explanation, GError **error)
{
    g_autoptr(Explainer) explainer = explainer_read(explanation, error);
    evaluation.rules = explainer ? explainer->rules : NULL;
    g_autoptr(json_t) metrics = explainer ? evaluation_run(&evaluation, error) : NULL;
    if (metrics)
        evaluation_print(metrics);
    return metrics && evaluation_check_whole(metrics, given.out, error);
}

static bool ask(const char *explanation, GError **error)
{
    struct inquiry inquiry = {.restate = given.restate, .stops = vlm_stops};
    struct evaluation evaluation = {&inquiry, .intervene = given.intervene, .folder = given.out};
    if (!check_call(error) || !read_numbers(&inquiry, &evaluation, error))
        return false;
    g_autoptr(json_t) fields = vlm_fields(given.fields, error);
    if (json_object_get(fields, "messages") || json_object_get(fields, "stream"))
        return error_input(error, "--set cannot change 'messages' or 'stream'; see --prompt");
    g_autoptr(Server) server = fields ? open_server(error) : NULL;
    g_autoptr(Casebook) casebook = server ? casebook_read(explanation, error) : NULL;
    g_autofree char *prompt = casebook ? read_prompt(casebook->cases->lexicon, error) : NULL;
    g_autofree char *model = !prompt       ? NULL
                             : given.model ? g_strdup(given.model)
                                           : server_only_model(server, error);
    g_autoptr(Answers) answers = model ? answers_open(given.out, error) : NULL;
    if (!answers)
        return false;
    evaluation.about = casebook->about;
    inquiry.cases = casebook->cases;
    inquiry.start_server = running_server;
    inquiry.context = server;
    inquiry.source = server_address(server);
    inquiry.answers = answers;
    inquiry.model = model;
    inquiry.prompt = prompt;
    inquiry.fields = fields;
    process_catch_stops();
    return given.id ? ask_about_case(&inquiry, explanation, error)
                    : ask_about_split(evaluation, explanation, error);
}

static bool run(char **operands, GError **error)
{
    return ask(operands[0], error) || vlm_note_stop(error);
}

const struct command command_ask = {
    .name = "ask",
    .operands = "EXPLANATION",
    .summary = "Evaluate a vision-language model that an OpenAI-compatible server runs",
    .examples =
        "  groundwork ask why --server http://localhost:8080 --out zero-shot\n"
        "  groundwork ask why --server http://gpu7:8000 --model tuned --out tuned --intervene\n"
        "  groundwork ask why --server http://gpu7:8000 --out tuned --case 612 --correct "
        "streaks=irregular\n",
    .min_operands = 1,
    .max_operands = 1,
    .options = options,
    .run = run,
};
