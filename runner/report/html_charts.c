#include "base/clock.h"
#include "gpu/budget.h"
#include "report/html.h"

#include <math.h>

enum { WIDTH = 320, HEIGHT = 130, LEFT = 44, RIGHT = 310, TOP = 10, BOTTOM = 108 };

void write_budget_chart(FILE *file, const json_t *report)
{
    SCOPED_ARENA(scratch);
    const json_t *budget = json_at(report, "time.budget");
    double wall = json_number_at(report, "time.wall");
    if (!budget || !(wall > 0) || !text_equal(json_text_at(report, "verdict"), "pass"))
        return;
    fputs("<h3>Time budget</h3>\n", file);
    write_element(file, "p", NULL, json_text_at(report, "gpu.explanation"));
    fputs("<table class=\"budget\">\n", file);
    for (BudgetPart part = 0; part < BUDGET_PARTS; part++) {
        double seconds = fmax(json_number_at(budget, budget_names[part].key), 0),
               percent = fmin(100 * seconds / wall, 100);
        fprintf(file,
                "<tr><td>%s</td><td class=\"number\">%s</td><td class=\"number\">%.1f %%</td><td "
                "class=\"bar\"><div style=\"width:%.1f%%\"></div></td></tr>\n",
                budget_names[part].label, fine_duration_text(&scratch, seconds), percent, percent);
    }
    fputs("</table>\n", file);
}

static double value_at(const json_t *array, size_t index)
{
    const json_t *value = json_array_get(array, index);
    return json_is_number(value) ? json_number_value(value) : NAN;
}

static void write_chart(FILE *file, const json_t *report, const char *title, const char *key)
{
    SCOPED_ARENA(scratch);
    const json_t *history = json_at(report, "history"), *times = json_at(history, "time"),
                 *values = json_at(history, key);
    double wall = json_number_at(report, "time.wall"), top = NAN;
    for (size_t i = 0; i < json_array_size(values); i++)
        top = fmax(top, value_at(values, i));
    if (isnan(top))
        return;
    top = fmax(ceil(top - 0.1), 1);
    fprintf(file,
            "<figure><figcaption>%s</figcaption><svg viewBox=\"0 0 %d %d\" role=\"img\" "
            "aria-label=\"%s over time\">\n",
            title, WIDTH, HEIGHT, title);
    for (int step = 0; step <= 2; step++) {
        int y = BOTTOM - step * (BOTTOM - TOP) / 2;
        fprintf(file,
                "<line x1=\"%d\" x2=\"%d\" y1=\"%d\" y2=\"%d\"/><text x=\"%d\" y=\"%d\" "
                "text-anchor=\"end\">%.0f %%</text>\n",
                LEFT, RIGHT, y, y, LEFT - 5, y + 4, 50 * step * top);
    }
    fprintf(file,
            "<text x=\"%d\" y=\"%d\">0</text><text x=\"%d\" y=\"%d\" "
            "text-anchor=\"end\">%s</text>\n<polyline points=\"",
            LEFT, HEIGHT - 6, RIGHT, HEIGHT - 6, duration_text(&scratch, wall));
    for (size_t i = 0; i < json_array_size(values); i++)
        if (!isnan(value_at(values, i)))
            fprintf(file, "%.1f,%.1f ", LEFT + (RIGHT - LEFT) * value_at(times, i) / wall,
                    BOTTOM - (BOTTOM - TOP) * value_at(values, i) / top);
    fputs("\"/></svg></figure>\n", file);
}

void write_history_charts(FILE *file, const json_t *report)
{
    if (json_array_size(json_at(report, "history.time")) < 2)
        return;
    fputs("<div class=\"charts\">\n", file);
    write_chart(file, report, "Progress", "fraction_done");
    write_chart(file, report, "CPU, of one core", "cpu");
    write_chart(file, report, "GPU", "gpu");
    fputs("</div>\n", file);
}
