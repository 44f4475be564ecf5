#include "workers/perception/diagnostics/npy.h"

#include <errno.h>
#include <math.h>
#include <stdio.h>
#include <unistd.h>

/* The header has one size for every shape, so it can be written last. */
enum { PREFIX_BYTES = 10, HEADER_BYTES = 128 };

struct npy {
    char *path, *draft;
    FILE *stream;
    int fault; /* the first errno */
    enum npy_type type;
    int width;
    size_t rows;
};

static void note(struct npy *npy, bool fine)
{
    if (!fine && !npy->fault)
        npy->fault = errno ? errno : EIO;
}

struct npy *npy_create(const char *path, enum npy_type type, int width)
{
    struct npy *npy = g_new(struct npy, 1);
    *npy = (struct npy){.path = g_strdup(path),
                        .draft = g_strdup_printf("%s.%d.part", path, (int)getpid()),
                        .type = type,
                        .width = width};
    note(npy, (npy->stream = fopen(npy->draft, "wbe")) &&
                  fseek(npy->stream, HEADER_BYTES, SEEK_SET) == 0);
    return npy;
}

void npy_destroy(struct npy *npy)
{
    if (!npy)
        return;
    if (npy->stream)
        fclose(npy->stream);
    unlink(npy->draft);
    g_free(npy->path);
    g_free(npy->draft);
    g_free(npy);
}

void npy_add(struct npy *npy, const void *row)
{
    size_t count = MAX(npy->width, 1);
    npy->rows++;
    if (row && !npy->fault)
        note(npy, fwrite(row, sizeof(float), count, npy->stream) == count);
    for (size_t i = 0; !row && !npy->fault && i < count; i++)
        note(npy, fwrite(&(float){NAN}, sizeof(float), 1, npy->stream) == 1);
}

static bool write_header(const struct npy *npy)
{
    g_autofree char *columns = npy->width ? g_strdup_printf(" %d", npy->width) : g_strdup("");
    g_autofree char *header =
        g_strdup_printf("{'descr': '%c%c4', 'fortran_order': False, 'shape': (%zu,%s), }",
                        G_BYTE_ORDER == G_LITTLE_ENDIAN ? '<' : '>',
                        npy->type == NPY_INT ? 'i' : 'f', npy->rows, columns);
    int length = HEADER_BYTES - PREFIX_BYTES;
    return fseek(npy->stream, 0, SEEK_SET) == 0 &&
           fprintf(npy->stream, "\x93NUMPY%c%c%c%c%-*s\n", 1, 0, length, 0, length - 1, header) ==
               HEADER_BYTES;
}

bool npy_finish(struct npy *npy, GError **error)
{
    if (!npy->fault)
        note(npy, write_header(npy) && fclose(g_steal_pointer(&npy->stream)) == 0 &&
                      rename(npy->draft, npy->path) == 0);
    errno = npy->fault;
    return !npy->fault || error_errno(error, ERROR_FAILED, npy->path);
}
