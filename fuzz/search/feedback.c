// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
#include "search/feedback.h"

#include "base/minmax.h"

#define SMALL_VALUE 20
#define MOST_PROBES 8
#define INPUTS_PER_REPORT 16

void feedback_clear(struct feedback *feedback)
{
	memset(feedback->counts, 0, sizeof(feedback->counts));
	memset(feedback->steps, 0, sizeof(feedback->steps));
	feedback->step_count = feedback->feature_count = 0;
	feedback->comparison_count = feedback->point_count = 0;
}

static struct coverage_tap *tap_of(const struct feedback *feedback, struct session *session)
{
	return feedback->source == FEEDBACK_COVERAGE ? session->link->coverage : NULL;
}

static void mark(struct feedback *feedback, struct session *session)
{
	struct coverage_tap *tap = tap_of(feedback, session);

	feedback->starts[feedback->step_count].record = tap ? coverage_tap_log_size(tap) : 0;
	feedback->starts[feedback->step_count].trace_entry = session->tester.trace.count;
}

void feedback_start_step(struct feedback *feedback, struct session *session)
{
	if (feedback->step_count > INPUT_MAX_STEPS)
		return;
	if (!feedback->step_count && tap_of(feedback, session))
		coverage_tap_start_log(tap_of(feedback, session));
	mark(feedback, session);
	feedback->step_count++;
}

/* How often the step has had this key, now included. 0 if the table is crowded. */
static uint32_t count_key(struct feedback *feedback, uint32_t key)
{
	for (uint32_t probe = 0; probe < MOST_PROBES; probe++) {
		__typeof__(&*feedback->slots) slot =
			&feedback->slots[((key * 0x9e3779b1u >> 16) + probe) % FEEDBACK_SLOTS];

		if (slot->round != feedback->round)
			*slot = (__typeof__(*slot)){ key, feedback->round };
		if (slot->key == key)
			return ++slot->count;
	}
	return 0;
}

static void raise_count(struct feedback *feedback, uint32_t key, uint32_t count)
{
	uint8_t *place = &feedback->counts[key % RELAY_COUNTS];

	*place = MAX(*place, MIN(count, UINT8_MAX));
}

static bool add_feature(struct feedback *feedback, uint32_t id, enum feature_kind kind)
{
	if (count_key(feedback, id) != 1 || feedback->feature_count == FEEDBACK_MOST_FEATURES)
		return false;
	feedback->features[feedback->feature_count++] = (struct feature){ id, kind };
	return true;
}

static void take_comparison(struct feedback *feedback, const struct cover_record *record)
{
	const uint64_t *operands = (const uint64_t *)record->operands;
	bool is_const = record->kind == COVER_CONST_COMPARISON;
	uint32_t state = hash_pair(record->address, operands[1]);

	if (count_key(feedback, hash_pair(state, operands[0])) != 1)
		return;
	if (is_const && operands[0] < SMALL_VALUE && operands[1] < SMALL_VALUE &&
	    add_feature(feedback, state, FEATURE_STATE))
		raise_count(feedback, state, 1);
	if (feedback->comparison_count < FEEDBACK_MOST_COMPARISONS)
		feedback->comparisons[feedback->comparison_count++] = (struct operands){
			record->address, is_const, { operands[0], operands[1] }
		};
}

static void take_records(struct feedback *feedback, const struct coverage_tap *tap, size_t index)
{
	struct step_feedback *step = &feedback->steps[index];
	struct cover_record last = { 0 };
	bool has_slept = false;

	for (size_t i = feedback->starts[index].record; i < feedback->starts[index + 1].record;
	     i++) {
		const struct cover_record record = tap->region->records[i];
		const struct coverage_site *site;
		uint32_t edge;

		if (record.is_preemption_point && feedback->point_count < FEEDBACK_MOST_POINTS)
			feedback->points[feedback->point_count++] =
				(struct preemption_point){ record.address,
							   record.kind == COVER_SYNC || has_slept };
		has_slept &= !record.is_preemption_point;
		if (record.kind >= COVER_COMPARISON)
			take_comparison(feedback, &record);
		if (record.kind != COVER_BLOCK)
			continue;
		edge = hash_pair(last.task == record.task ? last.address : 0, record.address);
		raise_count(feedback, edge, count_key(feedback, edge));
		last = record;
		if (!add_feature(feedback, record.address, FEATURE_BLOCK))
			continue;
		site = coverage_site_at(tap->coverage, record.address);
		step->blocks += hash_pair(record.address, 0);
		step->in_focus |= site && site->in_focus;
		has_slept |= site && site->may_sleep && record.is_preemption_point;
	}
}

/* An event goes by its name, a result by its error, and a message by its type and status. */
static uint32_t token_of(const struct trace_entry *entry)
{
	static const enum wire_field_id telling[] = { F_REJ_REASON,    F_SIDR_REP_STATUS,
						      F_APR_STATUS,    F_MAD_STATUS,
						      F_MPA_REJECT,    F_MPA_REVISION,
						      F_TERMINATE_CODE };
	uint32_t token = entry->kind;

	for (const char *c = entry->text; c && *c && *c != ' '; c++)
		token = token * 31 + (uint8_t)*c;
	for (size_t i = 0; entry->msg && i < ARRAY_SIZE(telling); i++)
		if (wire_has(entry->msg, telling[i]))
			token = token * 31 + (uint8_t)wire_get(entry->msg, telling[i]);
	return entry->msg ? token * 31 + entry->msg->type : token;
}

struct connection {
	uint32_t state;
	/* It tells the sides apart. Until there is one, each call that succeeds gives a state. */
	uint32_t first_answer;
};

static void take_answers(struct feedback *feedback, const struct trace *trace, size_t index,
			 const struct operation *operation, struct connection *connection)
{
	struct step_feedback *step = &feedback->steps[index];

	step->state = connection->state;
	if (operation->kind == OPERATION_FRESH)
		*connection = (struct connection){ 0 };
	for (size_t i = feedback->starts[index].trace_entry;
	     i < feedback->starts[index + 1].trace_entry; i++) {
		const struct trace_entry *entry = &trace->entries[i];
		bool is_heard = entry->kind == TRACE_FROM_DEVICE || entry->kind == TRACE_EVENT;
		bool succeeds = entry->kind == TRACE_RETURN && !strncmp(entry->text, "error=0", 7);

		if (!is_heard && entry->kind != TRACE_RETURN)
			continue;
		/* A repeated answer, as in a retry, adds nothing. */
		if (count_key(feedback, token_of(entry)) == 1)
			step->answers += hash_pair(token_of(entry), 0);
		step->has_effect |= is_heard || succeeds;
		if (is_heard && !connection->first_answer)
			connection->first_answer = token_of(entry);
		if (is_heard)
			connection->state = hash_pair(connection->first_answer, token_of(entry));
		else if (succeeds && !connection->first_answer)
			connection->state = operation->code;
	}
	step->next_state = connection->state;
	raise_count(feedback,
		    hash_pair((uint64_t)step->state << 16 | operation->code, step->answers), 1);
}

void feedback_finish(struct feedback *feedback, struct session *session, const struct input *input)
{
	struct connection connections[INPUT_CONNS] = { 0 };
	const struct coverage_tap *tap = tap_of(feedback, session);

	mark(feedback, session);
	feedback->allocation_has_failed = !session->allocation_is_left;
	/* This is only for the reports, and closing the guest does it too. */
	if (session->link->coverage && ++feedback->input_count % INPUTS_PER_REPORT == 0)
		coverage_tap_take(session->link->coverage, NULL);
	for (size_t i = 0; feedback->source != FEEDBACK_NONE && i < feedback->step_count; i++) {
		struct step_feedback *step = &feedback->steps[i];

		feedback->round++;
		step->features = feedback->features + feedback->feature_count;
		step->comparisons = feedback->comparisons + feedback->comparison_count;
		step->points = feedback->points + feedback->point_count;
		if (tap)
			take_records(feedback, tap, i);
		if (i < input->count)
			take_answers(feedback, &session->tester.trace, i, input->steps[i].operation,
				     &connections[input->steps[i].conn]);
		step->feature_count = feedback->features + feedback->feature_count - step->features;
		step->comparison_count =
			feedback->comparisons + feedback->comparison_count - step->comparisons;
		step->point_count = feedback->points + feedback->point_count - step->points;
	}
}
