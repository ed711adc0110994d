// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
#include "iwarp/stream.h"
#include "support.h"

/* Leaves the reader where FPDUs begin. */
static void skip_startup(struct mpa_reader *reader, bool markers, uint32_t offset)
{
	struct wire_msg request;
	const uint8_t *bytes = request.data;

	*reader = (struct mpa_reader){ .markers = markers };
	wire_init(&request, WIRE_MPA_REQ);
	assert_non_null(mpa_read(reader, &bytes, &request.len));
	reader->offset = offset;
}

/* Checks both directions: that @fpdu encodes as @hex, and that @hex decodes as @fpdu. */
static void assert_vector(struct wire_msg *fpdu, bool markers, uint32_t offset, const char *hex)
{
	uint8_t expected[MPA_MAX_ENCODED], actual[MPA_MAX_ENCODED];
	struct mpa_writer writer = { markers, offset };
	size_t len = from_hex(expected, hex);
	const uint8_t *bytes = expected;
	const struct wire_msg *read;
	struct mpa_reader reader;

	wire_seal(fpdu);
	assert_int_equal(mpa_write(&writer, fpdu, actual), len);
	assert_memory_equal(actual, expected, len);

	skip_startup(&reader, markers, offset);
	read = mpa_read(&reader, &bytes, &len);
	assert_non_null(read);
	assert_int_equal(len, 0);
	assert_int_equal(read->type, fpdu->type);
	assert_memory_equal(read->envelope, fpdu->envelope, WIRE_ENVELOPE_SIZE);
	assert_memory_equal(read->data, fpdu->data, WIRE_MAX_SIZE);
}

static void rfc_5044_figures_5_and_6(void **state)
{
	static const uint8_t zeros[24];
	struct wire_msg send;

	wire_init(&send, WIRE_SEND);
	wire_set_bytes(&send, F_SEND_PAYLOAD, zeros, sizeof(zeros));
	assert_vector(&send, true, 0, "00000000 002a4143 00*8 00000001 00*4 00*24 52239983");
	wire_set(&send, F_DDP_MSN, 2);
	assert_vector(&send, true, 0x1ec, "002a4143 00*8 00000002 00*4 00000014 00*24 84925898");
}

static void rtrs_pad_and_terminate(void **state)
{
	struct mpa_stream stream = { .sink_stag = 1 };
	struct wire_msg fpdu;

	mpa_stream_fill(&stream, WIRE_SEND, &fpdu);
	assert_vector(&fpdu, false, 0, "00124143 00*8 00000001 00*4 587be8c4");
	wire_set_bytes(&fpdu, F_SEND_PAYLOAD, "A", 1);
	assert_vector(&fpdu, false, 0, "00134143 00*8 00000001 00*4 41000000 f1967199");
	mpa_stream_fill(&stream, WIRE_WRITE, &fpdu);
	assert_vector(&fpdu, false, 0, "000ec140 00000001 00*8 ebd34c5f");
	mpa_stream_fill(&stream, WIRE_READ_REQ, &fpdu);
	assert_vector(
		&fpdu, false, 0,
		"002e4141 00*4 00000001 00000001 00*4 00000001 00*8 00*4 00000001 00*8 27dbd7e7");
	mpa_stream_fill(&stream, WIRE_READ_RESP, &fpdu);
	assert_vector(&fpdu, false, 0, "000ec142 00000001 00*8 21a3e83e");
	mpa_stream_fill(&stream, WIRE_TERMINATE, &fpdu);
	wire_set(&fpdu, F_TERMINATE_LAYER, 2);
	wire_set(&fpdu, F_TERMINATE_CODE, 6);
	assert_vector(&fpdu, false, 0, "00164147 00*4 00000002 00000001 00*4 20060000 6540fb1b");
}

static void the_enhanced_word_has_rfc_6581s_layout(void **state)
{
	struct mpa_terms terms = { .revision = 2,
				   .crc = true,
				   .enhanced = true,
				   .peer_to_peer = true,
				   .rtr = MPA_RTR_SEND | MPA_RTR_READ,
				   .ird = 0x123,
				   .ord = 0x3fff };
	uint8_t expected[8];
	struct wire_msg request;

	mpa_terms_write(&terms, WIRE_MPA_REQ, &request);
	assert_int_equal(request.len, 24);
	assert_memory_equal(request.data, "MPA ID Req Frame", 16);
	assert_memory_equal(request.data + 16, expected,
			    from_hex(expected, "50 02 0004 c123 7fff"));
}

/* Every size at every alignment, so markers fall before, inside and behind the pad and the CRC. */
static void any_fpdu_survives_markers_and_any_cutting(void **state)
{
	struct mpa_writer writer = { .markers = true, .offset = UINT32_MAX - 4095 };
	uint8_t payload[1200], encoded[MPA_MAX_ENCODED];
	struct mpa_reader reader;
	struct wire_msg send;
	uint64_t random = 1;

	skip_startup(&reader, true, writer.offset);
	for (size_t size = 0; size < sizeof(payload); size++) {
		const struct wire_msg *read = NULL;
		const uint8_t *bytes = encoded;
		size_t left;

		payload[size] = random_next(&random);
		wire_init(&send, WIRE_SEND);
		wire_set_bytes(&send, F_SEND_PAYLOAD, payload, size);
		wire_seal(&send);
		for (left = mpa_write(&writer, &send, encoded); left;) {
			size_t piece = 1 + random_next(&random) % left;

			assert_null(read);
			left -= piece;
			read = mpa_read(&reader, &bytes, &piece);
			assert_int_equal(piece, 0);
		}
		assert_true(read && read->len == send.len &&
			    !memcmp(read->data, send.data, send.len) &&
			    !memcmp(read->envelope, send.envelope, WIRE_ENVELOPE_SIZE));
	}
}

static void any_flipped_bit_shows_as_a_crc_error(void **state)
{
	uint8_t encoded[MPA_MAX_ENCODED];
	size_t size = from_hex(encoded, "00134143 00*8 00000001 00*4 41000000 f1967199");
	struct mpa_reader reader;

	/* Not the length, which moves the CRC itself. */
	for (size_t bit = 16; bit < 8 * size; bit++) {
		const uint8_t *bytes = encoded;
		size_t len = size;

		encoded[bit / 8] ^= 1 << bit % 8;
		skip_startup(&reader, false, 0);
		assert_int_not_equal(wire_get(mpa_read(&reader, &bytes, &len), F_FPDU_CRC_ERROR),
				     0);
		encoded[bit / 8] ^= 1 << bit % 8;
	}
}

static void the_longest_fpdu_is_kept_in_part_and_framing_holds(void **state)
{
	static uint8_t stream[2 + 0xffff + 3 + 4 + 24] = { 0xff, 0xff, 0x41, 0x43 };
	const uint8_t *bytes = stream;
	size_t len = sizeof(stream);
	struct mpa_reader reader;

	from_hex(stream + len - 24, "00124143 00*8 00000001 00*4 587be8c4");
	skip_startup(&reader, false, 0);
	assert_int_equal(mpa_read(&reader, &bytes, &len)->len, WIRE_MAX_SIZE);
	assert_int_equal(wire_get(mpa_read(&reader, &bytes, &len), F_FPDU_CRC_ERROR), 0);
	assert_int_equal(len, 0);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(rfc_5044_figures_5_and_6),
		cmocka_unit_test(rtrs_pad_and_terminate),
		cmocka_unit_test(the_enhanced_word_has_rfc_6581s_layout),
		cmocka_unit_test(any_fpdu_survives_markers_and_any_cutting),
		cmocka_unit_test(any_flipped_bit_shows_as_a_crc_error),
		cmocka_unit_test(the_longest_fpdu_is_kept_in_part_and_framing_holds),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
