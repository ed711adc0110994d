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
			say "  ... $((SECONDS - started)) s$(awk '$1 == "CC" { n++ } END { if (n) print ", " n " files compiled" }' "$log")"
		fi
	done
	wait "$pid" && return
	{ grep -vE '^  [A-Z]{2,}|^make.*ing directory' "$log" || true; } | tail -n 25 >&2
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
	lock_cache
	mkdir -p "$cache"/{packages,series,builds,work}
	# What a killed run has left.
	for work in "$cache"/work/*; do
		[[ ! -e $work ]] || ! flock -n "$work" true || rm -rf "$work"
	done
	work=$(mktemp -dp "$cache/work")
	exec 7<"$work"
	flock 7
	trap 'rm -rf "$work"' EXIT
}

# lock DESCRIPTOR WHAT
lock() {
	flock -n "$1" && return
	say "waiting for another rdmadrill to finish with $2"
	flock "$1"
}

lock_cache() {
	lock 9 "$cache"
}

# unlock_cache_for DIRECTORY: a long job holds up only those who need the same.
unlock_cache_for() {
	flock -u 9
	[[ $1 != "${locked:-}" ]] || return 0
	exec 8<"$1"
	lock 8 "$1"
	locked=$1
}

# digest [FILE]...: a name for the contents of the files, or of standard input.
digest() {
	cat "$@" | sha256sum | cut -c 1-16
}

# key TEXT: the same for a text, wherever the cache has been moved to.
key() {
	digest <<<"${1//"$cache"/}"
}

# is_current DIRECTORY INPUTS: whether it has been built whole from these.
is_current() {
	[[ -f $1/complete && $(<"$1/complete") == "$2" ]]
}

mark_current() {
	echo "$2" >"$1/complete"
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
