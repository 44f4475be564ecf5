#include "coordinator/journal.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "base/hash.h"

#define JOURNAL_FILE "journal"

enum { CHECKSUM_DIGITS = 8, RECORD_FIELDS = 4 };

struct journal {
    char *path;
    int descriptor;
    GString *unwritten;
};

static bool parse_line(char *line, size_t length, struct journal_entry *record)
{
    if (length <= CHECKSUM_DIGITS + 1 || line[length - 1] != '\n')
        return false;
    char *rest = line + CHECKSUM_DIGITS;
    line[length - 1] = '\0';
    if (memcmp(line, hash_bytes(rest, length - CHECKSUM_DIGITS - 1).text, CHECKSUM_DIGITS) != 0)
        return false;
    const char *fields[RECORD_FIELDS];
    strsep(&rest, "\t");
    for (int i = 0; i < RECORD_FIELDS; i++)
        if (!(fields[i] = strsep(&rest, "\t")))
            return false;
    *record = (struct journal_entry){fields[0], fields[1], fields[2], fields[3]};
    return true;
}

bool journal_read(const char *folder, journal_visitor *visit, void *context, GError **error)
{
    g_autofree char *path = g_build_filename(folder, JOURNAL_FILE, NULL);
    FILE *file = fopen(path, "re");
    if (!file)
        return errno == ENOENT || error_errno(error, ERROR_INPUT, path);
    g_autofree char *line = NULL;
    size_t room = 0;
    struct journal_entry record;
    for (ssize_t length; (length = getline(&line, &room, file)) > 0;)
        if (parse_line(line, (size_t)length, &record))
            visit(context, &record);
    bool read = !ferror(file) || error_errno(error, ERROR_FAILED, path);
    fclose(file);
    return read;
}

struct journal *journal_open(const char *folder, GError **error)
{
    struct journal *journal = g_new(struct journal, 1);
    journal->path = g_build_filename(folder, JOURNAL_FILE, NULL);
    journal->unwritten = g_string_new(NULL);
    journal->descriptor = open(journal->path, O_RDWR | O_CREAT | O_APPEND | O_CLOEXEC, 0666);
    if (journal->descriptor < 0) {
        error_errno(error, ERROR_FAILED, journal->path);
        journal_close(journal);
        return NULL;
    }
    /* A torn tail is closed off, so that it does not take the next record with it. */
    char last;
    off_t size = lseek(journal->descriptor, 0, SEEK_END);
    if (size > 0 && pread(journal->descriptor, &last, 1, size - 1) == 1 && last != '\n')
        g_string_append(journal->unwritten, "!\n");
    return journal;
}

void journal_close(struct journal *journal)
{
    if (!journal)
        return;
    if (journal->descriptor >= 0)
        close(journal->descriptor);
    g_string_free(journal->unwritten, TRUE);
    g_free(journal->path);
    g_free(journal);
}

void journal_append(struct journal *journal, const struct journal_entry *record)
{
    GString *out = journal->unwritten;
    const char *fields[RECORD_FIELDS] = {record->event, record->task, record->details,
                                         record->result};
    size_t start = out->len, body = start + CHECKSUM_DIGITS;
    g_string_set_size(out, body);
    for (int i = 0; i < RECORD_FIELDS; i++)
        g_string_append(g_string_append_c(out, '\t'), fields[i]);
    memcpy(out->str + start, hash_bytes(out->str + body, out->len - body).text, CHECKSUM_DIGITS);
    g_string_append_c(out, '\n');
}

bool journal_commit(struct journal *journal, GError **error)
{
    GString *out = journal->unwritten;
    if (out->len == 0)
        return true;
    while (out->len > 0) {
        ssize_t written = write(journal->descriptor, out->str, out->len);
        if (written < 0)
            return error_errno(error, ERROR_FAILED, journal->path);
        g_string_erase(out, 0, written);
    }
    return fdatasync(journal->descriptor) == 0 || error_errno(error, ERROR_FAILED, journal->path);
}
