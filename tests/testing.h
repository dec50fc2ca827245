/* cmocka, with what it needs included first. It has a type of the same name as one of ours. */
#pragma once

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#define SourceLocation CmockaSourceLocation
#include <cmocka.h>
#undef SourceLocation
