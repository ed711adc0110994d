# SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
# shellcheck shell=bash
# Builds a Debian series from its source with KASAN and lockdep, once, in the cache.

unpack_whole_source() {
	mkdir "$2"
	kernel_source_of "$1" | tar -x -C "$2" --strip-components=1
}

# configure_kasan SOURCE BUILD
configure_kasan() {
	cd "$1" && make "O=$2" tinyconfig &&
		scripts/kconfig/merge_config.sh -m -O "$2" "$2/.config" "${fragments[@]}" &&
		make "O=$2" olddefconfig
}

# A build that is interrupted goes on where it was.
use_kasan_series() {
	local root tool fragments=("$here"/image/{rdmadrill,kasan}.config)
	series=$1
	[[ -f $cache/series/$series && -z $refresh ]] || pin_series "$series"
	root=$cache/builds/kasan-$(cat "$cache/series/$series" "${fragments[@]}" | sha256sum | cut -c 1-16)
	if [[ ! -f $root/complete ]]; then
		prepare_cache_for_make "Linux $series with KASAN"
		for tool in bc bison flex; do
			need "$tool" 'bc bison flex libelf-dev'
		done
		mkdir -p "$root/build"
		[[ -d $root/source ]] || fetch_into "$root/source" source unpack_whole_source
		mapfile -t fragments < <(realpath "${fragments[@]}")
		[[ -f $root/build/include/config/auto.conf ]] ||
			step "configuring it" configure_kasan "$root/source" "$root/build" ||
			cannot "cannot configure Linux $series"
		step "building Linux $series with KASAN and lockdep, which takes about 20 minutes of CPU time" \
			make -sC "$root/build" -j "$(nproc)" || cannot "Linux $series does not build. Is libelf-dev installed?"
		touch "$root/complete"
	fi
	series=''
	use_tree "$root/build"
}
