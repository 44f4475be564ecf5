/* The workers of a session. A worker can vanish without a word, so it keeps its tasks only as long
 * as it is heard from. */
#include <string.h>

#include "base/tree.h"
#include "coordinator/session.h"
#include "proto/process.h"

#define EVENT_NODE "node"

void roster_refuse(struct session *session, GBytes *peer, const char *reason)
{
    g_autoptr(json_t) body = json_pack("{so}", "error", tree_string(reason));
    channel_send(session->channel, peer, &(struct message){.type = MESSAGE_REFUSED, .body = body},
                 NULL);
}

static struct node *node_for(struct session *session, const json_t *hello)
{
    const char *name = tree_text(hello, "node");
    for (guint i = 0; i < session->nodes->len; i++) {
        struct node *node = session->nodes->pdata[i];
        if (strcmp(node->name, name) == 0)
            return node;
    }
    struct node *node = g_new(struct node, 1);
    *node = (struct node){g_strdup(name), MAX(tree_int(hello, "workers"), 1),
                          tree_int(hello, "gpus"), g_ptr_array_new()};
    g_ptr_array_add(session->nodes, node);
    ledger_record(session->ledger, EVENT_NODE, NULL, hello, NULL);
    return node;
}

void roster_admit(struct session *session, GBytes *peer, const json_t *hello)
{
    const struct coordination *request = session->request;
    if (strcmp(tree_text(hello, "build"), request->build) != 0) {
        g_autofree char *reason = g_strdup_printf(
            "the coordinator is Groundwork %s and this worker is %s; use one release on every host",
            request->build, tree_text(hello, "build"));
        roster_refuse(session, peer, reason);
        return;
    }
    const char *gpu = tree_text(hello, "gpu");
    struct worker *worker = g_new(struct worker, 1);
    *worker = (struct worker){.peer = g_bytes_ref(peer),
                              .name = g_strdup(tree_text(hello, "name")),
                              .gpu = *gpu ? g_strdup(gpu) : NULL,
                              .node = node_for(session, hello),
                              .heard = process_now()};
    g_ptr_array_add(worker->node->workers, worker);
    g_hash_table_insert(session->workers, worker->peer, worker);
    session->summary.workers =
        MAX(session->summary.workers, (int)g_hash_table_size(session->workers));

    g_autoptr(json_t) places =
        json_pack("{ss ss*}", "store", session->ledger->store->root, "pixels", request->pixels);
    roster_send(session, worker, &(struct message){.type = MESSAGE_WELCOME, .body = places});
    if (session->stopping)
        roster_send(session, worker, &(struct message){.type = MESSAGE_STOP});
}

void roster_send(struct session *session, struct worker *worker, const struct message *message)
{
    g_autoptr(GError) error = NULL;
    if (!worker->trouble && !channel_send(session->channel, worker->peer, message, &error))
        worker->trouble = g_strdup(error->message);
}

void roster_send_all(struct session *session, enum message_type type)
{
    GHashTableIter each;
    void *worker;
    g_hash_table_iter_init(&each, session->workers);
    while (g_hash_table_iter_next(&each, NULL, &worker))
        roster_send(session, worker, &(struct message){.type = type});
}

static void leave_node(struct session *session, struct worker *worker)
{
    struct node *node = worker->node;
    g_ptr_array_remove(node->workers, worker);
    if (node->workers->len > 0)
        return;
    g_ptr_array_remove(session->nodes, node);
    g_ptr_array_unref(node->workers);
    g_free(node->name);
    g_free(node);
}

void roster_drop(struct session *session, struct worker *worker, const char *reason)
{
    while (worker->attempts.length > (reason && !session->stopping ? 1 : 0))
        attempt_return(session, g_queue_peek_tail(&worker->attempts));
    if (worker->attempts.length > 0) {
        g_autofree char *message =
            g_strdup_printf("worker %s was dropped: %s", worker->name, reason);
        attempt_fail(session, g_queue_peek_head(&worker->attempts), message, false);
    }
    if (reason)
        roster_send(session, worker, &(struct message){.type = MESSAGE_DISMISSED});
    g_hash_table_remove(session->workers, worker->peer);
    leave_node(session, worker);
    g_bytes_unref(worker->peer);
    g_free(worker->name);
    g_free(worker->gpu);
    g_free(worker->trouble);
    g_free(worker);
}

/* Returns why the worker must go, for the caller to free, or NULL. */
static char *complaint_about(const struct session *session, struct worker *worker)
{
    const struct run_options *options = &session->request->options;
    const struct attempt *attempt = g_queue_peek_head(&worker->attempts);
    double now = process_now();
    if (worker->trouble)
        return g_strdup(worker->trouble);
    if (now - worker->heard > options->patience)
        return g_strdup_printf("it was silent for %g s", options->patience);
    if (attempt && options->task_minutes > 0 && now - attempt->started > 60 * options->task_minutes)
        return g_strdup_printf("the task ran past task_minutes (%g)", options->task_minutes);
    return NULL;
}

void roster_check(struct session *session, double excused)
{
    g_autoptr(GList) workers = g_hash_table_get_values(session->workers);
    for (GList *each = workers; each; each = each->next) {
        struct worker *worker = each->data;
        worker->heard = MIN(worker->heard + excused, process_now());
        g_autofree char *complaint = complaint_about(session, worker);
        if (complaint)
            roster_drop(session, worker, complaint);
    }
}
