// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
#include "instruments/kernel_log.h"
#include "support.h"

static void assert_fault(const char *console, const char *fault)
{
	struct kernel_log log = { 0 };

	/* A serial line delivers in any pieces. */
	for (; *console; console++)
		kernel_log_add_console(&log, console, 1);
	assert_string_equal(text_str(&log.title), fault);
	kernel_log_free(&log);
}

static void the_first_telling_line_is_the_fault(void **state)
{
	assert_fault("[ 1.0] ------------[ cut here ]------------\r\n"
		     "[ 1.1] WARNING: CPU: 0 PID: 1 at x.c:1\r\n[ 1.2] Kernel panic\r\n",
		     "WARNING: CPU: 0 PID: 1 at x.c:1");
	assert_fault("[ 1.0][  T12] BUG: KASAN: use-after-free\n", "BUG: KASAN: use-after-free");
	assert_fault("BUG kmalloc-64: Poison overwritten\n", "BUG kmalloc-64: Poison overwritten");
	assert_fault("[ 1.0] INFO: task a:1 blocked\n", "INFO: task a:1 blocked");
}

static void a_drivers_own_messages_are_no_fault(void **state)
{
	assert_fault("[ 1.0] siw: DEBUG: no BUG: here\n[ 1.1] WARNING: firmware is old\n[\n]\n\n",
		     "");
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(the_first_telling_line_is_the_fault),
		cmocka_unit_test(a_drivers_own_messages_are_no_fault),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
