// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/*
 * Every behaviour of two iWARP devices in one attempt, from iw_cm down to TCP. At each point either
 * consumer may make any call, any timer may fire, and any frame in flight may be delivered, dropped
 * or duplicated. The devices are full of pointers, so a state is reached again by replaying its
 * path.
 */
#include <stdlib.h>

#include "base/alloc.h"
#include "iwarp/endpoint.h"
#include "model/model.h"
#include "observer/observer.h"
#include "state_set.h"
#include "support.h"
#include "target/target.h"

#define FLYING 2 /* in each direction; the oldest of more is lost */
#define MAX_DEPTH 80
#define MAX_FRAMES 100
#define FRAME_SIZE 128
#define EVENT(name) BIT(IWCM_ON_##name)

/* docs/architecture.md states these, with the number of states that each gives. */
static const struct bounds {
	bool peer_to_peer, old_server;
	unsigned int drops, duplicates;
} explorations[] = {
	{ .drops = 1 },
	{ .duplicates = 1 },
	{ .peer_to_peer = true },
	{ .old_server = true },
}, *bounds;

struct frame {
	size_t len;
	uint8_t bytes[FRAME_SIZE];
};

static struct end {
	struct net_host host;
	struct mpa_device device;
	struct iwcm_id *id;
	struct iwcm_qp *qp;
	uint32_t events; /* BIT() of each that the id has had */
	bool opened;
	size_t flying[FLYING + 1], flying_count; /* as indices into `sent` */
} ends[2];

static struct iwcm_id *listener;
static struct frame sent[MAX_FRAMES];
static size_t sent_count, drops, duplicates, final_count;
static uint64_t hashes[MAX_DEPTH];
static unsigned int path[MAX_DEPTH];
static struct state_set seen;
static uint32_t all_events;

static void forget_frame(struct end *end, size_t index)
{
	memmove(end->flying + index, end->flying + index + 1,
		(--end->flying_count - index) * sizeof(end->flying[0]));
}

static void transmit(void *link, const uint8_t *bytes, size_t len)
{
	struct end *end = link;

	assert_true(sent_count < MAX_FRAMES && len <= FRAME_SIZE);
	sent[sent_count].len = len;
	memcpy(sent[sent_count].bytes, bytes, len);
	end->flying[end->flying_count++] = sent_count++;
	if (end->flying_count > FLYING)
		forget_frame(end, 0);
}

static void on_event(struct iwcm_id *id, enum iwcm_input event, const struct iwcm_params *params)
{
	static const uint32_t outcomes = EVENT(CONNECT_REPLY) | EVENT(CONNECT_FAILURE);
	struct end *end = id->owner;

	all_events |= BIT(event);
	assert_false(end->events & (BIT(event) | EVENT(CLOSE) | EVENT(CONNECT_FAILURE)));
	assert_false(BIT(event) & outcomes && end->events & outcomes);
	end->events |= BIT(event);
	end->id = id;
}

static int call(struct end *end, enum iwcm_input input)
{
	return iwcm_call(end->id, input,
			 &(struct iwcm_params){ "x", 1, 1, 1, end->qp->attributes.number });
}

static void set_up(void)
{
	struct target addresses = target_model(WIRE_IWARP);

	sent_count = drops = duplicates = 0;
	for (int side = 0; side < 2; side++) {
		const struct net_identity *peer = side ? &addresses.tester : &addresses.device;
		struct end *end = &ends[side];

		*end = (struct end){ .host = { .self = side ? addresses.device : addresses.tester,
					       .random = side,
					       .transmit = transmit,
					       .link = end,
					       .neighbours = { { peer->v4, peer->mac, true } },
					       .neighbour_count = 1 } };
		mpa_device_init(&end->device, &end->host);
		end->device.cm.on_event = on_event;
		end->device.settings.peer_to_peer = bounds->peer_to_peer;
		end->device.settings.enhanced = !side || !bounds->old_server;
		end->device.settings.fall_back = bounds->old_server;
		end->qp = mpa_create_qp(&end->device);
	}
	listener = iwcm_create_id(&ends[1].device.cm, &ends[1]);
	listener->local = (struct ip_endpoint){ addresses.device.v4, 7000 };
	assert_int_equal(iwcm_call(listener, IWCM_DO_LISTEN, NULL), 0);
	ends[0].id = iwcm_create_id(&ends[0].device.cm, &ends[0]);
	ends[0].id->local.port = 5000;
	ends[0].id->remote = listener->local;
	assert_int_equal(call(&ends[0], IWCM_DO_CONNECT), 0);
	ends[0].opened = true;
}

/* From any state, destroying everything must leave nothing behind and no breach. */
static void tear_down(void)
{
	iwcm_call(listener, IWCM_DO_DESTROY, NULL);
	for (struct end *end = ends; end < ends + 2; end++) {
		if (end->id)
			iwcm_call(end->id, IWCM_DO_DESTROY, NULL);
		mpa_destroy_qp(&end->device, end->qp);
		mpa_device_tick(&end->device);
		assert_true(!end->device.endpoints && !end->device.qps);
		assert_int_equal(iwcm_verdict(&end->device.cm), IWCM_KEPT);
		net_host_free(&end->host);
	}
}

enum {
	DELIVER,
	DROP,
	DUPLICATE,
	FRAME_MOVES,
	FIRST_CALL = FLYING * FRAME_MOVES,
	MPA_TIMER = FIRST_CALL + IWCM_DO_DESTROY - IWCM_DO_ACCEPT + 1,
	TCP_TIMER,
	MOVES
};

static bool move_frame(struct end *end, size_t index, unsigned int move)
{
	size_t frame = end->flying[index];

	if (index >= end->flying_count || (move == DROP && drops == bounds->drops) ||
	    (move == DUPLICATE && duplicates == bounds->duplicates))
		return false;
	drops += move == DROP;
	duplicates += move == DUPLICATE;
	if (move != DUPLICATE)
		forget_frame(end, index);
	if (move != DROP)
		net_host_input(&ends[end == ends].host, sent[frame].bytes, sent[frame].len);
	return true;
}

static bool move_consumer(struct end *end, enum iwcm_input input)
{
	enum iwcm_state before = end->id ? end->id->state : IWCM_IDLE;
	size_t frames = sent_count;
	int err;

	if (!end->id)
		return false;
	err = call(end, input);
	if (input == IWCM_DO_DESTROY)
		end->id = NULL;
	else if (err)
		assert_true(end->id->state == before && sent_count == frames);
	end->opened |= !err && input == IWCM_DO_ACCEPT;
	return !end->id || end->id->state != before || sent_count != frames;
}

/* TCP resends only once nothing is in flight: an earlier resend would be one more duplicate. */
static bool fire_timer(struct end *end, bool of_tcp)
{
	for (struct mpa_endpoint *each = end->device.endpoints; each && !of_tcp; each = each->next)
		if (each->timer != NEVER)
			return !(each->timer = 0);
	if (!of_tcp || ends[0].flying_count || ends[1].flying_count)
		return false;
	for (struct tcp_conn *each = end->host.tcp_conns; each; each = each->next)
		if (each->timer != NEVER)
			return !(each->timer = 0);
	return false;
}

static bool make_move(unsigned int number)
{
	struct end *end = &ends[number / MOVES];
	unsigned int move = number % MOVES;
	bool moved = move < FIRST_CALL	? move_frame(end, move / FRAME_MOVES, move % FRAME_MOVES)
		     : move < MPA_TIMER ? move_consumer(end, IWCM_DO_ACCEPT + move - FIRST_CALL)
					: fire_timer(end, move == TCP_TIMER);

	for (int side = 0; moved && side < 2; side++) {
		net_host_tick(&ends[side].host);
		mpa_device_tick(&ends[side].device);
		net_host_tick(&ends[side].host);
	}
	return moved;
}

static uint64_t hash_end(const struct end *end)
{
	uint64_t hash = HASH_OF(end->events, end->opened, end->id ? 1 + end->id->state : 0),
		 sum = 0;

	for (const struct mpa_endpoint *each = end->device.endpoints; each; each = each->next)
		hash = HASH_OF(hash, each->state, each->stream.own.enhanced, !each->id);
	for (const struct tcp_conn *tcp = end->host.tcp_conns; tcp; tcp = tcp->next)
		hash = HASH_OF(hash, tcp->phase, tcp->fin_wanted, tcp->fin_acked, tcp->fin_received,
			       tcp->unacked, tcp->next_to_send, tcp->next_expected, tcp->resends,
			       tcp->outgoing.len, !tcp->handler);
	for (size_t i = 0; i < end->flying_count; i++)
		sum += hash_bytes(sent[end->flying[i]].bytes, sent[end->flying[i]].len);
	return HASH_OF(hash, sum, end->host.random);
}

/* A consumer that is owed an outcome has a timer running for it. */
static void check_end(const struct end *end)
{
	const struct mpa_endpoint *endpoint = end->qp->provider_data;
	uint32_t outcomes = EVENT(CONNECT_REPLY) | EVENT(CONNECT_FAILURE) | EVENT(ESTABLISHED);
	uint32_t endings = EVENT(CONNECT_FAILURE) | EVENT(CLOSE);

	assert_int_equal(end->device.cm.first_breach, IWCM_KEPT);
	if (!end->id || !end->opened)
		return;
	assert_int_equal(!endpoint, !!(end->events & endings));
	assert_int_equal(end->qp->refs, 1 + !!endpoint);
	if (!(end->events & outcomes) || end->id->state == IWCM_CLOSING)
		assert_true(endpoint && endpoint->timer != NEVER);
}

static void ignore_connection(void *owner, const struct observed *connection)
{
}

static void fail_on_violation(void *owner, enum rule_id rule, uint64_t frame, const char *detail)
{
	fail_msg("frame %d of the path: %s", (int)frame, detail);
}

/* Shows the monitor those of the path's frames that @kept has a bit for. */
static void observe_path(uint64_t kept)
{
	struct observer observer = { ignore_connection, fail_on_violation };

	for (size_t i = 0; i < sent_count; i++)
		if (kept >> i % 64 & 1)
			observer_see(&observer, LINK_ETHERNET, sent[i].bytes, sent[i].len);
	observer_finish(&observer);
}

static void replay(size_t depth)
{
	tear_down();
	set_up();
	for (size_t i = 0; i < depth; i++)
		make_move(path[i]);
}

static void explore(size_t depth)
{
	bool final = true;

	check_end(&ends[0]);
	check_end(&ends[1]);
	assert_true(depth < MAX_DEPTH);
	hashes[depth] = HASH_OF(hash_end(&ends[0]), hash_end(&ends[1]), drops, duplicates);
	for (size_t i = 0; i < depth; i++)
		assert_int_not_equal(hashes[i], hashes[depth]); /* no livelock */
	if (!state_set_add(&seen, hashes[depth]))
		return;

	observe_path(UINT64_MAX);
	observe_path(hashes[depth] | hashes[depth] >> 7);
	for (path[depth] = 0; path[depth] < 2 * MOVES; path[depth]++) {
		if (!make_move(path[depth]))
			continue;
		final = false;
		explore(depth + 1);
		replay(depth);
	}
	final_count += final;
	for (int side = 0; final && side < 2; side++)
		assert_true(!ends[side].device.endpoints && !ends[side].host.tcp_conns);
}

static void no_attempt_sticks_leaks_or_ends_twice(void **state)
{
	for (bounds = explorations; bounds < explorations + ARRAY_SIZE(explorations); bounds++) {
		final_count = 0;
		set_up();
		explore(0);
		tear_down();
		assert_true(final_count > 0);
		print_message("%zu states\n", seen.count);
		state_set_free(&seen);
	}
	assert_int_equal(all_events, EVENT(CONNECT_REQUEST) | EVENT(CONNECT_REPLY) |
					     EVENT(CONNECT_FAILURE) | EVENT(ESTABLISHED) |
					     EVENT(CLOSE));
}

int main(void)
{
	const struct CMUnitTest tests[] = { cmocka_unit_test(
		no_attempt_sticks_leaks_or_ends_twice) };

	return cmocka_run_group_tests(tests, NULL, NULL);
}
