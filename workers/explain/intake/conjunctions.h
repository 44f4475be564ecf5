/* Concepts for scenes of objects. Each says that some object has one, two or three attributes. */
#ifndef WORKERS_EXPLAIN_CONJUNCTIONS_H
#define WORKERS_EXPLAIN_CONJUNCTIONS_H

#include "base/json.h"
#include "logic/facts.h"

/* The training scenes, from which alone concepts are made. */
struct examples_of_classes {
    const struct facts *facts;
    const bool *kept; /* for each of the schema's concepts, whether to use it */
    const uint32_t *scenes;
    const int *labels; /* one for each of those */
    size_t count;
    int classes;
};

/* Returns a new array of objects from concepts to values: every single attribute that occurs, and
 * the `most` combinations that go most closely with a class. */
json_t *conjunctions_choose(struct examples_of_classes examples, int most);

#endif
