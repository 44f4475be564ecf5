#include "workers/report/draw/print.h"

#include "base/file.h"

bool print_append(GString *out, const struct drawing *drawing, double dots_per_point,
                  GError **error)
{
    const struct printer *printer = file_load_module("cairo", "groundwork_printer", error);
    return printer && printer->append(out, drawing, dots_per_point, error);
}
