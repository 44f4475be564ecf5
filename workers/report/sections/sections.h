/* The parts of a report. Each writes nothing if the runs hold nothing for it. */
#ifndef WORKERS_REPORT_SECTIONS_SECTIONS_H
#define WORKERS_REPORT_SECTIONS_SECTIONS_H

#include "workers/report/page/page.h"
#include "workers/report/results/merged.h"

struct material {
    const GPtrArray *runs;
    const struct merged *merged;
    double target;
    bool with_images;
};

/* Returns the page's title, for the caller to free. */
char *section_head(struct page *page, const struct material *material);

void section_answers(struct page *page, const struct material *material);
void section_reasoning(struct page *page, const struct material *material);
void section_perception(struct page *page, const struct material *material);
void section_transfer(struct page *page, const struct material *material);
void section_rules(struct page *page, const struct material *material);
void section_explanations(struct page *page, const struct material *material);
void section_gallery(struct page *page, const struct material *material);
void section_errors(struct page *page, const struct material *material);
void section_latents(struct page *page, const struct material *material);
void section_training(struct page *page, const struct material *material);
void section_runs(struct page *page, const struct material *material);

/* The figure that sums a run up. It is only exported. */
void section_overview(struct page *page, const struct material *material);

/* What section_answers and section_runs are made of. */
void section_warnings(struct page *page, const struct material *material);
void section_timeline(struct page *page, const struct run *run);

#endif
