#include "workers/report/draw/matrix.h"

#include <math.h>

#include "workers/report/draw/style.h"

enum { NAME_ROOM = 62, LEAST_LINE = 7, GRID_HEIGHT = 112, MOST_CELL_HEIGHT = 38 };

static char *describe(double count, double room)
{
    char *text = g_strdup_printf("%.0f", count);
    if (count < 1000 || drawing_text_width(STYLE_SMALL(), text) <= room)
        return text;
    g_free(text);
    return g_strdup_printf("%.0fk", count / 1000);
}

static void draw_row(const struct matrix *matrix, size_t row, struct box cell,
                     struct drawing *figure)
{
    const double *counts = matrix->counts + row * matrix->columns;
    double total = 0, gap = fmin(0.5, cell.width / 20);
    for (size_t i = 0; i < matrix->columns; i++)
        total += counts[i];
    if (cell.height >= LEAST_LINE)
        drawing_fit_text(figure, cell.x - 3, cell.y + cell.height / 2 + 2.5,
                         STYLE_SMALL(.anchor = FONT_END), NAME_ROOM, matrix->names[row]);
    for (size_t i = 0; i < matrix->columns; i++, cell.x += cell.width) {
        if (!(counts[i] > 0))
            continue;
        double darkness = 0.08 + 0.92 * sqrt(counts[i] / total); /* rare mistakes must show */
        struct font font = {7, darkness > 0.62 ? STYLE_PAPER : STYLE_INK, .anchor = FONT_MIDDLE};
        g_autofree char *text = describe(counts[i], cell.width - 1.5);
        drawing_path(figure, (struct paint){.fill = style_shade(darkness)});
        drawing_box(
            figure,
            (struct box){cell.x + gap, cell.y + gap, cell.width - 2 * gap, cell.height - 2 * gap},
            0);
        if (cell.height >= LEAST_LINE && drawing_text_width(font, text) <= cell.width - 1)
            drawing_text(figure, cell.x + cell.width / 2, cell.y + cell.height / 2 + 2.5, font,
                         text);
    }
}

struct drawing *matrix_draw(const struct matrix *matrix, struct drawing *figure)
{
    double names = 0, rows = (double)matrix->rows;
    for (size_t i = 0; i < matrix->columns; i++)
        names = fmax(names, fmin(drawing_text_width(STYLE_SMALL(), matrix->names[i]), NAME_ROOM));
    struct box grid = {.x = 16 + names, .y = figure->height};
    grid.width = figure->width - STYLE_MARGIN - grid.x;
    struct box cell = {grid.x, grid.y, grid.width / (double)matrix->columns, 0};
    cell.height = fmin(fmax(GRID_HEIGHT / rows, fmin(cell.width, 11)), MOST_CELL_HEIGHT);
    grid.height = rows * cell.height;
    drawing_path(figure, (struct paint){.fill = style_shade(0)});
    drawing_box(figure, grid, 0);
    drawing_path(figure, (struct paint){0, STYLE_PAPER, 0.8, 0});
    for (size_t i = 1; cell.width >= LEAST_LINE && i < matrix->columns; i++) {
        double x = grid.x + (double)i * cell.width,
               y = grid.y + fmin((double)i, rows) * cell.height;
        drawing_segment(figure, x, grid.y, x, grid.y + grid.height);
        drawing_segment(figure, grid.x, y, grid.x + grid.width, y);
    }
    for (size_t row = 0; row < matrix->rows; row++, cell.y += cell.height)
        draw_row(matrix, row, cell, figure);

    bool upwards = names > cell.width - 2, named = cell.width >= LEAST_LINE;
    struct font font = STYLE_SMALL(.anchor = upwards ? FONT_END : FONT_MIDDLE, .upwards = upwards);
    for (size_t i = 0; named && i < matrix->columns; i++)
        drawing_fit_text(figure, grid.x + ((double)i + 0.5) * cell.width + (upwards ? 2.5 : 0),
                         cell.y + (upwards ? 3 : 9), font, NAME_ROOM, matrix->names[i]);
    figure->height = cell.y + (named && upwards ? names + 3 : 10) + 14;
    drawing_text(figure, grid.x + grid.width / 2, figure->height - 3.5,
                 STYLE_TEXT(.anchor = FONT_MIDDLE), "predicted");
    drawing_text(figure, 8.5, grid.y + grid.height / 2,
                 STYLE_TEXT(.anchor = FONT_MIDDLE, .upwards = true), "true");
    return figure;
}
