// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
#include <linux/slab.h>
#include <linux/uaccess.h>
#include <rdma/ib_marshall.h>

#include "events.h"

struct queued_event {
	struct list_head link;
	struct ucm_id *id;	/* that it is counted against: for a request, the listener */
	struct ucm_id *request; /* or null */
	struct ucm_event reply;
	u8 data[IB_CM_RTU_PRIVATE_DATA_SIZE], info[UCM_INFO_SIZE];
	u8 data_len, info_len;
};

static const u8 data_sizes[] = {
	[IB_CM_REQ_RECEIVED] = IB_CM_REQ_PRIVATE_DATA_SIZE,
	[IB_CM_REP_RECEIVED] = IB_CM_REP_PRIVATE_DATA_SIZE,
	[IB_CM_RTU_RECEIVED] = IB_CM_RTU_PRIVATE_DATA_SIZE,
	[IB_CM_DREQ_RECEIVED] = IB_CM_DREQ_PRIVATE_DATA_SIZE,
	[IB_CM_DREP_RECEIVED] = IB_CM_DREP_PRIVATE_DATA_SIZE,
	[IB_CM_MRA_RECEIVED] = IB_CM_MRA_PRIVATE_DATA_SIZE,
	[IB_CM_REJ_RECEIVED] = IB_CM_REJ_PRIVATE_DATA_SIZE,
	[IB_CM_LAP_RECEIVED] = IB_CM_LAP_PRIVATE_DATA_SIZE,
	[IB_CM_APR_RECEIVED] = IB_CM_APR_PRIVATE_DATA_SIZE,
	[IB_CM_SIDR_REQ_RECEIVED] = IB_CM_SIDR_REQ_PRIVATE_DATA_SIZE,
	[IB_CM_SIDR_REP_RECEIVED] = IB_CM_SIDR_REP_PRIVATE_DATA_SIZE,
};

static void describe_req(struct ucm_event *reply, const struct ib_cm_req_event_param *req)
{
	reply->req = (struct ucm_req_event){
		.ca_guid = req->remote_ca_guid,
		.qkey = req->remote_qkey,
		.qpn = req->remote_qpn,
		.qp_type = req->qp_type,
		.psn = req->starting_psn,
		.responder_resources = req->responder_resources,
		.initiator_depth = req->initiator_depth,
		.local_cm_timeout = req->local_cm_response_timeout,
		.flow_control = req->flow_control,
		.remote_cm_timeout = req->remote_cm_response_timeout,
		.retry_count = req->retry_count,
		.rnr_retry_count = req->rnr_retry_count,
		.srq = req->srq,
		.port = req->port,
	};
	ib_copy_path_rec_to_user(&reply->req.primary_path, req->primary_path);
	if (req->alternate_path)
		ib_copy_path_rec_to_user(&reply->req.alternate_path, req->alternate_path);
	reply->present = UCM_HAS_PRIMARY | (req->alternate_path ? UCM_HAS_ALTERNATE : 0);
}

static void describe_rep(struct ucm_event *reply, const struct ib_cm_rep_event_param *rep)
{
	reply->rep = (struct ucm_rep_event){
		.ca_guid = rep->remote_ca_guid,
		.qkey = rep->remote_qkey,
		.qpn = rep->remote_qpn,
		.psn = rep->starting_psn,
		.responder_resources = rep->responder_resources,
		.initiator_depth = rep->initiator_depth,
		.target_ack_delay = rep->target_ack_delay,
		.failover = rep->failover_accepted,
		.flow_control = rep->flow_control,
		.rnr_retry_count = rep->rnr_retry_count,
		.srq = rep->srq,
	};
}

/* ib_cm hands up the length that the peer claims, which may be more than a message holds. */
static void keep_info(struct queued_event *queued, u32 status, const void *info, u8 len)
{
	queued->reply.status = status;
	queued->info_len = min_t(u8, len, UCM_INFO_SIZE);
	memcpy(queued->info, info, queued->info_len);
	if (len)
		queued->reply.present |= UCM_HAS_INFO;
}

static void describe(struct queued_event *queued, const struct ib_cm_event *event)
{
	struct ucm_event *reply = &queued->reply;

	reply->type = event->event;
	switch (event->event) {
	case IB_CM_REQ_RECEIVED:
		describe_req(reply, &event->param.req_rcvd);
		break;
	case IB_CM_REP_RECEIVED:
		describe_rep(reply, &event->param.rep_rcvd);
		break;
	case IB_CM_MRA_RECEIVED:
		reply->service_timeout = event->param.mra_rcvd.service_timeout;
		break;
	case IB_CM_REJ_RECEIVED:
		keep_info(queued, event->param.rej_rcvd.reason, event->param.rej_rcvd.ari,
			  event->param.rej_rcvd.ari_length);
		break;
	case IB_CM_LAP_RECEIVED:
		ib_copy_path_rec_to_user(&reply->lap_path, event->param.lap_rcvd.alternate_path);
		reply->present = UCM_HAS_ALTERNATE;
		break;
	case IB_CM_APR_RECEIVED:
		keep_info(queued, event->param.apr_rcvd.ap_status, event->param.apr_rcvd.apr_info,
			  event->param.apr_rcvd.info_len);
		break;
	case IB_CM_SIDR_REQ_RECEIVED:
		reply->sidr_req.pkey = event->param.sidr_req_rcvd.pkey;
		reply->sidr_req.port = event->param.sidr_req_rcvd.port;
		break;
	case IB_CM_SIDR_REP_RECEIVED:
		keep_info(queued, event->param.sidr_rep_rcvd.status,
			  event->param.sidr_rep_rcvd.info, event->param.sidr_rep_rcvd.info_len);
		reply->sidr_rep.qkey = event->param.sidr_rep_rcvd.qkey;
		reply->sidr_rep.qpn = event->param.sidr_rep_rcvd.qpn;
		break;
	case IB_CM_REQ_ERROR:
	case IB_CM_REP_ERROR:
	case IB_CM_DREQ_ERROR:
	case IB_CM_LAP_ERROR:
	case IB_CM_SIDR_REQ_ERROR:
		reply->status = event->param.send_status;
		break;
	default:
		break;
	}
	queued->data_len = event->event < ARRAY_SIZE(data_sizes) ? data_sizes[event->event] : 0;
	if (queued->data_len) {
		memcpy(queued->data, event->private_data, queued->data_len);
		reply->present |= UCM_HAS_DATA;
	}
}

int ucm_on_cm_event(struct ib_cm_id *cm, const struct ib_cm_event *event)
{
	bool is_request =
		event->event == IB_CM_REQ_RECEIVED || event->event == IB_CM_SIDR_REQ_RECEIVED;
	struct ucm_id *id = cm->context; /* a request starts with its listener's */
	struct ucm_file *file = id->file;
	struct queued_event *queued = READ_ONCE(file->queued) < UCM_MAX_EVENTS
					      ? kzalloc(sizeof(*queued), GFP_KERNEL)
					      : NULL;

	if (queued && is_request)
		queued->request = kzalloc(sizeof(*queued->request), GFP_KERNEL);
	/* An error has ib_cm destroy the id, which only a new one may suffer. */
	if (!queued || (is_request && !queued->request)) {
		kfree(queued);
		return is_request ? -ENOMEM : 0;
	}
	if (is_request) {
		*queued->request = (struct ucm_id){ .file = file, .cm = cm, .handle = U32_MAX };
		cm->context = queued->request;
	}
	queued->id = id;
	describe(queued, event);

	spin_lock(&file->queue_lock);
	list_add_tail(&queued->link, &file->queue);
	WRITE_ONCE(file->queued, file->queued + 1);
	spin_unlock(&file->queue_lock);
	wake_up_all(&file->readable);
	return 0;
}

int ucm_give_handle(struct ucm_id *id)
{
	return xa_alloc(&id->file->ids, &id->handle, id, XA_LIMIT(0, UCM_MAX_IDS - 1), GFP_KERNEL);
}

/* Only the holder of `commands` takes events off, so the result stays valid for it. */
static struct queued_event *first_event(struct ucm_file *file)
{
	struct queued_event *queued;

	spin_lock(&file->queue_lock);
	queued = list_first_entry_or_null(&file->queue, struct queued_event, link);
	spin_unlock(&file->queue_lock);
	return queued;
}

static void unqueue_locked(struct ucm_file *file, struct queued_event *queued, struct list_head *to)
{
	list_move_tail(&queued->link, to);
	WRITE_ONCE(file->queued, file->queued - 1);
}

int ucm_read_event(struct ucm_file *file, const struct ucm_get_event *command)
{
	struct queued_event *queued = first_event(file);
	LIST_HEAD(taken);
	int err = 0;

	if (!queued)
		return -EAGAIN;
	if (command->data_room < queued->data_len || command->info_room < queued->info_len)
		return -ENOMEM;
	if (queued->request)
		err = ucm_give_handle(queued->request);
	if (err)
		return err;
	queued->reply.cookie = queued->id->cookie;
	queued->reply.handle = (queued->request ? queued->request : queued->id)->handle;
	if (copy_to_user(u64_to_user_ptr(command->reply), &queued->reply, sizeof(queued->reply)) ||
	    copy_to_user(u64_to_user_ptr(command->data), queued->data, queued->data_len) ||
	    copy_to_user(u64_to_user_ptr(command->info), queued->info, queued->info_len)) {
		/* The event stays, and its request must not be reachable meanwhile. */
		if (queued->request) {
			xa_erase(&file->ids, queued->request->handle);
			queued->request->handle = U32_MAX;
		}
		return -EFAULT;
	}
	queued->id->events_read++;
	spin_lock(&file->queue_lock);
	unqueue_locked(file, queued, &taken);
	spin_unlock(&file->queue_lock);
	kfree(queued);
	return 0;
}

void ucm_destroy_id(struct ucm_id *id)
{
	struct queued_event *queued, *next;
	struct ucm_file *file = id->file;
	LIST_HEAD(unread);

	/* It waits for the id's handlers, and for those of a listener's new requests. */
	ib_destroy_cm_id(id->cm);
	if (id->handle != U32_MAX)
		xa_erase(&file->ids, id->handle);
	spin_lock(&file->queue_lock);
	list_for_each_entry_safe(queued, next, &file->queue, link)
		if (queued->id == id)
			unqueue_locked(file, queued, &unread);
	spin_unlock(&file->queue_lock);
	list_for_each_entry_safe(queued, next, &unread, link) {
		if (queued->request)
			ucm_destroy_id(queued->request);
		kfree(queued);
	}
	kfree(id);
}
