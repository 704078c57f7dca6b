/* Reaches into libraries that the process may have loaded, without loading them. */
#pragma once

#include <dlfcn.h>
#include <stddef.h>

/* NULL if either is missing. It finds what was loaded with RTLD_LOCAL too. */
static inline void *
pt_find_loaded (const char *library, const char *symbol)
{
  void *handle = dlopen (library, RTLD_LAZY | RTLD_NOLOAD);
  void *found = handle ? dlsym (handle, symbol) : NULL;

  dlerror ();
  return found;
}
