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

struct iwcm_id *iwcm_create_id(struct iwcm *cm, void *owner)
{
	struct iwcm_id id = { .cm = cm, .refs = 1, .owner = owner };

	return alloc_copy(&id, sizeof(id));
}

void iwcm_hold(struct iwcm_id *id)
{
	id->refs++;
}

void iwcm_release(struct iwcm_id *id)
{
	if (!--id->refs)
		free(id);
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

static int act(struct iwcm_id *id, const struct transition *row, const struct iwcm_params *params)
{
	const struct iwcm_provider *provider = id->cm->provider;

	switch (row->action) {
	case CONNECT:
		return attach_qp(id, params->qpn) ? -EINVAL : provider->connect(id, params);
	case ACCEPT:
		return attach_qp(id, params->qpn) ? -EINVAL : provider->accept(id, params);
	case REJECT:
		return provider->reject(id, params);
	case CREATE_LISTEN:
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
	const struct transition *row = transitions;
	enum iwcm_state before = id->state;
	int err;

	while (!(row->states & BIT(before) && row->input == input))
		if (++row == transitions + ARRAY_SIZE(transitions))
			return -EINVAL;

	/* The provider may raise an event before it returns. */
	id->state = row->next;
	err = act(id, row, params ? params : &none);
	if (err && input != IWCM_DO_DESTROY)
		id->state = before;
	if (BIT(id->state) & (IN(IDLE) | IN(CONN_RECV) | IN(DESTROYING)))
		detach_qp(id);
	return err;
}

int iwcm_call(struct iwcm_id *id, enum iwcm_input call, const struct iwcm_params *params)
{
	int err = step(id, call, params);

	if (call != IWCM_DO_DESTROY)
		return err;
	iwcm_release(id);
	return 0;
}

struct iwcm_id *iwcm_raise_request(struct iwcm_id *listener, const struct ip_endpoint *local,
				   const struct ip_endpoint *remote, void *provider_data,
				   const struct iwcm_params *params)
{
	struct iwcm_id *id = iwcm_create_id(listener->cm, listener->owner);

	id->local = *local;
	id->remote = *remote;
	id->provider_data = provider_data;
	iwcm_hold(id);
	step(id, IWCM_ON_CONNECT_REQUEST, params);
	return id;
}

void iwcm_raise(struct iwcm_id *id, enum iwcm_input event, const struct iwcm_params *params)
{
	step(id, event, params);
}
