#include "ui/keys.h"

#define FAR (1 << 28)
#define WHEEL_LINES 3

PtKeyName
pt_key_name (int key)
{
  static const struct {
    int key;
    PtKeyName name;
  } names[] = {
    { ' ', { "Space" } },
    { PT_KEY_TAB, { "Tab" } },
    { PT_KEY_ENTER, { "Enter" } },
    { PT_KEY_ESCAPE, { "Esc" } },
    { PT_KEY_UP, { "Up" } },
    { PT_KEY_DOWN, { "Down" } },
    { PT_KEY_LEFT, { "Left" } },
    { PT_KEY_RIGHT, { "Right" } },
    { PT_KEY_PAGE_UP, { "PgUp" } },
    { PT_KEY_PAGE_DOWN, { "PgDn" } },
    { PT_KEY_HOME, { "Home" } },
    { PT_KEY_END, { "End" } },
    { PT_KEY_BACK_TAB, { "Shift-Tab" } },
    { PT_KEY_BACKSPACE, { "Backspace" } },
  };
  PtKeyName name = { "" };

  for (gsize i = 0; i < G_N_ELEMENTS (names); i++) {
    if (names[i].key == key)
      return names[i].name;
  }
  if (key >= PT_KEY_F1)
    g_snprintf (name.text, sizeof name.text, "F%d", key - PT_KEY_F1 + 1);
  else if (key > 0 && key < ' ')
    g_snprintf (name.text, sizeof name.text, "Ctrl-%c", '@' + key);
  else
    name.text[0] = (char) key;
  return name;
}

int
pt_key_lines (int key, int page)
{
  switch (key) {
  case PT_KEY_UP:
    return -1;
  case PT_KEY_DOWN:
    return 1;
  case PT_KEY_WHEEL_UP:
    return -WHEEL_LINES;
  case PT_KEY_WHEEL_DOWN:
    return WHEEL_LINES;
  case PT_KEY_PAGE_UP:
    return -MAX (page, 1);
  case PT_KEY_PAGE_DOWN:
    return MAX (page, 1);
  case PT_KEY_HOME:
    return -FAR;
  case PT_KEY_END:
    return FAR;
  default:
    return 0;
  }
}
