/* The environment of a launched command. */
#pragma once

#include <glib.h>

/* Adds to *@environment what loads the tracer and makes it announce itself on @pipe_fd. What the
 * user has set stays in force. On failure nothing is changed. */
gboolean pt_environment_add_tracer (char ***environment, int pipe_fd, GError **error);
