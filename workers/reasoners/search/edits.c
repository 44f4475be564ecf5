#include "workers/reasoners/search/edits.h"

/* How long a chain of relations may grow. */
enum { MAX_CHAIN = 2 };

struct editor {
    struct vocabulary *vocabulary;
    const GArray *anchors;
    int chain; /* the relations that lead to the description being edited */
    GArray *out;
};

static void add_term(const struct editor *editor, struct description description, int term)
{
    if (editor->chain > 0 && vocabulary_term(editor->vocabulary, term)->of_image)
        return;
    if (description_add(editor->vocabulary, &description, term))
        g_array_append_val(editor->out, description);
}

static void add_key(const struct editor *editor, struct description description,
                    struct term_key key)
{
    add_term(editor, description, vocabulary_intern(editor->vocabulary, key));
}

static int relation_count(const struct editor *editor)
{
    return editor->vocabulary->planes->facts->schema->relation_count;
}

static void move_threshold(const struct editor *editor, struct description rest,
                           struct term_key key)
{
    int cut = key.value, cuts = (int)editor->vocabulary->cuts[key.subject]->len;
    for (int step = 1; step < cuts; step *= 2) {
        for (int sign = -1; sign <= 1; sign += 2) {
            key.value = CLAMP(cut + sign * step, 0, cuts - 1);
            add_key(editor, rest, key);
        }
    }
}

static void edit(const struct editor *editor, struct description description);

static void edit_relation(const struct editor *editor, struct description rest, struct term_key key)
{
    for (int relation = 0; relation < relation_count(editor); relation++) {
        add_key(editor, rest, (struct term_key){RULE_RELATED, relation, 0, key.negated, key.other});
        if (editor->chain == 0 && !key.negated) /* the same pair, seen from its other end */
            add_key(editor, key.other, (struct term_key){RULE_RELATED, relation, 0, false, rest});
    }
    add_key(editor, rest, (struct term_key){RULE_RELATED, key.subject, 0, !key.negated, key.other});
    g_autoptr(GArray) others = g_array_new(false, false, sizeof(struct description));
    edit(&(struct editor){editor->vocabulary, editor->anchors, editor->chain + 1, others},
         key.other);
    for (unsigned i = 0; i < others->len; i++) {
        key.other = g_array_index(others, struct description, i);
        add_key(editor, rest, key);
    }
}

static void edit_term(const struct editor *editor, struct description rest, struct term_key key)
{
    g_array_append_val(editor->out, rest);
    if (key.kind == RULE_RELATED) {
        edit_relation(editor, rest, key);
        return;
    }
    if (key.kind == RULE_COMPARE)
        move_threshold(editor, rest, key);
    for (int term = 0; term < editor->vocabulary->basic; term++)
        if (vocabulary_term(editor->vocabulary, term)->key.subject == key.subject)
            add_term(editor, rest, term);
}

static void edit(const struct editor *editor, struct description description)
{
    for (int term = 0; term < editor->vocabulary->basic; term++)
        add_term(editor, description, term);
    for (int i = 0; i < description.count; i++)
        edit_term(editor, description_without(description, i),
                  vocabulary_term(editor->vocabulary, description.terms[i])->key);
    if (editor->chain >= MAX_CHAIN || description_of_image(editor->vocabulary, &description))
        return;
    for (unsigned i = 0; i < editor->anchors->len; i++) {
        struct description other = g_array_index(editor->anchors, struct description, i);
        if (editor->chain > 0 && other.count > 1)
            continue;
        for (int relation = 0; relation < relation_count(editor); relation++)
            for (int negated = 0; negated <= (editor->chain == 0); negated++)
                add_key(editor, description,
                        (struct term_key){RULE_RELATED, relation, 0, negated, other});
    }
}

void edits_list(struct vocabulary *vocabulary, struct description description,
                const GArray *anchors, GArray *out)
{
    edit(&(struct editor){vocabulary, anchors, 0, out}, description);
}
