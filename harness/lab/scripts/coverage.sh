# SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
# shellcheck shell=bash
# Builds the connection managers so that each basic block calls rdmadrill_cover, and lists those.

declare -A module_file

# Without the second, a function's last call would seem to come from its caller.
coverage_flags='-fsanitize-coverage=trace-pc -fno-optimize-sibling-calls -g'

# The last byte of each call in a section, ascending.
list_calls() {
	readelf -rW "$1" | awk -v wanted="'.rela$2'" '
		/^Relocation section/ { inside = $3 == wanted }
		inside && $5 == "__sanitizer_cov_trace_pc" { print $1 }' | sort |
		while read -r offset; do printf '0x%x\n' $((0x$offset + 3)); done
}

# list_sites MODULE SOURCE. Code that is inlined from a header counts for its caller's line.
list_sites() {
	local file=${module_file[$1]} section
	for section in .text .text.unlikely; do
		list_calls "$file" "$section" >"$work/calls"
		[[ -s $work/calls ]] || continue
		addr2line -e "$file" -j "$section" -afi <"$work/calls" |
			awk -v head="site module=$1 section=$section" -v source="$2" '
			/^0x/ { address = $0; found = 0; next }
			!/:/ { name = $0; next }
			{ sub(/ \(discriminator.*/, "") }
			!found && match($0, /\/drivers\/infiniband\/.*\.c:[0-9]+$/) {
				found = split(substr($0, RSTART), place, ":")
				print head, "offset=" address, "line=" place[2], "function=" name, "text=" source place[1]
			}'
	done
}

# Sets $sites.
build_instrumented() {
	local from=$source build name object measured=(ib_cm rdma_cm) objects=(cm.c cma.c) directories=(core)
	((${#user_modules[@]} == 0)) || bad_input "coverage needs the drivers' source: give --source, not --module"
	! is_built_in ib_cm || cannot "coverage needs the RDMA drivers as modules, and Linux $release has them built in"
	! is_set CONFIG_KCOV y || cannot "coverage needs a kernel without CONFIG_KCOV"
	if [[ $driver == siw ]]; then
		measured=(iw_cm rdma_cm siw) directories+=(sw/siw)
	fi
	if [[ -z $from && -n $series ]]; then
		fetch source
		from=$package
	elif [[ -z $from && -n $tree ]]; then
		from=$tree
		[[ ! -d $tree/source ]] || from=$tree/source
	fi
	[[ -n $from ]] || cannot "coverage needs the source of Linux $release; give --source"
	from=$(realpath "$from")

	build_own_module rdmadrill_cover cover
	make_flags=("KBUILD_EXTRA_SYMBOLS=${module_file[rdmadrill_cover]%/*}/Module.symvers")
	[[ $driver != siw ]] || objects=(iwcm.c cma.c "$from"/drivers/infiniband/sw/siw/*.c)
	for object in "${objects[@]##*/}"; do
		make_flags+=("CFLAGS_${object%.c}.o=$coverage_flags")
	done
	if [[ -n $source ]]; then
		build_from_source
		build=$source_build
	else
		build=$cache/builds/instrumented-$(echo "$from $image $driver" | sha256sum | cut -c 1-16)
		make_goals=()
		for name in "${measured[@]}"; do
			make_goals+=("$([[ $name == siw ]] && echo sw/siw || echo core)/$name.ko")
			module_file[$name]=$build/drivers/infiniband/${make_goals[-1]}
		done
		[[ -s $build/sites && -z $tree ]] || build_drivers "$from" "$build" "${directories[@]}"
	fi

	sites=$build/sites
	if [[ ! -s $sites || -n $source$tree ]]; then
		for name in "${measured[@]}"; do
			list_sites "$name" "$from"
		done >"$work/sites"
		mv "$work/sites" "$sites"
	fi
}
