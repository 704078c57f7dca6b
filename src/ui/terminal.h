/* The terminal, through ncursesw: shows a canvas and reads keys, on GLib's default main context.
 * It is put back as it was on closing, on Ctrl-Z and on any signal that ends the program. */
#pragma once

#include "ui/canvas.h"
#include "ui/keys.h"

typedef struct PtTerminal PtTerminal;

typedef struct {
  void (*draw) (PtCanvas *canvas, gpointer data); /* on a blank canvas */
  void (*press) (PtPress press, gpointer data);   /* a new frame follows */
  void (*hang_up) (gpointer data);
} PtTerminalHandlers;

/* Whether it can be opened, without touching it. */
gboolean pt_terminal_check (GError **error);

/* Keys come from /dev/tty if standard input is something else. One may be open at a time. */
PtTerminal *pt_terminal_open (const PtTerminalHandlers *handlers, gpointer data, GError **error);
void pt_terminal_close (PtTerminal *terminal);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (PtTerminal, pt_terminal_close)

void pt_terminal_draw (PtTerminal *terminal);
/* Draws once the main context has nothing else to do. */
void pt_terminal_queue_draw (PtTerminal *terminal);
/* Forgets what the terminal shows, so that the next frame is sent whole. */
void pt_terminal_repaint (PtTerminal *terminal);

/* In between, the terminal is another program's: nothing is read or drawn. */
void pt_terminal_leave (PtTerminal *terminal);
void pt_terminal_return (PtTerminal *terminal);
