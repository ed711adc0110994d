// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/*
 * An event handler keeps an id's saved ACK timeout across an allocation, while setting the
 * option again frees it.
 */
// target: rxe
// kind: race
// @ core/ucma.c | ucma_context | below close_work;
	u8			*saved_timeout;
// @ core/ucma.c | ucma_event_handler | before
static noinline void planted_saved_ack_timeout(struct ucma_context *ctx, const u8 *timeout)
{
	if (timeout && !READ_ONCE(*timeout))
		pr_debug("id %u has no ACK timeout\n", ctx->id);
}

// @ core/ucma.c | ucma_event_handler | above uevent = ucma_create_uevent(ctx, event);
		const u8 *timeout = NULL;

		if (event->event == RDMA_CM_EVENT_ESTABLISHED ||
		    event->event == RDMA_CM_EVENT_CONNECT_RESPONSE)
			timeout = READ_ONCE(ctx->saved_timeout);
// @ core/ucma.c | ucma_event_handler | above list_add_tail(&uevent->list
		planted_saved_ack_timeout(ctx, timeout);
// @ core/ucma.c | ucma_destroy_private_ctx | above mutex_destroy(&ctx->mutex);
	kfree(ctx->saved_timeout);
// @ core/ucma.c | ucma_set_option_id | below ret = rdma_set_ack_timeout(
		if (!ret)
			kfree(xchg(&ctx->saved_timeout, kmemdup(optval, optlen, GFP_KERNEL)));
