/* The cache has a folder for each model: blobs/DIGEST holds a file, snapshots/COMMIT/NAME links to
 * it, and refs/main names the commit. They are made in that order, each atomically. */
#include "workers/backbones/hub.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <sys/file.h>
#include <unistd.h>

#include "base/file.h"
#include "workers/backbones/download/download.h"

#define DEFAULT_ENDPOINT "https://huggingface.co"

enum { SHA1_DIGITS = 40, SHA256_DIGITS = 64, DEFAULT_PATIENCE = 60, MAX_GIB = 4 };

typedef int Descriptor;
G_DEFINE_AUTO_CLEANUP_FREE_FUNC(Descriptor, close, -1)

struct wanted {
    const char *model, *file;
    const char *folder; /* the model's, in the cache */
    const struct downloader *downloader;
};

/* An environment variable, unless it is empty. */
static const char *variable(const char *name)
{
    const char *value = g_getenv(name);
    return value && *value ? value : NULL;
}

static bool is_offline(void)
{
    const char *value = variable("HF_HUB_OFFLINE");
    return value && g_regex_match_simple("^(1|on|yes|true)$", value, G_REGEX_CASELESS, 0);
}

static char *below(const char *folder, const char *name)
{
    bool home = g_str_has_prefix(folder, "~/");
    return g_build_filename(home ? g_get_home_dir() : "", folder + home, name, NULL);
}

static char *model_folder(const char *model)
{
    g_auto(GStrv) parts = g_strsplit(model, "/", 2);
    g_autofree char *name = g_strdup_printf("models--%s--%s", parts[0], parts[1]);
    if (variable("HF_HUB_CACHE"))
        return below(variable("HF_HUB_CACHE"), name);
    g_autofree char *hub = variable("HF_HOME") ? below(variable("HF_HOME"), "hub")
                                               : below(g_get_user_cache_dir(), "huggingface/hub");
    return below(hub, name);
}

static bool is_digest(const char *text, size_t digits)
{
    return strlen(text) == digits && strspn(text, "0123456789abcdef") == digits;
}

/* Returns NULL if the cache has no revision of the model. */
static char *cached_commit(const struct wanted *wanted)
{
    g_autofree char *path = below(wanted->folder, "refs/main");
    g_autofree char *commit = file_read(path, SHA256_DIGITS, NULL, NULL);
    return commit && is_digest(g_strstrip(commit), SHA1_DIGITS) ? g_steal_pointer(&commit) : NULL;
}

static char *snapshot_path(const struct wanted *wanted, const char *commit)
{
    return g_build_filename(wanted->folder, "snapshots", commit, wanted->file, NULL);
}

static char *cached_file(const struct wanted *wanted)
{
    g_autofree char *commit = cached_commit(wanted);
    g_autofree char *path = commit ? snapshot_path(wanted, commit) : NULL;
    return path && g_file_test(path, G_FILE_TEST_IS_REGULAR) ? g_steal_pointer(&path) : NULL;
}

/* The hub names a large file by its SHA-256, and a small one as git does. */
static bool has_digest(int descriptor, const char *digest)
{
    g_autoptr(GMappedFile) file = g_mapped_file_new_from_fd(descriptor, FALSE, NULL);
    if (!file)
        return false;
    size_t size = g_mapped_file_get_length(file);
    bool small = is_digest(digest, SHA1_DIGITS);
    g_autoptr(GChecksum) sum = g_checksum_new(small ? G_CHECKSUM_SHA1 : G_CHECKSUM_SHA256);
    g_autofree char *preamble = g_strdup_printf("blob %zu", size);
    if (small)
        g_checksum_update(sum, (const guchar *)preamble, (gssize)strlen(preamble) + 1);
    g_checksum_update(sum, (const guchar *)g_mapped_file_get_contents(file), (gssize)size);
    return strcmp(g_checksum_get_string(sum), digest) == 0;
}

static bool make_parent(const char *path, GError **error)
{
    g_autofree char *parent = g_path_get_dirname(path);
    return g_mkdir_with_parents(parent, 0777) == 0 || error_errno(error, ERROR_FAILED, parent);
}

/* Puts a checked file in its place. */
static bool install(const struct wanted *wanted, const struct statement *stated,
                    const char *partial, GError **error)
{
    g_autofree char *blob = g_build_filename(wanted->folder, "blobs", stated->digest, NULL);
    g_autofree char *target = g_build_filename("../../blobs", stated->digest, NULL);
    g_autofree char *path = snapshot_path(wanted, stated->commit);
    g_autofree char *reference = below(wanted->folder, "refs/main");
    if (rename(partial, blob) != 0)
        return error_errno(error, ERROR_FAILED, blob);
    if (!make_parent(path, error))
        return false;
    /* On a file system without links, the file itself goes there. */
    if (symlink(target, path) != 0 && !g_file_test(path, G_FILE_TEST_IS_REGULAR) &&
        rename(blob, path) != 0)
        return error_errno(error, ERROR_FAILED, path);
    return file_write(reference, stated->commit, SHA1_DIGITS, error);
}

static char *url_of(const struct wanted *wanted, const char *revision)
{
    const char *endpoint = variable("HF_ENDPOINT") ? variable("HF_ENDPOINT") : DEFAULT_ENDPOINT;
    return g_build_path("/", endpoint, wanted->model, "resolve", revision, wanted->file, NULL);
}

static long patience(void)
{
    const char *stated = variable("HF_HUB_DOWNLOAD_TIMEOUT");
    long seconds = stated ? strtol(stated, NULL, 10) : 0;
    return seconds > 0 ? seconds : DEFAULT_PATIENCE;
}

static bool ask(const struct wanted *wanted, struct statement *stated, GError **error)
{
    g_autofree char *commit = cached_commit(wanted);
    g_autofree char *url = url_of(wanted, commit ? commit : "main");
    if (!wanted->downloader->ask(url, patience(), stated, error)) {
        g_prefix_error(error,
                       "cannot reach the hub (without a network, first run `groundwork "
                       "fetch %s` on a machine that shares this cache): ",
                       wanted->model);
        return false;
    }
    /* The hub answers 401 for a model that does not exist. */
    if (stated->status == 401 || stated->status == 403 || stated->status == 404)
        return error_input(error,
                           "%s: not a folder, and the hub has no public model of that name "
                           "with a %s (%s answered %ld)",
                           wanted->model, wanted->file, url, stated->status);
    if (stated->status != 200)
        return error_failed(error, "%s: the hub answered %ld", url, stated->status);
    if (stated->size <= 0 || !is_digest(stated->commit, SHA1_DIGITS) ||
        (!is_digest(stated->digest, SHA1_DIGITS) && !is_digest(stated->digest, SHA256_DIGITS)))
        return error_failed(error,
                            "%s: the server does not state a size, a digest and a commit, "
                            "as a hub would",
                            url);
    return stated->size <= (int64_t)MAX_GIB << 30 ||
           error_input(error, "%s: over the limit of %d GiB", url, MAX_GIB);
}

static bool download_to(const struct wanted *wanted, const struct statement *stated,
                        const char *partial, GError **error)
{
    g_auto(Descriptor) descriptor = open(partial, O_RDWR | O_CREAT | O_TRUNC | O_CLOEXEC, 0666);
    if (descriptor < 0)
        return error_errno(error, ERROR_FAILED, partial);
    g_autofree char *url = url_of(wanted, stated->commit), *size = g_format_size(stated->size);
    g_printerr("downloading %s (%s) into %s\n", url, size, wanted->folder);
    if (!wanted->downloader->fetch(url, patience(), stated->size, descriptor, error))
        return false;
    if (fsync(descriptor) != 0)
        return error_errno(error, ERROR_FAILED, partial);
    return has_digest(descriptor, stated->digest) ||
           error_failed(error, "%s: the download does not have the stated digest; try again", url);
}

/* One process downloads while the others wait. Its partial file has a fixed name, so that one left
 * by a crash is reused; without locks, each process has its own. */
static bool download_once(const struct wanted *wanted, const struct statement *stated,
                          GError **error)
{
    g_autofree char *lock_path = below(wanted->folder, "blobs/.lock");
    if (!make_parent(lock_path, error))
        return false;
    g_auto(Descriptor) lock = open(lock_path, O_RDWR | O_CREAT | O_CLOEXEC, 0666);
    bool alone = lock >= 0 && TEMP_FAILURE_RETRY(flock(lock, LOCK_EX)) == 0;
    g_autofree char *arrived = cached_file(wanted);
    if (arrived)
        return true;
    g_autofree char *own = g_uuid_string_random();
    g_autofree char *partial =
        g_strdup_printf("%s/blobs/%s.incomplete", wanted->folder, alone ? "groundwork" : own);
    bool done =
        download_to(wanted, stated, partial, error) && install(wanted, stated, partial, error);
    unlink(partial);
    return done;
}

static bool download(struct wanted *wanted, GError **error)
{
    if (is_offline())
        return error_input(error,
                           "%s: %s is not in %s, and HF_HUB_OFFLINE is set; run "
                           "`groundwork fetch %s` on a machine with a network",
                           wanted->model, wanted->file, wanted->folder, wanted->model);
    struct statement stated;
    return (wanted->downloader = file_load_module("download", DOWNLOADER, error)) &&
           ask(wanted, &stated, error) && download_once(wanted, &stated, error);
}

char *hub_file(const char *model, const char *file, GError **error)
{
    if (!g_regex_match_simple("^\\w[\\w.-]{0,95}/\\w[\\w.-]{0,95}\\z", model, G_REGEX_RAW, 0)) {
        error_input(error,
                    "%s: not a folder, nor the name of a model on the hub, such as "
                    "facebook/dinov2-small",
                    model);
        return NULL;
    }
    g_autofree char *folder = model_folder(model);
    struct wanted wanted = {.model = model, .file = file, .folder = folder};
    char *path = cached_file(&wanted);
    if (!path && download(&wanted, error) && !(path = cached_file(&wanted)))
        error_failed(error, "%s: %s was removed as soon as it arrived", folder, file);
    return path;
}
