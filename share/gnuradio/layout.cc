// Where GNU Radio keeps what pipetop reads. make-layout compiles this to assembly and picks out the
// marked lines; nothing is linked or run, so a cross compiler serves as well as a native one.
#include <gnuradio/block.h>
#include <gnuradio/block_detail.h>
#include <gnuradio/block_registry.h>
#include <gnuradio/buffer.h>
#ifdef PT_HAS_BUFFER_READER_H
#include <gnuradio/buffer_reader.h>
#endif

#include <cstddef>

#if !defined(__GLIBCXX__) || !_GLIBCXX_USE_CXX11_ABI
#error "pipetop reads only the containers of libstdc++, with the C++11 ABI"
#endif

#if defined(__x86_64__)
#define ARCHITECTURE "x86_64"
#elif defined(__aarch64__)
#define ARCHITECTURE "aarch64"
#elif defined(__arm__)
#define ARCHITECTURE "arm"
#elif defined(__i386__)
#define ARCHITECTURE "i386"
#elif defined(__riscv) && __riscv_xlen == 64
#define ARCHITECTURE "riscv64"
#else
#error "pipetop does not know this architecture"
#endif

#define VALUE(key, value) asm volatile("\n.ascii \"->" key "=%0\"" : : "i"(value))
#define MEMBER(type, member) VALUE (#type "." #member, offsetof (gr::type, member))

void
layout ()
{
  asm volatile("\n.ascii \"->architecture=" ARCHITECTURE "\"");
  MEMBER (block_registry, primitive_map);
  MEMBER (block, d_name);
  MEMBER (block, d_unique_id);
  MEMBER (block, d_symbol_name);
  MEMBER (block, d_symbol_alias);
  // The last six words of the map are as in any other; its comparator may be longer than one.
  VALUE ("block.msg_queue",
         offsetof (gr::block, msg_queue) + sizeof (gr::block::msg_queue) - 6 * sizeof (void *));
  MEMBER (block, d_message_subscribers);
  MEMBER (block, d_detail);
  MEMBER (block_detail, thread);
  MEMBER (block_detail, d_ninputs);
  MEMBER (block_detail, d_noutputs);
  MEMBER (block_detail, d_input);
  MEMBER (block_detail, d_output);
  MEMBER (block_detail, d_done);
  MEMBER (buffer, d_bufsize);
  MEMBER (buffer, d_sizeof_item);
  MEMBER (buffer, d_link);
  MEMBER (buffer, d_write_index);
  MEMBER (buffer, d_abs_write_offset);
  MEMBER (buffer_reader, d_buffer);
  MEMBER (buffer_reader, d_read_index);
  MEMBER (buffer_reader, d_abs_read_offset);
  MEMBER (buffer_reader, d_link);
  VALUE ("pmt_base.size", sizeof (pmt::pmt_base));
  VALUE ("pmt_t.size", sizeof (pmt::pmt_t));
}
