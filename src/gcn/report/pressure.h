/* gcn/report/pressure.h: records what a function asks of the registers, where GcnOptions.reports says so.
 * Needs:  SSA form and a budget.
 * Leaves: the code and its analyses as they were, and CompiledFunction.pressure. */
#pragma once

#include "gcn/registers/liveness.h"

typedef struct {
    SourceLocation location;
    uint32_t debug_location;
} CodePlace;

/* One instruction. */
typedef struct {
    Demand demand;
    CodePlace place;
    bool is_in_loop, spills, reloads;
} PressurePoint;

typedef ARRAY(PressurePoint) PressureCurve;

/* The results of one instruction, or those of them that are live or spilled. */
typedef struct {
    CodePlace place;
    const char *mnemonic;
    Bank bank;
    uint32_t registers;
    uint32_t reloads, reloads_in_loops; /* of a spill, a register at a time */
} ReportedValue;

typedef ARRAY(ReportedValue) ReportedValues;

typedef struct {
    uint32_t point; /* the first in PressureReport.wanted with the bank's greatest demand */
    ReportedValues live;
} PressurePeak;

typedef struct PressureReport {
    PressureCurve wanted, final; /* before spilling, and as registers are assigned */
    Demand limit;
    PressurePeak peaks[BANK_COUNT];
    ReportedValues spills;
} PressureReport;

void gcn_report_wanted(MachineFunction *function);
void gcn_report_final(MachineFunction *function);
