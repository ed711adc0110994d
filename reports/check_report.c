// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
#include "reports/check_report.h"

#include <errno.h>
#include <inttypes.h>
#include <jansson.h>
#include <stdlib.h>

#include "reports/files.h"

#define BLOCK_SIZE 65536
#define EXAMPLES_OF_A_GROUP 3
#define GROUPS_PRINTED 25
#define EXAMPLES_OF_A_RULE 10

static const struct {
	const char *key, *words;
} skips[OBSERVER_SKIP_COUNT] = {
	[OBSERVER_SKIP_RDMA_DATA] = { "rdma_data",
				      "RC data or other InfiniBand traffic that is not of the CM" },
	[OBSERVER_SKIP_FPDUS] = { "fpdus", "iWARP FPDUs whose MPA start-up is not in the capture" },
	[OBSERVER_SKIP_TCP] = { "tcp", "TCP with no MPA start-up" },
	[OBSERVER_SKIP_FRAGMENTS] = { "fragments", "IP fragments" },
	[OBSERVER_SKIP_LINK] = { "unknown_link", "an unknown link type" },
	[OBSERVER_SKIP_OTHER] = { "other", "other protocols" },
};

static void add_end(struct text *item, const char *before, const struct ip_endpoint *end, bool lid)
{
	text_add_string(item, before);
	check_page_print_end(item, end, lid);
}

/* Only quotes can need escaping, and there may be millions, so this does without Jansson. */
static void print_connection(struct text *item, const struct observed *connection)
{
	bool roles = !connection->roles_unknown;

	text_add_string(item, "\n  {\"outcome\": \"");
	text_add_string(item, check_outcome_name(connection->outcome));
	text_add_string(item, "\", \"protocol\": \"");
	text_add_string(item, connection->protocol);
	add_end(item, roles ? "\", \"initiator\": \"" : "\", \"ends\": [\"", &connection->initiator,
		connection->lids);
	add_end(item, roles ? "\", \"responder\": \"" : "\", \"", &connection->responder,
		connection->lids);
	text_add_string(item, roles ? "\", \"first_frame\": " : "\"], \"first_frame\": ");
	text_add_number(item, connection->first_frame);
	text_add_string(item, ", \"last_frame\": ");
	text_add_number(item, connection->last_frame);
	text_add_string(item, ", \"ending\": \"");
	text_add_string(item, connection->ending);
	text_add_string(item, "\", \"diagnosis\": \"");
	for (const char *c = connection->diagnosis->sentence.chars; *c; c += *c == '"') {
		size_t len = strcspn(c, "\"");

		text_add_raw(item, c, len);
		c += len;
		text_add_string(item, *c ? "\\\"" : "");
	}
	text_add_string(item, "\"}");
}

static void flush_items(struct check_report *report)
{
	fwrite(text_str(&report->items), 1, report->items.len, report->connections);
	text_drop_front(&report->items, report->items.len);
}

static void on_connection(void *owner, const struct observed *connection)
{
	struct check_report *report = owner;
	struct check_group *group = check_groups_add(&report->groups, connection);

	text_add_string(&report->items, report->connection_count++ ? "," : "");
	print_connection(&report->items, connection);
	if (report->items.len >= BLOCK_SIZE)
		flush_items(report);
	if (group->count <= EXAMPLES_OF_A_GROUP) {
		text_add(&group->examples, "  frames %" PRIu64 "-%" PRIu64 ": ",
			 connection->first_frame, connection->last_frame);
		check_page_print_title(&group->examples, connection);
		text_add(&group->examples, "\n");
	}
	check_page_end_connection(&report->page, connection, group);
}

static void on_violation(void *owner, enum rule_id id, uint64_t frame, const char *detail)
{
	const struct rule *rule = rule_get(id);
	struct check_report *report = owner;
	json_t *json =
		json_pack("{ss ss sI ss}", "rule", rule->id, "level", rule_level_name(rule->level),
			  "frame", (json_int_t)frame, "detail", detail);

	if (report->times_broken[id]++ < EXAMPLES_OF_A_RULE)
		text_add(&report->violation_lines, "frame %" PRIu64 ": %s\n  breaks %s (%s): %s\n",
			 frame, detail, rule->id, rule_level_name(rule->level), rule->text);
	fputs(report->violation_count++ ? ",\n  " : "\n  ", report->violations);
	json_dumpf(json, report->violations, 0);
	json_decref(json);
	check_page_add_violation(&report->page, id, detail);
	report->must_broken |= rule->level == RULE_MUST;
}

static void on_message(void *report, struct observed *connection, int side,
		       const struct wire_msg *msg, uint64_t frame)
{
	check_page_add_message(&((struct check_report *)report)->page, connection, side, msg,
			       frame);
}

int check_report_open(struct check_report *report, struct observer *observer, struct error *error)
{
	*report = (struct check_report){ .connections = tmpfile(), .violations = tmpfile() };
	observer->on_connection = on_connection;
	observer->on_violation = on_violation;
	observer->on_message = on_message;
	observer->owner = report;
	if (report->connections && report->violations)
		return 0;
	return error_set_errno(error, -errno, "cannot make a temporary file");
}

static int copy_array(FILE *to, const char *name, FILE *items)
{
	char block[BLOCK_SIZE];
	size_t len;

	if (fflush(items) || ferror(items))
		return -errno;
	rewind(items);
	fprintf(to, ",\n \"%s\": [", name);
	while ((len = fread(block, 1, sizeof(block), items)))
		fwrite(block, 1, len, to);
	return fputs("]", to) < 0 || ferror(items) ? -errno : 0;
}

struct contents {
	const struct check_report *report;
	const struct observer *observer;
};

static int write_json(FILE *file, const void *argument)
{
	const struct contents *contents = argument;
	const struct observer *observer = contents->observer;
	const char *separator = "";
	int err;

	fprintf(file,
		"{\"format\": %d, \"frames\": %" PRIu64 ", \"cut_short\": %" PRIu64
		",\n \"messages\": {",
		CHECK_FORMAT, observer->frame, observer->cut_short);
	for (int type = 0; type < WIRE_TYPE_COUNT; type++) {
		if (!observer->messages[type])
			continue;
		fprintf(file, "%s\"%s\": %" PRIu64, separator, wire_type_name(type),
			observer->messages[type]);
		separator = ", ";
	}
	fputs("},\n \"not_judged\": {", file);
	for (int skip = 0; skip < OBSERVER_SKIP_COUNT; skip++)
		fprintf(file, "%s\"%s\": %" PRIu64, skip ? ", " : "", skips[skip].key,
			observer->skipped[skip]);
	fputs("}", file);
	err = copy_array(file, "connections", contents->report->connections);
	if (!err)
		err = copy_array(file, "violations", contents->report->violations);
	fputs("}\n", file);
	return err;
}

/* Prints the diagnoses, and returns them for the page. */
static json_t *print_groups(struct check_groups *groups)
{
	json_t *diagnoses = json_array();
	size_t unprinted = 0;

	check_groups_sort(groups);
	for (size_t i = 0; i < groups->count; i++) {
		const struct check_group *group = &groups->items[i];
		struct text sentence = { 0 };

		check_group_print(&sentence, group);
		if (i >= GROUPS_PRINTED)
			unprinted += group->count;
		else
			printf("%zu %s: %s\n%s", group->count, check_outcome_name(group->outcome),
			       sentence.chars, group->examples.chars);
		if (i < GROUPS_PRINTED && group->count > EXAMPLES_OF_A_GROUP)
			printf("  and %zu more\n", group->count - EXAMPLES_OF_A_GROUP);
		json_array_append_new(diagnoses,
				      json_pack("{sI sI ss so}", "group", (json_int_t)group->number,
						"count", (json_int_t)group->count, "outcome",
						check_outcome_name(group->outcome), "text",
						json_take_text(&sentence)));
	}
	if (unprinted)
		printf("Connections with other diagnoses: %zu. The report has them.\n", unprinted);
	return diagnoses;
}

static void print_violations(const struct check_report *report)
{
	if (report->violation_count)
		printf("\n%s", report->violation_lines.chars);
	for (int id = 0; id < RULE_COUNT; id++)
		if (report->times_broken[id] > EXAMPLES_OF_A_RULE)
			printf("and %zu more of %s\n",
			       report->times_broken[id] - EXAMPLES_OF_A_RULE, rule_get(id)->id);
}

static json_t *list_unjudged(const struct check_report *report, const struct observer *observer)
{
	json_t *lines = json_array();

	if (!report->connection_count)
		json_array_append_new(lines,
				      json_string("Nothing was judged: the capture has no "
						  "whole CM message or MPA start-up frame."));
	if (observer->cut_short)
		json_array_append_new(lines,
				      json_sprintf("%" PRIu64 " frames were captured only in "
						   "part, and not judged. Raise the snap length.",
						   observer->cut_short));
	for (int skip = 0; skip < OBSERVER_SKIP_COUNT; skip++)
		if (observer->skipped[skip])
			json_array_append_new(lines,
					      json_sprintf("Not judged: %" PRIu64 " frame%s of %s.",
							   observer->skipped[skip],
							   observer->skipped[skip] == 1 ? "" : "s",
							   skips[skip].words));
	return lines;
}

/* Prints all that the terminal shows, and returns it for the page. */
static json_t *print_findings(struct check_report *report, const struct observer *observer,
			      const struct capture *capture, const char *summary)
{
	json_t *diagnoses = print_groups(&report->groups), *lines = list_unjudged(report, observer);
	struct text name = { 0 };

	print_violations(report);
	printf("\n%s\n", summary);
	for (size_t i = 0; i < json_array_size(lines); i++)
		puts(text_in(lines, i));
	for (size_t i = 0; i < capture->notice_count; i++)
		json_array_append_new(lines, json_text(capture->notices[i]));
	text_add_string(&name, capture->paths[0]);
	if (capture->path_count > 1)
		text_add(&name, " and %zu more", capture->path_count - 1);
	return json_pack("{so ss so so sb}", "capture", json_take_text(&name), "version",
			 RDMADRILL_VERSION, "diagnoses", diagnoses, "not_judged", lines,
			 "must_broken", report->must_broken);
}

int check_report_write(struct check_report *report, const struct observer *observer,
		       const struct capture *capture, const char *directory, struct error *error)
{
	char *summary =
		text_format("Frames: %" PRIu64 ". Connections: %zu. Violations: %zu.",
			    observer->frame, report->connection_count, report->violation_count);
	char *path = text_format("%s/check.json", directory);
	json_t *document = print_findings(report, observer, capture, summary);
	int err;

	flush_items(report);
	err = write_into_by(directory, "check.json", write_json,
			    &(struct contents){ report, observer }, error);
	if (!err)
		err = check_page_write(&report->page, document, summary, directory, error);
	if (!err)
		printf("Results: %s\nReport:  %s/report.html\n", path, directory);
	json_decref(document);
	free(summary);
	free(path);
	return err;
}

void check_report_close(struct check_report *report)
{
	check_page_free(&report->page);
	check_groups_free(&report->groups);
	text_free(&report->violation_lines);
	text_free(&report->items);
	if (report->connections)
		fclose(report->connections);
	if (report->violations)
		fclose(report->violations);
}
