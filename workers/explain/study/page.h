/* The rating page: one offline file that shows findings and hands back a table of letters. */
#ifndef WORKERS_EXPLAIN_STUDY_PAGE_H
#define WORKERS_EXPLAIN_STUDY_PAGE_H

#include "workers/explain/cases/chain.h"

/* A page is made from this alone, so it cannot tell a method or a case. A chain's diagnosis and the
 * order of its statements, which differs between methods, are not shown. */
struct study_page {
    const char *name; /* under which ratings are kept and returned: letters, digits and hyphens */
    const struct lexicon *lexicon;
    int target; /* the class that E stands for */
    const struct chain *const *chains;
    size_t count;
};

/* Returns the HTML, for the caller to free. */
char *study_page_html(const struct study_page *page);

#endif
