#include "workers/explain/options.h"

#include "workers/explain/rules/budget.h"

#define FIELD(name, type) #name, type, offsetof(struct explain_options, name)

const struct setting explain_settings[] = {
    {FIELD(vision, SETTING_TEXT), "auto",
     .help = "dinov2, resnet, another backbone or none; auto is dinov2 if there are images"},
    {FIELD(perception, SETTING_TEXT), "", .help = "a trained model, whose facts are the concepts"},
    {FIELD(labelling, SETTING_TEXT), "",
     .help = "classes made by rules, in place of a target: NAME: RULE; NAME: RULE"},
    {FIELD(positive, SETTING_TEXT), "auto", .help = "of two classes, the one whose F1 counts"},
    {FIELD(corrupt, SETTING_REAL), "0", "in place of images, concepts with this share made wrong",
     .high = 1},
    {FIELD(statements, SETTING_INT), "5", "the most that a chain may have; 0 for no budget",
     .high = BUDGET_MOST},
    {FIELD(certainty, SETTING_REAL), "0.99",
     "how surely a chain must fix its diagnosis to end early", .low = 0.5, .high = 0.999},
    {FIELD(conjunctions, SETTING_INT), "48", "combinations of objects' attributes used as concepts",
     .high = 512},
    {FIELD(aim, SETTING_CHOICE), "f1", "what the threshold between two classes is set for",
     .choices = (const char *const[]){"f1", "accuracy", NULL}},
    {FIELD(refit, SETTING_BOOL), "true",
     .help = "once chosen, rules and trees learn from the validation cases too"},
    {0},
};
