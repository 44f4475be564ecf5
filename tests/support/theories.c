#include "tests/support/theories.h"

#include "tests/support/scenes.h"

double theory_f1_on(const struct theory *theory, const struct facts *facts, const bool *labels)
{
    g_autoptr(GError) error = NULL;
    g_autofree bool *verdicts = g_new(bool, facts->scene_count);
    theory_predict(theory, facts, verdicts, &error);
    g_assert_no_error(error);
    struct confusion tally = {0};
    confusion_add(&tally, labels, verdicts, facts->scene_count);
    return confusion_f1(tally);
}

double theory_f1_against(const struct theory *theory, const char *rule)
{
    g_autofree bool *labels = NULL;
    g_autoptr(Facts) facts = scenes_for_rule(theory_schema(theory), rule, 2000, 0, &labels);
    return theory_f1_on(theory, facts, labels);
}
