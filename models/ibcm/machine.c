// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
#include "ibcm/machine.h"

#include <errno.h>
#include <stdlib.h>

#include "base/alloc.h"
#include "base/minmax.h"
#include "ibcm/reject.h"

struct ibcm_id *ibcm_create_id(struct ibcm *cm, void *owner)
{
	struct ibcm_id *id = alloc_zeroed(sizeof(*id));

	*id = (struct ibcm_id){ .next = cm->ids, .cm = cm, .owner = owner, .timer = NEVER };
	ibcm_conn_init(&id->conn, cm->next_comm_id++, cm->guid);
	cm->ids = id;
	cm->id_count++;
	return id;
}

void ibcm_draft(const struct ibcm_id *id, enum wire_type type, struct wire_msg *draft)
{
	ibcm_conn_fill(&id->conn, type, draft);
	if (type == WIRE_MRA && BIT(id->state) & IBCM_CONNECTED_STATES) {
		wire_set(draft, F_MRA_MESSAGE, IBCM_ABOUT_OTHER);
		wire_set(draft, F_MAD_TID, id->conn.lap_tid);
	}
}

static void learn(struct ibcm_id *id, const struct wire_msg *msg, bool sent)
{
	ibcm_conn_learn(&id->conn, msg, sent);
	if (msg->type == WIRE_REQ) {
		id->primary = ibcm_path_read(msg, false, sent);
		id->alternate = ibcm_path_read(msg, true, sent);
	} else if (msg->type == WIRE_REP && wire_get(msg, F_REP_FAILOVER)) {
		id->alternate = (struct ibcm_path){ 0 };
	} else if (msg->type == WIRE_LAP) {
		id->proposed = ibcm_path_read(msg, true, sent);
	} else if (msg->type == WIRE_APR && !wire_get(msg, F_APR_STATUS)) {
		id->alternate = id->proposed;
	}
}

static void load_kept(const struct ibcm_kept *kept, struct wire_msg *msg)
{
	wire_init(msg, kept->type);
	memcpy(msg->data, kept->mad, WIRE_MAD_SIZE);
}

static void compose(const struct ibcm_id *id, const struct ibcm_output *output,
		    struct wire_msg *msg)
{
	ibcm_draft(id, output->type, msg);
	if (msg->type == WIRE_REJ) {
		ibcm_rej_set_reason(msg, &id->conn, output->code);
	} else if (msg->type == WIRE_SIDR_REP) {
		wire_set(msg, F_SIDR_REP_STATUS, output->code);
		wire_set(msg, F_SIDR_REP_QPN, 0);
	} else if (msg->type == WIRE_DREP && id->answer.type == WIRE_DREP) {
		/* With the consumer's private data, for whichever DREQ came last. */
		load_kept(&id->answer, msg);
		wire_set(msg, F_MAD_TID, id->conn.peer.dreq_tid);
	}
}

static void emit(struct ibcm_id *id, const struct ibcm_transition *row,
		 const struct wire_msg *given)
{
	bool is_request = row->timer == IBCM_TIMER_START || row->timer == IBCM_TIMER_RETRY;
	struct ibcm_kept *kept = is_request ? &id->request : &id->answer;
	struct wire_msg msg;

	if (row->output.how == IBCM_SEND_AGAIN) {
		load_kept(kept, &msg);
	} else {
		if (row->output.how == IBCM_SEND_GIVEN && given)
			msg = *given;
		else
			compose(id, &row->output, &msg);
		learn(id, &msg, true);
		kept->type = msg.type;
		memcpy(kept->mad, msg.data, WIRE_MAD_SIZE);
	}
	id->cm->send(id->cm->link, &id->conn.peer.gid, &msg);
}

static nsec_t duration(const struct ibcm_id *id, enum ibcm_timer action,
		       const struct wire_msg *cause)
{
	const struct ibcm_conn *conn = &id->conn;
	nsec_t round_trip = ibcm_time(conn->ack_timeout);

	switch (action) {
	case IBCM_TIMER_SERVICE:
		return ibcm_time(wire_get(cause, F_MRA_SERVICE_TIMEOUT)) + round_trip / 2;
	case IBCM_TIMER_TIME_WAIT:
		return ibcm_conn_time_wait(conn);
	case IBCM_TIMER_LINGER:
		return (nsec_t)(1 + conn->max_cm_retries) *
		       (ibcm_time(conn->self.cm_timeout) + round_trip);
	default:
		return ibcm_conn_retry_interval(conn, id->request.type);
	}
}

static void set_timer(struct ibcm_id *id, enum ibcm_timer action, const struct wire_msg *cause)
{
	if (action == IBCM_TIMER_KEEP)
		return;
	id->timer = action == IBCM_TIMER_STOP ? NEVER : *id->cm->now + duration(id, action, cause);
	if (action == IBCM_TIMER_START)
		id->retries_left = id->conn.max_cm_retries;
	else if (action == IBCM_TIMER_RETRY)
		id->retries_left--;
	else if (action != IBCM_TIMER_SERVICE)
		id->retries_left = 0;
}

int ibcm_step(struct ibcm_id *id, enum ibcm_input input, const struct wire_msg *msg)
{
	const struct ibcm_transition *row = ibcm_transition_find(id->state, input);
	const struct wire_msg *cause = input > IBCM_DO_ABORT ? msg : NULL;

	if (!row)
		return -EINVAL;
	/* A repeated request must not change what was agreed. */
	if (cause && (row->next != IBCM_SAME_STATE || cause->type == WIRE_DREQ))
		learn(id, cause, false);
	if (row->output.how != IBCM_SEND_NOTHING)
		emit(id, row, msg);
	set_timer(id, row->timer, cause);
	if (row->next != IBCM_SAME_STATE)
		id->state = row->next;

	if (row->event == IBCM_NO_EVENT)
		return 0;
	if (id->owner)
		id->cm->on_event(id, row->event, cause);
	else
		ibcm_step(id, IBCM_DO_ABORT, NULL);
	return 0;
}

void ibcm_destroy_id(struct ibcm_id *id)
{
	id->owner = NULL;
	ibcm_step(id, IBCM_DO_ABORT, NULL);
}

static bool is_finished(const struct ibcm_id *id)
{
	return !id->owner && id->state == IBCM_IDLE;
}

nsec_t ibcm_deadline(const struct ibcm *cm)
{
	nsec_t deadline = NEVER;

	for (const struct ibcm_id *id = cm->ids; id; id = id->next)
		deadline = MIN(deadline, is_finished(id) ? *cm->now : id->timer);
	return deadline;
}

static void unlink_and_free(struct ibcm *cm, struct ibcm_id **link)
{
	struct ibcm_id *id = *link;

	*link = id->next;
	cm->id_count--;
	free(id);
}

void ibcm_tick(struct ibcm *cm)
{
	for (struct ibcm_id *id = cm->ids; id; id = id->next)
		if (id->timer <= *cm->now)
			ibcm_step(id, id->retries_left ? IBCM_TIMEOUT : IBCM_LAST_TIMEOUT, NULL);
	for (struct ibcm_id **link = &cm->ids; *link;)
		if (is_finished(*link))
			unlink_and_free(cm, link);
		else
			link = &(*link)->next;
}

void ibcm_free(struct ibcm *cm)
{
	while (cm->ids)
		unlink_and_free(cm, &cm->ids);
}
