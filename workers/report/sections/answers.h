/* The questions that a report opens with. Each is answered twice: by a card with one sentence, and
 * by a table that has the answer for every setting. */
#ifndef WORKERS_REPORT_SECTIONS_ANSWERS_H
#define WORKERS_REPORT_SECTIONS_ANSWERS_H

#include "workers/report/sections/sections.h"

#define SWAPPED_PREFIX "swapped_f1."
#define SWAPPED_MEANING                                                                            \
    "How much F1 rises when one concept's predicted values are swapped for the true ones."

struct answer {
    const char *question; /* NULL if the runs do not raise it */
    char *verdict, *sentence;
    bool open;              /* the results do not settle it */
    bool wordy;             /* the verdict is a whole rule, and so is set smaller */
    bool partial;           /* it rests on results of which some are missing */
    struct sheet *sheet;    /* may be NULL */
    struct drawing *figure; /* may be NULL */
};

/* `rules` are the records of reason tasks and `scores` those of perception, which answer if there
 * are no rules. */
struct answer answer_labels(const GPtrArray *rules, const GPtrArray *scores, double target);
struct answer answer_reasoner(const GPtrArray *rules);
struct answer answer_concept(const GPtrArray *rules);

/* `records` are those of one rule. */
struct answer answer_rule(const GPtrArray *records);

/* `records` are those of explain tasks. */
struct answer answer_chains(const GPtrArray *records);
struct answer answer_correction(const GPtrArray *records);

/* The names of the accuracies of concepts, or else of whole scenes. */
GPtrArray *scores_accuracies(const GPtrArray *records, bool of_scenes);

#endif
