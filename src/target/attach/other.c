#include "target/attach/processor.h"

#if !(defined(__x86_64__) && defined(__LP64__)) && !defined(__AARCH64EL__) && !defined(__ARMEL__)

const PtProcessor pt_processor = { 0 };

#endif
