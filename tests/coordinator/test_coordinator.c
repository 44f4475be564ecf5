/* A real coordinator in a thread, against workers that the test plays message by message. */
#include "tests/support/check.h"

#include "base/file.h"
#include "base/tree.h"
#include "coordinator/coordinator.h"
#include "proto/channel.h"
#include "proto/process.h"

struct rig {
    char *folder;
    struct graph *graph;
    struct coordination request;
    struct run_summary summary;
    GThread *thread;
    struct contact contact;
};

static int create_rig(void **state)
{
    struct rig *rig = *state = g_new0(struct rig, 1);
    rig->folder = g_dir_make_tmp("coordinator-XXXXXX", NULL);
    rig->graph = graph_create();
    return !settings_load(run_settings, NULL, &rig->request.options, NULL);
}

static int destroy_rig(void **state)
{
    struct rig *rig = *state;
    launch_destroy(rig->request.launch);
    ledger_destroy(rig->request.ledger);
    graph_destroy(rig->graph);
    file_remove_tree(rig->folder);
    g_free(rig->folder);
    g_free(rig);
    return 0;
}

static uint32_t add(struct rig *rig, const char *kind, double cost, unsigned flags,
                    uint32_t *parent)
{
    g_autoptr(json_t) spec = json_object();
    uint32_t task = graph_add(rig->graph, &(struct task){.kind = kind,
                                                         .label = (char *)kind,
                                                         .spec = spec,
                                                         .parents = parent,
                                                         .parent_count = parent != NULL,
                                                         .cost = cost,
                                                         .flags = flags});
    graph_add_row(rig->graph, task, spec);
    return task;
}

static void *coordinate(void *data)
{
    struct rig *rig = data;
    return coordinator_run(&rig->request, &rig->summary, NULL) ? rig : NULL;
}

static void start(struct rig *rig)
{
    rig->request.ledger = ledger_read(rig->folder, NULL, rig->graph, NULL);
    rig->request.launch =
        launch_plan(&(struct launch_options){.launcher = "local"}, rig->folder, NULL);
    rig->request.build = "test";
    rig->request.started = process_now();
    assert_true(ledger_begin(rig->request.ledger, NULL));
    rig->thread = g_thread_new("coordinator", coordinate, rig);
    while (!contact_read(rig->folder, &rig->contact, NULL))
        g_usleep(1000);
}

/* Returns the next message that is no heartbeat, which must be of this type. */
static struct message expect(struct channel *worker, enum message_type type)
{
    struct message message = {0};
    for (double deadline = process_now() + 30;
         message.type == MESSAGE_BEAT && process_now() < deadline;) {
        channel_wait(worker, 100);
        g_autoptr(GBytes) frame = channel_receive(worker, NULL);
        assert_true(!frame || message_decode(frame, &message, NULL));
    }
    assert_int_equal(message.type, type);
    return message;
}

static void await(struct channel *worker, enum message_type type)
{
    struct message message = expect(worker, type);
    message_clear(&message);
}

static struct message expect_task(struct channel *worker, const char *kind)
{
    struct message task = expect(worker, MESSAGE_TASK);
    assert_string_equal(tree_text(task.body, "kind"), kind);
    return task;
}

static struct channel *greet(struct rig *rig, const char *build, const char *gpu)
{
    struct channel *worker = channel_connect(&rig->contact, NULL);
    g_autoptr(json_t) hello = json_pack("{ss ss ss si si ss*}", "build", build, "name", "worker",
                                        "node", "node", "workers", 4, "gpus", 2, "gpu", gpu);
    assert_true(
        channel_send(worker, NULL, &(struct message){.type = MESSAGE_HELLO, .body = hello}, NULL));
    return worker;
}

static struct channel *join(struct rig *rig, const char *gpu)
{
    struct channel *worker = greet(rig, "test", gpu);
    await(worker, MESSAGE_WELCOME);
    return worker;
}

static void answer(struct channel *worker, const struct message *task, enum message_type type,
                   const char *bytes)
{
    g_autoptr(json_t) body = json_pack("{s{}}", "result");
    g_autoptr(GBytes) blob = bytes ? g_bytes_new(bytes, strlen(bytes)) : NULL;
    assert_true(channel_send(worker, NULL,
                             &(struct message){type, task->task, task->number, body, blob}, NULL));
}

static void a_group_gets_one_rank_for_each_gpu(void **state)
{
    struct rig *rig = *state;
    rig->request.options.ranks = 2;
    uint32_t train = add(rig, "train", 10, TASK_NEEDS_GPU | TASK_GROUP, NULL);
    add(rig, "perceive", 1, TASK_NEEDS_GPU, &train);
    start(rig);
    assert_int_equal(rig->contact.tasks_per_gpu, 4);
    g_autoptr(Channel) plain = join(rig, NULL), first = join(rig, "5"), sharing = join(rig, "5"),
                       second = join(rig, "7");

    g_auto(Message) group = expect_task(first, "train");
    g_autoptr(json_t) placement =
        json_pack("{si si s[ss]}", "ranks", 2, "threads", 1, "gpus", "5", "7");
    assert_true(json_equal(json_object_get(group.body, "group"), placement));
    answer(first, &group, MESSAGE_DONE, NULL);
    g_auto(Message) single = expect_task(first, "perceive");
    answer(first, &single, MESSAGE_DONE, NULL);
    await(plain, MESSAGE_FINISHED);
    await(sharing, MESSAGE_FINISHED);
    await(second, MESSAGE_FINISHED);
    assert_non_null(g_thread_join(rig->thread));
}

static void fetch(struct channel *reader, const struct message *producer, uint64_t offset)
{
    assert_true(channel_send(
        reader, NULL,
        &(struct message){.type = MESSAGE_FETCH, .task = producer->task, .number = offset}, NULL));
}

static void expect_chunk(struct channel *reader, const char *bytes)
{
    g_auto(Message) chunk = expect(reader, MESSAGE_CHUNK);
    g_autoptr(GBytes) expected = g_bytes_new(bytes, strlen(bytes));
    assert_true(*bytes ? g_bytes_equal(chunk.blob, expected) : !chunk.blob);
}

static void a_reader_follows_a_live_stream_and_starts_over_if_it_breaks(void **state)
{
    struct rig *rig = *state;
    uint32_t feed = add(rig, "feed", 1, TASK_KEEPS_FILES | TASK_STREAMS, NULL);
    add(rig, "read", 1, 0, &feed);
    start(rig);
    g_autoptr(Channel) producer = join(rig, NULL), reader = join(rig, NULL);
    g_auto(Message) lost = expect_task(producer, "feed"), early = expect_task(reader, "read");
    fetch(reader, &lost, 0);
    answer(producer, &lost, MESSAGE_APPEND, "old");
    expect_chunk(reader, "old");
    await(producer, MESSAGE_STORED);
    fetch(reader, &lost, 3);
    answer(producer, &lost, MESSAGE_FAILED, NULL);
    await(reader, MESSAGE_BROKEN);
    answer(reader, &early, MESSAGE_RETURNED, NULL);

    g_auto(Message) again = expect_task(producer, "feed"), late = expect_task(reader, "read");
    answer(producer, &again, MESSAGE_APPEND, "fresh");
    answer(producer, &again, MESSAGE_DONE, NULL);
    fetch(reader, &again, 0);
    expect_chunk(reader, "fresh");
    fetch(reader, &again, 5);
    expect_chunk(reader, "");
    answer(reader, &late, MESSAGE_DONE, NULL);
    assert_non_null(g_thread_join(rig->thread));
    assert_int_equal(rig->summary.ran, 2);
}

static void another_build_and_a_stale_result_are_turned_away(void **state)
{
    struct rig *rig = *state;
    add(rig, "only", 1, 0, NULL);
    start(rig);
    g_autoptr(Channel) foreign = greet(rig, "older", NULL);
    g_auto(Message) refusal = expect(foreign, MESSAGE_REFUSED);
    assert_non_null(strstr(tree_text(refusal.body, "error"), "this worker is older"));

    g_autoptr(Channel) straggler = join(rig, NULL), successor = join(rig, NULL);
    g_auto(Message) stale = expect_task(straggler, "only");
    answer(straggler, &stale, MESSAGE_LEAVE, NULL);
    g_auto(Message) current = expect_task(successor, "only");
    answer(straggler, &stale, MESSAGE_DONE, NULL);
    await(straggler, MESSAGE_DISMISSED);
    answer(successor, &current, MESSAGE_DONE, NULL);
    assert_non_null(g_thread_join(rig->thread));
    assert_int_equal(rig->summary.ran, 1);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test_setup_teardown(a_group_gets_one_rank_for_each_gpu, create_rig,
                                        destroy_rig),
        cmocka_unit_test_setup_teardown(a_reader_follows_a_live_stream_and_starts_over_if_it_breaks,
                                        create_rig, destroy_rig),
        cmocka_unit_test_setup_teardown(another_build_and_a_stale_result_are_turned_away,
                                        create_rig, destroy_rig),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
