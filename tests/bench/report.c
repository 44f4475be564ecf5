/* Times `groundwork report` on made-up runs of several shapes, and weighs the pages.
 *
 *     bench_report FOLDER [SCALE]      FOLDER is new; SCALE multiplies the number of rules
 */
#include <math.h>
#include <stdio.h>

#include "base/file.h"
#include "tests/support/made_up_run.h"

enum { ROUNDS = 3 };

/* The best of several rounds, in seconds; NaN if the command fails. */
static double time_report(char *folder)
{
    g_autofree char *program = file_beside_program("groundwork");
    double best = INFINITY;
    for (int round = 0; round < ROUNDS; round++) {
        gint64 start = g_get_monotonic_time();
        int status;
        if (!g_spawn_sync(NULL, (char *[]){program, "report", folder, NULL}, NULL,
                          G_SPAWN_STDOUT_TO_DEV_NULL, NULL, NULL, NULL, NULL, &status, NULL) ||
            status != 0)
            return NAN;
        best = fmin(best, (double)(g_get_monotonic_time() - start) / G_USEC_PER_SEC);
    }
    return best;
}

int main(int argc, char **argv)
{
    struct made_up_grid grids[] = {
        {5, 25, 4, 5, 4}, {50, 25, 4, 5, 4}, {250, 25, 4, 1, 4}, {200, 25, 4, 5, 1}};
    if (argc < 2 || g_file_test(argv[1], G_FILE_TEST_EXISTS)) {
        fputs("usage: bench_report NEW_FOLDER [SCALE]\n", stderr);
        return 2;
    }
    puts("| result rows | tasks | seeds | time | page |\n|---|---|---|---|---|");
    for (size_t i = 0; i < G_N_ELEMENTS(grids); i++) {
        g_autofree char *folder = g_strdup_printf("%s/%zu", argv[1], i);
        g_autofree char *path = g_build_filename(folder, "report.html", NULL);
        grids[i].rules *= argc > 2 ? (int)g_ascii_strtoll(argv[2], NULL, 10) : 1;
        size_t rows = made_up_run_write(folder, grids[i]), size = 0;
        double seconds = time_report(folder);
        g_autofree char *page = file_read(path, G_MAXSIZE, &size, NULL);
        if (isnan(seconds) || !page)
            return 1;
        printf("| %zu | %zu | %d | %.2f s | %.1f MB |\n", rows, rows / grids[i].metrics,
               grids[i].seeds, seconds, (double)size / 1e6);
    }
    return 0;
}
