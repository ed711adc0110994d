// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/*
 * Every behaviour of two InfiniBand CMs in one attempt. At each point either consumer may make any
 * call, any timer may fire, and any message in flight may be delivered, dropped or duplicated.
 */
#include <errno.h>
#include <stdlib.h>

#include "base/alloc.h"
#include "cm_pair.h"
#include "monitor/states.h"
#include "observer/mads.h"
#include "state_set.h"
#include "support.h"

#define FLYING 2 /* in each direction; the oldest of more is lost */

/* docs/architecture.md states these, with the number of states that each gives. */
static const struct bounds {
	enum wire_type request;
	bool peer_to_peer, from_established;
	unsigned int retries, duplicates, laps;
} explorations[] = {
	{ WIRE_SIDR_REQ, .retries = 2, .duplicates = 2 },
	{ WIRE_REQ, .peer_to_peer = true },
	{ WIRE_REQ, .from_established = true, .retries = 1, .duplicates = 1, .laps = 1 },
	{ WIRE_REQ, .retries = 1 },
	{ WIRE_REQ, .duplicates = 1 },
}, *bounds;

#define SERVICE 0x1000
#define MAX_IDS 6
#define MAX_DEPTH 100
#define EVENT(name) BIT(IBCM_##name)

#define TIMED_STATES                                                             \
	(IBCM_STATES(REQ_SENT, REP_WAIT) | IBCM_STATES(REP_SENT, MRA_REP_RCVD) | \
	 IBCM_STATES(LAP_SENT, MRA_LAP_RCVD) | BIT(IBCM_DREQ_SENT) |             \
	 IBCM_STATES(TIME_WAIT, SIDR_SENT) | BIT(IBCM_SIDR_ANSWERED))
#define ENDINGS                                                                             \
	(EVENT(REQ_ERROR) | EVENT(REP_ERROR) | EVENT(REJ_RECEIVED) | EVENT(DREQ_RECEIVED) | \
	 EVENT(DREP_RECEIVED) | EVENT(DREQ_ERROR) | EVENT(SIDR_REQ_ERROR) |                 \
	 EVENT(SIDR_REP_RECEIVED))

/* What the consumers and the channel have done so far. */
struct history {
	uint32_t events[2][MAX_IDS]; /* BIT() of each that the id has had */
	bool ended_by_call[2][MAX_IDS];
	unsigned int duplicates, laps;
	size_t sent_count;
};

struct snapshot {
	struct history history;
	struct {
		struct ibcm cm;
		struct ibcm_id ids[MAX_IDS];
		struct ibcm_kept flying[FLYING];
		size_t flying_count;
	} ends[2];
};

static struct cm_pair pair;
static struct cm_end *const ends[2] = { &pair.client, &pair.server };
static struct history history;
static struct state_set seen;
static uint64_t path[MAX_DEPTH];
static size_t final_count;
static uint32_t all_events;

/* The messages of the path that leads to the current state. */
static struct {
	int side;
	struct wire_msg mad;
} sent[MAX_DEPTH];
static void (*hold_in_flight)(void *link, const struct ip_addr *to, const struct wire_msg *mad);

static void note_and_send(void *link, const struct ip_addr *to, const struct wire_msg *mad)
{
	assert_true(history.sent_count < ARRAY_SIZE(sent));
	sent[history.sent_count].side = link == &pair.server;
	sent[history.sent_count++].mad = *mad;
	hold_in_flight(link, to, mad);
}

static void ignore_connection(void *owner, const struct observed *connection)
{
}

static void fail_on_violation(void *owner, enum rule_id rule, uint64_t frame, const char *detail)
{
	fail_msg("message %d of the path: %s", (int)frame, detail);
}

/* Shows the monitor those of the path's messages that @kept has a bit for. */
static void observe_path(uint64_t kept)
{
	struct observer observer = { ignore_connection, fail_on_violation };

	for (; observer.frame < history.sent_count; observer.frame++) {
		int side = sent[observer.frame].side;

		if (kept >> observer.frame % 64 & 1)
			observer_see_mad(&observer, &ends[side]->gid, &ends[!side]->gid, false,
					 &sent[observer.frame].mad);
	}
	observer_finish(&observer);
}

static void fail_on_broken_rule(void *owner, enum rule_id rule, const char *detail)
{
	fail_msg("%s", detail);
}

/* As in a live run, where a device's states are followed. The other side plays the tester. */
static void follow_path(int device)
{
	struct monitor_inputs inputs = { 0 };
	struct monitor monitor = { .inputs = &inputs };
	struct monitor_endpoint endpoints[MONITOR_VALUES] = { 0 };

	for (size_t i = 0; i < history.sent_count; i++) {
		struct monitor_context ctx = { &sent[i].mad, &monitor.sides[device], NULL, false,
					       &(struct rule_sink){ fail_on_broken_rule, NULL } };

		if (sent[i].side != device) {
			monitor_count_input(&inputs, &sent[i].mad);
			continue;
		}
		monitor_follow_states(&ctx, &inputs, endpoints);
		monitor.sides[device].sent |= BIT(sent[i].mad.type);
	}
}

static int side_of(const struct ibcm_id *id)
{
	return id->cm == &pair.server.cm;
}

static size_t number_of(const struct ibcm_id *id)
{
	assert_true(id->conn.self.id % 0x100 < MAX_IDS);
	return id->conn.self.id % 0x100;
}

static void on_event(struct ibcm_id *id, enum ibcm_event event, const struct wire_msg *cause)
{
	static const uint32_t exclusive[] = {
		ENDINGS,
		EVENT(REP_RECEIVED) | EVENT(REQ_ERROR) | EVENT(REQ_RECEIVED),
		EVENT(RTU_RECEIVED) | EVENT(USER_ESTABLISHED) | EVENT(REP_ERROR),
		EVENT(APR_RECEIVED) | EVENT(LAP_ERROR),
	};
	uint32_t *had = &history.events[side_of(id)][number_of(id)];

	all_events |= BIT(event);
	if (event == IBCM_MRA_RECEIVED)
		return;
	assert_false(*had & BIT(event));
	for (size_t i = 0; i < ARRAY_SIZE(exclusive); i++)
		assert_false(exclusive[i] & BIT(event) && exclusive[i] & *had);
	*had |= BIT(event);
}

/* An id that waits for the peer has a timer, and one that has ended has had exactly one ending. */
static void check_id(const struct ibcm_id *id)
{
	uint32_t over = BIT(IBCM_IDLE) | IBCM_STATES(DREQ_RCVD, REJ_SENT) | BIT(IBCM_SIDR_ANSWERED);
	bool told = history.events[side_of(id)][number_of(id)] & ENDINGS;

	assert_int_equal(id->timer != NEVER, !!(BIT(id->state) & TIMED_STATES));
	if (id->owner)
		assert_int_equal(told + history.ended_by_call[side_of(id)][number_of(id)],
				 !!(BIT(id->state) & over));
	else
		assert_int_not_equal(id->timer, NEVER);
}

static uint64_t hash_id(const struct ibcm_id *id)
{
	const uint64_t parts[] = { id->state,
				   id->conn.self.id,
				   id->conn.peer.id,
				   id->conn.active,
				   id->conn.replied,
				   id->conn.lap_tid,
				   id->proposed.valid,
				   id->timer == NEVER ? 0 : id->retries_left,
				   id->request.type,
				   id->answer.type,
				   id->owner ? 1 + history.events[side_of(id)][number_of(id)] : 0 };

	return hash_bytes(parts, sizeof(parts));
}

/* Sums, because neither the ids nor the messages in flight have an order. */
static uint64_t hash_state(void)
{
	uint64_t hash = HASH_OF(history.duplicates, history.laps);

	for (int side = 0; side < 2; side++) {
		uint64_t sum = ends[side]->cm.next_comm_id;

		for (const struct ibcm_id *id = ends[side]->cm.ids; id; id = id->next)
			sum += hash_id(id);
		for (size_t i = 0; i < ends[side]->flying_count; i++)
			sum += hash_bytes(ends[side]->flying[i].data, WIRE_MAD_SIZE);
		hash = HASH_OF(hash, sum);
	}
	return hash;
}

static void save(struct snapshot *snapshot)
{
	snapshot->history = history;
	for (int side = 0; side < 2; side++) {
		size_t count = 0;

		snapshot->ends[side].cm = ends[side]->cm;
		for (const struct ibcm_id *id = ends[side]->cm.ids; id; id = id->next)
			snapshot->ends[side].ids[count++] = *id;
		snapshot->ends[side].flying_count = ends[side]->flying_count;
		for (size_t i = 0; i < ends[side]->flying_count; i++) {
			snapshot->ends[side].flying[i].type = ends[side]->flying[i].type;
			memcpy(snapshot->ends[side].flying[i].mad, ends[side]->flying[i].data,
			       WIRE_MAD_SIZE);
		}
	}
}

/* Every MAD has the same envelope and length, so a slot that was ever used needs neither again. */
static void restore(const struct snapshot *snapshot)
{
	cm_pair_free(&pair);
	history = snapshot->history;
	for (int side = 0; side < 2; side++) {
		struct ibcm_id **link = &ends[side]->cm.ids;

		ends[side]->cm = snapshot->ends[side].cm;
		for (size_t i = 0; i < ends[side]->cm.id_count; i++, link = &(*link)->next)
			*link = alloc_copy(&snapshot->ends[side].ids[i], sizeof(**link));
		ends[side]->flying_count = snapshot->ends[side].flying_count;
		for (size_t i = 0; i < ends[side]->flying_count; i++) {
			ends[side]->flying[i].type = snapshot->ends[side].flying[i].type;
			memcpy(ends[side]->flying[i].data, snapshot->ends[side].flying[i].mad,
			       WIRE_MAD_SIZE);
		}
	}
}

/* Moves 0 to WIRE_APR send that message. */
enum {
	NOTIFY = WIRE_APR + 1,
	DESTROY,
	FIRE_TIMER,
	ID_MOVES
};
enum {
	DELIVER,
	DROP,
	DUPLICATE,
	MESSAGE_MOVES
};

static bool make_call(struct ibcm_id *id, int move)
{
	static struct wire_msg drafts[WIRE_APR + 1];
	const struct cm_end *end = id->cm->link;
	size_t flying = end->flying_count;
	struct ibcm_id before = *id;
	int err;

	if (move == WIRE_REQ || move == WIRE_SIDR_REQ ||
	    (move == WIRE_LAP && history.laps == bounds->laps))
		return false;
	/* A blank message finds out cheaply that the state refuses the call, as most do. */
	if (move != NOTIFY && !ibcm_transition_find(id->state, IBCM_DO_REQ + move)) {
		drafts[move].type = move;
		drafts[move].len = WIRE_MAD_SIZE;
		err = ibcm_send(id, &drafts[move]);
	} else {
		err = move == NOTIFY ? ibcm_notify(id, IBCM_FIRST_PACKET) : cm_send_draft(id, move);
	}
	if (err) {
		assert_true(end->flying_count == flying && id->state == before.state &&
			    id->timer == before.timer && hash_id(id) == hash_id(&before));
		return false;
	}
	history.laps += move == WIRE_LAP;
	history.ended_by_call[side_of(id)][number_of(id)] |=
		move == WIRE_REJ || move == WIRE_SIDR_REP;
	return true;
}

static bool move_id(struct ibcm_id *id, int move)
{
	if (id->state == IBCM_LISTEN || (move == FIRE_TIMER ? id->timer == NEVER : !id->owner))
		return false;
	/* A late repeat can look like a second request. Its consumer only refuses it. */
	if (move < DESTROY && number_of(id) > 1)
		return false;
	if (move == FIRE_TIMER)
		id->timer = pair.now;
	else if (move == DESTROY)
		ibcm_destroy_id(id);
	else
		return make_call(id, move);
	return true;
}

static bool move_message(struct cm_end *end, size_t index, int move)
{
	if (move == DUPLICATE && history.duplicates == bounds->duplicates)
		return false;
	history.duplicates += move == DUPLICATE;
	if (move == DUPLICATE)
		end->flying[end->flying_count++] = end->flying[index];
	if (move == DROP)
		cm_pair_drop(end, index);
	else
		cm_pair_deliver(&pair, end, index);
	return true;
}

static bool make_move(struct cm_end *end, size_t move)
{
	struct ibcm_id *id = end->cm.ids;

	if (move < MESSAGE_MOVES * end->flying_count)
		return move_message(end, move / MESSAGE_MOVES, (int)(move % MESSAGE_MOVES));
	for (move -= MESSAGE_MOVES * end->flying_count; move >= ID_MOVES; move -= ID_MOVES)
		id = id->next;
	return move_id(id, (int)move);
}

static void settle_and_check(void)
{
	for (int side = 0; side < 2; side++) {
		ibcm_tick(&ends[side]->cm);
		while (ends[side]->flying_count > FLYING)
			cm_pair_drop(ends[side], 0);
		for (const struct ibcm_id *id = ends[side]->cm.ids; id; id = id->next)
			check_id(id);
	}
}

static void explore(size_t depth)
{
	struct snapshot here;
	bool final = true;

	settle_and_check();
	assert_true(depth < MAX_DEPTH);
	path[depth] = hash_state();
	for (size_t i = 0; i < depth; i++)
		assert_int_not_equal(path[i], path[depth]); /* no livelock */
	if (!state_set_add(&seen, path[depth]))
		return;

	observe_path(UINT64_MAX);
	observe_path(path[depth] >> 1);
	if (history.sent_count)
		follow_path(sent[history.sent_count - 1].side);
	save(&here);
	for (int side = 0; side < 2; side++) {
		size_t moves = MESSAGE_MOVES * ends[side]->flying_count +
			       ID_MOVES * ends[side]->cm.id_count;

		for (size_t move = 0; move < moves; move++) {
			if (!make_move(ends[side], move))
				continue;
			final = false;
			explore(depth + 1);
			restore(&here);
		}
	}
	final_count += final;
	if (final)
		assert_int_equal(pair.client.cm.id_count + pair.server.cm.id_count,
				 !bounds->peer_to_peer);
}

static void start(struct cm_end *end)
{
	struct ibcm_id *id = cm_pair_new_id(&pair, end, SERVICE);
	struct wire_msg msg;

	id->conn.max_cm_retries = bounds->retries;
	ibcm_draft(id, bounds->request, &msg);
	assert_int_equal(bounds->peer_to_peer ? ibcm_send_req(id, &msg, true) : ibcm_send(id, &msg),
			 0);
}

static void establish(void)
{
	cm_pair_deliver(&pair, &pair.client, 0);
	assert_int_equal(cm_send_draft(pair.server.cm.ids, WIRE_REP), 0);
	cm_pair_deliver(&pair, &pair.server, 0);
	assert_int_equal(cm_send_draft(pair.client.cm.ids, WIRE_RTU), 0);
	cm_pair_deliver(&pair, &pair.client, 0);
}

static void explore_all(void)
{
	cm_pair_init(&pair);
	pair.client.cm.on_event = pair.server.cm.on_event = on_event;
	hold_in_flight = pair.client.cm.send;
	pair.client.cm.send = pair.server.cm.send = note_and_send;
	history = (struct history){ 0 };
	final_count = 0;

	start(&pair.client);
	if (bounds->peer_to_peer)
		start(&pair.server);
	else
		assert_int_equal(ibcm_listen(ibcm_create_id(&pair.server.cm, &pair), SERVICE, 0),
				 0);
	if (bounds->from_established)
		establish();
	explore(0);
	assert_true(final_count > 0);
	print_message("%zu states\n", seen.count);
	state_set_free(&seen);
	cm_pair_free(&pair);
}

static void no_attempt_sticks_leaks_or_ends_twice(void **state)
{
	for (bounds = explorations; bounds < explorations + ARRAY_SIZE(explorations); bounds++)
		explore_all();
	assert_int_equal(all_events, BIT(IBCM_EVENT_COUNT) - 1);
}

int main(void)
{
	const struct CMUnitTest tests[] = { cmocka_unit_test(
		no_attempt_sticks_leaks_or_ends_twice) };

	return cmocka_run_group_tests(tests, NULL, NULL);
}
