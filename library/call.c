/* The border between another program and our code. */
#include "base/file.h"
#include "library/private.h"

static void *make_locale(void *unused G_GNUC_UNUSED)
{
    locale_t locale = newlocale(LC_CTYPE_MASK, "C.UTF-8", (locale_t)0);
    return locale ? locale : newlocale(LC_CTYPE_MASK, "C", (locale_t)0);
}

struct call call_begin(struct groundwork_error **error)
{
    static GOnce locale = G_ONCE_INIT;
    return (struct call){error, NULL, uselocale(g_once(&locale, make_locale, NULL))};
}

void call_end(struct call *call)
{
    if (call->fault && call->error && !*call->error) {
        *call->error = g_new(struct groundwork_error, 1);
        **call->error = (struct groundwork_error){
            error_status(call->fault) == ERROR_INPUT ? GROUNDWORK_BAD_INPUT : GROUNDWORK_FAILED,
            g_utf8_make_valid(call->fault->message, -1)};
    }
    g_clear_error(&call->fault);
    uselocale(call->outer);
}

void groundwork_error_free(struct groundwork_error *error)
{
    if (error)
        g_free(error->message);
    g_free(error);
}

void groundwork_text_free(char *text)
{
    g_free(text);
}

const char *groundwork_version(void)
{
    return GROUNDWORK_VERSION;
}

/* In place of base/file_program.c's: what lies beside another program is not ours to load. The
 * only module that a call can come to want is the one that downloads backbones. */
void *file_load_module(const char *name, const char *symbol G_GNUC_UNUSED, GError **error)
{
    error_input(error,
                "the library has no %s support; a model's backbone must first be fetched, by "
                "`groundwork fetch` or by one `groundwork perceive` with that model",
                name);
    return NULL;
}
