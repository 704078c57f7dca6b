/* Steps from frame to frame on each architecture, whatever this machine's is. */
#include "profile/record.h"
#include "profile/rules.h"
#include "support/test.h"

#include <string.h>

#define STACK 0x1000

static void
frame_pointers_are_followed (void **state)
{
  const guint64 wide[] = { 0, 0, STACK + 64, 0x4444 };
  const guint32 narrow[] = { 0, STACK + 64, 0x4444 };
  const PtRule unknown = { 0 };
  PtMachine machines[] = {
    { PT_ARCH_X86_64,
      1,
      { [PT_X86_64_RSP] = STACK, [PT_X86_64_RBP] = STACK + 16 },
      (const guint8 *) wide,
      sizeof wide },
    { PT_ARCH_AARCH64,
      1,
      { [PT_AARCH64_SP] = STACK, [PT_AARCH64_FP] = STACK + 16 },
      (const guint8 *) wide,
      sizeof wide },
    { PT_ARCH_ARM,
      1,
      { [PT_ARM_SP] = STACK, [PT_ARM_FP] = STACK + 8 },
      (const guint8 *) narrow,
      sizeof narrow },
  };

  for (gsize i = 0; i < G_N_ELEMENTS (machines); i++) {
    assert_true (pt_rule_step (&unknown, &machines[i], STACK));
    assert_int_equal (machines[i].pc, 0x4444);
    /* The next record lies past the copy. */
    assert_false (pt_rule_step (&unknown, &machines[i], STACK));
  }
}

static void
an_arm_leaf_returns_by_its_link_register (void **state)
{
  const guint32 stack[] = { STACK + 8, STACK + 64, 0x5554 };
  const PtRule unknown = { 0 };
  PtMachine machine = { PT_ARCH_ARM,
                        1,
                        { [PT_ARM_SP] = STACK, [PT_ARM_FP] = STACK, [PT_ARM_LR] = 0x4444 },
                        (const guint8 *) stack,
                        sizeof stack };

  assert_true (pt_rule_step (&unknown, &machine, STACK));
  assert_int_equal (machine.pc, 0x4444);
  assert_true (pt_rule_step (&unknown, &machine, STACK));
  assert_int_equal (machine.pc, 0x5554);
}

static void
arm_opcodes_are_followed (void **state)
{
  /* sp = r7; sp += 8; pop {d8}; pop {r3}; pop {r4-r7, lr} */
  const guint8 opcodes[] = { 0x97, 0x01, 0xc9, 0x80, 0xb1, 0x08, 0xab, 0xb0 };
  const guint32 stack[] = { [5] = 3, 4, 5, 6, 7, 0x4445 };
  PtMachine machine = {
    PT_ARCH_ARM, 1, { [7] = STACK + 4, [PT_ARM_SP] = STACK }, (const guint8 *) stack, sizeof stack
  };
  PtRule rule;

  pt_rule_from_arm_opcodes (&rule, opcodes, sizeof opcodes);
  assert_true (pt_rule_step (&rule, &machine, STACK));
  assert_int_equal (machine.pc, 0x4445);
  assert_int_equal (machine.registers[7], 7);
  assert_int_equal (pt_machine_stack_pointer (&machine), STACK + sizeof stack);

  pt_rule_from_arm_opcodes (&rule, (const guint8[]){ 0xb2, 0x81, 0x01 }, 3);
  assert_int_equal (rule.cfa.offset, 0x204 + 4 * 129);
  /* "Refuse to unwind". */
  pt_rule_from_arm_opcodes (&rule, (const guint8[]){ 0x80, 0x00 }, 2);
  assert_int_equal (rule.kind, PT_RULE_UNKNOWN);
}

static void
random_bytes_lead_nowhere_outside (void **state)
{
  g_autoptr (GRand) rand = g_rand_new_with_seed (6);

  for (int round = 0; round < 20000; round++) {
    gsize size = g_rand_int_range (rand, 8, 400);
    g_autofree guint8 *bytes = g_malloc0 (size);
    PtMachine machine = { PT_ARCH_ARM, 1, { [PT_ARM_SP] = STACK }, bytes, size };
    PtRecord record;
    PtRule rule;

    for (int i = 0; i < 12; i++)
      bytes[i < 8 ? (gsize) i : (gsize) g_rand_int_range (rand, 0, (int) size)] = g_rand_int (rand);
    pt_rule_from_arm_opcodes (&rule, bytes, 8);
    if (pt_rule_step (&rule, &machine, STACK))
      assert_true (pt_machine_stack_pointer (&machine) >= STACK);

    memcpy (bytes, &(guint32){ round % 2 ? PERF_RECORD_SAMPLE : PERF_RECORD_MMAP2 }, 4);

    PtRecordKind kind = pt_record_parse (bytes, size, &record);

    if (kind == PT_RECORD_SAMPLE && record.machine.stack)
      assert_true (record.machine.stack + record.machine.stack_size <= bytes + size);
    if (kind == PT_RECORD_MAPPING)
      assert_true (strchr (record.mapping.path, '\0') < (char *) bytes + size);
  }
}

int
main (void)
{
  const struct CMUnitTest tests[] = {
    cmocka_unit_test (frame_pointers_are_followed),
    cmocka_unit_test (an_arm_leaf_returns_by_its_link_register),
    cmocka_unit_test (arm_opcodes_are_followed),
    cmocka_unit_test (random_bytes_lead_nowhere_outside),
  };

  return cmocka_run_group_tests (tests, NULL, NULL);
}
