/* pipetop-render FORMAT PATH: lays out the dot text on standard input and writes the picture.
 * On failure its last line on standard error says why. It finishes even if pipetop has gone. */
#include "export/output.h"

#include <glib.h>
#include <gvc.h>
#include <string.h>
#include <unistd.h>

#define TIME_LIMIT_S 120
#define SCREEN_DPI 96
#define LOWEST_READABLE_DPI 48
#define MAX_SIDE_PIXELS 30000.0
#define MAX_PIXELS 32e6

/* Graphviz 13 widened the length that gvRenderData() returns. */
typedef __typeof__ (__builtin_choose_expr(
    __builtin_types_compatible_p (__typeof__ (gvRenderData),
                                  int (GVC_t *, graph_t *, const char *, char **, size_t *)),
    (size_t) 0, 0U)) RenderedLength;

/* Lowers the resolution until the bitmap is of a size that a small board can hold. */
static gboolean
fit_bitmap (Agraph_t *graph)
{
  double width_in = GD_bb (graph).UR.x / 72 + 1, height_in = GD_bb (graph).UR.y / 72 + 1;

  for (int dpi = SCREEN_DPI; dpi >= LOWEST_READABLE_DPI; dpi -= 8) {
    GD_drawing (graph)->dpi = dpi;
    if (MAX (width_in, height_in) * dpi <= MAX_SIDE_PIXELS &&
        width_in * height_in * dpi * dpi <= MAX_PIXELS)
      return TRUE;
  }
  return FALSE;
}

/* Returns NULL, or the cause of the failure with its remedy. */
static char *
draw (GVC_t *context, Agraph_t *graph, const char *format, const char *file)
{
  g_autoptr (GError) error = NULL;
  char *picture = NULL;
  RenderedLength length = 0;

  if (gvLayout (context, graph, "dot") != 0)
    return g_strdup ("Graphviz cannot lay it out; install graphviz, or write a .dot file");
  if (g_str_equal (format, "png") && !fit_bitmap (graph))
    return g_strdup ("it is too large for a readable PNG; write a .svg file");
  if (gvRenderData (context, graph, format, &picture, &length) != 0 || length == 0)
    return g_strdup_printf ("Graphviz has no plugin for %s; install graphviz, or write a .dot file",
                            format);

  gboolean written = pt_output_replace (file, picture, length, &error);

  gvFreeRenderData (picture);
  return written ? NULL : g_strdup (strrchr (error->message, ':') + 2);
}

int
main (int argc, char **argv)
{
  if (argc != 3) {
    g_printerr ("Usage: pipetop-render FORMAT PATH < DOT\n");
    return 2;
  }
  alarm (TIME_LIMIT_S);

  GVC_t *context = gvContext ();
  Agraph_t *graph = agread (stdin, NULL);
  g_autofree char *failure =
      graph ? draw (context, graph, argv[1], argv[2]) : g_strdup ("it is not valid dot text");

  if (failure)
    g_printerr ("\n%s\n", failure);
  /* Graphviz's plugins cannot free all that they hold, so nothing is torn down. */
  _exit (failure ? 1 : 0);
}
