// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
#include "instruments/first_release.h"

#include <string.h>

#include "base/base.h"

/* Never change these. */
static const char *const starts[] = {
	"BUG:",
	"BUG ",
	"kernel BUG at",
	"WARNING: CPU:",
	"WARNING: at ",
	"WARNING: drivers/",
	"WARNING: possible ",
	"WARNING: inconsistent lock state",
	"WARNING: suspicious RCU usage",
	"WARNING: bad unlock balance",
	"WARNING: held lock freed",
	"WARNING: lock held when returning",
	"------------[ cut here ]",
	"Oops",
	"general protection fault",
	"Unable to handle kernel",
	"Kernel panic",
	"UBSAN:",
	"INFO: task ",
	"watchdog: BUG: soft lockup",
	"rcu: INFO: rcu_",
};

const char *first_release_find_report(const char *line)
{
	while (*line == '[' && strchr(line, ']'))
		line = strchr(line, ']') + 1;
	line += *line == ' ';
	for (size_t i = 0; i < ARRAY_SIZE(starts); i++)
		if (!strncmp(line, starts[i], strlen(starts[i])))
			return line;
	return NULL;
}
