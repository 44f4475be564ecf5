/* The concepts and values that lines of facts mention, for a file that comes without a schema. */
#ifndef LOGIC_FACTS_SURVEY_H
#define LOGIC_FACTS_SURVEY_H

#include "base/json_view.h"
#include "logic/schema.h"

struct survey;

struct survey *survey_create(void);
struct survey *survey_copy(const struct survey *survey);
void survey_destroy(struct survey *survey); /* accepts NULL */

typedef struct survey Survey;
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Survey, survey_destroy)

/* Fails only past a schema's limits. */
bool survey_add(struct survey *survey, const struct json_node *tree, GError **error);

/* Grows whenever a concept or a value is new. */
size_t survey_size(const struct survey *survey);

/* Concepts and values are in the order in which they were first met. */
struct schema *survey_schema(const struct survey *survey);

#endif
