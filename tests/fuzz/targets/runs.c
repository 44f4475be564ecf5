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
#include "tests/fuzz/targets/target.h"

enum { GRID_POINTS = 100, CHECKSUM_DIGITS = 8 };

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

/* Gives each line that starts with a tab its checksum, which no fuzzer would hit on. */
static void write_journal(const char *folder, const char *text)
{
    g_auto(GStrv) lines = g_strsplit(text, "\n", 0);
    g_autoptr(GString) out = g_string_new(NULL);
    for (char **line = lines; *line; line++) {
        if (**line == '\t')
            g_string_append_len(out, hash_bytes(*line, strlen(*line)).text, CHECKSUM_DIGITS);
        g_string_append_printf(out, "%s%s", *line, line[1] ? "\n" : "");
    }
    g_free(fuzz_write(folder, "journal", out->str, out->len));
}

static void check_record(void *context G_GNUC_UNUSED, const struct journal_entry *record)
{
    const char *fields[] = {record->event, record->task, record->details, record->result};
    for (size_t i = 0; i < G_N_ELEMENTS(fields); i++)
        g_assert_null(strpbrk(fields[i], "\t\n"));
}

bool fuzz_journal(const struct fuzz_input *input, GError **error)
{
    write_journal(input->folder, input->bytes);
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

/* The input is status.json, tasks.jsonl, the journal and a worker's log, with form feeds between.
 */
bool fuzz_status(const struct fuzz_input *input, GError **error)
{
    static const char run[] = "{\"format\": 1}";
    g_auto(GStrv) parts = g_strsplit(input->bytes, "\f", 4);
    if (g_strv_length(parts) < 4)
        return error_input(error, "expected four files");
    g_autofree char *logs = g_build_filename(input->folder, "logs", NULL);
    g_free(fuzz_write(input->folder, "run.json", run, strlen(run)));
    g_free(fuzz_write(input->folder, "status.json", parts[0], strlen(parts[0])));
    g_free(fuzz_write(input->folder, "tasks.jsonl", parts[1], strlen(parts[1])));
    write_journal(input->folder, parts[2]);
    g_free(fuzz_write(logs, "w.log", parts[3], strlen(parts[3])));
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
