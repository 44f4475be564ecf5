#include "workers/reasoners/ilp/language.h"

#include <string.h>

#define MAX_COMBINATIONS 256 /* of constants in one set of columns */
#define MAX_SIGNATURES 512   /* of an invented predicate */
#define LEAST_DEPTH 256
#define SPARE_ITEMS 16

static const struct quota *quota_at(const struct language *language, uint32_t index)
{
    return &g_array_index(language->bias->quotas, struct quota, index);
}

void language_use(const struct language *language, const struct symbol *symbol, uint32_t fresh,
                  struct usage *usage)
{
    for (uint32_t i = 0; i < symbol->arity; i++)
        if (fresh >> i & 1)
            usage->counts[0]++;
    for (uint32_t index = 0; index < language->bias->quotas->len; index++) {
        const struct quota *quota = quota_at(language, index);
        if (quota->predicate == symbol->name)
            usage->counts[1 + index]++;
        for (uint32_t i = 0; quota->type && i < symbol->arity; i++)
            if (fresh >> i & 1 && symbol->types[i] == quota->type)
                usage->counts[1 + index]++;
    }
}

/* What the head's own variables use. */
static struct usage head_usage(const struct language *language, const struct symbol *head)
{
    struct usage usage = {0};
    struct symbol nameless = *head;
    nameless.name = TERM_NIL;
    language_use(language, &nameless, UINT32_MAX, &usage);
    return usage;
}

bool language_allowance(const struct language *language, const struct symbol *head,
                        struct usage *allowance)
{
    struct usage used = head_usage(language, head);
    *allowance = (struct usage){{(uint8_t)language->bias->max_vars}};
    for (uint32_t i = 0; i < language->bias->quotas->len; i++)
        allowance->counts[1 + i] = (uint8_t)quota_at(language, i)->most;
    if (!usage_within(&used, allowance))
        return false;
    for (size_t i = 0; i < sizeof used.counts; i++)
        allowance->counts[i] -= used.counts[i];
    return true;
}

uint32_t language_needs(const struct language *language, const struct symbol *head)
{
    const struct bias *bias = language->bias;
    uint32_t needs = bias->non_datalog ? bias->required_head_vars : UINT32_MAX;
    needs &= (1u << head->arity) - 1;
    for (uint32_t i = 0; i < bias->quotas->len; i++) {
        const struct quota *quota = quota_at(language, i);
        if (quota->least && (quota->predicate || !(head->meets & NEEDS_QUOTA(i))))
            needs |= NEEDS_QUOTA(i);
    }
    return needs;
}

uint32_t language_banned(const struct language *language, const struct symbol *symbol,
                         const uint8_t *variables)
{
    if (!language->banning)
        return 0;
    uint8_t written[BIAS_MAX_ARITY];
    for (uint32_t i = 0; i < symbol->written_arity; i++)
        written[i] = symbol->written[i] ? BIAS_MAX_VARS : *variables++;
    return bias_banned(language->bias, symbol->name, symbol->written_arity, written);
}

static void add_symbol(struct language *language, struct symbol symbol)
{
    struct usage usage = {0};
    language_use(language, &symbol, UINT32_MAX, &usage);
    symbol.meets = 0;
    for (uint32_t i = 0; i < language->bias->quotas->len; i++)
        symbol.meets |= usage.counts[1 + i] ? NEEDS_QUOTA(i) : 0;
    g_array_append_val(language->symbols, symbol);
}

static struct symbol symbol_of(const struct declaration *declared)
{
    struct symbol symbol = {.name = declared->name,
                            .arity = declared->arity,
                            .inputs = declared->inputs,
                            .written_arity = declared->arity};
    memcpy(symbol.types, declared->types, sizeof symbol.types);
    return symbol;
}

static bool is_symmetric(const struct symbol *symbol)
{
    const struct tuples *rows = &symbol->relation->table;
    if (symbol->arity != 2 || symbol->types[0] != symbol->types[1] || symbol->inputs % 3 != 0)
        return false;
    for (uint32_t i = 0; i < rows->count; i++)
        if (tuples_find(rows, (term_id[]){tuples_at(rows, i)[1], tuples_at(rows, i)[0]}) ==
            TUPLES_ABSENT)
            return false;
    return true;
}

/* Equal for symbols that can replace each other anywhere. */
static uint64_t meaning_of(const struct language *language, const struct symbol *symbol)
{
    bool named = symbol->relation->prolog || language->banning;
    for (uint32_t i = 0; i < language->bias->quotas->len; i++)
        named |= quota_at(language, i)->predicate == symbol->name;
    uint64_t hash = hash_step(named ? language->symbols->len : 0, (uint64_t)symbol->inputs << 32);
    for (uint32_t i = 0; i < symbol->arity; i++)
        hash = hash_step(hash, symbol->types[i] + 1);
    const struct tuples *rows = &symbol->relation->table;
    uint64_t sum = hash_finish(hash);
    for (uint32_t row = 0; row < rows->count; row++) {
        hash = 0;
        for (uint32_t i = 0; i < symbol->arity; i++)
            hash = hash_step(hash, tuples_at(rows, row)[i]);
        sum += hash_finish(hash);
    }
    return sum;
}

/* Takes over `relation`. A symbol that is never true or that equals an earlier one is dropped. */
static void add_background(struct language *language, struct tuples *meanings, struct symbol symbol,
                           struct relation *relation)
{
    g_ptr_array_add(language->relations, relation);
    symbol.relation = relation;
    uint64_t meaning = meaning_of(language, &symbol);
    if ((!relation->prolog && relation->table.count == 0) || !tuples_insert_key(meanings, meaning))
        return;
    language->computed |= relation->prolog != NULL;
    symbol.symmetric = !relation->prolog && !language->banning && is_symmetric(&symbol);
    add_symbol(language, symbol);
}

/* Adds a symbol for each combination of constants that `columns` of `general` hold. */
static void add_constants_in(struct language *language, struct tuples *meanings,
                             const struct symbol *general, uint32_t columns)
{
    const struct relation_index *index = relation_index(general->relation, columns);
    uint32_t groups = index->span ? index->span : index->groups.count;
    for (uint32_t group = 0; group < groups; group++) {
        uint32_t first = index->starts[group], count = index->starts[group + 1] - first;
        if (count == 0)
            continue;
        struct symbol symbol = {.name = general->name, .written_arity = general->arity};
        struct tuples rows = tuples_start(general->arity - bits_in_word(columns), count);
        for (uint32_t row = first; row < first + count; row++) {
            term_id rest[BIAS_MAX_ARITY] = {0};
            symbol.arity = 0;
            for (uint32_t i = 0; i < general->arity; i++) {
                term_id value = index->rows[(size_t)row * general->arity + i];
                if (columns >> i & 1) {
                    symbol.written[i] = value;
                    continue;
                }
                symbol.types[symbol.arity] = general->types[i];
                symbol.inputs |= (general->inputs >> i & 1) << symbol.arity;
                rest[symbol.arity++] = value;
            }
            tuples_add(&rows, rest);
        }
        add_background(language, meanings, symbol, relation_stored(rows));
    }
}

/* Adds Variable = constant for the values of each head argument that has few. */
static void add_head_constants(struct language *language, struct tuples *meanings)
{
    const struct task *task = language->task;
    for (uint32_t column = 0; column < task->bias->head.arity; column++) {
        struct tuples values = tuples_start(1, 0);
        for (uint32_t i = 0; i < task->positive_count; i++)
            tuples_add(&values, task_example(task, i) + column);
        bool few = values.count <= LANGUAGE_MAX_CONSTANTS && values.count < task->positive_count;
        for (uint32_t i = 0; few && i < values.count; i++) {
            struct symbol symbol = {.name = term_atom(task->terms, "="),
                                    .arity = 1,
                                    .types = {task->bias->head.types[column]},
                                    .written_arity = 2,
                                    .written = {TERM_NONE, values.items[i]}};
            add_background(language, meanings, symbol,
                           relation_stored(tuples_of(&values.items[i], 1, 1)));
        }
        tuples_finish(&values);
    }
}

static void add_constants(struct language *language, struct tuples *meanings)
{
    for (uint32_t index = 1, count = language->symbols->len; index < count; index++) {
        const struct symbol general = *language_symbol(language, index);
        for (uint32_t columns = 1; !general.relation->prolog && columns + 1 < 1u << general.arity;
             columns++) {
            uint32_t combinations = 1;
            for (uint32_t i = 0; i < general.arity && combinations <= MAX_COMBINATIONS; i++) {
                uint32_t distinct = columns >> i & 1 ? general.relation->distinct[i] : 1;
                combinations *=
                    distinct <= LANGUAGE_MAX_CONSTANTS ? distinct : MAX_COMBINATIONS + 1;
            }
            if (combinations <= MAX_COMBINATIONS && language->symbols->len < LANGUAGE_MAX_SYMBOLS)
                add_constants_in(language, meanings, &general, columns);
        }
    }
    add_head_constants(language, meanings);
}

static void add_negations(struct language *language)
{
    for (uint32_t index = 1, count = language->symbols->len; index < count; index++) {
        struct symbol symbol = *language_symbol(language, index);
        symbol.negated = true;
        symbol.inputs = (1u << symbol.arity) - 1;
        add_symbol(language, symbol);
    }
}

/* The first of inv1, inv2, ... after number *last that the task does not use. */
static term_id unused_name(const struct language *language, uint32_t *last)
{
    for (;;) {
        g_autofree char *text = g_strdup_printf("inv%u", ++*last);
        term_id name = term_atom(language->task->terms, text);
        bool used = name == language->bias->head.name;
        for (uint32_t arity = 1; arity <= BIAS_MAX_ARITY; arity++)
            used |= task_find(language->task, name, arity) != NULL;
        if (!used)
            return name;
    }
}

/* Gives inv<k> every arity, list of types and, if the bias has them, of directions. */
static void add_inventions(struct language *language)
{
    struct tuples types = tuples_start(1, 0);
    uint32_t max_arity = 1, last_name = 0, ways = language->bias->directed ? 2 : 1;
    for (uint32_t index = 0; index < language->first_invented; index++) {
        const struct symbol *symbol = language_symbol(language, index);
        max_arity = MAX(max_arity, symbol->arity);
        for (uint32_t i = 0; i < symbol->arity; i++)
            tuples_add(&types, &symbol->types[i]);
    }
    for (uint32_t invention = 1; invention < language->bias->max_clauses; invention++) {
        term_id name = unused_name(language, &last_name);
        for (uint32_t arity = 1, signatures = 1; arity <= max_arity; arity++) {
            signatures *= types.count * ways;
            language->abridged |= signatures > MAX_SIGNATURES;
            if (signatures > MAX_SIGNATURES)
                break;
            for (uint32_t signature = 0; signature < signatures; signature++) {
                struct symbol symbol = {
                    .name = name, .arity = arity, .invention = invention, .written_arity = arity};
                for (uint32_t i = 0, rest = signature; i < arity; i++, rest /= types.count * ways) {
                    symbol.inputs |= rest % ways << i;
                    symbol.types[i] = types.items[rest / ways % types.count];
                }
                add_symbol(language, symbol);
            }
        }
    }
    tuples_finish(&types);
}

/* Among all terms read. A list is stored after its tail. */
static uint32_t longest_list(const struct terms *terms)
{
    g_autofree uint32_t *lengths = g_new0(uint32_t, terms->count);
    uint32_t longest = 0;
    for (term_id id = 1; id < terms->count; id++) {
        if (term_is_cons(terms, id))
            lengths[id] = 1 + lengths[term_arguments(terms, id)[1]];
        longest = MAX(longest, lengths[id]);
    }
    return longest;
}

/* Tries each way to fill the arguments from `position` on with head variables or others. */
static void find_sensitive(struct language *language, const struct symbol *symbol,
                           uint8_t *variables, uint32_t position, uint32_t used)
{
    const struct declaration *head = &language->bias->head;
    for (uint8_t variable = 0; position < symbol->arity && variable <= head->arity; variable++) {
        bool in_head = variable < head->arity;
        if (in_head && (used >> variable & 1 || head->types[variable] != symbol->types[position]))
            continue;
        variables[position] = variable;
        find_sensitive(language, symbol, variables, position + 1, used | 1u << variable);
    }
    for (uint32_t i = 0; position == symbol->arity && i < symbol->arity; i++) {
        uint8_t variable = variables[i];
        uint32_t banned = language_banned(language, symbol, variables);
        variables[i] = BIAS_MAX_VARS;
        if (banned & ~language_banned(language, symbol, variables))
            language->sensitive |= 1u << variable;
        variables[i] = variable;
    }
}

static bool add_declared(struct language *language, struct tuples *meanings, GError **error)
{
    const GArray *body = language->bias->body;
    for (guint i = 0; i < body->len; i++) {
        struct declaration *declared = &g_array_index(body, struct declaration, i);
        struct relation *relation;
        if (!background_relation(&language->background, declared, &relation, error))
            return false;
        if (relation)
            add_background(language, meanings, symbol_of(declared), relation);
        else
            g_ptr_array_add(language->undefined, declared);
    }
    return true;
}

struct language *language_create(const struct task *task, struct language_options options,
                                 const struct stop *stop, GError **error)
{
    uint32_t longest = task->bias->recursion ? longest_list(task->terms) : 0;
    struct language *language = g_new(struct language, 1);
    *language = (struct language){
        .task = task,
        .bias = task->bias,
        .background = {task, stop, NULL},
        .symbols = g_array_new(false, false, sizeof(struct symbol)),
        .relations = g_ptr_array_new_with_free_func((GDestroyNotify)relation_destroy),
        .undefined = g_ptr_array_new(),
        .negating = options.negation,
        .banning = g_hash_table_size(task->bias->bans) > 0,
        .max_depth = CLAMP(2 * longest, LEAST_DEPTH, LANGUAGE_MAX_DEPTH),
        .max_list = longest ? longest + SPARE_ITEMS : UINT32_MAX};
    add_symbol(language, symbol_of(&task->bias->head));
    struct tuples meanings = tuples_start(2, 0);
    bool built = add_declared(language, &meanings, error);
    if (built && options.constants)
        add_constants(language, &meanings);
    tuples_finish(&meanings);
    if (options.negation)
        add_negations(language);
    language->first_invented = language->symbols->len;
    for (uint32_t i = 0; language->banning && i < language->first_invented; i++)
        find_sensitive(language, language_symbol(language, i), (uint8_t[BIAS_MAX_ARITY]){0}, 0, 0);
    if (task->bias->invention)
        add_inventions(language);
    if (built && language->symbols->len > LANGUAGE_MAX_SYMBOLS)
        built = error_input(error, "constants and negation give more than %d kinds of literal",
                            LANGUAGE_MAX_SYMBOLS);
    if (!built)
        g_clear_pointer(&language, language_destroy);
    return language;
}

void language_destroy(struct language *language)
{
    if (!language)
        return;
    g_array_unref(language->symbols);
    g_ptr_array_unref(language->relations);
    g_ptr_array_unref(language->undefined);
    g_free(language);
}
