/* What coordinators and workers read: the wire, job files, host lists and the run folder. */
#include <stdio.h>
#include <string.h>

#include "cli/runs/campaign.h"
#include "coordinator/batch_script.h"
#include "coordinator/grid.h"
#include "coordinator/hosts.h"
#include "coordinator/journal.h"
#include "coordinator/status.h"
#include "coordinator/task_log.h"
#include "proto/batch.h"
#include "proto/contact.h"
#include "proto/message.h"
#include "tests/fuzz/targets/files.h"
#include "workers/data/words.h"

enum { GRID_POINTS = 100 };

bool fuzz_message(const struct fuzz_input *input, GError **error)
{
    g_autoptr(GBytes) frame = g_bytes_new(input->bytes, input->size);
    g_auto(Message) message = {0};
    if (!message_decode(frame, &message, error))
        return false;
    GByteArray *encoded = g_byte_array_new();
    message_encode(&message, encoded);
    g_autoptr(GBytes) again = g_byte_array_free_to_bytes(encoded);
    g_auto(Message) copy = {0};
    g_assert_true(message_decode(again, &copy, NULL) && copy.number == message.number);
    g_assert_true(!message.body || json_equal(message.body, copy.body));
    return true;
}

static void copy_scenes(void *copy, const struct facts *facts, const uint64_t *keys G_GNUC_UNUSED)
{
    for (size_t scene = 0; scene < facts->scene_count; scene++)
        facts_copy_scene(copy, facts, scene);
}

bool fuzz_batch(const struct fuzz_input *input, GError **error)
{
    g_autoptr(Facts) copy = facts_create(fuzz_schema());
    g_autoptr(BatchReader) reader = batch_reader_create(fuzz_schema(), copy_scenes, copy);
    size_t cut = input->size / 3;
    return batch_reader_feed(reader, input->bytes, cut, error) &&
           batch_reader_feed(reader, input->bytes + cut, input->size - cut, error) &&
           batch_reader_finish(reader, error);
}

static bool count_point(void *count, const json_t *point G_GNUC_UNUSED,
                        const json_t **culprit G_GNUC_UNUSED, GError **error)
{
    return ++*(int *)count < GRID_POINTS || error_input(error, "that is enough of the grid");
}

bool fuzz_job(const struct fuzz_input *input, GError **error)
{
    g_autoptr(Job) job =
        job_parse(input->bytes, input->size, "job", "/jobs", NULL, &campaign_vocabulary, error);
    int points = 0;
    if (!job || !grid_walk(job, count_point, &points, error))
        return false;
    g_autoptr(json_t) resolved = job_resolved(job);
    g_autoptr(json_t) settings = job_fixed(job, "slurm");
    struct slurm_request request;
    const json_t *culprit;
    if (!slurm_request_load(settings, &request, &culprit, error))
        return false;
    g_autofree char *script = batch_script_write(
        &(struct batch_script){&request, resolved, "/groundwork", "/", "/out", NULL, NULL}, error);
    return script != NULL;
}

static void check_record(void *context G_GNUC_UNUSED, const struct journal_entry *record)
{
    const char *fields[] = {record->event, record->task, record->details, record->result};
    for (size_t i = 0; i < G_N_ELEMENTS(fields); i++)
        g_assert_null(strpbrk(fields[i], "\t\n"));
}

bool fuzz_journal(const struct fuzz_input *input, GError **error)
{
    fuzz_write_journal(input->folder, input->bytes);
    return journal_read(input->folder, check_record, NULL, error);
}

bool fuzz_host_file(const struct fuzz_input *input, GError **error)
{
    g_autoptr(GArray) hosts = hosts_from_file(input->path, error);
    g_assert_true(!hosts || (hosts->len > 0 && hosts->len <= HOSTS_MAX));
    return hosts != NULL;
}

bool fuzz_slurm_hosts(const struct fuzz_input *input, GError **error)
{
    g_autoptr(GArray) hosts = hosts_from_slurm(input->bytes, error);
    g_assert_true(!hosts || (hosts->len > 0 && hosts->len <= HOSTS_MAX));
    return hosts != NULL;
}

bool fuzz_contact(const struct fuzz_input *input, GError **error)
{
    struct contact contact;
    return contact_read(input->folder, &contact, error);
}

bool fuzz_status(const struct fuzz_input *input, GError **error)
{
    static const char run[] = "{\"format\": 1}";
    if (!fuzz_write_parts(input, WORDS("status.json", "tasks.jsonl", "journal", "logs/w.log"),
                          error))
        return false;
    g_free(fuzz_write(input->folder, "run.json", run, strlen(run)));
    g_strfreev(task_log_read(input->folder, "00000000000000000000000000000001", NULL));
    json_decref(status_tasks(input->folder, NULL));
    g_autoptr(json_t) status = status_read(input->folder, error);
    if (!status)
        return false;
    FILE *nowhere = fopen("/dev/null", "we");
    g_assert_nonnull(nowhere);
    status_print(status, nowhere);
    return fclose(nowhere) == 0;
}
