# Shared by the end-to-end tests. ctest puts the built programs on PATH.
bats_require_minimum_version 1.5.0

# need_data NAME: skips the test unless $GROUNDWORK_DATA/NAME exists.
need_data() {
    [ -e "${GROUNDWORK_DATA:-/nonexistent}/$1" ] || skip "\$GROUNDWORK_DATA/$1 is absent"
}

# need_program NAME: skips the test unless NAME is installed.
need_program() {
    command -v "$1" >/dev/null || skip "$1 is not installed"
}
