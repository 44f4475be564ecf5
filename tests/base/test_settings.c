#include "base/settings.h"
#include "tests/support/check.h"

struct fields {
    int count, colour;
    double rate;
    bool on;
    const char *name;
};

static const char *const colours[] = {"red", "green", NULL};
static const struct setting table[] = {
    {"count", SETTING_INT, offsetof(struct fields, count), "3", "", .low = 1, .high = 10},
    {"rate", SETTING_REAL, offsetof(struct fields, rate), "0.5", "", .low = 0, .high = 1},
    {"on", SETTING_BOOL, offsetof(struct fields, on), "true", .help = ""},
    {"colour", SETTING_CHOICE, offsetof(struct fields, colour), "red", "", .choices = colours},
    {"name", SETTING_TEXT, offsetof(struct fields, name), "x", .help = ""},
    {0}};

static bool load(char *pair, struct fields *fields, GError **error)
{
    g_autoptr(json_t) given = settings_from_pairs((char *[]){pair, NULL}, error);
    return given && settings_load(table, given, fields, error);
}

static void values_survive_a_dump(void **state G_GNUC_UNUSED)
{
    struct fields first = {0}, second = {0};
    assert_true(load("colour=GREEN", &first, NULL));
    g_autoptr(json_t) dumped = settings_dump(table, &first);
    assert_true(settings_load(table, dumped, &second, NULL));
    assert_int_equal(second.colour, 1);
    assert_int_equal(second.count, 3);
    assert_true(second.on && second.rate == 0.5);
    assert_string_equal(second.name, "x");
}

static void mistakes_are_named(void **state G_GNUC_UNUSED)
{
    static char *const cases[][2] = {
        {"cuont=2", "did you mean 'count'"}, {"count=2.5", "whole number from 1 to 10"},
        {"rate=nan", "rate must be"},        {"on=maybe", "true or false"},
        {"colour=violet", "red, green"},     {"count", "KEY=VALUE"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        struct fields fields;
        GError *error = NULL;
        assert_false(load(cases[i][0], &fields, &error));
        assert_error_says(&error, cases[i][1]);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(values_survive_a_dump),
        cmocka_unit_test(mistakes_are_named),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
