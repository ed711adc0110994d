// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
#include "reports/check_page.h"

#include <inttypes.h>

#include "exec/ladder.h"
#include "exec/result.h"
#include "reports/document.h"
#include "reports/files.h"
#include "reports/html.h"

#define MAX_PASSING_CONNECTIONS 1000
#define MAX_CONNECTIONS 3000
#define MAX_TRACE_ENTRIES 40

static json_t *entry_of(const struct check_page *page, const struct observed *connection)
{
	return connection->tag ? json_array_get(page->entries, connection->tag - 1) : NULL;
}

static void begin_entry(struct check_page *page)
{
	const struct wire_msg *first = page->msg;
	bool on_tcp = wire_type_protocol(first->type) == WIRE_IWARP;

	if (!page->entries)
		page->entries = json_array();
	json_array_append_new(page->entries,
			      json_pack("{ss ss s[] s[] s[] si}", "verdict", "pass", "message", "",
					"rules", "findings", "ladder", "initiator",
					on_tcp ? page->side ^ (first->type == WIRE_MPA_REP) : 0));
	page->connection->tag = json_array_size(page->entries);
}

static void add_trace_entry(const struct check_page *page, json_t *entry)
{
	json_t *trace_entry = ladder_entry(
		page->side == integer_at(entry, "initiator") ? TRACE_TO_DEVICE : TRACE_FROM_DEVICE,
		page->msg, NULL);

	json_put(trace_entry, "frame", json_integer((json_int_t)page->frame));
	json_array_append_new(json_object_get(entry, "ladder"), trace_entry);
}

void check_page_add_message(struct check_page *page, struct observed *connection, int side,
			    const struct wire_msg *msg, uint64_t frame)
{
	json_t *entry;

	*page = (struct check_page){ page->entries, connection, msg, side, frame };
	if (!connection->tag && json_array_size(page->entries) < MAX_PASSING_CONNECTIONS)
		begin_entry(page);
	entry = entry_of(page, connection);
	if (entry && json_array_size(json_object_get(entry, "ladder")) < MAX_TRACE_ENTRIES) {
		add_trace_entry(page, entry);
		page->msg = NULL;
	}
}

void check_page_add_violation(struct check_page *page, enum rule_id id, const char *detail)
{
	const struct rule *rule = rule_get(id);
	json_t *entry;

	if (!page->connection->tag && json_array_size(page->entries) < MAX_CONNECTIONS)
		begin_entry(page);
	entry = entry_of(page, page->connection);
	if (!entry)
		return;
	if (page->msg)
		add_trace_entry(page, entry);
	page->msg = NULL;
	json_array_append_new(json_object_get(entry, "rules"), json_string(rule->id));
	json_array_append_new(
		json_object_get(entry, "findings"),
		json_pack("{ss ss ss so sI}", "rule", rule->id, "level",
			  rule_level_name(rule->level), "text", rule->text, "detail",
			  json_text(detail), "rung",
			  (json_int_t)json_array_size(json_object_get(entry, "ladder")) - 1));
	if (verdict_of_breaking(id) > verdict_named(text_at(entry, "verdict"))) {
		json_put(entry, "verdict", json_string(verdict_name(verdict_of_breaking(id))));
		json_put(entry, "message",
			 json_sprintf("frame %" PRIu64 ": %s", page->frame, detail));
	}
}

void check_page_end_connection(struct check_page *page, const struct observed *connection,
			       const char *from, const char *to, const char *outcome)
{
	json_t *entry = entry_of(page, connection);

	if (!entry)
		return;
	json_put(entry, "id",
		 json_sprintf("frames %" PRIu64 "-%" PRIu64, connection->first_frame,
			      connection->last_frame));
	json_put(entry, "title",
		 json_sprintf("%s %s -> %s: %s; %s", connection->protocol, from, to, outcome,
			      connection->ending));
	json_put(entry, "fails_run", json_boolean(!strcmp(text_at(entry, "verdict"), "fail")));
}

static json_t *detail_of(const void *ladders, const json_t *entry)
{
	return json_pack("{sO}", "ladder", json_array_get(ladders, integer_at(entry, "ladder")));
}

int check_page_write(const struct check_page *page, const char *capture, const char *summary,
		     const char *directory, struct error *error)
{
	json_t *document =
		json_pack("{so ss}", "capture", json_text(capture), "version", RDMADRILL_VERSION);
	json_t *results = json_array(), *ladders = json_array(), *entry;
	struct text text = { 0 };
	int err;

	FOR_EACH_ITEM(entry, page->entries) {
		json_array_append(ladders, json_object_get(entry, "ladder"));
		json_put(entry, "ladder", json_integer((json_int_t)entry_index));
		if (json_object_get(entry, "id"))
			json_array_append(results, entry);
	}
	document_complete(document, results, json_array());
	html_print(&text, &(struct page){ "check", summary, document, detail_of, ladders });
	err = write_into(directory, HTML_NAME, &text, error);
	text_free(&text);
	json_decref(document);
	json_decref(ladders);
	return err;
}
