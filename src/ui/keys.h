/* What the user presses. A key is a Unicode character or one of these. */
#pragma once

#include <glib.h>

#define PT_KEY_CONTROL(letter) ((letter) &0x1f)
#define PT_KEY_F(number) (PT_KEY_F1 - 1 + (number))

enum {
  PT_KEY_NONE,
  PT_KEY_TAB = '\t',
  PT_KEY_ENTER = '\n',
  PT_KEY_ESCAPE = 0x1b,
  PT_KEY_UP = 0x110000,
  PT_KEY_DOWN,
  PT_KEY_LEFT,
  PT_KEY_RIGHT,
  PT_KEY_PAGE_UP,
  PT_KEY_PAGE_DOWN,
  PT_KEY_HOME,
  PT_KEY_END,
  PT_KEY_BACK_TAB,
  PT_KEY_BACKSPACE,
  PT_KEY_CLICK,
  PT_KEY_WHEEL_UP,
  PT_KEY_WHEEL_DOWN,
  PT_KEY_F1,
};

typedef struct {
  int key;
  int x, y; /* of the mouse */
} PtPress;

typedef struct {
  char text[12];
} PtKeyName;

/* "q", "F1", "Enter", "Ctrl-L". */
PtKeyName pt_key_name (int key);

/* How many lines @key moves in a list that shows @page of them; 0 if it is no such key. */
int pt_key_lines (int key, int page);
