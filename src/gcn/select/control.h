/* gcn/select/control.h: selects phis and terminators. */
#pragma once

#include "gcn/select/selector.h"

/* Gives the successors' phis their sources from this block, making the phis if it is the first, and ends the block. */
void select_terminator(Selector *selector, const Value *terminator);
