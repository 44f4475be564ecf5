/* Helpers take jobs as they wake, and the caller waits only for jobs that were taken. A barrier
 * would wait for every thread, which on a busy machine takes longer than the jobs do. */
#include "workers/reasoners/ilp/hunt.h"

#define SOLO_MICROSECONDS 50
#define JOBS_BETWEEN_CHECKS 8
#define SHARES_PER_THREAD 32

/* Reference-counted, since a helper may wake after the last job is done. */
struct errand {
    hunt_job *job;
    void *context;
    struct tester **testers;
    uint32_t count, share;
    bool *unasked; /* by job: it needs Prolog */
    atomic_uint next, seats;
    uint32_t done; /* under `mutex` */
    GMutex mutex;
    GCond all_done;
};

static void clear_errand(void *data)
{
    struct errand *errand = data;
    g_mutex_clear(&errand->mutex);
    g_cond_clear(&errand->all_done);
}

static void run_offline(const struct errand *errand, uint32_t job, struct tester *tester)
{
    tester->offline = true;
    errand->job(errand->context, job, tester);
    errand->unasked[job] = tester->unasked;
    tester->offline = tester->unasked = false;
}

static void take_jobs(struct errand *errand, uint32_t seat)
{
    uint32_t taken = 0;
    for (uint32_t first; (first = atomic_fetch_add(&errand->next, errand->share)) < errand->count;)
        for (uint32_t i = first; i < MIN(first + errand->share, errand->count); i++, taken++)
            run_offline(errand, i, errand->testers[seat]);
    g_mutex_lock(&errand->mutex);
    if ((errand->done += taken) == errand->count)
        g_cond_signal(&errand->all_done);
    g_mutex_unlock(&errand->mutex);
}

static void help(void *data, void *unused)
{
    (void)unused;
    struct errand *errand = data;
    take_jobs(errand, atomic_fetch_add(&errand->seats, 1) + 1);
    g_atomic_rc_box_release_full(errand, clear_errand);
}

static void share_out(struct hunt *hunt, uint32_t first, uint32_t count, hunt_job *job,
                      void *context)
{
    if (!hunt->helpers)
        hunt->helpers = g_thread_pool_new(help, NULL, (gint)hunt->threads - 1, true, NULL);
    g_autofree bool *unasked = g_new(bool, count);
    struct errand *errand = g_atomic_rc_box_new(struct errand);
    *errand = (struct errand){.job = job,
                              .context = context,
                              .testers = hunt->testers,
                              .count = count,
                              .unasked = unasked,
                              .share = 1 + (count - first) / (hunt->threads * SHARES_PER_THREAD),
                              .next = first,
                              .done = first};
    g_mutex_init(&errand->mutex);
    g_cond_init(&errand->all_done);
    for (uint32_t i = 1; i < MIN(hunt->threads, count - first); i++)
        g_thread_pool_push(hunt->helpers, g_atomic_rc_box_acquire(errand), NULL);
    take_jobs(errand, 0);
    g_mutex_lock(&errand->mutex);
    while (errand->done < count)
        g_cond_wait(&errand->all_done, &errand->mutex);
    g_mutex_unlock(&errand->mutex);
    g_atomic_rc_box_release_full(errand, clear_errand);
    for (uint32_t i = first; i < count; i++)
        if (unasked[i])
            job(context, i, hunt->testers[0]);
}

/* Jobs must not see what earlier ones of the same batch learned from Prolog, as on several threads
 * they could not. */
static void note_branching(const struct language *language)
{
    for (guint i = 0; language->computed && i < language->relations->len; i++) {
        struct relation *relation = language->relations->pdata[i];
        relation->branches = relation->branched;
    }
}

static void run_after(struct hunt *hunt, int64_t solo_microseconds, uint32_t count, hunt_job *job,
                      void *context)
{
    note_branching(hunt->language);
    int64_t solo_end = g_get_monotonic_time() + solo_microseconds;
    for (uint32_t done = 0; done < count; done++) {
        bool overdue = solo_microseconds == 0 ||
                       (done % JOBS_BETWEEN_CHECKS == 1 && g_get_monotonic_time() > solo_end);
        if (hunt->threads > 1 && count - done > 1 && overdue) {
            share_out(hunt, done, count, job, context);
            return;
        }
        job(context, done, hunt->testers[0]);
    }
}

void hunt_run(struct hunt *hunt, uint32_t count, hunt_job *job, void *context)
{
    run_after(hunt, SOLO_MICROSECONDS, count, job, context);
}

void hunt_run_long(struct hunt *hunt, uint32_t count, hunt_job *job, void *context)
{
    run_after(hunt, 0, count, job, context);
}

void hunt_dismiss(struct hunt *hunt)
{
    if (hunt->helpers)
        g_thread_pool_free(g_steal_pointer(&hunt->helpers), false, true);
}
