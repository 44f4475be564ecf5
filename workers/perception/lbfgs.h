/* Limited-memory BFGS (Nocedal, 1980), which finds the minimum of a smooth convex function without
 * a learning rate. The caller takes the steps, so it can report and stop between them. */
#ifndef WORKERS_PERCEPTION_LBFGS_H
#define WORKERS_PERCEPTION_LBFGS_H

#include <glib.h>
#include <stdbool.h>

/* Returns the function's value at `point`, and writes its gradient there. */
typedef double lbfgs_function(void *context, const float *point, float *gradient);

struct lbfgs;

/* Starts at the origin of `size` dimensions. */
struct lbfgs *lbfgs_create(size_t size, lbfgs_function *function, void *context);
void lbfgs_destroy(struct lbfgs *search); /* accepts NULL */

typedef struct lbfgs Lbfgs;
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Lbfgs, lbfgs_destroy)

/* Moves downhill. Returns false once a further step is not worth taking. */
bool lbfgs_step(struct lbfgs *search);

/* The lowest point so far, valid until the next step, and the function's value there. */
const float *lbfgs_point(const struct lbfgs *search);
double lbfgs_value(const struct lbfgs *search);

#endif
