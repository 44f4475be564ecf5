/* The grid points of any number of runs as one list, and the ways of cutting it up.
 *
 * A record is a row of the grid with the task that fills it, whether or not that has a result.
 * Lists of records are GPtrArrays that own nothing.
 */
#ifndef WORKERS_REPORT_RESULTS_RECORDS_H
#define WORKERS_REPORT_RESULTS_RECORDS_H

#include <stdint.h>

#include "workers/report/results/run.h"

/* In the order in which records are sorted. */
enum column {
    COLUMN_DATASET,
    COLUMN_TARGET,
    COLUMN_RULE,
    COLUMN_MODEL,
    COLUMN_FIRST_SWEPT,
    COLUMN_FACTS = 56,
    COLUMN_SUPERVISION,
    COLUMN_TRAIN_SIZE,
    COLUMN_STAGE,
    COLUMN_RUN,
    COLUMN_REASONER,
    COLUMN_FOLD,
    COLUMN_SEED,
    COLUMN_COUNT,
};

/* Sets of columns are masks. A setting is all but what repeats it. */
#define COLUMN(name) (UINT64_C(1) << COLUMN_##name)
#define COLUMNS_OF_SETTING (~(COLUMN(SEED) | COLUMN(FOLD)))

/* A column's value. Equal values are one cell, so they can be compared as pointers. */
struct cell {
    const char *column, *text;
    double number;   /* NaN if it is none. A percentage is a share */
    double labelled; /* for a supervision level: its images, if that is known and one number */
    int rank;        /* from 1, by number or else by first appearance */
};

struct record {
    const struct outcome *outcome;
    uint64_t columns;                       /* at least those that have a cell */
    const struct cell *cells[COLUMN_COUNT]; /* NULL where a column does not apply */
};

/* The records for which `column` has that text. */
GPtrArray *records_where(const GPtrArray *records, enum column column, const char *text);

/* The records that have a value in `column`, or else those that have none. */
GPtrArray *records_having(const GPtrArray *records, enum column column, bool having);

/* A list that owns lists: the records that agree in `columns`, in the order of those. */
GPtrArray *records_split(const GPtrArray *records, uint64_t columns);

/* The columns in which the records differ. True facts are not said to differ from predicted ones in
 * the columns that they lack, and count as a level of supervision. */
uint64_t records_varying(const GPtrArray *records);

/* The interned names of the records' metrics that start with `prefix`, by first appearance. */
GPtrArray *records_metrics(const GPtrArray *records, const char *prefix);

static inline const struct record *records_first(const GPtrArray *records)
{
    return records->pdata[0];
}

/* "" where the column does not apply; "true facts" for their supervision. */
const char *record_text(const struct record *record, enum column column);

/* A numeric setting, from its column or else from the job; NaN if the job does not give it. */
double record_number(const struct record *record, const char *setting);

/* The cell of the column of that name, or NULL. */
const struct cell *record_cell(const struct record *record, const char *column);

/* Such as "slotvae, 1% labels, slots 8", for the caller to free. */
char *record_describe(const struct record *record, uint64_t columns);

#define STAND_IN_MARK " (stand-in)"

/* Whether that column names rendered images that imitate a published data set. */
bool record_is_stand_in(const struct record *record, enum column column);

#endif
