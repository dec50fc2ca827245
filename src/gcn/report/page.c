#include "gcn/report/page.h"

#include "gcn/report/chart.h"

#include <stdlib.h>

static const char page_start[] =
    "<!DOCTYPE html>\n<html lang=en><meta charset=utf-8><meta name=viewport content='width=device-width'>\n"
    "<title>Register pressure</title>\n<style>\n"
    ":root { color-scheme: light dark; --faint: #8882; --grey: #777 }\n"
    "body { font: 15px/1.45 system-ui, sans-serif; max-width: 70em; margin: 2em auto; padding: 0 1em }\n"
    "h2 { margin-top: 2em; overflow-wrap: anywhere } h3 { font-size: 1em; margin-bottom: .3em }\n"
    "table { border-collapse: collapse; width: 100%; margin: .5em 0 }\n"
    "th, td { padding: .25em .6em; border-bottom: 1px solid var(--faint); text-align: left; vertical-align: top }\n"
    "td a, .line { overflow-wrap: anywhere } .line span, .line + .line { color: var(--grey) }\n"
    "code { font-size: 13px } summary { cursor: pointer; font-weight: 600; margin-top: .8em }\n"
    ".SGPRs { color: #d97706 } .VGPRs { color: #2f7de1 } .AGPRs { color: #16a34a }\n"
    ".spill { color: #dc2626 } .reload { color: #a855f7 }\n"
    "svg text { font-size: 12px; fill: var(--grey); text-anchor: end } .grid { stroke: var(--faint) }\n"
    "rect { fill: currentColor; shape-rendering: crispEdges } rect.loop, .tip:hover { fill: var(--faint) }\n"
    ".tip { fill: transparent } .curve, .limit { fill: none; stroke: currentColor; stroke-width: 1.5 }\n"
    ".limit { stroke-dasharray: 6 4 }\n"
    "</style>\n<h1>Register pressure</h1>\n"
    "<p>The charts count the <b class=VGPRs>VGPRs</b>, <b class=SGPRs>SGPRs</b> and <b class=AGPRs>AGPRs</b> that hold "
    "live values. A dashed line is a limit, loops are shaded, and <b class=spill>spills</b> and "
    "<b class=reload>reloads</b> are marked below. Point at a chart for the source line.</p>\n";

static const Bank banks_in_order[] = {BANK_VECTOR, BANK_ACCUMULATOR, BANK_SCALAR};

static int32_t peak_demand(const PressureReport *report, Bank bank) {
    return report->wanted.items[report->peaks[bank].point].demand.banks[bank];
}

static void append_summary(Buffer *out, const OutputFunction *functions, uint32_t count) {
    buffer_append_text(out, "<table><tr><th>Function<th>VGPRs wanted<th>VGPRs used<th>VGPRs spilled"
                            "<th>SGPRs wanted<th>SGPRs used<th>SGPRs spilled<th>Stack bytes\n");
    FOR_EACH_INDEX (index, count) {
        const CompiledFunction *compiled = functions[index].compiled;
        buffer_format(out, "<tr><td><a href=#f%u>", index);
        html_append_text(out, compiled->function->global->name);
        buffer_format(out, "</a><td>%d<td>%u<td>%u<td>%d<td>%u<td>%u<td>%u\n",
                      peak_demand(compiled->pressure, BANK_VECTOR), compiled->vgprs, compiled->vgpr_spills,
                      peak_demand(compiled->pressure, BANK_SCALAR), compiled->sgprs, compiled->sgpr_spills,
                      compiled->stack_bytes);
    }
    buffer_append_text(out, "</table>\n");
}

/* The costliest first, and otherwise in the order of the input. */
static int compare_values(const void *left, const void *right) {
    const ReportedValue *a = left, *b = right;
    if (a->reloads_in_loops != b->reloads_in_loops)
        return a->reloads_in_loops > b->reloads_in_loops ? -1 : 1;
    if (a->registers != b->registers)
        return a->registers > b->registers ? -1 : 1;
    return (a->place.location.position > b->place.location.position) -
           (a->place.location.position < b->place.location.position);
}

static void append_values(Places *places, Buffer *out, ReportedValues values, bool are_spills) {
    if (values.count)
        qsort(values.items, values.count, sizeof *values.items, compare_values);
    buffer_format(out, "<table><tr><th>Registers%s<th>Made by<th>Where\n", are_spills ? "<th>Reloads<th>In loops" : "");
    FOR_EACH_INDEX (index, values.count) {
        const ReportedValue *value = &values.items[index];
        const char *title = bank_title(value->bank);
        buffer_format(out, "<tr><td class=%s>%u&nbsp;%.*s", title, value->registers,
                      (int)strlen(title) - (value->registers == 1), title);
        if (are_spills)
            buffer_format(out, "<td>%u<td>%u", value->reloads, value->reloads_in_loops);
        buffer_format(out, "<td><code>%s</code><td>", value->mnemonic);
        places_append_lines(places, out, value->place);
        buffer_append_char(out, '\n');
    }
    buffer_append_text(out, "</table>");
}

static void append_peak(Places *places, Buffer *out, const PressureReport *report, Bank bank) {
    const PressurePeak *peak = &report->peaks[bank];
    buffer_format(out, "<details%s><summary>Live at the peak of <span class=%s>%d %s</span> (limit %d)</summary>",
                  bank == BANK_VECTOR ? " open" : "", bank_title(bank), peak_demand(report, bank), bank_title(bank),
                  report->limit.banks[bank]);
    places_append_lines(places, out, report->wanted.items[peak->point].place);
    append_values(places, out, peak->live, false);
    buffer_append_text(out, "</details>\n");
}

static void append_function(Places *places, Buffer *out, const CompiledFunction *compiled, uint32_t number) {
    const PressureReport *report = compiled->pressure;
    buffer_format(out, "<h2 id=f%u>", number);
    html_append_text(out, compiled->function->global->name);
    buffer_append_text(out, "</h2>\n<h3>Wanted, before spilling and scheduling</h3>");
    chart_append(places, out, report->wanted, report->limit);
    buffer_append_text(out, "<h3>As compiled</h3>");
    chart_append(places, out, report->final, report->limit);
    if (report->spills.count) {
        buffer_format(out, "<details open><summary>Spilled values: %u</summary>", report->spills.count);
        append_values(places, out, report->spills, true);
        buffer_append_text(out, "</details>\n");
    }
    FOR_EACH_INDEX (index, COUNT_OF(banks_in_order))
        if (peak_demand(report, banks_in_order[index]))
            append_peak(places, out, report, banks_in_order[index]);
}

String gcn_report_page(Places *places, const OutputFunction *functions, uint32_t count) {
    Buffer out = {.arena = places->context->arena};
    buffer_append_text(&out, page_start);
    append_summary(&out, functions, count);
    FOR_EACH_INDEX (index, count)
        append_function(places, &out, functions[index].compiled, index);
    buffer_append_text(&out, "</html>\n");
    return buffer_string(&out);
}
