/* isa/syntax/lanes.h: the patterns in which DPP and ds_swizzle_b32 move values between lanes. */
#pragma once

#include "isa/syntax/names.h"

bool dpp_control_exists(Column column, int32_t control);
/* Whether it is CDNA's row_newbcast. */
bool dpp_control_broadcasts(int32_t control);

bool is_dpp_control_name(String word);
void print_dpp_control(Buffer *out, const Target *target, int32_t control);
/* The scanner is after the control's name. */
int32_t scan_dpp_control(Scanner *scanner, String name);

void print_swizzle(Buffer *out, const Target *target, uint32_t offset, bool may_drop_bits);
uint32_t scan_swizzle(Scanner *scanner);
