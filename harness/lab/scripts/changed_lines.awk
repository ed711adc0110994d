# SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
#
# Prints a fact for each changed line of a C file that does something, with the sites that stand
# for it. A line that has no instructions, as one that was deleted, takes its neighbours' sites.
# Neighbours are told by their indentation, which the kernel's style makes reliable.
#
# usage: diff OLD NEW | FILE=NAME OLD=PATH NEW=PATH BLOCKS=PATH awk -f changed_lines.awk

# Leaves out comments, and what strings hold.
function code_of(text,    kept, token) {
	while (text != "") {
		if (in_comment) {
			if (!match(text, /\*\//))
				break
			in_comment = 0
		} else if (match(text, /\/\*|\/\/|"([^"\\]|\\.)*"|'([^'\\]|\\.)*'/)) {
			token = substr(text, RSTART, 2)
			kept = kept substr(text, 1, RSTART - 1) (token ~ /^\// ? " " : "\"\"")
			if (token == "//")
				break
			in_comment = token == "/*"
		} else {
			kept = kept text
			break
		}
		text = substr(text, RSTART + RLENGTH)
	}
	gsub(/^[ \t\r]+|[ \t\r]+$/, "", kept)
	return kept
}

function width_of(text,    width, i) {
	match(text, /^[ \t]*/)
	for (i = 1; i <= RLENGTH; i++)
		width += substr(text, i, 1) == "\t" ? 8 - width % 8 : 1
	return width + 0
}

# Of a statement's first line.
function kind_of(kept, in_function) {
	if (kept ~ /^#/)
		return kept ~ /^# *include/ && !in_function ? "nothing" : "directive"
	if (kept ~ /^([{};]|else|do|[ \t])*$/)
		return "brace"
	if (!in_function)
		return kept ~ /=|,$/ && kept !~ /^[^=]*\(/ ? "data" : kept ~ /^\.|^\[/ ? "data" : "nothing"
	if (kept ~ /^(case[ \t(].*|default):/)
		return "case"
	if (kept ~ /^[A-Za-z0-9_]+:;?$/)
		return "label"
	if (kept ~ /^(return|goto|break|continue)([^A-Za-z0-9_]|$)/)
		return "jump"
	if (kept ~ /^([}]|else([^A-Za-z0-9_]|$))/)
		return "else"
	if (kept ~ /^[A-Za-z_][A-Za-z0-9_]*[ \t]+[*A-Za-z_]/ && kept !~ /^do[ \t]/ || kept ~ /^(struct|union) *[{]/)
		return kept ~ /=/ ? "initialiser" : "declaration"
	return "statement"
}

# The lines before it have left so many parentheses open.
function starts_statement(text, previous, open) {
	if (previous ~ /\\$/)
		return 0
	if (previous == "" || previous ~ /^#/ || text ~ /^[#{}]/)
		return 1
	return open <= 0 && previous ~ /([;{}:)]|else|do)$/ && text !~ /^([?:|&]|[-+*\/] )/
}

# Fills the arrays below for each line of the file, under the keys (side, line).
function read_source(side, path,    i, text, previous, open, first, name, heading) {
	in_comment = 0
	while ((getline text <path) > 0) {
		code[side, ++i] = code_of(text)
		function_of[side, i] = name
		if (code[side, i] == "")
			continue
		if (starts_statement(code[side, i], previous, open)) {
			first = i
			open = 0
			indent[side, i] = width_of(text)
			kind[side, i] = kind_of(code[side, i], name != "")
		}
		start[side, i] = first
		previous = code[side, i]
		open += gsub(/\(/, "(", previous) - gsub(/\)/, ")", previous)
		if (text ~ /^[}]/)
			name = heading = ""
		else if (name == "" && text ~ /^[A-Za-z_]/ && previous !~ /\\$/ && match(previous, /[A-Za-z0-9_]+\(/))
			heading = substr(previous, RSTART, RLENGTH - 1)
		if (name == "" && previous ~ /[;=]/)
			heading = ""
		if (name == "" && previous ~ /[{]$/)
			function_of[side, i] = name = heading
	}
	close(path)
	return i
}

function kind_at(side, line) {
	return code[side, line] == "" ? "nothing" : kind[side, start[side, line]]
}

function does_something(side, line) {
	return kind_at(side, line) !~ /nothing|brace|label|declaration/
}

function take(line, certain) {
	sure = sure (certain ? sure_at[line] : "")
	maybe = maybe maybe_at[line] (certain ? "" : sure_at[line])
	return sure maybe != ""
}

# The sites of the first line that has any, in the statement that starts here.
function take_statement(first, certain,    line) {
	for (line = first; line <= lines && (code["new", line] == "" || start["new", line] == first); line++)
		if (take(line, certain))
			return 1
	return 0
}

# Looks for a statement that runs whenever the place does, with no branch or label between the two.
function take_neighbour(line, step, width,    what) {
	for (; function_of["new", line] != ""; line += step) {
		if (code["new", line] == "")
			continue
		what = kind_at("new", line)
		if (indent["new", start["new", line]] != width || what !~ /statement|initialiser|declaration|jump/ ||
		    (step < 0 && (what == "jump" || is_conditional(start["new", line]))))
			return 0
		if (take_statement(start["new", line], 1))
			return 1
		if (what == "jump" || is_conditional(start["new", line]))
			return 0
	}
	return 0
}

function is_conditional(first) {
	return code["new", first] ~ /^(if|for|while|switch)[ (]/
}

# The place cannot have run unless the condition around it has, or else some of its function.
function take_surroundings(from, width,    line, name) {
	name = function_of["new", from]
	for (line = from; function_of["new", line] == name && kind_at("new", line) != "label"; line--)
		if (start["new", line] == line && indent["new", line] < width && kind["new", line] ~ /statement|else/) {
			width = indent["new", line]
			if (take_statement(line, 0))
				return
		}
	for (line = from; function_of["new", line - 1] == name; )
		line--
	for (; function_of["new", line] == name; line++)
		take(line, 0)
}

# The place lies between two lines of the new file.
function take_place(before, after, width, what) {
	if (what ~ /directive|case|else/ ||
	    !(what != "jump" && take_neighbour(after, 1, width) || take_neighbour(before, -1, width)))
		take_surroundings(before, what == "directive" ? 0 : width)
}

# The first line that is not one of the plain statements in a row with this one.
function past_run(line, step,    width, first) {
	for (width = indent["new", line]; function_of["new", line] != ""; line += step) {
		first = start["new", line]
		if (code["new", line] != "" && (indent["new", first] != width || is_conditional(first) ||
		    kind["new", first] !~ /statement|jump/))
			break
	}
	return line
}

function sites_at(line, width,    taken, sites) {
	taken = maybe
	maybe = ""
	take_neighbour(line, 1, width)
	sites = sure
	sure = ""
	maybe = taken
	return sites
}

# The compiler gives no site to the body of "if (x) return -EINVAL;". It has run if the condition
# has run more often than the statement behind it. Gives those two sites for each copy of the code.
function forks_around(first,    head, last, behind, line, each, count, pair, pairs, fork, k, sites) {
	head = start["new", past_run(first, -1)]
	for (last = (behind = past_run(first, 1)) - 1; code["new", last] == ""; )
		last--
	while (behind <= lines && code["new", behind] ~ /^[}]?$/)
		behind++
	if (code["new", head] !~ /^if[ (]/ || indent["new", head] >= indent["new", first] ||
	    kind_at("new", last) != "jump")
		return ""
	behind = sites_at(behind, indent["new", head])
	for (line = head; start["new", line] == head; line++) {
		if (maybe_at[line] != "")
			return ""
		sites = sites sure_at[line]
		count = split(forks_at[line], each, " ")
		for (k = 1; k <= count; k++)
			if (split(each[k], pair, ",") && index(behind " ", " " pair[2] " "))
				fork[pair[1]] = each[k]
	}
	count = split(sites, each, " ")
	for (k = 1; k <= count; k++) {
		if (!(each[k] in fork))
			return ""
		pairs = pairs " " fork[each[k]]
	}
	return pairs
}

# A fact has a limit, so a line with many sites takes several.
function tell_sites(head, key, list,    count, each, k, some, seen) {
	count = split(list, each, " ")
	for (k = 1; k <= count; k++) {
		if (!seen[each[k]]++)
			some = some (some == "" ? "" : ",") each[k]
		if (some != "" && (k == count || length(some) > 2000)) {
			print head, key "=" some, "text=" ENVIRON["FILE"]
			some = ""
		}
	}
}

function tell(line, name, flags) {
	flags = "changed line=" line (name == "" ? "" : " function=" name) flags
	tell_sites(flags, "sure", sure)
	if (forks != "")
		tell_sites(flags, "forks", forks)
	else
		tell_sites(flags, "maybe", sure maybe == "" ? "?" : maybe)
}

function tell_added(line,    first, name, what) {
	first = start["new", line]
	name = function_of["new", line]
	what = kind_at("new", line)
	sure = maybe = forks = ""
	if (name != "" && !take(line, 1) && !take_statement(first, 1))
		take_place(first - 1, after_statement(first), indent["new", first], is_conditional(first) ? "jump" : what)
	if (sure == "" && what ~ /statement|jump/)
		forks = forks_around(first)
	tell(line, name, what == "initialiser" ? " declaration=1" : "")
}

function after_statement(first,    line) {
	for (line = first; line <= lines && (code["new", line] == "" || start["new", line] == first); )
		line++
	return line
}

function tell_deleted(old, before, after,    name, what) {
	name = function_of["old", old]
	what = kind_at("old", old)
	# A function that has gone as a whole shows in its callers.
	if (name != function_of["new", before] && name != "")
		return
	sure = maybe = forks = ""
	if (name != "" && !(start["old", old] != old && take_statement(start["new", before], 1)))
		take_place(before, after, indent["old", start["old", old]], what == "jump" ? "statement" : what)
	tell(before + 1, name, " deleted=1" (what == "initialiser" ? " declaration=1" : ""))
}

BEGIN {
	read_source("old", ENVIRON["OLD"])
	lines = read_source("new", ENVIRON["NEW"])
	while ((getline <ENVIRON["BLOCKS"]) > 0)
		if ($1 == ENVIRON["FILE"] && $3 == "sure")
			sure_at[$2] = sure_at[$2] " " $4
		else if ($1 == ENVIRON["FILE"] && $3 == "fork")
			forks_at[$2] = forks_at[$2] " " $4
		else if ($1 == ENVIRON["FILE"])
			maybe_at[$2] = maybe_at[$2] " " $4
}

# As in 5,7c5,6. The lines that a hunk adds stand for those that it deletes, if they do anything.
/^[0-9,]+[acd][0-9,]+$/ {
	split($0, sides, /[acd]/)
	old_last = old_range[split(sides[1], old_range, ",")] + 0
	new_last = new_range[split(sides[2], new_range, ",")] + 0
	new_first = new_range[1] + ($0 ~ /d/)
	added = 0
	for (line = new_first; line <= new_last; line++)
		if (does_something("new", line)) {
			tell_added(line)
			added = 1
		}
	for (line = old_range[1] + 0; line <= old_last && !added && $0 !~ /a/; line++)
		if (does_something("old", line)) {
			tell_deleted(line, new_first - 1, new_last + 1)
			break
		}
}
