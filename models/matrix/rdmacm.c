// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/*
 * One scenario for each situation of an id. The calls that leave the id as it is share one id, and
 * each other call gets its own. A part from to/ leads there, and one from in/ proves that the id
 * is still usable, and destroys it.
 */
#include "matrix/rdmacm.h"

#include <stdlib.h>

#include "matrix/id_states.h"

#define IN(state) BIT(RDMACM_IN_##state)
#define DEVICE ID_HAS_DEVICE
#define CONNECTED_ID (ID_IS_DATAGRAM << 8)

/*
 * A call that may be refused is written to the kernel, because librdmacm would change the QP first,
 * or crash.
 */
static const struct call {
	const char *name;
	enum rdmacm_call call;
	const char *step;
	unsigned int needs;   /* the traits that the id must have; shifted by 8, must lack */
	const char *leads_to; /* if the call moves the id on: one situation for each protocol */
	const char *leads_to_on_iwarp;
	const char *undo; /* after a success */
} calls[] = {
	{ "bind", RDMACM_BIND_ADDR, "bind_addr", 0, "bound" },
	{ "bind_ip", RDMACM_BIND_ADDR, "ucma command=bind_ip address=$device.address", 0,
	  "bound-by-ip" },
	{ "resolve_addr", RDMACM_RESOLVE_ADDR, "resolve_addr", 0, "addr-resolved" },
	{ "resolve_ip", RDMACM_RESOLVE_ADDR, "ucma command=resolve_ip address=$tester.address", 0,
	  "resolved-by-ip" },
	{ "resolve_route", RDMACM_RESOLVE_ROUTE, "ucma command=resolve_route", 0,
	  "route-resolved" },
	{ "set_path", RDMACM_SET_PATH, "set_option path_mtu=1", 0, "path-set" },
	{ "listen", RDMACM_RDMA_LISTEN, "rdma_listen", 0, "listening" },
	{ "connect", RDMACM_RDMA_CONNECT, "ucma command=connect", 0, "connecting" },
	{ "accept", RDMACM_ACCEPT, "ucma command=accept", 0, "accepted", "served" },
	{ "establish", RDMACM_ESTABLISH, "ucma command=accept value=0", 0, "established" },
	{ "reject", RDMACM_REJECT, "reject", 0, "refused" },
	{ "disconnect", RDMACM_DISCONNECT, "ucma command=disconnect", 0, "disconnecting",
	  "closed" },
	{ "notify", RDMACM_NOTIFY, "notify", 0, "notified" },
	{ "tos", RDMACM_SET_TOS, "set_option tos=0" },
	{ "reuseaddr", RDMACM_SET_REUSEADDR, "set_option reuseaddr=1" },
	{ "no_reuseaddr", RDMACM_CLEAR_REUSEADDR, "set_option reuseaddr=0" },
	{ "afonly", RDMACM_SET_AFONLY, "set_option afonly=1" },
	{ "ack_timeout", RDMACM_SET_ACK_TIMEOUT, "set_option ack_timeout=14", CONNECTED_ID },
	{ "join", RDMACM_JOIN_MULTICAST, "ucma command=join_mcast address=233.252.0.2",
	  DEVICE | ID_IS_DATAGRAM },
	{ "join_ip", RDMACM_JOIN_MULTICAST, "ucma command=join_ip_mcast address=233.252.0.2",
	  DEVICE | ID_IS_DATAGRAM },
	{ "create_qp", RDMACM_CREATE_QP, "create_qp", DEVICE, .undo = "destroy_qp" },
	{ "qp_attr", RDMACM_QUERY, "ucma command=init_qp_attr", DEVICE },
	{ "query_addr", RDMACM_QUERY, "ucma command=query_addr" },
	{ "query_path", RDMACM_QUERY, "ucma command=query_path" },
	{ "query_gid", RDMACM_QUERY, "ucma command=query_gid" },
	{ "query_route", RDMACM_QUERY, "ucma command=query_route" },
	{ "migrate", RDMACM_QUERY, "migrate_id channel=second",
	  .undo = "migrate_id channel=first" },
};

/* Cells that other scenarios cover, since they block or end in a known fault of Linux. */
static const struct omission {
	enum wire_protocol protocol;
	uint32_t states, calls;
} omissions[] = {
	{ WIRE_IWARP, IN(CONNECTING),
	  BIT(RDMACM_DISCONNECT) | BIT(RDMACM_REJECT) | BIT(RDMACM_ACCEPT) |
		  BIT(RDMACM_ESTABLISH) },
	{ WIRE_IBCM, IN(CONNECTING) | IN(ACCEPTED),
	  BIT(RDMACM_REJECT) | BIT(RDMACM_ACCEPT) | BIT(RDMACM_ESTABLISH) },
	{ WIRE_IWARP, ~0u, BIT(RDMACM_NOTIFY) },
};

struct cell {
	enum wire_protocol protocol;
	const struct id_state *place;
	const struct call *call;
	const struct rdmacm_transition *row; /* null if the call must be refused */
	bool is_open, succeeds;
};

static bool is_omitted(const struct cell *cell)
{
	for (size_t i = 0; i < ARRAY_SIZE(omissions); i++)
		if (omissions[i].protocol == cell->protocol &&
		    omissions[i].states & BIT(cell->place->state) &&
		    omissions[i].calls & BIT(cell->call->call))
			return true;
	/* The agent refuses this by itself. */
	return cell->call->call == RDMACM_CREATE_QP && !(cell->place->traits & DEVICE);
}

static struct cell cell_of(enum wire_protocol protocol, const struct id_state *place,
			   const struct call *call)
{
	const struct rdmacm_transition *row = rdmacm_transition_find(place->state, call->call);
	bool fits = !(call->needs & 0xff & ~place->traits) && !(call->needs >> 8 & place->traits);
	/* What a QP may take depends on the protocol's own state. */
	bool depends =
		call->call == RDMACM_QUERY && call->needs && place->state >= RDMACM_IN_LISTEN;

	return (struct cell){ protocol,
			      place,
			      call,
			      row,
			      row && (row->is_open || !fits || depends),
			      row && fits && row->next != RDMACM_REFUSED };
}

/* Where such a call is not refused by rule, it may send something or end the attempt. */
static bool needs_own_id(const struct cell *cell)
{
	return cell->call->leads_to && cell->row &&
	       (cell->call->call != RDMACM_NOTIFY || !cell->is_open);
}

static void write_call(struct text *out, const struct cell *cell)
{
	const struct call *call = cell->call;
	bool is_promised = cell->succeeds && !cell->is_open;

	text_add(out, "call   %s", call->step);
	if (is_promised && call->call == RDMACM_QUERY && strstr(call->step, "query") &&
	    !strstr(call->step, "path"))
		text_add(out, " -> guid=%s", cell->place->traits & DEVICE ? "$device.guid" : "0");
	if (is_promised) {
		text_add(out, "\n%s%s%s", call->undo ? "call   " : "", call->undo ? call->undo : "",
			 call->undo ? "\n" : "");
		return;
	}
	text_add(out, " -> error%s as %s\n", cell->is_open ? "=any" : "!=0", call->name);
	if (cell->place->state != RDMACM_IN_REMOVED)
		text_add(out, "if $%s.error != %s\n    note %s=$%s.error\nend\n", call->name,
			 cell->succeeds ? "0" : "EINVAL", call->name, call->name);
	if (call->undo && cell->is_open)
		text_add(out, "if $%s.error = 0\n    call %s\nend\n", call->name, call->undo);
}

static void write_promised_move(struct text *out, const struct cell *cell)
{
	const struct call *call = cell->call;
	const struct id_state *next = id_state_named(
		cell->protocol == WIRE_IWARP && call->leads_to_on_iwarp ? call->leads_to_on_iwarp
									: call->leads_to);
	const char *steps = id_state_steps(next->steps, cell->protocol);

	/* The proof that such an id is usable has already made these calls. */
	if (!steps || cell->place->traits & ID_IS_DATAGRAM ||
	    (cell->place->onward && same_name(cell->place->onward, next->name)) ||
	    cell->place->state == RDMACM_IN_DISCONNECTED)
		return;
	text_add(out, "\n# %s\nuse    to/%s.part\n%suse    in/%s.part\n", call->name,
		 cell->place->name, steps, next->name);
}

static void write_open_move(struct text *out, const struct cell *cell)
{
	text_add(out, "\n# %s\nuse    to/%s.part\n", cell->call->name, cell->place->name);
	write_call(out, cell);
	text_add(out, "outcome after_%s=\"nothing\" | any\n", cell->call->name);
	if (cell->call->call == RDMACM_RDMA_LISTEN)
		text_add(out, "if $listen.error = 0\n    peer: use ../%sserved.part\nend\n",
			 cell->place->traits & ID_IS_DATAGRAM ? "sidr-" : "");
	text_add(out, "call   destroy\n");
}

static void write_scenario(struct text *out, enum wire_protocol protocol,
			   const struct id_state *place)
{
	text_add(out, MATRIX_NOTICE "title  Each call on an id that is %s\n", place->name);
	text_add(out, "rules  rdmacm.call.result\nprotocol %s\n%s\nuse    to/%s.part\n",
		 protocol == WIRE_IBCM ? "ibcm" : "iwarp",
		 place->traits & ID_IS_SLOW ? "tier   slow\n" : "", place->name);
	for (const struct call *call = calls; call < calls + ARRAY_SIZE(calls); call++) {
		struct cell cell = cell_of(protocol, place, call);

		if (!is_omitted(&cell) && !needs_own_id(&cell))
			write_call(out, &cell);
	}
	text_add(out, "quiet\nuse    in/%s.part\n", place->name);
	for (const struct call *call = calls; call < calls + ARRAY_SIZE(calls); call++) {
		struct cell cell = cell_of(protocol, place, call);

		if (!is_omitted(&cell) && needs_own_id(&cell))
			(cell.is_open ? write_open_move : write_promised_move)(out, &cell);
	}
	if (place->state == RDMACM_IN_REMOVED)
		text_add(out, "device: await within 30s\n");
	text_add(out, "\nresources cm_id=0 qp=0  [rdmacm.destroy.releases]\n");
}

static void write_way_there(struct text *out, enum wire_protocol protocol,
			    const struct id_state *place)
{
	if (place->from)
		text_add(out, "use    %s.part\n", place->from);
	else
		text_add(out, "fresh\n");
	text_add(out, "%s", id_state_steps(place->steps, protocol));
}

static void write_way_on(struct text *out, enum wire_protocol protocol,
			 const struct id_state *place)
{
	const char *last = id_state_steps(place->last_steps, protocol);

	if (place->onward)
		text_add(out, "%suse    %s.part\n",
			 id_state_steps(id_state_named(place->onward)->steps, protocol),
			 place->onward);
	else
		text_add(out, "%scall   destroy\n", last ? last : "");
}

static void write_place(matrix_sink *sink, void *owner, enum wire_protocol protocol,
			const struct id_state *place)
{
	static const struct {
		const char *folder, *suffix;
		void (*write)(struct text *, enum wire_protocol, const struct id_state *);
	} files[] = { { "in/", "part", write_way_on },
		      { "to/", "part", write_way_there },
		      { "", "drill", write_scenario } };

	for (size_t i = 0; i < (place->traits & ID_IS_ONLY_A_RESULT ? 1 : ARRAY_SIZE(files)); i++) {
		char *path =
			text_format("%s/calls/%s%s.%s", protocol == WIRE_IBCM ? "ibcm" : "iwarp",
				    files[i].folder, place->name, files[i].suffix);
		struct text text = { 0 };

		text_add(&text, "%s", *files[i].folder ? MATRIX_NOTICE : "");
		files[i].write(&text, protocol, place);
		sink(owner, path, &text);
		text_free(&text);
		free(path);
	}
}

void matrix_write_rdmacm(matrix_sink *sink, void *owner)
{
	for (enum wire_protocol protocol = WIRE_IBCM; protocol <= WIRE_IWARP; protocol++)
		for (const struct id_state *place = id_states; place->name; place++)
			if (id_state_steps(place->steps, protocol))
				write_place(sink, owner, protocol, place);
}
