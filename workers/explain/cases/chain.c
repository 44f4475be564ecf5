/* Chains as lists, as findings, as text and as JSON. */
#include "workers/explain/cases/chain.h"

#include <string.h>

#include "workers/explain/cases/beliefs.h"

void chain_append(struct chain *chain, int term, bool present)
{
    chain->statements = g_renew(struct chain_statement, chain->statements, chain->count + 1);
    chain->statements[chain->count++] = (struct chain_statement){(int16_t)term, present};
}

void chain_remove(struct chain *chain, int place)
{
    chain->count--;
    memmove(chain->statements + place, chain->statements + place + 1,
            (size_t)(chain->count - place) * sizeof *chain->statements);
}

struct chain chain_copy(const struct chain *chain)
{
    struct chain copy = *chain;
    copy.statements = g_memdup2(chain->statements, (size_t)chain->count * sizeof *copy.statements);
    return copy;
}

void chain_clear(struct chain *chain)
{
    g_clear_pointer(&chain->statements, g_free);
    chain->count = 0;
}

void chain_findings(const struct chain *chain, const struct lexicon *lexicon, int8_t *findings)
{
    memset(findings, FINDING_UNKNOWN, (size_t)lexicon->count);
    for (int i = 0; i < chain->count; i++)
        findings_set(lexicon, findings, chain->statements[i].term, chain->statements[i].present);
}

struct chain chain_of_findings(const struct lexicon *lexicon, const int8_t *findings, int diagnosis)
{
    struct chain chain = {.diagnosis = diagnosis};
    for (int i = 0; i < lexicon->count; i++) {
        const struct lexicon_term *term = &lexicon->terms[i];
        bool settled = memchr(findings + term->first, FINDING_PRESENT, (size_t)term->size);
        if (findings[i] == (settled ? FINDING_PRESENT : FINDING_ABSENT))
            chain_append(&chain, i, settled);
    }
    return chain;
}

void chain_drop_implied(struct chain *chain, const struct lexicon *lexicon)
{
    int8_t findings[LEXICON_MAX_CONCEPTS];
    chain_findings(chain, lexicon, findings);
    chain_clear(chain);
    *chain = chain_of_findings(lexicon, findings, chain->diagnosis);
    for (int i = chain->count; i-- > 0;) {
        struct chain_statement statement = chain->statements[i];
        const GArray *causes = lexicon->terms[statement.term].implied[!statement.present];
        bool implied = false;
        for (unsigned j = 0; j < causes->len; j++)
            implied |= findings[g_array_index(causes, int, j)] == statement.present;
        if (implied)
            chain_remove(chain, i);
    }
}

static void append_part(GString *text, const struct chain *chain, const struct lexicon *lexicon,
                        bool present)
{
    const char *joint = "";
    g_string_append(text, present ? "Present: " : "Absent: ");
    for (int i = 0; i < chain->count; i++) {
        if (chain->statements[i].present != present)
            continue;
        g_string_append(text, joint);
        g_string_append(text, lexicon->terms[chain->statements[i].term].phrase);
        joint = "; ";
    }
    g_string_append(text, *joint ? ". " : "nothing of note. ");
}

char *chain_text(const struct chain *chain, const struct lexicon *lexicon)
{
    GString *text = g_string_new(NULL);
    append_part(text, chain, lexicon, true);
    append_part(text, chain, lexicon, false);
    g_string_append_printf(text, "Diagnosis: %s.",
                           chain->diagnosis < 0 ? "none" : lexicon->classes[chain->diagnosis]);
    return g_string_free(text, false);
}

void chain_to_json(const struct chain *chain, const struct lexicon *lexicon, json_t *object)
{
    json_t *present = json_array(), *absent = json_array();
    for (int i = 0; i < chain->count; i++)
        json_array_append_new(chain->statements[i].present ? present : absent,
                              json_string(lexicon->terms[chain->statements[i].term].name));
    g_autofree char *text = chain_text(chain, lexicon);
    json_object_set_new(object, "prediction",
                        chain->diagnosis < 0 ? json_null()
                                             : json_string(lexicon->classes[chain->diagnosis]));
    json_object_set_new(object, "present", present);
    json_object_set_new(object, "absent", absent);
    json_object_set_new(object, "text", json_string(text));
}

static bool append_names(struct chain *chain, const struct lexicon *lexicon,
                         const struct json_node *object, bool present, GError **error)
{
    const char *key = present ? "present" : "absent";
    const struct json_node *names = node_member(object, key);
    if (!node_is(names, NODE_ARRAY))
        return error_input(error, "\"%s\" must be a list of concepts", key);
    NODE_EACH (name, NODE_ARRAY, names) {
        int term = lexicon_need(lexicon, name->text, error);
        if (term < 0)
            return false;
        chain_append(chain, term, present);
    }
    return true;
}

bool chain_from_json(struct chain *chain, const struct lexicon *lexicon,
                     const struct json_node *object, GError **error)
{
    const char *name = node_string(node_member(object, "prediction"));
    chain->diagnosis = name ? lexicon_need_class(lexicon, name, error) : -1;
    if (name && chain->diagnosis < 0)
        return false;
    return append_names(chain, lexicon, object, true, error) &&
           append_names(chain, lexicon, object, false, error);
}
