// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/* junit.xml. A test fails there just if it fails the run, and no known fault shows as a pass. */
#include "reports/junit.h"

#include "reports/details.h"
#include "reports/document.h"
#include "reports/html.h"
#include "reports/must_pass.h"

enum kind {
	PASSED,
	FAILURE,
	ERROR,
	SKIPPED,
	KINDS
};

static const enum kind kinds[] = { [GATE_PASSED] = PASSED,
				   [GATE_FAILED] = FAILURE,
				   [GATE_KNOWN] = SKIPPED,
				   [GATE_SKIPPED] = SKIPPED,
				   [GATE_ERROR] = ERROR };

struct suite {
	const json_t *document;
	struct text cases;
	size_t counts[KINDS];
	double seconds;
};

static void add_attribute(struct text *out, const char *name, const char *value)
{
	text_add(out, " %s=\"", name);
	markup_add(out, value, true);
	text_add(out, "\"");
}

static void add_case(struct suite *suite, const char *id, double seconds, enum kind kind,
		     const char *message, const char *details)
{
	static const char *const elements[KINDS] = { "system-out", "failure", "error", "skipped" };
	struct text *out = &suite->cases, class = { 0 };
	const char *slash = strrchr(id, '/');

	/* Jenkins makes packages and classes of the dots. */
	text_add(&class, "%s%s%.*s", text_at(suite->document, "target"), slash ? "." : "",
		 slash ? (int)(slash - id) : 0, id);
	for (char *c = class.chars; (c = strchr(c, '/'));)
		*c = '.';
	text_add(out, "  <testcase");
	add_attribute(out, "classname", text_str(&class));
	add_attribute(out, "name", id);
	text_add(out, " time=\"%.3f\">", seconds);
	if (kind != PASSED || *details) {
		text_add(out, "<%s", elements[kind]);
		if (kind != PASSED)
			add_attribute(out, "message", message);
		text_add(out, ">");
		markup_add(out, details, false);
		text_add(out, "</%s>", elements[kind]);
	}
	text_add(out, "</testcase>\n");
	suite->counts[kind]++;
	suite->seconds += seconds;
	text_free(&class);
}

static void add_result(struct suite *suite, const json_t *entry, const char *directory)
{
	struct text message = { 0 }, details = { 0 };
	enum gate gate = entry_gate(entry, &message);

	if (entry_needs_a_look(entry) || gate == GATE_KNOWN) {
		text_add(&details, "%s\n", text_at(entry, "title"));
		entry_explain(&details, suite->document, entry, directory, "");
	}
	add_case(suite, text_at(entry, "id"), number_at(entry, "seconds"), kinds[gate],
		 text_str(&message), text_str(&details));
	text_free(&message);
	text_free(&details);
}

static void add_list(struct suite *suite, const json_t *list)
{
	struct text id = { 0 }, details = { 0 };

	text_add(&id, "must-pass/%s", text_at(list, "name"));
	must_pass_explain(&details, list);
	add_case(suite, text_str(&id), 0, kinds[must_pass_gate(list)], text_at(list, "outcome"),
		 text_str(&details));
	text_free(&id);
	text_free(&details);
}

static void add_totals(struct text *out, const struct suite *suite)
{
	const size_t *counts = suite->counts;

	text_add(out, " tests=\"%zu\" failures=\"%zu\" errors=\"%zu\" time=\"%.3f\"",
		 counts[PASSED] + counts[FAILURE] + counts[ERROR] + counts[SKIPPED],
		 counts[FAILURE], counts[ERROR], suite->seconds);
}

void junit_print(struct text *out, const json_t *document, const char *directory)
{
	json_t *not_run = json_object_get(document, "not_run"), *facts = document_facts(document),
	       *each;
	struct suite suite = { document };
	const char *name;

	FOR_EACH_ITEM(each, json_object_get(document, "results"))
		add_result(&suite, each, directory);
	for (size_t i = 0; i < json_array_size(not_run); i++)
		add_case(&suite, text_in(not_run, i), 0, ERROR, "not run", "");
	FOR_EACH_ITEM(each, json_object_get(document, "must_pass"))
		add_list(&suite, each);

	text_add(out, "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<testsuites name=\"rdmadrill\"");
	add_totals(out, &suite);
	text_add(out, ">\n <testsuite");
	add_attribute(out, "name", text_at(document, "target"));
	add_totals(out, &suite);
	text_add(out, " skipped=\"%zu\">\n  <properties>\n", suite.counts[SKIPPED]);
	json_object_foreach(facts, name, each) {
		text_add(out, "   <property name=\"%s\"", name);
		add_attribute(out, "value", text_at(facts, name));
		text_add(out, "/>\n");
	}
	text_add(out, "  </properties>\n%s </testsuite>\n</testsuites>\n", text_str(&suite.cases));
	text_free(&suite.cases);
	json_decref(facts);
}
