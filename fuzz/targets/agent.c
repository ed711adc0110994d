// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/* The input is lines: to the harness from an agent or a console, and to the model's agent. */
#include <stdlib.h>

#include "instruments/kernel_log.h"
#include "model/model.h"
#include "target/agent_client.h"
#include "targets/entry.h"

#define MOST_CALLS 40

static void ignore_frame(void *owner, const uint8_t *frame, size_t len)
{
}

static void take_answer(void *client, const char *chars, size_t len)
{
	agent_client_input(client, chars, len);
}

static void read_values(void *owner, const struct line *line)
{
	uint8_t bytes[LINE_MAX_DATA];

	for (size_t i = 0; i < line->pair_count; i++) {
		line_number(line, line->chars + line->pairs[i].key, 0);
		line_bytes(line, line->chars + line->pairs[i].key, bytes);
	}
}

static void feed_harness(const char *chars, size_t len)
{
	struct agent_client client = { .on_report = read_values };
	struct kernel_log kernel = { 0 };
	struct fault fault = { FAULT_NONE };

	agent_client_input(&client, chars, len);
	kernel_log_add_console(&kernel, chars, len);
	if (kernel.report.form)
		kernel_log_read_report(&kernel, &fault);
	kernel_log_read_stack(&kernel, &fault);
	kernel_log_read_leaks(text_str(&kernel.text), &fault);
	fault_free(&fault);
	agent_client_free(&client);
	kernel_log_free(&kernel);
}

/* Whatever it is asked, it must answer in the protocol. */
static void feed_model(struct target target, const char *chars, size_t len)
{
	struct agent_client client = { 0 };
	const struct link_listener listener = { ignore_frame, take_answer, NULL, &client };
	struct lines lines = { .len = 0 };
	struct error error;
	const char *line;

	target.open(&target, &client.link, &error);
	while (client.call_count < MOST_CALLS && (line = lines_next(&lines, &chars, &len))) {
		if (strstr(line, "tag="))
			continue;
		agent_client_call(&client, "%s", line);
		client.link->wait(client.link, 0, &listener);
		if (client.error.code)
			abort();
	}
	client.link->close(client.link);
	agent_client_free(&client);
}

int LLVMFuzzerTestOneInput(const uint8_t *input, size_t len)
{
	feed_harness((const char *)input, len);
	feed_model(target_model_for(BIT(len % 3 == 0 ? WIRE_IWARP : WIRE_IBCM),
				    len % 3 == 1 ? BIT(CAPABILITY_LIBIBCM) : 0),
		   (const char *)input, len);
	return 0;
}
