/* The group as an MPI job. MPI's default error handler ends the job on any failure. */
#include "workers/perception/group.h"

#include <mpi.h>
#include <stdlib.h>

enum { MAX_PENDING = 128, SMALL_SUM = 4096 };

#ifdef __SANITIZE_ADDRESS__
#include <sanitizer/lsan_interface.h>

/* Open MPI leaks from plugins that it has unloaded, which no suppression can name. */
// NOLINTNEXTLINE(bugprone-reserved-identifier)
__attribute__((visibility("default"))) int __lsan_is_turned_off(void)
{
    return 1;
}
#endif

static MPI_Comm ranks;
static MPI_Request pending[MAX_PENDING];
static int pending_count;

static void finish(void)
{
    MPI_Waitall(pending_count, pending, MPI_STATUSES_IGNORE);
    pending_count = 0;
}

static void start(double *values, size_t count)
{
    if (count < SMALL_SUM) { /* too few values to scatter, or to be worth overlapping */
        MPI_Allreduce(MPI_IN_PLACE, values, (int)count, MPI_DOUBLE, MPI_SUM, ranks);
        return;
    }
    if (pending_count == MAX_PENDING)
        finish();
    MPI_Iallreduce(MPI_IN_PLACE, values, (int)count, MPI_DOUBLE, MPI_SUM, ranks,
                   &pending[pending_count++]);
}

static void make_progress(void)
{
    int done;
    MPI_Testall(pending_count, pending, &done, MPI_STATUSES_IGNORE);
}

/* A rank that failed leaves without finalising, which would wait for ranks that are waiting for
 * it. The launcher then ends them. */
static void leave(int status, void *unused G_GNUC_UNUSED)
{
    if (status == 0) {
        MPI_Comm_free(&ranks);
        MPI_Finalize();
    }
}

const struct group *group_current(void)
{
    static struct group group;
    if (group.size > 0)
        return &group;
    int provided;
    MPI_Comm host;
    /* For sums in place Open MPI would pick a tree, in which one rank does all the adding. */
    g_setenv("OMPI_MCA_coll_libnbc_iallreduce_algorithm", "rabenseifner", FALSE);
    MPI_Init_thread(NULL, NULL, MPI_THREAD_SERIALIZED, &provided);
    MPI_Comm_dup(MPI_COMM_WORLD, &ranks);
    MPI_Comm_rank(ranks, &group.rank);
    MPI_Comm_size(ranks, &group.size);
    MPI_Comm_split_type(ranks, MPI_COMM_TYPE_SHARED, 0, MPI_INFO_NULL, &host);
    MPI_Comm_rank(host, &group.local_rank);
    MPI_Comm_size(host, &group.local_size);
    MPI_Comm_free(&host);
    group.reducer = (struct nn_reducer){group.rank, group.size, start, make_progress, finish};
    on_exit(leave, NULL);
    return &group;
}
