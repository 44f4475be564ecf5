/* Downloads, from an imitation of the hub on loopback. */
#include <arpa/inet.h>
#include <stdatomic.h>
#include <unistd.h>

#include "base/file.h"
#include "tests/support/scratch_folder.h"
#include "workers/backbones/hub.h"

#define MODEL "owner/model"
#define COMMIT "0123456789abcdef0123456789abcdef01234567"
#define BODY "abc"
#define SHA256 "ba7816bf8f01cfea414140de5dae2223b00361a396177a9cb410ff61f20015ad"
#define GIT_SHA1 "f2ba8f84ab5c1bce84a7b441cb1959cfc7093b7f"

/* Answers, without the protocol's name. */
#define AT_COMMIT "X-Repo-Commit: " COMMIT "\r\n"
#define SMALL_FILE "200 OK\r\n" AT_COMMIT "ETag: W/\"" GIT_SHA1 "\"\r\nContent-Length: 3\r\n\r\n"
#define LARGE_FILE(digest, size)                                                                   \
    "302 Found\r\n" AT_COMMIT "x-linked-etag: \"" digest "\"\r\nx-linked-size: " size              \
    "\r\nLocation: /store\r\nContent-Length: 0\r\n\r\n"
#define STORED(body) "200 OK\r\nETag: \"the store's own\"\r\n\r\n" body

struct script {
    const char *head, *get, *store;
};

static const struct script honest = {LARGE_FILE(SHA256, "3"), LARGE_FILE(SHA256, "3"),
                                     STORED(BODY)};

static struct {
    int socket;
    GThread *thread;
    const struct script *_Atomic script;
    atomic_int requests, downloads, of_main;
} server;

static void answer(int client)
{
    char request[4096] = "";
    for (ssize_t size = 0, got; !strstr(request, "\r\n\r\n"); size += got)
        if ((got = read(client, request + size, sizeof request - 1 - size)) <= 0)
            return;
    bool head = g_str_has_prefix(request, "HEAD"), store = strstr(request, " /store ");
    server.requests++;
    server.downloads += !head && !store;
    server.of_main += strstr(request, " /" MODEL "/resolve/main/") != NULL;
    const struct script *script = server.script;
    const char *text = store ? script->store : head ? script->head : script->get;
    g_autofree char *reply = g_strconcat("HTTP/1.0 ", text, NULL);
    send(client, reply, strlen(reply), MSG_NOSIGNAL);
}

static void *serve(void *unused)
{
    for (int client; (client = accept(server.socket, NULL, NULL)) >= 0; close(client))
        answer(client);
    return unused;
}

static int start_server(void **state)
{
    (void)state;
    struct sockaddr_in address = {.sin_family = AF_INET, .sin_addr = {htonl(INADDR_LOOPBACK)}};
    socklen_t length = sizeof address;
    server.socket = socket(AF_INET, SOCK_STREAM, 0);
    if (server.socket < 0 || bind(server.socket, (struct sockaddr *)&address, length) != 0 ||
        listen(server.socket, 16) != 0 ||
        getsockname(server.socket, (struct sockaddr *)&address, &length) != 0)
        return -1;
    g_autofree char *endpoint = g_strdup_printf("http://127.0.0.1:%d/", ntohs(address.sin_port));
    g_setenv("HF_ENDPOINT", endpoint, TRUE);
    g_setenv("no_proxy", "*", TRUE);
    server.thread = g_thread_new("hub", serve, NULL);
    return 0;
}

static int stop_server(void **state)
{
    (void)state;
    shutdown(server.socket, SHUT_RDWR);
    g_thread_join(server.thread);
    return close(server.socket);
}

static void begin(void **state, const struct script *script)
{
    g_autofree char *module = file_beside_program("libgroundwork-download.so");
    if (!g_file_test(module, G_FILE_TEST_EXISTS))
        skip();
    g_setenv("HF_HOME", *state, TRUE);
    g_unsetenv("HF_HUB_CACHE");
    g_unsetenv("HF_HUB_OFFLINE");
    server.script = script;
    server.requests = server.downloads = server.of_main = 0;
}

static void assert_arrives(const char *file, const char *expected_path)
{
    g_autoptr(GError) error = NULL;
    g_autofree char *path = hub_file(MODEL, file, &error);
    assert_no_error(error);
    assert_string_equal(path, expected_path);
    g_autofree char *contents = file_read(path, SIZE_MAX, NULL, NULL);
    assert_string_equal(contents, BODY);
}

#define FOLDER "hub/models--owner--model/"
#define SNAPSHOT FOLDER "snapshots/" COMMIT "/"

static void files_come_from_one_revision_and_then_from_the_cache(void **state)
{
    begin(state, &(struct script){SMALL_FILE, SMALL_FILE BODY, NULL});
    assert_arrives("small", scratch_folder_path(state, SNAPSHOT "small"));
    server.script = &honest;
    assert_arrives("large", scratch_folder_path(state, SNAPSHOT "large"));
    assert_int_equal(server.of_main, 1);
    assert_true(
        g_file_test(scratch_folder_path(state, FOLDER "blobs/" SHA256), G_FILE_TEST_EXISTS));

    server.requests = 0;
    assert_arrives("large", scratch_folder_path(state, SNAPSHOT "large"));
    assert_int_equal(server.requests, 0);
}

static void offline_only_the_cache_is_used(void **state)
{
    begin(state, &honest);
    g_setenv("HF_HUB_OFFLINE", "True", TRUE);
    g_autoptr(GError) error = NULL;
    assert_null(hub_file(MODEL, "file", &error));
    assert_error_says(&error, "groundwork fetch " MODEL);

    g_setenv("HF_HOME", scratch_folder_path(state, "elsewhere"), TRUE);
    g_setenv("HF_HUB_CACHE", scratch_folder_path(state, "hub"), TRUE);
    scratch_folder_write(state, FOLDER "refs/main", COMMIT, strlen(COMMIT));
    assert_arrives("file", scratch_folder_write(state, SNAPSHOT "file", BODY, strlen(BODY)));
    assert_int_equal(server.requests, 0);
}

static void a_bad_download_leaves_nothing(void **state)
{
    static const struct {
        struct script script;
        enum error_code code;
        const char *message;
    } faults[] = {
        {{SMALL_FILE, SMALL_FILE "abd", NULL}, ERROR_FAILED, "not have the stated digest"},
        {{SMALL_FILE, SMALL_FILE "ab", NULL}, ERROR_FAILED, "/resolve/" COMMIT "/file: "},
        {{SMALL_FILE, "503 Busy\r\n\r\n", NULL}, ERROR_FAILED, "503"},
        {{LARGE_FILE(SHA256, "3"), STORED("abd"), STORED("")}, ERROR_FAILED, "stated digest"},
        {{LARGE_FILE(SHA256, "3"), STORED("ab"), STORED("")}, ERROR_FAILED, "stated 3 bytes"},
        {{LARGE_FILE(SHA256, "3"), STORED("abcd"), STORED("")}, ERROR_FAILED, "stated 3 bytes"},
        {{LARGE_FILE(SHA256, "9999999999"), NULL, STORED("")}, ERROR_INPUT, "limit of 4 GiB"},
        {{LARGE_FILE("../../x", "3"), NULL, STORED("")}, ERROR_FAILED, "as a hub would"},
        {{STORED(""), NULL, NULL}, ERROR_FAILED, "as a hub would"},
        {{"401 Unauthorized\r\n\r\n", NULL, NULL}, ERROR_INPUT, "no public model of that name"},
        {{"500 Oops\r\n\r\n", NULL, NULL}, ERROR_FAILED, "answered 500"},
        {{LARGE_FILE(SHA256, "3"), NULL, LARGE_FILE(SHA256, "3")}, ERROR_FAILED, "redirects"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(faults); i++) {
        begin(state, &faults[i].script);
        g_autoptr(GError) error = NULL;
        assert_null(hub_file(MODEL, "file", &error));
        assert_int_equal(error_status(error), faults[i].code);
        assert_error_says(&error, faults[i].message);
        g_autoptr(GDir) blobs = g_dir_open(scratch_folder_path(state, FOLDER "blobs"), 0, NULL);
        assert_string_equal(g_dir_read_name(blobs), ".lock");
        assert_null(g_dir_read_name(blobs));
    }
    server.script = &honest;
    assert_arrives("file", scratch_folder_path(state, SNAPSHOT "file"));
}

static void only_names_of_models_reach_the_hub(void **state)
{
    begin(state, &honest);
    const char *const names[] = {"",      "model", "../model", "a/..",
                                 "a/b/c", "/a/b",  "a/b?c",    "a/b\n"};
    for (size_t i = 0; i < G_N_ELEMENTS(names); i++) {
        g_autoptr(GError) error = NULL;
        assert_null(hub_file(names[i], "file", &error));
        assert_error_says(&error, "nor the name of a model");
    }
    assert_int_equal(server.requests, 0);
}

static void *fetch_file(void *file)
{
    return hub_file(MODEL, file, NULL);
}

static void many_askers_share_one_download(void **state)
{
    begin(state, &honest);
    GThread *threads[6];
    for (size_t i = 0; i < G_N_ELEMENTS(threads); i++)
        threads[i] = g_thread_new("asker", fetch_file, "file");
    for (size_t i = 0; i < G_N_ELEMENTS(threads); i++) {
        g_autofree char *path = g_thread_join(threads[i]);
        assert_non_null(path);
    }
    assert_int_equal(server.downloads, 1);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        scratch_folder_test(files_come_from_one_revision_and_then_from_the_cache),
        scratch_folder_test(offline_only_the_cache_is_used),
        scratch_folder_test(a_bad_download_leaves_nothing),
        scratch_folder_test(only_names_of_models_reach_the_hub),
        scratch_folder_test(many_askers_share_one_download),
    };
    return cmocka_run_group_tests(tests, start_server, stop_server);
}
