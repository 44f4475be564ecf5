/* Child processes that cannot outlive their parent, and the signals that ask a run to stop. */
#ifndef PROTO_PROCESS_H
#define PROTO_PROCESS_H

#include <sys/types.h>

#include "base/error.h"

/* Exit statuses beyond enum error_code. They are also the codes of errors in ERROR_DOMAIN. */
enum {
    STATUS_STOPPED = 75,      /* by SIGUSR1, SIGTERM or SIGHUP, with the work saved: run again */
    STATUS_INTERRUPTED = 130, /* the same, by Ctrl-C */
};

/* How long a process that was asked to stop may take over its checkpoint. */
enum { STOP_GRACE_SECONDS = 20 };

struct process_request {
    char **argv;
    char **environment; /* NULL: this process's own */
    int orphan_signal;  /* what the child gets when the calling thread dies */
    int output;         /* a descriptor for its standard output and error, or -1 to share ours */
};

/* Starts a child in a process group of its own, out of reach of the terminal's Ctrl-C.
 * Returns its id, or 0. The caller must reap it. */
pid_t process_start(const struct process_request *request, GError **error);

/* Returns whether the child has ended, and then stores its wait status. */
bool process_poll(pid_t child, int *status);

/* Reaps the child, killing it if it has not ended by `deadline`. Returns its wait status. */
int process_finish(pid_t child, double deadline);

/* "exited with status 3" or "was killed by signal 9 (Killed)", for the caller to free. */
char *process_describe(int status);

/* Appends formatted words to a command line that owns its strings. */
void process_add(GPtrArray *argv, const char *format, ...) G_GNUC_PRINTF(2, 3);
void process_add_words(GPtrArray *argv, const char *words); /* split at spaces */

/* From now on SIGINT, SIGTERM, SIGHUP and SIGUSR1 are counted and do nothing else. */
void process_catch_stops(void);
int process_stop_count(void);

/* Sets *error to the outcome of a stop, with STATUS_INTERRUPTED if Ctrl-C caused it. */
bool process_stopped(GError **error, const char *message);

/* Monotonic seconds. */
double process_now(void);

/* Processor seconds used by this process. */
double process_cpu_seconds(void);

#endif
