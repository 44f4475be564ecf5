/* What reasoners read: rules, facts, saved theories and Popper's task folders. */
#include <string.h>

#include "logic/facts_text.h"
#include "logic/rule.h"
#include "tests/fuzz/targets/files.h"
#include "workers/data/words.h"
#include "workers/reasoners/ilp/bias.h"
#include "workers/reasoners/ilp/reader.h"
#include "workers/reasoners/ilp/task.h"
#include "workers/reasoners/reasoner.h"

bool fuzz_rule(const struct fuzz_input *input, GError **error)
{
    g_autoptr(Rule) rule = rule_parse(fuzz_schema(), input->bytes, error);
    if (!rule)
        return false;
    g_autoptr(Facts) scene = fuzz_scene(fuzz_schema());
    g_autofree char *text = rule_to_text(rule);
    g_autoptr(Rule) again = rule_parse(fuzz_schema(), text, NULL);
    g_assert_true(again && rule_holds(again, scene, 0) == rule_holds(rule, scene, 0));
    g_free(rule_to_english(rule));
    return true;
}

bool fuzz_facts(const struct fuzz_input *input, GError **error)
{
    facts_destroy(facts_text_read(input->path, fuzz_schema(), NULL, 1, NULL, NULL));
    g_autoptr(Facts) facts = facts_text_read(input->path, NULL, NULL, 1, NULL, error);
    g_autoptr(GString) text = g_string_new(NULL);
    for (size_t scene = 0; facts && scene < facts->scene_count; scene++)
        facts_text_append(text, (struct facts_style){FACTS_JSONL, true}, facts, scene,
                          (struct facts_origin){"a.png", 1, 1, scene});
    return facts != NULL;
}

bool fuzz_theory(const struct fuzz_input *input, GError **error)
{
    g_autoptr(Theory) theory = theory_load(input->path, error);
    if (!theory)
        return false;
    g_autoptr(Facts) scene = fuzz_scene(theory_schema(theory));
    theory_judge(theory, scene, 0);
    for (enum theory_form form = THEORY_SUMMARY; form <= THEORY_SAVED; form++)
        g_free(theory_write(theory, form));
    return true;
}

bool fuzz_prolog(const struct fuzz_input *input, GError **error)
{
    struct terms *terms = terms_create();
    struct reader *reader =
        reader_create(terms, DIALECT_PROLOG, "bk.pl", input->bytes, input->size, error);
    g_autoptr(GString) text = g_string_new(NULL);
    struct statement statement;
    while (reader && reader_next(reader, &statement, error))
        for (uint32_t i = 0; i < statement.arity; i++)
            term_write(text, terms, statement.arguments[i]);
    g_clear_pointer(&reader, reader_destroy);
    terms_destroy(terms);
    return *error == NULL;
}

bool fuzz_bias(const struct fuzz_input *input, GError **error)
{
    struct terms *terms = terms_create();
    struct reader *reader =
        reader_create(terms, DIALECT_ASP, "bias.pl", input->bytes, input->size, error);
    struct bias *bias = reader ? bias_read(terms, reader, (struct bias_overrides){0}, error) : NULL;
    bool accepted = bias != NULL;
    g_clear_pointer(&bias, bias_destroy);
    g_clear_pointer(&reader, reader_destroy);
    terms_destroy(terms);
    return accepted;
}

/* Nothing in the files is run. */
bool fuzz_task(const struct fuzz_input *input, GError **error)
{
    if (!fuzz_write_parts(input, WORDS("bias.pl", "exs.pl", "bk.pl"), error))
        return false;
    struct task *task = task_load(input->folder, (struct bias_overrides){0}, error);
    bool accepted = task != NULL;
    task_destroy(task);
    return accepted;
}
