/* Scenes from parsed lines of JSON, as `perceive` or a user's own model wrote them. */
#ifndef LOGIC_FACTS_SCENE_H
#define LOGIC_FACTS_SCENE_H

#include "base/json_view.h"
#include "logic/facts.h"

struct scene_reader;

struct scene_reader *scene_reader_create(const struct schema *schema);
void scene_reader_destroy(struct scene_reader *reader); /* accepts NULL */

typedef struct scene_reader SceneReader;
G_DEFINE_AUTOPTR_CLEANUP_FUNC(SceneReader, scene_reader_destroy)

bool scene_reader_add(struct scene_reader *reader, const struct json_node *tree, GError **error);

/* Appends the scenes of a reader with the same schema, which is then only fit to be destroyed. */
void scene_reader_absorb(struct scene_reader *reader, struct scene_reader *later);

/* Hands over the table. `needed` and `images` are as for facts_text_read. */
struct facts *scene_reader_finish(struct scene_reader *reader, const bool *needed,
                                  GPtrArray *images, GError **error);

#endif
