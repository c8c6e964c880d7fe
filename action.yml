name: Set up Heddle
description: Installs Heddle, which runs and checks CUDA programs on a runner with no GPU
branding:
  icon: cpu
  color: green

inputs:
  cache:
    description: Whether to keep the package that is built, for later jobs (true or false)
    default: "true"

outputs:
  toolkit:
    description: A folder in the shape of NVIDIA's toolkit, whose bin/nvcc is `heddle cc`
    value: /usr/lib/heddle/toolkit

runs:
  using: composite
  steps:
    - id: source
      name: Identify the source and the system
      shell: bash
      run: |
        cd "$GITHUB_ACTION_PATH"
        digest=$(find /etc/os-release CMakeLists.txt CONTRIBUTING.md LICENSE Makefile README.md data docs examples \
          include packaging scripts src -xtype f -print0 | sort -z | xargs -0 sha256sum | sha256sum)
        echo "digest=${digest%% *}" >> "$GITHUB_OUTPUT"

    - id: cache
      if: inputs.cache == 'true'
      uses: actions/cache/restore@v4
      with:
        path: ${{ runner.temp }}/heddle/*.deb
        key: heddle-${{ runner.arch }}-${{ steps.source.outputs.digest }}

    - name: Build the package
      if: steps.cache.outputs.cache-hit != 'true'
      shell: bash
      run: make -C "$GITHUB_ACTION_PATH" package BUILD="$RUNNER_TEMP/heddle"

    # Saved here, so that a job whose tests fail still keeps it.
    - if: inputs.cache == 'true' && steps.cache.outputs.cache-hit != 'true'
      uses: actions/cache/save@v4
      with:
        path: ${{ runner.temp }}/heddle/*.deb
        key: heddle-${{ runner.arch }}-${{ steps.source.outputs.digest }}

    - name: Install it
      shell: bash
      run: |
        as_root=()
        [ "$(id -u)" = 0 ] || as_root=(sudo)
        # One unreachable source need not stop the rest.
        "${as_root[@]}" apt-get update -qq || true
        "${as_root[@]}" env DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends \
          "$RUNNER_TEMP"/heddle/*.deb
        heddle --version
