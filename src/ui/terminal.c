#define NCURSES_WIDECHAR 1
#include "ui/terminal.h"

#include "model/error.h"
#include "ui/terminfo.h"

#include <curses.h>
#include <glib-unix.h>
#include <string.h>
#include <sys/ioctl.h>

#define ESCAPE_DELAY_MS 20
#define DEFAULT_COLOUR (-1)

struct PtTerminal {
  const PtTerminalHandlers *handlers;
  gpointer data;
  FILE *input;
  SCREEN *screen;
  PtCanvas canvas, shown;
  attr_t attributes[PT_N_STYLES];
  short pairs[PT_N_STYLES];
  gboolean away;
  guint input_source, resize_source, draw_source;
};

/* Text keeps the terminal's own background, so its colours must read on black and on white: mid
 * tones where there are 256, and never yellow or blue where there are 8. */
static const struct {
  short of_256, of_8, background;
  attr_t with_colour, without;
} styles[PT_N_STYLES] = {
  [PT_STYLE_PLAIN] = { DEFAULT_COLOUR, DEFAULT_COLOUR, DEFAULT_COLOUR, A_NORMAL, A_NORMAL },
  [PT_STYLE_DIM] = { 244, DEFAULT_COLOUR, DEFAULT_COLOUR, A_NORMAL, A_DIM },
  [PT_STYLE_BOLD] = { DEFAULT_COLOUR, DEFAULT_COLOUR, DEFAULT_COLOUR, A_BOLD, A_BOLD },
  [PT_STYLE_ACCENT] = { 32, COLOR_CYAN, DEFAULT_COLOUR, A_NORMAL, A_NORMAL },
  [PT_STYLE_GOOD] = { 34, COLOR_GREEN, DEFAULT_COLOUR, A_NORMAL, A_NORMAL },
  [PT_STYLE_WARN] = { 172, COLOR_MAGENTA, DEFAULT_COLOUR, A_NORMAL, A_NORMAL },
  [PT_STYLE_BAD] = { 196, COLOR_RED, DEFAULT_COLOUR, A_BOLD, A_BOLD },
  [PT_STYLE_HEADING] = { 16, COLOR_BLACK, COLOR_GREEN, A_NORMAL, A_BOLD | A_UNDERLINE },
  [PT_STYLE_QUIET_HEADING] = { DEFAULT_COLOUR, DEFAULT_COLOUR, DEFAULT_COLOUR, A_UNDERLINE,
                               A_UNDERLINE },
  [PT_STYLE_SELECTED] = { 16, COLOR_BLACK, COLOR_CYAN, A_NORMAL, A_REVERSE },
};

static void
choose_styles (PtTerminal *terminal)
{
  const char *no_colour = g_getenv ("NO_COLOR");
  gboolean colours = !(no_colour && *no_colour) && has_colors () && start_color () == OK &&
                     use_default_colors () == OK;

  for (int i = 0; i < PT_N_STYLES; i++) {
    short colour = COLORS == 256 ? styles[i].of_256 : styles[i].of_8;

    terminal->attributes[i] = styles[i].without;
    /* Plain text gets a pair too: on a return to pair 0, curses sends a whole reset. */
    if (colours && init_pair (i + 1, colour, styles[i].background) == OK) {
      terminal->attributes[i] =
          colour == DEFAULT_COLOUR ? styles[i].without : styles[i].with_colour;
      terminal->pairs[i] = (short) (i + 1);
    }
  }
  bkgdset (' ' | COLOR_PAIR (terminal->pairs[PT_STYLE_PLAIN]));
}

/* The Linux console speaks UTF-8, but its fonts lack the bars. */
static gboolean
needs_ascii (void)
{
  return !g_get_charset (NULL) || g_str_has_prefix (termname (), "vt1") ||
         g_str_has_prefix (termname (), "vt2") || g_str_has_prefix (termname (), "linux");
}

static pid_t owner;

static void
restore_and_die (int number)
{
  if (getpid () == owner && !isendwin ())
    endwin ();
  raise (number);
}

/* Ctrl-Z is ncurses' own, and handlers that are installed later take precedence. */
static void
catch_fatal_signals (void)
{
  static const int numbers[] = { SIGHUP,  SIGINT,  SIGQUIT, SIGILL,  SIGTRAP,
                                 SIGABRT, SIGBUS,  SIGFPE,  SIGUSR1, SIGSEGV,
                                 SIGUSR2, SIGALRM, SIGTERM, SIGXCPU, SIGXFSZ };
  struct sigaction action = { .sa_handler = restore_and_die, .sa_flags = SA_RESETHAND }, old;

  for (gsize i = 0; i < G_N_ELEMENTS (numbers); i++) {
    if (sigaction (numbers[i], NULL, &old) == 0 && old.sa_handler == SIG_DFL)
      sigaction (numbers[i], &action, NULL);
  }
}

/* Terminals and their descriptions disagree on these, most of all over a serial line. */
static void
define_common_keys (void)
{
  static const struct {
    const char *sequence;
    int code;
  } keys[] = {
    { "\033[A", KEY_UP },      { "\033[B", KEY_DOWN },     { "\033[C", KEY_RIGHT },
    { "\033[D", KEY_LEFT },    { "\033[H", KEY_HOME },     { "\033[F", KEY_END },
    { "\033OH", KEY_HOME },    { "\033OF", KEY_END },      { "\033[1~", KEY_HOME },
    { "\033[4~", KEY_END },    { "\033[5~", KEY_PPAGE },   { "\033[6~", KEY_NPAGE },
    { "\033[Z", KEY_BTAB },    { "\033[11~", KEY_F (1) },  { "\033[12~", KEY_F (2) },
    { "\033[13~", KEY_F (3) }, { "\033[14~", KEY_F (4) },  { "\033[15~", KEY_F (5) },
    { "\033[17~", KEY_F (6) }, { "\033[21~", KEY_F (10) },
  };

  for (gsize i = 0; i < G_N_ELEMENTS (keys); i++) {
    if (key_defined (keys[i].sequence) == 0)
      define_key (keys[i].sequence, keys[i].code);
  }
}

static PtPress
read_mouse (void)
{
  MEVENT event;

  if (getmouse (&event) != OK)
    return (PtPress){ PT_KEY_NONE, 0, 0 };
  return (PtPress){ event.bstate & BUTTON1_PRESSED   ? PT_KEY_CLICK
                    : event.bstate & BUTTON4_PRESSED ? PT_KEY_WHEEL_UP
                    : event.bstate & BUTTON5_PRESSED ? PT_KEY_WHEEL_DOWN
                                                     : PT_KEY_NONE,
                    event.x, event.y };
}

static int
translate (gboolean special, int code)
{
  static const int specials[][2] = {
    { KEY_UP, PT_KEY_UP },         { KEY_DOWN, PT_KEY_DOWN },
    { KEY_LEFT, PT_KEY_LEFT },     { KEY_RIGHT, PT_KEY_RIGHT },
    { KEY_PPAGE, PT_KEY_PAGE_UP }, { KEY_NPAGE, PT_KEY_PAGE_DOWN },
    { KEY_HOME, PT_KEY_HOME },     { KEY_END, PT_KEY_END },
    { KEY_BTAB, PT_KEY_BACK_TAB }, { KEY_BACKSPACE, PT_KEY_BACKSPACE },
    { KEY_ENTER, PT_KEY_ENTER },
  };

  if (!special)
    return code == '\r' ? PT_KEY_ENTER : code == '\b' || code == 0x7f ? PT_KEY_BACKSPACE : code;
  for (gsize i = 0; i < G_N_ELEMENTS (specials); i++) {
    if (specials[i][0] == code)
      return specials[i][1];
  }
  return code >= KEY_F (1) && code <= KEY_F (12) ? PT_KEY_F (code - KEY_F0) : PT_KEY_NONE;
}

static gboolean
read_keys (int fd, GIOCondition condition, gpointer data)
{
  PtTerminal *terminal = data;
  wint_t code;

  if (condition & (G_IO_HUP | G_IO_ERR | G_IO_NVAL)) {
    terminal->input_source = 0;
    terminal->handlers->hang_up (terminal->data);
    return G_SOURCE_REMOVE;
  }
  for (int kind; !terminal->away && (kind = get_wch (&code)) != ERR;) {
    PtPress press = { .key = translate (kind == KEY_CODE_YES, (int) code) };

    if (kind == KEY_CODE_YES && code == KEY_MOUSE)
      press = read_mouse ();
    if (press.key != PT_KEY_NONE)
      terminal->handlers->press (press, terminal->data);
  }
  pt_terminal_draw (terminal);
  return G_SOURCE_CONTINUE;
}

static gboolean
follow_size (gpointer data)
{
  PtTerminal *terminal = data;
  struct winsize size;

  if (!terminal->away && ioctl (STDOUT_FILENO, TIOCGWINSZ, &size) == 0 && size.ws_row &&
      size.ws_col) {
    resize_term (size.ws_row, size.ws_col);
    pt_terminal_repaint (terminal);
  }
  return G_SOURCE_CONTINUE;
}

static void
watch_input (PtTerminal *terminal)
{
  terminal->input_source = g_unix_fd_add_full (G_PRIORITY_HIGH, fileno (terminal->input), G_IO_IN,
                                               read_keys, terminal, NULL);
}

static gboolean
refuse_type (GError **error)
{
  g_autofree char *name = g_strescape (g_getenv ("TERM") ? g_getenv ("TERM") : "", NULL);

  return pt_fail (error, "Cannot draw on a terminal of type \"%s\"; set TERM=xterm, or use -b",
                  name);
}

static FILE *
open_input (GError **error)
{
  FILE *input = isatty (STDIN_FILENO) ? stdin : fopen ("/dev/tty", "re");

  if (!input)
    pt_fail (error, "Cannot read keys from /dev/tty: %s; use -b for text tables",
             g_strerror (errno));
  return input;
}

static void
close_input (FILE *input)
{
  if (input && input != stdin)
    fclose (input);
}

gboolean
pt_terminal_check (GError **error)
{
  if (pt_terminfo_colours () < 0)
    return refuse_type (error);

  FILE *input = open_input (error);
  gboolean has_keys = input != NULL;

  close_input (input);
  return has_keys;
}

PtTerminal *
pt_terminal_open (const PtTerminalHandlers *handlers, gpointer data, GError **error)
{
  g_autoptr (PtTerminal) terminal = g_new0 (PtTerminal, 1);

  terminal->handlers = handlers;
  terminal->data = data;
  if (!pt_terminal_check (error) || !(terminal->input = open_input (error)))
    return NULL;
  /* Both come first, or ncurses installs handlers of its own. */
  terminal->resize_source = g_unix_signal_add (SIGWINCH, follow_size, terminal);
  catch_fatal_signals ();
  terminal->screen = newterm (NULL, stdout, terminal->input);
  if (!terminal->screen) {
    refuse_type (error);
    return NULL;
  }
  owner = getpid ();
  /* Until it has once come back from endwin(), ncurses makes a write of every cursor movement. */
  endwin ();
  refresh ();
  cbreak ();
  noecho ();
  nonl ();
  curs_set (0);
  leaveok (stdscr, TRUE);
  keypad (stdscr, TRUE);
  nodelay (stdscr, TRUE);
  typeahead (-1);
  if (!g_getenv ("ESCDELAY"))
    set_escdelay (ESCAPE_DELAY_MS);
  mousemask (BUTTON1_PRESSED | BUTTON4_PRESSED | BUTTON5_PRESSED, NULL);
  mouseinterval (0);
  define_common_keys ();
  choose_styles (terminal);
  terminal->canvas.ascii = needs_ascii ();
  watch_input (terminal);
  return g_steal_pointer (&terminal);
}

void
pt_terminal_close (PtTerminal *terminal)
{
  g_clear_handle_id (&terminal->input_source, g_source_remove);
  g_clear_handle_id (&terminal->resize_source, g_source_remove);
  g_clear_handle_id (&terminal->draw_source, g_source_remove);
  if (terminal->screen && !terminal->away)
    endwin ();
  owner = 0;
  g_clear_pointer (&terminal->screen, delscreen);
  close_input (terminal->input);
  g_free (terminal->canvas.cells);
  g_free (terminal->shown.cells);
  g_free (terminal);
}

/* Gives curses the cells that differ from the last frame: that is most of the cost of a frame. */
static void
copy_changes (PtTerminal *terminal)
{
  int width = terminal->canvas.width;

  for (int i = 0; i < width * terminal->canvas.height; i++) {
    const PtCell *cell = &terminal->canvas.cells[i];
    wchar_t text[] = { (wchar_t) cell->character, (wchar_t) cell->mark, 0 };
    cchar_t styled;

    if (memcmp (cell, &terminal->shown.cells[i], sizeof *cell) == 0)
      continue;
    terminal->shown.cells[i] = *cell;
    if (cell->character && setcchar (&styled, text, terminal->attributes[cell->style],
                                     terminal->pairs[cell->style], NULL) == OK)
      mvadd_wch (i / width, i % width, &styled);
  }
}

void
pt_terminal_draw (PtTerminal *terminal)
{
  g_clear_handle_id (&terminal->draw_source, g_source_remove);
  if (terminal->away)
    return;
  if (terminal->shown.width != COLS || terminal->shown.height != LINES) {
    pt_canvas_reset (&terminal->shown, COLS, LINES);
    clear ();
  }
  pt_canvas_reset (&terminal->canvas, COLS, LINES);
  terminal->handlers->draw (&terminal->canvas, terminal->data);
  copy_changes (terminal);
  refresh ();
}

static gboolean
draw_when_idle (gpointer data)
{
  pt_terminal_draw (data);
  return G_SOURCE_REMOVE;
}

void
pt_terminal_queue_draw (PtTerminal *terminal)
{
  if (!terminal->draw_source)
    terminal->draw_source = g_idle_add_full (G_PRIORITY_DEFAULT, draw_when_idle, terminal, NULL);
}

void
pt_terminal_repaint (PtTerminal *terminal)
{
  terminal->shown.width = 0;
  pt_terminal_queue_draw (terminal);
}

void
pt_terminal_leave (PtTerminal *terminal)
{
  g_clear_handle_id (&terminal->input_source, g_source_remove);
  terminal->away = TRUE;
  endwin ();
}

void
pt_terminal_return (PtTerminal *terminal)
{
  terminal->away = FALSE;
  watch_input (terminal);
  follow_size (terminal);
  pt_terminal_repaint (terminal);
}
