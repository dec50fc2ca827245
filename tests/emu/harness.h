/* Runs a few lines of assembly as a kernel, through the public library.
 *
 * When they start, v0 is the work-item's number, s[4:5] is the address of the trial's memory, v[2:3] is that of the
 * work-item's own record in it, and the record's words are in v4 to v11. Afterwards v4 to v7 are stored back. */
#pragma once

#include "support/base.h"
#include "testing.h"

enum { RECORD_WORDS = 8, MOST_WORK_ITEMS = 128, LONGEST_MESSAGE = 400 };

typedef struct {
    const char *cpu, *code;
    const char *settings; /* more lines for .amdhsa_kernel; may be NULL */
    const char *option, *option_value;
    bool is_wave64;      /* matters from GFX10 */
    uint32_t work_items; /* in the one work-group; 0 means 64 */
    uint32_t records[MOST_WORK_ITEMS][RECORD_WORDS];
    char error[LONGEST_MESSAGE]; /* empty where the run succeeded */
} Trial;

/* The kernel has 96 VGPRs, 40 SGPRs and 1,024 bytes of LDS. Fails the test if the code does not assemble. */
void run_trial(Trial *trial);
/* Also fails the test if the run does. */
void run_good_trial(Trial *trial);

uint64_t next_random(uint64_t *state);
