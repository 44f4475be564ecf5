/* A task folder as a table of scenes, with the Prolog goal that each concept stands for. */
#ifndef WORKERS_REASONERS_FOLDER_TABLE_H
#define WORKERS_REASONERS_FOLDER_TABLE_H

#include "logic/facts.h"
#include "workers/reasoners/folder/views.h"

struct folder_table {
    struct facts *facts; /* a scene for each example */
    bool *labels;
    GPtrArray *tests;     /* for each concept, an array of goals: one for each value */
    GPtrArray *relations; /* a goal for each */
    GPtrArray *members;   /* goals of which each yields some of an example's objects */
};

struct folder_table *folder_table_create(const struct views *views, GError **error);
void folder_table_destroy(struct folder_table *table);

typedef struct folder_table FolderTable;
G_DEFINE_AUTOPTR_CLEANUP_FUNC(FolderTable, folder_table_destroy)

/* Returns a goal with its variables filled in, for the caller to free. */
char *goal_fill(const char *goal, const char *first, const char *second);

/* Whether a goal makes two calls that share a value, as in size(A, V), small(V). */
bool goal_is_by_value(const char *goal);

#endif
