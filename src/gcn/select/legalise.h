/* gcn/select/legalise.h: makes every source one that its instruction can encode, whatever registers it gets.
 *
 * This is the one place that knows of banks, inline constants, literals and the constant bus. What does not fit is
 * copied. */
#pragma once

#include "gcn/select/selector.h"

void legalise_operands(Selector *selector);

/* How many words of a vector instruction's sources would have to be moved to vector registers. */
uint32_t count_vector_copies(const Selector *selector, const MachineInstruction *instruction);
