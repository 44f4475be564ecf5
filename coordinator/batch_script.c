#include "coordinator/batch_script.h"

#include <string.h>

#include "logic/text.h"

enum { ARRAY_CORES = 4 };

static const char signals[] =
    "\n"
    "# USR1 warns of the time limit. TERM comes with scancel, pre-emption and scontrol requeue.\n"
    "stop='' child=''\n"
    "pass_on() {\n"
    "    stop=$1\n"
    "    [ -z \"$child\" ] || kill -USR1 \"$child\" 2>/dev/null\n"
    "}\n"
    "trap 'pass_on warned' USR1\n"
    "trap 'pass_on ended' TERM\n"
    "\n"
    "# Runs a command in the background, where it does not hold up the traps, and sets $status.\n"
    "attend() {\n"
    "    status=75\n"
    "    [ -z \"$stop\" ] || return\n"
    "    \"$@\" &\n"
    "    child=$!\n"
    "    while kill -0 \"$child\" 2>/dev/null; do wait \"$child\"; done\n"
    "    wait \"$child\"\n"
    "    status=$? child=''\n"
    "}\n";

static const char alone[] = "\n"
                            "self=$SLURM_JOB_ID\n"
                            "attend \"${run[@]}\"\n";

static const char in_array[] =
    "\n"
    "# The first job to start coordinates. The others work for it, and take over if it leaves.\n"
    "self=${SLURM_ARRAY_JOB_ID}_$SLURM_ARRAY_TASK_ID\n"
    "log=$out/" BATCH_SCRIPT_FOLDER "/$self.run.log\n"
    "while\n"
    "    attend \"${run[@]}\" 2>\"$log\"\n"
    "    [ \"$status\" = 2 ] && grep -q 'another coordinator' \"$log\"\n"
    "do\n"
    "    attend \"$groundwork\" worker --join \"$out\" --workers \"$SLURM_CPUS_ON_NODE\" --wait 20 "
    "--srun\n"
    "    [ \"$status\" = 1 ] || break\n"
    "done\n"
    "grep -v 'another coordinator' \"$log\" >&2\n"
    "rm -f \"$log\"\n"
    "[ \"$status\" -gt 1 ] || scancel --quiet --state=PENDING \"$SLURM_ARRAY_JOB_ID\"\n";

static const char ending[] =
    "\n"
    "if [ \"$stop\" = warned ] && [ \"$status\" -ge 75 ]; then\n"
    "    if [ \"${SLURM_RESTART_COUNT:-0}\" -lt \"$requeues\" ]; then\n"
    "        echo 'Requeueing, to go on from the checkpoints' >&2\n"
    "        # Slurm ends the script. An exit of our own could be taken for the job's last.\n"
    "        trap - TERM\n"
    "        scontrol requeue \"$self\" && sleep 60\n"
    "    else\n"
    "        echo \"Not requeued after $requeues restarts; submit it again to go on\" >&2\n"
    "    fi\n"
    "fi\n"
    "exit \"$status\"\n";

static void add_word(GString *out, const char *before, const char *text, const char *after)
{
    g_autofree char *word = text_shell_word(text);
    g_string_append_printf(out, "%s%s%s", before, word, after);
}

/* sbatch reads its lines itself: it knows quotes and backslashes, and expands nothing. */
static void add_directive(GString *out, const char *name, const char *value)
{
    if (!*value)
        return;
    g_autoptr(GString) escaped = g_string_new(value);
    g_string_replace(escaped, "\\", "\\\\", 0);
    g_string_replace(escaped, "\"", "\\\"", 0);
    const char *quote = text_is_shell_word(value) ? "" : "\"";
    g_string_append_printf(out, "#SBATCH %s=%s%s%s\n", name, quote, escaped->str, quote);
}

static void add_resources(GString *out, const struct slurm_request *request)
{
    add_directive(out, "--partition", request->partition);
    add_directive(out, "--account", request->account);
    add_directive(out, "--time", request->time);
    if (request->array > 0)
        g_string_append_printf(out, "#SBATCH --array=1-%d\n", request->array);
    g_string_append_printf(out, "#SBATCH --nodes=%d\n#SBATCH --ntasks-per-node=1\n",
                           request->nodes);
    if (request->cores > 0 || request->array > 0)
        g_string_append_printf(out, "#SBATCH --cpus-per-task=%d\n",
                               request->cores > 0 ? request->cores : ARRAY_CORES);
    else
        g_string_append(out, "#SBATCH --exclusive\n");
    add_directive(out, "--mem", request->memory);
    if (*request->gpus && strcmp(request->gpus, "0") != 0)
        g_string_append_printf(out, "#SBATCH --gres=gpu:%s\n", request->gpus);
}

static void add_header(GString *out, const struct batch_script *script)
{
    const struct slurm_request *request = script->request;
    g_autofree char *name = g_path_get_basename(script->out);
    g_autoptr(GString) log = g_string_new(script->out);
    g_string_replace(log, "%", "%%", 0);
    g_string_append_printf(log, "/%s/%s.log", BATCH_SCRIPT_FOLDER, request->array ? "%A_%a" : "%j");
    /* A login shell is where clusters define `module`. */
    g_string_append_printf(out, "#!/bin/bash%s\n# Written by groundwork submit.\n",
                           json_array_size(request->modules) > 0 ? " -l" : "");
    add_directive(out, "--job-name", name);
    add_resources(out, request);
    add_directive(out, "--output", log->str);
    g_string_append_printf(out,
                           "#SBATCH --open-mode=append\n#SBATCH --requeue\n"
                           "#SBATCH --signal=B:USR1@%d\n",
                           request->warning);
    for (size_t i = 0; i < json_array_size(request->directives); i++) {
        g_auto(GStrv) parts =
            g_strsplit(json_string_value(json_array_get(request->directives, i)), "=", 2);
        if (parts[1])
            add_directive(out, parts[0], parts[1]);
        else
            g_string_append_printf(out, "#SBATCH %s\n", parts[0]);
    }
}

static void add_surroundings(GString *out, const struct batch_script *script)
{
    const json_t *modules = script->request->modules;
    g_string_append_c(out, '\n');
    for (size_t i = 0; i < json_array_size(modules); i++)
        add_word(out, "module load ", json_string_value(json_array_get(modules, i)), " || exit\n");
    add_word(out, "cd ", script->working_folder, " || exit\n");
    add_word(out, "groundwork=", script->program, "\n");
    add_word(out, "out=", script->out, "\n");
    g_string_append_printf(out, "requeues=%d\n", script->request->requeues);
}

/* No line of JSON can be the word that ends the here-document. */
static void add_job(GString *out, const struct batch_script *script)
{
    g_autofree char *job = json_dumps(script->job, JSON_INDENT(2));
    g_string_append_printf(out,
                           "\n# The job as it was when submitted.\n"
                           "job=$out/%s/$SLURM_JOB_ID.json\n"
                           "cat >\"$job\" <<'END' || exit\n%s\nEND\n"
                           "run=(\"$groundwork\" run \"$job\" --out \"$out\"",
                           BATCH_SCRIPT_FOLDER, job);
    const char *listen = script->request->listen;
    if (*listen || script->request->array > 0)
        add_word(out, " --listen ", *listen ? listen : "0.0.0.0", "");
    if (script->cache)
        add_word(out, " --cache ", script->cache, "");
    for (char *const *pair = script->overrides; pair && *pair; pair++)
        add_word(out, " --set ", *pair, "");
    g_string_append(out, ")\n");
}

char *batch_script_write(const struct batch_script *script, GError **error)
{
    if (g_regex_match_simple("[\\\\[:cntrl:]]", script->out, G_REGEX_RAW, 0)) {
        error_input(error,
                    "%s: Slurm cannot write its log under a path with a backslash or a "
                    "control character; choose another with --out",
                    script->out);
        return NULL;
    }
    GString *out = g_string_new(NULL);
    add_header(out, script);
    g_string_append(out, signals);
    add_surroundings(out, script);
    if (script->job)
        add_job(out, script);
    else
        g_string_append(out, "run=(\"$groundwork\" tune \"$out\")\n");
    g_string_append(out, script->request->array > 0 ? in_array : alone);
    g_string_append(out, ending);
    return g_string_free(out, FALSE);
}
