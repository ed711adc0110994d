// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/* The engines' target for live fuzzing. It is not instrumented: all coverage is the device's. */
#include "engines/relay.h"

#include <errno.h>
#include <signal.h>
#include <stdio.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <unistd.h>

#include "base/minmax.h"
#include "input/input.h"
#include "targets/entry.h"

#ifdef FOR_AFL
extern uint8_t *__afl_area_ptr;
/* AFL++ keeps the first bytes of its map for itself. */
#define COUNTS (__afl_area_ptr + 8)
#else
__attribute__((section("__libfuzzer_extra_counters"),
	       aligned(64))) static uint8_t counts[RELAY_COUNTS];
#define COUNTS counts
#endif

int LLVMFuzzerTestOneInput(const uint8_t *input, size_t len)
{
	uint8_t packet[1 + INPUT_MAX_SIZE] = { 0 };
	ssize_t got;

	/* AFL++ has this process stop itself between inputs, and then it sees no socket close. */
	prctl(PR_SET_PDEATHSIG, SIGKILL);
	len = MIN(len, INPUT_MAX_SIZE);
	if (len)
		memcpy(packet + 1, input, len);
	got = send(RELAY_FD, packet, 1 + len, MSG_NOSIGNAL);
	if (got < 0 && (errno == EBADF || errno == ENOTSOCK))
		fputs("This program is for 'rdmadrill fuzz' to start.\n", stderr);
	while (got > 0 && (got = recv(RELAY_FD, COUNTS, RELAY_COUNTS, 0)) < 0 && errno == EINTR)
		got = 1;
	if (got != RELAY_COUNTS)
		_exit(1);
	return 0;
}
