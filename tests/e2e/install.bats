# The installed tree, after it has been moved, and the Debian package.
load common

setup_file() {
    build=$(dirname "$(command -v groundwork)")
    prefix="$BATS_FILE_TMPDIR/moved"
    export build prefix
    DESTDIR=$BATS_FILE_TMPDIR cmake --install "$build" --prefix /first
    mv "$BATS_FILE_TMPDIR/first" "$prefix"
}

setup() {
    cd "$BATS_TEST_TMPDIR" || return
    export XDG_CACHE_HOME=$PWD/cache
    PKG_CONFIG_PATH=$(dirname "$(find "$prefix" -name groundwork.pc)")
    export PKG_CONFIG_PATH
    libraries=$(pkg-config --variable=libdir groundwork)
}

# setting NAME: its value in the build's configuration.
setting() {
    sed -n "s/^$1:[A-Z]*=//p" "$build/CMakeCache.txt"
}

@test "every module is installed, and nothing points back at the build" {
    diff <(cd "$build" && printf '%s\n' libgroundwork-*.so) <(cd "$libraries/groundwork" && printf '%s\n' lib*)
    readelf --dynamic "$libraries"/groundwork/* "$libraries/libgroundwork.so" >dynamic
    run -1 grep -F "$build" dynamic
    [ -z "$(find "$prefix" -xtype l -o -lname '/*')" ]
    [ "$(cd "$prefix/share" && find man bash-completion zsh fish groundwork/job.schema.json -type f -size +0 | wc -l)" = 5 ]
}

@test "the quick start runs by name, with two ranks" {
    PATH=$prefix/bin:/usr/bin:/bin:$(dirname "$(command -v mpirun)") groundwork run quickstart --workers 2 \
        --set pool=16 --set held_out=8 --set supervision=8 --set seeds=1 --set train_size=25 --set test_size=25 \
        --set steps=4 --set width=48 --set height=32 --set 'rules=[two_metal]' --set reasoners=tree
    grep -q ',two_metal,tree,predicted,.*,f1,' runs/quickstart/results.csv
    grep -q "mpirun .* -n 2 $prefix/" runs/quickstart/logs/*.log
}

@test "the library exports what its header declares, and cannot end the program by exit" {
    diff <(grep -oE '\bgroundwork_[a-z_]+\(' "$prefix/include/groundwork.h" | tr -d '(' | sort) \
        <(nm --dynamic --defined-only "$libraries/libgroundwork.so" | awk '$2 != "A" { sub(/@.*/, ""); print $3 }' | sort)
    nm --dynamic --undefined-only "$libraries/libgroundwork.so" >needed
    # _exit is there, for a child process of the external reasoner, which the library refuses.
    run -1 grep -E ' (exit|signal|sigaction|stdout)\b' needed
}

@test "the example builds against the installed tree, learns a rule and agrees with apply" {
    read -ra flags < <(pkg-config --cflags --libs groundwork)
    [ "$(setting GROUNDWORK_SANITIZE)" != ON ] || flags+=('-fsanitize=address,undefined')
    "$(setting CMAKE_C_COMPILER)" -std=c99 -Wall -Wextra -Wpedantic -Werror -o example \
        "$prefix/share/doc/groundwork/examples/learn_and_apply.c" "${flags[@]}" -Wl,-rpath,"$libraries"
    model=$(echo "$BATS_TEST_DIRNAME"/../stored/format1/run/models/*.safetensors)
    groundwork synth clevr --count 30 --val 6 --out scenes
    groundwork apply 'exists green' --model "$model" scenes/images/train >labels
    mapfile -t yes < <(awk '$2 == "yes" { print $1 }' labels)
    mapfile -t no < <(awk '$2 == "no" { print $1 }' labels)
    ./example "$model" --yes "${yes[@]}" --no "${no[@]}" --judge scenes/images/val/* >judged 2>complaints
    [ ! -s complaints ]
    [ "$(head -1 judged)" = 'Rule: there is a green object' ]
    diff <(tail -n +2 judged | cut -f1,2) <(groundwork apply 'exists green' --model "$model" scenes/images/val | cut -f1,2)
}

@test "the Debian package depends on what is linked, run and opened" {
    need_program dpkg-shlibdeps
    need_program file
    cpack --config "$build/CPackConfig.cmake" -B . -D CPACK_DEBIAN_COMPRESSION_TYPE=zstd
    depends=$(dpkg-deb --field groundwork_*.deb Depends)
    for package in openmpi-bin libopenblas0 libopenmpi libzmq libglib; do
        [[ $depends == *"$package"* ]]
    done
    dpkg-deb --extract groundwork_*.deb root
    [ -s root/usr/share/man/man1/groundwork.1.gz ]
    root/usr/bin/groundwork doctor zeromq
}
