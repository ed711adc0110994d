// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/* A console on standard error. User-Mode Linux's own leaves before the boot has ended. */
#include <linux/console.h>
#include <linux/unistd.h>

static void write_to_host(struct console *console, const char *chars, unsigned int len)
{
	long written;

	while (len &&
	       (written = rdmadrill_host_call(__NR_write, (long[6]){ 2, (long)chars, len })) > 0) {
		chars += written;
		len -= written;
	}
}

static int __init start_console(void)
{
	static struct console console = { .name = "host",
					  .write = write_to_host,
					  .flags = CON_PRINTBUFFER | CON_ENABLED };

	register_console(&console);
	return 0;
}
console_initcall(start_console);
