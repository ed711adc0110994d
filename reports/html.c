// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
#include "reports/html.h"

#include "base/minmax.h"
#include "reports/causes.h"
#include "reports/details.h"
#include "reports/document.h"
#include "reports/files.h"
#include "reports/records.h"

/* Failures are written first, so only passes lose their traces beyond this size. */
#define MOST_DETAIL_BYTES ((size_t)48 << 20)
#define MAX_TRACE_ENTRIES 1000
#define MOST_TEXT_BYTES ((size_t)64 << 10)
#define MOST_LISTED 100

/* The build makes these of the files in html/. */
extern const char html_style[], html_script[];

void markup_add(struct text *out, const char *chars, bool in_attribute)
{
	const char *special = in_attribute ? "<>&\"\r\n\t" : "<>&\"\r";

	while (*chars) {
		size_t plain = strcspn(chars, special);

		text_add_visible(out, chars, plain);
		chars += plain;
		if (*chars)
			text_add(out, "&#%d;", *chars++);
	}
}

json_t *html_read_text(const char *directory, const char *name)
{
	struct text bytes = { 0 }, shown = { 0 };
	struct error ignored;
	int err = read_from(directory, name, RECORD_MAX_SIZE, &bytes, &ignored);

	if (err) {
		text_free(&bytes);
		return NULL;
	}
	text_add_raw(&shown, text_str(&bytes), MIN(bytes.len, MOST_TEXT_BYTES));
	if (bytes.len > MOST_TEXT_BYTES) {
		size_t resumed = MAX(MOST_TEXT_BYTES, bytes.len - MOST_TEXT_BYTES);

		text_add(&shown, "%s%s", resumed > MOST_TEXT_BYTES ? "\n[...]\n" : "",
			 bytes.chars + resumed);
	}
	text_free(&bytes);
	return json_take_text(&shown);
}

/* With no '<' in it, nothing can end the element. Takes over @json. */
static void add_data(struct text *out, const char *id, size_t number, json_t *json)
{
	struct text printed = { 0 };

	json_print(&printed, json, false);
	text_add(out, "<script type=\"application/json\" id=\"%s-%zu\">", id, number);
	for (const char *c = text_str(&printed); *c; c += *c == '<') {
		size_t len = strcspn(c, "<");

		text_add_raw(out, c, len);
		c += len;
		text_add(out, "%s", *c ? "\\u003c" : "");
	}
	text_add(out, "</script>\n");
	text_free(&printed);
	json_decref(json);
}

/* Keeps the trace entries around the last finding, or else the last ones. */
static void shorten_ladder(json_t *detail, const json_t *entry)
{
	json_t *ladder = json_object_get(detail, "ladder"), *kept, *finding;
	size_t count = json_array_size(ladder), end = count;

	if (count <= MAX_TRACE_ENTRIES)
		return;
	FOR_EACH_ITEM(finding, json_object_get(entry, "findings"))
		if (json_object_get(finding, "rung") && !flag_at(finding, "known"))
			end = MIN(count,
				  (size_t)integer_at(finding, "rung") + MAX_TRACE_ENTRIES / 10);
	end = MAX(end, MAX_TRACE_ENTRIES);
	kept = json_array();
	for (size_t i = end - MAX_TRACE_ENTRIES; i < end; i++)
		json_array_append(kept, json_array_get(ladder, i));
	json_put(detail, "first_entry", json_integer((json_int_t)(end - MAX_TRACE_ENTRIES)));
	json_put(detail, "entry_count", json_integer((json_int_t)count));
	json_put(detail, "ladder", kept);
}

static bool is_plain(const json_t *entry)
{
	return !entry_needs_a_look(entry) && !strcmp(text_at(entry, "verdict"), "pass");
}

/* Each is an element of its own, which the page parses only when it is opened. */
static void add_details(struct text *out, const struct page *page)
{
	size_t start = out->len;
	const json_t *entry;

	for (int urgency = 2; urgency >= 0; urgency--) {
		FOR_EACH_ITEM(entry, json_object_get(page->document, "results")) {
			json_t *detail;

			if (entry_needs_a_look(entry) + !is_plain(entry) != urgency ||
			    out->len - start > MOST_DETAIL_BYTES)
				continue;
			detail = page->detail(page->owner, entry);
			shorten_ladder(detail, entry);
			add_data(out, "detail", entry_index, detail);
		}
	}
}

static json_t *index_of(const struct page *page, json_t *causes)
{
	json_t *index = json_deep_copy(page->document), *entry;

	FOR_EACH_ITEM(entry, json_object_get(index, "results")) {
		json_object_del(entry, "behaviour");
		json_put(entry, "needs_a_look", json_boolean(entry_needs_a_look(entry)));
	}
	json_put(index, "causes", causes);
	json_put(index, "kind", json_string(page->kind));
	json_put(index, "summary", json_text(page->summary));
	json_put(index, "facts", document_facts(page->document));
	return index;
}

/* Jenkins, for one, serves pages with scripts turned off. */
static void add_fallback(struct text *out, const struct page *page)
{
	const json_t *entry;
	size_t listed = 0;

	text_add(out, "<div id=\"fallback\"><h1>");
	markup_add(out, page->summary, false);
	text_add(out, "</h1><p>The rest needs scripts. If they are off here, save the page and "
		      "open it.</p><ul>\n");
	FOR_EACH_ITEM(entry, json_object_get(page->document, "results")) {
		if (!entry_needs_a_look(entry) || listed++ >= MOST_LISTED)
			continue;
		text_add(out, "<li>%s ", verdict_name(verdict_named(text_at(entry, "verdict"))));
		markup_add(out, text_at(entry, "id"), false);
		text_add(out, ": ");
		markup_add(out, text_at(entry, "message"), false);
		text_add(out, "</li>\n");
	}
	text_add(out, "</ul></div>\n");
}

void html_print(struct text *out, const struct page *page)
{
	text_add(out, "<!DOCTYPE html>\n<html lang=\"en\">\n<head>\n<meta charset=\"utf-8\">\n"
		      "<meta http-equiv=\"Content-Security-Policy\" content=\"default-src 'none'; "
		      "style-src 'unsafe-inline'; script-src 'unsafe-inline'\">\n"
		      "<meta name=\"viewport\" content=\"width=device-width, "
		      "initial-scale=1\">\n<title>");
	markup_add(out, page->summary, false);
	text_add(out, "</title>\n<style>\n%s</style>\n</head>\n<body>\n", html_style);
	add_fallback(out, page);
	/* A capture and a campaign have groups of their own. */
	add_data(out, "index", 0,
		 index_of(page,
			  strcmp(page->kind, "run") ? json_array() : causes_of(page->document)));
	add_details(out, page);
	text_add(out, "<script>\n%s</script>\n</body>\n</html>\n", html_script);
}
