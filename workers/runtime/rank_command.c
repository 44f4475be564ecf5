#include "workers/runtime/rank_command.h"

#include <string.h>

#include "base/file.h"
#include "proto/process.h"

#define LOOPBACK_MODULE "libgroundwork-loopback.so"

/* The ranks share one host, so they talk through shared memory and nothing probes the network. */
static const char *const mpi_settings[][2] = {
    {"OMPI_MCA_pml", "ob1"},
    {"OMPI_MCA_btl", "self,vader"},
    {"OMPI_MCA_btl_vader_single_copy_mechanism", "none"}, /* containers forbid the others */
    {"OMPI_MCA_osc", "sm"},
    {"OMPI_MCA_mpi_yield_when_idle", "1"},
    {"HWLOC_COMPONENTS", "-gl,-opencl"},
};

/* mpirun would otherwise look for ssh and spread over a whole allocation. */
static const char *const mpirun_settings[][2] = {
    {"OMPI_MCA_plm", "isolated"},
    {"OMPI_MCA_ras", "^slurm,tm,lsf,gridengine"},
    {"OMPI_MCA_oob_tcp_if_include", "lo"},
    {"OMPI_MCA_odls_base_sigkill_timeout", "0"},
};

static void set(struct rank_command *command, const char *name, const char *value)
{
    command->environment = g_environ_setenv(command->environment, name, value, TRUE);
}

static void forget(struct rank_command *command, const char *prefix)
{
    g_auto(GStrv) names = g_listenv();
    for (char **name = names; *name; name++)
        if (g_str_has_prefix(*name, prefix))
            command->environment = g_environ_unsetenv(command->environment, *name);
}

static void prepend(struct rank_command *command, const char *name, const char *value)
{
    const char *earlier = g_getenv(name);
    g_autofree char *joined = g_strjoin(":", value, earlier && *earlier ? earlier : NULL, NULL);
    set(command, name, joined);
}

static void use_mpirun(struct rank_command *command, int ranks)
{
    forget(command, "SLURM_");
    for (size_t i = 0; i < G_N_ELEMENTS(mpirun_settings); i++)
        set(command, mpirun_settings[i][0], mpirun_settings[i][1]);
    /* By name and search path, since LD_PRELOAD cannot hold a path with a space. */
    g_autofree char *folder = file_beside_program("");
    const char *preload = g_getenv("LD_PRELOAD");
    prepend(command, "LD_LIBRARY_PATH", folder);
    prepend(command, "LD_PRELOAD", LOOPBACK_MODULE);
    /* The coordinator has set the cores aside; binding would put every group on the first few. */
    process_add_words(command->argv,
                      "mpirun --allow-run-as-root --oversubscribe --bind-to none -x");
    process_add(command->argv, "LD_PRELOAD=%s", preload ? preload : "");
    process_add(command->argv, "-n");
    process_add(command->argv, "%d", ranks);
}

static void use_srun(struct rank_command *command, int ranks)
{
    const char *type = g_getenv("SLURM_MPI_TYPE"), *node = g_getenv("SLURMD_NODENAME");
    /* What srun tells the crew about its step, a further srun would take as a request. */
    static const char *const inherited[] = {"SLURM_CPU_BIND", "SLURM_NTASKS_PER",
                                            "SLURM_DISTRIBUTION", "SLURM_TRES_PER_TASK",
                                            "SLURM_CPUS_PER_TASK"};
    for (size_t i = 0; i < G_N_ELEMENTS(inherited); i++)
        forget(command, inherited[i]);
    process_add_words(command->argv,
                      "srun --quiet --overlap --nodes=1 --cpu-bind=none --export=ALL "
                      "--kill-on-bad-exit=1 --job-name=train");
    process_add(command->argv, "--mpi=%s", type ? type : "pmix");
    process_add(command->argv, "--ntasks=%d", ranks);
    /* A step is confined to the cores that it asks for, and overlapping steps get the same ones. */
    process_add(command->argv, "--whole");

    if (node)
        process_add(command->argv, "--nodelist=%s", node);
}

bool rank_command_make(struct rank_command *command, const char *work, int ranks, int threads,
                       bool srun, GError **error)
{
    command->argv = g_ptr_array_new_null_terminated(0, g_free, TRUE);
    command->environment = g_get_environ();
    g_autofree char *thread_count = g_strdup_printf("%d", threads);
    set(command, "OMP_NUM_THREADS", thread_count);
    set(command, "OMP_THREAD_LIMIT", thread_count);
    if (g_getenv("OMPI_COMM_WORLD_SIZE")) /* mpirun started this worker, and refuses to nest */
        forget(command, "OMPI_");
    forget(command, "PMIX_");
    for (size_t i = 0; i < G_N_ELEMENTS(mpi_settings); i++)
        set(command, mpi_settings[i][0], mpi_settings[i][1]);
    if (ranks > 1 && srun)
        use_srun(command, ranks);
    else if (ranks > 1)
        use_mpirun(command, ranks);
    char *program = file_beside_program(ranks > 1 ? "groundwork-rank" : "groundwork");
    g_ptr_array_add(command->argv, program);
    process_add(command->argv, "worker");
    process_add(command->argv, "--train=%s", work);
    g_autofree char *launcher = g_find_program_in_path(command->argv->pdata[0]);
    return (launcher && g_file_test(program, G_FILE_TEST_IS_EXECUTABLE)) ||
           error_input(error, "%d ranks need %s, which is not installed here; use ranks: 1", ranks,
                       launcher ? program : (char *)command->argv->pdata[0]);
}

void rank_command_clear(struct rank_command *command)
{
    g_clear_pointer(&command->argv, g_ptr_array_unref);
    g_clear_pointer(&command->environment, g_strfreev);
}
