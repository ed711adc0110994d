// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
#include <stdlib.h>

#include "exec/signature.h"
#include "instruments/kernel_log.h"
#include "instruments/stack.h"
#include "support.h"
#include "syntax/source.h"

/* Frees @fault. */
static void assert_named(struct fault *fault, const char *name)
{
	struct signatures signatures = { .count = 0 };

	signatures_add_fault(&signatures, fault);
	assert_int_equal(signatures.count, 1);
	assert_string_equal(signatures.list->name, name);
	fault_free(fault);
}

static void assert_log_gives(const char *console, const char *name)
{
	struct kernel_log log = { 0 };
	struct fault fault = { FAULT_NONE };

	kernel_log_add_console(&log, console, strlen(console));
	kernel_log_read_report(&log, &fault);
	kernel_log_read_stack(&log, &fault);
	assert_named(&fault, name);
	kernel_log_free(&log);
}

static void assert_signature(const char *title, const char *stack, const char *name)
{
	char *console = text_format("%s\n%s\n", title, stack);

	assert_log_gives(console, name);
	free(console);
}

/*
 * The logs are those of Linux 6.12 in the lab, with the faults of tests/drivers/faulty_accept.c.
 * The names are those that release 0.1.0 gave them, since campaigns store them.
 */
static void whole_reports_keep_their_signatures(void **state)
{
	static const char *const reports[][2] = {
		{ "null", "report-bug-kernel-null-pointer-dereference-faulty_accept-iw_cm_accept" },
		{ "poison", "report-general-protection-fault-faulty_accept-iw_cm_accept" },
		{ "bug", "report-bug-faulty_accept-iw_cm_accept" },
		{ "panic", "report-kernel-panic-not-syncing-as-faulty_accept-iw_cm_accept" },
		{ "warn", "report-warning-faulty_accept-iw_cm_accept" },
		{ "qp-dropped", "report-warning-siw_destroy_qp-uverbs_free_qp" },
		{ "write-after-free", "report-object-corrupt-faulty_accept-iw_cm_accept" },
		{ "hang", "hang-faulty_accept-iw_cm_accept" },
	};

	for (size_t i = 0; i < ARRAY_SIZE(reports); i++) {
		char *path = text_format(KERNEL_REPORTS "/%s.log", reports[i][0]);
		struct text console = { 0 };

		assert_int_equal(read_file(path, KERNEL_LOG_MAX_SIZE, &console), 0);
		assert_log_gives(text_str(&console), reports[i][1]);
		text_free(&console);
		free(path);
	}
}

/* The harness has made this kernel panic, to learn where it was spinning. */
static void a_silent_devices_stack_is_read_from_the_whole_log(void **state)
{
	struct kernel_log log = { 0 };
	struct fault fault = { FAULT_NONE };

	assert_int_equal(read_file(KERNEL_REPORTS "/spin.log", KERNEL_LOG_MAX_SIZE, &log.text), 0);
	fault_set(&fault, FAULT_HANG, "hang: the device has not answered for 30 seconds");
	kernel_log_read_stack(&log, &fault);
	assert_named(&fault, "hang-faulty_accept-iw_cm_accept");
	kernel_log_free(&log);
}

static void a_vendors_frames_are_named(void **state)
{
	assert_signature("BUG: unable to handle page fault",
			 " memcpy+0x1/0x2\n poll+0x1/0x2 [virtio_net]\n post+0x1/0x2 [mlx5_ib]\n"
			 " queue+0x1/0x2 [nvmet_rdma]\n cm_process_work+0x1/0x2 [ib_cm]\n",
			 "report-bug-unable-to-handle-page-post-queue");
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
	struct fault leak = { FAULT_NONE };

	assert_signature("BUG kmalloc-256 (Tainted: G OE ): Poison overwritten",
			 "Allocated in make+0x1/0x2 [siw] age=3", "report-poison-overwritten-make");
	assert_signature("WARNING: CPU: 1 PID: 7 at lib/x.c:28 f+0x1/0x2",
			 "f+0x1/0x2\n g+0x1/0x2\n", "report-warning-f-g");
	assert_signature("INFO: task a:1 blocked for more than 16 seconds.",
			 " wait+0x1/0x2 [iw_cm]", "hang-wait");
	kernel_log_read_leaks("3 from make_id", &leak);
	assert_named(&leak, "leak-make_id");
}

static void a_kernel_cannot_name_a_path(void **state)
{
	assert_signature("BUG: ../../etc/passwd", "../x/y+0x1/0x2 [siw]",
			 "report-bug-etc-passwd-y");
}

/* @wanted has each frame's function, behind its heading if it has one. */
static void assert_stack(const char *console, const char *wanted)
{
	json_t *result = json_object(), *frame;
	struct fault fault = { FAULT_NONE };
	struct kernel_log log = { 0 };
	struct text names = { 0 };

	kernel_log_add_console(&log, console, strlen(console));
	kernel_log_read_report(&log, &fault);
	kernel_log_read_stack(&log, &fault);
	stack_describe(result, &fault, NULL);
	FOR_EACH_ITEM(frame, json_object_get(result, "stack"))
		text_add(&names, "%s %s;", text_at(frame, "heading"), text_at(frame, "function"));
	assert_string_equal(text_str(&names), wanted);
	text_free(&names);
	json_decref(result);
	fault_free(&fault);
	kernel_log_free(&log);
}

static void a_stack_is_that_of_the_first_report(void **state)
{
	assert_stack("WARNING: CPU: 0 PID: 1 at a.c:1 f+0x1/0x9 [siw]\nRIP: 0010:f+0x1/0x9 [siw]\n"
		     " ? stale+0x1/0x2\n g+0x2/0x9\n---[ end trace 0 ]---\n later+0x1/0x2\n",
		     " f; g;");
	assert_stack("BUG kmalloc-4k: Object corrupt\nAllocated in f+0x1/0x9 [siw] age=3\n"
		     " f+0x1/0x9 [siw]\nFreed in g+0x2/0x9 [siw] age=2\n g+0x2/0x9 [siw]\n"
		     " h+0x2/0x9\n------------[ cut here ]------------\n later+0x1/0x2\n",
		     "allocated f;freed g; h;");
}

static void user_mode_linux_names_the_faulting_function_before_its_panic(void **state)
{
	assert_stack("RIP: 0033:take+0x1a/0x90 [ib_cm]\nRSP: 00000000a0803d10  EFLAGS: 00010246\n"
		     "Kernel panic - not syncing: Kernel mode fault at addr 0x0, ip 0xa1001234\n"
		     "Call Trace:\n [<60123456>] ? stale+0x1/0x2 [ib_cm]\n"
		     " [<a1001300>] handle+0x12/0x34 [ib_cm]\n [<60054321>] kthread+0x12/0x34\n",
		     " take; handle; kthread;");
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(addresses_offsets_and_stale_frames_make_no_difference),
		cmocka_unit_test(whole_reports_keep_their_signatures),
		cmocka_unit_test(a_silent_devices_stack_is_read_from_the_whole_log),
		cmocka_unit_test(a_vendors_frames_are_named),
		cmocka_unit_test(a_stack_is_that_of_the_first_report),
		cmocka_unit_test(user_mode_linux_names_the_faulting_function_before_its_panic),
		cmocka_unit_test(each_kind_has_its_name),
		cmocka_unit_test(a_kernel_cannot_name_a_path),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
