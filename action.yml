name: crd-migrate
description: Fails a change that can break the users of a Kubernetes CustomResourceDefinition.
inputs:
  paths:
    description: Files and directories with the CRDs, charts and kustomizations, one to a line.
    default: .
  released:
    description: The last release, as a tag or a pattern such as v*. A change to what it did not have yet passes.
    default: ''
  against:
    description: The revision to compare with. By default, the one that the pull request or the push starts from.
    default: ''
  kube-version:
    description: The Kubernetes releases to judge by, such as 1.30..1.34.
    default: ''
runs:
  using: composite
  steps:
    - name: Build crd-migrate
      shell: bash
      run: cd "$GITHUB_ACTION_PATH" && npm ci --include=dev --ignore-scripts --no-audit --no-fund && npm run --silent build
    - name: Check for breaking changes
      shell: bash
      # Inputs and the event are other people's text, so they reach the script only as variables.
      env:
        INPUT_PATHS: ${{ inputs.paths }}
        INPUT_RELEASED: ${{ inputs.released }}
        INPUT_AGAINST: ${{ inputs.against }}
        INPUT_KUBE_VERSION: ${{ inputs.kube-version }}
        PULL_REQUEST_BASE: ${{ github.event.pull_request.base.sha }}
        PULL_REQUEST_HEAD: ${{ github.event.pull_request.head.sha }}
        MERGE_GROUP_BASE: ${{ github.event.merge_group.base_sha }}
        PUSH_BEFORE: ${{ github.event.before }}
        DEFAULT_BRANCH: ${{ github.event.repository.default_branch }}
      run: bash "$GITHUB_ACTION_PATH/.config/action.sh"
