// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
#include "exec/run_network.h"

#include "net/groups.h"

static void add_remark(struct runner *runner, const struct run_conn *conn, const struct step *step)
{
	trace_add_text(&runner->session.tester.trace, session_now(&runner->session), TRACE_REMARK,
		       conn ? conn->wire->index : TRACE_NO_CONN, step->text);
}

bool run_network(struct runner *runner, const struct step *step)
{
	struct run_conn *conn;

	if (runner->conns[step->conn].wire)
		return runner_error(runner, "'%s' must be a connection's first step",
				    step->kind == STEP_VLAN ? "vlan" : "network");
	conn = runner_conn(runner, step);
	if (conn)
		tester_move_to(conn->wire, step->action);
	return conn;
}

bool run_neighbour(struct runner *runner, const struct step *step)
{
	struct tester *tester = &runner->session.tester;

	add_remark(runner, NULL, step);
	if (step->action == NEIGHBOUR_MOVE)
		tester_move(tester);
	else
		tester->host.hides = step->action == NEIGHBOUR_IGNORE;
	return true;
}

bool run_group(struct runner *runner, const struct step *step)
{
	struct session *session = &runner->session;
	struct net_host *host = &session->tester.host;
	bool joined = step->action;
	struct ip_addr group;
	struct value value;
	nsec_t deadline;

	if (!runner_value(runner, step->amount, &value) || !session_settle(session))
		return false;
	group = value_address(&value);
	if (ip_addr_is_one_host(&group) || ip_addr_is_any(&group))
		return runner_error(runner, "this is not the address of a multicast group");
	add_remark(runner, NULL, step);
	groups_query(host, &group);
	deadline = session_now(session) +
		   session_scale(session, joined ? REPLY_TIMEOUT : 2 * GROUPS_ANSWER_TIME);
	while (!host->group_has_member && session_now(session) < deadline)
		if (!session_pump(session, deadline))
			return false;
	if (!host->group_has_member && !session_settle(session))
		return false;
	runner->missed_in_time |= host->group_has_member != joined;
	if (host->group_has_member != joined)
		runner_break(runner, step, "expected %s for the group, got %s",
			     joined ? "a report" : "no report", joined ? "none" : "one");
	return true;
}

bool run_rc_send(struct runner *runner, const struct step *step)
{
	const struct key key = { "rc_send", VALUE_BYTES, TESTER_MAX_RC_SEND };
	struct run_conn *conn = runner_conn(runner, step);
	struct value value;

	if (!conn || !runner_value_for(runner, step->amount, &key, &value))
		return false;
	if (!conn->wire->ib.peer.qpn)
		return runner_error(runner,
				    "the device has named no QP yet; recv its REQ or REP first");
	add_remark(runner, conn, step);
	conn->last_stimulus = session_now(&runner->session);
	tester_send_rc(conn->wire, value.bytes, value.len);
	return session_pump(&runner->session, 0);
}
