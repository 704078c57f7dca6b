/* What every test includes. */
#pragma once

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>
#include <glib.h>

#define PT_TEST_PROGRAM PT_TEST_BUILD_DIR "/src/pipetop"
/* A program built from tests/fixtures/NAME.c, and a file in tests/fixtures. */
#define PT_TEST_BUILT(name) PT_TEST_BUILD_DIR "/tests/" name
#define PT_TEST_FIXTURE(name) PT_TEST_SOURCE_DIR "/fixtures/" name

/* Fails for NAN too. */
#define assert_between(value, low, high)                                                           \
  do {                                                                                             \
    double value_ = (value), low_ = (low), high_ = (high);                                         \
    if (!(value_ >= low_ && value_ <= high_))                                                      \
      fail_msg ("%s is %g, not between %g and %g", #value, value_, low_, high_);                   \
  } while (0)

#define assert_contains(text, part)                                                                \
  do {                                                                                             \
    const char *text_ = (text), *part_ = (part);                                                   \
    if (!text_ || !g_strstr_len (text_, -1, part_))                                                \
      fail_msg ("\"%s\" is not in:\n%s", part_, text_ ? text_ : "(null)");                         \
  } while (0)
