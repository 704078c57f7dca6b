/* The screen's arithmetic: layout, text on a canvas, charts and times. */
#include "support/test.h"
#include "ui/chart.h"
#include "ui/words.h"

#include <locale.h>

static void
parts_tile_every_screen (void **state)
{
  for (int width = 1; width <= 200; width += 1 + width / 8) {
    for (int height = 1; height <= 60; height++) {
      PtLayout layout = pt_layout_screen (width, height, (width + height) % 70);
      const PtRect parts[] = { layout.title, layout.meters, layout.verdict,
                               layout.tabs,  layout.body,   layout.footer };
      int y = 0;

      for (gsize i = 0; i < G_N_ELEMENTS (parts); i++) {
        assert_true (parts[i].height == 0 || (parts[i].height > 0 && parts[i].y == y));
        y += parts[i].height;
      }
      assert_int_equal (y, height);
      assert_true (layout.body.height >= MAX (1, height / 2 - 1));
    }
  }
  assert_false (pt_layout_screen (80, 24, 3).fits_four);
  assert_true (pt_layout_screen (160, 48, 3).fits_four);
}

static void
slots_keep_the_most_important (void **state)
{
  PtSlot slots[] = { { 10, 20, 100, 0 }, { 5, 5, 10, 0 }, { 8, 8, 90, 0 } };
  static const int expected[][4] = {
    { 0, 0, 0, 0 },   { 4, 4, 0, 0 },   { 17, 17, 0, 0 },
    { 19, 10, 0, 8 }, { 25, 10, 5, 8 }, { 99, 20, 5, 8 },
  };

  for (gsize i = 0; i < G_N_ELEMENTS (expected); i++) {
    pt_layout_slots (slots, 3, expected[i][0], 1);
    for (int slot = 0; slot < 3; slot++)
      assert_int_equal (slots[slot].width, expected[i][slot + 1]);
  }
}

static void
slots_never_overflow (void **state)
{
  g_autoptr (GRand) rand = g_rand_new_with_seed (1);

  for (int round = 0; round < 3000; round++) {
    PtSlot slots[8];
    int width = g_rand_int_range (rand, 0, 90), used = -2;

    for (int i = 0; i < 8; i++)
      slots[i] = (PtSlot){ g_rand_int_range (rand, 1, 20), g_rand_int_range (rand, 0, 40),
                           g_rand_int_range (rand, 0, 100), 0 };
    pt_layout_slots (slots, 8, width, 2);
    for (int i = 0; i < 8; i++)
      used += slots[i].width ? slots[i].width + 2 : 0;
    assert_true (used <= width);
  }
}

static void
scrolling_moves_as_little_as_it_can (void **state)
{
  assert_int_equal (pt_layout_scroll (5, 7, 100, 10), 5);
  assert_int_equal (pt_layout_scroll (5, 15, 100, 10), 6);
  assert_int_equal (pt_layout_scroll (5, 2, 100, 10), 2);
  assert_int_equal (pt_layout_scroll (50, 11, 12, 10), 2);
  assert_int_equal (pt_layout_scroll (3, -1, 0, 10), 0);
}

static PtCanvas canvas;

static PtPen
new_line (int width)
{
  pt_canvas_reset (&canvas, width, 1);
  return (PtPen){ &canvas, 0, 0, width };
}

static void
assert_line (const char *expected)
{
  g_autoptr (GString) text = g_string_new (NULL);

  for (const PtCell *cell = canvas.cells; cell < canvas.cells + canvas.width; cell++) {
    if (cell->character)
      g_string_append_unichar (text, cell->character);
    if (cell->mark)
      g_string_append_unichar (text, cell->mark);
  }
  assert_string_equal (text->str, expected);
}

static void
wide_characters_stay_whole (void **state)
{
  PtPen pen = new_line (6);

  pt_pen_text (&pen, PT_STYLE_PLAIN, "e\u0301画面画");
  assert_line ("e\u0301画面 ");
  pen.x = 2;
  pt_pen_text (&pen, PT_STYLE_PLAIN, "xy");
  assert_line ("e\u0301 xy  ");
  pen = new_line (9);
  pt_pen_name (&pen, PT_STYLE_PLAIN, "画面画面画面12");
  assert_line ("画面…面12");
}

static void
long_text_keeps_its_ends_or_wraps (void **state)
{
  PtPen pen = new_line (12);

  pt_pen_name (&pen, PT_STYLE_PLAIN, "multiply_const_ff12");
  assert_line ("multipl…ff12");
  pen = new_line (12);
  assert_string_equal (pt_pen_words (&pen, PT_STYLE_PLAIN, "see /a/whole/path"), "/path");
  pen = new_line (13);
  assert_string_equal (pt_pen_words (&pen, PT_STYLE_PLAIN, "see /a/whole/path"), "/a/whole/path");
  assert_int_equal (pt_text_height ("one two three", 7), 2);
  assert_int_equal (pt_text_height ("画面", 0), 2);
}

static void
charts_tell_little_from_nothing (void **state)
{
  static const float values[] = { NAN, 0, 50, 100, 500 };
  PtPen pen = new_line (4);

  pt_chart_bar (&pen, PT_STYLE_PLAIN, 0.001);
  assert_line ("█░░░");
  pen = new_line (4);
  pt_chart_bar (&pen, PT_STYLE_PLAIN, 0.95);
  assert_line ("███░");
  pen = new_line (4);
  pt_chart_bar (&pen, PT_STYLE_PLAIN, NAN);
  assert_line ("    ");
  pen = new_line (6);
  pt_chart_columns (&pen, PT_STYLE_PLAIN, values, 5, 100, 0, 1);
  assert_line ("  ▁▄▇▇");
  assert_between (pt_chart_top (values, 5, 1), 600, 600);
}

static void
times_read_and_print (void **state)
{
  assert_string_equal (pt_words_clock (133.99).text, "02:14");
  assert_string_equal (pt_words_clock (3734).text, "1:02:14");
  assert_string_equal (pt_words_clock (90061).text, "1d 01:01");
  assert_string_equal (pt_words_clock (1e300).text, "-");
  assert_between (pt_words_read_time ("1:02:14"), 3734, 3734);
  assert_between (pt_words_read_time (" .5 "), 0.5, 0.5);
  for (const char *const *bad = (const char *[]){ "", "-1", "1:", "1e9", "nan", "0,5", NULL }; *bad;
       bad++)
    assert_true (isnan (pt_words_read_time (*bad)));
}

int
main (void)
{
  const struct CMUnitTest tests[] = {
    cmocka_unit_test (parts_tile_every_screen),
    cmocka_unit_test (slots_keep_the_most_important),
    cmocka_unit_test (slots_never_overflow),
    cmocka_unit_test (scrolling_moves_as_little_as_it_can),
    cmocka_unit_test (wide_characters_stay_whole),
    cmocka_unit_test (long_text_keeps_its_ends_or_wraps),
    cmocka_unit_test (charts_tell_little_from_nothing),
    cmocka_unit_test (times_read_and_print),
  };

  setlocale (LC_CTYPE, "C.UTF-8");
  return cmocka_run_group_tests (tests, NULL, NULL);
}
