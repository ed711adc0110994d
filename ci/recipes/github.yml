# Save as .github/workflows/rdmadrill.yml in a Linux tree. Set the variable RDMADRILL_DEB to the
# address of the package that you have built with CPack.
name: rdmadrill
on: pull_request
jobs:
  gate:
    runs-on: ubuntu-latest
    container: debian:12
    strategy:
      fail-fast: false
      matrix:
        target: [rxe, siw]
    env:
      RDMADRILL_CACHE: /var/cache/rdmadrill
    steps:
      - run: |
          apt-get update && apt-get install -y ca-certificates curl git zstd
          curl -fsSLo /tmp/rdmadrill.deb "${{ vars.RDMADRILL_DEB }}"
          apt-get install -y /tmp/rdmadrill.deb
      - uses: actions/checkout@v4
        with:
          fetch-depth: 2  # the merge and the target branch, which tell what has changed
      # In a container the checkout belongs to another user, and git would refuse to read it.
      - run: git config --global --add safe.directory "$GITHUB_WORKSPACE"
      - uses: actions/cache@v4
        with:
          path: /var/cache/rdmadrill
          key: rdmadrill-${{ matrix.target }}-1
      # To compare with the target branch instead, replace "--expect stock" by "--baseline HEAD^".
      - run: rdmadrill run --target ${{ matrix.target }} --machine uml --source . --expect stock
      - uses: actions/upload-artifact@v4
        if: always()
        with:
          name: rdmadrill-${{ matrix.target }}
          path: rdmadrill-out
