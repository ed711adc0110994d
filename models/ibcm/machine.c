// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/* Ids, their timers, and the running of transitions. */
#include <errno.h>
#include <stdlib.h>

#include "base/alloc.h"
#include "ibcm/ibcm.h"

static const struct {
	enum wire_type type;
	enum ibcm_reason reason;
} outputs[] = {
	[IBCM_SEND_REQ] = { .type = WIRE_REQ },
	[IBCM_SEND_REP] = { .type = WIRE_REP },
	[IBCM_SEND_RTU] = { .type = WIRE_RTU },
	[IBCM_SEND_MRA] = { .type = WIRE_MRA },
	[IBCM_SEND_DREQ] = { .type = WIRE_DREQ },
	[IBCM_SEND_DREP] = { .type = WIRE_DREP },
	[IBCM_SEND_REJ] = { WIRE_REJ, IBCM_REJ_CONSUMER },
	[IBCM_SEND_REJ_TIMEOUT] = { WIRE_REJ, IBCM_REJ_TIMEOUT },
	[IBCM_SEND_REJ_STALE] = { WIRE_REJ, IBCM_REJ_STALE },
	[IBCM_SEND_REJ_NO_SERVICE] = { WIRE_REJ, IBCM_REJ_BAD_SERVICE_ID },
	[IBCM_SEND_REJ_NO_ID] = { WIRE_REJ, IBCM_REJ_BAD_COMM_ID },
};

struct ibcm_id *ibcm_create_id(struct ibcm *cm, void *owner)
{
	struct ibcm_id *id = alloc_zeroed(sizeof(*id));

	*id = (struct ibcm_id){ .next = cm->ids, .cm = cm, .owner = owner, .timer = NEVER };
	ibcm_conn_init(&id->conn, cm->next_comm_id++, cm->guid);
	cm->ids = id;
	cm->id_count++;
	return id;
}

int ibcm_listen(struct ibcm_id *id, uint64_t service_id)
{
	if (id->state != IBCM_IDLE)
		return -EINVAL;
	for (const struct ibcm_id *other = id->cm->ids; other; other = other->next)
		if (other->state == IBCM_LISTEN && other->conn.service_id == service_id)
			return -EADDRINUSE;
	id->conn.service_id = service_id;
	id->state = IBCM_LISTEN;
	return 0;
}

static int compose(struct ibcm_id *id, enum ibcm_output output, const struct ibcm_extras *extras)
{
	struct wire_msg msg;

	ibcm_conn_fill(&id->conn, outputs[output].type, &msg);
	if (msg.type == WIRE_REJ)
		ibcm_conn_set_reason(&id->conn, &msg,
				     extras && extras->reason ? extras->reason
							      : outputs[output].reason);
	if (extras && wire_set_private(&msg, extras->private_data, extras->private_len))
		return -EMSGSIZE;
	ibcm_conn_learn(&id->conn, &msg, true);
	id->last_sent = msg;
	return 0;
}

static void set_timer(struct ibcm_id *id, enum ibcm_timer action, const struct wire_msg *cause)
{
	nsec_t now = *id->cm->now;

	switch (action) {
	case IBCM_TIMER_KEEP:
		break;
	case IBCM_TIMER_STOP:
		id->timer = NEVER;
		break;
	case IBCM_TIMER_START:
	case IBCM_TIMER_RETRY:
		id->retries_left =
			action == IBCM_TIMER_START ? id->conn.max_cm_retries : id->retries_left - 1;
		id->timer = now + ibcm_conn_retry_interval(&id->conn, id->last_sent.type);
		break;
	case IBCM_TIMER_SERVICE:
		id->timer = now + ibcm_time(wire_get(cause, F_MRA_SERVICE_TIMEOUT)) +
			    ibcm_time(id->conn.ack_timeout) / 2;
		break;
	case IBCM_TIMER_TIME_WAIT:
		id->retries_left = 0;
		id->timer = now + ibcm_conn_time_wait(&id->conn);
		break;
	}
}

int ibcm_step(struct ibcm_id *id, enum ibcm_input input, const struct wire_msg *cause,
	      const struct ibcm_extras *extras)
{
	const struct ibcm_transition *row = ibcm_transition_find(id->state, input);
	struct ibcm *cm = id->cm;

	if (!row)
		return -EINVAL;
	/* A repeated REQ or REP must not change what was agreed. */
	if (cause && (row->next != IBCM_SAME_STATE || cause->type == WIRE_DREQ))
		ibcm_conn_learn(&id->conn, cause, false);
	if (row->output != IBCM_SEND_NOTHING) {
		if (row->output != IBCM_SEND_LAST_AGAIN && compose(id, row->output, extras))
			return -EMSGSIZE;
		cm->send(cm->link, &id->conn.peer.gid, &id->last_sent);
	}
	set_timer(id, row->timer, cause);
	if (row->next != IBCM_SAME_STATE)
		id->state = row->next;

	if (row->event == IBCM_NO_EVENT)
		return 0;
	if (id->owner)
		cm->on_event(id, row->event, cause);
	else
		ibcm_step(id, IBCM_DO_ABORT, NULL, NULL);
	return 0;
}

int ibcm_call(struct ibcm_id *id, enum ibcm_input call, const struct ibcm_extras *extras)
{
	return ibcm_step(id, call, NULL, extras);
}

void ibcm_destroy_id(struct ibcm_id *id)
{
	id->owner = NULL;
	ibcm_step(id, IBCM_DO_ABORT, NULL, NULL);
}

static bool is_spent(const struct ibcm_id *id)
{
	return !id->owner && id->state == IBCM_IDLE;
}

nsec_t ibcm_deadline(const struct ibcm *cm)
{
	nsec_t deadline = NEVER;

	for (const struct ibcm_id *id = cm->ids; id; id = id->next)
		deadline = LESSER(deadline, is_spent(id) ? *cm->now : id->timer);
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
			ibcm_step(id, id->retries_left ? IBCM_TIMEOUT : IBCM_LAST_TIMEOUT, NULL,
				  NULL);
	for (struct ibcm_id **link = &cm->ids; *link;)
		if (is_spent(*link))
			unlink_and_free(cm, link);
		else
			link = &(*link)->next;
}

void ibcm_free(struct ibcm *cm)
{
	while (cm->ids)
		unlink_and_free(cm, &cm->ids);
}
