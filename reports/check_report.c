// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
#include "reports/check_report.h"

#include <errno.h>
#include <inttypes.h>
#include <jansson.h>
#include <stdlib.h>

#include "reports/files.h"

static void print_end(struct text *out, const struct ip_endpoint *end, bool lid)
{
	bool brackets = end->port && !lid && !ip_addr_is_v4(&end->addr);

	text_add(out, brackets ? "[" : "");
	if (lid)
		text_add(out, "LID %u", (unsigned int)load_be(end->addr.bytes + 14, 2));
	else
		ip_addr_print(out, &end->addr);
	if (end->port)
		text_add(out, "%s:%u", brackets ? "]" : "", end->port);
}

/* No string here can need escaping, and there may be millions, so this does without Jansson. */
static void on_connection(void *owner, const struct observed *connection)
{
	static const char *const outcomes[] = { "incomplete", "established", "rejected",
						"timeout" };
	struct text from = { 0 }, to = { 0 };
	struct check_report *report = owner;

	print_end(&from, &connection->initiator, connection->lids);
	print_end(&to, &connection->responder, connection->lids);
	printf("frames %" PRIu64 "-%" PRIu64 ": %s %s -> %s: %s; %s\n", connection->first_frame,
	       connection->last_frame, connection->protocol, from.chars, to.chars,
	       outcomes[connection->outcome], connection->ending);
	fprintf(report->connections,
		"%s\n  {\"outcome\": \"%s\", \"protocol\": \"%s\", \"initiator\": \"%s\", "
		"\"responder\": \"%s\", "
		"\"first_frame\": %" PRIu64 ", \"last_frame\": %" PRIu64 ", \"ending\": \"%s\"}",
		report->connection_count++ ? "," : "", outcomes[connection->outcome],
		connection->protocol, from.chars, to.chars, connection->first_frame,
		connection->last_frame, connection->ending);
	check_page_end_connection(&report->page, connection, from.chars, to.chars,
				  outcomes[connection->outcome]);
	text_free(&from);
	text_free(&to);
}

static void on_violation(void *owner, enum rule_id id, uint64_t frame, const char *detail)
{
	const struct rule *rule = rule_get(id);
	struct check_report *report = owner;
	json_t *json =
		json_pack("{ss ss sI ss}", "rule", rule->id, "level", rule_level_name(rule->level),
			  "frame", (json_int_t)frame, "detail", detail);

	printf("frame %" PRIu64 ": %s\n  breaks %s (%s): %s\n", frame, detail, rule->id,
	       rule_level_name(rule->level), rule->text);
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
	char block[65536];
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
	fputs("}", file);
	err = copy_array(file, "connections", contents->report->connections);
	if (!err)
		err = copy_array(file, "violations", contents->report->violations);
	fputs("}\n", file);
	return err;
}

int check_report_write(struct check_report *report, const struct observer *observer,
		       const char *capture, const char *directory, struct error *error)
{
	char *summary =
		text_format("Frames: %" PRIu64 ". Connections: %zu. Violations: %zu.",
			    observer->frame, report->connection_count, report->violation_count);
	char *path = text_format("%s/check.json", directory);
	int err;

	printf("\n%s\n", summary);
	if (observer->cut_short)
		printf("%" PRIu64 " frames were captured only in part, and not judged. Raise the "
		       "snap length.\n",
		       observer->cut_short);
	err = write_into_by(directory, "check.json", write_json,
			    &(struct contents){ report, observer }, error);
	if (!err)
		err = check_page_write(&report->page, capture, summary, directory, error);
	if (!err)
		printf("Results: %s\nReport:  %s/report.html\n", path, directory);
	free(summary);
	free(path);
	return err;
}

void check_report_close(struct check_report *report)
{
	json_decref(report->page.entries);
	if (report->connections)
		fclose(report->connections);
	if (report->violations)
		fclose(report->violations);
}
