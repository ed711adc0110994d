# Add to .gitlab-ci.yml in a Linux tree. Set the variable RDMADRILL_DEB to the address of the
# package that you have built with CPack.
rdmadrill:
  image: debian:12
  parallel:
    matrix:
      - TARGET: [rxe, siw]
  variables:
    RDMADRILL_CACHE: $CI_PROJECT_DIR/.rdmadrill-cache
    GIT_DEPTH: 50  # earlier commits tell what has changed
  cache:
    key: rdmadrill-$TARGET
    paths: [.rdmadrill-cache]
  before_script:
    - apt-get update && apt-get install -y ca-certificates curl git
    - curl -fsSLo /tmp/rdmadrill.deb "$RDMADRILL_DEB"
    - apt-get install -y /tmp/rdmadrill.deb
    - git config --global --add safe.directory "$CI_PROJECT_DIR"
  script:
    # To compare a merge request with its base instead, replace "--expect stock" by
    # --baseline "$CI_MERGE_REQUEST_DIFF_BASE_SHA".
    - rdmadrill run --target "$TARGET" --machine uml --source . --expect stock
  artifacts:
    when: always
    paths: [rdmadrill-out]
    reports:
      junit: rdmadrill-out/junit.xml
