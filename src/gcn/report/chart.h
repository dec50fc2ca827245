/* gcn/report/chart.h: draws a curve of register pressure as SVG, whose size does not grow with the function. */
#pragma once

#include "gcn/report/places.h"

/* Such as "VGPRs", which is also the bank's class in the style sheet. */
const char *bank_title(Bank bank);

void chart_append(Places *places, Buffer *out, PressureCurve curve, Demand limit);
