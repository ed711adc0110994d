// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
#include <stdlib.h>

#include "instruments/kernel_log.h"
#include "support.h"

static void assert_fault(const char *console, const char *fault)
{
	struct kernel_log log = { 0 };

	/* A serial line delivers in any pieces. */
	for (; *console; console++)
		kernel_log_add_console(&log, console, 1);
	assert_string_equal(text_str(&log.report.title), fault);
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

/* Written after the kernel's format strings. */
static const char *const reports[] = {
	"BUG: kernel NULL pointer dereference, address: 0000000000000008",
	"BUG: KFENCE: use-after-free read in f+0x1/0x2 [irdma]",
	"BUG: KCSAN: data-race in f / g",
	"BUG: KMSAN: uninit-value in f+0x1/0x2",
	"BUG: workqueue lockup - pool cpus=0 stuck for 31s!",
	"BUG kmalloc-64 (Tainted: G    B   ): Redzone overwritten",
	"UBSAN: shift-out-of-bounds in a/b.c:1:2",
	"kernel BUG at lib/list_debug.c:29!",
	"Kernel BUG at f+0x1/0x2 [verbose debug info unavailable]",
	"Kernel panic - not syncing: stack-protector: Kernel stack is corrupted in: f+0x1/0x2",
	"WARNING: CPU: 1 PID: 7 at lib/refcount.c:28 f+0x1/0x2",
	"WARNING: lib/refcount.c:28 at f+0x1/0x2, CPU#1: kworker/1:0/7",
	"WARNING: [a > b] ./include/net/sock.h:9 at f+0x1/0x2, CPU#1: rping/7",
	"WARNING: at f+0x1/0x2, CPU#1: rping/7",
	"WARNING: possible circular locking dependency detected",
	"WARNING: possible recursive locking detected",
	"WARNING: possible irq lock inversion dependency detected",
	"WARNING: SOFTIRQ-safe -> SOFTIRQ-unsafe lock order detected",
	"WARNING: HARDIRQ-READ-safe -> HARDIRQ-READ-unsafe lock order detected",
	"WARNING: inconsistent lock state",
	"WARNING: suspicious RCU usage",
	"WARNING: chain_key collision",
	"WARNING: bad unlock balance detected!",
	"WARNING: bad contention detected!",
	"WARNING: Nested lock was not taken",
	"WARNING: held lock freed!",
	"WARNING: lock held when returning to user space!",
	"WARNING: rping/812 still has locks held!",
	"[ BUG: Invalid wait context ]",
	"[ BUG: lock held when returning to user space! ]",
	"INFO: trying to register non-static key.",
	"INFO: task kworker/0:1:9 blocked for more than 120 seconds.",
	"rcu: INFO: rcu_preempt self-detected stall on CPU",
	"INFO: rcu_tasks detected stalls on tasks:",
	"watchdog: BUG: soft lockup - CPU#0 stuck for 22s! [rping:7]",
	"Watchdog detected hard LOCKUP on cpu 1",
	"NMI watchdog: Watchdog detected hard LOCKUP on cpu 1",
	"watchdog: CPU0: Watchdog detected hard LOCKUP on cpu 1",
	"watchdog: CPU 8 self-detected hard LOCKUP @ f+0x1/0x2",
	"watchdog: CPU 8 Hard LOCKUP",
	"smp: csd: Detected non-responsive CSD lock (#1) on CPU#0",
	"unregister_netdevice: waiting for eth0 to become free. Usage count = 2",
	"Oops: 0002 [#1] PREEMPT SMP NOPTI",
	"Oops: divide error: 0000 [#1] SMP",
	"divide error: 0000 [#1] SMP",
	"stack segment: 0000 [#1] SMP",
	"int3: 0000 [#1] SMP",
	"general protection fault, probably for non-canonical address 0x6b: 0000 [#1]",
	"traps: PANIC: double fault, error_code: 0x0",
	"kernel tried to execute NX-protected page - exploit attempt? (uid: 0)",
	"mce: [Hardware Error]: CPU 1: Machine Check Exception: 5 Bank 4: b2",
	"Unable to handle kernel paging request at virtual address dead000000000108",
	"Internal error: Oops - BUG: 00000000f2000800 [#1] SMP",
	"Internal error: BRK handler: 00000000f20003e8 [#1] SMP",
	"SError Interrupt on CPU2, code 0x00000000be000011 -- SError",
	"Insufficient stack space to handle exception!",
	"Oops: Exception in kernel mode, sig: 5 [#1]",
	"Unrecoverable exception 4100 at c0001000 (msr=9000)",
	"Oops - illegal instruction [#1]",
	"Oops [#1]",
	"Kernel BUG [#1]",
	"kmemleak: 2 new suspected memory leaks (see /sys/kernel/debug/kmemleak)",
	"kmemleak: Freeing unknown object at 0xffff8880",
	"unreferenced object 0xffff8880 (size 64):",
	"list_del corruption. next->prev should be ff01, but was ff02. (next=ff03)",
	"list_add double add: new=ff01, prev=ff01, next=ff02.",
	"refcount_t: underflow; use-after-free.",
	"ref_tracker: eth0@ff01 has 1/1 users at",
	"ODEBUG: free active (active state 0) object: ff01 object type: work_struct",
	"usercopy: Kernel memory exposure attempt detected from SLUB object",
	"skbuff: skb_over_panic: text:ff01 len:9",
	"CFI failure at f+0x1/0x2 (no target information)",
	"pagealloc: memory corruption",
	"softirq: huh, entered softirq 3 NET_RX ff01 with preempt_count 00000100",
	"irq 16: nobody cared (try booting with the irqpoll option)",
	"------------[ cut here ]------------",
};

static const char *const harmless[] = {
	"DEBUG: BUG: none",
	"irdma: BUG: in a driver's own words",
	"irdma 0000:03:00.0: kernel: BUG: quoted",
	"[drm] BUG: its own tag",
	"BUG reports go to the vendor",
	"WARNING: firmware is old",
	"WARNING: possible firmware mismatch detected",
	"WARNING: at least one port is down",
	"WARNING: port 0:1 at 10G",
	"INFO: task queue is ready",
	"INFO: NMI handler (perf_event_nmi_handler) took too long to run: 1.2 msecs",
	"Oops, no cable",
	"ring is full [#3]",
	"traps: rping[812] general protection fault ip:7f01 sp:7f02 error:0",
	"traps: rping[812] trap divide error ip:7f01 sp:7f02 error:0",
	"kmemleak: Kernel memory leak detector initialized (mem pool available: 9)",
	"rcu: Hierarchical RCU implementation.",
};

/* What stands before and behind a message of the kernel. */
static const char *const frames[][2] = {
	{ "", "" },
	{ "[   12.345678] ", "\r" },
	{ "[ 1.0][ T812] ", "" },
	{ "[ 1.0] [    C1] ", "" },
	{ "<4>[ 1.0] ", "" },
	{ "kern  :alert : [ 1.0] ", "" },
	{ "[Tue Dec 29 02:00:00 2026] ", "" },
	{ "[Dec29 02:00] ", "" },
	{ "[  +0.000012] ", "" },
	{ "[ 1.000000 <    0.000012>] ", "" },
	{ "2026-12-29T02:00:00,123456+01:00 ", "" },
	{ "kern  :warn  : 2026-12-29T02:00:00,123456-08:00 ", "" },
	{ "\033[32m[ 1.0] \033[0m\033[1;31m", "\033[0m" },
	{ "4,1021,12345678,-;", "" },
	{ "6.12.0-rc1,4,1021,12345678,-,caller=T812;", "" },
	{ "6.12.0,[ 1.0] ", "" },
	{ "Dec 29 02:00:00 host kernel: ", "" },
	{ "Dec  9 02:00:00.123456 host kernel: [ 1.0] ", "" },
	{ "Dec 29 02:00:00 host kern.warn kernel: [ 1.0] ", "" },
	{ "Dec 29 02:00:00 host [ 1.0] ", "" },
	{ "2026-12-29T02:00:00.123456+00:00 host kernel: ", "" },
	{ "Tue 2026-12-29 02:00:00 UTC host kernel: ", "" },
	{ "1798509600.123456 host kernel: ", "" },
	{ "[   12.345678] host kernel: ", "" },
	{ "<4>1 2026-12-29T02:00:00Z host kernel - - - ", "" },
	{ "host login: [ 1.0] ", "" },
	{ "Tue 2026-12-29 02:00:00 UTC [s=1;i=2]\n    _TRANSPORT=kernel\n    MESSAGE=", "" },
	{ "_TRANSPORT=stdout\nMESSAGE=hello\n\nMESSAGE=",
	  "\n_TRANSPORT=kernel\n\n_TRANSPORT=syslog" },
	{ "{\"PRIORITY\":\"4\",\"MESSAGE\":\"", "\",\"_TRANSPORT\":\"kernel\"}" },
	{ "{\n\t\"_TRANSPORT\" : \"kernel\",\n\t\"MESSAGE\" : \"", "\"\n}" },
};

static const char *const programs_frames[][2] = {
	{ "Dec 29 02:00:00 host app[12]: ", "" },
	{ "Dec 29 02:00:00 host app: kernel: [ 1.0] ", "" },
	{ "Dec 29 02:00:00 host my-kernel: ", "" },
	{ "Dec 29 02:00:00 host app[12]: two lines\n                              ", "" },
	{ "[ 1.0] systemd[1]: ", "" },
	{ "<12>[ 1.0] ", "" },
	{ "user  :warn  : [ 1.0] ", "" },
	{ "12,5,6,-;", "" },
	{ "    _TRANSPORT=stdout\n    MESSAGE=", "" },
	{ "MESSAGE=", "\n_TRANSPORT=journal" },
	{ "{\"MESSAGE\":\"", "\",\"_TRANSPORT\":\"syslog\"}" },
};

static void assert_framed(const char *const frame[2], const char *message, const char *fault)
{
	char *console = text_format("%s%s%s\n", frame[0], message, frame[1]);

	assert_fault(console, fault);
	free(console);
}

static void every_report_is_seen_behind_every_prefix(void **state)
{
	for (size_t i = 0; i < ARRAY_SIZE(frames); i++) {
		for (size_t j = 0; j < ARRAY_SIZE(reports); j++)
			assert_framed(frames[i], reports[j], reports[j]);
		for (size_t j = 0; j < ARRAY_SIZE(harmless); j++)
			assert_framed(frames[i], harmless[j], "");
	}
}

static void a_program_cannot_report_for_the_kernel(void **state)
{
	for (size_t i = 0; i < ARRAY_SIZE(programs_frames); i++)
		for (size_t j = 0; j < ARRAY_SIZE(reports); j++)
			assert_framed(programs_frames[i], reports[j], "");
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(the_first_telling_line_is_the_fault),
		cmocka_unit_test(a_drivers_own_messages_are_no_fault),
		cmocka_unit_test(every_report_is_seen_behind_every_prefix),
		cmocka_unit_test(a_program_cannot_report_for_the_kernel),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
