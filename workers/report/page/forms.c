#include "workers/report/page/forms.h"

const struct form forms[3] = {{"CSV", "csv", forms_append_csv},
                              {"Markdown", "md", forms_append_markdown},
                              {"LaTeX", "tex", forms_append_latex}};
