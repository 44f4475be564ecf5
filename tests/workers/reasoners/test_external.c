/* The contract with a user's own reasoner, played by small shell scripts. */
#include <fcntl.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "tests/support/scenes.h"
#include "tests/support/scratch_folder.h"
#include "tests/support/theories.h"

/* The script's name would run a command if a shell ever saw it. */
static struct theory *learn_with(void **state, const char *script, GError **error)
{
    const char *path = scratch_folder_write(state, "a b;$(exit 1).sh", script, strlen(script));
    g_autofree char *command = g_strdup_printf("sh '%s' $HOME", path);
    g_autoptr(json_t) settings = json_pack("{ss si}", "command", command, "command_timeout", 1);
    g_autoptr(Schema) schema = scenes_schema();
    g_autofree bool *labels = NULL;
    g_autoptr(Facts) facts = scenes_for_rule(schema, "exists red", 10, 1, &labels);
    return theory_learn("external", (struct examples){facts, labels}, settings, 7, 1, error);
}

static void a_script_learns_and_predicts(void **state)
{
    GError *error = NULL;
    struct theory *theory = learn_with(
        state,
        "set -e; test \"$1\" = '$HOME'; cd \"$3\"\n"
        "if [ $2 = learn ]; then\n"
        "  grep -q '\"seed\": 7' task.json; grep -q 'pos(holds(s5))' exs.pl; grep -q ^has bk.pl\n"
        "  test $(wc -l <train.jsonl) = 10; test $(grep -c 1 labels.txt) = 2\n"
        "  echo '\"color\":\"red\"' >kept; pwd; echo more\n"
        "else awk -v kept=$(cat kept) '{print (index($0, kept) > 0)}' test.jsonl; fi\n",
        &error);
    assert_no_error(error);
    assert_true(theory_f1_against(theory, "exists red") == 1);
    assert_null(theory_write(theory, THEORY_SAVED));
    g_autofree char *folder = theory_write(theory, THEORY_SUMMARY);
    assert_true(g_file_test(folder, G_FILE_TEST_IS_DIR));
    theory_destroy(theory);
    assert_false(g_file_test(folder, G_FILE_TEST_EXISTS));
}

static void failures_say_what_happened(void **state)
{
    static const char *const cases[][2] = {
        {"exit 3", "failed to learn: Child process exited with code 3"},
        {"exec sleep 30", "longer than command_timeout, 1 s"},
        {"test $2 = learn", "failed to predict"},
        {"echo 0 1", "gave 2 verdicts for 1 scenes"},
        {"echo 0.7", "verdict 1 is '0.7', not 0 or 1"},
    };
    GError *error = NULL;
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autoptr(Theory) theory = learn_with(state, cases[i][0], &error);
        if (theory) {
            g_autoptr(Facts) facts = facts_create(theory_schema(theory));
            facts_add_scene(facts, 0);
            assert_false(theory_predict(theory, facts, (bool[1]){0}, &error));
        }
        assert_error_says(&error, cases[i][1]);
    }
    g_autoptr(json_t) missing = json_pack("{ss}", "command", "./no-such-reasoner --fast");
    assert_false(reasoner_check("external", missing, &error));
    assert_error_says(&error, "there is no program './no-such-reasoner'");
    assert_false(reasoner_check("external", NULL, &error));
    assert_error_says(&error, "needs the setting 'command'");
}

/* Each script's child holds a named pipe open, so the pipe ends when the child does. */
static void children_end_with_a_time_out_and_with_the_theory(void **state)
{
    g_autofree char *pipe_path = g_strconcat(scratch_folder_write(state, "pipe", "", 0), "s", NULL);
    assert_int_equal(mkfifo(pipe_path, 0600), 0);
    for (int waits = 0; waits < 2; waits++) {
        int reader = open(pipe_path, O_RDONLY | O_NONBLOCK | O_CLOEXEC);
        g_autofree char *script =
            g_strdup_printf("exec 3>'%s'; sleep 600 & %s", pipe_path, waits ? "wait" : "");
        g_autoptr(GError) error = NULL;
        struct theory *theory = learn_with(state, script, &error);
        assert_true(waits ? !theory : !theory || read(reader, &(char){0}, 1) < 0);
        theory_destroy(theory);
        fcntl(reader, F_SETFL, 0);
        assert_int_equal(read(reader, &(char){0}, 1), 0);
        close(reader);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        scratch_folder_test(a_script_learns_and_predicts),
        scratch_folder_test(children_end_with_a_time_out_and_with_the_theory),
        scratch_folder_test(failures_say_what_happened),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
