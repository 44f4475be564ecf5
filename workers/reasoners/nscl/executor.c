#include "workers/reasoners/nscl/executor.h"

#include <math.h>

/* The first parameters. Those of the nodes follow in preorder. All but two pass through a sigmoid.
 */
enum { OUTPUT_GAIN, OUTPUT_BIAS, PRESENCE_NO, PRESENCE_YES, FIXED_PARAMETERS };

static const double SURE = 5, MARGIN = 1e-6;
static const float NEGLIGIBLE = 0.01f;

/* One number on the tape, with its derivatives by up to three earlier ones. Step i is the weight
 * of parameter i; the steps of the first two stand for the constants 0 and 1. */
struct step {
    float value, adjoint;
    int inputs[3];
    float slopes[3];
};

enum { ZERO, ONE };
enum { FIRST_ROOM = 1024 };

struct run {
    const struct facts *facts;
    size_t scene;
    int count, objects[FACTS_MAX_OBJECTS], presence[FACTS_MAX_OBJECTS];
    int next_parameter;
    struct step *tape;
    int length, room;
};

static double sigmoid(double x)
{
    return 1 / (1 + exp(-x));
}

static int parameters_of(const struct schema *schema, const struct rule_node *node)
{
    if (node->kind == RULE_VALUE) /* the last is for an unknown value */
        return schema->concepts[node->subject].width + 1;
    return node->kind == RULE_COMPARE || node->kind == RULE_RELATED ? 2 : 0;
}

static void append_parameters(const struct schema *schema, const struct rule_node *node,
                              GArray *out)
{
    int meant = node->kind == RULE_VALUE ? node->value : 1;
    for (int i = 0; i < parameters_of(schema, node); i++)
        g_array_append_vals(out, &(double){i == meant ? SURE : -SURE}, 1);
    for (unsigned i = 0; i < node->children->len; i++)
        append_parameters(schema, rule_child(node, i), out);
}

GArray *executor_initial_parameters(const struct rule *program)
{
    GArray *parameters = g_array_new(false, false, sizeof(double));
    g_array_append_vals(parameters, (double[]){1, 0, -SURE, SURE}, FIXED_PARAMETERS);
    append_parameters(program->schema, program->root, parameters);
    return parameters;
}

static int record(struct run *run, struct step step)
{
    if (run->length == run->room)
        run->tape = g_renew(struct step, run->tape, run->room *= 2);
    run->tape[run->length] = step;
    return run->length++;
}

/* `yes` with probability `condition`, else `no`. Every operation is built from this one. */
static int choose(struct run *run, int condition, int yes, int no)
{
    float p = run->tape[condition].value, a = run->tape[yes].value, b = run->tape[no].value;
    return record(run, (struct step){b + p * (a - b), 0, {condition, yes, no}, {a - b, p, 1 - p}});
}

/* The mean of `count` weights from `first` on by their chances, the last taking what is left. */
static int weigh(struct run *run, int first, const float *chances, int count)
{
    int sum = first + count - 1, last = sum;
    for (int i = 0; i < count - 1; i++) {
        float p = chances[i], difference = run->tape[first + i].value - run->tape[last].value;
        if (p > 0)
            sum = record(run, (struct step){run->tape[sum].value + p * difference,
                                            0,
                                            {sum, first + i, last},
                                            {1, p, -p}});
    }
    return sum;
}

static int weigh_truth(struct run *run, int first, float chance)
{
    return weigh(run, first, &(float){1 - chance}, 2);
}

static void execute(struct run *run, const struct rule_node *node, int rows, int *out);

static void filter(struct run *run, const struct rule_node *test, int first, int rows, int *out)
{
    const struct facts *facts = run->facts;
    const struct schema_concept *entry = &facts->schema->concepts[test->subject];
    for (int i = 0; i < rows; i++) {
        const float *row = entry->scope == CONCEPT_OF_IMAGE
                               ? facts_image(facts, run->scene)
                               : facts_object(facts, run->scene, run->objects[i]);
        out[i] = test->kind == RULE_VALUE
                     ? weigh(run, first, row + entry->column, entry->width + 1)
                     : weigh_truth(run, first, rule_test_probability(facts->schema, test, row));
    }
}

/* The soft set of the objects that are there and fit the node's first child. */
static void select_members(struct run *run, const struct rule_node *node, int *members)
{
    execute(run, rule_child(node, 0), run->count, members);
    for (int i = 0; i < run->count; i++)
        members[i] = choose(run, run->presence[i], members[i], ZERO);
}

static void relate(struct run *run, const struct rule_node *node, int first, int *out)
{
    int members[FACTS_MAX_OBJECTS];
    select_members(run, node, members);
    for (int a = 0; a < run->count; a++) {
        out[a] = ZERO;
        for (int b = 0; b < run->count; b++) {
            if (a == b)
                continue;
            int related = weigh_truth(run, first,
                                      facts_related(run->facts, run->scene, node->subject,
                                                    run->objects[a], run->objects[b]));
            out[a] = choose(run, choose(run, members[b], related, ZERO), ONE, out[a]);
        }
    }
}

/* accepts[k] is the chance of ending within the bounds, having counted k of the other objects. */
static int count(struct run *run, const struct rule_node *node)
{
    int members[FACTS_MAX_OBJECTS], accepts[FACTS_MAX_OBJECTS + 2] = {ZERO};
    int top = node->high == RULE_UNBOUNDED ? node->low : node->high + 1;
    select_members(run, node, members);
    for (int k = 0; k <= top; k++)
        accepts[k] = k >= node->low && k <= node->high ? ONE : ZERO;
    for (int i = 0; i < run->count; i++)
        for (int k = 0; k < top; k++)
            accepts[k] = choose(run, members[i], accepts[k + 1], accepts[k]);
    return accepts[0];
}

static int for_all(struct run *run, const struct rule_node *node)
{
    int members[FACTS_MAX_OBJECTS], fits[FACTS_MAX_OBJECTS], all = ONE;
    select_members(run, node, members);
    execute(run, rule_child(node, 1), run->count, fits);
    for (int i = 0; i < run->count; i++)
        all = choose(run, choose(run, members[i], fits[i], ONE), all, ZERO);
    return all;
}

static void join(struct run *run, const struct rule_node *node, int rows, int *out)
{
    int part[FACTS_MAX_OBJECTS];
    for (int row = 0; row < rows; row++)
        out[row] = node->kind == RULE_OR ? ZERO : ONE;
    for (unsigned i = 0; i < node->children->len; i++) {
        execute(run, rule_child(node, i), rows, part);
        for (int row = 0; row < rows; row++)
            out[row] = node->kind == RULE_AND  ? choose(run, part[row], out[row], ZERO)
                       : node->kind == RULE_OR ? choose(run, part[row], ONE, out[row])
                                               : choose(run, part[row], ZERO, ONE);
    }
}

/* Writes a step for each object if the node is a description, and one if it is a statement. */
static void execute(struct run *run, const struct rule_node *node, int rows, int *out)
{
    int first = run->next_parameter;
    run->next_parameter += parameters_of(run->facts->schema, node);
    if (node->kind == RULE_VALUE || node->kind == RULE_COMPARE)
        filter(run, node, first, rows, out);
    else if (node->kind == RULE_RELATED)
        relate(run, node, first, out);
    else if (node->kind == RULE_COUNT)
        *out = count(run, node);
    else if (node->kind == RULE_ALL)
        *out = for_all(run, node);
    else
        join(run, node, rows, out);
}

static void propagate(struct run *run, int parameters, double *gradient)
{
    for (int i = run->length - 1; i >= parameters; i--) {
        const struct step *step = &run->tape[i];
        for (int k = 0; k < 3; k++)
            run->tape[step->inputs[k]].adjoint += step->adjoint * step->slopes[k];
    }
    for (int i = PRESENCE_NO; i < parameters; i++)
        gradient[i] += run->tape[i].adjoint * run->tape[i].value * (1 - run->tape[i].value);
}

double executor_run(const struct rule *program, const GArray *parameters, const struct facts *facts,
                    size_t scene, bool label, double *gradient)
{
    const double *values = &g_array_index(parameters, double, 0);
    struct run run = {facts, scene, .next_parameter = FIXED_PARAMETERS,
                      .tape = g_new(struct step, FIRST_ROOM), .room = FIRST_ROOM};
    for (int i = 0; i < (int)parameters->len; i++)
        record(&run, (struct step){.value = i <= ONE ? (float)i : (float)sigmoid(values[i])});
    for (int object = 0; object < facts_objects_in(facts, scene); object++) {
        float presence = facts_object(facts, scene, object)[OBJECT_PRESENCE];
        if (presence < NEGLIGIBLE)
            continue;
        run.presence[run.count] = weigh_truth(&run, PRESENCE_NO, presence);
        run.objects[run.count++] = object;
    }
    int answer = ZERO;
    execute(&run, program->root, 1, &answer);
    double yes = CLAMP(run.tape[answer].value, 0, 1) + MARGIN, no = 1 + 2 * MARGIN - yes;
    double log_odds = values[OUTPUT_GAIN] * log(yes / no) + values[OUTPUT_BIAS];
    if (gradient) {
        double slope = sigmoid(log_odds) - label;
        gradient[OUTPUT_GAIN] += slope * log(yes / no);
        gradient[OUTPUT_BIAS] += slope;
        run.tape[answer].adjoint = (float)(slope * values[OUTPUT_GAIN] * (1 / yes + 1 / no));
        propagate(&run, (int)parameters->len, gradient);
    }
    g_free(run.tape);
    return log_odds;
}
