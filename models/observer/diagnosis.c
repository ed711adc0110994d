// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
#include "observer/diagnosis.h"

#include "base/minmax.h"

static void append(struct diagnosis_words *words, const char *chars, size_t len)
{
	len = MIN(len, DIAGNOSIS_SIZE - 1 - words->len);
	memcpy(words->chars + words->len, chars, len);
	words->len += len;
}

void diagnosis_begin(struct diagnosis *diagnosis)
{
	diagnosis->sentence.len = diagnosis->pattern.len = diagnosis->time_count = 0;
	diagnosis->private_data = "";
}

void diagnosis_add_detail(struct diagnosis *diagnosis, const char *exact, const char *general)
{
	append(&diagnosis->sentence, exact, strlen(exact));
	append(&diagnosis->pattern, general, strlen(general));
}

void diagnosis_add(struct diagnosis *diagnosis, const char *words)
{
	size_t len = strlen(words);

	append(&diagnosis->sentence, words, len);
	append(&diagnosis->pattern, words, len);
}

void diagnosis_add_number(struct diagnosis *diagnosis, const char *before, uint64_t number,
			  const char *after)
{
	struct text digits = { 0 };

	text_add_number(&digits, number);
	diagnosis_add(diagnosis, before);
	diagnosis_add(diagnosis, digits.chars);
	diagnosis_add(diagnosis, after);
	text_free(&digits);
}

void diagnosis_print_time(struct text *out, nsec_t time)
{
	nsec_t unit = time >= SEC ? SEC : time >= MSEC ? MSEC : USEC;
	nsec_t tenths = time / (unit / 20) / 2 + time / (unit / 20) % 2;

	if (tenths < 1000 && unit != USEC && tenths % 10) {
		text_add_number(out, tenths / 10);
		text_add_string(out, ".");
		text_add_number(out, tenths % 10);
	} else {
		text_add_number(out, (tenths + 5) / 10);
	}
	text_add_string(out, unit == SEC ? " s" : unit == MSEC ? " ms" : " us");
}

void diagnosis_add_time(struct diagnosis *diagnosis, const char *before, nsec_t from, nsec_t to)
{
	/* Frames may be out of order. */
	nsec_t time = MAX(to - from, 0);
	struct text printed = { 0 };

	diagnosis_print_time(&printed, time);
	diagnosis_add(diagnosis, before);
	diagnosis_add_detail(diagnosis, printed.chars, (char[]){ DIAGNOSIS_TIME, 0 });
	diagnosis->times[diagnosis->time_count++] = time;
	text_free(&printed);
}

void diagnosis_add_address(struct diagnosis *diagnosis, const struct ip_addr *addr, bool lid,
			   const char *general)
{
	struct text printed = { 0 };

	if (lid)
		text_add(&printed, "LID %u", (unsigned int)load_be(addr->bytes + 14, 2));
	else
		ip_addr_print(&printed, addr);
	diagnosis_add_detail(diagnosis, printed.chars, general);
	text_free(&printed);
}

void diagnosis_add_private(struct diagnosis *diagnosis, const char *before, const char *printed)
{
	if (!printed)
		return;
	diagnosis_add(diagnosis, before);
	diagnosis_add_detail(diagnosis, printed, (char[]){ DIAGNOSIS_PRIVATE, 0 });
	diagnosis->private_data = printed;
}

static void end_words(struct diagnosis_words *words)
{
	append(words, ".", 1);
	words->chars[words->len] = '\0';
	/* Every opening but an address is "the". */
	if (words->chars[0] == 't')
		words->chars[0] = 'T';
}

void diagnosis_end(struct diagnosis *diagnosis)
{
	end_words(&diagnosis->sentence);
	end_words(&diagnosis->pattern);
}
