#!/usr/bin/env bats
# The tests of pages trust tests/peers/browser.py to notice what is wrong with one.
load common

setup() {
    need_program chromium
    need_program python3
}

@test "the browser reports a page's errors and requests, and its layout" {
    local page=$BATS_TEST_TMPDIR/page.html
    echo '<img src="absent.png"><script>console.error("said"); alert("shown"); thrown()</script>' \
        >"$page"
    run -1 python3 -B "$BATS_TEST_DIRNAME/../peers/browser.py" "$page" --size 390x700 \
        --evaluate '"wide " + innerWidth' --screenshot "$page.png"
    [[ $output == *'"wide 390"'* && $output == *said* && $output == *"dialog: shown"* ]]
    [[ $output == *"thrown is not defined"* && $output == *"request: file://"*absent.png* ]]
    [ -s "$page.png" ]
}
