/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
#pragma once

/* One page that needs nothing else, for runs, captures and campaigns. html/ has its script. */

#include "syntax/json.h"

#define HTML_NAME "report.html"

struct page {
	const char *kind; /* "run", "check" or "fuzz" */
	const char *summary;
	const json_t *document; /* shaped like results.json */
	/* Gives an object with any of "ladder", "text" and "log". */
	json_t *(*detail)(const void *owner, const json_t *entry);
	const void *owner;
};

void html_print(struct text *out, const struct page *page);

/* A scenario or a log, with its middle left out if it is long. Null if there is no such file. */
json_t *html_read_text(const char *directory, const char *name);

/* For HTML and XML. Controls are escaped, as by text_add_visible(). */
void markup_add(struct text *out, const char *chars, bool in_attribute);
