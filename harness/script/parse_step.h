/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
#pragma once

/* Parses what follows the first word of each kind of step. */

#include "script/parser.h"

typedef void step_parser(struct parser *parser, struct step *step);

void parse_send(struct parser *parser, struct step *step);
void parse_flush(struct parser *parser, struct step *step);
void parse_recv(struct parser *parser, struct step *step);
void parse_call(struct parser *parser, struct step *step);
void parse_await(struct parser *parser, struct step *step);
void parse_event(struct parser *parser, struct step *step);
void parse_quiet(struct parser *parser, struct step *step);
void parse_outcome(struct parser *parser, struct step *step);
void parse_wait(struct parser *parser, struct step *step);
void parse_tolerate(struct parser *parser, struct step *step);
void parse_tcp(struct parser *parser, struct step *step);
void parse_vlan(struct parser *parser, struct step *step);
void parse_network(struct parser *parser, struct step *step);
void parse_neighbour(struct parser *parser, struct step *step);
void parse_group(struct parser *parser, struct step *step);
void parse_rc_send(struct parser *parser, struct step *step);
void parse_check(struct parser *parser, struct step *step);
void parse_note(struct parser *parser, struct step *step);
void parse_skip(struct parser *parser, struct step *step);
void parse_resources(struct parser *parser, struct step *step);
void parse_crowd(struct parser *parser, struct step *step);
void parse_tally(struct parser *parser, struct step *step);
