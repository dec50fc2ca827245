/* gcn/report/page.h: the report on register pressure, as one page of HTML that has no script and loads nothing. */
#pragma once

#include "gcn/output/output.h"
#include "gcn/report/places.h"

/* The functions were compiled with GcnOptions.reports. The page is in the context's arena. */
String gcn_report_page(Places *places, const OutputFunction *functions, uint32_t count);
