#include "target/attach/machine.h"

#if !(defined(__x86_64__) && defined(__LP64__)) && !defined(__AARCH64EL__) && !defined(__ARMEL__)

const PtMachine pt_machine = { 0 };

#endif
