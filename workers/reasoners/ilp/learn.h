/* Learns a program for a task folder and writes it up. */
#ifndef ILP_LEARN_H
#define ILP_LEARN_H

#include "workers/reasoners/ilp/search.h"

/* Appends a Prolog program with its scores, and whether it is proved optimal, as comments. The
 * scores come from running the finished program afresh: on Prolog itself if the background needs
 * it. */
bool ilp_learn(const struct task *task, struct language_options extensions,
               const struct search_options *options, GString *out, GError **error);

#endif
