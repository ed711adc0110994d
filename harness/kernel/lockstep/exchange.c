// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/* Records to and from the host. A turn takes one system call each way, unless it is long. */
#include "exchange.h"

#include <linux/irqflags.h>
#include <linux/ktime.h>
#include <linux/unaligned.h>

#include "host.h"

#define BUFFER_SIZE (4 * LOCKSTEP_LONGEST_BODY)
#define STATUS_SIZE (LOCKSTEP_HEADER_SIZE + sizeof(struct lockstep_status))

/* The output's first record is always the status. */
static u8 output[BUFFER_SIZE], input[BUFFER_SIZE];
static size_t output_len = STATUS_SIZE, input_start, input_end;
static bool has_output;
static struct lockstep_status status;

static size_t put_record(u8 *place, enum lockstep_record type, const void *body, size_t len)
{
	put_unaligned_be32(1 + len, place);
	place[LOCKSTEP_HEADER_SIZE - 1] = type;
	memcpy(place + LOCKSTEP_HEADER_SIZE, body, len);
	return LOCKSTEP_HEADER_SIZE + len;
}

static size_t move_bytes(long call, u8 *bytes, size_t len)
{
	long moved;

	do
		moved = rdmadrill_host_call(call, (long[6]){ LOCKSTEP_FD_LINK, (long)bytes, len });
	while (moved == -EINTR);
	if (moved <= 0)
		host_exit();
	return moved;
}

static void flush(void)
{
	status.now = ktime_get_mono_fast_ns();
	put_record(output, LOCKSTEP_STATUS, &status, sizeof(status));
	for (size_t sent = 0; sent < output_len;)
		sent += move_bytes(__NR_write, output + sent, output_len - sent);
	output_len = STATUS_SIZE;
}

void exchange_send(enum lockstep_record type, const void *body, size_t len)
{
	guard(irqsave)();
	if (output_len + LOCKSTEP_HEADER_SIZE + len > sizeof(output))
		flush();
	output_len += put_record(output + output_len, type, body, len);
	has_output = true;
}

bool exchange_has_output(void)
{
	return has_output;
}

void exchange_end_turn(enum lockstep_record last)
{
	guard(irqsave)();
	exchange_send(last, "", 0);
	flush();
	has_output = false;
}

static const u8 *take(size_t len)
{
	while (input_end - input_start < len) {
		memmove(input, input + input_start, input_end - input_start);
		input_end -= input_start;
		input_start = 0;
		input_end += move_bytes(__NR_read, input + input_end, sizeof(input) - input_end);
	}
	input_start += len;
	return input + input_start - len;
}

enum lockstep_record exchange_receive(const void **body, size_t *len)
{
	const u8 *header = take(LOCKSTEP_HEADER_SIZE);
	enum lockstep_record type = header[LOCKSTEP_HEADER_SIZE - 1];

	*len = get_unaligned_be32(header) - 1;
	*body = take(*len);
	return type;
}

void exchange_start(void)
{
	guard(irqsave)();
	status.pid = host_call(getpid);
	/* The host needs the process id even if the first turn never ends. */
	flush();
}
