/* emu/emulator.h: runs a kernel on the CPU, strictly and the same way every time. docs/emulator.md lists its checks. */
#pragma once

#include "emu/launch.h"
#include "object/object.h"

/* Returns how many instructions the waves executed. Fails the object's context on the first fault. */
uint64_t emulate(ObjectFile *object, const Launch *launch);
