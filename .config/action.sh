#!/usr/bin/env bash
# The second step of action.yml: finds the base, fetches what a shallow checkout lacks, and runs the check.
set -euo pipefail
shopt -s inherit_errexit 2>/dev/null || true

fail() {
  echo "::error title=crd-migrate::$1" >&2
  exit 2
}

is_shallow() {
  [ "$(git rev-parse --is-shallow-repository)" = true ]
}

# A depth would make a complete clone shallow.
fetch() {
  local depth=
  if is_shallow; then depth=--depth=1; fi
  git fetch --quiet --no-tags --no-recurse-submodules ${depth:+"$depth"} -- origin "$1"
}

# Prints the commit of a revision, and fetches it if it is not here.
commit_of() {
  git rev-parse --quiet --verify --end-of-options "$1^{commit}" && return
  fetch "${1#origin/}" || fail 'The revision to compare with could not be fetched. Does the checkout keep its credentials?'
  git rev-parse --verify 'FETCH_HEAD^{commit}'
}

# What the other branch has gained since the merge base would look like changes of this one.
merge_base_with() {
  local other
  other=$(commit_of "$1") || exit
  if is_shallow; then
    git fetch --quiet --no-tags --no-recurse-submodules --unshallow origin "$other" "$(git rev-parse HEAD)" ||
      fail 'The history could not be fetched. Check out with fetch-depth: 0.'
  fi
  git merge-base "$other" HEAD || fail 'The branch has no history in common with its base.'
}

find_base() {
  # A shallow clone hides the parents of its commit from `git log`.
  local parents first second base
  parents=$(git cat-file commit HEAD | sed -n '1,/^$/s/^parent //p' | tr '\n' ' ')
  read -r first second _ <<<"$parents"
  if [ -n "$INPUT_AGAINST" ]; then
    commit_of "$INPUT_AGAINST"
  elif [ -n "$PULL_REQUEST_HEAD" ] && [ "$second" = "$PULL_REQUEST_HEAD" ]; then
    commit_of "$first"
  elif [ -n "$PULL_REQUEST_BASE" ]; then
    # On pull_request_target, the usual checkout is the base itself, which would compare nothing.
    [ "$(git rev-parse HEAD)" = "$PULL_REQUEST_HEAD" ] || fail 'The checkout is neither the pull request nor its merge.'
    merge_base_with "$PULL_REQUEST_BASE"
  elif [ -n "$MERGE_GROUP_BASE" ]; then
    commit_of "$MERGE_GROUP_BASE"
  elif [ "$GITHUB_REF" = "refs/heads/$DEFAULT_BRANCH" ] && [[ $PUSH_BEFORE == *[1-9a-f]* ]]; then
    commit_of "$PUSH_BEFORE"
  else
    base=$(merge_base_with "origin/$DEFAULT_BRANCH") || exit
    [ "$base" != "$(git rev-parse HEAD)" ] || fail 'This commit has no branch to be compared with. Set the input against.'
    echo "$base"
  fi
}

git rev-parse --quiet --verify HEAD >/dev/null || fail 'There is no checkout. Run actions/checkout first.'
base=$(find_base) || exit
arguments=(verify --breaking --format github --summary "$GITHUB_STEP_SUMMARY" --against "$base")
if [ -n "$INPUT_KUBE_VERSION" ]; then arguments+=("--kube-version=$INPUT_KUBE_VERSION"); fi
if [ -n "$INPUT_RELEASED" ]; then
  fetch '+refs/tags/*:refs/tags/*' || fail 'The tags could not be fetched. Does the checkout keep its credentials?'
  released=$INPUT_RELEASED
  if [[ $released != *[*?[]* ]] && ! git rev-parse --quiet --verify --end-of-options "$released" >/dev/null; then
    released=$(commit_of "$released") || exit
  fi
  arguments+=("--released=$released")
fi

arguments+=(--)
while read -r path; do
  path=${path%$'\r'}
  if [ -n "$path" ]; then arguments+=("$path"); fi
done <<<"$INPUT_PATHS"

status=0
node "$GITHUB_ACTION_PATH/dist/bin/crd-migrate.js" "${arguments[@]}" || status=$?
[ "$status" -le 1 ] || fail 'The check could not be done. The log says why.'
exit "$status"
