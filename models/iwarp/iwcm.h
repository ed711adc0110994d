/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
#pragma once

/* The reference iw_cm: connection ids between a consumer above and a provider below. */

#include "base/qp.h"
#include "iwarp/contract.h"
#include "wire/address.h"

#define IWCM_DEFAULT_BACKLOG 256

enum iwcm_state {
	IWCM_IDLE,
	IWCM_LISTEN,
	IWCM_CONN_RECV,
	IWCM_ACCEPTING, /* Linux keeps this as a flag within CONN_RECV */
	IWCM_CONN_SENT,
	IWCM_ESTABLISHED,
	IWCM_CLOSING,
	IWCM_DESTROYING,
};

enum iwcm_input {
	/* From the consumer */
	IWCM_DO_LISTEN,
	IWCM_DO_CONNECT,
	IWCM_DO_ACCEPT,
	IWCM_DO_REJECT,
	IWCM_DO_DISCONNECT,
	IWCM_DO_DISCONNECT_ABRUPTLY,
	IWCM_DO_DESTROY,
	/* From the provider. The last five are in the order of enum iwcm_promise. */
	IWCM_ON_CONNECT_REQUEST,
	IWCM_ON_CONNECT_REPLY,
	IWCM_ON_CONNECT_FAILURE, /* a CONNECT_REPLY whose status is not 0 */
	IWCM_ON_ESTABLISHED,
	IWCM_ON_DISCONNECT,
	IWCM_ON_CLOSE,
};

/* The values of a call or of an event. In an event, the depths are those that the peer sent. */
struct iwcm_params {
	const void *private_data;
	size_t private_len;
	unsigned int ird, ord;
	uint32_t qpn;
	int status;
	unsigned int
		backlog; /* of requests that are not yet accepted or rejected; 0 for the default */
};

struct iwcm_qp {
	struct iwcm_qp *next;
	struct qp_attributes attributes;
	unsigned int refs;
	void *provider_data;
	void (*on_receive)(void *owner, const uint8_t *bytes, size_t len);
	void *owner;
};

struct iwcm_id {
	struct iwcm *cm;
	enum iwcm_state state;
	unsigned int refs;
	struct iwcm_ledger ledger;
	struct iwcm_id *listener; /* while the request takes up a place in its backlog */
	unsigned int backlog;
	struct ip_endpoint local, remote;
	struct iwcm_qp *qp;
	void *provider_data;
	void *owner; /* a new request starts with its listener's */
	uint8_t tos; /* likewise */
};

/*
 * A successful connect owes one CONNECT_REPLY, and a successful accept one ESTABLISHED ahead of
 * any CLOSE. The provider holds a reference on an id for as long as it may raise events for it.
 */
struct iwcm_provider {
	int (*connect)(struct iwcm_id *id, const struct iwcm_params *params);
	int (*accept)(struct iwcm_id *id, const struct iwcm_params *params);
	int (*reject)(struct iwcm_id *id, const struct iwcm_params *params);
	int (*create_listen)(struct iwcm_id *id, const struct iwcm_params *params);
	int (*destroy_listen)(struct iwcm_id *id, const struct iwcm_params *params);
	void (*add_ref)(struct iwcm *cm, struct iwcm_qp *qp);
	void (*rem_ref)(struct iwcm *cm, struct iwcm_qp *qp);
	struct iwcm_qp *(*get_qp)(struct iwcm *cm, uint32_t qpn);
	/* A verb, not one of the eight: SQD closes gracefully, and Error at once. */
	void (*modify_qp)(struct iwcm_qp *qp, enum qp_state state);
};

struct iwcm {
	const struct iwcm_provider *provider;
	void *device;
	/* It must not make calls. */
	void (*on_event)(struct iwcm_id *id, enum iwcm_input event,
			 const struct iwcm_params *params);
	enum iwcm_breach first_breach;
	size_t provider_holds;
};

/* The first breach of the contract. Ask once the provider is idle and all ids are destroyed. */
enum iwcm_breach iwcm_verdict(const struct iwcm *cm);

enum iwcm_state iwcm_next_state(enum iwcm_state state, enum iwcm_input input);
struct iwcm_id *iwcm_create_id(struct iwcm *cm, void *owner);

/*
 * Makes one of the IWCM_DO_ calls; @params may be null. Returns 0, the provider's error, or
 * -EINVAL for an unknown QP or a state that does not allow the call. Destroying drops the
 * consumer's reference. Unlike Linux's, it does not wait for a connect in progress to end.
 */
int iwcm_call(struct iwcm_id *id, enum iwcm_input call, const struct iwcm_params *params);

/* For the provider. A request's new id comes with a reference for it. If the backlog is full, there
 * is none, and the provider must refuse the peer. */
struct iwcm_id *iwcm_raise_request(struct iwcm_id *listener, const struct ip_endpoint *local,
				   const struct ip_endpoint *remote, void *provider_data,
				   const struct iwcm_params *params);
void iwcm_raise(struct iwcm_id *id, enum iwcm_input event, const struct iwcm_params *params);
void iwcm_hold(struct iwcm_id *id);
void iwcm_release(struct iwcm_id *id);
