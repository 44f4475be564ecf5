/* What `report` reads: a run folder, a model's diagnostics and a folder of explanations. */
#include <string.h>

#include "cli/runs/reporting.h"
#include "tests/fuzz/targets/files.h"
#include "workers/data/words.h"

#define DIAGNOSE_TASK "store/d/"

/* The seeds have this wherever a user's text may stand. */
#define MARKUP "<zz>"

static bool report(const struct fuzz_input *input, const char *const *names, GError **error)
{
    g_autofree char *path = g_build_filename(input->folder, REPORT_FILE, NULL);
    struct report_request request = {.path = path, .target = REPORT_USUAL_TARGET};
    if (!fuzz_write_parts(input, names, error) ||
        !reporting_write((char *[]){(char *)input->folder, NULL}, request, NULL, error))
        return false;
    g_autoptr(GBytes) page = fuzz_read(input->folder, REPORT_FILE);
    g_assert_null(strstr(g_bytes_get_data(page, NULL), MARKUP));
    return true;
}

bool fuzz_report(const struct fuzz_input *input, GError **error)
{
    return report(input,
                  WORDS("run.json", "status.json", "job.json", "tasks.jsonl", "journal",
                        DIAGNOSE_TASK "diagnostics.json", DIAGNOSE_TASK "losses.csv"),
                  error);
}

bool fuzz_explained(const struct fuzz_input *input, GError **error)
{
    return report(
        input, WORDS("explanation.json", "metrics.csv", "intervention.csv", "chains.jsonl"), error);
}
