/* Places the worker threads whose creation the tracer did not see, by the library that they run
 * in. A thread that could belong to more than one owner is left unattributed. */
#pragma once

/* Call now and then. It costs one listing of the threads unless some are new. */
void pt_workers_place (void);
