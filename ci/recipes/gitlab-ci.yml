# Add to .gitlab-ci.yml in a Linux tree. Set the variable RDMADRILL_DEB to the address of the
# package that you have built with CPack.
rdmadrill:
  image: debian:12
  parallel:
    matrix:
      - TARGET: [rxe, siw]
  variables:
    RDMADRILL_CACHE: $CI_PROJECT_DIR/.rdmadrill-cache
  cache:
    key: rdmadrill-$TARGET
    paths: [.rdmadrill-cache]
  before_script:
    - apt-get update && apt-get install -y ca-certificates curl
    - curl -fsSLo /tmp/rdmadrill.deb "$RDMADRILL_DEB"
    - apt-get install -y /tmp/rdmadrill.deb
  script:
    - rdmadrill run --target "$TARGET" --source . --expect stock
  artifacts:
    when: always
    paths: [rdmadrill-out]
    reports:
      junit: rdmadrill-out/junit.xml
