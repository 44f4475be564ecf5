/* Which launchers a Slurm allocation or a host file turns into. Nothing is started. */
#include "tests/support/check.h"

#include <unistd.h>

#include "coordinator/launch.h"

static void assert_command_has(const struct launch *launch, size_t node, const char *word)
{
    assert_true(g_strv_contains((const char *const *)launch_command(launch, node), word));
}

static void each_node_of_an_allocation_gets_a_step(void **state G_GNUC_UNUSED)
{
    GError *error = NULL;
    g_unsetenv("SLURM_STEP_ID");
    g_setenv("SLURM_JOB_CPUS_PER_NODE", "8(x2),3", TRUE);
    g_autoptr(Launch) launch = launch_plan(&(struct launch_options){.workers = -1}, "/run", NULL);
    assert_int_equal(launch_capacity(launch), 19);
    assert_false(launch_is_local(launch));
    assert_command_has(launch, 1, "--workers=8");
    assert_command_has(launch, 2, "--relative=2");
    assert_command_has(launch, 2, "--cpus-per-task=3");
    assert_null(launch_command(launch, 3));

    g_setenv("SLURM_JOB_CPUS_PER_NODE", "8(x", TRUE);
    assert_null(launch_plan(&(struct launch_options){.workers = -1}, "/run", &error));
    assert_error_says(&error, "SLURM_JOB_CPUS_PER_NODE");
    g_unsetenv("SLURM_JOB_CPUS_PER_NODE");
    assert_null(launch_plan(&(struct launch_options){.launcher = "srun"}, "/run", &error));
    assert_error_says(&error, "only inside a Slurm allocation");
}

static struct launch *plan_hosts(const char *text, GError **error)
{
    g_autofree char *path = NULL;
    close(g_file_open_tmp("hosts-XXXXXX", &path, NULL));
    g_file_set_contents(path, text, -1, NULL);
    struct launch *launch = launch_plan(&(struct launch_options){NULL, path, -1}, "/run", error);
    unlink(path);
    return launch;
}

static void host_files_are_read_as_mpi_and_pbs_write_them(void **state G_GNUC_UNUSED)
{
    GError *error = NULL;
    g_autoptr(Launch) launch =
        plan_hosts("# ours\r\nalpha slots=4\r\nbeta\nbeta\n\nbeta\ngamma", NULL);
    assert_command_has(launch, 0, "--workers=4");
    assert_command_has(launch, 1, "--workers=3");
    assert_command_has(launch, 2, "gamma");
    assert_null(launch_command(launch, 3));
    assert_null(plan_hosts("alpha\n-x beta\n", &error));
    assert_error_says(&error, ":2: expected 'HOST'");
    assert_null(plan_hosts("# nobody\n", &error));
    assert_error_says(&error, "names no host");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_node_of_an_allocation_gets_a_step),
        cmocka_unit_test(host_files_are_read_as_mpi_and_pbs_write_them),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
