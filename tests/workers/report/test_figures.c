/* Whatever the data, a figure stays inside its column and keeps its type legible. */
#include <math.h>
#include <string.h>

#include "tests/support/check.h"
#include "workers/report/draw/bars.h"
#include "workers/report/draw/chart.h"
#include "workers/report/draw/diagram.h"
#include "workers/report/draw/matrix.h"
#include "workers/report/draw/scatter.h"
#include "workers/report/draw/style.h"

enum { ROUNDS = 200, MOST = 40 };

static const char *const words[] = {
    "a", "", "metal", "字字字字字字字字字字字字字字字字字字字字字字字字字字字字字字字字字字字字",
    "a very long name that goes on and on, far past the width of any column there is"};

static const char *any_word(GRand *random)
{
    return words[g_rand_int_range(random, 0, G_N_ELEMENTS(words))];
}

static double any_number(GRand *random, double scale)
{
    return g_rand_int_range(random, 0, 10) == 0 ? NAN : scale * g_rand_double_range(random, -1, 1);
}

static struct drawing *start(GRand *random)
{
    return style_figure(DRAWING_COLUMN, any_word(random), any_word(random));
}

static void assert_inside(const struct drawing *figure, double x, double y)
{
    if (!(x >= -1 && x <= figure->width + 1 && y >= -1 && y <= figure->height + 1))
        fail_msg("(%g, %g) is outside %g by %g", x, y, figure->width, figure->height);
}

/* Destroys the figure. */
static void assert_legible(struct drawing *figure)
{
    for (guint i = 0; i < figure->marks->len; i++) {
        const struct mark *mark = &g_array_index(figure->marks, struct mark, i);
        for (guint s = 0; mark->steps && s < mark->steps->len; s++) {
            struct spot to = g_array_index(mark->steps, struct step, s).to;
            assert_inside(figure, to.x, to.y);
        }
        if (mark->kind != MARK_TEXT)
            continue;
        assert_true(mark->font.size >= 7);
        for (int end = 0; end < 2; end++) {
            double along =
                (end - 0.5 * mark->font.anchor) * drawing_text_width(mark->font, mark->text);
            assert_inside(figure, mark->box.x + (mark->font.upwards ? 0 : along),
                          mark->box.y - (mark->font.upwards ? along : 0));
        }
    }
    drawing_destroy(figure);
}

static void charts_and_bars_fit(void **state)
{
    (void)state;
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    for (int round = 0; round < ROUNDS; round++) {
        g_autoptr(Chart) chart = chart_create();
        double scale = round % 10 ? pow(10, g_rand_int_range(random, -12, 12)) : 0;
        chart->x_label = any_word(random);
        chart->y_label = any_word(random);
        chart->fraction = g_rand_boolean(random);
        for (int series = g_rand_int_range(random, 0, 10); series > 0; series--) {
            chart_add_series(chart, any_word(random));
            for (int i = 0, count = g_rand_int_range(random, 0, 6); i < count; i++)
                chart_add_point(chart,
                                (struct chart_point){i * scale, any_number(random, scale),
                                                     fabs(any_number(random, scale)), i == 2});
        }
        assert_legible(chart_draw(chart, start(random)));
        struct bar bars[] = {{any_word(random), g_rand_double(random)},
                             {any_word(random), -g_rand_double(random)}};
        assert_legible(bars_draw(bars, 2, 3, any_word(random), start(random)));
    }
}

static void matrices_and_maps_fit(void **state)
{
    (void)state;
    g_autoptr(GRand) random = g_rand_new_with_seed(2);
    for (int round = 0; round < ROUNDS; round++) {
        const char *names[MOST];
        double counts[MOST * MOST];
        struct dot dots[MOST];
        size_t count = (size_t)g_rand_int_range(random, 1, MOST);
        for (int i = 0; i < MOST; i++) {
            names[i] = any_word(random);
            dots[i] = (struct dot){round % 7 * g_rand_double(random),
                                   round % 5 * g_rand_double(random), any_number(random, MOST)};
        }
        for (int i = 0; i < MOST * MOST; i++)
            counts[i] = g_rand_boolean(random) * floor(pow(10, g_rand_double_range(random, 0, 7)));
        assert_legible(
            matrix_draw(&(struct matrix){count, count + 1, names, counts}, start(random)));
        assert_legible(scatter_draw(dots, count, names, round % 2 * count, start(random)));
    }
}

static int add_subtree(GString *dot, GRand *random, int depth, int *count)
{
    int node = (*count)++;
    g_string_append_printf(dot, "  n%d [label=\"%s\\nnode %d\"];\n", node, any_word(random), node);
    bool splits = depth < 16 && *count < 80 && g_rand_boolean(random);
    for (int side = 0; splits && side < 2; side++) {
        int child = add_subtree(dot, random, depth + 1, count);
        g_string_append_printf(dot, "  n%d -> n%d [label=\" ≥ 0.125 \"];\n", node, child);
    }
    return node;
}

static void trees_and_nets_fit_and_show_every_node(void **state)
{
    (void)state;
    g_autoptr(GRand) random = g_rand_new_with_seed(3);
    for (int round = 0; round < ROUNDS; round++) {
        g_autoptr(GString) dot = g_string_new(round % 4 ? "digraph tree {\n" : "digraph net {\n");
        int count = 0, shown = 0;
        add_subtree(dot, random, 0, &count);
        struct drawing *figure = start(random);
        assert_true(diagram_draw(dot->str, figure));
        for (guint i = 0; i < figure->marks->len; i++) {
            const char *text = g_array_index(figure->marks, struct mark, i).text;
            shown += text && g_str_has_prefix(text, "node ");
        }
        assert_int_equal(shown, count);
        assert_legible(figure);
    }
}

static void a_graph_that_is_no_tree_does_not_hang(void **state)
{
    (void)state;
    g_autoptr(Drawing) figure = drawing_create(DRAWING_COLUMN, 0);
    assert_false(diagram_draw("not a graph", figure));
    assert_true(diagram_draw("digraph tree {\n  a -> b;\n  b -> a;\n  c -> c;\n}\n", figure));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(charts_and_bars_fit),
        cmocka_unit_test(matrices_and_maps_fit),
        cmocka_unit_test(trees_and_nets_fit_and_show_every_node),
        cmocka_unit_test(a_graph_that_is_no_tree_does_not_hang),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
