version: 2
project_name: clinectl

before:
  hooks:
    - go run -tags tools ./tools/extras build

builds:
  - main: ./cmd/clinectl
    env: [CGO_ENABLED=0]
    goos: [darwin, linux, windows]
    goarch: [amd64, arm64]
    flags: [-trimpath]
    ldflags: ["-s -w -X clinectl/cmd.release={{ .Version }}"]
    mod_timestamp: "{{ .CommitTimestamp }}"

archives:
  - formats: [tar.gz]
    format_overrides:
      - goos: windows
        formats: [zip]
    files:
      - LICENSE
      - README.md
      - docs/*.md
      - {src: build/completions/*, dst: completions}
      - {src: build/man/*, dst: man}

nfpms:
  - formats: [deb, rpm]
    description: Manage the MCP servers and skills of Cline, the coding agent
    maintainer: The clinectl authors
    license: MIT
    section: devel
    suggests: [git]
    contents:
      - {src: build/man/*, dst: /usr/share/man/man1/}
      - {src: build/completions/clinectl.bash, dst: /usr/share/bash-completion/completions/clinectl}
      - {src: build/completions/clinectl.fish, dst: /usr/share/fish/vendor_completions.d/clinectl.fish}
      - {src: build/completions/_clinectl, dst: /usr/share/zsh/vendor-completions/_clinectl, packager: deb}
      - {src: build/completions/_clinectl, dst: /usr/share/zsh/site-functions/_clinectl, packager: rpm}
      - {src: LICENSE, dst: /usr/share/doc/clinectl/copyright, packager: deb}
      - {src: LICENSE, dst: /usr/share/licenses/clinectl/LICENSE, packager: rpm}

checksum:
  name_template: checksums.txt

# The project has no public address to publish to.
release:
  disable: true
