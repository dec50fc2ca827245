/* gcn/select/banks.h: decides which values live in scalar registers, before any code is selected.
 *
 * A uniform value is scalar unless only the vector unit can make it, or it is computed from such a value. In that last
 * case it is scalar all the same, at the price of a v_readfirstlane, where enough scalar work depends on it.
 * On targets whose matrix instructions need accumulation registers, the phis that carry their results are there too.
 * Leaves: Selector.banks. Time is linear in the number of uses. */
#pragma once

#include "gcn/select/selector.h"

void choose_banks(Selector *selector);
