// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
#include "campaign/feedback.h"

#include "input/input.h"

static uint32_t token_of(const struct trace_entry *entry)
{
	static const enum wire_field_id telling[] = { F_REJ_REASON,    F_SIDR_REP_STATUS,
						      F_APR_STATUS,    F_MAD_STATUS,
						      F_MPA_REJECT,    F_MPA_REVISION,
						      F_TERMINATE_CODE };
	uint32_t token = entry->kind;

	/* A call, an event or an error goes by its name. */
	for (const char *c = entry->text;
	     c && *c && (*c != ' ' || entry->kind == TRACE_RETURN) && c < entry->text + 20; c++)
		token = token * 31 + (uint8_t)*c;
	for (size_t i = 0; entry->kind == TRACE_FROM_DEVICE && i < ARRAY_SIZE(telling); i++)
		if (wire_has(entry->msg, telling[i]))
			token = token * 31 + (uint8_t)wire_get(entry->msg, telling[i]);
	return entry->msg ? token * 31 + entry->msg->type : token;
}

/* Counts each answer of the device with what drew it, and with its last answer, for the state. */
static void count_replies(const struct trace *trace, uint8_t counts[COVERAGE_SIZE])
{
	uint64_t cause[INPUT_CONNS] = { 0 }, state[INPUT_CONNS] = { 0 };

	for (size_t i = 0; i < trace->count; i++) {
		const struct trace_entry *entry = &trace->entries[i];
		size_t conn = (size_t)entry->conn % INPUT_CONNS;
		uint64_t feature;

		if (entry->kind == TRACE_TO_DEVICE || entry->kind == TRACE_CALL)
			cause[conn] = token_of(entry);
		if (entry->kind != TRACE_FROM_DEVICE && entry->kind != TRACE_EVENT &&
		    entry->kind != TRACE_RETURN)
			continue;
		feature = (state[conn] << 40) + (cause[conn] << 20) + token_of(entry);
		counts[random_next(&feature) % COVERAGE_SIZE] = 1;
		if (entry->kind != TRACE_RETURN)
			state[conn] = token_of(entry);
	}
}

void feedback_take(enum feedback feedback, struct session *session, uint8_t counts[COVERAGE_SIZE])
{
	if (session->link->take_coverage)
		session->link->take_coverage(session->link, counts);
	/* With hit counts, an engine would keep far more inputs than a guest has time to vary. */
	for (size_t i = 0; i < COVERAGE_SIZE; i++)
		counts[i] = counts[i] && feedback == FEEDBACK_COVERAGE;
	if (feedback == FEEDBACK_REPLIES)
		count_replies(&session->tester.trace, counts);
}
