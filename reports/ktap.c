// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/* results.ktap, in version 1 of the kernel's format. */
#include "reports/ktap.h"

#include <stdlib.h>

#include "base/alloc.h"
#include "base/minmax.h"
#include "reports/details.h"
#include "reports/document.h"
#include "reports/must_pass.h"

/* Untrusted text must not start a line of its own. In a test's name, '#' would start a directive.
 */
static void add_on_one_line(struct text *out, const char *chars, size_t len, const char *barred)
{
	while (len) {
		size_t plain = MIN(strcspn(chars, barred), len);

		text_add_visible(out, chars, plain);
		if (plain < len)
			text_add(out, "\\u%04x", (unsigned int)chars[plain++]);
		chars += plain;
		len -= plain;
	}
}

/* Parsers look for results behind any prefix, as a console gives them. Takes over @text. */
static void add_diagnostics(struct text *out, struct text *text)
{
	for (const char *line = text_str(text); *line; line += *line == '\n') {
		text_add(out, "# | ");
		add_on_one_line(out, line, strcspn(line, "\n"), "\n");
		text_add(out, "\n");
		line += strcspn(line, "\n");
	}
	text_free(text);
}

static void add_test(struct text *out, size_t number, const char *name, enum gate gate,
		     const char *message)
{
	static const struct {
		const char *start, *directive;
	} forms[] = { [GATE_PASSED] = { "ok" },
		      [GATE_FAILED] = { "not ok", "" },
		      [GATE_KNOWN] = { "ok", "XFAIL " },
		      [GATE_SKIPPED] = { "ok", "SKIP " },
		      [GATE_ERROR] = { "not ok", "ERROR " } };

	text_add(out, "%s %zu ", forms[gate].start, number);
	add_on_one_line(out, name, strlen(name), "\n#");
	if (forms[gate].directive) {
		char *reason = alloc_string(message);

		/* Unlike names, reasons need not stay distinct. */
		for (char *c = reason; (c = strpbrk(c, "\n#"));)
			*c = '_';
		text_add(out, " # %s", forms[gate].directive);
		text_add_visible(out, reason, strlen(reason));
		free(reason);
	}
	text_add(out, "\n");
}

void ktap_print(struct text *out, const json_t *document, const char *directory)
{
	json_t *results = json_object_get(document, "results"), *facts = document_facts(document),
	       *not_run = json_object_get(document, "not_run"),
	       *lists = json_object_get(document, "must_pass"), *each;
	struct text message = { 0 }, details = { 0 };
	size_t number = 0;
	const char *name;

	text_add(out, "KTAP version 1\n1..%zu\n",
		 json_array_size(results) + json_array_size(not_run) + json_array_size(lists));
	json_object_foreach(facts, name, each) {
		text_add(out, "# %s: ", name);
		add_on_one_line(out, text_at(facts, name), strlen(text_at(facts, name)), "\n");
		text_add(out, "\n");
	}
	FOR_EACH_ITEM(each, results) {
		enum gate gate = entry_gate(each, &message);

		if (entry_needs_a_look(each))
			entry_explain(&details, document, each, directory, "");
		add_diagnostics(out, &details);
		/* Some parsers count an XFAIL as a pass, which a waived result must never be. */
		if (gate == GATE_KNOWN && json_object_get(each, "waived"))
			gate = GATE_SKIPPED;
		add_test(out, ++number, text_at(each, "id"), gate, text_str(&message));
		text_free(&message);
	}
	for (size_t i = 0; i < json_array_size(not_run); i++)
		add_test(out, ++number, text_in(not_run, i), GATE_ERROR, "not run");
	FOR_EACH_ITEM(each, lists) {
		must_pass_explain(&details, each);
		add_diagnostics(out, &details);
		text_add(&message, "must-pass/%s", text_at(each, "name"));
		add_test(out, ++number, text_str(&message),
			 must_pass_gate(each) == GATE_KNOWN ? GATE_SKIPPED : must_pass_gate(each),
			 text_at(each, "outcome"));
		text_free(&message);
	}
	json_decref(facts);
}
