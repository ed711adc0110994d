// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
#include "iwarp/iwcm.h"

#include <errno.h>
#include <stdlib.h>

#include "base/alloc.h"

enum action {
	NOTHING,
	CONNECT,
	ACCEPT,
	REJECT,
	CREATE_LISTEN,
	DESTROY_LISTEN,
	CLOSE_QP,
	FAIL_QP,
	TELL_CONSUMER,
};

#define IN(state) BIT(IWCM_##state)

/* A call without a row is refused, and an event without one is dropped. */
static const struct transition {
	uint32_t states;
	enum iwcm_input input;
	enum action action;
	enum iwcm_state next;
} transitions[] = {
	{ IN(IDLE), IWCM_DO_LISTEN, CREATE_LISTEN, IWCM_LISTEN },
	{ IN(IDLE), IWCM_DO_CONNECT, CONNECT, IWCM_CONN_SENT },
	{ IN(CONN_RECV), IWCM_DO_ACCEPT, ACCEPT, IWCM_ACCEPTING },
	{ IN(CONN_RECV), IWCM_DO_REJECT, REJECT, IWCM_IDLE },
	{ IN(ESTABLISHED), IWCM_DO_DISCONNECT, CLOSE_QP, IWCM_CLOSING },
	{ IN(CLOSING), IWCM_DO_DISCONNECT, NOTHING, IWCM_CLOSING },
	{ IN(ESTABLISHED) | IN(CLOSING), IWCM_DO_DISCONNECT_ABRUPTLY, FAIL_QP, IWCM_CLOSING },
	{ IN(IDLE), IWCM_DO_DISCONNECT_ABRUPTLY, NOTHING, IWCM_IDLE },
	{ IN(IDLE), IWCM_DO_DISCONNECT, NOTHING, IWCM_IDLE },

	{ IN(IDLE) | IN(CLOSING), IWCM_DO_DESTROY, NOTHING, IWCM_DESTROYING },
	{ IN(LISTEN), IWCM_DO_DESTROY, DESTROY_LISTEN, IWCM_DESTROYING },
	{ IN(CONN_RECV), IWCM_DO_DESTROY, REJECT, IWCM_DESTROYING },
	{ IN(CONN_SENT) | IN(ACCEPTING) | IN(ESTABLISHED), IWCM_DO_DESTROY, FAIL_QP,
	  IWCM_DESTROYING },

	{ IN(IDLE), IWCM_ON_CONNECT_REQUEST, TELL_CONSUMER, IWCM_CONN_RECV },
	{ IN(CONN_SENT), IWCM_ON_CONNECT_REPLY, TELL_CONSUMER, IWCM_ESTABLISHED },
	{ IN(CONN_SENT), IWCM_ON_CONNECT_FAILURE, TELL_CONSUMER, IWCM_IDLE },
	{ IN(ACCEPTING), IWCM_ON_ESTABLISHED, TELL_CONSUMER, IWCM_ESTABLISHED },
	{ IN(ESTABLISHED), IWCM_ON_DISCONNECT, NOTHING, IWCM_CLOSING },
	{ IN(ESTABLISHED) | IN(CLOSING), IWCM_ON_CLOSE, TELL_CONSUMER, IWCM_IDLE },
};

static const struct transition *find_row(enum iwcm_state state, enum iwcm_input input)
{
	for (size_t i = 0; i < ARRAY_SIZE(transitions); i++)
		if (transitions[i].states & BIT(state) && transitions[i].input == input)
			return &transitions[i];
	return NULL;
}

enum iwcm_state iwcm_next_state(enum iwcm_state state, enum iwcm_input input)
{
	const struct transition *row = find_row(state, input);

	return row ? row->next : state;
}

struct iwcm_id *iwcm_create_id(struct iwcm *cm, void *owner)
{
	struct iwcm_id id = { .cm = cm, .refs = 1, .owner = owner };

	return alloc_copy(&id, sizeof(id));
}

static void put(struct iwcm_id *id)
{
	if (!--id->refs)
		free(id);
}

/* Returns whether there was no breach. */
static bool record(struct iwcm *cm, enum iwcm_breach breach)
{
	if (!cm->first_breach)
		cm->first_breach = breach;
	return !breach;
}

enum iwcm_breach iwcm_verdict(const struct iwcm *cm)
{
	if (cm->first_breach)
		return cm->first_breach;
	return cm->provider_holds ? IWCM_REFERENCE_LEAKED : IWCM_KEPT;
}

void iwcm_hold(struct iwcm_id *id)
{
	id->refs++;
	id->ledger.holds++;
	id->cm->provider_holds++;
}

void iwcm_release(struct iwcm_id *id)
{
	enum iwcm_breach breach = iwcm_ledger_release(&id->ledger);

	record(id->cm, breach);
	if (breach == IWCM_RELEASE_WITHOUT_HOLD)
		return;
	id->cm->provider_holds--;
	put(id);
}

static int attach_qp(struct iwcm_id *id, uint32_t qpn)
{
	id->qp = id->cm->provider->get_qp(id->cm, qpn);
	if (!id->qp)
		return -EINVAL;
	id->cm->provider->add_ref(id->cm, id->qp);
	return 0;
}

static void detach_qp(struct iwcm_id *id)
{
	if (id->qp)
		id->cm->provider->rem_ref(id->cm, id->qp);
	id->qp = NULL;
}

static int open_connection(struct iwcm_id *id,
			   int (*operation)(struct iwcm_id *id, const struct iwcm_params *params),
			   enum iwcm_debt debt, const struct iwcm_params *params)
{
	int err = attach_qp(id, params->qpn);

	if (err)
		return err;
	id->ledger.debt = debt;
	err = operation(id, params);
	if (err)
		record(id->cm, iwcm_ledger_call_failed(&id->ledger, debt));
	return err;
}

static void leave_backlog(struct iwcm_id *id)
{
	if (!id->listener)
		return;
	id->listener->backlog++;
	put(id->listener);
	id->listener = NULL;
}

static int act(struct iwcm_id *id, const struct transition *row, const struct iwcm_params *params)
{
	const struct iwcm_provider *provider = id->cm->provider;

	switch (row->action) {
	case CONNECT:
		return open_connection(id, provider->connect, IWCM_OWES_REPLY, params);
	case ACCEPT:
		return open_connection(id, provider->accept, IWCM_OWES_ESTABLISHED, params);
	case REJECT:
		return provider->reject(id, params);
	case CREATE_LISTEN:
		id->backlog = params->backlog ? params->backlog : IWCM_DEFAULT_BACKLOG;
		return provider->create_listen(id, params);
	case DESTROY_LISTEN:
		return provider->destroy_listen(id, params);
	case CLOSE_QP:
	case FAIL_QP:
		provider->modify_qp(id->qp, row->action == CLOSE_QP ? QP_SQD : QP_ERROR);
		return 0;
	case TELL_CONSUMER:
		id->cm->on_event(id, row->input, params);
		return 0;
	default:
		return 0;
	}
}

static int step(struct iwcm_id *id, enum iwcm_input input, const struct iwcm_params *params)
{
	static const struct iwcm_params none;
	const struct transition *row = find_row(id->state, input);
	enum iwcm_state before = id->state;
	int err;

	if (!row)
		return -EINVAL;

	/* The provider may raise an event before it returns. */
	id->state = row->next;
	err = act(id, row, params ? params : &none);
	if (err && input != IWCM_DO_DESTROY)
		id->state = before;
	if (BIT(id->state) & (IN(IDLE) | IN(CONN_RECV) | IN(DESTROYING)))
		detach_qp(id);
	if (id->state != IWCM_CONN_RECV)
		leave_backlog(id);
	return err;
}

int iwcm_call(struct iwcm_id *id, enum iwcm_input call, const struct iwcm_params *params)
{
	int err = step(id, call, params);

	if (call != IWCM_DO_DESTROY)
		return err;
	put(id);
	return 0;
}

struct iwcm_id *iwcm_raise_request(struct iwcm_id *listener, const struct ip_endpoint *local,
				   const struct ip_endpoint *remote, void *provider_data,
				   const struct iwcm_params *params)
{
	struct iwcm_id *id;

	if (!record(listener->cm,
		    listener->ledger.holds ? IWCM_KEPT : IWCM_EVENT_WITHOUT_REFERENCE) ||
	    listener->state != IWCM_LISTEN || !listener->backlog)
		return NULL;
	id = iwcm_create_id(listener->cm, listener->owner);
	id->listener = listener;
	id->tos = listener->tos;
	listener->refs++;
	listener->backlog--;
	id->local = *local;
	id->remote = *remote;
	id->provider_data = provider_data;
	iwcm_hold(id);
	step(id, IWCM_ON_CONNECT_REQUEST, params);
	return id;
}

void iwcm_raise(struct iwcm_id *id, enum iwcm_input event, const struct iwcm_params *params)
{
	if (record(id->cm, iwcm_ledger_event(&id->ledger, event - IWCM_ON_CONNECT_REPLY)))
		step(id, event, params);
}
