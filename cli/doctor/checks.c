#include "cli/doctor/checks.h"

#include <dlfcn.h>
#include <math.h>
#include <string.h>
#include <sys/statvfs.h>
#include <unistd.h>

#include "base/cores.h"
#include "base/file.h"
#include "workers/data/cache/records.h"
#include "workers/data/tabular.h"
#include "workers/nn/cpu/isa.h"
#include "workers/nn/device.h"

#define MODULE_PREFIX "libgroundwork-"
#define SMALL_NETWORK "--set width=48 --set height=32 --set steps=16 --set batch=8"
#define LOCAL_RUN "groundwork run --launcher local --workers 2 "

/* The share by which losses may differ, as kernels round differently. GPUs multiply in bf16. */
#define CPU_TOLERANCE 0.02
#define GPU_TOLERANCE 0.1

enum { MAX_FILE_BYTES = 64 << 20 };

/* Trains for a moment, and gives the last loss. `variables` is empty or ends with a space. */
static bool train(const struct trial *trial, const char *variables, const char *device,
                  double *loss, GError **error)
{
    g_autofree char *line =
        g_strdup_printf("%sgroundwork train rendered:16 --device %s " SMALL_NETWORK
                        " --threads 2 --held-out 0 --out model --losses losses",
                        variables, device);
    g_autoptr(Tabular) curve =
        trial_run(trial, line, error) ? tabular_read("losses", NULL, error) : NULL;
    if (!curve)
        return false;
    size_t rows = tabular_rows(curve);
    *loss = rows ? g_ascii_strtod(tabular_under(curve, rows - 1, "loss"), NULL) : 0;
    return (isfinite(*loss) && *loss > 0) ||
           error_failed(error, "training gave the loss %g", *loss);
}

static bool trains_as_cpu_does(const struct trial *trial, const char *variables, const char *device,
                               double tolerance, GError **error)
{
    double loss, usual;
    return train(trial, variables, device, &loss, error) &&
           train(trial, "", "cpu", &usual, error) &&
           (fabs(loss - usual) <= tolerance * usual ||
            error_failed(error, "training gave the loss %g, but %g with the usual kernels", loss,
                         usual));
}

static char *examine_cpu(const struct trial *trial, GError **error)
{
    double loss;
    const struct cpu_isa *kernels = cpu_isa_choose(error);
    if (!kernels || !train(trial, "", "cpu", &loss, error))
        return NULL;
    return g_strdup_printf("trained a network with the %s kernels; usable cores: %d", kernels->name,
                           cores_available());
}

static char *examine_blas(const struct trial *trial, GError **error)
{
    return trains_as_cpu_does(trial, CPU_ISA_VARIABLE "=baseline ", "cpu", CPU_TOLERANCE, error)
               ? g_strdup("OpenBLAS trained it to the same loss")
               : NULL;
}

static char *examine_zeromq(const struct trial *trial, GError **error)
{
    return trial_run(trial,
                     LOCAL_RUN "drill --out drill --set tasks=4 --set feeds=1 --set scenes=50",
                     error)
               ? g_strdup("two workers took tasks and streamed facts, encrypted, over loopback")
               : NULL;
}

static GBytes *model_from_ranks(const struct trial *trial, int ranks, GError **error)
{
    g_autofree char *line = g_strdup_printf(
        LOCAL_RUN "job.yaml --out ranks%d --set ranks=%d " SMALL_NETWORK, ranks, ranks);
    g_autofree char *folder = g_strdup_printf("ranks%d/models", ranks);
    g_autoptr(GDir) models = trial_run(trial, line, error) ? g_dir_open(folder, 0, error) : NULL;
    if (!models)
        return NULL;
    g_autofree char *path = g_build_filename(folder, g_dir_read_name(models), NULL);
    size_t size;
    char *bytes = file_read(path, MAX_FILE_BYTES, &size, error);
    return bytes ? g_bytes_new_take(bytes, size) : NULL;
}

static char *examine_mpi(const struct trial *trial, GError **error)
{
    if (!file_write_text("job.yaml",
                         "{pool: 16, held_out: 4, supervision: 16, device: cpu, attempts: 1}",
                         error))
        return NULL;
    g_autoptr(GBytes) shared = model_from_ranks(trial, 2, error);
    g_autoptr(GBytes) alone = shared ? model_from_ranks(trial, 1, error) : NULL;
    if (alone && g_bytes_equal(shared, alone))
        return g_strdup("two ranks under mpirun trained the same model as one, bit for bit");
    if (alone)
        error_failed(error, "two ranks trained another model than one did");
    return NULL;
}

static bool has_module(const char *name)
{
    g_autofree char *file = g_strconcat(MODULE_PREFIX, name, ".so", NULL);
    g_autofree char *path = file_beside_program(file);
    return g_file_test(path, G_FILE_TEST_EXISTS);
}

static const char *absent_prolog(void)
{
    return has_module("prolog")
               ? NULL
               : "built without SWI-Prolog, so `learn` takes only facts and Datalog.\n"
                 "To have it, install swi-prolog-nox and build again.";
}

static char *examine_prolog(const struct trial *trial, GError **error)
{
    if (!file_write_text("task/bk.pl", "even(N) :- 0 is N mod 2.\n", error) ||
        !file_write_text("task/exs.pl", "pos(f(2)). pos(f(8)). neg(f(3)).\n", error) ||
        !file_write_text("task/bias.pl", "head_pred(f,1). body_pred(even,1).\n", error))
        return NULL;
    g_autofree char *program = trial_output(trial, "groundwork learn task --quiet", error);
    if (program && g_regex_match_simple("f\\(\\w+\\) *:-\\s*even", program, G_REGEX_RAW, 0))
        return g_strdup("learned a rule from background knowledge that SWI-Prolog ran");
    if (program)
        error_failed(error, "the wrong program was learned:\n%s", program);
    return NULL;
}

static char *examine_modules(const struct trial *trial G_GNUC_UNUSED, GError **error)
{
    g_autofree char *here = file_beside_program("");
    g_autoptr(GDir) folder = g_dir_open(here, 0, error);
    if (!folder)
        return NULL;
    g_autoptr(GString) loaded = g_string_new("loaded");
    for (const char *name; (name = g_dir_read_name(folder));) {
        if (!g_str_has_prefix(name, MODULE_PREFIX) || !g_str_has_suffix(name, ".so"))
            continue;
        g_autofree char *path = file_beside_program(name);
        if (!dlopen(path, RTLD_NOW | RTLD_LOCAL)) {
            error_failed(error, "%s: %s", name, dlerror());
            return NULL;
        }
        name += strlen(MODULE_PREFIX);
        g_string_append_printf(loaded, " %.*s", (int)strcspn(name, "."), name);
    }
    return g_strdup(loaded->str);
}

static char *examine_cache(const struct trial *trial G_GNUC_UNUSED, GError **error)
{
    g_autofree char *folder = records_user_folder();
    g_autofree char *probe = g_build_filename(folder, "doctor-XXXXXX", NULL);
    int file = g_mkdir_with_parents(folder, 0700) == 0 ? g_mkstemp(probe) : -1;
    struct statvfs disk;
    bool works = file >= 0 && unlink(probe) == 0 && write(file, "", 1) == 1 && fsync(file) == 0 &&
                 fstatvfs(file, &disk) == 0;
    if (!works)
        error_errno(error, ERROR_FAILED, folder);
    if (file >= 0)
        close(file);
    g_autofree char *room = works ? g_format_size((guint64)disk.f_bavail * disk.f_frsize) : NULL;
    return works ? g_strdup_printf("wrote to %s, where %s is free", folder, room) : NULL;
}

static const char *absent_slurm(void)
{
    g_autofree char *sbatch = g_find_program_in_path("sbatch");
    return sbatch ? NULL : "no sbatch on the PATH. Only `submit` needs it; try a login node.";
}

/* Nothing is queued. */
static char *examine_slurm(const struct trial *trial, GError **error)
{
    g_autofree char *script = trial_output(trial, "groundwork submit drill --dry-run", error);
    if (!script || !file_write_text("job.sbatch", script, error) ||
        !trial_run(trial, "sbatch --test-only job.sbatch", error))
        return NULL;
    const char *chosen = g_getenv("SLURM_MPI_TYPE"), *type = chosen ? chosen : "pmix";
    g_autofree char *types = trial_output(trial, "srun --mpi=list", error);
    if (types && strstr(types, type))
        return g_strdup_printf("sbatch would accept our batch script, and srun offers %s", type);
    if (types)
        error_failed(error, "srun does not offer %s:\n%s", type, g_strstrip(types));
    return NULL;
}

static const char *absent_gpu(void)
{
    if (!nn_device_has_driver())
        return "no NVIDIA driver here, so networks run on the CPU.";
    return has_module("cuda") ? NULL
                              : "there is an NVIDIA driver, but this build has no CUDA back end.\n"
                                "To have it, build again with nvcc 12 or later on the PATH.";
}

static char *examine_gpu(const struct trial *trial, GError **error)
{
    return trains_as_cpu_does(trial, "", "cuda", GPU_TOLERANCE, error)
               ? g_strdup("trained a network to the same loss as the CPU")
               : NULL;
}

const struct check doctor_checks[] = {
    {"cpu", NULL, examine_cpu,
     "Unset " CPU_ISA_VARIABLE ". If a virtual machine claims instructions that it lacks,\n"
     "set it to avx2 or baseline."},
    {"blas", NULL, examine_blas,
     "Install OpenBLAS (libopenblas0), or load its module. Only processors without AVX2 need it."},
    {"zeromq", NULL, examine_zeromq,
     "Install a ZeroMQ that has CURVE (libzmq5), and allow TCP on the loopback interface."},
    {"mpi", NULL, examine_mpi,
     "Put first on the PATH the mpirun of the Open MPI that Groundwork was built with\n"
     "(openmpi-bin, or its module). Until then, run jobs with --set ranks=1."},
    {"prolog", absent_prolog, examine_prolog,
     "Install the SWI-Prolog that Groundwork was built with (swi-prolog-nox), and unset\n"
     "SWI_HOME_DIR."},
    {"modules", NULL, examine_modules,
     "Install the library that is named, or load the environment that Groundwork was built in."},
    {"cache", NULL, examine_cache,
     "Free some space with `groundwork cache --clear`, or set XDG_CACHE_HOME to another folder."},
    {"slurm", absent_slurm, examine_slurm,
     "See whether `sinfo` answers. If the cluster wants an account or a partition, set\n"
     "SBATCH_ACCOUNT or SBATCH_PARTITION. Without pmix, set SLURM_MPI_TYPE to a type that\n"
     "both srun and your MPI have, or run jobs with --set ranks=1."},
    {"gpu", absent_gpu, examine_gpu,
     "See whether `nvidia-smi` lists a GPU and CUDA_VISIBLE_DEVICES includes it; under Slurm,\n"
     "ask for one with --gpus. Until then, run jobs with --set device=cpu."},
    {0},
};
