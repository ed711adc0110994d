// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/* After a scenario's last step: everything must come apart, and leave nothing behind. */
#include "base/minmax.h"
#include "exec/session.h"

/* Memory goes back late: through work queues, through RCU, and after TimeWait. */
#define LEAK_GRACE (10 * SEC)
#define LONGEST_TIME_WAIT (120 * SEC)
#define FIRST_PAUSE (200 * MSEC)

static nsec_t longest_time_wait(const struct tester *tester)
{
	nsec_t longest = 0;

	/* The device's may be the sum of both parts, rounded up to a power of two. */
	for (size_t i = 0; tester->protocol == WIRE_IBCM && i < tester->conn_count; i++) {
		const struct ibcm_conn *conn = &tester->conns[i]->ib;
		nsec_t time = ibcm_time(MAX(conn->ack_timeout, conn->self.ack_delay));

		longest = MAX(longest, 2 * time);
	}
	return longest;
}

const char *session_leaks(struct session *session, bool last, bool in_time_wait)
{
	size_t tag = agent_client_call(&session->agent, "health last=%d in_timewait=%d", last,
				       in_time_wait);
	const struct line *reply = session_await_or_hang(session, tag, "the memory check");

	if (reply && line_number(reply, "error", 0))
		text_add(&session->error, "the agent cannot check the device's memory: %s",
			 strerror((int)line_number(reply, "error", 0)));
	return reply ? line_value(reply, "text") : NULL;
}

static void check_memory(struct session *session)
{
	nsec_t time_wait = longest_time_wait(&session->tester), waited = 0, pause = FIRST_PAUSE;
	bool can_wait = time_wait <= LONGEST_TIME_WAIT;
	const char *leaks;

	for (;; waited += pause, pause = MIN(2 * pause, 2 * SEC)) {
		bool last = waited >= LEAK_GRACE + (can_wait ? time_wait : 0);

		leaks = session_leaks(session, last, !can_wait);
		if (!leaks || last || !session_pump_until(session, session_now(session) + pause))
			break;
	}
	if (leaks && !session_has_ended(session))
		text_add(&session->crash, "leak: still allocated after teardown: %s", leaks);
}

/* A driver lets go of a connection once its close is through. */
static void await_releases(struct session *session)
{
	nsec_t deadline = session_now(session) + session_scale(session, LEAK_GRACE);

	while (session_await_or_hang(session, agent_client_call(&session->agent, "sync"),
				     "reading probes") &&
	       iwcm_audit(session->probes, session->probe_count, true, NULL) &&
	       session_now(session) < deadline)
		session_pump_until(session, session_now(session) + FIRST_PAUSE);
}

size_t session_hang_up(struct session *session)
{
	tester_hang_up(&session->tester);
	if (session->target->without_agent)
		tester_say_goodbye(&session->tester);
	/* A fuzzer can race a reset with a destroy if it wants to. Not every input should do so. */
	if (session->tester.fuzzing && session->tester.host.tcp_conns)
		session_idle(session);
	return agent_client_call(&session->agent, "reset");
}

void session_tear_down(struct session *session)
{
	nsec_t start;

	if (session_has_ended(session))
		return;
	start = session_now(session);
	session_await_or_hang(session, session_hang_up(session), "destroying the ids");
	if (session->probe_count && !session_has_ended(session))
		await_releases(session);
	/* A kernel that has crashed at once had no time to let go. */
	session->torn_down = !session_has_ended(session) ||
			     (session->crash.len && session_now(session) - start > LEAK_GRACE);
	if (session->target->checks_memory && !session_has_ended(session))
		check_memory(session);
}
