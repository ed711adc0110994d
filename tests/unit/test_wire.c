// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
#include <errno.h>

#include "support.h"
#include "wire/wire.h"

static bool is_number(const struct wire_field *field)
{
	return field->kind == WIRE_KIND_NUMBER || field->kind == WIRE_KIND_ID;
}

static void each_number_changes_its_own_bits_and_no_others(void **state)
{
	for (int id = 0; id < WIRE_FIELD_COUNT; id++) {
		const struct wire_field *field = wire_field(id);
		struct wire_msg msg = { .len = WIRE_MAD_SIZE };
		const uint8_t *area = field->in_envelope ? msg.envelope : msg.data;
		size_t size = field->in_envelope ? WIRE_ENVELOPE_SIZE : WIRE_MAD_SIZE;

		if (!is_number(field))
			continue;
		assert_true(field->bit % 8 + field->width <= 64 &&
			    field->bit / 8 + 8 <= (field->in_envelope ? size : WIRE_MAX_SIZE));
		wire_set(&msg, id, UINT64_MAX);
		assert_int_equal(wire_get(&msg, id), UINT64_MAX >> (64 - field->width));
		for (unsigned int bit = 0; bit < 8 * size; bit++)
			assert_int_equal(!!(area[bit / 8] & 0x80 >> bit % 8),
					 bit >= field->bit && bit < field->bit + field->width);
	}
}

static bool is_another_view(enum wire_field_id id)
{
	return id == F_REQ_PORT || id == F_SIDR_REQ_PORT || id == F_REJ_ARI_GUID ||
	       !strcmp(wire_field(id)->name, "raw_private");
}

static void assert_no_overlap(const struct wire_msg *msg)
{
	bool used[2][8 * WIRE_MAD_SIZE] = { 0 };

	for (int id = 0; id < WIRE_FIELD_COUNT; id++) {
		const struct wire_field *field = wire_field(id);

		if (!wire_has(msg, id) || is_another_view(id))
			continue;
		assert_int_equal(wire_field_in(msg, field->name), id);
		for (unsigned int bit = field->bit; bit < field->bit + field->width; bit++) {
			assert_false(used[field->in_envelope][bit]);
			used[field->in_envelope][bit] = true;
		}
	}
}

static void fields_of_a_message_share_no_bit_and_no_name(void **state)
{
	struct wire_msg msg;

	for (int type = 0; type < WIRE_TYPE_COUNT; type++) {
		wire_init(&msg, type);
		assert_no_overlap(&msg);
	}
	wire_init(&msg, WIRE_REQ);
	wire_set(&msg, F_REQ_SERVICE_ID, 0x01060001);
	assert_no_overlap(&msg);
	wire_init(&msg, WIRE_MPA_REQ);
	wire_set(&msg, F_MPA_ENHANCED, 1);
	wire_set(&msg, F_MPA_ORD, 1);
	assert_no_overlap(&msg);
}

static void a_new_message_is_recognised_as_its_own_type(void **state)
{
	struct wire_msg msg;

	for (int type = 0; type <= WIRE_FPDU; type++) {
		wire_init(&msg, type);
		if (wire_type_is_fpdu(type))
			assert_int_equal(wire_classify_fpdu(&msg), type);
		else if (type > WIRE_MAD)
			assert_int_equal(wire_classify_startup(&msg), type);
		else
			assert_int_equal(wire_classify_mad(&msg), type);
	}
}

static void private_data_has_the_specified_size_and_ends_the_mad(void **state)
{
	static const size_t sizes[] = {
		[WIRE_REQ] = 92,  [WIRE_MRA] = 222,	 [WIRE_REJ] = 148,	[WIRE_REP] = 196,
		[WIRE_RTU] = 224, [WIRE_DREQ] = 220,	 [WIRE_DREP] = 224,	[WIRE_LAP] = 168,
		[WIRE_APR] = 148, [WIRE_SIDR_REQ] = 216, [WIRE_SIDR_REP] = 136,
	};
	uint8_t bytes[WIRE_MAD_SIZE];
	struct wire_msg msg;

	memset(bytes, 0xaa, sizeof(bytes));
	for (size_t type = 0; type < ARRAY_SIZE(sizes); type++) {
		wire_init(&msg, type);
		assert_int_equal(wire_set_private(&msg, bytes, sizes[type] + 1), -EMSGSIZE);
		assert_int_equal(wire_set_private(&msg, bytes, sizes[type]), 0);
		assert_int_equal(msg.len, WIRE_MAD_SIZE);
		assert_memory_equal(msg.data + WIRE_MAD_SIZE - sizes[type], bytes, sizes[type]);
	}
}

static void the_ip_cm_header_holds_ipv4_behind_twelve_zeros(void **state)
{
	struct ip_addr addr = ip_addr_from_v4((uint8_t[]){ 192, 0, 2, 7 }), back;
	uint8_t expected[16];
	struct wire_msg req;
	size_t len;

	wire_init(&req, WIRE_REQ);
	wire_set(&req, F_REQ_SERVICE_ID, 0x01061234);
	wire_set_address(&req, F_REQ_SOURCE_IP, &addr);
	assert_memory_equal(req.data + 24 + 140 + 4, expected,
			    from_hex(expected, "00*12 c0000207"));
	back = wire_get_address(&req, F_REQ_SOURCE_IP);
	assert_true(ip_addr_equal(&back, &addr));
	wire_get_private(&req, &len);
	assert_int_equal(len, 56);
}

static void a_short_message_reads_as_zeros_past_its_end(void **state)
{
	struct wire_msg req;
	size_t len;

	wire_init(&req, WIRE_REQ);
	wire_set(&req, F_REQ_QPN, 0xabcdef);
	req.len = 24 + 33;
	assert_false(wire_has(&req, F_REQ_QPN));
	assert_int_equal(wire_get(&req, F_REQ_QPN), 0xab0000);
	wire_get_private(&req, &len);
	assert_int_equal(len, 0);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(each_number_changes_its_own_bits_and_no_others),
		cmocka_unit_test(fields_of_a_message_share_no_bit_and_no_name),
		cmocka_unit_test(a_new_message_is_recognised_as_its_own_type),
		cmocka_unit_test(private_data_has_the_specified_size_and_ends_the_mad),
		cmocka_unit_test(the_ip_cm_header_holds_ipv4_behind_twelve_zeros),
		cmocka_unit_test(a_short_message_reads_as_zeros_past_its_end),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
