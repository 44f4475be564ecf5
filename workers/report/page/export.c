#include "workers/report/page/export.h"

#include "base/file.h"
#include "workers/report/draw/print.h"
#include "workers/report/draw/svg.h"
#include "workers/report/page/forms.h"

enum { MAX_NAME_BYTES = 100 };

static const double png_dots_per_point = 200.0 / 72;

char *export_name(struct export *export, const char *title)
{
    GString *name = g_string_new(NULL);
    for (const char *at = title; *at && name->len < MAX_NAME_BYTES; at++) {
        bool in_word = name->len > 0 && name->str[name->len - 1] != '-';
        if (g_ascii_isalnum(*at))
            g_string_append_c(name, g_ascii_tolower(*at));
        else if (*at == '%')
            g_string_append(name, "pct");
        else if (in_word) /* LaTeX would take a point for the start of the ending */
            g_string_append_c(name, *at == '_' || *at == '.' ? '_' : '-');
    }
    g_string_truncate(name, name->len - g_str_has_suffix(name->str, "-"));
    guint uses = GPOINTER_TO_UINT(g_hash_table_lookup(export->names, name->str)) + 1;
    g_hash_table_insert(export->names, g_strdup(name->str), GUINT_TO_POINTER(uses));
    if (uses > 1) /* no title gives two hyphens */
        g_string_append_printf(name, "--%u", uses);
    return g_string_free(name, FALSE);
}

/* There may be thousands, and all can be made again, so they are not flushed one by one. */
static void save(struct export *export, const char *kind, const char *name, const char *ending,
                 GString *contents)
{
    g_autofree char *folder = g_build_filename(export->folder, kind, NULL);
    g_autofree char *path = g_strdup_printf("%s/%s.%s", folder, name, ending);
    if (!export->error && g_mkdir_with_parents(folder, 0777) != 0)
        error_errno(&export->error, ERROR_INPUT, folder);
    if (!export->error)
        file_write_quickly(path, contents->str, contents->len, &export->error);
    g_string_truncate(contents, 0);
}

void export_sheet(struct export *export, const char *name, const struct sheet *sheet)
{
    if (!export->folder)
        return;
    g_autoptr(GString) contents = g_string_new(NULL);
    for (size_t i = 0; i < G_N_ELEMENTS(forms); i++) {
        forms[i].append(contents, sheet);
        save(export, "tables", name, forms[i].ending, contents);
    }
    export->tables++;
}

void export_figure(struct export *export, const char *name, const struct drawing *drawing,
                   const char *description)
{
    if (!export->folder)
        return;
    g_autoptr(GString) contents = g_string_new(NULL);
    svg_append(contents, drawing, description);
    save(export, "figures", name, "svg", g_string_append_c(contents, '\n'));
    if (!export->unprinted && print_append(contents, drawing, 0, &export->unprinted))
        save(export, "figures", name, "pdf", contents);
    if (export->png && !export->unprinted &&
        print_append(contents, drawing, png_dots_per_point, &export->unprinted))
        save(export, "figures", name, "png", contents);
    export->figures++;
}
