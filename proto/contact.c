#include "proto/contact.h"

#include <string.h>
#include <unistd.h>

#include "base/tree.h"
#include "proto/message.h"

#define CONTACT_FILE "contact.json"

bool contact_write(const char *folder, const struct contact *contact, GError **error)
{
    g_autoptr(json_t) tree = json_pack(
        "{si sb ss ss si ss ss sf si}", "protocol", PROTOCOL_VERSION, "finished", contact->finished,
        "host", contact->host, "address", contact->address, "port", contact->port, "server_key",
        contact->server_key, "worker_key", contact->worker_key, "patience", contact->patience,
        "tasks_per_gpu", contact->tasks_per_gpu);
    g_autofree char *text = json_dumps(tree, JSON_INDENT(2));
    g_autofree char *path = g_build_filename(folder, CONTACT_FILE, NULL);
    contact_remove(folder); /* so that no looser mode is inherited */
    return g_file_set_contents_full(path, text, -1, G_FILE_SET_CONTENTS_CONSISTENT, 0600, error);
}

static bool copy_text(char *field, size_t room, const json_t *tree, const char *key)
{
    size_t length = g_strlcpy(field, tree_text(tree, key), room);
    return length > 0 && length < room;
}

bool contact_read(const char *folder, struct contact *contact, GError **error)
{
    g_autoptr(GError) cause = NULL;
    g_autoptr(json_t) tree = tree_read(folder, CONTACT_FILE, &cause);
    if (!tree)
        return error_failed(error, "no coordinator is running in %s (%s)", folder, cause->message);
    if (tree_int(tree, "protocol") != PROTOCOL_VERSION)
        return error_input(error,
                           "%s: the coordinator speaks protocol version %d and this program "
                           "version %d; use one release of Groundwork on every host",
                           folder, tree_int(tree, "protocol"), PROTOCOL_VERSION);
    *contact = (struct contact){.finished = tree_flag(tree, "finished"),
                                .port = tree_int(tree, "port"),
                                .patience = tree_real(tree, "patience"),
                                .tasks_per_gpu = tree_int(tree, "tasks_per_gpu")};
    if (contact->finished)
        return true;
    if (!copy_text(contact->host, sizeof contact->host, tree, "host") ||
        !copy_text(contact->address, sizeof contact->address, tree, "address") ||
        !copy_text(contact->server_key, CONTACT_KEY_TEXT, tree, "server_key") ||
        !copy_text(contact->worker_key, CONTACT_KEY_TEXT, tree, "worker_key") ||
        contact->port <= 0 || contact->port > G_MAXUINT16 || contact->patience <= 0)
        return error_input(error, "%s/%s is damaged", folder, CONTACT_FILE);
    if (g_str_has_prefix(contact->address, "127.") && strcmp(contact->host, g_get_host_name()) != 0)
        return error_input(error,
                           "%s: the run takes workers only on its own host, %s; start it with "
                           "--listen 0.0.0.0 to admit others",
                           folder, contact->host);
    return true;
}

void contact_remove(const char *folder)
{
    g_autofree char *path = g_build_filename(folder, CONTACT_FILE, NULL);
    unlink(path);
}
