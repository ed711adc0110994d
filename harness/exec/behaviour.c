// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
#include "exec/behaviour.h"

#include <stdlib.h>

#include "base/alloc.h"
#include "script/vocabulary.h"

#define MOST_VALUES 8
#define LONGEST_SEQUENCE 200

/* These follow from the seed, or from a counter or chance in the device. */
static bool varies_between_runs(const struct wire_field *field)
{
	static const char *const endings[] = { "id",	     "qpn", "psn",	   "eecn", "port",
					       "flow_label", "ari", "raw_private", "stag", "data" };
	size_t len = strlen(field->name);

	for (size_t i = 0; i < ARRAY_SIZE(endings); i++)
		if (len >= strlen(endings[i]) &&
		    !strcmp(field->name + len - strlen(endings[i]), endings[i]))
			return strcmp(field->name, "vendor_id") != 0;
	return field->kind == WIRE_KIND_ADDRESS;
}

/* Keeps each value once, in the order of coming. Takes over both texts. */
static void add_value(json_t *behaviour, char *key, struct text *value)
{
	json_t *values = json_member(behaviour, key, json_array);

	if (json_array_size(values) < MOST_VALUES && !json_lists(values, text_str(value)))
		json_array_append_new(values, json_text(text_str(value)));
	text_free(value);
	free(key);
}

static void add_message(json_t *behaviour, const struct wire_msg *msg)
{
	for (int id = 0; id < WIRE_FIELD_COUNT; id++) {
		struct text value = { 0 };

		if (!wire_has(msg, id) || varies_between_runs(wire_field(id)))
			continue;
		wire_print_value(&value, msg, id);
		add_value(behaviour,
			  text_format("%s.%s", wire_type_name(msg->type), wire_field(id)->name),
			  &value);
	}
}

static void add_event(json_t *behaviour, int type, const char *event)
{
	static const char *const keys[] = { " status=", " reason=", " responder_resources=",
					    " initiator_depth=" };

	for (size_t i = 0; i < ARRAY_SIZE(keys); i++) {
		const char *pair = strstr(event, keys[i]);
		struct text value = { 0 };

		pair = pair ? pair + strlen(keys[i]) : "0";
		text_add_raw(&value, pair, strcspn(pair, " "));
		add_value(behaviour,
			  text_format("%s.%.*s", event_type_name(type), (int)strlen(keys[i]) - 2,
				      keys[i] + 1),
			  &value);
	}
}

/* How often something is repeated is a matter of timing. */
static void extend(struct text *sequence, const char *name)
{
	const char *last = strrchr(text_str(sequence), ' ');

	if (sequence->len < LONGEST_SEQUENCE &&
	    strcmp(last ? last + 1 : text_str(sequence), name) != 0)
		text_add(sequence, "%s%s", sequence->len ? " " : "", name);
}

static void drop_blanks(json_t *behaviour)
{
	const char *key;
	json_t *values;
	void *next;

	json_object_foreach_safe(behaviour, next, key, values)
		if (json_array_size(values) == 1 &&
		    (json_lists(values, "0") || json_lists(values, "\"\"")))
			json_object_del(behaviour, key);
}

json_t *behaviour_of(const struct tester *tester)
{
	struct text *sequences = alloc_zeroed(2 * tester->conn_count * sizeof(*sequences));
	json_t *behaviour = json_object();

	for (size_t i = 0; i < tester->trace.count; i++) {
		const struct trace_entry *entry = &tester->trace.entries[i];
		char *name = entry->kind == TRACE_EVENT
				     ? alloc_copy(entry->text, strcspn(entry->text, " "))
				     : alloc_string("");
		int type = event_type_find(name);

		if (entry->conn != TRACE_NO_CONN && entry->kind == TRACE_FROM_DEVICE) {
			add_message(behaviour, entry->msg);
			extend(&sequences[2 * (size_t)entry->conn],
			       wire_type_name(entry->msg->type));
		} else if (entry->conn != TRACE_NO_CONN && type >= 0 &&
			   type != RDMACM_TIMEWAIT_EXIT) {
			add_event(behaviour, type, entry->text);
			extend(&sequences[2 * (size_t)entry->conn + 1], name);
		}
		free(name);
	}
	drop_blanks(behaviour);
	for (size_t i = 0; i < 2 * tester->conn_count; i++)
		if (sequences[i].len)
			add_value(behaviour, alloc_string(i % 2 ? "events" : "messages"),
				  &sequences[i]);
	free(sequences);
	return behaviour;
}
