/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
#pragma once

/* How a command ends. Only cli/ knows these; everything below it returns a negative errno. */

enum exit_status {
	EXIT_FINE,
	EXIT_FINDINGS,
	EXIT_USAGE,
	EXIT_SETUP,
	/* What `git bisect run` understands. */
	EXIT_UNTESTABLE = 125,
	EXIT_STOP_BISECTING = 255,
};
