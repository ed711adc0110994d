# SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
# shellcheck shell=bash
# Messages, tools and the cache.

say() {
	printf 'rdmadrill: %s\n' "$*" >&2
}

bad_input() {
	say "$@"
	exit 2
}

cannot() {
	say "$@"
	exit 3
}

# need TOOL PACKAGE
need() {
	command -v "$1" >/dev/null ||
		cannot "the lab needs '$1', which is not installed. On Debian: apt-get install $2"
}

# step DESCRIPTION COMMAND...: runs a long command, and shows its output only if it fails.
step() {
	local description=$1 log=$work/step.log started=$SECONDS shown=$SECONDS pid
	shift
	say "$description"
	"$@" >"$log" 2>&1 &
	pid=$!
	while kill -0 "$pid" 2>/dev/null; do
		sleep 0.1
		if ((SECONDS - shown >= 10)); then
			shown=$SECONDS
			say "  ... $((SECONDS - started)) s"
		fi
	done
	wait "$pid" && return
	tail -n 25 "$log" >&2
	return 1
}

# Sets $cache, and $work, which goes when the script ends.
open_cache() {
	cache=${RDMADRILL_CACHE:-${XDG_CACHE_HOME:-${HOME:-/nonexistent}/.cache}/rdmadrill}
	if [[ -n ${RDMADRILL_CACHE:-} && -r $cache/lock && ! -w $cache ]]; then
		# Another user has filled it, and we only read.
		work=$(mktemp -d)
		trap 'rm -rf "$work"' EXIT
		return
	fi
	if ! mkdir -p "$cache" 2>/dev/null || [[ ! -w $cache ]]; then
		# Accounts such as nobody have no home.
		[[ -z ${RDMADRILL_CACHE:-} ]] || cannot "cannot write to RDMADRILL_CACHE, $cache"
		cache=${TMPDIR:-/tmp}/rdmadrill-cache-$UID
		(umask 077 && mkdir -p "$cache") || cannot "cannot create $cache"
		[[ -O $cache && ! -L $cache ]] ||
			cannot "$cache is not yours; set RDMADRILL_CACHE to a directory that is"
	fi
	cache=$(realpath "$cache")

	exec 9>"$cache/lock"
	if ! flock -n 9; then
		say "waiting for another rdmadrill to finish with $cache"
		flock 9
	fi
	work=$cache/work
	rm -rf "$work"
	mkdir -p "$work" "$cache"/{packages,series,builds}
	trap 'rm -rf "$work"' EXIT
}

# need_to_write WHAT
need_to_write() {
	[[ -w $cache ]] || cannot "$cache lacks $1 and is read-only; have its owner run 'rdmadrill lab'"
}

# fact KIND [KEY=VALUE]... TEXT: tells the harness something, in the agent protocol's syntax.
fact() {
	printf '%s text=%s\n' "${*:1:$#-1}" "${*: -1}"
}

build_id_of() {
	readelf -n "$1" 2>/dev/null | sed -n 's/^ *Build ID: *//p'
}
