/* What the parts of a search share, and the threads that work for it.
 *
 * Work is handed out as numbered jobs whose results are taken up in order, and the pool and the
 * bounds stand still meanwhile. So the outcome does not depend on the number of threads.
 *
 * Only the calling thread asks Prolog, and only while no other works. A shared job that needs a new
 * answer is run again afterwards, in its turn, so Prolog gets the same calls in the same order. */
#ifndef ILP_HUNT_H
#define ILP_HUNT_H

#include "workers/reasoners/ilp/bounds.h"
#include "workers/reasoners/ilp/tester.h"

struct hunt {
    const struct language *language;
    const struct stop *stop;
    struct sample *sample;
    struct columns *pool;
    struct bounds bounds;
    uint32_t threads;
    struct tester **testers; /* by thread */
    GThreadPool *helpers;    /* NULL until there is work for them */
};

/* A job that uses its tester must give the same result if it is run a second time. */
typedef void hunt_job(void *context, uint32_t job, struct tester *tester);

/* Runs jobs 0 to count - 1. Threads are woken only if the jobs turn out to take a while. */
void hunt_run(struct hunt *hunt, uint32_t count, hunt_job *job, void *context);

/* The same for jobs that are known to take a while. */
void hunt_run_long(struct hunt *hunt, uint32_t count, hunt_job *job, void *context);

/* Ends the threads. */
void hunt_dismiss(struct hunt *hunt);

#endif
