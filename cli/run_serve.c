// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause

#include "cli/run_serve.h"

#include <limits.h>
#include <stdlib.h>
#include <unistd.h>

#include "cli/run_workers.h"
#include "os/interrupt.h"
#include "reports/details.h"
#include "reports/terminal.h"

static void serve_request(struct run *run, const char *id)
{
	static const char *const gates[GATE_COUNT] = { "passed", "failed", "known", "skipped",
						       "error" };
	char *prefix = text_format("%s/", run->options->out);
	struct text message = { 0 }, details = { 0 }, line = { 0 };
	enum gate gate = GATE_ERROR;
	const json_t *entry = NULL;
	size_t index = 0;
	json_t *reply;

	while (index < run->selection.count && strcmp(run->selection.scenarios[index]->id, id) != 0)
		index++;
	if (index < run->selection.count && (entry = run_one(run, index, run->options->seed))) {
		gate = entry_gate(entry, &message);
		entry_explain(&details, run->report.head, entry, run->options->out, prefix);
	} else {
		text_add(&message, "%s",
			 index < run->selection.count ? "not run" : "no such scenario in this run");
	}
	reply = json_pack("{ss so so sO*}", "gate", gates[gate], "message",
			  json_take_text(&message), "details", json_take_text(&details), "result",
			  entry);
	json_print(&line, reply, false);
	text_add(&line, "\n");
	terminal_show(&line);
	json_decref(reply);
	free(prefix);
}

void run_serve(struct run *run)
{
	struct pollfd fds[2] = { { STDIN_FILENO, POLLIN } };
	struct text input = { 0 };
	char byte = 0;

	pthread_mutex_lock(&run->lock);
	while (run_may_continue(run) && !interrupt_poll(fds, 1, NEVER) &&
	       (!fds->revents || read(STDIN_FILENO, &byte, 1) == 1)) {
		if (fds->revents && byte == '\n') {
			serve_request(run, text_str(&input));
			text_free(&input);
		} else if (fds->revents && input.len < PATH_MAX) {
			text_add_raw(&input, &byte, 1);
		}
	}
	pthread_mutex_unlock(&run->lock);
	text_free(&input);
}
