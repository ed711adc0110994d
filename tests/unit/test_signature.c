// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
#include "campaign/signature.h"
#include "support.h"

static void assert_signature(const char *message, const char *log, const char *signature)
{
	struct symptoms symptoms = { .count = 0 };

	symptoms_add_crash(&symptoms, message, log);
	assert_int_equal(symptoms.count, 1);
	assert_string_equal(symptoms.list->signature, signature);
	symptoms_clear(&symptoms);
}

static void addresses_offsets_and_stale_frames_make_no_difference(void **state)
{
	static const char signature[] = "report-general-protection-fault-take-handle";

	assert_signature(
		"Oops: general protection fault, probably for non-canonical address 0x6b6b",
		"[ 1.0] RIP: 0010:take.cold+0x1a/0x90 [ib_cm]\n ? stale+0x1/0x2 [ib_cm]\n"
		" take+0x2/0x90 [ib_cm]\n spin_lock+0x3/0x9\n handle+0x4/0x9 [ib_cm]\n"
		" work+0x5/0x9 [ib_cm]\n",
		signature);
	assert_signature(
		"general protection fault, probably for non-canonical address 0x1",
		"[ 7.5] RIP: 0010:take+0x44/0x70 [ib_cm]\n handle.isra.0+0x8/0x9 [ib_cm 1234]\n",
		signature);
}

static void each_kind_has_its_name(void **state)
{
	assert_signature("BUG kmalloc-256 (Tainted: G OE ): Poison overwritten",
			 "Allocated in make+0x1/0x2 [siw] age=3", "report-poison-overwritten-make");
	assert_signature("WARNING: CPU: 1 PID: 7 at lib/x.c:28 f+0x1/0x2",
			 "f+0x1/0x2\n g+0x1/0x2\n", "report-warning-f-g");
	assert_signature("INFO: task a:1 blocked for more than 16 seconds.",
			 " wait+0x1/0x2 [iw_cm]", "hang-wait");
	assert_signature("leak: still allocated after teardown: 3 from make_id", "",
			 "leak-make_id");
}

static void a_kernel_cannot_name_a_path(void **state)
{
	assert_signature("BUG: ../../etc/passwd", "../x/y+0x1/0x2 [siw]",
			 "report-bug-etc-passwd-y");
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(addresses_offsets_and_stale_frames_make_no_difference),
		cmocka_unit_test(each_kind_has_its_name),
		cmocka_unit_test(a_kernel_cannot_name_a_path),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
