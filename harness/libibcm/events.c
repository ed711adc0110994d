// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
#include <stdlib.h>

#include "device.h"

/* An event with all that it points to. */
struct whole_event {
	struct ib_cm_event outer;
	struct ucm_id *counted_against;
	struct ibv_sa_path_rec primary, alternate;
	uint8_t data[UINT8_MAX], info[UINT8_MAX];
};

static void adopt_request(struct ucm_id *request, const struct ib_cm_id *listener, uint32_t handle)
{
	struct ucm_device *device = ucm_device_of(listener);

	request->outer = (struct ib_cm_id){ listener->context, listener->device, handle };
	pthread_mutex_lock(&device->lock);
	request->next = device->requests;
	request->link = &device->requests;
	if (request->next)
		request->next->link = &request->next;
	device->requests = request;
	pthread_cond_broadcast(&device->changed);
	pthread_mutex_unlock(&device->lock);
}

/*
 * The kernel learns a request's cookie only with the REP. The thread that read the request may
 * still be on its way to adopting it.
 */
static struct ucm_id *find_id(struct ucm_device *device, const struct ucm_event *reply)
{
	struct ucm_id *id =
		(struct ucm_id *)(uintptr_t)reply->cookie; // NOLINT(performance-no-int-to-ptr)

	pthread_mutex_lock(&device->lock);
	while (!id) {
		for (id = device->requests; id && id->outer.handle != reply->handle;)
			id = id->next;
		if (!id)
			pthread_cond_wait(&device->changed, &device->lock);
	}
	pthread_mutex_unlock(&device->lock);
	return id;
}

static void decode_req(struct whole_event *event, struct ucm_event *reply)
{
	const struct ucm_req_event *req = &reply->req;

	ibv_copy_path_rec_from_kern(&event->primary, &reply->req.primary_path);
	ibv_copy_path_rec_from_kern(&event->alternate, &reply->req.alternate_path);
	event->outer.param.req_rcvd = (struct ib_cm_req_event_param){
		.listen_id = &event->counted_against->outer,
		.port = req->port,
		.primary_path = reply->present & UCM_HAS_PRIMARY ? &event->primary : NULL,
		.alternate_path = reply->present & UCM_HAS_ALTERNATE ? &event->alternate : NULL,
		.remote_ca_guid = req->ca_guid,
		.remote_qkey = req->qkey,
		.remote_qpn = req->qpn,
		.qp_type = req->qp_type,
		.starting_psn = req->psn,
		.responder_resources = req->responder_resources,
		.initiator_depth = req->initiator_depth,
		.local_cm_response_timeout = req->local_cm_timeout,
		.flow_control = req->flow_control,
		.remote_cm_response_timeout = req->remote_cm_timeout,
		.retry_count = req->retry_count,
		.rnr_retry_count = req->rnr_retry_count,
		.srq = req->srq,
	};
}

static struct ib_cm_rep_event_param decode_rep(const struct ucm_rep_event *rep)
{
	return (struct ib_cm_rep_event_param){
		.remote_ca_guid = rep->ca_guid,
		.remote_qkey = rep->qkey,
		.remote_qpn = rep->qpn,
		.starting_psn = rep->psn,
		.responder_resources = rep->responder_resources,
		.initiator_depth = rep->initiator_depth,
		.target_ack_delay = rep->target_ack_delay,
		.failover_accepted = rep->failover,
		.flow_control = rep->flow_control,
		.rnr_retry_count = rep->rnr_retry_count,
		.srq = rep->srq,
	};
}

static void decode(struct whole_event *event, struct ucm_event *reply)
{
	struct ib_cm_event *outer = &event->outer;

	outer->event = reply->type;
	outer->private_data = reply->present & UCM_HAS_DATA ? event->data : NULL;
	switch (outer->event) {
	case IB_CM_REQ_RECEIVED:
		decode_req(event, reply);
		break;
	case IB_CM_REP_RECEIVED:
		outer->param.rep_rcvd = decode_rep(&reply->rep);
		break;
	case IB_CM_MRA_RECEIVED:
		outer->param.mra_rcvd.service_timeout = reply->service_timeout;
		break;
	case IB_CM_REJ_RECEIVED:
		outer->param.rej_rcvd =
			(struct ib_cm_rej_event_param){ reply->status, event->info };
		break;
	case IB_CM_LAP_RECEIVED:
		ibv_copy_path_rec_from_kern(&event->alternate, &reply->lap_path);
		outer->param.lap_rcvd.alternate_path = &event->alternate;
		break;
	case IB_CM_APR_RECEIVED:
		outer->param.apr_rcvd =
			(struct ib_cm_apr_event_param){ reply->status, event->info };
		break;
	case IB_CM_SIDR_REQ_RECEIVED:
		outer->param.sidr_req_rcvd = (struct ib_cm_sidr_req_event_param){
			&event->counted_against->outer, reply->sidr_req.port, reply->sidr_req.pkey
		};
		break;
	case IB_CM_SIDR_REP_RECEIVED:
		outer->param.sidr_rep_rcvd =
			(struct ib_cm_sidr_rep_event_param){ reply->sidr_rep.status,
							     reply->sidr_rep.qkey,
							     reply->sidr_rep.qpn, event->info };
		break;
	default:
		outer->param.send_status = reply->status;
	}
}

static int read_event(struct ib_cm_device *device, struct whole_event *event,
		      struct ucm_event *reply)
{
	struct ucm_get_event input = { ucm_address(reply), ucm_address(event->data),
				       ucm_address(event->info), sizeof(event->data),
				       sizeof(event->info) };

	return ucm_write(device, UCM_EVENT, &input, sizeof(input), sizeof(*reply));
}

int ib_cm_get_event(struct ib_cm_device *device, struct ib_cm_event **event)
{
	/* Both beforehand, since an event that has been read cannot be put back. */
	struct whole_event *whole = calloc(1, sizeof(*whole));
	struct ucm_id *request = calloc(1, sizeof(*request));
	struct ucm_event reply = { 0 };

	if (!whole || !request || (event ? read_event(device, whole, &reply) : ucm_fail(EINVAL))) {
		free(whole);
		free(request);
		return -1;
	}
	whole->counted_against = find_id((struct ucm_device *)device, &reply);
	if (reply.type == IB_CM_REQ_RECEIVED || reply.type == IB_CM_SIDR_REQ_RECEIVED) {
		adopt_request(request, &whole->counted_against->outer, reply.handle);
		whole->outer.cm_id = &request->outer;
	} else {
		free(request);
		whole->outer.cm_id = &whole->counted_against->outer;
	}
	decode(whole, &reply);
	*event = &whole->outer;
	return 0;
}

int ib_cm_ack_event(struct ib_cm_event *event)
{
	struct ucm_device *device;
	struct ucm_id *id;

	if (!event)
		return ucm_fail(EINVAL);
	id = ((struct whole_event *)event)->counted_against;
	device = ucm_device_of(&id->outer);
	pthread_mutex_lock(&device->lock);
	id->acknowledged++;
	pthread_cond_broadcast(&device->changed);
	pthread_mutex_unlock(&device->lock);
	free(event);
	return 0;
}
