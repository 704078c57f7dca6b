#include "cli/message.h"
#include "cli/parse.h"
#include "model/error.h"

#include <errno.h>
#include <fcntl.h>
#include <locale.h>
#include <signal.h>
#include <stdio.h>
#include <unistd.h>

/* Otherwise a file that pipetop opens could take the place of standard output. */
static void
fill_standard_descriptors (void)
{
  int fd;

  while ((fd = open ("/dev/null", O_RDWR)) >= 0 && fd <= STDERR_FILENO)
    continue;
  if (fd >= 0)
    close (fd);
}

int
main (int argc, char **argv)
{
  g_autoptr (GError) error = NULL;
  PtOptions options = { 0 };

  fill_standard_descriptors ();
  /* Numbers stay as the C locale spells them. */
  setlocale (LC_CTYPE, "");
  /* A closed pipe and a file at its size limit are errors of the write. */
  signal (SIGPIPE, SIG_IGN);
  signal (SIGXFSZ, SIG_IGN);

  const PtCommand *command = pt_parse_command_line (argv, &options, &error);
  int status = command ? command->run (&options, &error) : 2;

  pt_options_clear (&options);
  if (fflush (stdout) != 0 && !error)
    g_set_error (&error, G_FILE_ERROR, g_file_error_from_errno (errno),
                 "Cannot write the output: %s", g_strerror (errno));
  if (!error)
    return status;
  if (g_error_matches (error, G_FILE_ERROR, G_FILE_ERROR_PIPE))
    return 0;
  pt_message ("%s", error->message);
  return g_error_matches (error, PT_ERROR, PT_ERROR_USAGE) ? 2 : 1;
}
