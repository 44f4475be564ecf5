/* Decision trees and Bayes nets, laid out to fit one column. */
#ifndef WORKERS_REPORT_DRAW_DIAGRAM_H
#define WORKERS_REPORT_DRAW_DIAGRAM_H

#include "workers/report/draw/drawing.h"

enum { DIAGRAM_MAX_NODES = 127 };

/* `dot` is the Graphviz text that a reasoner writes, with one node or edge a line. Draws below what
 * the figure has so far. Returns false, drawing nothing, if there are no nodes or too many. */
bool diagram_draw(const char *dot, struct drawing *figure);

#endif
