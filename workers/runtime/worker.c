#include "workers/runtime/worker.h"

#include <fcntl.h>
#include <stdio.h>
#include <unistd.h>

#include "base/tree.h"
#include "proto/hardware.h"
#include "proto/process.h"
#include "workers/runtime/kinds.h"

/* Without a log, as on a full disk, the worker still works and writes where it did before. */
static void divert_output(const char *folder, const char *name)
{
    g_autofree char *logs = g_build_filename(folder, "logs", NULL);
    g_autofree char *path = g_strdup_printf("%s/%s.log", logs, name);
    g_mkdir_with_parents(logs, 0777);
    int log = open(path, O_WRONLY | O_CREAT | O_APPEND | O_CLOEXEC, 0666);
    if (log < 0)
        return;
    dup2(log, STDOUT_FILENO);
    dup2(log, STDERR_FILENO);
    close(log);
}

static bool report(struct errand *errand, enum message_type type, json_t *body, GError **error)
{
    struct message message = {type, errand->task->task, errand->task->number, body, NULL};
    bool sent = link_send(errand->link, &message, error);
    json_decref(body);
    return sent;
}

static bool carry_out(struct errand *errand, GError **error)
{
    const char *kind = tree_text(errand->task->body, "kind");
    double started = process_now(), cpu_before = process_cpu_seconds();
    errand_log(errand, "started (%s)", kind);
    g_autoptr(GError) cause = NULL;
    errand_function *function = kinds_find(kind, &cause);
    json_t *result = function ? function(errand, &cause) : NULL;
    errand_flush(errand);
    double seconds = process_now() - started;
    double cpu = process_cpu_seconds() - cpu_before + errand->cpu_outside;
    if (result &&
        report(errand, MESSAGE_DONE,
               json_pack("{so sf sf}", "result", result, "seconds", seconds, "cpu", cpu), &cause)) {
        errand_log(errand, "done in %.3f s", seconds);
        return true;
    }
    errand_log(errand, "%s: %s", errand->returned ? "returned" : "failed", cause->message);
    return report(errand, errand->returned ? MESSAGE_RETURNED : MESSAGE_FAILED,
                  json_pack("{so sb}", "error", tree_string(cause->message), "hopeless",
                            error_status(cause) == ERROR_INPUT),
                  error);
}

bool worker_run(const struct seat *seat, GError **error)
{
    process_catch_stops();
    struct contact contact;
    if (!contact_read(seat->folder, &contact, error)) {
        if ((*error)->code == ERROR_FAILED) /* without a word, since the crew keeps trying */
            _exit(STATUS_UNANSWERED);
        return false;
    }
    if (contact.finished)
        return true;
    g_autofree char *name = g_strdup_printf("%s-%d", seat->crew, seat->index);
    g_autoptr(json_t) hello =
        json_pack("{ss ss ss si si ss* so}", "build", kinds_build(), "name", name, "node",
                  seat->crew, "workers", seat->workers, "gpus", seat->gpus, "gpu", seat->gpu,
                  "hardware", hardware_describe());
    g_autoptr(json_t) places = NULL;
    g_autoptr(Link) link = link_open(seat->folder, &contact, hello, &places, error);
    /* Only a refusal is worth the user's attention; the crew deals with the rest. */
    if (link || (*error)->code != ERROR_INPUT)
        divert_output(seat->folder, name);
    while (link) {
        g_auto(Message) task = {0};
        if (!link_next_task(link, &task, error))
            break;
        struct errand errand = {.task = &task,
                                .spec = json_object_get(task.body, "spec"),
                                .inputs = json_object_get(task.body, "inputs"),
                                .places = places,
                                .work = tree_text(task.body, "work"),
                                .link = link,
                                .patience = contact.patience,
                                .srun = seat->srun};
        if (!carry_out(&errand, error))
            break;
    }
    return *error == NULL;
}
