#include "workers/report/draw/diagram.h"

#include <math.h>
#include <string.h>

#include "base/json.h"
#include "workers/report/draw/style.h"

#define QUOTED "(\"(?:[^\"\\\\]|\\\\.)*\")"
#define STATEMENT "^ *(\\w+)(?: -> (\\w+))?(?: \\[label=" QUOTED "(.*)\\])?;$"

enum { NODE_HEIGHT = 21, NODE_PADDING = 4, NODE_GAP = 5, LEVEL_PITCH = 40 };
enum { NET_NODE_ROOM = 92, NET_PITCH = 42, EDGE_ROOM = 34, TITLE_LINE = 9 };

struct node {
    char *name, *title, *detail;
    bool filled, positive;
    struct box box;
    bool placed;
};

struct edge {
    struct node *from, *to;
    char *label;
};

struct diagram {
    GPtrArray *nodes;
    GArray *edges;
    struct drawing *figure;
};

static void free_node(void *data)
{
    struct node *node = data;
    g_free(node->name);
    g_free(node->title);
    g_free(node->detail);
    g_free(node);
}

static void clear_edge(void *edge)
{
    g_free(((struct edge *)edge)->label);
}

static struct node *node_named(struct diagram *diagram, const char *name)
{
    for (guint i = 0; i < diagram->nodes->len; i++)
        if (strcmp(((struct node *)diagram->nodes->pdata[i])->name, name) == 0)
            return diagram->nodes->pdata[i];
    struct node *node = g_new(struct node, 1);
    *node = (struct node){g_strdup(name), g_strdup(name), .detail = g_strdup("")};
    g_ptr_array_add(diagram->nodes, node);
    return node;
}

static void read_statement(struct diagram *diagram, const GMatchInfo *match)
{
    g_autofree char *from = g_match_info_fetch(match, 1), *to = g_match_info_fetch(match, 2);
    g_autofree char *quoted = g_match_info_fetch(match, 3), *rest = g_match_info_fetch(match, 4);
    g_autoptr(json_t) string = quoted ? json_loads(quoted, JSON_DECODE_ANY, NULL) : NULL;
    const char *label = string ? json_string_value(string) : "";
    struct node *node = node_named(diagram, from);
    if (to && *to) {
        struct edge edge = {node, node_named(diagram, to), g_strstrip(g_strdup(label))};
        g_array_append_val(diagram->edges, edge);
        return;
    }
    const char *last = strrchr(label, '\n');
    g_free(node->title);
    g_free(node->detail);
    node->title = g_strndup(label, last ? (gsize)(last - label) : strlen(label));
    node->detail = g_strdup(last ? last + 1 : "");
    node->filled = rest && strstr(rest, "filled");
    node->positive = rest && strstr(rest, "green");
}

static void size_node(struct node *node, double room)
{
    double text = fmax(drawing_text_width(STYLE_TEXT(.bold = true), node->title),
                       drawing_text_width(STYLE_SMALL(), node->detail));
    node->box.width = fmin(text + 2 * NODE_PADDING, room);
    bool wraps =
        drawing_text_width(STYLE_TEXT(.bold = true), node->title) > room - 2 * NODE_PADDING;
    node->box.height = NODE_HEIGHT + wraps * TITLE_LINE;
}

static void draw_node(struct drawing *figure, const struct node *node)
{
    struct box box = node->box;
    double middle = box.x + box.width / 2, room = box.width - 2 * NODE_PADDING + 0.01;
    drawing_path(figure, node->positive ? (struct paint){style_shade(0.14), style_colour(0), 0.8, 0}
                         : node->filled ? (struct paint){0xfff1f3f6, STYLE_FAINT, 0.8, 0}
                                        : (struct paint){STYLE_PAPER, STYLE_RULE, 0.8, 0});
    drawing_box(figure, box, node->filled ? 6 : 2.5);
    drawing_wrap_text(figure, middle, box.y + (*node->detail ? 9 : 13.2),
                      STYLE_TEXT(.anchor = FONT_MIDDLE, .bold = true), room, 2, node->title);
    drawing_fit_text(figure, middle, box.y + box.height - 3.7, STYLE_SMALL(.anchor = FONT_MIDDLE),
                     room, node->detail);
    figure->height = fmax(figure->height, box.y + box.height + STYLE_MARGIN);
}

static struct edge *edge_at(const struct diagram *diagram, guint index)
{
    return &g_array_index(diagram->edges, struct edge, index);
}

static double middle_of(const struct node *node)
{
    return node->box.x + node->box.width / 2;
}

/* Top down: a node goes as near `wanted` as the nodes already on its level allow, and then moves
 * over its children. `free_from` holds each level's first free place. */
static void place_in_levels(const struct diagram *diagram, struct node *node, int level,
                            double wanted, double *free_from)
{
    node->placed = true;
    size_node(node, diagram->figure->width);
    node->box.y = diagram->figure->height + level * LEVEL_PITCH;
    node->box.x = fmax(wanted - node->box.width / 2, free_from[level]);
    double first = NAN, last = NAN, reach = 32;
    for (guint i = 0; i < diagram->edges->len; i++) {
        struct edge *edge = edge_at(diagram, i);
        if (edge->from != node || edge->to->placed)
            continue;
        place_in_levels(diagram, edge->to, level + 1,
                        middle_of(node) + (isnan(first) ? -reach : reach), free_from);
        last = middle_of(edge->to);
        first = isnan(first) ? last : first;
    }
    node->box.x = fmax(node->box.x, (first + last - node->box.width) / 2);
    free_from[level] = node->box.x + node->box.width + NODE_GAP;
}

/* Returns false, drawing nothing, if the tree is too wide for that. */
static bool draw_tree_in_levels(const struct diagram *diagram)
{
    struct drawing *figure = diagram->figure;
    struct node **nodes = (struct node **)diagram->nodes->pdata;
    double free_from[DIAGRAM_MAX_NODES] = {0}, width = 0;
    place_in_levels(diagram, nodes[0], 0, 0, free_from);
    for (guint i = 0; i < diagram->nodes->len; i++) {
        width = fmax(width, nodes[i]->box.x + nodes[i]->box.width);
        nodes[i]->placed = false;
    }
    if (width > figure->width - 2 * STYLE_MARGIN)
        return false;
    for (guint i = 0; i < diagram->nodes->len; i++)
        nodes[i]->box.x += (figure->width - width) / 2;
    for (guint i = 0; i < diagram->edges->len; i++) {
        const struct edge *edge = edge_at(diagram, i);
        double x0 = middle_of(edge->from), x1 = middle_of(edge->to), y1 = edge->to->box.y;
        double y0 = edge->from->box.y + edge->from->box.height, y = (y0 + y1) / 2;
        drawing_path(figure, (struct paint){0, STYLE_RULE, 0.8, 0});
        drawing_move(figure, x0, y0);
        drawing_curve(figure, (struct spot){x0, y}, (struct spot){x1, y}, (struct spot){x1, y1});
        drawing_fit_text(figure, x1 + (x1 < x0 ? 3 : -3), y - 0.5,
                         STYLE_TEXT(.anchor = x1 < x0 ? FONT_END : FONT_START), EDGE_ROOM,
                         edge->label);
    }
    return true;
}

/* As an outline: a line for each node, indented by its depth, with the branch that leads to it in
 * front. `left` is where the line starts. Returns the next line's top. */
static double draw_outline(const struct diagram *diagram, struct node *node, double left, double y)
{
    struct drawing *figure = diagram->figure;
    double inner = left + (left < figure->width / 2.5 ? 11 : 7);
    node->placed = true;
    node->box.y = y;
    size_node(node, fmax(figure->width - STYLE_MARGIN - node->box.x, 20));
    y += node->box.height + NODE_GAP - 1;
    for (guint i = 0; i < diagram->edges->len; i++) {
        const struct edge *edge = edge_at(diagram, i);
        if (edge->from != node || edge->to->placed)
            continue;
        double middle = y + NODE_HEIGHT / 2.0;
        double width = fmin(drawing_text_width(STYLE_TEXT(), edge->label), EDGE_ROOM);
        edge->to->box.x = inner + width + 4;
        drawing_path(figure, (struct paint){0, STYLE_RULE, 0.8, 0});
        drawing_segment(figure, left + 3, node->box.y + NODE_HEIGHT - 4, left + 3, middle);
        drawing_line(figure, inner - 2, middle);
        drawing_fit_text(figure, inner, middle + 2.6, STYLE_TEXT(), EDGE_ROOM, edge->label);
        y = draw_outline(diagram, edge->to, inner, y);
    }
    return y;
}

/* The direction in which edges leave a node of a net: towards the middle. */
static struct spot facing_of(const struct diagram *diagram, const struct node *node)
{
    double offset = middle_of(node) - diagram->figure->width / 2;
    return fabs(offset) > 1 ? (struct spot){offset < 0 ? 1 : -1, 0}
                            : (struct spot){0, node == diagram->nodes->pdata[0] ? 1 : -1};
}

/* Orders a node's neighbours along its side, so that their edges do not cross there. */
static double bearing_of(const struct diagram *diagram, const struct node *node,
                         const struct node *other)
{
    struct spot facing = facing_of(diagram, node);
    double x = middle_of(other) - middle_of(node), y = other->box.y - node->box.y;
    return facing.y != 0 ? atan2(x, y * facing.y)
                         : atan2(y, fmax(x * facing.x, fabs(y) * y * y / 1e6));
}

/* Each edge has its own place on a node's side. */
static struct spot port_of(const struct diagram *diagram, const struct node *node,
                           const struct node *other, struct spot *outwards)
{
    double before = 0, all = 0;
    for (guint i = 0; i < diagram->edges->len; i++) {
        const struct edge *edge = edge_at(diagram, i);
        if (edge->from != node && edge->to != node)
            continue;
        const struct node *far = edge->from == node ? edge->to : edge->from;
        all++;
        before += bearing_of(diagram, node, far) < bearing_of(diagram, node, other);
    }
    struct box box = node->box;
    double along = (before + 0.5) / all - 0.5;
    *outwards = facing_of(diagram, node);
    return (struct spot){
        middle_of(node) + (outwards->x != 0 ? outwards->x * box.width / 2 : along * 36),
        box.y + box.height * (0.5 + (outwards->y != 0 ? outwards->y / 2 : 0.9 * along))};
}

static void draw_arrow(const struct diagram *diagram, const struct edge *edge)
{
    struct spot out, in, from = port_of(diagram, edge->from, edge->to, &out);
    struct spot tip = port_of(diagram, edge->to, edge->from, &in);
    struct spot base = {tip.x + 4.5 * in.x, tip.y + 4.5 * in.y};
    double pull = fmin(8 + fabs(tip.y - from.y) / 5, 28);
    drawing_path(diagram->figure, (struct paint){0, STYLE_SOFT, 0.7, 0});
    drawing_move(diagram->figure, from.x, from.y);
    drawing_curve(diagram->figure, (struct spot){from.x + pull * out.x, from.y + pull * out.y},
                  (struct spot){base.x + pull * in.x, base.y + pull * in.y}, base);
    drawing_path(diagram->figure, (struct paint){.fill = STYLE_SOFT});
    drawing_segment(diagram->figure, tip.x, tip.y, base.x + 2 * in.y, base.y + 2 * in.x);
    drawing_line(diagram->figure, base.x - 2 * in.y, base.y - 2 * in.x);
    drawing_close(diagram->figure);
}

/* The label is on top, the others in two columns and an odd one below. Arrows run between those, so
 * none crosses a node. */
static void draw_net(const struct diagram *diagram)
{
    double middle = diagram->figure->width / 2, gutter = middle - STYLE_MARGIN - NET_NODE_ROOM;
    for (guint i = 0; i < diagram->nodes->len; i++) {
        struct node *node = diagram->nodes->pdata[i];
        guint row = (i + 1) / 2;
        bool central = i == 0 || (i % 2 && i + 1 == diagram->nodes->len);
        size_node(node, central ? 2 * NET_NODE_ROOM : NET_NODE_ROOM);
        node->box.width = fmax(node->box.width, 44);
        node->box.y = diagram->figure->height + row * NET_PITCH;
        node->box.x = central ? middle - node->box.width / 2
                      : i % 2 ? middle - gutter - node->box.width
                              : middle + gutter;
    }
    for (guint i = 0; i < diagram->edges->len; i++)
        draw_arrow(diagram, edge_at(diagram, i));
}

bool diagram_draw(const char *dot, struct drawing *figure)
{
    g_autoptr(GPtrArray) nodes = g_ptr_array_new_with_free_func(free_node);
    g_autoptr(GArray) edges = g_array_new(FALSE, FALSE, sizeof(struct edge));
    g_array_set_clear_func(edges, clear_edge);
    struct diagram diagram = {nodes, edges, figure};
    g_autoptr(GRegex) statement = g_regex_new(STATEMENT, G_REGEX_MULTILINE, 0, NULL);
    g_autoptr(GMatchInfo) match = NULL;
    for (g_regex_match(statement, dot, 0, &match);
         g_match_info_matches(match) && nodes->len <= DIAGRAM_MAX_NODES;
         g_match_info_next(match, NULL))
        read_statement(&diagram, match);
    if (nodes->len == 0 || nodes->len > DIAGRAM_MAX_NODES)
        return false;
    struct node *root = nodes->pdata[0];
    if (!g_str_has_prefix(dot, "digraph tree")) {
        draw_net(&diagram);
    } else if (!draw_tree_in_levels(&diagram)) {
        root->box.x = STYLE_MARGIN;
        draw_outline(&diagram, root, STYLE_MARGIN + 2, figure->height);
    }
    for (guint i = 0; i < nodes->len; i++)
        draw_node(figure, nodes->pdata[i]);
    return true;
}
